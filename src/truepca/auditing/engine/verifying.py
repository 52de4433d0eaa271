"""The search compares only a sample of a long table's rows. This module holds its account to all the others."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import TINY, Bounded
from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Match
from truepca.auditing.engine.state import ColumnReplay, PieceReplay
from truepca.auditing.layout.aligned import EITHER_WAY, LAST_DIGIT_SLIP
from truepca.auditing.layout.scored_rows import ScoredRows
from truepca.base import Floats, Ints
from truepca.claims import Rounding

MOST_SUSPECTS = 30  # This many wrong rows are enough to tell a slip from a mistake.
CELLS_PER_RUN = 100_000  # Rows are compared in runs of about this size, to keep the copies small.


def all_scores(replay: ColumnReplay, rows: ScoredRows) -> Floats:
    """Return the replayed scores of every row that the claimed ones could belong to, before any change of sign."""
    return _project(replay, rows, _weights(replay))


def suspects(match: Match[PieceReplay]) -> Ints:
    """Return the lines of a piece, outside the sample, that its replay misses most."""
    replay, rows, misfit = match.replay, match.replay.rows, match.misfit
    if rows is None or len(rows.sampled) == len(rows.lines):
        return np.empty(0, dtype=np.intp)
    if match.departs_at(stages.ROW_ORDER) or not match.is_nearly_reproduced:  # More rows would not change the finding.
        return np.empty(0, dtype=np.intp)
    slack = misfit.expected.slack.max(axis=0)[rows.columns]
    leniency = LAST_DIGIT_SLIP if misfit.n_off > misfit.n_far_off else EITHER_WAY
    # The tolerance that every entry of a column has settles most rows, and costs far less than each entry's own.
    precision = rows.piece.precision
    least_tolerance = 0.5 * 10.0**-precision.decimals if isinstance(precision, Rounding) else np.zeros(1)
    runs = _doubtful_scores(replay, rows, slack) if isinstance(replay, ColumnReplay) else _table_rows(replay, rows)
    excess = np.zeros(len(rows.lines))
    for places, expected in runs:
        lines = rows.lines[places]
        error = np.abs(rows.piece.values[lines] - expected) - slack
        doubtful = np.flatnonzero((error > least_tolerance).any(axis=1))
        allowed = leniency * rows.piece.tolerance_of(lines[doubtful])
        excess[places[doubtful]] = np.fmax.reduce(error[doubtful] - allowed, axis=1)
    excess[rows.sampled] = 0
    failing = np.flatnonzero(excess > 0)
    return failing[np.argsort(-excess[failing])[:MOST_SUSPECTS]]


def _table_rows(replay: PieceReplay, rows: ScoredRows) -> Iterator[tuple[Ints, Floats]]:
    """Yield runs of places among the lines of a prepared table, with their replayed rows."""
    place_of = np.full(len(rows.rows), -1)
    place_of[rows.ordinals] = np.arange(len(rows.lines))
    for ordinals, z in _prepared_chunks(replay, rows):
        claimed = place_of[ordinals] >= 0
        yield place_of[ordinals][claimed], z[claimed][:, rows.columns] * replay.divisor_factor


def _doubtful_scores(replay: ColumnReplay, rows: ScoredRows, slack: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Yield runs of places among the lines of the scores, with their replayed rows. Those that agree are left out."""
    weights = (_weights(replay) * replay.signs)[:, rows.columns]
    # One irregular combination of the columns shows which rows can differ at all, as in Freivalds' algorithm.
    probe = (1 + np.random.default_rng(0).random(len(slack))) / np.maximum(slack, TINY)
    claimed = (rows.piece.values @ probe)[rows.lines]
    replayed = _project(replay, rows, weights @ probe[:, None])[rows.ordinals, 0]
    doubtful = np.flatnonzero(~(np.abs(claimed - replayed) <= 1))
    if len(doubtful):
        scores = _project(replay, rows, weights)
        for places in np.array_split(doubtful, 1 + len(doubtful) * len(slack) // CELLS_PER_RUN):
            yield places, scores[rows.ordinals[places]]


def _weights(replay: ColumnReplay) -> Floats:
    """Return the matrix that takes prepared rows to the replayed scores, before any change of sign."""
    lengths = 1.0 if replay.lengths is None else replay.lengths.value
    return replay.directions.value * (lengths * replay.divisor_factor)


def _prepared_chunks(replay: PieceReplay, rows: ScoredRows) -> Iterator[tuple[Ints, Floats]]:
    preparation = replay.setting.preparation
    for ordinals, raw in rows.rows.chunks():
        yield ordinals, raw if rows.are_prepared else preparation.apply(Bounded(raw, np.zeros(1)), ordinals).value


def _project(replay: PieceReplay, rows: ScoredRows, weights: Floats) -> Floats:
    """Return every prepared row times the weights. A large table is not prepared first, where that can be avoided."""
    preparation = replay.setting.preparation
    center, divisors = preparation.center, preparation.divisors
    if rows.are_prepared or not rows.rows.is_large or center is None or divisors is None or preparation.by_row:
        return np.concatenate([z @ weights for _, z in _prepared_chunks(replay, rows)])
    return rows.rows.project(center.value, weights * divisors.reciprocal().value[:, None])
