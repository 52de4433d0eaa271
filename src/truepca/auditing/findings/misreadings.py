"""Faults that even the data does not settle, since a table's labels, columns or blanks may have been misread."""

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.engine.account import ReplayedPCA
from truepca.auditing.layout.aligned import SOMEWHAT
from truepca.auditing.layout.claim_layout import EIGENVALUES_AND_SDEV, MEAN_AND_SD
from truepca.auditing.layout.label_matching import look_up
from truepca.auditing.rules.wrong_loadings import LOADINGS_ROWS_PERMUTED
from truepca.auditing.rules.wrong_numbers import UNEXPLAINED
from truepca.auditing.rules.wrong_order import UNSORTED
from truepca.claims import Claim, Mark, PieceName, is_anonymous

_OF_EACH_VARIABLE = (PieceName.MATRIX, *MEAN_AND_SD)  # These fit the data whichever columns were analyzed.
_OTHER_LABELS = (
    "Their labels are not the variables' names, and in the order given they do not fit. Give them the data's names."
)
_OTHER_COLUMNS = (
    "They do not follow from the data, but may be of other columns than those tried. Name the columns that were "
    "analyzed, and paste each table whole."
)
_MISPLACED = "Some stand in other columns than their own, as when blanks are lost. Paste the table with its spacing."
_OTHER_OBLIQUE = "No oblique method that the audit knows gives them, and their blanks hide any other. Show all of them."


def may_be_misread(claim: Claim, best: ReplayedPCA, right: ReplayedPCA) -> dict[PieceName, str]:
    """Return the pieces whose faults may lie in how they were read, each with the reason."""
    if _may_be_sorted(claim, best):
        return {PieceName.LOADINGS: _OTHER_LABELS}
    if _may_be_of_other_columns(claim, best, right):
        return {name: _OTHER_COLUMNS for name in best.matches if name not in _OF_EACH_VARIABLE}
    if _may_be_misplaced(right):
        return {PieceName.LOADINGS: _MISPLACED}
    return {PieceName.LOADINGS: _OTHER_OBLIQUE} if _may_be_another_oblique(best) else {}


def _may_be_of_other_columns(claim: Claim, best: ReplayedPCA, right: ReplayedPCA) -> bool:
    """Return whether nothing in a printout fits the data, and it leaves open which of the columns were analyzed."""
    inputs, loadings = best.setting.inputs, best.setting.pieces.get(PieceName.LOADINGS)
    if inputs.table is None or inputs.columns_stated or not best.account.faults:
        return False
    is_printed = all(Mark.PRINTED in piece.marks for piece in claim.pieces.values())
    is_replayed = not any(map(best.account.uses, (UNEXPLAINED, UNSORTED)))  # A part may fit some small component.
    results = [match for name, match in right.matches.items() if name not in _OF_EACH_VARIABLE]
    # The last cumulative proportions of any analysis are near 1.
    agrees = any(match.mostly_agrees and match.piece.name is not PieceName.CUMULATIVE for match in results)
    if not is_printed or is_replayed or not results or agrees:
        return False
    p = len(inputs.table.variables)
    if claim.loadings is not None and loadings is not None:  # The paste may stop before their last rows.
        is_unit = np.all(np.abs(np.square(loadings.values).sum(axis=0) - 1) < SOMEWHAT)
        return len(claim.loadings.values) < p and not is_unit
    variances = [best.matches[name].piece.variances for name in EIGENVALUES_AND_SDEV if name in best.matches]
    totals = [one.sum() for one in variances]
    if variances and (shares := best.matches.get(PieceName.PROPORTION)) is not None:
        totals += [variances[0][0] / shares.piece.bounded[0] * whole for whole in (1.0, 100.0)]
    # The total variance of a correlation matrix is the number of its variables.
    return any(
        total.slack < SOMEWHAT * total.value and total.overlaps(Bounded.of(np.arange(2.0, p))).any() for total in totals
    )


def _may_be_misplaced(right: ReplayedPCA) -> bool:
    """Return whether printed loadings are right, as unit or as scaled ones, but for their places among the blanks."""
    match = right.account.loadings
    if match is None or Mark.PRINTED not in match.piece.marks or match.piece.given.all() or not match.misfit.n_far_off:
        return False
    piece, replayed = match.piece, np.abs(match.misfit.expected.value)
    variances = right.solution.variances.padded(piece.k).value[: piece.k]
    for expected in (replayed, replayed * np.sqrt(np.abs(variances))):
        slack = piece.loose_tolerance + match.misfit.expected.slack
        rows, columns = np.nonzero(piece.given & (np.abs(np.abs(piece.values) - expected) > slack))
        errors = np.abs(expected[rows] - np.abs(piece.values[rows, columns, None])).min(axis=1)
        if len(rows) and not piece.given[rows].all(axis=1).any() and np.all(errors <= slack[rows, columns]):
            return True
    return False


def _may_be_another_oblique(best: ReplayedPCA) -> bool:
    """Return whether the only fault is a pattern matrix that shows too few loadings for a rotation to be fitted."""
    loadings = best.setting.pieces.get(PieceName.LOADINGS)
    if loadings is None or Mark.OBLIQUE not in loadings.marks or loadings.given.all():
        return False
    faults = [(one.piece, one.rule) for one in best.account.applied if one.is_mistake]
    return faults == [(PieceName.LOADINGS, UNEXPLAINED)] and bool(loadings.given.sum(axis=0).min() <= loadings.k)


def _may_be_sorted(claim: Claim, best: ReplayedPCA) -> bool:
    """Return whether loadings fail whose labels name no variables, and whose rows may thus be in any order."""
    match, labels = best.account.loadings, claim.loadings.rows if claim.loadings else None
    if match is None or not labels or is_anonymous(labels) or not best.source.named:
        return False
    is_astray = any(applied.rule in (UNEXPLAINED, LOADINGS_ROWS_PERMUTED) for applied in match.applied)
    return is_astray and look_up(labels, best.source.variables).count(None) > 1
