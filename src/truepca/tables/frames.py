"""Dataframes and other typed columns as tables, and results as dataframes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, Notice
from truepca.tables.arrays import epsilon_of, first_inexact, may_be_inexact, without_marks
from truepca.tables.choices import ColumnChoice
from truepca.tables.columns import FLOAT, Columns
from truepca.tables.identifiers import WHOLE, numbering
from truepca.tables.memory import ALL, MemoryTable, label_texts, side_by_side
from truepca.tables.names import find, unique
from truepca.tables.numerals import TRUTHS, DecimalMark, is_word, kind_of_words
from truepca.tables.roles import HEAD_ROWS, Facts, Roles, assign, confirm
from truepca.tables.tally import Numerals, too_large
from truepca.tables.totals import Summaries, column_totals, kept_notice, label_kind, summary_notice
from truepca.tables.weights import checked

_SAMPLE = 200  # cells from the top of a column of text, and as many from the rest


class FrameTable(MemoryTable):
    """Typed columns. Numbers stay where they are; only text that spells numbers is converted."""

    def __init__(self, columns: Columns, request: ColumnChoice, name: str = "the data", *, named: bool = True) -> None:
        self._name, self._named, self._n_rows = name, named, columns.n_rows
        self._columns = columns
        self._names, renamed = unique(columns.names)
        roles = self._read(request)
        summary = self._cut_totals(request)
        if self._n_rows < columns.n_rows:
            roles = self._read(request)
        confirm(self._facts, roles, request)
        self._label = roles.label
        if request.options.na:
            self.cells = without_marks(self.cells, request.options.na, name)
        spacing = {dtype: epsilon_of(FLOAT if isinstance(dtype, str) else dtype) for dtype in set(columns.types)}
        epsilon = np.array([spacing[columns.types[j]] for j in roles.variables])
        notices = renamed + roles.notices + summary
        self.schema = roles.schema(self._facts, request, epsilon, notices=notices, library=columns.library)
        if columns.index is not None:
            self.schema = replace(self.schema, label_name=columns.index_name)
        if request.weights is not None:
            given = request.weights if roles.weight is None else self._numbers(roles.weight)
            self.weights = checked(given, self._n_rows, self.place)

    def _read(self, request: ColumnChoice) -> Roles:
        """Learn what the first `n_rows` rows hold, and set `cells` for the roles that follow."""
        columns = self._columns
        self._parsed: dict[int, Floats] = {}
        self._facts = facts = Facts(self._name, self._names, self._named, self._n_rows, index=columns.saved_index)
        facts.level = self._level if self._named else None
        facts.head = self._head if columns.index is None else None
        facts.kinds = {j: kind for j, kind in enumerate(columns.types) if isinstance(kind, str)}
        for j in [j for j, kind in facts.kinds.items() if kind == "text"]:
            self._sample_text(j, request)
        roles = assign(facts, request)
        for j in facts.kinds.keys() & {*roles.variables, roles.weight} - self._parsed.keys():
            if facts.kinds[j] in ("text", "category"):  # asked for by name
                self._read_text(j, request)
        self.cells = self._cells([j for j in roles.variables if j not in facts.kinds])
        if self._named and request.columns is None and (empty := self._empty(roles.variables)):
            facts.kinds |= dict.fromkeys(empty, "empty")
            roles = assign(facts, request)
            self.cells = self._cells([j for j in roles.variables if j not in facts.kinds])
        self._check_integers(roles.variables)
        return roles

    def _level(self, j: int) -> int:
        return numbering(self._numbers(j))

    def _head(self, j: int) -> list[Any]:
        return self._columns.objects(j, slice(min(HEAD_ROWS, self._n_rows)))

    def _sample_text(self, j: int, request: ColumnChoice) -> None:
        """Most text is plainly words, and need not be read to its end."""
        sample = self._columns.objects(j, slice(min(_SAMPLE, self._n_rows)))
        if self._n_rows > _SAMPLE:
            sample += self._columns.objects(j, slice(_SAMPLE, self._n_rows, self._n_rows // _SAMPLE))
        different = set(sample) if set(map(type, sample)) == {str} else set(map(_spelled, sample)) - {""}
        if any(isinstance(cell, complex) for cell in sample[:_SAMPLE]):
            self._facts.kinds[j] = "complex"
        elif (
            self._named
            and different
            and all(is_word(cell) and cell.lower() not in TRUTHS for cell in map(str.strip, different))
        ):
            self._facts.kinds[j] = kind_of_words(different)
        else:
            self._read_text(j, request)

    def _read_text(self, j: int, request: ColumnChoice) -> None:
        numerals = Numerals(DecimalMark(request.options.decimal), request.options.na)
        texts = list(map(_spelled, self._columns.objects(j, slice(self._n_rows))))
        self._parsed[j] = numerals.read(texts, [j], range(len(texts)))[:, 0]
        numbers = int(np.count_nonzero(~np.isnan(self._parsed[j])))
        kind = numerals.tallies[j].kind(numbers, whole=self._level(j) >= WHOLE)
        # An array's column is left out only if there is not one number in it.
        if not kind or (numbers and not self._named):
            del self._facts.kinds[j]
        else:
            self._facts.kinds[j] = kind
        if fault := numerals.fault(j, numbers, self.place):
            self._facts.faults[j] = fault

    def _empty(self, variables: list[int]) -> list[int]:
        if not self._n_rows or len(variables) != self.cells.shape[1] or hasattr(self.cells, "nnz"):
            return []
        suspects = np.flatnonzero(np.isnan(self.cells[:1, :])).tolist()
        pieces = [slice(0, 64), ALL]  # the first usually settles it
        return [variables[i] for i in suspects if all(np.isnan(self.cells[rows, i : i + 1]).all() for rows in pieces)]

    def _check_integers(self, variables: Sequence[int]) -> None:
        types = self._columns.types
        risky = {dtype for dtype in set(types) if not isinstance(dtype, str) and may_be_inexact(dtype)}
        suspects = [j for j in variables if types[j] in risky] if risky else []
        # Gaps or mixed types have rounded `cells` already, but where it is small enough, nothing was lost.
        if isinstance(self.cells, np.ndarray) and suspects:
            extremes = [extreme.reduce(self.cells, axis=None, initial=0) for extreme in (np.fmin, np.fmax)]
            suspects = suspects if max(-float(extremes[0]), extremes[1]) >= 2**53 else []
        for j in suspects:
            if found := first_inexact(self._columns.integers(j)):
                self._facts.faults[j] = too_large(found[2], self.place(found[0]))

    def _cut_totals(self, request: ColumnChoice) -> tuple[Notice, ...]:
        """Leave out the last rows if they are totals. The check is a pass, so the last one must call itself one."""
        n = self._n_rows
        if request.like or not self._named or n < 3 or hasattr(self.cells, "nnz"):
            return ()
        if not any(label_kind(cells[0]) for cells in self._texts(n - 1, slice(0, 1))):
            return ()
        summaries = Summaries(self.cells.shape[1])
        for top in range(0, n, 4096):
            numbers = self.cells[top : top + 4096, :]
            summaries.add(numbers, column_totals(numbers), partial(self._texts, top))
        summaries.finish()
        found, cut = summaries.found, {}
        while self._n_rows - 1 in found:
            self._n_rows -= 1
            cut[self._n_rows] = found.pop(self._n_rows)
        why = "a total among the other rows of a dataframe"
        kept = [kept_notice(self.place(row), found[row], why) for row in sorted(found)[:1]]
        return (summary_notice(cut, self.place), *kept) if cut else tuple(kept)

    def _texts(self, top: int, rows: slice) -> list[list[Any]]:
        """The index and the first columns of text, in some rows counted from `top`."""
        columns, rows = self._columns, slice(top + rows.start, top + rows.stop)
        texts = [j for j, kind in enumerate(columns.types[:100]) if isinstance(kind, str)][:3]
        index = [] if columns.index is None else [label_texts(columns.index[rows])]
        return index + [columns.objects(j, rows) for j in texts]

    def _numbers(self, j: int) -> NDArray[Any]:
        return self._parsed[j] if j in self._parsed else self._columns.numbers(j)[: self._n_rows]

    def _cells(self, variables: list[int]) -> Cells:
        if variables and (matrix := self._columns.sparse(variables)) is not None:
            return cast("Cells", matrix)
        strips: list[Cells] = []
        for parsed, run in groupby(variables, self._parsed.__contains__):
            some = list(run)
            strips += [self._parsed[j][:, None] for j in some] if parsed else self._columns.strips(some)
        return side_by_side(strips, self._n_rows)

    def labels(self) -> Sequence[Any] | None:
        if self._label is not None:
            return self._columns.objects(self._label, slice(self._n_rows))
        return None if self._columns.index is None else self._columns.index[: self._n_rows]

    def column(self, name: str) -> NDArray[Any]:
        (j,) = find([name], self._names, self.name)
        if self._facts.kinds.get(j, "empty") != "empty" or j in self._facts.faults:
            return np.fromiter(self._columns.objects(j, slice(self._n_rows)), object)
        return self._numbers(j).astype(np.float64)


def _spelled(cell: Any) -> str:
    """A Python value as text that reads back as the same number."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell is np.ma.masked:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    # With an exponent, 1.234 cannot pass for a thousand beside text that has decimal commas.
    return f"{float(cell):.17e}" if isinstance(cell, float | np.floating | Fraction) else str(cell)


def make_frame(
    library: str, columns: Mapping[str, Any], labels: Sequence[Any] | None = None, label_name: str = ""
) -> Any:
    """A frame of `library`. The labels become the pandas index, or elsewhere a first column."""
    if library == "pandas":
        import pandas as pd

        index = labels if labels is None or isinstance(labels, pd.Index) else pd.Index(labels, name=label_name or None)
        return pd.DataFrame(dict(columns), index=index)
    if labels is not None:
        heading = label_name or "label"
        while heading in columns:
            heading += "_"
        columns = {heading: _one_type(labels), **columns}
    columns = {name: _one_type(v) if isinstance(v, np.ndarray) else v for name, v in columns.items()}
    if library == "pyarrow":
        import pyarrow as pa

        return pa.table(columns)
    import polars as pl

    return pl.DataFrame(columns)


def _one_type(values: Any) -> Any:
    """Polars and Arrow hold one type in a column, so mixed values become text."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    cells = list(values)
    mixed = len(set(map(type, cells)) - {type(None)}) > 1
    return [None if cell is None else str(cell) for cell in cells] if mixed else cells
