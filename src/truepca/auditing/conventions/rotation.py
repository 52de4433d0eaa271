"""Orthogonal rotations of the leading components."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.fitting import FIT, row_units, turned
from truepca.auditing.shown import Shown
from truepca.auditing.sources.matrices import polar
from truepca.auditing.trial import LAST_RESORT, RARE_CONVENTION, Basis, Custom, Trial
from truepca.base import Floats, Mask

SUSPECTS = 6  # the worst-fitting entries, each tried as the one slip

_NOT_PRINCIPAL = "They are rotated components, not principal ones: they share the same variance out differently."
VARIMAX = Custom(
    code="varimax",
    cause=f"The leading components are rotated by varimax. {_NOT_PRINCIPAL}",
    programs=("psych", "SPSS", "PSPP", "Stata"),
    cost=2 * RARE_CONVENTION,
)
ROTATION = Custom(
    code="rotation",
    cause=f"The leading components are rotated, by a method other than varimax. {_NOT_PRINCIPAL}",
    cost=LAST_RESORT + 0.05,
)
ROTATED_VARIANCES = Custom(code="rotated-variances", cause="The variances of the rotated components.", reported=False)


@VARIMAX.at("basis")
def _varimax(trial: Trial) -> Trials:
    for basis, is_varimax in _rotations(trial, unit=False):
        if is_varimax:
            yield trial.but(basis=basis)
    for basis, is_varimax in _rotations(trial, unit=True):
        if is_varimax:
            yield trial.but(
                basis=basis, note=f"The unit loadings are rotated by varimax, as in Stata. {_NOT_PRINCIPAL}"
            )


@ROTATION.at("basis")
def _rotation(trial: Trial) -> Trials:
    shown = trial.case.shown
    # Any loadings are a rotation of something, so without a source the claim must say so, or say of what.
    if trial.sample.independent or "eigenvalues" in shown or any("rotated" in piece.marks for piece in shown.values()):
        yield from (trial.but(basis=basis) for basis, is_varimax in _rotations(trial, unit=False) if not is_varimax)


@ROTATED_VARIANCES.at("values")
def _rotated_variances(trial: Trial) -> Trials:
    if trial.basis.rotated:
        variances = trial.basis.variances
        yield trial.but(whole=variances, total=trial.spectrum.total, guess=variances, measure="variance")


@ROTATION.at("values", cost=VARIMAX.cost)
def _variances_without_loadings(trial: Trial) -> Trials:
    """Some rotation gives any variances that have the eigenvalues' sum and are more even (Schur and Horn)."""
    shown = trial.shown
    if "rotated" in shown.marks and not trial.basis.rotated and 2 <= shown.k <= len(trial.spectrum.values):
        values, shares = trial.spectrum.values[: shown.k], shown.variances / shown.variances.sum()
        variances = shares * values.sum()
        room = values.cumsum() - variances[np.argsort(-variances.value)].cumsum()
        if np.all(room.value >= -room.slack):
            note = f"The variances are those of rotated components. {_NOT_PRINCIPAL}"
            yield trial.but(whole=variances, total=trial.spectrum.total, guess=variances, measure="variance", note=note)


def _rotations(trial: Trial, *, unit: bool) -> Iterator[tuple[Basis, bool]]:
    """The rotations of the scaled, or `unit`, loadings that come near the claim, and whether each is varimax."""
    shown = trial.case.shown.get("loadings") or trial.case.shown.get("scores")
    if shown is None or not 2 <= (k := shown.k) == trial.case.k_vectors or np.any(trial.vector_order != np.arange(k)):
        return
    if shown.name == "loadings" and unit and not shown.orthonormal:
        return
    if (pairs := _unrotated(trial, shown, unit)) is None:
        return
    vectors, values = pairs
    root = values[:k].sqrt()
    loadings, weights = (vectors, vectors) if unit else (vectors * root, vectors / root)
    z = trial.prepared_rows("scores")
    if shown.name == "loadings":
        frames = [(loadings / units[:, None]).value for units in row_units(trial)]
        fits = [_fit(frame, shown.bounded, shown) for frame in frames]
    else:
        fits = [] if z is None or len(z) < k + 2 else [_fit_scores(z.value @ weights.value, shown)]
    for turn, doubt in filter(None, fits):
        rotated = turned(loadings, turn, doubt)
        variances = turned(Bounded(np.diag(root.value), np.diag(root.slack)), turn, doubt).squares()
        lengths = Bounded.of(np.ones(k)) if unit else Bounded.of(variances.sqrt().value)
        basis = Basis(rotated / lengths, turned(weights, turn, doubt) * lengths, variances, values, rotated=True)
        yield basis, _is_varimax(rotated.value, float(doubt.max()))


def _unrotated(trial: Trial, shown: Shown, unit: bool) -> tuple[Bounded, Bounded] | None:
    spectrum, k = trial.spectrum, shown.k
    if trial.sample.independent:
        return (spectrum.directions(np.arange(k)), spectrum.values) if k <= spectrum.vectors.shape[1] else None
    if unit or shown.name != "loadings" or shown.bounded.squares().near(1).all():
        return None
    vectors, lengths, _ = np.linalg.svd(shown.values, full_matrices=False)
    root = Bounded.of(lengths, min(float(np.linalg.norm(shown.tolerance)), lengths[0]))
    return Bounded.of(vectors, 1e-9), (root * root).then(spectrum.values)


def _keeps_row_lengths(frame: Floats, target: Bounded) -> bool:
    """A rotation leaves each row's length alone, so all rows but a mistyped one must share one ratio."""
    lengths, claimed = np.linalg.norm(frame, axis=1), np.linalg.norm(target.value, axis=1)
    doubt = 5 * np.linalg.norm(target.slack, axis=1) + 0.01 * claimed.max()
    low, high = np.sort((claimed - doubt) / lengths), np.sort((claimed + doubt) / lengths)
    return not (len(low) > 2 and low[-2] > high[0] and low[-1] > high[1])


def _fit(frame: Floats, target: Bounded, shown: Shown) -> tuple[Floats, Floats] | None:
    """The rotation that takes `frame` to a multiple of `target`, and each row's doubt. None if it only reorders."""
    rows = shown.given.any(axis=1)
    frame, claimed, given = frame[rows], target.value[rows], shown.given[rows]
    if not _keeps_row_lengths(frame, target[rows]):
        return None
    rounding = float(target.slack[shown.given].max()) + 1e-9 * float(np.abs(claimed).max())
    turn, errors = _despite_a_slip(frame, claimed, given, rounding)
    tolerance = rounding * given.size / shown.size
    if not np.linalg.norm(errors) <= 2 * tolerance * given.size**0.5 + 0.02 * np.linalg.norm(claimed):
        return None
    size = float(np.linalg.norm(turn[:, 0]))
    if not size or np.abs(frame @ (turn - size * np.round(turn / size))).max() <= 5 * tolerance:
        return None
    return turn / size, np.minimum(FIT * tolerance / np.maximum(size * np.linalg.norm(frame, axis=0), 1e-300), 1.0)


def _despite_a_slip(frame: Floats, claimed: Floats, given: Mask, rounding: float) -> tuple[Floats, Floats]:
    """One wrong number pulls the whole fit toward it, so it is left out if all the others then agree."""
    fit = _procrustes(frame, claimed, given, rounding)
    k = given.shape[1]
    if fit[1].max() > 5 * rounding and given.sum() > k * (k + 1) / 2 + 2:
        for entry in np.argsort(-fit[1], axis=None)[:SUSPECTS]:
            others = given.copy()
            others.flat[entry] = False
            rest = _procrustes(frame, claimed * others, others, rounding)
            if rest[1].max() <= max(3 * rounding, fit[1].max() / 10):
                return rest
    return fit


def _procrustes(frame: Floats, claimed: Floats, given: Mask, rounding: float) -> tuple[Floats, Floats]:
    """The multiple of a rotation that fits the given entries best, and their errors. Blanks take the fitted values."""
    filled, spread, before = claimed, max(float((frame * frame).sum()), 1e-300), np.inf
    for _ in range(1 if given.all() else 200):
        turn = polar(frame.T @ filled)
        fitted = frame @ turn
        size = float((fitted * filled).sum()) / spread
        filled = np.where(given, claimed, size * fitted)
        errors = np.abs(filled - size * fitted)
        misfit = float(np.linalg.norm(errors))
        if before - misfit <= 1e-4 * rounding + 1e-3 * misfit * (misfit > 10 * rounding):
            break
        before = misfit
    return size * turn, errors


def _fit_scores(frame: Floats, shown: Shown) -> tuple[Floats, Floats] | None:
    """Each rotated score may have a length of its own."""
    lengths = np.linalg.norm(np.linalg.lstsq(frame, shown.values)[0], axis=0)
    return _fit(frame, shown.bounded / lengths, shown)


def _is_varimax(loadings: Floats, doubt: float) -> bool:
    """Whether no pair of columns gains by a further turn, with or without Kaiser's scaling of the rows."""
    lengths = np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-300)
    for x in (loadings / lengths, loadings):
        squares, cross = x * x, x.T @ x
        fourth, third, spread = squares.T @ squares, (squares * x).T @ x, cross.diagonal()
        # For columns a and b, with w = (a + ib)², the best angle is a quarter of that of Σw² − (Σw)²/p.
        moment = fourth.diagonal() + fourth.diagonal()[:, None] - 6 * fourth + 4j * (third - third.T)
        moment -= (spread[:, None] - spread + 2j * cross) ** 2 / len(x)
        np.fill_diagonal(moment, 1)
        gain = (np.abs(moment) - moment.real) / 4
        criterion = fourth.trace() - spread @ spread / len(x)
        if np.all((np.abs(np.angle(moment)) / 4 <= min(doubt, 0.05)) | (gain <= 2e-4 * criterion)):
            return True
    return False
