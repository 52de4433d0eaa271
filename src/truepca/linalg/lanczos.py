"""Block Lanczos with full reorthogonalization and thick restarts, for the leading eigenpairs of an operator."""

import math
from collections.abc import Callable

import numpy as np

from truepca.base import Floats
from truepca.linalg.bases import descending_eigh, orthonormal, random_vectors
from truepca.linalg.problem import RANGE, TOLERANCE, Eigenpairs, Wanted


def lanczos(
    apply: Callable[[Floats], Floats],
    start: Floats,
    wanted: Wanted,
    patience: float,
    floor: float = 0.0,
    every: int = 1,
) -> Eigenpairs | None:
    """The wanted pairs of a positive semidefinite operator, less those under `floor` or out of RANGE.

    Gives up, with None, once the work ahead looks like more than `patience` vectors' products.
    Convergence is tested at `every` so many steps.
    """
    size, block = start.shape
    basis, projected = np.empty((0, size)), np.empty((0, 0))  # the basis in rows; basis·S·basisᵀ
    q, used, step = orthonormal(start), 0, 0
    while True:
        step += 1
        basis = _with_room(basis, used + q.shape[1])
        basis[used : used + q.shape[1]] = q.T
        used += q.shape[1]
        image = apply(q)
        column = basis[:used] @ image
        projected = _bordered(projected, column)
        image = image - basis[:used].T @ column
        q = orthonormal(image[:, : size - used], basis[:used].T)
        if used < size and (step < 3 or step % every):
            continue
        values, ritz = descending_eigh(projected)
        residuals = np.linalg.norm((image.T @ q).T @ ritz[used - image.shape[1] :], axis=0)
        asked = wanted.count(values)
        k = min(asked, int(np.count_nonzero(values > max(RANGE * values[0], floor))))
        excess = float(np.max(residuals[:k] / values[:k], initial=0)) / TOLERANCE
        if used == size or (excess <= 1 and k < used):
            if used < size and _may_hide_a_tie(values[:k], block):
                return lanczos(apply, random_vectors(size, min(size, 2 * block)), wanted, patience, floor, every)
            residual = float(np.max(residuals[:k], initial=0) / max(values[0], 1e-300))
            return Eigenpairs(values[: k + (k == asked)], basis[:used].T @ ritz[:, :k], residual)
        if block * max(_steps_ahead(values, wanted, block, excess), step / 2) > patience:
            return None
        if used >= max(4 * k, k + 16 * block + 64) and size - used > block:
            keep = 3 * k // 2 + 4 * block
            basis[:keep], projected, used = ritz[:, :keep].T @ basis[:used], np.diag(values[:keep]), keep


def _with_room(basis: Floats, rows: int) -> Floats:
    if rows <= len(basis):
        return basis
    larger = np.empty((min(basis.shape[1], rows + max(rows // 2, 96)), basis.shape[1]))
    larger[: len(basis)] = basis
    return larger


def _bordered(matrix: Floats, column: Floats) -> Floats:
    old, new = len(matrix), len(column)
    out = np.empty((new, new))
    out[:old, :old], out[:, old:], out[old:] = matrix, column, column.T
    return out


def _may_hide_a_tie(values: Floats, block: int) -> bool:
    """A block finds at most `block` copies of an eigenvalue, so a full set with smaller values after it is suspect."""
    return len(values) > block and bool(np.any(values[block - 1 : -1] > (1 - 1e-6) * values[:-block]))


def _steps_ahead(values: Floats, wanted: Wanted, block: int, excess: float) -> float:
    """Chebyshev's rate at the gap seen so far. Ritz values overstate the gap, so this errs toward going on."""
    k = wanted.count(values)
    if wanted.variance is not None and k > len(values):
        known = len(values) // 3  # no later eigenvalue adds more than the last of these
        missing = (wanted.variance - values[:known].sum()) / max(values[known - 1], 1e-300)
        return float(2 * min(missing, wanted.most) / block)
    if k + block >= len(values):
        return 2 * (k + block - len(values)) / block
    gap = (values[k - 1] - values[k + block - 1]) / max(values[k + block - 1] - values[-1], 1e-300)
    return math.log(max(excess, 1)) / (2 * math.asinh(math.sqrt(gap)) + 1e-3)
