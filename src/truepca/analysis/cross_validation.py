"""Cross-validation of a regression on components. Centering, scaling and the PCA are all refitted in each fold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.least_squares import nested_fits, squared_errors, sums
from truepca.analysis.random_draws import seeded_generator
from truepca.analysis.used_rows import joined_blocks, weights_of, with_spans
from truepca.base import Floats, Ints
from truepca.linalg.sparse import Sparse
from truepca.model.fitted_rows import FittedRows
from truepca.model.result import Model
from truepca.model.scoring import scores, transform
from truepca.model.table_fit import fit_table
from truepca.tables import open_like, open_table

FOLDS = 10
MOST_SUMMED_VARIABLES = 1_500
MOST_COPIED_CELLS = 50_000_000
RESOLVED = 1e-11  # of the first eigenvalue: sums of products do not determine a smaller one


def cross_validate(model: Model, rows: FittedRows, outcome: Floats, k: int, seed: int) -> tuple[int, Floats]:
    """The number of components to use, and the root-mean-square error of prediction with 0 to k of them.

    It is the fewest whose excess over the best is within its standard error across the folds.
    """
    known = ~np.isnan(outcome)
    folds = min(FOLDS, int(known.sum()))
    labels = np.full(len(outcome), folds)  # a row without an outcome is never held out
    labels[known] = seeded_generator(seed).permutation(known.sum()) % folds
    errors, weight = np.empty((folds, k + 1)), 0.0
    split = _summed if _sums_serve(model, k) else _refitted
    for fold, (train, test) in enumerate(split(model, rows, outcome, labels, folds, k)):
        found = squared_errors(nested_fits(train)[0], test)
        errors[fold] = np.pad(found, (0, k + 1 - len(found)), mode="edge")  # a fold may have fewer components
        weight += test[1, 1]
    excess = errors - errors[:, [errors.sum(axis=0).argmin()]]
    good = excess.mean(axis=0) <= excess.std(axis=0, ddof=1) / np.sqrt(folds) + 1e-13 * errors[:, 0].mean()
    return int(good.argmax()), np.sqrt(errors.sum(axis=0) / weight)


def _sums_serve(model: Model, k: int) -> bool:
    n, p = model.n_used or 0, len(model.variables)
    resolved = model.eigenvalues[k - 1] > RESOLVED * model.eigenvalues[0]
    return p <= min(max(n, 100), MOST_SUMMED_VARIABLES) and (resolved or n * p > MOST_COPIED_CELLS)


def _summed(
    model: Model, rows: FittedRows, outcome: Floats, labels: Ints, folds: int, k: int
) -> Iterator[tuple[Floats, Floats]]:
    """Each fold's training and test sums, from one pass that sums the variables' products fold by fold."""
    p = len(model.variables)
    products = np.zeros((folds + 1, p + 2, p + 2))
    for span, piece in with_spans(joined_blocks(rows.blocks())):
        y, weights = np.nan_to_num(outcome[span]), weights_of(piece)
        for fold in range(folds + 1):
            inside = np.flatnonzero(labels[span] == fold)
            products[fold] += sums(y[inside], piece.z[inside], weights[inside])
    for fold in range(folds):
        train = np.delete(products[:folds], fold, axis=0).sum(axis=0)
        mapping = _scoring(train + products[folds], model.scale, k)
        yield mapping.T @ train @ mapping, mapping.T @ products[fold] @ mapping


def _scoring(products: Floats, scale: bool, k: int) -> Floats:
    """The matrix that takes [outcome, 1, variables] to [outcome, 1, scores], by the PCA of the rows summed."""
    mean, squares = products[1, 2:] / products[1, 1], products[2:, 2:] / products[1, 1]
    covariance = squares - np.outer(mean, mean)
    variances = np.diag(covariance) * (np.diag(covariance) > 1e-12 * np.diag(squares))
    factor = divide_or_zero(np.ones(1), np.sqrt(variances)) if scale else variances > 0
    eigenvalues, vectors = np.linalg.eigh(covariance * factor * factor[:, None])
    axes = (vectors[:, eigenvalues > RESOLVED / 100 * eigenvalues[-1]] * factor[:, None])[:, ::-1][:, :k]
    mapping = np.eye(len(products), axes.shape[1] + 2)
    mapping[1, 2:], mapping[2:, 2:] = -mean @ axes, axes
    return mapping


def _refitted(
    model: Model, rows: FittedRows, outcome: Floats, labels: Ints, folds: int, k: int
) -> Iterator[tuple[Floats, Floats]]:
    """The same by the engine, for tables too wide or too ill-conditioned for sums. A fold is held out by weight 0."""
    data, weights = _in_memory(rows)
    for fold in range(folds):
        out = labels == fold
        most = min(k, int((~out).sum()) - 1)
        fitted = fit_table(open_table(data, weights=weights * ~out), scale=model.scale, n_components=most)
        held = transform(fitted, open_like(data[out], fitted.variables, named=False))
        yield (
            sums(outcome[~out], scores(fitted)[:, : fitted.rank], weights[~out]),
            sums(outcome[out], held[:, : fitted.rank], weights[out]),
        )


def _in_memory(rows: FittedRows) -> tuple[Any, Floats]:
    """The used rows and their weights. A sparse table stays sparse."""
    if rows.whole is not None and isinstance(cells := rows.whole.cells, Sparse | np.ndarray):
        weights = np.ones(cells.shape[0]) if rows.whole.weights is None else rows.whole.weights
        return cells.matrix if isinstance(cells, Sparse) else cells, weights
    pieces = list(rows.blocks())
    return np.concatenate([piece.z for piece in pieces]), np.concatenate([weights_of(piece) for piece in pieces])
