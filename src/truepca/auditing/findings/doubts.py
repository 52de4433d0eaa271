"""What an account does not settle without the data: pieces that would fit anything, and faults that may be none."""

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.conventions.lengths import LENGTH_NOT_SHOWN
from truepca.auditing.conventions.share_units import TOTAL_NOT_SHOWN
from truepca.auditing.conventions.variance_divisors import UNKNOWN_DIVISOR
from truepca.auditing.engine import stages
from truepca.auditing.engine.account import AppliedRule, ReplayedPCA
from truepca.auditing.engine.precedence import Rank, RuleKind
from truepca.auditing.engine.rule import Rule
from truepca.auditing.layout.aligned import AlignedPiece
from truepca.auditing.layout.claim_layout import EIGENVALUES_AND_SDEV
from truepca.auditing.layout.label_matching import look_up
from truepca.auditing.premises.premise import Premise
from truepca.auditing.premises.uncheckable import Reason
from truepca.auditing.rules.wrong_loadings import LOADINGS_ROWS_PERMUTED, NOT_UNIT_LENGTH
from truepca.auditing.rules.wrong_matrix import INVALID_MATRIX, SCALED_BY_VARIANCE, WRONG_MATRIX
from truepca.auditing.rules.wrong_numbers import UNEXPLAINED
from truepca.auditing.rules.wrong_proportions import PROPORTION_OF_KEPT
from truepca.auditing.rules.wrong_scores import SCORES_NOT_SCALED
from truepca.auditing.sources.data_reference import DataReference
from truepca.auditing.sources.reference import NoReference, Reference
from truepca.base import Floats
from truepca.claims import SHARES, Claim, Mark, PieceName, is_anonymous

ROUGHLY = 0.35  # Pairwise deletion of a quarter of a variable moves a column of scores by this share of its length.
SLIGHTLY = 0.01  # A rounded or pairwise matrix moves its eigenvalues and shares by about this share of the largest.
CLEAR_SLIP = 5  # Scores without their rows have only a rough bound, and a sure slip is this many times past it.
BARELY = 1e-3  # Beside a matrix, only a rounded mean or deviation is left to move them, and by no more than this.
NEARLY_ZERO = 0.01  # in deviations. A filled gap is this near to 0, even where the mean was rounded.
ALIKE = 0.1  # Rounded means or other divisors leave numbers that should be equal within this share of each other.
FEWEST_ROWS_WITH_GAPS = 8  # A shorter table is an exercise, whose zeros are real.
MOST_PAIRWISE_DEFECT = 0.2  # Pairwise deletion seldom takes an eigenvalue of R further below 0 than this.
PROGRAM_PRECISION = 1e-3  # Correlations or loadings that are typed from a paper have a larger tolerance than this.

_FILLED_GAPS = Reason(
    "The other pieces do not follow from it. Its zeros may be filled gaps, which pairwise deletion treats in another "
    "way. Give the data to tell that from a mistake.",
    may_be_wrong=True,
)
_INDEFINITE = Reason(
    "It has a slightly negative eigenvalue. Pairwise deletion would do that, and so would a slip. Give the data.",
    may_be_wrong=True,
)
_OTHER_SCORES = Reason(
    "They do not follow from the other pieces. Pairwise deletion, a rounded matrix or a scaling that is not shown "
    "would do that, and so would a mistake. Give the data to tell which.",
    may_be_wrong=True,
)
_SLIGHTLY_OFF = Reason(
    "They are only nearly right. Pairwise deletion, another divisor or a rounded matrix would do that, and so would a "
    "mistake. Give the data to tell which.",
    may_be_wrong=True,
)
_OTHER_LABELS = Reason(
    "Their labels are not the variables' names, and in the order given they do not fit. Give them the data's names.",
    may_be_wrong=True,
)
_NEARLY_STANDARDIZED = Reason(
    "The other pieces do not follow from it, but it may be of columns that were standardized roughly. Give the data.",
    may_be_wrong=True,
)
_FEW_ROWS = Reason(
    "They add up to 100%, which is right only if the other components have no variance. Give the data.",
    may_be_wrong=True,
)
_RESCALED = Reason(
    "Their squares add up to neither 1 nor the eigenvalue, so they are rescaled, incomplete or wrong. Give the data.",
    may_be_wrong=True,
)
_PARTIAL_LIST = Reason(
    "It is right only if there are more eigenvalues than those shown. Give them all, or their total.", may_be_wrong=True
)


def beyond_judging(claim: Claim, premise: Premise, best: ReplayedPCA) -> dict[PieceName, Reason]:
    """Return the pieces whose faults may come from right work that only the data would show."""
    if _may_be_sorted(claim, best):
        return {PieceName.LOADINGS: _OTHER_LABELS}
    if not best.account.faults or isinstance(premise.source, DataReference):
        return {}
    is_whole = any(Mark.WHOLE in piece.marks for name, piece in best.setting.pieces.items() if name not in SHARES)
    if is_whole or best.source.set_by_hand:  # A textbook's problem has no gaps and no hidden rounding.
        return {}
    if PieceName.STANDARDIZED in premise.pieces and _may_hide_gaps(claim, best):
        return {PieceName.STANDARDIZED: _FILLED_GAPS}
    source = best.source
    if isinstance(source, Reference) and not source.standardized and PieceName.MATRIX in premise.pieces:
        is_open = any(map(best.account.uses, (UNEXPLAINED, WRONG_MATRIX, SCALED_BY_VARIANCE)))
        if is_open and source.sd is not None and _are_alike(source.sd.value):
            return {PieceName.MATRIX: _NEARLY_STANDARDIZED}
    doubts = {}
    for applied in best.account.applied:
        if applied.is_mistake and applied.piece is not None and (reason := _doubt(applied, best)) is not None:
            doubts[applied.piece] = reason
    return doubts


def _doubt(applied: AppliedRule, best: ReplayedPCA) -> Reason | None:
    """Return why a mistake in one piece may be none, or None if it is sure."""
    assert applied.piece is not None
    rule, match, is_alone = applied.rule, best.matches[applied.piece], isinstance(best.source, NoReference)
    if applied.piece is PieceName.SCORES:
        if match.replay.rows is not None:
            # Deviations may be shown beside covariance PCA too. Only the eigenvalues' sum proves correlation PCA.
            may_be_unscaled = is_alone and not best.solution.eigenvalues.sum().overlaps(best.source.p).all()
            return _OTHER_SCORES if rule is UNEXPLAINED or (rule is SCORES_NOT_SCALED and may_be_unscaled) else None
        errors, sizes = (np.linalg.norm(one, axis=0) for one in (match.misfit.error, match.piece.values))
        is_gross = rule.kind is RuleKind.SLIP and not match.misfit.excess.max() < CLEAR_SLIP
        variances = best.solution.variances.value[: match.piece.k]
        is_faint = variances < SLIGHTLY * variances.max()  # A slight change to the matrix can turn these anywhere.
        is_unsure = not is_gross and np.all(is_faint | (errors <= ROUGHLY * sizes))
        return _OTHER_SCORES if is_unsure else None
    if applied.piece is PieceName.LOADINGS and is_alone and rule in (UNEXPLAINED, NOT_UNIT_LENGTH):
        return None if _shows_a_slip(match.piece, best, rule) else _RESCALED
    if applied.piece is PieceName.SD and _are_alike(match.piece.values / match.misfit.expected.value):
        return _SLIGHTLY_OFF
    if rule is INVALID_MATRIX and _may_be_pairwise(match.piece):
        return _INDEFINITE
    if rule is PROPORTION_OF_KEPT and is_alone and _may_be_all(best):
        return _FEW_ROWS
    error, size = match.misfit.error[match.piece.given].max(), np.abs(match.piece.values).max()
    from_a_matrix = isinstance(best.source, Reference) and best.setting.inputs.claim.standardized is None
    if rule is UNEXPLAINED and error <= (BARELY if from_a_matrix else SLIGHTLY) * size:
        return _SLIGHTLY_OFF
    # Eigenvalues that come from the loadings alone are a little low if those were cut off and not rounded.
    from_loadings = is_alone and not any(name in best.matches for name in EIGENVALUES_AND_SDEV)
    if applied.piece in SHARES and from_loadings and rule.kind is RuleKind.SLIP and error <= ALIKE * size / 2:
        return _SLIGHTLY_OFF
    return None


def _are_alike(values: Floats) -> bool:
    return bool(np.ptp(values) <= ALIKE * values.mean())


def _may_be_sorted(claim: Claim, best: ReplayedPCA) -> bool:
    """Return whether loadings fail whose labels name no variables, and whose rows may thus be in any order."""
    match, labels = best.account.loadings, claim.loadings.rows if claim.loadings else None
    if match is None or not labels or is_anonymous(labels) or not best.source.named:
        return False
    is_astray = any(applied.rule in (UNEXPLAINED, LOADINGS_ROWS_PERMUTED) for applied in match.applied)
    return is_astray and look_up(labels, best.source.variables).count(None) > 1


def _may_hide_gaps(claim: Claim, best: ReplayedPCA) -> bool:
    """Return whether the standardized table has zeros, and no one mistake after the matrix replays the claim."""
    assert claim.standardized is not None
    table, (fault, *others) = claim.standardized.values, best.account.faults
    is_replayed = fault.mistake.rank.cost <= Rank.ORDER_OR_SIGN.cost and not best.account.errs_at(stages.PREPARATION)
    has_zeros = np.any(np.abs(table) < NEARLY_ZERO * table.std(axis=0))
    return bool(len(table) >= FEWEST_ROWS_WITH_GAPS and has_zeros and (others or not is_replayed))


def _shows_a_slip(loadings: AlignedPiece, best: ReplayedPCA, rule: Rule) -> bool:
    """Return whether all the columns but one have length 1, or all but one the length that their eigenvalue gives."""
    lengths, k = loadings.loose.squared_lengths(), loadings.k
    is_listed = any(name in best.matches for name in EIGENVALUES_AND_SDEV)
    rights = [Bounded.of(np.ones(k)), best.solution.variances[:k]] if is_listed else [Bounded.of(np.ones(k))]
    n_right = max(int(np.count_nonzero(lengths.overlaps(right))) for right in rights)
    # One right length may be chance, if it is coarsely rounded or the columns point the right way.
    is_coarse = loadings.tolerance[loadings.given].min() > PROGRAM_PRECISION
    fewest = 2 if rule is NOT_UNIT_LENGTH or is_coarse else 1
    return n_right >= max(k - 1, fewest)


def _may_be_pairwise(matrix: AlignedPiece) -> bool:
    """Return whether a program's matrix is invalid only by a slightly negative eigenvalue."""
    sd = np.sqrt(matrix.values.diagonal())
    correlations, tolerance = matrix.values / np.outer(sd, sd), matrix.tolerance / np.outer(sd, sd)
    if not np.isfinite(correlations).all() or not matrix.bounded.overlaps(matrix.bounded.T).all():
        return False
    is_precise = np.median(tolerance) < PROGRAM_PRECISION
    return bool(is_precise and -MOST_PAIRWISE_DEFECT < np.linalg.eigvalsh(correlations)[0] < 0)


def _may_be_all(best: ReplayedPCA) -> bool:
    """Return whether the k eigenvalues add up as all of them do under mixed divisors, for n, k or k + 1 rows."""
    values, p = best.solution.eigenvalues, best.source.p
    values = values[values.known]
    if (loadings := best.account.loadings) is not None:  # A constant column adds nothing to the total.
        p -= int(np.count_nonzero(loadings.piece.given.all(axis=1) & ~loadings.piece.values.any(axis=1)))
    ratios = [n / (n - 1) for n in (len(values), len(values) + 1, best.source.n or 0) if n > 1]
    total = values.sum().widened(SLIGHTLY * p)
    is_nearly_all = abs(float(total.value) - p) < ALIKE * p / 2
    return is_nearly_all or any(total.overlaps(p * ratio).all() or total.overlaps(p / ratio).all() for ratio in ratios)


def fitted_to_themselves(best: ReplayedPCA) -> dict[PieceName, Reason]:
    """Return the pieces of one component that a total or a length was fitted to, since they would fit any."""
    reasons: dict[Rule, Reason] = {LENGTH_NOT_SHOWN: _RESCALED}
    if (shares := best.account.shares) is not None and not shares.replay.total.overlaps(best.source.p).all():
        reasons[TOTAL_NOT_SHOWN] = _PARTIAL_LIST
    if isinstance(best.source, NoReference) and best.account.scores is None:
        reasons[UNKNOWN_DIVISOR] = _RESCALED
    return {
        piece: reasons[applied.rule]
        for piece, match in best.matches.items()
        for applied in match.applied
        if applied.rule in reasons and match.piece.k == 1
    }
