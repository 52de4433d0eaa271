"""The eigenvalues of a large table of unrelated variables with variances d, by the Marchenko-Pastur law.

Over the spectrum, λ = u + Σ d·u / (u − d) / n for the complex u at which Σ |d / (u − d)|² = n (Silverstein and Choi).
The number of eigenvalues above λ is then Im[(n − p)·log u + Σ log(u − d) + Σ d / (u − d)] / π.
"""

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Ints

SINGLY = 32  # leading eigenvalues, and variances, that are each treated by themselves; later ones go in runs


def usual_spectrum(variances: Floats, n: float, m: int) -> tuple[Floats, Floats]:
    """Where each of m eigenvalues usually lies with n degrees of freedom, and the scale on which it wanders."""
    d, copies = _in_runs(np.sort(variances)[::-1].clip(1e-30))
    ranks = _thinned(min(m, int(n)), 30)
    floor = d.min() / 100
    reach = np.arcsinh((d.max() + np.sqrt(copies @ d**2 / n)) / floor)
    low, high = np.full(len(ranks), -reach), np.full(len(ranks), reach)
    for _ in range(16 + int(np.log2(reach * np.sqrt(n) / 100 + 1))):  # a bisection over every order of magnitude
        middle = (low + high) / 2
        u = _lifted(floor * np.sinh(middle), d, copies / n)
        above = (n - copies.sum()) * np.angle(u[:, 0]) + (np.angle(u - d) + (d / (u - d)).imag) @ copies
        beyond = above / np.pi < ranks + 0.5
        low, high = np.where(beyond, low, middle), np.where(beyond, middle, high)
    places = (u[:, 0] * (1 + d / (u - d) @ copies / n)).real
    spacings = np.pi * np.abs(u[:, 0]) ** 2 / (n * u[:, 0].imag)
    # The variances are given, so an eigenvalue that belongs to one variable stays where the others push it.
    parts = np.abs(d / (u - d)) ** 2
    own, owner = parts**2 @ copies / (parts @ copies) ** 2, d[parts.argmax(axis=1), None]
    pushed = owner[:, 0] * (1 + d / np.where(owner == d, np.inf, owner - d) @ copies / n)
    places, spacings = np.where(own > 0.8, pushed, places), spacings * np.sqrt((1 - own).clip(1e-15))
    return np.interp(np.arange(m), ranks, places), np.interp(np.arange(m), ranks, spacings)


def _lifted(x: Floats, d: Floats, shares: Floats) -> NDArray[np.complex128]:
    """A column of u = x + iy, by Newton's method on y². Between the parts of the spectrum, y is nearly 0."""
    squares, terms = (x[:, None] - d) ** 2, shares * d**2
    least = 1e-18 * (x**2 + d.min() ** 2)
    height = np.maximum((terms - squares).max(axis=1), least)
    for _ in range(6):
        inverse = 1 / (squares + height[:, None])
        total = inverse @ terms
        height = np.maximum(height + total * (total - 1) / (inverse**2 @ terms), least)
    return np.asarray(x + 1j * np.sqrt(height))[:, None]


def _in_runs(ordered: Floats) -> tuple[Floats, Floats]:
    """The means of runs of nearly equal variances, and their lengths."""
    starts = _thinned(len(ordered), 60)
    starts = starts[np.diff(ordered[starts], prepend=np.inf) < 0]
    copies = np.diff(starts, append=len(ordered)).astype(float)
    return np.add.reduceat(ordered, starts) / copies, copies


def _thinned(size: int, later: int) -> Ints:
    """Positions below `size`: the first few, then `later` at growing distances."""
    spread = np.geomspace(min(SINGLY, size), size, later).round().astype(int) - 1
    return np.array(sorted({*range(min(SINGLY, size)), *spread.tolist()}))
