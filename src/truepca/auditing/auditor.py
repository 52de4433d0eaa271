"""An audit from end to end: choose the premise, search for the best account of the claim, and report it."""

from dataclasses import replace

import numpy as np

from truepca.auditing.audit_options import AuditOptions
from truepca.auditing.catalog import REPLAYS
from truepca.auditing.conventions.lengths import LENGTH_NOT_SHOWN
from truepca.auditing.conventions.share_units import TOTAL_NOT_SHOWN
from truepca.auditing.conventions.variance_divisors import UNKNOWN_DIVISOR
from truepca.auditing.engine import stages, verifying
from truepca.auditing.engine.account import Fault, ReplayedPCA
from truepca.auditing.engine.chain import COMPARED_PIECES
from truepca.auditing.engine.correcting import without_mistakes
from truepca.auditing.engine.rule import Rule
from truepca.auditing.engine.search import search
from truepca.auditing.findings import remarks
from truepca.auditing.findings.causes import findings
from truepca.auditing.findings.five_checks import five_checks, needs_of
from truepca.auditing.layout.claim_layout import MEAN_AND_SD, AuditInputs, lay_out
from truepca.auditing.outcome import Finding, Result, Verdict
from truepca.auditing.phrasing import matrix_name, named, uncapitalized
from truepca.auditing.premises.premise import Premise, premise_of_claim, premise_of_data
from truepca.auditing.premises.uncheckable import uncheckable
from truepca.auditing.programs import has_approximate_solver
from truepca.auditing.rules.wrong_numbers import UNEXPLAINED
from truepca.auditing.sources.data_reference import DataReference
from truepca.auditing.sources.reference import NoReference, Reference
from truepca.base import count
from truepca.claims import Claim, PieceName
from truepca.tables.table import Table

MOST_SEARCHES = 6  # Each search adds the rows that the last one missed, and a few rounds show any pattern in them.
ROUGHLY = 0.35  # Pairwise deletion of a quarter of a variable moves scores by this share of a column's largest.
BY_GRAVITY: tuple[Verdict, ...] = ("unchecked", "correct", "wrong")
SCORES_NEED_DATA = (
    "Their variances and correlations are only roughly right. Pairwise deletion or a rounded matrix would do that, "
    "and so would a mistake. Give the data to tell which."
)


def audit_claim(claim: Claim, options: AuditOptions, result: type[Result]) -> Result:
    """Audit the claim and each further showing of its pieces, and return the gravest outcome."""
    with np.errstate(all="ignore"):  # A mistaken replay may divide by 0, and then simply fails to fit.
        claim = _with_centered_as_table(claim, options.table)
        of_data = None if options.table is None else premise_of_data(options.table, claim, options)
        outcomes = []
        for showing in (claim, *claim.restatements()):
            premise = of_data or premise_of_claim(showing, options.scale, options.n or claim.n)
            outcomes.append(_audit(showing, premise, options.columns_stated, result))
    outcome = max(outcomes, key=lambda one: BY_GRAVITY.index(one.verdict))
    further = {convention.code: convention for one in outcomes for convention in one.conventions}
    for convention in outcome.conventions:
        further.pop(convention.code, None)
    summary = outcome.summary
    if claim.unread and outcome.verdict == "correct":
        summary += f" {count(len(claim.unread), 'part')} of what was given went unread."
    conventions = (*outcome.conventions, *further.values())
    return replace(outcome, summary=summary, conventions=conventions, read=claim.read, unread=claim.unread)


def _with_centered_as_table(claim: Claim, table: Table | None) -> Claim:
    """Return the claim with centered rows filed as the prepared data, if they can belong to nothing else."""
    if table is None or claim.centered is None or claim.standardized or claim.scores or claim.new_data:
        return claim
    if len(claim.centered.values) != table.n_rows:
        return claim
    return replace(claim, centered=None, standardized=replace(claim.centered, name=PieceName.STANDARDIZED))


def _audit(claim: Claim, premise: Premise, columns_stated: bool, result: type[Result]) -> Result:
    """Audit one showing of the pieces against its premise."""
    claim = claim.without(*premise.pieces & {PieceName.MATRIX, *MEAN_AND_SD})
    reasons = uncheckable(claim, premise)
    inputs = AuditInputs(
        claim.without(*reasons),
        premise.source,
        stated_scale=premise.scale,
        columns_stated=columns_stated,
        approximate_solver=has_approximate_solver(claim.program),
    )
    inputs, candidates = _search_until_verified(inputs)
    best = candidates[0]
    if _scores_need_data(best):
        rest = _audit(claim.without(PieceName.SCORES), premise, columns_stated, result)
        summary = f"Not checked: the scores cannot be judged without the data. {SCORES_NEED_DATA}"
        unchecked = rest.unchecked | {PieceName.SCORES.value: SCORES_NEED_DATA}
        return replace(rest, verdict="unchecked", summary=summary, unchecked=unchecked)
    right = without_mistakes(inputs, best, REPLAYS) if best.account.faults else best
    found = tuple(findings(candidates, right))
    reasons |= _fitted_to_themselves(best)
    checked = [piece for piece in best.matches if piece not in premise.pieces and piece not in reasons]
    for piece in claim.pieces:
        if piece in COMPARED_PIECES and piece not in reasons and not _was_used(piece, premise, best):
            reasons[piece] = needs_of(piece)
    analysis = matrix_name(right.setting.scale) if isinstance(premise.source, Reference) and best.matches else None
    source = _source_name(premise, right)
    verdict, summary = _verdict(found, checked, source, analysis)
    return result(
        verdict=verdict,
        summary=summary,
        analysis=analysis,
        findings=found,
        conventions=tuple(remarks.conventions(best, checked)),
        checks=tuple(five_checks(best, right, found, checked)),
        notices=tuple(remarks.notices(best, right)),
        source=source,
        checked=tuple(piece.value for piece in checked),
        unchecked={piece.value: reason for piece, reason in reasons.items()},
    )


def _search_until_verified(inputs: AuditInputs) -> tuple[AuditInputs, list[ReplayedPCA]]:
    """Search until the best account holds for the rows that it did not look at. Return the last inputs and result."""
    candidates = _search_or_refuse(inputs)
    for _ in range(MOST_SEARCHES - 1):
        suspects = {piece: verifying.suspects(match) for piece, match in candidates[0].matches.items()}
        missed = {
            piece: np.append(rows, inputs.suspects.get(piece, rows)) for piece, rows in suspects.items() if len(rows)
        }
        if not missed:
            break
        inputs = replace(inputs, suspects={**inputs.suspects, **missed})
        candidates = _search_or_refuse(inputs)
    return inputs, candidates


def _search_or_refuse(inputs: AuditInputs) -> list[ReplayedPCA]:
    """Search, and refuse pieces of the wrong shape unless a mistake such as an extra column gives their numbers too."""
    candidates = search(inputs, REPLAYS)
    if not candidates or (candidates[0].account.errs_at(stages.TABLE) and candidates[0].account.uses(UNEXPLAINED)):
        lay_out(inputs)
    return candidates


def _scores_need_data(best: ReplayedPCA) -> bool:
    """Return whether the only fault is that scores without their rows are no more than roughly uncorrelated."""
    scores = best.account.scores
    if (
        scores is None
        or scores.replay.rows is not None
        or best.account.faults != {Fault(UNEXPLAINED, PieceName.SCORES)}
    ):
        return False
    return bool(np.all(scores.misfit.error.max(axis=0) <= ROUGHLY * np.abs(scores.piece.values).max(axis=0)))


def _fitted_to_themselves(best: ReplayedPCA) -> dict[PieceName, str]:
    """Return the pieces of one component that a total or a length was fitted to, since they would fit any."""
    rescaled = "Their squares add up to neither 1 nor the eigenvalue, so they are rescaled or wrong. Give the data."
    partial_list = "It is right only if there are more eigenvalues than those shown. Give them all, or the matrix."
    reasons: dict[Rule, str] = {
        TOTAL_NOT_SHOWN: partial_list,
        LENGTH_NOT_SHOWN: rescaled,
    }
    if isinstance(best.source, NoReference) and best.account.scores is None:
        reasons[UNKNOWN_DIVISOR] = rescaled
    return {
        piece: reasons[applied.rule]
        for piece, match in best.matches.items()
        for applied in match.applied
        if applied.rule in reasons and match.piece.k == 1
    }


def _was_used(piece: PieceName, premise: Premise, best: ReplayedPCA) -> bool:
    """Return whether a piece was compared, was taken as true, or gave the rows of another."""
    origins = [rows.given_as.name for rows in best.setting.layout.scored_rows.values() if rows.given_as is not None]
    return piece in best.matches or piece in premise.pieces or piece in origins


def _source_name(premise: Premise, right: ReplayedPCA) -> str:
    if not isinstance(right.source, DataReference):
        return premise.name
    return f"{premise.name} ({count(len(right.source.rows), 'row')}, {count(right.source.p, 'variable')})"


def _verdict(
    found: tuple[Finding, ...], checked: list[PieceName], source: str, analysis: str | None
) -> tuple[Verdict, str]:
    """Return the verdict, and the sentence that gives it."""
    if found:
        return "wrong", f"Wrong: {'; '.join(uncapitalized(finding.title) for finding in found)}."
    if not checked:
        return "unchecked", "Not checked: nothing that was given follows from anything else that was given."
    if analysis is None:
        agreeing = f"the {named(checked)} and {source}"
        return "correct", f"Correct as far as can be told without the data or a matrix: {agreeing} agree."
    return "correct", f"Correct to the digits shown, as {analysis} PCA of {source}: the {named(checked)}."
