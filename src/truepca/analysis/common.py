"""What every topic needs from a model: its rows, how many they count for, and a memory of results."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from math import ceil
from numbers import Integral, Real
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from truepca.base import Floats, InputError, count
from truepca.linalg.sparse import Sparse
from truepca.linalg.threads import share
from truepca.model.fitted_rows import FittedRows, PreparedBlock
from truepca.model.result import Model
from truepca.tables.table import Table

P = ParamSpec("P")
T = TypeVar("T")

MOST_SAMPLED_VARIABLES = 20_000
BATCH_CELLS = 400_000
JOINED_CELLS = 2_000_000


def remembered(compute: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate[Model, P], T]:
    """Keep a result on its model, which is immutable. The result's arrays become read-only, as callers share them."""

    @wraps(compute)
    def recall(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memory: dict[object, T] = vars(model).setdefault("_analyses", {})
        key = (compute.__module__, compute.__name__, args, tuple(kwargs.items()))
        if key not in memory:
            result = compute(model, *args, **kwargs)
            for value in (result, *getattr(result, "__dict__", {}).values()):
                if isinstance(value, np.ndarray):
                    value.setflags(write=False)
            memory[key] = result
        return memory[key]

    return recall


def rows_of(model: Model, purpose: str) -> FittedRows:
    """The model's rows, or a refusal that begins with `purpose`."""
    if model.rows is None:
        raise InputError(
            f"{purpose} the rows of the data, and this result came from a matrix or a saved model, which has none. "
            "Run the PCA on the table itself."
        )
    return model.rows


def is_remote(model: Model) -> bool:
    return model.rows is not None and model.rows.table.remote


@remembered
def sample_of(model: Model) -> PreparedBlock | None:
    """Every row of a small table, or a random sample of a long one. None if rows are absent, remote or very wide."""
    if model.rows is None or is_remote(model) or len(model.variables) > MOST_SAMPLED_VARIABLES:
        return None
    return model.rows.sample()


def labels_of(table: Table, positions: Iterable[Any], *, locate: bool = False) -> tuple[str, ...]:
    """What the user calls the rows at these positions. To `locate` one that has no label may mean reading its file."""
    labels = table.labels()
    unlabeled = table.place if locate else lambda row: f"row {row + 1:,}"
    return tuple(unlabeled(i) if labels is None or labels[i] is None else str(labels[i]) for i in map(int, positions))


def column_of(model: Model, name: str, values: Any = None) -> NDArray[Any]:
    """One value for each row used: the table's column of that name, or `values`, given for each row or each row used.

    Numbers come as float64 with NaN for a gap, and anything else as objects with None.
    """
    rows = rows_of(model, f"Relating {name} to the components needs")
    column = np.asarray(rows.table.column(name) if values is None else values)
    column = column[:, 0] if column.shape[1:] == (1,) else column
    if column.shape not in ((rows.table.n_rows,), rows.used.shape):
        raise InputError(
            f"{name} has shape {column.shape}, but needs one value for each of {count(rows.table.n_rows, 'row')}."
        )
    if len(column) != len(rows.used):
        column = column[rows.used]
    if column.dtype.kind not in "biuf":
        # A gap is None, or a value such as NaN or pandas' NA that is not plainly equal to itself.
        cells = [cell if (cell == cell) is True else None for cell in column.tolist()]
        numeric = all(cell is None or isinstance(cell, Real) for cell in cells)
        column = np.array(cells, dtype=float if numeric else object)
    if column.dtype == object:
        return column
    if (infinite := np.isinf(column)).any():
        raise InputError(f"{name} is infinite in {rows.table.place(int(rows.used[infinite.argmax()]))}.")
    return column.astype(float)


def spanned(pieces: Iterable[PreparedBlock]) -> Iterator[tuple[slice, PreparedBlock]]:
    """Each piece with its place among the rows used."""
    start = 0
    for piece in pieces:
        yield slice(start, start + len(piece.z)), piece
        start += len(piece.z)


def scored(rows: FittedRows, vectors: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
    """Runs of the used rows: their place, their scores on these vectors, and their weights."""
    if rows.whole is not None and isinstance(rows.whole.cells, Sparse):
        n, weights = len(rows.used), rows.whole.weights
        yield slice(0, n), rows.project(vectors), np.ones(n) if weights is None else weights
        return
    for span, piece in spanned(rows.blocks()):
        yield span, piece.z @ vectors, weights_of(piece)


def joined(pieces: Iterable[PreparedBlock]) -> Iterator[PreparedBlock]:
    """Longer pieces, so that any group of rows has enough in one to be worth a matrix product."""
    held: list[PreparedBlock] = []
    for piece in pieces:
        held.append(piece)
        if sum(part.z.size for part in held) >= JOINED_CELLS:
            yield _join(held)
            held = []
    if held:
        yield _join(held)


def _join(pieces: list[PreparedBlock]) -> PreparedBlock:
    return PreparedBlock(
        positions=np.concatenate([piece.positions for piece in pieces]),
        z=np.concatenate([piece.z for piece in pieces]),
        weights=None if pieces[0].weights is None else np.concatenate([weights_of(piece) for piece in pieces]),
    )


def weights_of(piece: PreparedBlock) -> Floats:
    return np.ones(len(piece.z)) if piece.weights is None else piece.weights


def effective_rows(model: Model) -> float:
    """Kish's (Σw)² / Σw²: how many rows of equal weight the table is worth."""
    if model.n_used is None:
        raise InputError("The number of rows behind this matrix is not known. Give it as n (--n on the command line).")
    return model.n_effective or model.n_used


def component_count(model: Model, n_components: Any) -> int:
    """A number of leading components asked for by the user, once it is known that they exist and have variance."""
    most = min(len(model.eigenvalues), model.rank)
    if isinstance(n_components, bool) or not isinstance(n_components, Integral) or not 1 <= int(n_components) <= most:
        raise InputError(
            f"n_components is {n_components!r}, but must be a whole number from 1 to {most}, "
            "the number of components in this result that have any variance."
        )
    return int(n_components)


def in_batches(work: Callable[[Iterator[slice]], T], n: int, cells: int) -> list[T]:
    """Share n small matrices, of so many cells each, among the cores in batches. One result for each worker."""
    step = int(np.clip(BATCH_CELLS // cells, 2, -(-n // 4)))
    spans = [slice(start, min(start + step, n)) for start in range(0, n, step)]
    return share(work, spans, 20 * n * cells)  # a cell of an eigenproblem costs as much as reading twenty


def generator(seed: int, stream: int = 0) -> Generator:
    """Salted, or data simulated with default_rng(seed) would share its draws with our groups and folds."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r}, but must be a whole number, 0 or more.")
    return default_rng([0x9E3779B9, stream, seed])


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by: a constant column, or a null component."""
    quotient: Floats = np.divide(
        top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=np.greater(bottom, 0)
    )
    return quotient


def quantile(values: Floats, level: float) -> Floats:
    """Of each column: the draw that a new one exceeds with chance at most 1 − level.

    NumPy's own quantile and median import its masked arrays, which takes longer than a small table's whole overview.
    """
    found: Floats = np.sort(values, axis=0)[min(ceil(level * (len(values) + 1)), len(values)) - 1]
    return found


def leading_run(passed: Any) -> int:
    """How many entries are true before the first that is false."""
    return int(np.logical_and.accumulate(passed).sum())
