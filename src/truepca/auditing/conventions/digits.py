"""Last digits that are not quite right."""

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.trial import LAST_DIGITS, ONE_LAST_DIGIT, Custom, Trial

ITERATED = 1e-6  # a solver that comes this close has converged for any purpose

LAST_DIGIT = Custom(
    code="last-digit", cause="A last digit is off by 1 or 2.", cost=ONE_LAST_DIGIT, reported=False, portable=False
)
FEWER_DIGITS = Custom(
    code="fewer-digits",
    cause="Right to about 6 digits, and not to all that are shown, as an iterative solver leaves them.",
    cost=ONE_LAST_DIGIT,
    portable=False,
)


@FEWER_DIGITS.at("verdict")
def _fewer_digits(trial: Trial) -> Trials:
    """A float that was never rounded shows more digits than anyone claims."""
    misfit, shown = trial.misfit, trial.shown
    if misfit.n_far and not shown.rounded:
        sizes = np.abs(misfit.expected.value)
        slack = misfit.expected.slack + ITERATED * (sizes if sizes.ndim == 1 else sizes.max(axis=0))
        if not (near := shown.misfit(Bounded(misfit.expected.value, slack))).n_off:
            yield trial.but(misfit=near)


@LAST_DIGIT.at("verdict")
def _one_last_digit(trial: Trial) -> Trials:
    """One slip, or numbers that were cut off instead of rounded."""
    misfit = trial.misfit
    if misfit.n_off and not misfit.n_far:
        cut = np.abs(misfit.expected.value) - np.abs(misfit.shown.values)
        if misfit.n_off == 1 or np.all(
            (cut >= -misfit.expected.slack) & (cut <= misfit.allowed + misfit.shown.tolerance) | ~misfit.shown.given
        ):
            yield trial


@LAST_DIGIT.at("verdict", cost=LAST_DIGITS)
def _last_digits(trial: Trial) -> Trials:
    if trial.misfit.n_off > 1 and not trial.misfit.n_far:
        yield trial
