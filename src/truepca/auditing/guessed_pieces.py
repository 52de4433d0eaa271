"""Settling the pieces that no label identifies. Such a reading stands only if the numbers bear it out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from truepca.auditing.catalog import MISTAKES
from truepca.auditing.engine.precedence import RuleKind
from truepca.auditing.engine.rule import Mistake
from truepca.auditing.layout.label_matching import LayoutError
from truepca.auditing.rules.wrong_data import DATA_DIFFERS
from truepca.auditing.rules.wrong_loadings import LOADINGS_TRANSPOSED
from truepca.auditing.rules.wrong_matrix import INVALID_MATRIX, MIXED_MATRICES
from truepca.auditing.rules.wrong_order import UNSORTED
from truepca.auditing.rules.wrong_proportions import EIGENVALUE_AS_PROPORTION, PROPORTION_OF_KEPT
from truepca.auditing.rules.wrong_solving import SINGULAR_VALUES
from truepca.auditing.showings import AuditedShowing
from truepca.auditing.sources.reference import Reference
from truepca.claims import Claim, Mark, Piece

FEWEST_NUMBERS = 3  # A shorter table could fit a slip or a mistake by chance.
# Under each of these, the table may be right and only have been taken for something else.
_MISREADINGS = (
    SINGULAR_VALUES,
    EIGENVALUE_AS_PROPORTION,
    PROPORTION_OF_KEPT,
    LOADINGS_TRANSPOSED,
    MIXED_MATRICES,
    INVALID_MATRIX,
)

Auditor = Callable[[Claim], list[AuditedShowing]]


def settle_guesses(claim: Claim, audit: Auditor) -> tuple[Claim, list[AuditedShowing]]:
    """Return the claim and its audit. Each guessed piece that does not fit is filed among the derived tables."""
    pieces = [*claim.pieces.values(), *claim.repeats]
    guessed = [piece for piece in pieces if Mark.GUESSED in piece.marks]
    if not guessed:
        return claim, audit(claim)
    if (together := _trial(claim, guessed, audit, known=())) is not None:
        return claim, together
    claim = replace(claim.without(*claim.pieces), repeats=())
    for piece in pieces:
        if piece not in guessed:
            claim = _with_piece(claim, piece)
    showings = audit(claim)
    for piece in guessed:
        known = [finding.code for showing in showings for finding in showing.findings]
        if (trial := _trial(_with_piece(claim, piece), [piece], audit, known)) is not None:
            claim, showings = _with_piece(claim, piece), trial
        else:
            derived = replace(piece, marks=piece.marks - {Mark.GUESSED})
            claim = replace(claim, derived=(*claim.derived, derived))
    return claim, showings


def _with_piece(claim: Claim, piece: Piece) -> Claim:
    if piece.name in claim.pieces:
        return replace(claim, repeats=(*claim.repeats, piece))
    return claim.with_pieces([piece])


def _trial(
    claim: Claim, guessed: Sequence[Piece], audit: Auditor, known: Collection[str]
) -> list[AuditedShowing] | None:
    """Return the audit with the guessed pieces, or None if they do not fit or bring a finding that is not sure."""
    try:
        showings = audit(claim)
    except LayoutError:
        return None
    for showing in showings:
        own = [piece for piece in guessed if showing.claim.pieces.get(piece.name) is piece]
        matches = [match for piece in own if (match := showing.best.matches.get(piece.name)) is not None]
        if not all(match.is_nearly_reproduced for match in matches):
            return None
        new = [MISTAKES[finding.code] for finding in showing.findings if finding.code not in known]
        if new and (len(new) > 1 or not _is_sure(new[0], showing, own)):
            return None
    return showings


def _is_sure(mistake: Mistake, showing: AuditedShowing, guessed: Sequence[Piece]) -> bool:
    """Return whether a mistake replays so many numbers, and in such a way, that the guesses cannot be to blame."""
    if mistake in _MISREADINGS or any(piece.values.size < FEWEST_NUMBERS for piece in guessed):
        return False
    is_replayed = mistake.kind is RuleKind.REPLAYED or mistake in (UNSORTED, DATA_DIFFERS)
    return mistake.kind is RuleKind.SLIP or (is_replayed and isinstance(showing.premise.source, Reference))
