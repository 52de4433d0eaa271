"""Last digits that are not quite right."""

from dataclasses import replace

import numpy as np

from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account
from truepca.auditing.engine.precedence import Rank
from truepca.auditing.engine.replays import Results, replays
from truepca.auditing.engine.rule import ConventionRule
from truepca.auditing.engine.state import Comparison
from truepca.auditing.layout.aligned import Misfit
from truepca.base import Floats
from truepca.claims import Mark, PieceName
from truepca.linalg.matrices import MOST_HAND_SET_VARIABLES

CONVERGED = 1e-6  # A solver that comes this close has converged for any purpose.
VECTORS_ERR_MORE = 10  # than eigenvalues do, where those are a tenth apart

FEWER_DIGITS = ConventionRule(
    code="fewer-digits",
    cause="Right to about 6 digits, and not to all that are shown, as float32 or an iterative solver leaves them.",
    rank=Rank.ONE_LAST_DIGIT,
    kept_in_corrections=False,
)
LAST_DIGIT = ConventionRule(
    code="last-digit",
    cause="A last digit is off by 1 or 2.",
    rank=Rank.ONE_LAST_DIGIT,
    reported=False,  # A notice gives the right digit.
    kept_in_corrections=False,
)


def float32_errors(sizes: Floats) -> Floats:
    """Return how far an SVD in float32 may move results of these sizes. A printout need not say that it is float32."""
    return np.asarray(CONVERGED * np.sqrt(sizes * sizes.max()))


@replays(FEWER_DIGITS, stages.VERDICT)
def _fewer_digits(comparison: Comparison, _: Account) -> Results[Comparison]:
    """Hold a float that is unrounded, or that a program printed, to six digits. Nobody claims all that it shows."""
    misfit = comparison.misfit
    is_printed = Mark.PRINTED in misfit.piece.marks
    if misfit.n_far_off and (is_printed or not misfit.piece.is_rounded):
        sizes = np.abs(np.atleast_2d(misfit.expected.value)).max(axis=0)
        factor = VECTORS_ERR_MORE if misfit.piece.values.ndim > 1 else 1
        slack = factor * float32_errors(sizes) if is_printed else CONVERGED * sizes
        looser = misfit.piece.misfit(misfit.expected.widened(slack))
        if not looser.n_off:
            yield replace(comparison, misfit=looser)


@replays(LAST_DIGIT, stages.VERDICT)
def _one_last_digit(comparison: Comparison, _: Account) -> Results[Comparison]:
    """Accept one slip, or numbers that were all cut off in place of being rounded."""
    misfit = comparison.misfit
    if misfit.n_off and not misfit.n_far_off and (misfit.n_off == 1 or _is_truncated(misfit)):
        yield comparison


def _is_truncated(misfit: Misfit) -> bool:
    lost = np.abs(misfit.expected.value) - np.abs(misfit.piece.values)
    within_a_digit = (lost >= -misfit.expected.slack) & (lost <= misfit.allowed + misfit.piece.tolerance)
    return bool(np.all(within_a_digit | ~misfit.piece.given))


@replays(LAST_DIGIT, stages.VERDICT, rank=Rank.LAST_DIGITS)
def _many_last_digits(comparison: Comparison, _: Account) -> Results[Comparison]:
    # Loadings that were rescaled from themselves would spread one gross slip over the last digits of its column.
    are_their_own_source = comparison.replay.name is PieceName.LOADINGS and comparison.replay.source.stands_alone
    is_long = len(comparison.misfit.piece.values) > MOST_HAND_SET_VARIABLES
    if comparison.misfit.n_off > 1 and not comparison.misfit.n_far_off and not (are_their_own_source and is_long):
        yield comparison
