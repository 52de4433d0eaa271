"""The eigenvalues of a large table of unrelated variables with variances d, by the Marchenko-Pastur law.

Over the spectrum, λ = u + Σ d·u / (u − d) / n for the complex u at which Σ |d / (u − d)|² = n (Silverstein and Choi).
The number of eigenvalues above λ is then Im[(n − p)·log u + Σ log(u − d) + Σ d / (u − d)] / π.
"""

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Ints

Complexes = NDArray[np.complex128]

# The leading eigenvalues and variances are each treated by themselves. Later ones change slowly, so a few serve.
LEADING = 32
LATER_EIGENVALUES, LATER_VARIANCES = 30, 60
SMALLEST_VARIANCE = 1e-30  # Beside a total of 1, a smaller one changes nothing, and its square could underflow.
OWNED = 0.8  # With this concentration on one variable, an eigenvalue is that variable's and not one of the bulk.
FEWEST_BISECTIONS, NEWTON_STEPS = 16, 6  # More would move an eigenvalue by only a small part of its spacing.


def typical_eigenvalues(variances: Floats, dof: float, m: int) -> tuple[Floats, Floats]:
    """Return where each of the first m eigenvalues usually lies, and the spacing by which it wanders."""
    d, copies = _averaged_runs(np.sort(variances)[::-1].clip(SMALLEST_VARIANCE))
    ranks = _thinned_positions(min(m, int(dof)), LATER_EIGENVALUES)
    u = _solve_for_ranks(ranks, d, copies, dof)
    in_bulk = (u[:, 0] * (1 + d / (u - d) @ copies / dof)).real
    spacings = np.pi * np.abs(u[:, 0]) ** 2 / (dof * u[:, 0].imag)

    # The variances are given, so an eigenvalue that belongs to one variable stays where the others push it.
    parts = np.abs(d / (u - d)) ** 2
    concentration = parts**2 @ copies / (parts @ copies) ** 2
    owner = d[parts.argmax(axis=1), None]
    pushed = owner[:, 0] * (1 + d / np.where(owner == d, np.inf, owner - d) @ copies / dof)
    places = np.where(concentration > OWNED, pushed, in_bulk)
    spacings *= np.sqrt((1 - concentration).clip(1e-15))
    return np.interp(np.arange(m), ranks, places), np.interp(np.arange(m), ranks, spacings)


def _solve_for_ranks(ranks: Ints, d: Floats, copies: Floats, dof: float) -> Complexes:
    """Return a column of the u that have so many eigenvalues above them.

    The bisection is over the arcsinh of the real part, so that it covers every order of magnitude.
    """
    resolution = d.min() / 100
    reach = np.arcsinh((d.max() + np.sqrt(copies @ d**2 / dof)) / resolution)
    low, high = np.full(len(ranks), -reach), np.full(len(ranks), reach)
    for _ in range(FEWEST_BISECTIONS + int(np.log2(reach * np.sqrt(dof) / 100 + 1))):
        middle = (low + high) / 2
        u = _with_imaginary_part(resolution * np.sinh(middle), d, copies / dof)
        above = (dof - copies.sum()) * np.angle(u[:, 0]) + (np.angle(u - d) + (d / (u - d)).imag) @ copies
        too_high = above / np.pi < ranks + 0.5
        low, high = np.where(too_high, low, middle), np.where(too_high, middle, high)
    return u


def _with_imaginary_part(x: Floats, d: Floats, shares: Floats) -> Complexes:
    """Return a column of u = x + iy, by Newton's method on y². Between the parts of the spectrum, y is nearly 0."""
    squares, terms = (x[:, None] - d) ** 2, shares * d**2
    nearly_zero = 1e-18 * (x**2 + d.min() ** 2)
    y_squared = np.maximum((terms - squares).max(axis=1), nearly_zero)
    for _ in range(NEWTON_STEPS):
        inverse = 1 / (squares + y_squared[:, None])
        total = inverse @ terms
        y_squared = np.maximum(y_squared + total * (total - 1) / (inverse**2 @ terms), nearly_zero)
    return np.asarray(x + 1j * np.sqrt(y_squared))[:, None]


def _averaged_runs(descending: Floats) -> tuple[Floats, Floats]:
    """Return the means of runs of nearly equal variances, and the runs' lengths."""
    starts = _thinned_positions(len(descending), LATER_VARIANCES)
    starts = starts[np.diff(descending[starts], prepend=np.inf) < 0]
    lengths = np.diff(starts, append=len(descending)).astype(float)
    return np.add.reduceat(descending, starts) / lengths, lengths


def _thinned_positions(size: int, later: int) -> Ints:
    """Return positions below `size`: all of the leading ones, and then `later` more at growing distances."""
    leading = min(LEADING, size)
    spread = np.geomspace(leading, size, later).round().astype(int) - 1
    return np.array(sorted({*range(leading), *spread.tolist()}))
