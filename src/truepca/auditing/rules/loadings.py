"""Mistakes in reading off the loadings."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.fitting import closest_columns, fitted_lengths, matching_rows, targets, unit_columns
from truepca.auditing.shown import Shown
from truepca.auditing.trial import FITTED, LOOSELY_FITTED, Mistake, Trial
from truepca.auditing.wording import vector
from truepca.base import Ints, listing

LOADINGS_TRANSPOSED = Mistake(
    code="loadings-transposed",
    title="The loadings are transposed",
    cause="The rows of the eigenvector matrix were read as components, but its columns are the components.",
    explanation="eigen, eigh and prcomp put each component in a column, while scikit-learn's components_ and the Vh "
    "of an SVD put it in a row. The matrix is square and orthogonal either way, so nothing looks amiss.",
    fix="Transpose the full matrix of loadings, then take the leading components.",
    check="eigenvectors",
    r="loadings <- svd(Z)$v[, 1:k]",
    python="loadings = pca.components_.T  # or Vh.T, or vectors[:, :k] from eigh",
)


def all_vectors(trial: Trial) -> Bounded | None:
    """The square matrix of eigenvectors, with those that are shown first."""
    spectrum, first = trial.spectrum, trial.basis.vectors
    p = trial.sample.p
    if spectrum.vectors.shape[1] < p or trial.basis.rotated:
        return None
    rest = spectrum.directions(np.setdiff1d(np.arange(p), trial.vector_order))
    return Bounded(np.hstack([first.value, rest.value]), np.hstack([first.slack, rest.slack]))


@LOADINGS_TRANSPOSED.at("layout of loadings")
def _loadings_transposed(trial: Trial) -> Trials:
    shown, vectors = trial.shown, all_vectors(trial)
    if vectors is None or not trial.sample.independent:
        return
    scaled = [vectors * (trial.spectrum.values * f).sqrt() for f in matrix_factors(trial) if f < 2]
    ascending = vectors[:, ::-1]  # as eigh leaves them; a mere reordering explains that better where it fits too
    for matrix in (vectors, *scaled, ascending):
        rows = matrix.T[:, : shown.k]
        # Each row had a component's sign, and each column may have been given one since.
        left, _, _ = np.linalg.svd(rows.value * shown.values, full_matrices=False)
        yield trial.but(directions=rows * np.where(left[:, :1] < 0, -1.0, 1.0), surcharge=0.2 * (matrix is ascending))


LOADINGS_ROWS_PERMUTED = Mistake(
    code="loadings-rows-permuted",
    title="The loadings sit beside the wrong variables",
    cause="Each component has the right entries, but they are attached to other variables.",
    explanation="This comes from labeling the rows with names in another order, such as sorted ones, or from "
    "writing V[order] for V[:, order], which reorders the variables and leaves the components unsorted.",
    fix="Keep the rows in the order of the table's columns, and reorder only the columns of the loadings.",
    check="eigenvectors",
    cost=FITTED + 0.08,
    r="vectors <- vectors[, o]; rownames(vectors) <- colnames(X)",
    python="vectors = vectors[:, order]  # not vectors[order]",
)


@LOADINGS_ROWS_PERMUTED.at("layout of loadings")
def _rows_permuted(trial: Trial) -> Trials:
    shown, k = trial.shown, trial.shown.k
    if not trial.sample.independent:
        return
    for vectors in _unpermuted(trial):
        orders = [np.arange(len(vectors))[::-1], *(_row_order(shown, target, vectors) for target in targets(trial))]
        for order in orders:
            if order is not None and len(moved := np.flatnonzero(order != np.arange(len(order)))):
                pairs = listing((f"{shown.rows[i]} has those of {shown.rows[order[i]]}" for i in moved.tolist()), 4)
                yield trial.but(directions=vectors[order, :k], note=f"The entries are right, but {pairs}.")


def _unpermuted(trial: Trial) -> Iterator[Bounded]:
    """The right components, and those whose entries have the claimed sizes."""
    k, vectors = trial.shown.k, trial.spectrum.vectors
    yield trial.basis.vectors[:, :k]
    alike = closest_columns(np.sort(np.abs(trial.shown.values), axis=0), np.sort(np.abs(vectors), axis=0), 0.99)
    ascending = np.arange(vectors.shape[1])[::-1][:k] if vectors.shape[1] == len(vectors) else None
    for order in (ascending, alike):
        if order is not None and not np.array_equal(order, trial.vector_order[:k]):
            yield trial.spectrum.directions(order)


def _row_order(shown: Shown, target: Bounded, vectors: Bounded) -> Ints | None:
    unit, lengths = unit_columns(target.value)
    claimed = Shown(shown.name, unit, np.minimum(2 * target.slack / lengths, 2), shown.given, shown.rows)
    right, ranked = vectors.value, np.sort(unit, axis=0)
    plus, minus = (np.abs(ranked - np.sort(sign * right, axis=0)).max(axis=0) for sign in (1, -1))
    slack = vectors.slack.max(axis=0)
    room = claimed.leeway.max(axis=0) + slack
    if np.any(np.minimum(plus, minus) > room):
        return None
    signed = np.maximum(plus, minus) > room
    return matching_rows(
        claimed, right * np.where(plus <= minus, 1, -1), slack, signed | (signed.argmax() == np.arange(shown.k))
    )


NOT_UNIT_LENGTH = Mistake(
    code="not-unit-length",
    title="The loadings have the wrong length",
    cause="The directions are right, but their lengths are neither 1 nor the square roots of the eigenvalues.",
    explanation="Any multiple of an eigenvector solves Sv = λv, but scores have variance λ only if the squared "
    "loadings sum to 1. Solving by hand with one entry set to 1, dividing by the sum, or multiplying by λ instead "
    "of √λ leaves another length.",
    fix="Divide each vector by the square root of the sum of its squared entries.",
    check="eigenvectors",
    cost=LOOSELY_FITTED,
    r="V <- sweep(V, 2, sqrt(colSums(V^2)), '/')",
    python="V = V / np.linalg.norm(V, axis=0)",
)


@NOT_UNIT_LENGTH.at("length of loadings")
def _not_unit_length(trial: Trial) -> Trials:
    if not trial.basis.rotated and all(move.stage != "variances" for move in trial.moves):
        lengths = abs(fitted_lengths(trial.shown, trial.directions))
        note = f"The directions are right, but their lengths are {vector(lengths.value)} and should be 1."
        yield trial.but(guess=trial.directions * lengths, lengths=lengths, note=note)
