"""A matrix whose names and labels are kept beside it, as a table. No column of one is ever guessed away."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.tables.arrays import as_compressed, epsilon_of
from truepca.tables.choices import ColumnChoice
from truepca.tables.column_facts import ColumnFacts
from truepca.tables.gap_codes import choose_codes
from truepca.tables.guesses.missing_codes import without_codes
from truepca.tables.names import find, label_texts, made_up, unique
from truepca.tables.roles import assign, confirm, schema_for
from truepca.tables.schema import Kind
from truepca.tables.table import Block, Table, is_sparse
from truepca.tables.weights import checked


@dataclass(frozen=True, kw_only=True)
class LabeledMatrix:
    """A labeled matrix is dense or sparse numbers that can be read in runs of rows, with what is known about them."""

    name: str
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    read: Callable[[], Iterator[Any]]  # It yields the runs of rows, of which there is one unless the matrix streams.
    streams: bool = False
    sparse: bool = False  # of one that streams
    names: Sequence[str] | None = None
    read_labels: Callable[[], Sequence[Any] | None] | None = None
    index: Any = None  # the pandas index of the rows
    set_aside: Mapping[int, Kind] = field(default_factory=dict)  # columns that are variables only if asked for


class MatrixTable(Table):
    """A matrix table holds the chosen columns of a labeled matrix, or reads them again for each pass."""

    def __init__(self, matrix: LabeledMatrix, request: ColumnChoice, **schema_fields: Any) -> None:
        self._matrix = matrix
        n_rows, width = matrix.shape
        self._names, renamed = unique(made_up(width) if matrix.names is None else matrix.names)
        facts = ColumnFacts(matrix.name, self._names, matrix.names is not None, n_rows, declared=dict(matrix.set_aside))
        roles = assign(facts, request)
        confirm(facts, roles, request)
        self._chosen = roles.variables
        codes, _ = choose_codes([self._names[j] for j in self._chosen], (), None, request)
        epsilon = np.full(len(self._chosen), epsilon_of(matrix.dtype))
        notices = (*schema_fields.pop("notices", ()), *renamed, *roles.notices)
        self.schema = schema_for(facts, roles, request, epsilon, notices=notices, missing_codes=codes, **schema_fields)
        self._weights = None
        if request.weights is not None:
            given = request.weights if roles.weight is None else self.column(request.weights)
            self._weights = checked(given, n_rows, self.place, request.frequencies)
        if not matrix.streams:
            self.cells, self.weights = self._variables_of(self._whole), self._weights

    @cached_property
    def _whole(self) -> Any:
        (whole,) = self._matrix.read()
        return whole

    @property
    def sparse(self) -> bool:
        return self._matrix.sparse if self._matrix.streams else super().sparse

    def _variables_of(self, rows: Any) -> Any:
        rows = as_compressed(rows) if is_sparse(rows) else rows
        if self.variables != self._names:
            rows = rows[:, self._chosen]
        return without_codes(rows, self.variables, self.schema.missing_codes)

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        if self.cells is not None:
            yield self._whole_block(labels)
            return
        start, all_labels = 0, self.labels() if labels else None
        for rows in self._matrix.read():
            span = slice(start, start + rows.shape[0])
            weights = None if self._weights is None else self._weights[span]
            texts = None if all_labels is None else label_texts(all_labels[span])
            yield Block(start, self._variables_of(rows), weights, texts)
            start = span.stop

    def labels(self) -> Sequence[Any] | None:
        return self._labels

    @cached_property
    def _labels(self) -> Sequence[Any] | None:
        return None if self._matrix.read_labels is None else self._matrix.read_labels()

    def index(self) -> Any:
        return self._matrix.index

    def column(self, name: str) -> NDArray[Any]:
        place = find([name], self._names, self.name)
        parts = [rows[:, place] for rows in (self._matrix.read() if self._matrix.streams else [self._whole])]
        return np.concatenate([part.toarray() if is_sparse(part) else part for part in parts]).astype(float).ravel()
