"""What one pass over a file learns about its columns, in memory that does not grow with its length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from truepca.tables.files.source import Chunk
from truepca.tables.identifiers import WHOLE, Numbering
from truepca.tables.numerals import EXACT
from truepca.tables.roles import HEAD_ROWS, Facts
from truepca.tables.tally import Numerals
from truepca.tables.totals import Summaries, column_totals


class Survey:
    def __init__(self, columns: Sequence[int], numerals: Numerals) -> None:
        self.columns, self.numerals = columns, numerals
        self.position = {j: i for i, j in enumerate(columns)}
        self.n_rows = 0
        self.counts = np.zeros(len(columns))  # of numbers
        self.numbering = Numbering(len(columns))
        self.first: Chunk | None = None
        self._summaries = Summaries(len(columns))  # of the file being read

    def add(self, chunk: Chunk, *, summaries: bool) -> None:
        self.first = self.first or chunk
        self.n_rows += len(chunk.numbers)
        totals = column_totals(chunk.numbers)
        self.counts += totals[1]
        self.numbering.add(chunk.numbers)
        if summaries:
            wordy = sorted(self.position[j] for j, tally in self.numerals.tallies.items() if tally.words)
            texts = sorted({*wordy[:3], *np.flatnonzero(self.counts == 0)[:3].tolist()})
            self._summaries.add(chunk.numbers, totals, lambda rows: [chunk.cells(i, rows) for i in texts])

    def end_file(self) -> Summaries:
        summaries, self._summaries = self._summaries, Summaries(len(self.columns))
        summaries.finish()
        return summaries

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
                if kind := tally.kind(self.count(j), whole=self.level(j) >= WHOLE):
                    facts.kinds[j] = kind
