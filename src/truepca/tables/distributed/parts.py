"""What a worker does with one part of a table: an array's chunk, a dataframe's partition, or a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from truepca.base import Floats, InputError, Notice
from truepca.tables.choices import ReadOptions
from truepca.tables.memory import label_texts
from truepca.tables.opening import open_like, open_table
from truepca.tables.table import Block, Table
from truepca.tables.weights import as_weights, check_each

T = TypeVar("T")


class Part(NamedTuple):
    source: Any  # a path, or a chunk or partition: delayed until it reaches a worker
    number: int  # counted from 1
    start: int  # 0 until the parts have been counted
    weights: Floats | None  # when they were given apart from the table


@dataclass(frozen=True)
class Report(Generic[T]):
    """What travels up the tree for a run of parts."""

    summary: T | None  # None without rows
    lengths: tuple[int, ...]
    epsilon: Floats
    notices: tuple[Notice, ...]
    weighty: bool  # some weight is positive


def merged(merge: Callable[[T, T], T], *reports: Report[T]) -> Report[T]:
    summary = None
    for report in reports:
        if report.summary is not None:
            summary = report.summary if summary is None else merge(summary, report.summary)
    return Report(
        summary,
        tuple(length for report in reports for length in report.lengths),
        np.max([report.epsilon for report in reports], axis=0),
        tuple(notice for report in reports for notice in report.notices),
        any(report.weighty for report in reports),
    )


@dataclass(frozen=True)
class Reading:
    """How every part is read, so that all agree on the columns."""

    variables: tuple[str, ...]
    weight: str | None
    label_name: str | None
    options: ReadOptions

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T], part: Part) -> Report[T]:
        with self._opened(part) as table:
            if table is None:
                return Report(None, (0,), np.zeros(len(self.variables)), (), False)
            weights = self._weights(table, part)
            summary = table.fold(lambda block: summarize(_placed(block, part.start, weights)), merge)
        totals = tuple(notice for notice in table.notices if notice.code == "total-row")
        return Report(summary, (table.n_rows,), table.epsilon, totals, weights is None or bool(weights.any()))

    def blocks(self, part: Part, labels: bool = False) -> Iterator[Block]:
        with self._opened(part) as table:
            if table is not None:
                weights = self._weights(table, part)
                texts = label_texts(self._labels(table)) if labels and self.label_name is not None else None
                yield from (_placed(block, part.start, weights, texts) for block in table.blocks())

    def convert(self, convert: Callable[[Block], Floats], width: int, part: Part) -> Floats:
        return np.concatenate([np.empty((0, width)), *map(convert, self.blocks(part))])

    def labels(self, part: Part) -> Sequence[Any]:
        with self._opened(part) as table:
            return [] if table is None else self._labels(table)

    def column(self, name: str, part: Part) -> Any:
        with self._opened(part) as table:
            return np.empty(0) if table is None else table.column(name)

    @contextmanager
    def _opened(self, part: Part) -> Iterator[Table | None]:
        """The part as a table, or None if it has no rows. A refusal says which part it is about."""
        source = part.source
        if isinstance(source, Path):
            yield self._file(source)
            return
        try:
            if not source.shape[0]:
                yield None
            elif hasattr(source, "columns"):
                yield open_like(source, self.variables, named=True, options=self.options)
            else:
                yield open_table(source.toarray() if hasattr(source, "toarray") else source, columns=self.variables)
        except InputError as error:
            raise InputError(f"In partition {part.number:,}: {error}") from None

    def _file(self, path: Path) -> Table:
        try:
            return open_table(path, columns=self.variables, options=self.options)
        except InputError:  # one file of many may have an empty column, as new rows may; any other fault recurs
            return open_like(path, self.variables, named=True, options=self.options)

    def _weights(self, table: Table, part: Part) -> Floats | None:
        if self.weight is None:
            return part.weights
        weights = as_weights(table.column(self.weight))
        check_each(weights, lambda row: f"{table.place(row)} of {table.name}")
        return weights

    def _labels(self, table: Table) -> Sequence[Any]:
        own = table.labels() if table.label_name == self.label_name else None
        return table.column(self.label_name or "").tolist() if own is None else own


def _placed(block: Block, start: int, weights: Floats | None, labels: Sequence[str] | None = None) -> Block:
    span = slice(block.start, block.start + block.cells.shape[0])
    return replace(
        block,
        start=start + block.start,
        weights=None if weights is None else weights[span],
        labels=labels and labels[span],
    )
