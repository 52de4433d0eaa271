"""Mistakes in turning eigenvalues into proportions of variance."""

from collections.abc import Iterator

from truepca.auditing.bounded import UNKNOWN, Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.trial import FIXED, Mistake, Trial
from truepca.auditing.wording import number

_R, _PYTHON = "fit$sdev^2 / sum(fit$sdev^2)", "pca.explained_variance_ratio_  # or eigenvalues / np.trace(M)"

EIGENVALUE_AS_PROPORTION = Mistake(
    code="eigenvalue-as-proportion",
    title="Eigenvalues were reported as proportions",
    cause="The eigenvalues were not divided by the total variance.",
    explanation="An eigenvalue is an amount of variance, in the variables' squared units. The proportion is that "
    "amount over the total, so it lies between 0 and 1. In scikit-learn the two are explained_variance_ and "
    "explained_variance_ratio_.",
    fix="Divide each eigenvalue by the sum of all the eigenvalues, which is the trace of the matrix.",
    check="proportions",
    r=_R,
    python=_PYTHON,
)


@EIGENVALUE_AS_PROPORTION.at("shares")
def _undivided(trial: Trial) -> Trials:
    yield from (trial.but(guess=trial.whole * f) for f in matrix_factors(trial))


PROPORTION_OF_KEPT = Mistake(
    code="proportion-of-kept",
    title="The proportions leave out the dropped components",
    cause="Each eigenvalue was divided by the sum of those that were kept, so the proportions add up to 100%.",
    explanation="The total variance includes the components that were left out. Dividing by the kept ones alone "
    "makes any number of components seem to explain everything. psych prints this as Proportion Explained, under "
    "the true Proportion Var.",
    fix="Divide by the trace of the matrix: the sum of the variables' variances, or p for correlation PCA.",
    check="proportions",
    r="fit$sdev[1:k]^2 / sum(fit$sdev^2)",
    python=_PYTHON,
)


def _kept(trial: Trial) -> list[int]:
    """How many components the claim may have kept."""
    counts = {trial.shown.k, trial.case.k, trial.case.k_vectors}
    return sorted(k for k in counts if trial.shown.k <= k <= len(trial.whole) and trial.whole.slack[k - 1] < UNKNOWN)


@PROPORTION_OF_KEPT.at("shares")
def _of_kept(trial: Trial) -> Trials:
    # Eigenvalues taken from rounded numbers fit loosely, so the proportions' own sum must show the mistake.
    shown = trial.shown.loosely
    last = shown.sum() if trial.piece == "proportion" else shown[-1]
    whole = trial.sample.independent or last.near(1).all() or last.near(100).all()
    for k in _kept(trial):
        if whole or k > trial.shown.k:
            yield trial.but(guess=trial.whole / trial.whole[:k].sum())


def _shares_of(trial: Trial, parts: Bounded) -> Trials:
    """Over all the components, or over the kept ones."""
    known = int((trial.whole.slack < UNKNOWN).sum())
    for k in dict.fromkeys([known, *_kept(trial)]):
        yield trial.but(guess=parts / parts[:k].sum())


PROPORTION_FROM_SD = Mistake(
    code="proportion-from-sd",
    title="The proportions come from standard deviations",
    cause="The proportions were computed from √λ, not from λ.",
    explanation="Variances add up to the total; standard deviations and singular values do not. Shares of those "
    "understate the leading components. R's fit$sdev / sum(fit$sdev) and NumPy's s / s.sum() are the usual forms.",
    fix="Square the standard deviations or singular values first.",
    check="proportions",
    r=_R,
    python="s**2 / (s**2).sum()",
)


@PROPORTION_FROM_SD.at("shares")
def _from_sd(trial: Trial) -> Trials:
    yield from _shares_of(trial, trial.whole.sqrt())


PROPORTION_FROM_SQUARES = Mistake(
    code="proportion-from-squares",
    title="The proportions come from squared eigenvalues",
    cause="The proportions were computed from λ², not from λ.",
    explanation="Singular values of the table need squaring, but eigenvalues, and the singular values of the matrix, "
    "are variances already. Squaring them again overstates the first component.",
    fix="Divide the eigenvalues themselves by their sum.",
    check="proportions",
    r="e$values / sum(e$values)",
    python="eigenvalues / eigenvalues.sum()",
)


@PROPORTION_FROM_SQUARES.at("shares")
def _from_squares(trial: Trial) -> Trials:
    yield from _shares_of(trial, trial.whole * trial.whole)


WRONG_TOTAL = Mistake(
    code="wrong-total",
    title="The eigenvalues were divided by another matrix's total",
    cause="The total that the eigenvalues were divided by is not the trace of their own matrix.",
    explanation="The total variance is p only for correlation PCA; for covariance PCA it is the sum of the variances. "
    "It must also have the same divisor as the eigenvalues: np.var divides by n and scikit-learn's PCA by n − 1, so "
    "mixing the two is off by n/(n − 1).",
    fix="Divide by the trace of the very matrix that was decomposed.",
    check="proportions",
    cost=FIXED + 0.01,
    r=_R,
    python=_PYTHON,
)


@WRONG_TOTAL.at("shares")
def _wrong_total(trial: Trial) -> Trials:
    sample = trial.sample
    factors = [f for f in dict.fromkeys([*matrix_factors(trial), sample.c]) if f < 2]
    for f in factors[1:] if sample.independent or trial.spectrum.complete else ():  # or the total is only assumed
        note = f"The total and the eigenvalues have different divisors, which multiplies each proportion by {f:.4g}."
        yield trial.but(guess=trial.whole / trial.total * f, note=note)
    other = sample.sd.squares() if trial.scale and sample.sd is not None else None
    if not trial.scale and (p := sample.p or len(trial.whole)):
        other = Bounded.of(p)
    if other is not None:
        kind = "the sum of the unscaled variances" if trial.scale else "the number of variables"
        for f in dict.fromkeys([*matrix_factors(trial), sample.c**2] if trial.scale else matrix_factors(trial)):
            yield trial.but(guess=trial.whole * f / other, note=f"The eigenvalues were divided by {kind}.")


def _first_share(wrong: Trial, right: Trial) -> Iterator[str]:
    match = right.matches.get("proportion") or right.matches.get("cumulative")
    if match is not None:
        value, total = float(match.trial.whole.value[0]), float(match.trial.total.value)
        yield f"PC1's share is its eigenvalue over the total: {number(value)}/{number(total)} = {value / total:.4g}."


for _rule in (EIGENVALUE_AS_PROPORTION, PROPORTION_OF_KEPT, PROPORTION_FROM_SD, PROPORTION_FROM_SQUARES, WRONG_TOTAL):
    _rule.shows(_first_share)
del _rule
