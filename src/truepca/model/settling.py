"""Count, rank and sign, settled once for every route."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from truepca.base import Floats, InputError, count
from truepca.linalg.bases import orthonormal, random_vectors
from truepca.linalg.problem import Pairs, Problem, Wanted
from truepca.linalg.threads import share
from truepca.linalg.tiles import TILE, cuts


def read_request(n_components: object) -> int | float | None:
    """A count, a fraction of the variance, or None for all."""
    if n_components is None:
        return None
    if isinstance(n_components, Real) and not isinstance(n_components, bool):
        value = float(n_components)
        if value == 1 and not isinstance(n_components, Integral):
            return None
        if value >= 1 and value.is_integer():
            return int(value)
        if 0 < value < 1:
            return value
    raise InputError(
        f"The number of components must be a whole number from 1, or a fraction of the variance such as 0.9; "
        f"got {n_components!r}."
    )


def wanted(request: int | float | None, n: int | None, p: int, total: float) -> Wanted:
    most = p if n is None else min(n - 1, p)
    if isinstance(request, float):
        return Wanted(most, request * total)
    if request is not None and request > most:
        source = count(p, "varying column") if most == p else count(most + 1, "complete row")
        raise InputError(
            f"{request:,} components were asked for, but there can be at most {most:,} with {source}. "
            f"Ask for {most:,} or fewer."
        )
    return Wanted(request or most)


@dataclass(slots=True)
class Solved:
    eigenvalues: Floats
    loadings: Floats
    rank: int
    spectrum: Floats | None
    pairs: Pairs


def settle(problem: Problem, pairs: Pairs) -> Solved:
    """The wanted eigenvalues and their signed loadings. Beyond the route's vectors, components are null."""
    varying, vectors = problem.varying, np.asfortranarray(pairs.vectors)
    p, found = int(np.count_nonzero(varying)), vectors.shape[1]
    k = problem.wanted.most if problem.wanted.variance is None else found
    values = np.zeros(min(problem.n - 1, p) if pairs.complete else k)
    rank = min(len(values), len(pairs.values) if pairs.complete else found)
    values[:rank] = pairs.values[:rank]
    if p < len(varying):
        vectors[~varying] = 0
    if found < k:
        vectors = np.hstack([vectors, np.zeros((len(varying), k - found), order="F")])
        inside = vectors[:, :found] if p == len(varying) else vectors[varying, :found]
        vectors[varying, found:] = orthonormal(random_vectors(p, k - found), inside)
    apply_sign_rule(vectors, 1e-9 if pairs.residual < 1e-13 else 1e-7)
    pairs.vectors = vectors[:, :found]
    return Solved(values[:k], vectors, rank, values if pairs.complete else None, pairs)


def apply_sign_rule(vectors: Floats, tie: float = 1e-9) -> None:
    """In place: each column's largest entry becomes positive. Of entries within `tie`, relative, the first decides."""

    def work(parts: Iterator[slice]) -> None:
        for part in parts:
            rows = vectors.T[part]
            size = np.abs(rows)
            first = (size >= np.maximum.reduce(size, axis=1, keepdims=True) * (1 - tie)).argmax(axis=1)
            rows *= np.sign(rows[np.arange(len(rows)), first])[:, None]
            rows += 0.0  # turns −0 into 0

    share(work, cuts(vectors.shape[1], max(1, TILE // len(vectors))), vectors.size // 10)
