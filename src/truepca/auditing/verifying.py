"""The search compares only a sample of a long table's rows. This holds its account to all the others."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.case import Subjects
from truepca.auditing.trial import Match, Trial
from truepca.base import Floats, Ints
from truepca.claims.printed.precision import Rounding

MOST_SUSPECTS = 30


def _weights(trial: Trial) -> Floats:
    """From prepared rows to the piece, signs aside."""
    lengths = 1.0 if trial.lengths is None else trial.lengths.value
    return trial.directions.value * (lengths * trial.factor)


def _prepared(trial: Trial, rows: Subjects) -> Iterator[tuple[Ints, Floats]]:
    preparation = trial.preparation
    for ordinals, raw in rows.rows.chunks():
        yield ordinals, raw if rows.prepared else preparation(Bounded(raw, np.zeros(1)), ordinals).value


def _project(trial: Trial, weights: Floats) -> Floats:
    rows, center, unit = trial.subjects, trial.preparation.center, trial.preparation.unit
    assert rows is not None
    if rows.prepared or center is None or unit is None or trial.preparation.custom or not rows.rows.large:
        return np.concatenate([z @ weights for _, z in _prepared(trial, rows)])
    return rows.rows.project(center.value, weights * unit.reciprocal().value[:, None])


def all_scores(trial: Trial) -> Floats:
    """The replayed scores of every row that the claimed ones could belong to, signs aside."""
    return _project(trial, _weights(trial))


def suspects(match: Match) -> Ints:
    """The piece's rows outside the sample that the replay misses most, as places among its `lines`."""
    trial, rows = match.trial, match.trial.subjects
    moved = any(move.stage == "order of rows" for move in trial.moves)
    if rows is None or len(rows.sampled) == len(rows.lines) or moved or match.misfit.n_far > 1:
        return np.empty(0, dtype=np.intp)
    slack = match.misfit.expected.slack.max(axis=0)[rows.columns]
    loose = 5.0 if match.misfit.n_off > match.misfit.n_far else 1.000001
    excess = np.zeros(len(rows.lines))
    # The tolerance that every entry of a column has settles most rows, and costs far less than each entry's own.
    rounding = rows.piece.precision
    least = 0.5 * 10.0**-rounding.decimals if isinstance(rounding, Rounding) else np.zeros(1)
    for places, expected in _replayed(trial, rows, slack):
        lines = rows.lines[places]
        error = np.abs(rows.piece.values[lines] - expected) - slack - least
        doubtful = np.flatnonzero((error > 0).any(axis=1))
        excess[places[doubtful]] = np.fmax.reduce(
            (error + least)[doubtful] - loose * rows.piece.tolerance_of(lines[doubtful]), axis=1
        )
    excess[rows.sampled] = 0
    failing = np.flatnonzero(excess > 0)
    return failing[np.argsort(-excess[failing])[:MOST_SUSPECTS]]


def _replayed(trial: Trial, rows: Subjects, slack: Floats) -> Iterator[tuple[Ints, Floats]]:
    """Runs of places among the piece's lines, and their replayed rows. Rows known to agree are left out."""
    place_of = np.full(len(rows.rows), -1)
    place_of[rows.ordinals] = np.arange(len(rows.lines))
    if trial.piece != "scores":
        for ordinals, z in _prepared(trial, rows):
            there = place_of[ordinals] >= 0
            yield place_of[ordinals][there], z[there][:, rows.columns] * trial.factor
        return
    weights = (_weights(trial) * trial.signs)[:, rows.columns]
    # One irregular combination of the columns shows which rows can differ at all (Freivalds, 1977).
    probe = (1 + np.random.default_rng(0).random(len(slack))) / np.maximum(slack, 1e-300)
    gap = (rows.piece.values @ probe)[rows.lines] - _project(trial, weights @ probe[:, None])[rows.ordinals, 0]
    doubtful = np.flatnonzero(~(np.abs(gap) <= 1))
    if len(doubtful):
        scores = _project(trial, weights)
        for places in np.array_split(doubtful, 1 + len(doubtful) * len(slack) // 100_000):
            yield places, scores[rows.ordinals[places]]
