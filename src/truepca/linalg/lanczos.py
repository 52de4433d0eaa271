"""Block Lanczos with full reorthogonalization and thick restarts, for the leading eigenpairs of an operator."""

import math
from collections.abc import Callable

import numpy as np

from truepca.base import Floats
from truepca.linalg.bases import descending_eigh, orthonormal, random_vectors
from truepca.linalg.problem import RANGE, TOLERANCE, Eigenpairs, Wanted

FIRST_TEST = 3  # steps; no spectrum converges sooner
NEARLY_TIED = 1e-6  # relative; eigenvalues this close are found no better than copies of one
TINY = 1e-300  # keeps a divisor from being 0


def lanczos(
    apply: Callable[[Floats], Floats],
    start: Floats,
    wanted: Wanted,
    patience: float,
    floor: float = 0.0,
    every: int = 1,
) -> Eigenpairs | None:
    """Return the wanted pairs of a positive semidefinite operator, less those under `floor` or out of RANGE.

    Return None once the work ahead looks like more than `patience` vectors' products.
    Convergence is tested after `every` so many steps.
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
        if used < size and (step < FIRST_TEST or step % every):
            continue
        values, ritz = descending_eigh(projected)
        residuals = np.linalg.norm((image.T @ q).T @ ritz[used - image.shape[1] :], axis=0)
        asked = wanted.count(values)
        k = min(asked, int(np.count_nonzero(values > max(RANGE * values[0], floor))))
        excess = float(np.max(residuals[:k] / values[:k], initial=0)) / TOLERANCE
        if used == size or (excess <= 1 and k < used):
            if used < size and _may_hide_a_tie(values[:k], block):
                return lanczos(apply, random_vectors(size, min(size, 2 * block)), wanted, patience, floor, every)
            residual = float(np.max(residuals[:k], initial=0) / max(values[0], TINY))
            reported = k + 1 if k == asked else k  # One more value shows a tie with the first component left out.
            return Eigenpairs(values[:reported], basis[:used].T @ ritz[:, :k], residual)
        if block * max(_steps_ahead(values, wanted, block, excess), step / 2) > patience:
            return None
        # A thick restart bounds the basis. It keeps some Ritz vectors beyond those wanted, so little progress is lost.
        if used >= max(4 * k, k + 16 * block + 64) and size - used > block:
            keep = 3 * k // 2 + 4 * block
            basis[:keep], projected, used = ritz[:, :keep].T @ basis[:used], np.diag(values[:keep]), keep


def _with_room(basis: Floats, rows: int) -> Floats:
    """Return the basis in an array with room for this many rows. It grows by half, so that copies are few."""
    if rows <= len(basis):
        return basis
    larger = np.empty((min(basis.shape[1], rows + max(rows // 2, 96)), basis.shape[1]))
    larger[: len(basis)] = basis
    return larger


def _bordered(matrix: Floats, column: Floats) -> Floats:
    """Return the symmetric matrix with these columns, and their transposes as rows, added."""
    old, new = len(matrix), len(column)
    out = np.empty((new, new))
    out[:old, :old], out[:, old:], out[old:] = matrix, column, column.T
    return out


def _may_hide_a_tie(values: Floats, block: int) -> bool:
    """Return whether an eigenvalue has `block` copies, which is all that one block can find, and so may have more."""
    return len(values) > block and bool(np.any(values[block - 1 : -1] > (1 - NEARLY_TIED) * values[:-block]))


def _steps_ahead(values: Floats, wanted: Wanted, block: int, excess: float) -> float:
    """Estimate the steps left from Chebyshev's rate. Ritz values overstate the gap, so this errs toward going on."""
    k = wanted.count(values)
    if wanted.variance is not None and k > len(values):
        known = len(values) // 3  # These have settled, and no later eigenvalue adds more than the last of them.
        missing = (wanted.variance - values[:known].sum()) / max(values[known - 1], TINY)
        return float(2 * min(missing, wanted.most) / block)
    if k + block >= len(values):
        return 2 * (k + block - len(values)) / block
    gap = (values[k - 1] - values[k + block - 1]) / max(values[k + block - 1] - values[-1], TINY)
    return math.log(max(excess, 1)) / (2 * math.asinh(math.sqrt(gap)) + 1e-3)
