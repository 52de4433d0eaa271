"""The first part of a table suggests its columns' roles and codes, until a survey of all the parts decides them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truepca.base import Floats
from truepca.tables.choices import ColumnChoice
from truepca.tables.column_facts import ColumnFacts
from truepca.tables.files.stream import FileTable
from truepca.tables.frame_table import FrameTable
from truepca.tables.gap_codes import choose_codes
from truepca.tables.guesses.column_headings import Hint, hint_of
from truepca.tables.guesses.labeled_rows import LABEL_COLUMNS
from truepca.tables.guesses.value_summary import ValueSummary
from truepca.tables.numerals import EXACT
from truepca.tables.roles import assign, categorical, confirm, schema_for
from truepca.tables.schema import Kind, Schema
from truepca.tables.table import Table

_BY_NAME = (Hint.ROW_NAMES, Hint.IDENTIFIER, Hint.DATE)  # the headings whose guesses later rows will not overturn
_OF_THE_SOURCE = ("read-as", "repeated-names")  # the notices that hold for the whole if they hold for a part


@dataclass(frozen=True)
class FirstPart:
    """A first part is what was learned from opening it, without its rows."""

    schema: Schema
    facts: ColumnFacts | None = None  # None for an array, about which nothing is guessed
    candidates: Sequence[int] = ()  # the columns that are variables, or may be once all rows have been seen
    weight: str | None = None  # the column by which a file says that it is weighted

    @classmethod
    def of(cls, table: Table, request: ColumnChoice) -> "FirstPart":
        """Return what a part shows once it has been opened."""
        if not isinstance(table, FrameTable | FileTable):
            return cls(table.schema)
        roles, facts = table.roles, table.facts
        assert facts.head is not None
        needed = [*categorical(facts, roles.unasked), *roles.nominal, roles.label]
        heads = {j: facts.head(j) for j in needed if j is not None}
        guesses = {j: kind for j, kind in roles.unasked.items() if j not in facts.kinds}
        open_questions = [j for j in guesses if _may_be_overturned(facts, j)]
        settled = {j: kind for j, kind in guesses.items() if j not in open_questions}
        # The survey sees only the codes of nominal columns.
        settled |= {j: Kind.CATEGORY for j in roles.nominal if j not in facts.kinds}
        kept = replace(facts, declared=facts.declared | settled, head=_Heads(heads))
        candidates = roles.variables if request.columns is not None else sorted(roles.variables + open_questions)
        return cls(table.schema, kept, candidates, None if roles.weight is None else facts.names[roles.weight])

    def labeling(self, *, for_totals: bool) -> list[str]:
        """Return the column that labels the rows, and if asked those in which a row may call itself a total."""
        if self.facts is None:
            return []
        names = self.facts.names
        texts = [names[j] for j, kind in self.facts.kinds.items() if for_totals and kind in (Kind.TEXT, Kind.CATEGORY)]
        return texts[:LABEL_COLUMNS] + [name for name in names if name == self.schema.label_name]

    def followed(self) -> list[int]:
        """Return which of the candidates are in order so far, counted among themselves."""
        values = None if self.facts is None else self.facts.values
        ordered = set() if values is None else {values.columns[i] for i in values.orders}
        return [i for i, j in enumerate(self.candidates) if j in ordered]

    def whole_schema(self, values: ValueSummary, epsilon: Floats, request: ColumnChoice) -> Schema:
        """Return the schema that the candidates' values in all the parts lead to. `epsilon` is the candidates'."""
        assert self.facts is not None
        facts = replace(self.facts, n_rows=values.n_rows)
        if request.columns is None:
            facts.values, facts.kinds = values, facts.kinds | dict.fromkeys(values.empty_columns(), Kind.EMPTY)
        roles = assign(facts, request)
        roles = roles._replace(variables=[j for j in roles.variables if j in self.candidates])
        confirm(facts, roles, request)
        variables = [facts.names[j] for j in roles.variables]
        codes, about_codes = choose_codes(variables, roles.variables, values, request, roles.nominal)
        place = {j: i for i, j in enumerate(self.candidates)}
        first = self.schema
        return schema_for(
            facts,
            roles,
            request,
            np.array([epsilon[place[j]] for j in roles.variables]),
            name=first.name,
            notices=(*(one for one in first.notices if one.code in _OF_THE_SOURCE), *roles.notices, *about_codes),
            missing_codes=codes,
            library=first.library,
            **({"label_name": first.label_name} if roles.label is None else {}),
        )


def _may_be_overturned(facts: ColumnFacts, j: int) -> bool:
    """Return whether a numeric column was left out for its values, and could be read as a variable."""
    if facts.values is None or j in facts.declared or j == facts.weight or hint_of(facts.names[j]) in _BY_NAME:
        return False
    return bool(facts.values.extremes.reach[facts.values.columns.index(j)] < EXACT)


@dataclass(frozen=True)
class _Heads:
    """Heads are the first cells of the label and of the categories. No other column can then take the label's place."""

    cells: dict[int, Sequence[Any]]

    def __call__(self, j: int) -> Sequence[Any]:
        return self.cells.get(j, [None])
