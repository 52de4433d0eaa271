"""An audit from end to end: choose the source, search for the best account of the claim, and report it."""

from dataclasses import replace
from typing import Literal

import numpy as np

from truepca.auditing import remarks, verifying
from truepca.auditing.case import lay_out, without
from truepca.auditing.chain import PIECES
from truepca.auditing.checks import TITLES, check_of, five_checks, unchecked
from truepca.auditing.conventions.divisors import UNKNOWN_N
from truepca.auditing.conventions.scaling import OPEN_LENGTH, OPEN_TOTAL
from truepca.auditing.correcting import without_mistakes
from truepca.auditing.findings import findings
from truepca.auditing.outcome import Finding, Outcome, Verdict
from truepca.auditing.request import Request
from truepca.auditing.rules import RULES
from truepca.auditing.search import search
from truepca.auditing.sources.data import data_sample
from truepca.auditing.sources.given import Source, given_source
from truepca.auditing.sources.limits import uncheckable
from truepca.auditing.trial import Mistake, Rule, Trial
from truepca.auditing.wording import named
from truepca.base import InputError, count
from truepca.claims.claim import Claim
from truepca.tables.table import Table

MOST_SPREAD = 1e25  # beyond this, products of variances come near what stands for an unknown number
MOST_ROUNDS = 6  # of searching again with the rows that the last account missed
ROUGHLY = 0.35  # of a column's largest score: pairwise deletion of a quarter of a variable moves them this far
SCORES_NEED_DATA = (
    "Their variances and correlations are only roughly right. Pairwise deletion or a rounded matrix would do that, "
    "and so would a mistake. Give the data to tell which."
)


def audit_claim(claim: Claim, request: Request) -> Outcome:
    """Audit the claim, and each further showing of its pieces."""
    with np.errstate(all="ignore"):  # a mistaken replay may divide by 0; it then simply fails to fit
        claim = _centered_as_table(claim, request.table)
        data = None if request.table is None else _data_source(request.table, claim, request)
        claims = [claim, *claim.restatements()]
        outcomes = [_audit(one, data or given_source(one, request.scale, request.n or claim.n)) for one in claims]
    outcome = max(outcomes, key=lambda one: ("unchecked", "correct", "wrong").index(one.verdict))
    seen = {convention.code: convention for one in outcomes for convention in one.conventions}
    further = [convention for code, convention in seen.items() if all(code != c.code for c in outcome.conventions)]
    left = f" {count(len(claim.unread), 'part')} of what was given went unread." if claim.unread else ""
    return replace(
        outcome,
        summary=outcome.summary + left * (outcome.verdict == "correct"),
        conventions=(*outcome.conventions, *further),
        read=claim.read,
        unread=claim.unread,
    )


def _centered_as_table(claim: Claim, table: Table | None) -> Claim:
    """Centered rows beside the data, with no scores or raw rows of their own, are the data's."""
    if table is None or claim.centered is None or claim.standardized or claim.scores or claim.new_data:
        return claim
    if len(claim.centered.values) != table.n_rows:
        return claim
    return replace(claim, centered=None, standardized=replace(claim.centered, name="standardized"))


def _data_source(table: Table, claim: Claim, request: Request) -> Source:
    sample = data_sample(table, claim, claim.scale if request.scale is None else request.scale)
    spread = np.ones(1) if sample.sd is None or request.scale else sample.sd.value[sample.sd.value > 0]
    if not 1 / MOST_SPREAD < spread.min() <= spread.max() < MOST_SPREAD:
        raise InputError(
            f"The deviations in {table.name} run from {spread.min():.0e} to {spread.max():.0e}, too extreme for an "
            "audit of covariance PCA. Express the data in another unit, or state that correlation PCA was meant."
        )
    if request.n not in (None, sample.n, table.n_rows):
        raise InputError(
            f"n is {request.n:,}, but {table.name} has {count(sample.n or 0, 'complete row')}. Leave n out."
        )
    return Source(sample, table.name, scale=request.scale, columns_stated=request.columns_stated)


def _audit(claim: Claim, source: Source) -> Outcome:
    given = [name for name in claim.pieces if name in PIECES]
    claim = without(claim, *source.pieces & {"matrix", "mean", "sd"})
    reasons = dict(uncheckable(claim, source))
    start = Trial(
        claim=without(claim, *reasons),
        sample=source.sample,
        stated=source.scale,
        columns_stated=source.columns_stated,
        suspects={},
    )
    start, accounts = _settled(start)
    best = accounts[0]
    right = without_mistakes(start, best) if best.mistakes else best
    found = tuple(findings(accounts, right))
    if _scores_need_data(best, found):
        rest = _audit(without(claim, "scores"), source)
        summary = f"Not checked: the scores cannot be judged without the data. {SCORES_NEED_DATA}"
        return replace(
            rest, verdict="unchecked", summary=summary, unchecked=rest.unchecked | {"scores": SCORES_NEED_DATA}
        )
    reasons |= _untestable(best)
    checked = tuple(piece for piece in best.matches if piece not in source.pieces and piece not in reasons)
    reasons |= {
        piece: unchecked(check_of(piece)).detail
        for piece in given
        if piece not in (*best.matches, *source.pieces, *reasons) and not _gave_rows(piece, best)
    }
    verdict: Verdict = "wrong" if found else "correct" if checked else "unchecked"
    kind: Literal["correlation", "covariance"] = "correlation" if right.scale else "covariance"
    analysis = kind if source.sample.independent and best.matches else None
    if (rows := right.sample.rows) is not None:
        source = replace(source, name=f"{source.name} ({count(len(rows), 'row')}, {count(rows.width, 'variable')})")
    return Outcome(
        verdict=verdict,
        summary=_summary(found, checked, source, analysis),
        analysis=analysis,
        findings=found,
        conventions=tuple(remarks.conventions(best, checked)),
        checks=tuple(five_checks(best, right, found, checked) if best.matches else map(unchecked, TITLES)),
        notices=tuple(remarks.notices(best, right)),
        source=source.name,
        checked=checked,
        unchecked=reasons,
    )


def _settled(start: Trial) -> tuple[Trial, list[Trial]]:
    """Search until the best account holds for the rows that it did not look at."""
    for _ in range(MOST_ROUNDS):
        accounts = search(start)
        if not accounts or _reshapes_in_vain(accounts[0]):
            lay_out(start.claim, start.sample, start.suspects)  # pieces that cannot belong together are refused
        missed = {piece: rows for piece, match in accounts[0].matches.items() if len(rows := verifying.suspects(match))}
        if not missed:
            break
        searched = start
        more = {piece: np.append(rows, start.suspects.get(piece, rows)) for piece, rows in missed.items()}
        start = start.but(suspects={**start.suspects, **more})
    else:
        start = searched
    return start, accounts


def _reshapes_in_vain(best: Trial) -> bool:
    """Whether a mistake such as an extra column may account for the pieces' shapes, but not for their numbers."""
    reshaped = any(move.stage == "table" and isinstance(move.rule, Mistake) for move in best.moves)
    return reshaped and best.made(RULES["unexplained"])


def _scores_need_data(best: Trial, found: tuple[Finding, ...]) -> bool:
    """Scores without their rows are held only to being uncorrelated, which two conventions leave roughly true."""
    if "scores" in best.case.subjects or [(one.code, one.pieces) for one in found] != [("unexplained", ("scores",))]:
        return False
    misfit = best.matches["scores"].misfit
    return bool(np.all(misfit.error.max(axis=0) <= ROUGHLY * np.abs(misfit.shown.values).max(axis=0)))


def _untestable(best: Trial) -> dict[str, str]:
    """One component fits any total or length that it is itself used to find."""
    rescaled = "Their squares add up to neither 1 nor the eigenvalue, so they are rescaled or wrong. Give the data."
    reasons: dict[Rule, str] = {
        OPEN_TOTAL: "It is right only if there are more eigenvalues than those shown. Give them all, or the matrix.",
        OPEN_LENGTH: rescaled,
    }
    if not best.sample.independent and "scores" not in best.matches:
        reasons[UNKNOWN_N] = rescaled
    open_moves = [move for move in best.moves if move.rule in reasons]
    return {move.piece: reasons[move.rule] for move in open_moves if best.case.shown[move.piece].k == 1}


def _gave_rows(piece: str, best: Trial) -> bool:
    return any(rows.given_as is not None and rows.given_as.name == piece for rows in best.case.subjects.values())


def _summary(found: tuple[Finding, ...], checked: tuple[str, ...], source: Source, analysis: str | None) -> str:
    if found:
        return f"Wrong: {'; '.join(finding.title[0].lower() + finding.title[1:] for finding in found)}."
    if not checked:
        return "Not checked: nothing that was given follows from anything else that was given."
    if analysis is None:
        agreeing = f"the {named(checked)} and {source.name}"
        return f"Correct as far as can be told without the data or a matrix: {agreeing} agree."
    return f"Correct to the digits shown, as {analysis} PCA of {source.name}: the {named(checked)}."
