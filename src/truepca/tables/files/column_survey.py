"""What one pass over a file learns about its columns, in memory that does not grow with its length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from truepca.tables.files.source import Chunk
from truepca.tables.guesses import labeled_rows
from truepca.tables.guesses.totals import FoundTotals, TotalFinder
from truepca.tables.guesses.value_summary import GLANCE, HEAD_ROWS, ValueSummary, summarize_values
from truepca.tables.numerals import EXACT
from truepca.tables.schema import Kind
from truepca.tables.tally import Numerals


class ColumnSurvey:
    """A column survey counts each column's numbers and words, summarizes its values, and watches for totals."""

    def __init__(self, columns: Sequence[int], numerals: Numerals) -> None:
        self.columns, self.numerals = columns, numerals
        self.position = {j: i for i, j in enumerate(columns)}
        self.n_rows = 0
        self.values: ValueSummary | None = None
        self._counts = np.zeros(len(columns))  # of numbers
        self._whole = np.ones(len(columns), bool)
        self._first: Chunk | None = None
        self._totals, self._rows_in_file = TotalFinder(), 0
        self._reads_labels = False  # True once any row has called itself a total

    def add(self, chunk: Chunk, *, seek_totals: bool) -> None:
        """Take the next rows."""
        numbers, before = chunk.numbers, self.values
        self._first = self._first or chunk
        self.n_rows += len(numbers)
        sums = labeled_rows.column_sums(numbers)
        self._counts += sums[1]
        for part in (numbers[:GLANCE], numbers[GLANCE:]):  # A column that shows a fraction is not looked at again.
            live = np.flatnonzero(self._whole)
            some = part if len(live) == len(self._whole) else part[:, live]
            self._whole[live] = ~(np.floor(some) < some).any(axis=0)
        self.values = summarize_values(numbers, self.columns) if before is None else before.extended(numbers)
        if seek_totals:
            self._totals.add(self._labeled_rows(chunk, sums, self.values, before))
            self._rows_in_file += len(numbers)

    def _labeled_rows(
        self, chunk: Chunk, sums: Any, now: ValueSummary, before: ValueSummary | None
    ) -> labeled_rows.LabeledRows:
        numbers, most = chunk.numbers, labeled_rows.LABEL_COLUMNS
        wordy = sorted(self.position[j] for j, tally in self.numerals.tallies.items() if tally.words)
        columns = sorted({*wordy[:most], *np.flatnonzero(self._counts == 0)[:most].tolist()})

        def texts(rows: slice) -> list[list[Any]]:
            return [chunk.cells(i, rows) for i in columns]

        if columns and not self._reads_labels:
            usual = now.usual_reach if before is None else before.extremes.reach
            outstanding = labeled_rows.outstanding_rows(numbers, now.extremes.reach, usual)
            watched = max(labeled_rows.WATCHED - self._rows_in_file, 0)
            self._reads_labels = labeled_rows.may_have_totals(texts, len(numbers), outstanding, watched=watched)
        if self._reads_labels:
            return labeled_rows.collect_labeled_rows(numbers, texts)
        return labeled_rows.no_labeled_rows(numbers, sums)

    def end_file(self) -> FoundTotals:
        """Return the totals of the file that has just ended. Each file is judged by itself."""
        finder, self._totals, self._rows_in_file = self._totals, TotalFinder(), 0
        return finder.finish()

    def head(self, j: int) -> list[Any]:
        """Return a column's first cells as they were written."""
        return self._first.cells(self.position[j], slice(HEAD_ROWS)) if self._first else []

    def count(self, j: int) -> int:
        """Return how many numbers a column has."""
        return int(self._counts[self.position[j]])

    def is_whole(self, j: int) -> bool:
        return bool(self._whole[self.position[j]])

    def epsilon(self, j: int) -> float:
        """Return the relative spacing of a column of text. Whole numbers are read exactly, unless they are huge."""
        huge = self._first is None or abs(self._first.numbers[0, self.position[j]]) >= EXACT
        return 0.0 if self.is_whole(j) and not huge else float(np.finfo(float).eps)

    def kinds(self) -> dict[int, Kind]:
        """Return the kinds of the columns that are not numeric."""
        kinds = {self.columns[i]: Kind.EMPTY for i in np.flatnonzero(self._counts == 0).tolist()}
        for j, tally in self.numerals.tallies.items():
            if tally.words:
                kinds.pop(j, None)
                if kind := tally.kind(self.count(j), whole=self.is_whole(j)):
                    kinds[j] = kind
        return kinds
