"""used_rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from truepca.analysis.common import remembered
from truepca.base import Floats, InputError
from truepca.linalg.sparse import Sparse
from truepca.model.fitted_rows import FittedRows, PreparedBlock
from truepca.model.result import Model

MOST_SAMPLED_VARIABLES = 20_000
JOINED_CELLS = 2_000_000


def require_rows(model: Model, purpose: str) -> FittedRows:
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
def row_sample(model: Model) -> PreparedBlock | None:
    """Every row of a small table, or a random sample of a long one. None if rows are absent, remote or very wide."""
    if model.rows is None or is_remote(model) or len(model.variables) > MOST_SAMPLED_VARIABLES:
        return None
    return model.rows.sample()


def with_spans(pieces: Iterable[PreparedBlock]) -> Iterator[tuple[slice, PreparedBlock]]:
    """Each piece with its place among the rows used."""
    start = 0
    for piece in pieces:
        yield slice(start, start + len(piece.z)), piece
        start += len(piece.z)


def scored_blocks(rows: FittedRows, vectors: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
    """Runs of the used rows: their place, their scores on these vectors, and their weights."""
    if rows.whole is not None and isinstance(rows.whole.cells, Sparse):
        n, weights = len(rows.used), rows.whole.weights
        yield slice(0, n), rows.project(vectors), np.ones(n) if weights is None else weights
        return
    for span, piece in with_spans(rows.blocks()):
        yield span, piece.z @ vectors, weights_of(piece)


def joined_blocks(pieces: Iterable[PreparedBlock]) -> Iterator[PreparedBlock]:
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
