"""Scores of the fitted rows and of new ones, and the way back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, InputError, count
from truepca.linalg.gaps import InfinityError, find_gaps
from truepca.linalg.prepared import Centering
from truepca.linalg.sparse import as_cells
from truepca.model.fitted_rows import FittedRows, prepared, usable
from truepca.model.result import Model
from truepca.tables import Block, Table, open_like

_scores: WeakKeyDictionary[Model, Floats] = WeakKeyDictionary()


def fitted_rows(model: Model) -> FittedRows:
    if model.rows is None:
        raise InputError(
            "This fit has no rows: it comes from a matrix or a saved model. Use transform(data) for scores."
        )
    return model.rows


def scores(model: Model) -> Floats:
    """n_used × k, computed on first use."""
    if model not in _scores:
        values = fitted_rows(model).project(model.loadings)
        values[:, model.eigenvalues == 0] = 0
        values.setflags(write=False)
        _scores[model] = values
    return _scores[model]


def native_scores(model: Model) -> Any:
    """The scores in the form that suits the data: a lazy Dask array for a table on a cluster."""
    table = fitted_rows(model).table
    if not table.remote:
        return scores(model)
    return _lazily(table, _score_used, model, whole=model.n_used == table.n_rows)


def _score_used(model: Model, block: Block) -> Floats:
    out = score_block(model, block)
    out[:, model.eigenvalues == 0] = 0
    return out[usable(block).placed(0)]


def _lazily(table: Any, score: Callable[[Model, Block], Floats], model: Model, whole: bool = True) -> Any:
    traveling = replace(model, rows=None, matrix=None)
    return table.map_blocks(partial(score, traveling), len(model.eigenvalues), whole=whole)


def _mean(model: Model) -> Floats:
    if model.mean is None or model.sd is None:
        needed = "mean= and sd= (--mean, --sd)" if model.sd is None else "mean= (--mean)"
        raise InputError(f"A matrix alone does not say how to center and scale a row. Give from_matrix {needed}.")
    return model.mean


def prepare(model: Model, raw: NDArray[Any]) -> Floats:
    """Rows centered and, for correlation PCA, scaled, as the fit's own were."""
    z: Floats = (raw - _mean(model)) / model.unit
    return z


def filled(model: Model, block: Block) -> Block:
    """The block with its gaps filled, if the model imputes."""
    return replace(block, cells=model.imputation.imputer.fill(block.cells)) if model.imputation else block


def score_block(model: Model, block: Block, table: Table | None = None) -> Floats:
    """One row of scores per row; NaN for one that stays incomplete. `table` lets a refusal name the file and line."""
    cells, mean = as_cells(filled(model, block).cells), _mean(model)
    if not cells.shape[0]:
        return np.empty((0, len(model.eigenvalues)))
    sd = np.sqrt(model.variances) * model.unit
    with np.errstate(invalid="ignore"):
        out = prepared(cells, Centering(mean), sd, 1 / model.unit).times(model.loadings)
        if not np.isfinite(np.ones(len(out)) @ out).all():
            try:
                out[~find_gaps(cells)[0]] = np.nan
            except InfinityError as error:
                row, name = block.start + error.args[0], model.variables[error.args[1]]
                place = f"{table.place(row)} of {table.name}" if table else f"row {row + 1}"
                raise InputError(
                    f"Column {name!r} is infinite in {place}. Correct the value, or leave the cell empty."
                ) from None
    return out


def transform(model: Model, table: Table) -> Floats:
    """The scores of a table that has the model's variables, in its order. Those of a Dask collection are lazy."""
    if table.remote:
        _mean(model)
        return _lazily(table, score_block, model)  # type: ignore[no-any-return]
    parts = table.fold(lambda block: [score_block(model, block, table)], list.__add__)
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def inverse_transform(model: Model, given: Any) -> Floats:
    """Rows in the variables' own units, from their scores on the leading components."""
    if hasattr(given, "numblocks") and given.ndim == 2:  # a Dask array stays lazy
        rebuild, given = partial(inverse_transform, replace(model, rows=None, matrix=None)), given.rechunk({1: -1})
        empty = rebuild(np.empty((0, given.shape[1])))
        return given.map_blocks(rebuild, chunks=(given.chunks[0], empty.shape[1:]), meta=empty)  # type: ignore[no-any-return]
    headings = list(getattr(given, "column_names", getattr(given, "columns", ())))
    named = [name for name in model.components if name in headings]
    if named:
        leading = model.components[: model.components.index(named[-1]) + 1]
        given = open_like(given, leading, named=True).cells[:, :]  # type: ignore[index]
    try:
        values = np.atleast_1d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise InputError("The scores must be numbers, with one column per component.") from None
    k = len(model.eigenvalues)
    if values.ndim == 1:
        values = values[:, None] if k == 1 else values[None]
    if values.ndim > 2 or values.shape[1] > k:
        raise InputError(f"The scores have shape {values.shape}, but the fit has {count(k, 'component')}.")
    rows: Floats = values @ (model.loadings[:, : values.shape[1]].T * model.unit)
    rows += _mean(model)
    return rows
