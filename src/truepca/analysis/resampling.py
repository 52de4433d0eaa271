"""The PCA of many reweightings of a table, after one pass over it.

Rows are summed in groups. Any number of copies of each group is then a table whose moments are a weighted sum.
With many variables, only the cross-products with a few leading scores are kept. Solving within those scores
(Rayleigh-Ritz) gives the leading components, and a p × p matrix is never formed.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.full_spectrum import count_components, with_components
from truepca.analysis.sparse_rows import sparse_rows
from truepca.analysis.used_rows import joined_blocks, require_rows, weights_of
from truepca.base import Floats, Ints
from truepca.linalg.threads import WORTH_A_THREAD, one_blas_thread
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.result import Model

MOST_WHOLE_VARIABLES = 40
SPARE_COMPONENTS, FEWEST_SPARE = 10, 4  # the last component asked for mixes with those just after it
CONSTANT = 1e-12  # of its mean square: a variable with less variance than this is constant in a resample


@dataclass(frozen=True)
class Solutions:
    """m components of each of b tables, largest first."""

    eigenvalues: Floats  # b × m
    total: Floats  # b
    frame: Floats  # b × p × m
    turn: Floats | None = None  # b × m × m: the loadings are frame @ turn, which is often not worth forming

    def loadings(self, combination: Floats) -> Floats:
        """loadings @ combination."""
        return self.frame @ (combination if self.turn is None else self.turn @ combination)

    def overlap(self, axes: Floats) -> Floats:
        """axesᵀ @ loadings."""
        return axes.T @ self.frame if self.turn is None else axes.T @ self.frame @ self.turn


@dataclass(frozen=True)
class GroupSums:
    """Weighted sums over each of g groups of prepared rows z."""

    scale: bool
    basis: Floats | None  # p × m, giving scores of unit variance; None stands for the variables themselves
    weight: Floats  # g
    sums: Floats  # g × p
    squares: Floats  # g × p
    cross: Floats  # g × p × m: Σ w·z·(z @ basis)

    def add(self, piece: PreparedBlock, labels: Ints) -> None:
        order = np.argsort(labels, kind="stable")
        z, weights = piece.z[order], weights_of(piece)[order]
        weighted = z if piece.weights is None else z * weights[:, None]
        scores = z if self.basis is None else z @ self.basis
        present, starts = np.unique(labels[order], return_index=True)
        self.weight[present] += np.add.reduceat(weights, starts)
        for group, rows in zip(present, map(slice, starts, [*starts[1:], None]), strict=True):
            self.sums[group] += weights[rows] @ z[rows]
            self.squares[group] += np.einsum("ij,ij->j", weighted[rows], z[rows])
            self.cross[group] += weighted[rows].T @ scores[rows]

    def moments(self, copies: Floats) -> tuple[Floats, Floats]:
        """The variances (b × p) and covariances with the basis (b × p × m), given copies (b × g) of each group."""
        copies = divide_or_zero(copies, (copies @ self.weight)[:, None])
        mean, squares = copies @ self.sums, copies @ self.squares
        cross = np.tensordot(copies, self.cross, axes=1)
        cross -= mean[:, :, None] * (mean if self.basis is None else mean @ self.basis)[:, None, :]
        variances = squares - mean**2
        return np.where(variances > CONSTANT * squares, variances, 0.0), cross

    def solve(self, variances: Floats, cross: Floats) -> Solutions:
        """The PCA of each table with these moments. A variable that is constant in one takes no part in it."""
        factor = divide_or_zero(np.ones(1), np.sqrt(variances.clip(0))) if self.scale else (variances > 0).astype(float)
        total = (variances * factor**2).sum(axis=1)
        if self.basis is None:
            eigenvalues, vectors = _eigen(cross * factor[:, :, None] * factor[:, None, :])
            return Solutions(eigenvalues, total, vectors)
        spread, axes = _eigen(self.basis.T @ cross)
        whitening = axes * divide_or_zero(np.ones(1), np.sqrt(spread) * (spread > 1e-10 * spread[:, :1]))[:, None, :]
        # Times `whitening`, these are covariances with uncorrelated scores of variance 1.
        frame = cross * factor[:, :, None]
        eigenvalues, turn = _eigen(whitening.mT @ (frame.mT @ frame) @ whitening)
        return Solutions(eigenvalues, total, frame, whitening @ divide_or_zero(turn, np.sqrt(eigenvalues)[:, None, :]))

    def along(self, vectors: Floats) -> Floats:
        """Each group's sum of squared scores (g × k) on components that lie within the basis."""
        inner = vectors if self.basis is None else dual(self.basis).T @ vectors
        squares: Floats = np.einsum("gpk,pk->gk", self.cross @ inner, vectors)
        return squares


def solved_width(model: Model, k: int) -> int:
    """How many components of each resample are found, for the sake of the first k: p when that is cheaper."""
    p, m = len(model.variables), min(k + SPARE_COMPONENTS, count_components(model))
    if k + FEWEST_SPARE <= len(model.eigenvalues) < m:
        m = len(model.eigenvalues)  # a few more are not worth a second fit
    return p if p <= max(MOST_WHOLE_VARIABLES, 2 * m) else m


def sum_by_group(
    model: Model, k: int, g: int, assign: Callable[[Ints], Ints], sample: PreparedBlock | None = None
) -> GroupSums:
    """Sum the rows, or a sample, with enough detail to find k components. `assign` gives positions their groups."""
    rows, p, m = require_rows(model, "Resampling needs"), len(model.variables), solved_width(model, k)
    basis = None if m == p else _basis(with_components(model, m), m)
    cross = np.zeros((g, p, p if basis is None else basis.shape[1]))
    groups = GroupSums(model.scale, basis, np.zeros(g), np.zeros((g, p)), np.zeros((g, p)), cross)
    if sample is None and basis is not None and (sparse := sparse_rows(model)):
        labels, scores = assign(rows.used), rows.project(basis)
        for i in range(g):
            groups.weight[i], groups.sums[i], groups.squares[i], cross[i] = sparse.sums(labels == i, scores)
        return groups
    # The products are too small for BLAS's own threads, which only spin.
    with one_blas_thread() if (model.n_used or 0) * p > WORTH_A_THREAD else nullcontext():
        for piece in joined_blocks(rows.blocks()) if sample is None else [sample]:
            groups.add(piece, assign(piece.positions))
    return groups


def dual(basis: Floats) -> Floats:
    """The scaled loadings that a basis was made from."""
    return divide_or_zero(basis, (basis**2).sum(axis=0))


def _basis(model: Model, m: int) -> Floats:
    """A null component has no scores to solve within, and gets a column of zeros."""
    return divide_or_zero(model.loadings[:, :m], np.sqrt(model.eigenvalues[:m]))


def _eigen(matrices: Floats) -> tuple[Floats, Floats]:
    eigenvalues, vectors = np.linalg.eigh(matrices)
    return eigenvalues[:, ::-1].clip(0), np.ascontiguousarray(vectors[:, :, ::-1])
