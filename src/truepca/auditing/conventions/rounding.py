"""Going on from one's own numbers: rounded ones, and wrong ones too, for what follows rightly adds no finding."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials, loading_signs
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.sources.data import FEW_VARIABLES
from truepca.auditing.trial import LAST_RESORT, RARE_CONVENTION, Custom, Match, Trial
from truepca.base import Floats, Ints

UNSEEN_DECIMALS = (2, 3, 4)  # at which a piece that is not shown may have been rounded

OWN_ROUNDING = Custom(
    code="own-rounding", cause="Worked out from rounded numbers.", cost=RARE_CONVENTION, portable=False
)
FOLLOWS = Custom(code="follows", cause="Follows from another piece.", reported=False, portable=False)


def _written(match: Match) -> Floats:
    """The piece as it was written, with the replay's numbers where it shows none."""
    return np.where(match.shown.given, match.shown.values, match.misfit.expected.value)


def _rounded(values: Floats, decimals: int) -> Bounded:
    units = values * 10.0**decimals
    half = np.abs(units % 1 - 0.5) < 1e-6  # these may have gone either way
    return Bounded.of(np.where(half, units, np.round(units)), 0.5 * half) / 10.0**decimals


def _from(piece: str) -> str:
    return f"Worked out from the {piece} as rounded."


@OWN_ROUNDING.at("own mean and sd")
def _own_mean_and_sd(trial: Trial) -> Trials:
    mean, sd, plain = trial.matches.get("mean"), trial.matches.get("sd"), trial.preparation
    centers = [plain.center] + ([Bounded.of(_written(mean))] if mean else [])
    units = [plain.unit] + ([Bounded.of(_written(sd) / sd.trial.factor)] if sd and plain.power else [])
    for center, unit in list(product(centers, units))[1:]:
        used = ["means"] * (center is not plain.center) + ["deviations"] * (unit is not plain.unit)
        yield trial.but(preparation=replace(plain, center=center, unit=unit), note=_from(" and ".join(used)))


@OWN_ROUNDING.at("own table")
def _own_table(trial: Trial) -> Trials:
    match, plain = trial.matches.get("standardized"), trial.preparation
    if match is None or (subjects := match.trial.subjects) is None or subjects.rows.large:
        return
    rows = subjects.rows
    table = plain(Bounded.of(rows.dense[rows.used]), np.arange(len(rows))).value
    own = subjects.piece.values[subjects.lines] / match.trial.factor
    place = np.ix_(subjects.ordinals, subjects.columns)
    table[place] = np.where(np.isnan(own), table[place], own)

    def prepare(raw: Floats, ordinals: Ints) -> Floats:
        theirs = ordinals.max() < len(rows) and np.array_equal(raw, rows.take(ordinals))
        return table[ordinals] if theirs else plain(Bounded.of(raw), ordinals).value

    yield trial.but(preparation=replace(plain, custom=prepare), note=_from("standardized table"))


def _decomposing(trial: Trial, matrix: Bounded, note: str) -> Trials:
    if (spectrum := trial.sample.decompose(matrix, trial.preparation)) is not None:
        yield trial.but(spectrum=spectrum, note=note)


@OWN_ROUNDING.at("decomposition")
def _rounded_matrix(trial: Trial) -> Trials:
    sample, match = trial.sample, trial.matches.get("matrix")
    if match is not None and sample.independent and match.trial.scale == trial.scale:
        own = _written(match) / match.trial.factor
        halves = [np.tril(half) + np.tril(half, -1).T for half in (own, own.T, (own + own.T) / 2)]
        for matrix in halves[:1] if np.array_equal(own, own.T) else halves:
            yield from _decomposing(trial, Bounded.of(matrix), _from("matrix"))
            if not match.replayed:
                yield from _decomposing(
                    trial, Bounded.of(matrix, match.shown.tolerance * match.shown.given), _from("matrix")
                )


@OWN_ROUNDING.at("decomposition", slow=True, guess=True)
def _rounded_unseen(trial: Trial) -> Trials:
    sample = trial.sample
    if "matrix" not in trial.matches and sample.p <= FEW_VARIABLES and (exact := sample.matrix(trial.preparation)):
        # Each guess is one more chance for a mistaken replay to fit by luck, so those get only the commonest.
        factors = [f for f in matrix_factors(trial) if f < 2 and (f == 1 or not trial.mistakes)]
        for decimals, f in product(UNSEEN_DECIMALS, factors):
            rounded = _rounded(exact.value * f, decimals) / f
            if np.all(np.abs(rounded.value - exact.value).diagonal() <= exact.value.diagonal() / 2):
                yield from _decomposing(trial, rounded, f"Worked out from the matrix at {decimals} decimals.")


def _eigenvalues(trial: Trial) -> Iterator[tuple[Match, Bounded, Bounded]]:
    """Each showing of the eigenvalues: as written, and as it was before rounding."""
    for name in ("eigenvalues", "sdev"):
        if (match := trial.matches.get(name)) is not None:
            pair = [match.shown.as_written, match.trial.guess if match.replayed else match.shown.bounded]
            written, unrounded = (values if name == "eigenvalues" else values * values for values in pair)
            yield match, written, unrounded


def _with_totals(trial: Trial, match: Match, values: Bounded, note: str) -> Trials:
    """Eigenvalues of one's own are divided by the trace, or by their sum when all are there."""
    true = trial.basis.values
    fitting = [f for f in matrix_factors(trial) if len(values) <= len(true) and _fits(match, true * f)]
    for f in fitting or {1.0, match.trial.factor}:
        whole = values.then(true * f)
        yield trial.but(whole=whole / f, total=trial.spectrum.total, guess=whole / f, measure="variance", note=note)
    if trial.spectrum.complete and (true[len(values) :].near(0).all() or match.faulty):
        whole = values.then(true * match.trial.factor)
        yield trial.but(whole=whole, total=whole.sum(), guess=whole, measure="variance", note=note)


def _fits(match: Match, values: Bounded) -> bool:
    return not match.shown.misfit(
        (values if match.shown.name == "eigenvalues" else values.sqrt())[: match.shown.k]
    ).n_far


@OWN_ROUNDING.at("values")
def _from_rounded_eigenvalues(trial: Trial) -> Trials:
    for match, written, _ in _eigenvalues(trial):
        if match.shown.rounded and match.shown.given.all() and match.trial.scale == trial.scale:
            yield from _with_totals(trial, match, written, _from("eigenvalues"))


@OWN_ROUNDING.at("values", guess=True)
def _from_eigenvalues_rounded_unseen(trial: Trial) -> Trials:
    if trial.sample.independent and not trial.case.shown.keys() & {"eigenvalues", "sdev"}:
        for decimals, f in product(UNSEEN_DECIMALS, [f for f in matrix_factors(trial) if f < 2]):
            whole = _rounded(trial.basis.values.value * f, decimals) / f
            note = f"Worked out from the eigenvalues at {decimals} decimals."
            for total in (trial.spectrum.total, whole.sum())[: 1 + trial.spectrum.complete]:
                yield trial.but(whole=whole, total=total, guess=whole, measure="variance", note=note)


@FOLLOWS.at("values")
def _from_wrong_eigenvalues(trial: Trial) -> Trials:
    for match, _, unrounded in _eigenvalues(trial):
        if match.faulty and match.trial.scale == trial.scale:
            yield from _with_totals(trial, match, unrounded, "")


@OWN_ROUNDING.at("variances")
def _scaled_by_rounded_eigenvalues(trial: Trial) -> Trials:
    k = trial.shown.k
    for match, written, _ in _eigenvalues(trial):
        if match.shown.rounded and len(written) >= k and (written.value[:k] > 0).all():
            yield trial.but(variances=written[:k] / match.trial.factor, note=_from("eigenvalues"))


@FOLLOWS.at("variances")
def _scaled_by_other_eigenvalues(trial: Trial) -> Trials:
    k = trial.shown.k
    for match, _, unrounded in _eigenvalues(trial):
        if match.faulty and len(unrounded) >= k:
            yield trial.but(variances=unrounded[:k] / match.trial.factor)
    if trial.mistakes and not np.array_equal(trial.value_order[:k], trial.vector_order[:k]):
        yield trial.but(variances=trial.basis.values[:k])
    # Scores from weights that are not quite eigenvectors may be scaled by their own variance.
    sample = trial.sample
    if trial.piece == "scores" and sample.covariance is not None and (trial.made(OWN_ROUNDING) or trial.mistakes):
        weights = trial.directions.value
        if (image := sample.times(trial.preparation, weights)) is not None:
            variances = (weights * image).sum(axis=0)
            if np.all(variances > 0) and not trial.basis.variances[:k].near(Bounded.of(variances)).all():
                yield trial.but(variances=Bounded.of(variances, 1e-9 * variances))


@OWN_ROUNDING.at("running total")
def _sum_of_rounded_proportions(trial: Trial) -> Trials:
    match = trial.matches.get("proportion")
    if match is not None and trial.plain and match.shown.given.all():
        percent = any(move.stage == "percent" for move in match.trial.moves)
        for parts in [match.shown.as_written] + [match.shown.bounded] * (not match.replayed):
            own = (parts / (100.0 if percent else 1.0)).then(trial.guess)
            yield trial.but(guess=own.cumsum(), note=_from("proportions"))


def _own_loadings(trial: Trial) -> Match | None:
    match = trial.matches.get("loadings")
    return match if match is not None and match.shown.k >= trial.shown.k else None


@OWN_ROUNDING.at("weights")
def _rounded_loadings(trial: Trial) -> Trials:
    match, k = _own_loadings(trial), trial.shown.k
    if match is None or not match.shown.rounded:
        return
    own, lengths = _written(match), match.trial.lengths
    if match.trial.basis.rotated and lengths is not None:  # the regression method: Z·L(LᵀL)⁻¹
        ways = [np.linalg.pinv(own / match.trial.factor).T * match.trial.basis.variances.sqrt().value[: own.shape[1]]]
    elif lengths is None:
        ways = [own, Bounded.of(own).normalized().value]
    else:
        ways = [(Bounded.of(own) / (lengths * match.trial.factor)).value, Bounded.of(own).normalized().value]
        ways += [
            (written.sqrt().reciprocal() * 1.0).value[:k] * own[:, :k]
            for _, written, _ in _eigenvalues(trial)
            if len(written) >= k
        ]
    for weights in ways:
        yield trial.but(directions=Bounded.of(weights[:, :k], 1e-12), signs=np.ones(k), note=_from("loadings"))


@OWN_ROUNDING.at("weights", guess=True)
def _loadings_rounded_unseen(trial: Trial) -> Trials:
    k = trial.shown.k
    for decimals in UNSEEN_DECIMALS if "loadings" not in trial.case.shown else ():
        note = f"Worked out from the loadings at {decimals} decimals."
        yield trial.but(directions=_rounded(trial.basis.weights.value[:, :k], decimals), signs=np.zeros(k), note=note)


@FOLLOWS.at("weights")
def _wrong_loadings(trial: Trial) -> Trials:
    match, k = _own_loadings(trial), trial.shown.k
    if match is None or not match.faulty:
        return
    if match.replayed:
        yield trial.but(directions=match.trial.directions[:, :k], signs=loading_signs(trial, k).value)
        if not any(move.stage == "length of loadings" and not isinstance(move.rule, Custom) for move in trial.moves):
            return
    own, lengths = match.shown.bounded, match.trial.lengths
    for weights in (own, own.normalized() if lengths is None else own / (lengths * match.trial.factor)):
        yield trial.but(directions=weights[:, :k], signs=np.ones(k))


@OWN_ROUNDING.at("projection", cost=LAST_RESORT)
def _rounded_new_rows(trial: Trial) -> Trials:
    rows = trial.subjects
    if rows is not None and rows.given_as is not None and not rows.prepared and trial.preparation.custom is None:
        z = trial.preparation(rows.rounded(rows.raw), rows.ordinals[rows.sampled])
        yield trial.but(guess=z @ trial.directions, note="Worked out from the new rows before they were rounded.")
