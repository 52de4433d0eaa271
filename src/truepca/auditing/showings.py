"""The audit of one showing of the pieces: search for its best account, and say what that does and does not tell."""

from dataclasses import dataclass, replace

import numpy as np

from truepca.auditing.audit_options import AuditOptions
from truepca.auditing.catalog import REPLAYS
from truepca.auditing.engine import stages, verifying
from truepca.auditing.engine.account import ReplayedPCA
from truepca.auditing.engine.chain import COMPARED_PIECES
from truepca.auditing.engine.correcting import without_mistakes
from truepca.auditing.engine.search import search
from truepca.auditing.findings.causes import findings
from truepca.auditing.findings.doubts import beyond_judging, fitted_to_themselves
from truepca.auditing.findings.five_checks import needs_of
from truepca.auditing.layout.claim_layout import MEAN_AND_SD, AuditInputs, lay_out
from truepca.auditing.outcome import Finding
from truepca.auditing.premises.premise import Premise, premise_of_claim
from truepca.auditing.premises.uncheckable import Reason, uncheckable
from truepca.auditing.rules.wrong_numbers import UNEXPLAINED
from truepca.auditing.sources.reference import NoReference
from truepca.claims import SHARES, SPECTRUM, Claim, Mark, PieceName

MOST_SEARCHES = 6  # Each search adds the rows that the last one missed, and a few rounds show any pattern in them.


@dataclass(frozen=True)
class AuditedShowing:
    """An audited showing holds the best account of some pieces, and the same without its mistakes."""

    claim: Claim
    premise: Premise
    best: ReplayedPCA
    right: ReplayedPCA
    findings: tuple[Finding, ...]
    checked: list[PieceName]
    reasons: dict[PieceName, Reason]  # for the pieces that were not checked


def audit_showings(claim: Claim, of_data: Premise | None, options: AuditOptions) -> list[AuditedShowing]:
    """Audit the claim's pieces, and then each further showing of them."""
    first = _audit(claim, of_data, options)
    showings = [first, *(_audit_again(showing, first, of_data, options) for showing in claim.restatements())]
    return [*showings, *(lists for showing in showings if (lists := _faulty_lists(showing, options)))]


def _faulty_lists(showing: AuditedShowing, options: AuditOptions) -> AuditedShowing | None:
    """Audit the rotated variances and shares by themselves, since their loadings give them only roughly."""
    claim, best = showing.claim, showing.best
    is_rough = best.source.stands_alone and best.solution.rotated
    lists = [name for name, piece in claim.pieces.items() if name in SPECTRUM and Mark.ROTATED in piece.marks]
    if showing.findings or not is_rough or len(lists) < 2:
        return None
    alone = _audit(claim.without(*set(claim.pieces) - set(lists)), None, options)
    sums_differ = PieceName.PROPORTION in lists and set(alone.reasons) == {PieceName.CUMULATIVE}
    return alone if alone.findings or sums_differ else None


def _audit_again(claim: Claim, first: AuditedShowing, of_data: Premise | None, options: AuditOptions) -> AuditedShowing:
    """Audit a further showing. Without a reference, it is held to the first, if that has what its pieces need."""
    source = first.premise.source
    is_rotated = any(Mark.ROTATED in piece.marks for piece in first.claim.pieces.values())
    repeated = {name: piece for name, piece in claim.pieces.items() if piece is not first.claim.pieces.get(name)}
    alone, loadings = claim.without(*set(claim.pieces) - set(repeated)), first.claim.loadings
    differing = [name for name, piece in repeated.items() if Mark.DIFFERS in piece.marks]
    has_other_lists = len(repeated) > 1 and any(name in SPECTRUM for name in differing)
    if has_other_lists or (of_data and PieceName.LOADINGS in differing):  # A second analysis need only fit itself.
        return _audit(alone, of_data, options)
    if not isinstance(source, NoReference) or first.findings or is_rotated:
        return _audit(claim, of_data, options)
    k = max(piece.last_named_component or piece.values.shape[1] for piece in repeated.values())
    has_units = source.own_pairs.total.value != 1 or set(repeated) <= set(SHARES)  # Shares alone give only shares.
    knows_values = np.count_nonzero(source.own_pairs.values.known) >= k and has_units
    knows_vectors = loadings is not None and PieceName.LOADINGS in first.best.matches and not loadings.blanks.any()
    is_held = knows_values and (set(repeated) <= set(SPECTRUM) or (knows_vectors and source.own_pairs.n_vectors >= k))
    if is_held:
        premise = replace(first.premise, source=replace(source, from_other_showing=True), pieces=frozenset())
        return _audit(alone, premise, options)
    return _audit(alone if any(Mark.ROTATED in piece.marks for piece in repeated.values()) else claim, None, options)


def _audit(claim: Claim, fixed_premise: Premise | None, options: AuditOptions) -> AuditedShowing:
    """Audit one showing against this premise, or else against the one that its own pieces give."""
    premise = fixed_premise or premise_of_claim(claim, options)
    compared = claim.without(*premise.pieces & {PieceName.MATRIX, *MEAN_AND_SD})
    reasons = uncheckable(compared, premise)
    inputs = AuditInputs(
        compared.without(*reasons),
        premise.source,
        stated_scale=premise.scale,
        table=options.table,
        columns_stated=options.columns_stated,
        weights_stated=options.weights_stated,
        open_with_codes=options.open_with_codes,
    )
    inputs, candidates = _search_until_verified(inputs)
    best = candidates[0]
    right = without_mistakes(inputs, best, REPLAYS) if best.account.faults else best
    if doubts := beyond_judging(claim, premise, candidates, right):
        rest = _audit(claim.without(*doubts), fixed_premise, options)
        return replace(rest, reasons=rest.reasons | doubts)
    reasons |= fitted_to_themselves(best)
    checked = [piece for piece in best.matches if piece not in reasons and _is_tested(piece, premise, best)]
    for piece in compared.pieces:
        if piece in COMPARED_PIECES and piece not in reasons and not _was_used(piece, premise, best):
            reasons[piece] = Reason(needs_of(piece))
    is_idle = PieceName.LOADINGS in premise.pieces and claim.scores is None and PieceName.LOADINGS not in checked
    if is_idle and claim.read:  # Loadings that were printed are a claim, and not the premise of a problem.
        reasons.setdefault(PieceName.LOADINGS, Reason("Nothing that was given follows from them. Give the data."))
    return AuditedShowing(claim, premise, best, right, tuple(findings(candidates, right)), checked, reasons)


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


def _is_tested(piece: PieceName, premise: Premise, best: ReplayedPCA) -> bool:
    """Return whether a piece could have failed. One that is taken as true can, if it must agree with itself."""
    if piece not in premise.pieces:
        return True
    shown, source = best.matches[piece].piece, premise.source
    if not isinstance(source, NoReference) or best.setting.layout.is_textbook:
        return False
    if piece is PieceName.LOADINGS:  # They must be orthogonal, unless they are rotated.
        is_whole = bool(shown.given.any(axis=1).all())
        is_telling = len(shown.values) > 2 or Mark.PRINTED in shown.marks
        return is_whole and shown.k > 1 and is_telling and not best.solution.rotated
    if piece is PieceName.PROPORTION:
        return shown.k > 2 and any(shown.bounded.sum().overlaps(whole).all() for whole in (1, 100))
    # All the eigenvalues of a correlation matrix add up to their number.
    is_whole_spectrum = shown.k > 2 and shown.k >= source.p and bool(shown.given.all())
    return is_whole_spectrum and piece not in SHARES and bool(shown.variances.sum().overlaps(shown.k))


def _was_used(piece: PieceName, premise: Premise, best: ReplayedPCA) -> bool:
    """Return whether a piece was compared, was taken as true, or gave the rows of another."""
    origins = [rows.given_as.name for rows in best.setting.layout.scored_rows.values() if rows.given_as is not None]
    return piece in best.matches or piece in premise.pieces or piece in origins
