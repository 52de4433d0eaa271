"""What one pass over a file learns about its columns, in memory that does not grow with its length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from truepca.tables.files.source import Chunk
from truepca.tables.identifiers import WHOLE, Numbering
from truepca.tables.numerals import EXACT
from truepca.tables.roles import HEAD_ROWS, Facts
from truepca.tables.tally import Numerals
from truepca.tables.totals import column_totals, is_summary, summary_label


class Survey:
    def __init__(self, columns: Sequence[int], numerals: Numerals) -> None:
        self.columns, self.numerals = columns, numerals
        self.position = {j: i for i, j in enumerate(columns)}
        self.n_rows = 0
        self.counts = np.zeros(len(columns))  # of numbers
        self.numbering = Numbering(len(columns))
        self.first: Chunk | None = None
        self._last: Chunk | None = None
        self._file = np.zeros((2, len(columns)))  # the sums and counts of the file being read

    def add(self, chunk: Chunk) -> None:
        self.first, self._last = self.first or chunk, chunk
        self.n_rows += len(chunk.numbers)
        totals = column_totals(chunk.numbers)
        self.counts += totals[1]
        with np.errstate(invalid="ignore", over="ignore"):
            self._file += totals
        self.numbering.add(chunk.numbers)

    def end_file(self) -> tuple[list[str | None], int]:
        """The labels of a file's last rows from the end up, and how many of those rows only summarize the others."""
        last, self._last = self._last, None
        totals, self._file = self._file, np.zeros_like(self._file)
        if last is None:
            return [], 0
        texts = [i for i, j in enumerate(self.columns) if j in self.numerals.tallies or not self.counts[i]][:8]
        labels: list[str | None] = []
        found = 0
        for at in range(len(last.numbers))[:-5:-1]:
            label = summary_label([last.cells(i, slice(at, at + 1))[0] for i in texts])
            labels.append(label)
            with np.errstate(invalid="ignore", over="ignore"):
                totals = totals - column_totals(last.numbers[at : at + 1])
                found = len(labels) if is_summary(last.numbers[at], totals[0], totals[1], label) else found
            if label is None:
                break
        return labels, found

    def head(self, j: int) -> list[Any]:
        return self.first.cells(self.position[j], slice(HEAD_ROWS)) if self.first else []

    def count(self, j: int) -> int:
        return int(self.counts[self.position[j]])

    def level(self, j: int) -> int:
        return int(self.numbering.levels[self.position[j]])

    def epsilon(self, j: int) -> float:
        """Whole numbers are read exactly, unless they are huge."""
        exact = self.first and self.level(j) >= WHOLE and not abs(self.first.numbers[0, self.position[j]]) >= EXACT
        return 0.0 if exact else 2.0**-52

    def fill(self, facts: Facts) -> None:
        """Enter the kinds of the columns that are not numeric."""
        for i in np.flatnonzero(self.counts == 0).tolist():
            facts.kinds.setdefault(self.columns[i], "empty")
        for j, tally in self.numerals.tallies.items():
            if tally.words:
                facts.kinds.pop(j, None)
                if kind := tally.kind(self.count(j)):
                    facts.kinds[j] = kind
