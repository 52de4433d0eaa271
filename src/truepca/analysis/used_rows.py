"""Reading a fit's rows again: all of them in blocks, their scores, or a random sample."""

from collections.abc import Iterable, Iterator

import numpy as np

from truepca.analysis.random_draws import seeded_generator
from truepca.analysis.sample_size import has_frequencies
from truepca.base import Floats, UnavailableError
from truepca.model.caching import cached
from truepca.model.fitted_rows import FittedRows, PreparedBlock
from truepca.model.model import Model
from truepca.tables.sampling import sample_size

MOST_SAMPLED_VARIABLES = 20_000  # Past this, even the fewest sampled rows take too much time and memory.
JOINED_CELLS = 2_000_000  # In a block this large, each group of rows is worth a matrix product.
SAMPLE_STREAM = 2**32  # The sample's random numbers are apart from those of every batch of draws.


def require_rows(model: Model, purpose: str) -> FittedRows:
    """Return the model's rows, or decline with a sentence that begins with `purpose`."""
    if model.rows is None:
        raise UnavailableError(
            f"{purpose} the rows of the data, and this result came from a matrix or a saved model, which has none. "
            "Run the PCA on the table itself."
        )
    return model.rows


def is_remote(model: Model) -> bool:
    """Return whether the rows are on a cluster."""
    return model.rows is not None and model.rows.table.remote


def weights_of(block: PreparedBlock) -> Floats:
    """Return a block's weights, or ones if it has none."""
    return np.ones(len(block.z)) if block.weights is None else block.weights


def with_spans(blocks: Iterable[PreparedBlock]) -> Iterator[tuple[slice, PreparedBlock]]:
    """Yield each block after its span among the used rows."""
    start = 0
    for block in blocks:
        yield slice(start, start + len(block.z)), block
        start += len(block.z)


def scored_blocks(rows: FittedRows, vectors: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
    """Yield each block's span among the used rows, its scores on these vectors, and its weights."""
    if rows.whole is not None and rows.table.sparse:
        n, weights = len(rows.used), rows.whole.weights
        yield slice(0, n), rows.project(vectors), np.ones(n) if weights is None else weights
        return
    for span, block in with_spans(rows.blocks()):
        yield span, block.z @ vectors, weights_of(block)


def joined_blocks(rows: FittedRows) -> Iterator[PreparedBlock]:
    """Yield the used rows in blocks that are long enough to be split into groups."""
    waiting: list[PreparedBlock] = []
    for block in rows.blocks():
        waiting.append(block)
        if sum(part.z.size for part in waiting) >= JOINED_CELLS:
            yield _join(waiting)
            waiting = []
    if waiting:
        yield _join(waiting)


def _join(blocks: list[PreparedBlock]) -> PreparedBlock:
    return PreparedBlock(
        positions=np.concatenate([block.positions for block in blocks]),
        z=np.concatenate([block.z for block in blocks]),
        weights=None if blocks[0].weights is None else np.concatenate([weights_of(block) for block in blocks]),
    )


def row_sample(model: Model) -> PreparedBlock | None:
    """Return the sample of `draw_sample` if it comes cheaply, or None if the rows are absent, remote or very wide."""
    if model.rows is None or is_remote(model) or len(model.variables) > MOST_SAMPLED_VARIABLES:
        return None
    return draw_sample(model)


@cached
def draw_sample(model: Model) -> PreparedBlock:
    """Return every observation of a small table, or a fixed random sample of a large one.

    A row with a frequency may occur up to that many times, and the sample then has no weights.
    """
    rows = require_rows(model, "A sample needs")
    sample = rows.sample()
    if not has_frequencies(model):
        return sample
    # A sample of the table's rows could miss the few that hold most of the observations.
    blocks = [sample] if len(sample.z) == rows.moments.count else rows.blocks()
    n = rows.moments.observations
    chosen = seeded_generator(0, SAMPLE_STREAM).choice(n, min(n, sample_size(len(model.variables))), replace=False)
    return _join(list(_observations_at(np.sort(chosen).astype(float), blocks)))


def is_whole(sample: PreparedBlock, model: Model) -> bool:
    """Return whether the sample holds every observation."""
    return len(sample.z) == model.n_used


def _observations_at(chosen: Floats, blocks: Iterable[PreparedBlock]) -> Iterator[PreparedBlock]:
    """Yield the rows that would stand at these sorted places if each were repeated by its frequency."""
    start = 0.0
    for block in blocks:
        ends = start + np.cumsum(weights_of(block))
        first, last = np.searchsorted(chosen, [start, ends[-1]])
        picked = np.searchsorted(ends, chosen[first:last], side="right")
        yield PreparedBlock(block.positions[picked], block.z[picked], None)
        start = ends[-1]
