"""What a replay takes from the claim before it is verified: a basis among tied components, an order, a matching."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.shown import Shown
from truepca.auditing.sources.matrices import polar
from truepca.auditing.sources.spectrum import ACCURACY
from truepca.auditing.trial import Trial
from truepca.base import Floats, Ints, Mask

# A fit to many rounded numbers is off by less than this many times their tolerance: over 4 standard errors.
FIT = 2.5
ASSIGNABLE = 4_000_000  # pairs of rows; beyond this, rows are matched by sorting


def unit_columns(values: Floats) -> tuple[Floats, Floats]:
    lengths = np.maximum(np.linalg.norm(values, axis=0), 1e-300)
    return values / lengths, lengths


def fitted_lengths(shown: Shown, columns: Bounded) -> Bounded:
    """The multiple of each column that comes closest to the claimed one."""
    weights = columns.value * shown.given
    weights /= np.maximum((weights * weights).sum(axis=0), 1e-300)
    lengths = (weights * shown.values).sum(axis=0)
    return Bounded(lengths, (np.abs(weights) * (shown.tolerance + np.abs(lengths) * columns.slack)).sum(axis=0))


def row_units(trial: Trial) -> Iterator[Bounded]:
    """What each variable's loadings may have been divided by: 1, or under covariance PCA its deviation."""
    yield Bounded.of(np.ones(trial.sample.p))
    if not trial.preparation.power and trial.sample.sd is not None and trial.sample.independent:
        yield Bounded.of(trial.sample.sd.value)


def targets(trial: Trial) -> Iterator[Bounded]:
    """What the claimed loadings may have been before that division."""
    return (trial.case.shown["loadings"].bounded * units[:, None] for units in row_units(trial))


def eigenvectors(trial: Trial) -> Iterator[Bounded]:
    """The vectors of `vector_order`. Any basis of a tied or null space is right, so take the claim's."""
    spectrum, chosen = trial.spectrum, trial.vector_order
    known = spectrum.vectors.shape[1]
    plain = spectrum.directions(np.minimum(chosen, known - 1))
    group = np.where(chosen < known, spectrum.groups[np.minimum(chosen, known - 1)], -1)
    open_groups = [
        g for g in dict.fromkeys(group.tolist()) if g < 0 or np.count_nonzero(spectrum.groups[:known] == g) > 1
    ]
    if not open_groups:
        yield plain
        return
    for target in targets(trial) if "loadings" in trial.case.shown else [None]:
        vectors = Bounded(plain.value.copy(), plain.slack.copy())
        for g in open_groups:
            columns = np.flatnonzero(group == g)
            shown = columns[:0] if target is None else columns[columns < target.value.shape[1]]
            members = np.flatnonzero(spectrum.groups[:known] == g)
            if target is not None and len(shown):
                fit = _toward_loadings(trial, members, target[:, shown])
                vectors.value[:, shown], vectors.slack[:, shown] = fit.value, fit.slack
            if len(rest := columns[len(shown) :]):
                fit = _toward_scores(trial, members, rest)
                vectors.value[:, rest], vectors.slack[:, rest] = fit.value, fit.slack
        yield vectors


def _toward_loadings(trial: Trial, members: Ints, target: Bounded) -> Bounded:
    unit, lengths = unit_columns(target.value)
    doubt = FIT * float((target.slack / lengths).max()) + ACCURACY
    if len(members):
        space = trial.spectrum.directions(members)
        return _turned(space, polar(space.value.T @ unit), doubt)
    known = trial.spectrum.vectors
    return Bounded.of(polar(unit - known @ (known.T @ unit)), min(doubt + 100 * trial.sample.epsilon**0.5, 2))


def _toward_scores(trial: Trial, members: Ints, columns: Ints) -> Bounded:
    spectrum, z = trial.spectrum, trial.prepared_rows("scores")
    if not len(members) or spectrum.values[members[0]].near(0):  # every null direction has scores of 0
        return Bounded.of(np.zeros((trial.sample.p, len(columns))), trial.sample.epsilon**0.5)
    space = spectrum.directions(members)
    if z is None or len(z) < len(members):
        return _turned(space, np.eye(len(members), len(columns)), 2.0)
    scores, inverse = trial.case.shown["scores"].bounded[:, columns], np.linalg.pinv(z.value @ space.value)
    unit, lengths = unit_columns(inverse @ scores.value)
    doubt = FIT * float((scores.slack / lengths).max() * np.linalg.norm(inverse, 2))
    return _turned(space, polar(unit), doubt + ACCURACY)


def _turned(space: Bounded, turn: Floats, doubt: float) -> Bounded:
    fitted = turned(space, turn, np.full(len(turn), doubt))
    return Bounded(fitted.value, np.minimum(fitted.slack, 2.0))


def turned(columns: Bounded, turn: Floats, doubt: Floats) -> Bounded:
    """columns·turn, where each row of a fitted `turn` may be off by its `doubt`, independently of the others."""
    fitting = np.linalg.norm(columns.value * doubt, axis=1, keepdims=True)
    return Bounded(columns.value @ turn, columns.slack @ np.abs(turn) + fitting)


def closest_columns(claimed: Floats, candidates: Floats, least: float) -> Ints | None:
    """A different candidate for each claimed column, nearly parallel to it. A column of zeros takes what is left."""
    unit, lengths = unit_columns(claimed)
    closeness = np.abs(unit.T @ unit_columns(candidates)[0])
    closeness[lengths <= 1e-300] = least
    return assigned(np.where(closeness >= least, closeness, 0))


def assigned(merit: Floats | Mask) -> Ints | None:
    """A different column of positive merit for each row, the surest rows choosing first. None if there is none."""
    merit = merit.astype(float)
    if not (merit.max(axis=1) > 0).all():
        return None
    choice = np.empty(len(merit), dtype=np.intp)
    for row in np.lexsort([np.count_nonzero(merit, axis=1), -merit.max(axis=1)]):
        choice[row] = merit[row].argmax()
        if not merit[row, choice[row]] > 0:
            return None
        merit[:, choice[row]] = 0
    return choice


def matching_rows(shown: Shown, candidates: Floats, slack: Floats | float, signed: Mask) -> Ints | None:
    """A different candidate for each claimed row. Columns that are not `signed` are compared by size alone."""
    claimed = np.where(signed, shown.values, np.abs(shown.values))
    candidates = np.where(signed, candidates, np.abs(candidates))
    allowed = shown.leeway + slack
    if len(claimed) * len(candidates) > ASSIGNABLE:
        return _matching_by_search(claimed, candidates, allowed)
    for row in range(min(3, len(claimed))):  # most guesses end here
        if not (np.abs(candidates - claimed[row]) <= allowed[row]).all(axis=1).any():
            return None
    from scipy.optimize import linear_sum_assignment

    distance = np.zeros((len(claimed), len(candidates)))
    for j in range(claimed.shape[1]):
        ratio = np.abs(claimed[:, [j]] - candidates[:, j]) / np.maximum((shown.tolerance + slack)[:, [j]], 1e-300)
        distance += np.minimum(np.nan_to_num(ratio, nan=1e3), 1e3) ** 2
    return np.asarray(linear_sum_assignment(distance)[1], dtype=np.intp)


def _matching_by_search(claimed: Floats, candidates: Floats, allowed: Floats) -> Ints | None:
    order = np.argsort(candidates[:, 0])
    first = candidates[order, 0]
    choice = np.empty(len(claimed), dtype=np.intp)
    for i, (row, room) in enumerate(zip(claimed, allowed, strict=True)):
        near = order[np.searchsorted(first, row[0] - room[0]) : np.searchsorted(first, row[0] + room[0], side="right")]
        distance = (np.abs(candidates[near] - row) / room).max(axis=1)
        if not len(near) or distance.min() > 1:
            return None
        choice[i] = near[distance.argmin()]
    return choice
