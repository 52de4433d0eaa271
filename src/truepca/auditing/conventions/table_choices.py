"""Reading the table in another way than truepca does: with other columns, or without its weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account
from truepca.auditing.engine.precedence import Rank
from truepca.auditing.engine.replays import Noted, Results, replays
from truepca.auditing.engine.rule import ConventionRule
from truepca.auditing.layout.claim_layout import AuditInputs
from truepca.auditing.layout.label_matching import look_up
from truepca.auditing.sources.data_reference import copyable_data, with_other_cells, without_weights
from truepca.base import listing
from truepca.claims import Claim
from truepca.tables.schema import Kind

# An analyst may mean to include a column of these kinds. Nobody means to include an identifier or a row number.
DEBATABLE_KINDS = (Kind.YEAR, Kind.CLASS_CODE)

SOME_COLUMNS = ConventionRule(
    code="some-columns", cause="Only the variables that the result names were analyzed.", rank=Rank.OTHER_READING
)
MORE_COLUMNS = ConventionRule(
    code="more-columns",
    cause="A year or a class code, which truepca leaves out unless it is asked for, was analyzed as a variable.",
    rank=Rank.OTHER_READING,
)
UNWEIGHTED = ConventionRule(
    code="unweighted",
    cause="Every row counts once, where truepca applies the weights that the file declares.",
    programs=("R", "pandas"),
    rank=Rank.OTHER_READING,
)


@replays(SOME_COLUMNS, stages.COLUMNS)
def _named_columns(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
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


@replays(MORE_COLUMNS, stages.COLUMNS, slow=True)
def _debatable_columns(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    """Add the years and class codes that truepca left out: those that the claim names, all of them, or each alone."""
    if inputs.columns_stated or (data := copyable_data(inputs.source)) is None:
        return
    table = data.rows.table
    debatable = [name for name, kind in table.schema.left_out.items() if kind in DEBATABLE_KINDS]
    if not debatable:
        return
    columns = dict(zip(data.variables, data.rows.dense.T, strict=True))
    columns |= {name: table.column(name) for name in debatable}
    offered = [name for name in table.schema.source_columns if name in columns]
    labels = _variable_labels(inputs.claim) if data.named else None
    named = {offered[place] for place in look_up(labels or (), offered) if place is not None}
    for choice in (named, set(offered), *({*data.variables, name} for name in debatable if len(debatable) > 1)):
        if added := [name for name in debatable if name in choice]:
            names = [name for name in offered if name in choice]
            cells = np.column_stack([columns[name] for name in names])
            source = with_other_cells(data, inputs.claim, cells, names if data.named else None)
            note = f"{MORE_COLUMNS.cause} Make sure that you meant to include {listing(added)}."
            yield Noted(replace(inputs, source=source), note)


def _variable_labels(claim: Claim) -> Sequence[str] | None:
    if claim.loadings is not None and claim.loadings.rows:
        return claim.loadings.rows
    return next((piece.columns for piece in (claim.matrix, claim.mean, claim.sd) if piece is not None), None)


@replays(UNWEIGHTED, stages.ROW_WEIGHTS, slow=True)
def _unweighted(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    data = copyable_data(inputs.source)
    if data is not None and data.is_weighted:
        yield replace(inputs, source=without_weights(data, inputs.claim))
