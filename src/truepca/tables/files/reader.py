"""Passes over one file, or over several that hold the same columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from truepca.base import InputError, Notice, count
from truepca.tables.categories import Coded, category_name, coded
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.column_survey import ColumnSurvey
from truepca.tables.files.source import Chunk, Scan, Source
from truepca.tables.guesses.totals import FoundTotals
from truepca.tables.names import quoted, unique
from truepca.tables.schema import Declared, Kind, source_row
from truepca.tables.tally import Numerals

MOST_PHRASES = 12  # about how the files were read, however many files there are
MOST_NOTICES = 6  # about their totals


class FileReader:
    """A file reader joins sources into one run of chunks, and leaves out the totals that earlier passes found."""

    def __init__(self, sources: Sequence[Source], request: ColumnChoice) -> None:
        self.sources, self._request = sources, request
        first = sources[0]
        self.name = name_of_files(first.file.name, len(sources))
        self.names, self.renamed = unique(first.names)
        self.decimal = first.decimal
        self._orders = [self._order(source) for source in sources]
        self.declared = self._declared()
        self._starts = [0] * len(sources)  # where each file begins in the table, as far as has been seen
        self.skipped: dict[int, list[int]] = {}  # the rows of totals, in each file that has any
        self._about_totals: dict[int, tuple[Notice, ...]] = {}

    def _order(self, source: Source) -> list[int] | None:
        """Return where a file keeps each of the table's columns, or None if it keeps them in the same places."""
        names = unique(source.names)[0]
        if names == self.names:
            return None
        if differing := sorted(set(names) ^ set(self.names)):
            raise InputError(
                f"{source.file.name} and {self.sources[0].file.name} differ in the columns {quoted(differing)}. "
                "Files that are read together must have the same columns."
            )
        return [names.index(name) for name in self.names]

    def _declared(self) -> Declared:
        """Return what the files say about their columns. Where their precisions differ, the coarsest holds."""
        kinds: dict[int, Kind] = {}
        epsilons: dict[int, float] = {}
        for source, order in zip(self.sources, self._orders, strict=True):
            ours = {own: j for j, own in enumerate(order or ())}
            kinds |= {ours.get(own, own): kind for own, kind in source.declared.kinds.items()}
            for own, epsilon in source.declared.epsilons.items():
                j = ours.get(own, own)
                epsilons[j] = max(epsilon, epsilons.get(j, 0))
        notices = tuple(dict.fromkeys(notice for source in self.sources for notice in source.declared.notices))
        marks = [mark for source in self.sources for mark in source.declared.missing_marks]
        return replace(self.sources[0].declared, kinds=kinds, epsilons=epsilons, notices=notices, missing_marks=marks)

    def coded(self, chunk: Chunk, i: int, j: int) -> Coded:
        """Return a chunk's i-th column, which is the table's j-th, as categories."""
        marks = () if self.sources[0].has_nulls else self.numerals().text_gaps
        gaps = set(map(category_name, [*marks, *self._request.options.na]))
        return coded(chunk.factorized(i), gaps, self.declared.value_labels.get(j))

    def numerals(self) -> Numerals:
        """Return a reader of numbers for one pass."""
        return Numerals(self.decimal, [*self._request.options.na, *self.declared.missing_marks])

    def chunks(
        self,
        columns: Sequence[int],
        *,
        written: Sequence[int] = (),
        survey: ColumnSurvey | None = None,
        seek_totals: bool = True,
    ) -> Iterator[tuple[int, Chunk, float]]:
        """Yield each chunk, with the position of its first row and the fraction of all files that has been read."""
        numerals = survey.numerals if survey else self.numerals()
        size, read, start = sum(source.file.size for source in self.sources), 0, 0
        for k, (source, order) in enumerate(zip(self.sources, self._orders, strict=True)):
            self._starts[k] = start
            own, as_written = ([order[j] for j in some] if order else some for some in (columns, written))
            seek = seek_totals and k not in self.skipped and not self._request.options.keep_totals
            source.file.check_unchanged()
            for chunk in source.chunks(Scan(own, columns, numerals, start, self.skipped.get(k, ()), as_written)):
                done = (read + min(chunk.done, 1.0) * source.file.size) / size
                if self._request.progress:
                    self._request.progress(done)
                if len(chunk.numbers):
                    if survey:
                        survey.add(chunk, seek_totals=seek)
                    yield start, chunk, done
                    start += len(chunk.numbers)
            source.file.check_unchanged()
            read += source.file.size
            if survey and seek:
                self._note_totals(k, survey.end_file())

    def _note_totals(self, k: int, totals: FoundTotals) -> None:
        drop = self._request.drop_totals
        self._about_totals[k] = totals.notices(partial(self._place_in_file, k), left_out=drop)
        if totals.clear and drop:
            self.skipped[k] = sorted(totals.clear)

    def about_totals(self) -> tuple[Notice, ...]:
        return tuple(islice((notice for notices in self._about_totals.values() for notice in notices), MOST_NOTICES))

    def total_rows(self) -> tuple[int, ...]:
        """Return the positions of the rows that are left out, counted through all the files."""
        rows: list[int] = []
        for k, skipped in sorted(self.skipped.items()):
            start = self._starts[k] + len(rows)
            rows += [start + row for row in skipped]
        return tuple(rows)

    def place(self, row: int) -> str:
        """Return where the user finds the table's row at this position."""
        k = max(k for k, start in enumerate(self._starts) if start <= row and (start or not k))
        return self._place_in_file(k, source_row(row - self._starts[k], self.skipped.get(k, ())))

    def _place_in_file(self, k: int, row: int) -> str:
        within = self.sources[k].place(row)
        return within if len(self.sources) == 1 else f"{within} of {self.sources[k].file.name}"

    def describe(self) -> list[str]:
        """Return what was unusual about the files, as phrases that follow 'Read the file with'."""
        return list(dict.fromkeys(phrase for source in self.sources for phrase in source.describe()))[:MOST_PHRASES]


def name_of_files(first: str, how_many: int) -> str:
    """Return what messages call several files, given the name of the first."""
    return first if how_many == 1 else f"{first} and {count(how_many - 1, 'more file')}"
