"""Dataframes and other typed columns as tables, and results as dataframes."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, InputError
from truepca.tables.arrays import epsilon_of, first_inexact, may_be_inexact, open_sparse
from truepca.tables.columns import FLOAT, Columns
from truepca.tables.identifiers import numbering
from truepca.tables.memory import MemoryTable, side_by_side
from truepca.tables.names import find, unique
from truepca.tables.numerals import Convention, Numerals, too_large
from truepca.tables.request import Request
from truepca.tables.roles import HEAD_ROWS, Facts, assign, confirm
from truepca.tables.weights import checked


class FrameTable(MemoryTable):
    """Typed columns. Numbers stay where they are; only text that spells numbers is converted."""

    def __init__(self, columns: Columns, request: Request, name: str = "the data", *, named: bool = True) -> None:
        self.name, self.named, self.library, self.n_rows = name, named, columns.library, columns.n_rows
        self._columns, self._options = columns, request.options
        self._parsed: dict[int, Floats] = {}
        names, renamed = unique(columns.names)
        facts = self._facts = Facts(name, names, named, columns.n_rows)
        facts.level = (lambda j: numbering(self._numbers(j)[: self.n_rows])) if named else None
        facts.head = (lambda j: columns.objects(j, slice(HEAD_ROWS))) if columns.index is None else None
        self._examine()
        roles = assign(facts, request)
        self._check_integers(roles.variables)
        confirm(facts, roles, request)
        self._label = roles.label
        self.label_name = (
            columns.index_name if columns.index is not None else None if roles.label is None else names[roles.label]
        )
        self.variables = tuple([names[j] for j in roles.variables])
        self.others = tuple(names[j] for j in sorted(set(range(len(names))).difference(roles.variables)))
        self.notices = renamed + roles.notices
        self.cells = self._cells(roles.variables, request)
        spacing = {dtype: epsilon_of(FLOAT if isinstance(dtype, str) else dtype) for dtype in set(columns.types)}
        self.epsilon = np.array([spacing[columns.types[j]] for j in roles.variables])
        if request.weights is not None:
            given = request.weights if roles.weight is None else self._numbers(roles.weight)
            self.weights = checked(given, self.n_rows, self.place)

    def _examine(self) -> None:
        for j, kind in enumerate(self._columns.types):
            if isinstance(kind, str):
                self._facts.kinds[j] = kind
                if kind == "text":
                    self._read_text(j)

    def _read_text(self, j: int) -> None:
        texts = ["" if cell is None else str(cell) for cell in self._columns.objects(j)]
        numerals = Numerals(Convention(None))
        self._parsed[j] = values = numerals.read(texts, [j], range(len(texts)))[:, 0]
        numbers = int(np.count_nonzero(~np.isnan(values)))
        del self._facts.kinds[j]
        if kind := numerals.tallies[j].kind(numbers):
            self._facts.kinds[j] = kind
        if fault := numerals.tallies[j].fault(numbers, self.place):
            self._facts.faults[j] = fault

    def _check_integers(self, variables: Sequence[int]) -> None:
        for j in variables:
            dtype = self._columns.types[j]
            if (
                not isinstance(dtype, str)
                and may_be_inexact(dtype)
                and (found := first_inexact(self._columns.integers(j)))
            ):
                self._facts.faults[j] = too_large(found[2], self.place(found[0]))

    def _numbers(self, j: int) -> NDArray[Any]:
        return self._parsed[j] if j in self._parsed else self._columns.numbers(j)

    def _cells(self, variables: list[int], request: Request) -> Cells:
        strips: list[Cells] = []
        for parsed, run in groupby(variables, self._parsed.__contains__):
            strips += [self._parsed[j][:, None] for j in run] if parsed else self._columns.strips(list(run))
        return side_by_side(strips, self.n_rows)

    def labels(self) -> Sequence[Any] | None:
        if self._label is not None:
            return self._columns.objects(self._label, slice(self.n_rows))
        return None if self._columns.index is None else self._columns.index[: self.n_rows]

    def column(self, name: str) -> NDArray[Any]:
        (j,) = find([name], self._facts.names, self.name)
        if j in self._facts.kinds or j in self._facts.faults:
            return np.fromiter(self._columns.objects(j, slice(self.n_rows)), object)
        return self._numbers(j)[: self.n_rows].astype(np.float64)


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
    columns = {name: _one_type(v) if getattr(v, "dtype", None) == object else v for name, v in columns.items()}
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
