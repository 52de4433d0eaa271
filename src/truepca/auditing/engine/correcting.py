"""The right values in the claim's own conventions, found by replaying an account once more without its mistakes."""

from dataclasses import replace
from typing import Any

from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account, AppliedRule, ReplayedPCA
from truepca.auditing.engine.chain import Link, chain_for
from truepca.auditing.engine.replays import ReplaysByStage
from truepca.auditing.engine.rule import ConventionRule
from truepca.auditing.engine.search import apply
from truepca.auditing.layout.claim_layout import AuditInputs, ClaimLayout, lay_out
from truepca.auditing.layout.label_matching import LayoutError
from truepca.auditing.sources.reference import NoReference
from truepca.claims import Claim, PieceName


def without_mistakes(inputs: AuditInputs, wrong: ReplayedPCA, replays: ReplaysByStage) -> ReplayedPCA:
    """Return the PCA that the analyst would have had with their conventions and none of their mistakes."""
    conventions = {
        (applied.stage, applied.piece): applied
        for applied in wrong.account.applied
        if isinstance(applied.rule, ConventionRule) and applied.rule.kept_in_corrections
    }
    layout = _right_layout(inputs, wrong)
    chain = chain_for(inputs.claim)
    after_layout = 1 + [link.stage for link in chain].index(stages.LAYOUT)
    state: Any = layout
    account = Account()
    for link in chain[after_layout:]:
        if link.stage is stages.VERDICT or link.piece not in (None, *layout.pieces):
            continue
        if link.stage is stages.FINISH:
            account = account.with_match(state)
        state, account = _take(link, state, account, conventions.get((link.stage, link.piece)), replays)
    return ReplayedPCA(state, account)


def _right_layout(inputs: AuditInputs, wrong: ReplayedPCA) -> ClaimLayout:
    """Return the analyst's layout, on their own table unless that was their mistake."""
    source = wrong.source
    if wrong.account.errs_at(stages.TABLE):
        source = inputs.source
    if source.scaling is not inputs.source.scaling:
        source = replace(source, scaling=inputs.source.scaling)
    meant = wrong.setting.scale if inputs.stated_scale is None else inputs.stated_scale
    inputs = replace(inputs, source=source, stated_scale=meant if meant in source.scales else None)
    layouts = lay_out(replace(inputs, claim=_correctable(inputs)))
    reading = wrong.setting.layout.reading
    return layouts[reading] if reading < len(layouts) else layouts[0]


def _correctable(inputs: AuditInputs) -> Claim:
    """Return the claim without the pieces that have no right values, such as loadings with an extra variable."""
    claim = inputs.claim
    if isinstance(inputs.source, NoReference):
        claim = claim.without(PieceName.MATRIX)
    for name in claim.pieces:
        others = set(claim.pieces) - {name, PieceName.NEW_DATA, PieceName.CENTERED}
        try:
            lay_out(replace(inputs, claim=claim.without(*others)))
        except LayoutError:
            claim = claim.without(name)
    return claim


def _take(
    link: Link, state: Any, account: Account, convention: AppliedRule | None, replays: ReplaysByStage
) -> tuple[Any, Account]:
    """Take a link by the analyst's convention if that still applies, and otherwise by its right step."""
    if convention is not None:
        results = [
            result
            for replay in replays[link.stage]
            if replay.rule is convention.rule and replay.rank is convention.rank
            for result in apply(replay, state, account, link.piece)
        ]
        alike = [(made, extended) for made, extended in results if extended.applied[-1].note == convention.note]
        if results:
            return (alike or results)[0]
    # A step that yields nothing here is one that only screens the claim, and a wrong claim must pass it all the same.
    return next(iter(link.right_step(state, account)), state), account
