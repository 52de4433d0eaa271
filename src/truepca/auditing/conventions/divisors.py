"""Dividing by n, by n − 1 or by nothing, for the deviations and for the covariances, piece by piece."""

from collections.abc import Iterator
from dataclasses import replace

from truepca.auditing.chain import Trials
from truepca.auditing.trial import FITTED, Custom, Replay, Trial

DIVISOR_N = Custom(
    code="divisor-n",
    cause="Variances are divided by n, where truepca divides by n − 1.",
    programs=("princomp", "FactoMineR", "ade4", "prince", "scikit-learn's StandardScaler"),
)
MIXED_DIVISORS = Custom(
    code="mixed-divisors",
    cause="One of the deviations and the covariances is divided by n, and the other by n − 1.",
    programs=("scikit-learn after StandardScaler",),
    cost=1.2 * DIVISOR_N.cost,
)
NO_DIVISOR = Custom(
    code="no-divisor",
    cause="Sums of squares are left undivided, where truepca divides them by n − 1.",
    programs=("statsmodels",),
    cost=1.4 * DIVISOR_N.cost,
)
INFERRED_N = Custom(code="inferred-n", cause="The number of rows is inferred from the eigenvalues.", cost=FITTED + 0.1)


def _factors(trial: Trial, measure: str) -> dict[Custom, list[float]]:
    """What each choice of divisors multiplies a quantity by. With c = n/(n − 1), a divisor n shrinks sd by √c."""
    n, c, power = trial.sample.n, trial.sample.c, trial.preparation.power
    if n is None:
        return {}
    # A matrix that is given may itself have been divided by n.
    either = trial.sample.rows is None and not power
    match measure:
        case "variance":
            return {
                DIVISOR_N: [c ** (power - 1)] * (power != 1) + [c] * either,
                MIXED_DIVISORS: [c**power, 1 / c] * bool(power),
                NO_DIVISOR: [n - 1.0] + [(n - 1) * c ** max(power, 1)] * bool(power or either),
            }
        case "deviation":
            return {rule: [f**0.5 for f in found] for rule, found in _factors(trial, "variance").items()}
        case "rows" if power:
            return {DIVISOR_N: [c ** (power / 2)], NO_DIVISOR: [(n - 1) ** (-power / 2)]}
        case "whitened":
            return {DIVISOR_N: [c**0.5], MIXED_DIVISORS: [c**-0.5]}
        case "sd":
            return {DIVISOR_N: [c**-0.5] + [c**0.5] * (trial.sample.rows is None), NO_DIVISOR: [(n - 1) ** 0.5]}
        case "unit" if power:
            return {DIVISOR_N: [c ** (-power / 2)]}
    return {}


def matrix_factors(trial: Trial) -> Iterator[float]:
    """Every multiple of the matrix that some choice of divisors gives, 1 first."""
    yield 1.0
    for factors in _factors(trial, "variance").values():
        yield from factors


def _dividing(rule: Custom) -> Replay:
    def replay(trial: Trial) -> Trials:
        for factor in _factors(trial, trial.measure).get(rule, ()):
            note = f"{rule.cause} That makes the numbers {factor:.6g} times truepca's."
            yield trial.but(guess=trial.guess * factor, factor=factor, note=note)

    return replay


for _rule in (DIVISOR_N, MIXED_DIVISORS, NO_DIVISOR):
    _rule.at("divisor")(_dividing(_rule))


@INFERRED_N.at("table")
def _infer_n(trial: Trial) -> Trials:
    """Beside a program's matrix, eigenvalues that all differ by one factor of the form n/(n − 1), n − 1 or n."""
    sample, shown, matrix = trial.sample, trial.claim.eigenvalues, trial.sample.covariance
    if sample.n is not None or matrix is None or shown is None or shown.values.size < 2 or "whole" in shown.marks:
        return
    for scale in sample.scales:
        if (spectrum := sample.spectrum(sample.plain[scale])) is not None:
            k = min(shown.values.size, sample.p)
            f = shown.values.sum() / spectrum.values.value[:k].sum()
            for n in (max(f, 1) / max(abs(f - 1), 1e-9), f, f + 1):
                if max(10, sample.p) <= n < 1e9:
                    note = f"The eigenvalues fit another divisor if there were about {n:,.0f} rows. Give n to be sure."
                    yield trial.but(sample=replace(sample, n=round(n)), note=note)
