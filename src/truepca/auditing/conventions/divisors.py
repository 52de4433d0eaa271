"""Dividing by n, by n − 1 or by nothing, for the deviations and for the covariances, piece by piece."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.trial import LAST_DIGITS, Custom, Replay, Trial
from truepca.base import Floats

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
UNKNOWN_N = Custom(
    code="unknown-divisor", cause="Another divisor, for an unknown number of rows.", cost=LAST_DIGITS + 0.01
)
LEAST_ROWS = 8  # that a program's result is assumed to rest on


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
        case "whitened" | "spread" if trial.sample.rows is None:  # the variances given may have any divisor
            roots = [c**0.5, (n - 1) ** 0.5, n**0.5]
            return {DIVISOR_N: [roots[0], 1 / roots[0]], NO_DIVISOR: [*roots[1:], *(1 / root for root in roots[1:])]}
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


@UNKNOWN_N.at("divisor")
def _unknown_n(trial: Trial) -> Trials:
    """Without n, numbers that all differ by one factor are right if some number of rows gives that factor."""
    shown, guess = trial.shown, trial.guess[..., : trial.shown.k]
    if trial.sample.n is not None or trial.case.textbook or shown.size < 2 or guess.value.shape != shown.values.shape:
        return
    if not trial.measure or (
        trial.measure == "rows" and not (trial.scale and not trial.sample.standardized and trial.sample.independent)
    ):
        return
    sizes, weights = (
        abs(guess),
        np.abs(guess.value) * shown.given / np.maximum(shown.tolerance + guess.slack, 1e-150) ** 2,
    )
    factor = _weighted(abs(shown.bounded), weights) / _weighted(sizes, weights)
    g, one = factor if trial.measure == "variance" else factor * factor, Bounded.of(1.0)
    counts = [g / (g - one), one / (one - g), g, one / g]
    if trial.measure != "variance" and trial.lengths is not None:  # vegan's constant
        counts += [g * g * trial.spectrum.total, trial.spectrum.total / g / g]
    if any(n.value >= LEAST_ROWS and np.floor(n.value + n.slack) >= n.value - n.slack for n in counts):
        f = float(factor.value)
        note = f"The numbers are {f:.4g} times truepca's, which another divisor could explain. Give n to check that."
        yield trial.but(guess=trial.guess * factor, factor=f, note=note)


def _weighted(values: Bounded, weights: Floats) -> Bounded:
    weights = weights / weights.max()
    return Bounded.of((values.value * weights).sum(), (values.slack * weights).sum())
