"""From a covariance or correlation matrix to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from truepca.base import Floats, InputError, Mask, Notice, count, listing
from truepca.claims.typed import is_typed, parse_rows
from truepca.linalg import routes
from truepca.linalg.costs import Costs
from truepca.linalg.direct import leading
from truepca.linalg.moments import EPSILON
from truepca.linalg.problem import Pairs, Problem, Wanted
from truepca.model import notices
from truepca.model.result import Model
from truepca.model.settling import read_request, settle, wanted
from truepca.model.survey import LARGEST, SMALLEST
from truepca.tables import open_like
from truepca.tables.names import made_up


def fit_matrix(
    values: Floats,
    *,
    names: Sequence[str] | None = None,
    tolerance: Floats | float = 0.0,
    epsilon: float = 0.0,
    n: int | None = None,
    scale: bool = False,
    n_components: float | None = None,
    mean: Floats | None = None,
    sd: Floats | None = None,
) -> Model:
    """PCA of a square matrix, each of whose entries may be off by `tolerance`. A unit diagonal is read as R.

    `epsilon` is the spacing of the type that it was computed in.
    """
    request, n = read_request(n_components), _read_count(n)
    variables = tuple(names or made_up(len(values)))
    matrix, slack = _symmetric(values, tolerance, variables)
    diagonal = matrix.diagonal()
    varying = diagonal > 0
    deviations = np.sqrt(np.where(varying, diagonal, 1.0))
    is_correlation = bool(np.all(np.abs(diagonal - 1) <= np.minimum(slack.diagonal(), 1e-6)))
    scale = scale or is_correlation
    correlations = matrix / deviations / deviations[:, None]
    correlations.flat[:: len(matrix) + 1] = varying
    # An entry's rounding moves λ, not σ, so null eigenvalues come out far larger than they do from a table.
    floor = max(4 * EPSILON * len(matrix), 2 * epsilon * len(matrix) ** 0.5)
    remarks, rank = _definite(correlations, slack / deviations / deviations[:, None], variables, n, floor)
    p = int(np.count_nonzero(varying))
    total = float(p if scale else diagonal.sum())
    analyzed = correlations if scale else matrix
    noise = np.full(
        len(matrix), np.sqrt(max(4 * EPSILON * p, 2 * epsilon * p**0.5))
    )  # an entry's rounding moves λ, not σ
    operator = _Given(matrix, varying / deviations)
    problem = Problem(
        n or p + 1, varying, deviations, scale, wanted(request, n, p, total), noise, lambda *_, **__: operator
    )
    problem.matrix = analyzed
    if remarks:
        route, pairs = "direct", _positive_part(analyzed, problem.wanted, rank)
    else:
        route, pairs = routes.solve(problem, {"direct": 0, "careful": 0}, Costs(p, p, p))
    solved = settle(problem, pairs)
    return Model(
        variables=variables,
        named=names is not None,
        scale=scale,
        eigenvalues=solved.eigenvalues,
        loadings=solved.loadings,
        total_variance=total,
        varying=varying,
        mean=mean,
        sd=_deviations(sd, None if is_correlation else deviations * varying, slack),
        n_used=n,
        n_dropped=0,
        rank=solved.rank,
        route="careful" if route == "careful" else "matrix",
        residual=pairs.residual,
        notices=(*remarks, *notices.about_solution(variables, problem, solved)),
        spectrum=solved.spectrum,
        matrix=analyzed,
    )


def _positive_part(matrix: Floats, asked: Wanted, rank: int) -> Pairs:
    """An indefinite matrix has no factor for the careful route, and too few digits to need it."""
    pairs = leading(matrix, Wanted(len(matrix)))
    values = pairs.values[: min(rank, np.count_nonzero(pairs.values > 0))]
    return Pairs(values, pairs.vectors[:, : min(len(values), asked.count(values))], pairs.residual, complete=True)


def _read_count(n: object) -> int | None:
    if n is None:
        return None
    if isinstance(n, Real) and float(n).is_integer() and float(n) >= 2:
        return int(float(n))
    raise InputError(f"n, the number of rows behind the matrix, must be a whole number from 2; got {n!r}.")


def _symmetric(values: Floats, tolerance: Floats | float, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The matrix with its two triangles averaged, and how far each entry may be off."""

    def refuse(bad: Mask, complaint: str) -> None:
        if bad.any():
            i, j = np.argwhere(bad)[0]
            entry = f"the entry for {names[i]} and {names[j]} is {values[i, j]:g}"
            raise InputError(f"In the matrix, {entry}{complaint.format(values[j, i])}")

    refuse(~np.isfinite(values), ". Every entry must be a finite number.")
    diagonal = values.diagonal()
    refuse(np.diag(diagonal < 0), ", but a variance cannot be negative. Check its sign.")
    refuse(np.diag((diagonal > LARGEST) | ((diagonal > 0) & (diagonal < SMALLEST))), ", too extreme. Use another unit.")
    if not diagonal.any():
        raise InputError("The matrix has only zeros on its diagonal, so there is no variance to analyze.")
    size = np.outer(np.sqrt(diagonal), np.sqrt(diagonal))
    # Small whole numbers are an exercise's exact values, not rounded ones.
    slack = np.where(np.equal(tolerance, 0.5), np.minimum(0.5, size / 200), tolerance) + 16 * EPSILON * size
    # Two roundings of one number are equal, so a difference of a whole last digit is a slip.
    refuse(
        np.abs(values - values.T) > 0.99 * (slack + slack.T), ", but {:g} across the diagonal. It must be symmetric."
    )
    return (values + values.T) / 2, np.maximum(slack, slack.T)


def _definite(
    correlations: Floats, slack: Floats, names: Sequence[str], n: int | None, floor: float
) -> tuple[list[Notice], int]:
    """Refuse eigenvalues that neither data nor rounding explains. Gives any notice, and the number above `floor`."""
    values, vectors = np.linalg.eigh(correlations)
    rounding = len(values) * EPSILON * values[-1]
    for value, vector in zip(values[values < -rounding], np.abs(vectors.T), strict=False):
        # vᵀRv < 0 for every matrix within the slack: none of them is valid.
        if value < -vector @ slack @ vector - rounding:
            culprits = listing(names[j] for j in np.flatnonzero(vector > vector.max() / 2).tolist())
            raise InputError(
                f"No data has this matrix: standardized, it has the eigenvalue {value:.3g}, further below 0 than its "
                f"rounding explains. Check the entries for {culprits}; pairwise deletion can also cause this."
            )
    if n is not None and (rank := np.count_nonzero(values > slack.sum(axis=1).max() + rounding)) >= n:
        raise InputError(f"{n} rows give at most {count(n - 1, 'component')}, but the matrix has {rank}. Check n.")
    positive = int(np.count_nonzero(values > max(rounding, floor)))
    if values[0] > -max(floor, 1e-12 * values[-1]):
        return [], positive
    message = (
        f"Rounding left the standardized matrix an eigenvalue of {values[0]:.2g}. Negative eigenvalues are shown as 0."
    )
    return [Notice("rounded-matrix", message)], positive


def per_variable(name: str, given: Any, variables: Sequence[str] | None, p: int) -> Floats | None:
    """One finite number per variable, matched by name where both sides have names."""
    if given is None:
        return None
    if is_typed(given):
        given = [number.value for row in parse_rows(given) for number in row]
    try:
        table = open_like(given, variables or made_up(p), named=variables is not None)
    except InputError as error:
        raise InputError(f"{name} does not fit the matrix. {error}") from None
    values = np.array(next(table.blocks()).cells[:, :], dtype=float)
    if values.shape != (1, p) or not np.isfinite(values).all():
        raise InputError(f"{name} must hold {p} finite numbers, one per variable; got {listing(values.flat)}.")
    return values.ravel()


def _deviations(given: Floats | None, implied: Floats | None, slack: Floats) -> Floats | None:
    """A covariance matrix implies its deviations; a correlation matrix must be given them."""
    if given is None:
        return implied
    if np.any(given < 0) or (implied is None and not given.all()):
        raise InputError(f"sd must be positive; got {listing(given)}.")
    if implied is not None and np.any(np.abs(given**2 - implied**2) > slack.diagonal() + 0.1 * implied**2):
        raise InputError(
            f"sd ({listing(given)}) disagrees with the covariance matrix, whose diagonal gives "
            f"{listing(f'{x:.4g}' for x in implied)}. Leave sd out."
        )
    return given if implied is None else implied


@dataclass(frozen=True)
class _Given:
    """R = diag(factor)·matrix·diag(factor) as an operator that keeps the digits of a nearly null vector's image."""

    matrix: Floats
    factor: Floats

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        # Scaling by powers of two is exact, and so is the product of two factors cut to 20 bits.
        power = 2.0 ** np.frexp(self.factor)[1]
        a, v = self.matrix * power * power[:, None], vectors * (self.factor / power)[:, None]
        a_high, v_high = np.round(a * 2**18) / 2**18, np.round(v * 2**20) / 2**20
        image = a_high @ v_high + (a_high @ (v - v_high) + (a - a_high) @ v)
        out = image * (self.factor / power)[:, None]
        return np.vstack([out, v.T @ image]) if inner else out
