"""The lengths that programs give to loadings and scores, and the units of proportions."""

import numpy as np

from truepca.auditing.bounded import UNKNOWN, Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.fitting import fitted_lengths
from truepca.auditing.trial import CONVENTION, FITTED, LAST_DIGITS, RARE_CONVENTION, Custom, Trial

SCALED = Custom(
    code="scaled-loadings",
    cause="Each unit loading is multiplied by the square root of its component's eigenvalue.",
    programs=("FactoMineR", "psych", "SPSS", "PSPP", "prince"),
)
RESCALED = Custom(
    code="rescaled-loadings",
    cause="Each unit loading is multiplied by √eigenvalue and divided by its deviation, which gives a correlation.",
    programs=("SPSS", "psych", "prince"),
    cost=2 * CONVENTION,
)
VEGAN = Custom(
    code="vegan-scaling",
    cause="The numbers carry vegan's scaling constant, the fourth root of (n − 1) times the total variance.",
    programs=("vegan",),
    cost=3 * CONVENTION,
)
UNIT_VARIANCE = Custom(
    code="unit-variance-scores",
    cause="Each component is scaled to variance 1, where truepca's has its eigenvalue as its variance.",
    programs=("psych", "SPSS", "scikit-learn with whiten=True"),
)
UNIT_LENGTH = Custom(
    code="unit-length-scores",
    cause="Each component's squared scores sum to 1, as in the U of a singular value decomposition.",
    programs=("statsmodels",),
    cost=2 * CONVENTION,
)
PERCENT = Custom(
    code="percentages",
    cause="Percentages, where truepca gives fractions.",
    programs=("FactoMineR", "ade4", "SPSS", "PSPP", "prince", "MATLAB"),
)
OPEN_TOTAL = Custom(
    code="total-not-shown",
    cause="The total variance is taken from the proportions, as the eigenvalues shown need not be all of them.",
)
OPEN_LENGTH = Custom(
    code="length-not-shown",
    cause="They are √eigenvalue times a constant, as vegan's or rescaled ones are. Only the data can confirm it.",
    cost=LAST_DIGITS + 0.02,
)
LAST_TOTAL = Custom(code="last-total", cause="One running total is given, and not the first.", cost=RARE_CONVENTION)


def _known(trial: Trial) -> bool:
    return bool((trial.variances.slack < UNKNOWN).all())


@SCALED.at("length of loadings")
def _scaled(trial: Trial) -> Trials:
    if _known(trial):
        lengths = trial.variances.sqrt()
        yield trial.but(guess=trial.directions * lengths, lengths=lengths, measure="deviation")


@RESCALED.at("length of loadings")
def _rescaled(trial: Trial) -> Trials:
    if _known(trial) and not trial.preparation.power and (sd := trial.sample.sd) is not None:
        lengths = trial.variances.sqrt() / sd[:, None]
        yield trial.but(guess=trial.directions * lengths, lengths=lengths, measure="whitened")


@VEGAN.at("length of loadings")
@VEGAN.at("length of scores")
def _vegan(trial: Trial) -> Trials:
    """Scaling 2 gives the loadings all of √(λ/Σλ), scaling 1 gives it to the scores, and scaling 3 shares it."""
    if (n := trial.sample.n) is None or not _known(trial):
        return
    total = trial.spectrum.total
    if not trial.sample.independent and not trial.spectrum.complete:  # then only that of correlation PCA is known
        total = Bounded.of(trial.sample.p)
    constant, share = (total * (n - 1)).sqrt().sqrt(), (trial.variances / total).sqrt()
    shares = [share, share.sqrt(), Bounded.of(np.ones(len(share)))]
    for scaling, part in zip((2, 3, 1), shares if trial.piece == "loadings" else shares[::-1], strict=True):
        note = f"{VEGAN.cause} This is its scaling {scaling}."
        if trial.piece == "loadings":
            yield trial.but(guess=trial.directions * (part * constant), lengths=part * constant, note=note)
        else:
            lengths = part * constant / (trial.variances * (n - 1)).sqrt()
            yield trial.but(guess=trial.guess * lengths, lengths=lengths, note=note)


@OPEN_LENGTH.at("length of loadings")
def _open_length(trial: Trial) -> Trials:
    """The constant rests on n and the total variance, or for one column on the deviations, which may be missing."""
    if _known(trial) and not (trial.sample.independent or trial.stated or trial.case.textbook):
        lengths = trial.variances.sqrt()
        lengths *= abs(fitted_lengths(trial.shown, trial.directions * lengths))[:1]
        yield trial.but(guess=trial.directions * lengths, lengths=lengths)


@UNIT_VARIANCE.at("length of scores")
def _unit_variance(trial: Trial) -> Trials:
    if _known(trial):
        lengths = trial.variances.sqrt().reciprocal()
        yield trial.but(guess=trial.guess * lengths, lengths=lengths, measure="whitened")


@UNIT_LENGTH.at("length of scores")
def _unit_length(trial: Trial) -> Trials:
    if _known(trial) and trial.sample.n is not None:
        lengths = (trial.variances * (trial.sample.n - 1)).sqrt().reciprocal()
        yield trial.but(guess=trial.guess * lengths, lengths=lengths, measure="whitened")


@UNIT_VARIANCE.at("length of scores", cost=FITTED + 0.1)
def _unknown_variance(trial: Trial) -> Trials:
    """Without the eigenvalues, enough rows still show that each column has a single factor."""
    relative = not trial.sample.independent and trial.spectrum.total.value == 1
    if (relative or not _known(trial)) and len(trial.guess) >= 3 and not trial.case.textbook:
        lengths = abs(fitted_lengths(trial.shown, trial.guess))
        note = "Each component has a factor of its own, which cannot be checked without the eigenvalues."
        yield trial.but(guess=trial.guess * lengths, lengths=lengths, note=note)


@PERCENT.at("percent")
def _percent(trial: Trial) -> Trials:
    yield trial.but(guess=trial.guess * 100.0)


@LAST_TOTAL.at("running total")
def _last_total(trial: Trial) -> Trials:
    """As in "three components explain 85%": the total of those shown, or of any first few."""
    piece, totals = trial.claim.cumulative, trial.guess.cumsum()
    if piece is not None and trial.shown.k == 1 and piece.components is None:
        for k in sorted({trial.case.k, *range(2, 6)} - {1}):
            if k <= len(totals) and totals.slack[k - 1] < 1:
                yield trial.but(
                    guess=totals[k - 1 : k], note=f"The one number is the total of the first {k} components."
                )


def _open_total(trial: Trial) -> Trials:
    """The total that the proportions imply, where the eigenvalues that are not shown could make it up."""
    sample, shown, values = trial.sample, trial.shown, trial.whole
    known = values[values.slack < UNKNOWN]
    if sample.independent or 0 < sample.p <= len(known) or not 0 < shown.k <= len(known):
        return
    part = known[: shown.k].sum() if trial.piece == "cumulative" else known[int(shown.values.argmax())]
    share = shown.bounded[int(shown.values.argmax())]
    least = known.sum()
    room = (sample.p - len(known)) * float(known.value[-1] + known.slack[-1]) if sample.p else np.inf
    for total in (part / share, part / share * 100.0):
        if -(total.slack + least.slack) <= total.value - least.value <= room + total.slack + least.slack:
            yield trial.but(total=total)


@OPEN_TOTAL.at("total")
def _total_of_more_variables(trial: Trial) -> Trials:
    if trial.sample.p and not trial.stated:
        yield from _open_total(trial)


@OPEN_TOTAL.at("total", cost=FITTED + 0.1)
def _total_of_more_components(trial: Trial) -> Trials:
    """Tried after the slips that fit. The whole numbers of a textbook problem are all of its eigenvalues."""
    values = trial.case.shown.get("eigenvalues")
    textbook = values is not None and "whole" in values.marks and values.k > trial.shown.size == 1
    if not textbook and (not trial.sample.p or trial.stated):
        yield from _open_total(trial)
