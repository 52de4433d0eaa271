"""A PCA as a chain of stages, each with its right step. Conventions and mistakes are other ways to take a stage."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.case import lay_out
from truepca.auditing.fitting import FIT, eigenvectors, unit_columns
from truepca.auditing.screening import points_along, worth_decomposing
from truepca.auditing.sources.matrices import nearest_valid, polar
from truepca.auditing.sources.spectrum import ACCURACY
from truepca.auditing.trial import FITTED, Basis, Custom, Match, Mistake, Trial
from truepca.base import InputError
from truepca.claims.claim import Claim

Trials = Iterator[Trial]
Step = Callable[[Trial], Trials]


@dataclass(frozen=True)
class Stage:
    name: str
    step: Step
    piece: str = ""
    after_piece: int = 0  # where the chain goes on when the piece is not there


def _same(trial: Trial) -> Trials:
    yield trial


def _layout(trial: Trial) -> Trials:
    try:
        cases = lay_out(trial.claim, trial.sample, trial.suspects)
    except InputError:
        return
    for reading, case in enumerate(cases):
        yield trial.but(case=case, reading=reading)


def analyzed(trial: Trial, scale: bool) -> Trial:
    return trial.but(scale=scale, preparation=trial.sample.plain[scale])


def _analysis(trial: Trial) -> Trials:
    scales = sorted(trial.sample.scales, key=lambda scale: scale != (trial.claim.scale is not False))
    yield from (analyzed(trial, scale) for scale in scales if trial.stated in (None, scale))


def _mean(trial: Trial) -> Trials:
    """One may show the right means and then not use them."""
    for mean in dict.fromkeys([trial.sample.mean, trial.preparation.center]):
        if mean is not None:
            yield trial.but(guess=mean)


def _sd(trial: Trial) -> Trials:
    sd, unit = trial.sample.sd, trial.preparation.unit
    for guess, measure in ((sd, "sd"), (unit, "unit")):
        if guess is not None and (measure == "sd" or unit is not sd):
            yield trial.but(guess=Bounded(guess.value, guess.slack + _arithmetic(trial) * guess.value), measure=measure)


def _arithmetic(trial: Trial) -> float:
    """The relative error of a sum over the rows."""
    return max(10 * ACCURACY, 256 * trial.sample.epsilon)


def _prepared_rows(trial: Trial) -> Trials:
    if (z := trial.prepared_rows(trial.piece)) is not None:
        yield trial.but(guess=Bounded(z.value, z.slack + _arithmetic(trial) * np.abs(z.value)), measure="rows")


def _matrix(trial: Trial) -> Trials:
    matrix = trial.passed or trial.sample.matrix(trial.preparation)
    matrix = matrix or Bounded.of(nearest_valid(trial.shown, bool(trial.stated)))
    size = np.sqrt(np.abs(matrix.value.diagonal()))
    arithmetic = _arithmetic(trial) * np.outer(size, size) + trial.sample.noise(size.max() ** 2, trial.preparation)
    yield trial.but(guess=Bounded(matrix.value, matrix.slack + arithmetic), measure="variance")


def decomposed(trial: Trial) -> Trials:
    if worth_decomposing(trial) and (spectrum := trial.sample.spectrum(trial.preparation)) is not None:
        yield trial.but(spectrum=spectrum)


def _order(trial: Trial) -> Trials:
    yield trial.but(value_order=np.arange(len(trial.spectrum.values)), vector_order=np.arange(trial.case.k_vectors))


def based(trial: Trial) -> Trials:
    values = trial.spectrum.values
    for vectors in eigenvectors(trial) if trial.case.k_vectors else [Bounded.of(np.empty((trial.sample.p, 0)))]:
        yield trial.but(basis=Basis(vectors, vectors, values[trial.vector_order], values[trial.value_order]))


def _values(trial: Trial) -> Trials:
    values = trial.basis.values
    yield trial.but(whole=values, total=trial.spectrum.total, guess=values, measure="variance")


def _root(trial: Trial) -> Trials:
    yield trial.but(guess=trial.guess.sqrt())


def _shares(trial: Trial) -> Trials:
    yield trial.but(guess=trial.whole / trial.total)


def _running(trial: Trial) -> Trials:
    yield trial.but(guess=trial.guess.cumsum())


def _fraction(trial: Trial) -> Trials:
    if "percent" not in trial.shown.marks:
        yield trial


def _vectors(trial: Trial) -> Trials:
    yield trial.but(directions=trial.basis.vectors[:, : trial.shown.k])


def _aligned(trial: Trial) -> Trials:
    """Only lengths remain to be tried, so stop if the columns point elsewhere, one slip aside."""
    shown, columns = trial.shown, trial.guess if trial.piece == "scores" else trial.directions
    if points_along(shown, columns):
        yield trial
    elif trial.piece == "loadings" and not trial.preparation.power and (sd := trial.sample.sd) is not None:
        yield from [trial] * points_along(shown, columns / sd[:, None])


@Custom(code="unaligned", cause="", cost=0.0, reported=False).at("direction", delay=FITTED)
def _unaligned(trial: Trial) -> Trials:
    """Columns that point elsewhere must go on all the same, to be found permuted, mistyped or unexplained."""
    if trial.plain and next(_aligned(trial), None) is None:
        yield trial


def _variances(trial: Trial) -> Trials:
    yield trial.but(variances=trial.basis.variances[: trial.shown.k])


def _unit_length(trial: Trial) -> Trials:
    if not _other_variances(trial):
        yield trial.but(guess=trial.directions)


def _other_variances(trial: Trial) -> bool:
    """Variances of the analyst's own matter only to a step that scales by them."""
    return bool(trial.moves) and (trial.moves[-1].stage, trial.moves[-1].piece) == ("variances", trial.piece)


def _loading_signs(trial: Trial) -> Trials:
    signs, sure = trial.shown.signs(trial.guess)
    yield trial.but(guess=trial.guess * signs, signs=signs * sure)


def loading_signs(trial: Trial, k: int) -> Bounded:
    """The signs that the claimed loadings give to the first k components; 0 where they give none."""
    match = trial.matches.get("loadings")
    return Bounded.of([] if match is None else match.trial.signs[:k]).padded(k)


def _weights(trial: Trial) -> Trials:
    k, match = trial.shown.k, trial.matches.get("loadings")
    telling = match is not None and match.misfit.n_far <= 1 and match.trial.basis is trial.basis
    telling = telling and not any(move.stage == "layout of loadings" for move in trial.moves)
    yield trial.but(directions=trial.basis.weights[:, :k], signs=loading_signs(trial, k).value * telling)


def _projected(trial: Trial) -> Trials:
    z = trial.prepared_rows("scores")
    scores = _uncorrelated(trial) if z is None else z @ trial.directions
    spread = trial.basis.variances[: trial.shown.k].sqrt().value
    slack = scores.slack + _arithmetic(trial) * np.abs(scores.value).max(axis=0) + trial.blur * spread
    yield trial.but(guess=Bounded(scores.value, slack))


def _uncorrelated(trial: Trial) -> Bounded:
    """Without their rows, all the scores can still be held to this: centered, uncorrelated, of variance λ."""
    shown = trial.shown
    unit, lengths = unit_columns(shown.values - shown.values.mean(axis=0))
    variances = trial.basis.variances[: shown.k]
    # A null component's scores are noise, which need not be uncorrelated with the others.
    real = lengths > 1e3 * trial.sample.epsilon * lengths.max()
    unit, doubt = unit * real, FIT * float((shown.tolerance / lengths)[:, real].max())
    if (loadings := trial.case.shown.get("loadings")) is not None and loadings.given.all():
        # Scores worked out from rounded loadings take in a little of the larger components.
        lean = float((np.linalg.norm(loadings.tolerance, axis=0) / unit_columns(loadings.values)[1]).max())
        doubt += (
            min(lean * float(variances.value.max() / variances.value[real].min()) ** 0.5, 0.05) * np.abs(unit).max()
        )
    return Bounded.of(polar(unit), doubt + _arithmetic(trial)) * (variances * (len(unit) - 1)).sqrt()


def _natural_length(trial: Trial) -> Trials:
    if not _other_variances(trial):
        yield trial.but(measure="spread" if trial.subjects is None else "rows")


def _score_signs(trial: Trial) -> Trials:
    signs = np.where(trial.signs == 0, trial.shown.signs(trial.guess)[0], trial.signs)
    yield trial.but(guess=trial.guess * signs, signs=signs)


def _measured(trial: Trial) -> Trials:
    shown = trial.shown
    if trial.guess.value.shape[-1] >= shown.k:
        yield trial.but(misfit=shown.misfit(trial.guess[..., : shown.k]))


def _agrees(trial: Trial) -> Trials:
    if not trial.misfit.n_off:
        yield trial


def _accept(trial: Trial) -> Trials:
    """Go on from where the piece began, keeping only how it was accounted for."""
    faulty = any(move.piece == trial.piece and isinstance(move.rule, Mistake) for move in trial.moves)
    matches = {**trial.matches, trial.piece: Match(trial.misfit, trial, faulty)}
    yield trial.entry.but(
        matches=matches, moves=trial.moves, rules=trial.rules, mistakes=trial.mistakes, cost=trial.cost
    )


def _entering(piece: str) -> Step:
    def enter(trial: Trial) -> Trials:
        yield trial.but(piece=piece, entry=trial)

    return enter


Steps = list[tuple[str, Step]]
_KIND, _DIVISOR = ("kind of matrix", _same), ("divisor", _same)
_SHARES: Steps = [_KIND, ("values", _values), ("total", _same), ("shares", _shares)]

# Each entry is a piece that is compared, with the stages that make it, or "" for stages that later pieces share.
_CHAIN: list[tuple[str, Steps]] = [
    ("", [("columns", _same), ("table", _same), ("layout", _layout), ("analysis", _analysis), ("preparation", _same)]),
    ("mean", [("mean", _mean)]),
    ("sd", [("sd", _sd), _DIVISOR]),
    ("", [("own mean and sd", _same)]),
    ("standardized", [_KIND, ("rows", _prepared_rows), _DIVISOR]),
    ("", [("own table", _same)]),
    ("matrix", [_KIND, ("matrix", _matrix), _DIVISOR]),
    ("centered", [("center", _same), ("unit", _same), ("rows", _prepared_rows), _DIVISOR]),
    ("", [("decomposition", decomposed), ("solver", _same), ("order", _order), ("basis", based)]),
    ("eigenvalues", [_KIND, ("values", _values), _DIVISOR]),
    ("sdev", [_KIND, ("values", _values), _DIVISOR, ("root", _root)]),
    (
        "loadings",
        [
            *(_KIND, ("layout of loadings", _vectors), ("direction", _aligned), ("variances", _variances)),
            *(("length of loadings", _unit_length), _DIVISOR, ("signs of loadings", _loading_signs)),
        ],
    ),
    ("proportion", [*_SHARES, ("percent", _fraction)]),
    ("cumulative", [*_SHARES, ("running total", _running), ("percent", _fraction)]),
    (
        "scores",
        [
            *(_KIND, ("weights", _weights), ("center", _same), ("unit", _same), ("projection", _projected)),
            *(("direction", _aligned), ("variances", _variances), ("length of scores", _natural_length), _DIVISOR),
            *(("order of rows", _same), ("signs of scores", _score_signs)),
        ],
    ),
]
PIECES = tuple(piece for piece, _ in _CHAIN if piece)


def stages(claim: Claim) -> list[Stage]:
    return _stages(frozenset(claim.pieces))


@cache
def _stages(pieces: frozenset[str]) -> list[Stage]:
    chain: list[Stage] = []
    for piece, own in _CHAIN:
        if not piece:
            chain += [Stage(name, step) for name, step in own]
        elif piece in pieces:
            steps = [
                ("enter", _entering(piece)),
                *own,
                ("measure", _measured),
                ("verdict", _agrees),
                ("accept", _accept),
            ]
            end = len(chain) + len(steps)
            chain += [Stage(name, step, piece, end) for name, step in steps]
    return chain
