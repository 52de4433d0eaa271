"""Reading the table in another way than truepca does: with other columns, or without its weights."""

from collections.abc import Sequence
from dataclasses import replace

from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account
from truepca.auditing.engine.precedence import Rank
from truepca.auditing.engine.replays import Noted, Results, replays
from truepca.auditing.engine.rule import ConventionRule
from truepca.auditing.layout.claim_layout import Inputs
from truepca.auditing.layout.label_matching import look_up
from truepca.auditing.sources.data_reference import copyable_data, with_other_cells, without_weights
from truepca.base import listing
from truepca.claims import Claim

SOME_COLUMNS = ConventionRule(
    code="some-columns", cause="Only the variables that the result names were analyzed.", rank=Rank.OTHER_READING
)
UNWEIGHTED = ConventionRule(
    code="unweighted",
    cause="Every row counts once, where truepca applies the weights that the file declares.",
    programs=("R", "pandas"),
    rank=Rank.OTHER_READING,
)


@replays(SOME_COLUMNS, stages.COLUMNS)
def _named_columns(inputs: Inputs, _: Account) -> Results[Inputs]:
    """Keep the columns that the claim's labels name. One label may name none, and be an extra column."""
    data, labels = copyable_data(inputs.source), _variable_labels(inputs.claim)
    if inputs.columns_stated or labels is None or data is None or not data.named:
        return
    places = sorted(place for place in look_up(labels, data.variables) if place is not None)
    if 1 < len(places) < data.p and len(places) >= len(labels) - 1:
        names = [data.variables[j] for j in places]
        left_out = listing(name for name in data.variables if name not in names)
        source = with_other_cells(data, inputs.claim, data.rows.dense[:, places], names)
        yield Noted(replace(inputs, source=source), f"{SOME_COLUMNS.cause} That leaves out {left_out}.")


def _variable_labels(claim: Claim) -> Sequence[str] | None:
    if claim.loadings is not None and claim.loadings.rows:
        return claim.loadings.rows
    return next((piece.columns for piece in (claim.matrix, claim.mean, claim.sd) if piece is not None), None)


@replays(UNWEIGHTED, stages.ROW_WEIGHTS, slow=True)
def _unweighted(inputs: Inputs, _: Account) -> Results[Inputs]:
    data = copyable_data(inputs.source)
    if data is not None and data.is_weighted:
        yield replace(inputs, source=without_weights(data, inputs.claim))
