"""What a worker does with one part of a table: an array's chunk, a dataframe's partition, or a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from truepca.base import Cells, Floats, InputError, Notice
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.containers import open_container
from truepca.tables.files.formats import open_file
from truepca.tables.files.origin import File
from truepca.tables.frame_table import FrameTable
from truepca.tables.guesses.labeled_rows import LabeledRows
from truepca.tables.guesses.missing_codes import without_codes
from truepca.tables.guesses.totals import TOTAL_NOTICES
from truepca.tables.guesses.value_summary import ValueSummary, summarize_values
from truepca.tables.memory import picked
from truepca.tables.names import label_texts, tidy_labels
from truepca.tables.schema import MissingCodes
from truepca.tables.table import Block, NoRowsError, Table, is_sparse
from truepca.tables.weights import as_weights, check_each

T = TypeVar("T")


class Part(NamedTuple):
    """A part is one task's share of a table."""

    source: Any  # a file, or a chunk or partition that is delayed until it reaches a worker
    number: int  # counted from 1
    start: int  # 0 until the parts have been counted
    weights: Floats | None  # when they were given apart from the table
    total_rows: Sequence[int]  # the rows of a partition that are left out. A file finds its own


class PartCount(NamedTuple):
    """A part count says how many rows a part gave, and which it left out as totals."""

    n_rows: int
    total_rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class PartsReport(Generic[T]):
    """A report is what travels up the tree for a run of parts. Without rows it has only their counts."""

    counts: tuple[PartCount, ...]
    summary: T | None = None
    epsilon: Floats | None = None  # of the columns that were read
    values: ValueSummary | None = None  # only from a survey
    labeled: LabeledRows | None = None  # only from a survey of partitions
    notices: tuple[Notice, ...] = ()
    any_weight: bool = False  # whether some row has a positive weight


def merge_reports(merge: Callable[[T, T], T], *reports: PartsReport[T]) -> PartsReport[T]:
    """Return one report for consecutive runs of parts."""
    return PartsReport(
        counts=tuple(count for report in reports for count in report.counts),
        summary=_merge_present(merge, [report.summary for report in reports]),
        epsilon=_merge_present(np.maximum, [report.epsilon for report in reports]),
        values=_merge_present(ValueSummary.merge, [report.values for report in reports]),
        labeled=_merge_present(LabeledRows.merge, [report.labeled for report in reports]),
        notices=tuple(notice for report in reports for notice in report.notices),
        any_weight=any(report.any_weight for report in reports),
    )


def _merge_present(merge: Callable[[T, T], T], items: Sequence[T | None]) -> T | None:
    merged = None
    for item in items:
        if item is not None:
            merged = item if merged is None else merge(merged, item)
    return merged


class SurveyPlan(NamedTuple):
    """A survey plan says what a pass is to learn about the columns that it reads, besides summarizing them."""

    positions: Sequence[int]  # of those columns in the source
    followed: Sequence[int]  # which of them may be in order, counted among themselves
    totals: bool  # whether partitions are searched for totals


@dataclass(frozen=True)
class PartReader:
    """A part reader says how every part is read, so that all agree on the columns and on the codes in them."""

    columns: tuple[str, ...]  # the variables, and during a survey any columns that may yet prove to be variables
    variables: tuple[str, ...]
    nominal: tuple[str, ...]
    codes: MissingCodes
    weight: str | None
    frequencies: bool
    label_name: str | None
    options: ReadOptions
    survey: SurveyPlan | None

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T], part: Part) -> PartsReport[T]:
        """Return the report of one part."""
        with self._opened(part) as table:
            if table is None:
                return PartsReport((PartCount(0),))
            weights = self._weights(table, part)

            def report(block: Block) -> PartsReport[T]:
                cells = block.cells if is_sparse(block.cells) else block.cells[:, :]  # It is read more than once.
                summary = summarize(self._finished(replace(block, cells=cells), part, weights))
                return PartsReport((), summary, values=self._values(cells))

            whole: PartsReport[T] = table.fold(report, partial(merge_reports, merge))
        labeled = None
        if self.survey and self.survey.totals and whole.values and isinstance(table, FrameTable):
            labeled = table.labeled_rows(table.cells, table.names_a_total(table.cells, whole.values))
        return replace(
            whole,
            counts=(PartCount(table.n_rows, table.schema.total_rows),),
            epsilon=table.schema.epsilon,
            labeled=labeled,
            notices=tuple(_about_file(notice, table) for notice in table.notices if notice.code in TOTAL_NOTICES),
            any_weight=weights is None or bool(weights.any()),
        )

    def _values(self, cells: Cells) -> ValueSummary | None:
        if self.survey is None or is_sparse(cells):
            return None
        return summarize_values(cells, self.survey.positions, self.survey.followed)

    def blocks(self, part: Part, labels: bool = False) -> Iterator[Block]:
        """Yield the blocks of one part."""
        with self._opened(part) as table:
            if table is not None:
                weights = self._weights(table, part)
                texts = label_texts(self._labels(table)) if labels and self.label_name is not None else None
                yield from (self._finished(block, part, weights, texts) for block in table.blocks())

    def convert(self, convert: Callable[[Block], Floats], width: int, part: Part) -> Floats:
        """Return the results of a part's blocks, one above the other."""
        return np.concatenate([np.empty((0, width)), *map(convert, self.blocks(part))])

    def labels(self, part: Part) -> Sequence[Any]:
        with self._opened(part) as table:
            return [] if table is None else self._labels(table)

    def index(self, part: Part) -> Any:
        """Return the pandas index of a partition's rows."""
        return part.source.index.delete(list(part.total_rows))

    def column(self, name: str, part: Part) -> Any:
        with self._opened(part) as table:
            return np.empty(0) if table is None else table.column(name)

    @contextmanager
    def _opened(self, part: Part) -> Iterator[Table | None]:
        """Yield the part as a table, or None if it has no rows. A refusal says which part it is about."""
        source = part.source
        request = ColumnChoice(self.columns, options=self.options, part=True, nominal=self.nominal or None)
        if isinstance(source, File):
            yield open_file_with_rows(source, request)
            return
        if part.total_rows:
            source = source.iloc[np.delete(np.arange(len(source)), part.total_rows)]
        try:
            yield open_container(source, request._replace(drop_totals=False)) if source.shape[0] else None
        except InputError as error:
            raise InputError(f"In partition {part.number:,}: {error}") from None

    def _finished(self, block: Block, part: Part, weights: Floats | None, labels: list[str] | None = None) -> Block:
        """Return a part's block as a block of the whole table."""
        cells, rows = block.cells, slice(block.start, block.start + block.cells.shape[0])
        if self.columns != self.variables:
            cells = picked(cells, [self.columns.index(name) for name in self.variables])
        return Block(
            part.start + block.start,
            without_codes(cells, self.variables, self.codes),
            None if weights is None else weights[rows],
            None if labels is None else labels[rows],
            {self.variables.index(self.columns[j]): names for j, names in block.categories.items()},
        )

    def _weights(self, table: Table, part: Part) -> Floats | None:
        if self.weight is None:
            return part.weights
        weights = as_weights(table.column(self.weight))
        check_each(weights, lambda row: f"{table.place(row)} of {table.name}", frequencies=self.frequencies)
        return weights

    def _labels(self, table: Table) -> Sequence[Any]:
        """Return a part's labels, though by itself it might have chosen another column for them, or none."""
        own = table.labels() if table.schema.label_name == self.label_name else None
        if own is not None:
            return own
        if not self.label_name and table.index() is not None:
            return list(table.index())
        return tidy_labels(table.column(self.label_name or "").tolist())


def open_file_with_rows(file: File, request: ColumnChoice) -> Table | None:
    """Return a file as a table, or None if it has a header and nothing else."""
    try:
        return open_file(file, request)
    except NoRowsError:
        return None


def _about_file(notice: Notice, table: Table) -> Notice:
    return replace(notice, message=f"In {table.name}: {notice.message}")
