"""Passes over one file, or over several that hold the same columns."""

from collections.abc import Iterator, Sequence
from functools import partial

from truepca.base import InputError, Notice, count
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.source import Chunk, Scan, Source
from truepca.tables.files.survey import Survey
from truepca.tables.names import quoted, unique
from truepca.tables.tally import Numerals
from truepca.tables.totals import Summaries, kept_notice, summary_notice


class Reader:
    def __init__(self, sources: Sequence[Source], request: ColumnChoice) -> None:
        self.sources, self._request = sources, request
        first = sources[0]
        self.name = (
            first.file.name if len(sources) == 1 else f"{first.file.name} and {count(len(sources) - 1, 'more file')}"
        )
        self.names, self.renamed = unique(first.names)
        self.convention = first.convention
        self._orders = [self._order(source) for source in sources]
        self.kinds: dict[int, str] = {}
        self.epsilons: dict[int, float] = {}  # the coarsest, where the files differ
        for source, order in zip(sources, self._orders, strict=True):
            ours = {own: j for j, own in enumerate(order or ())}
            declared = source.declared
            self.kinds |= {ours.get(own, own): kind for own, kind in {**source.kinds, **declared.kinds}.items()}
            for own, epsilon in {**source.epsilons, **declared.epsilons}.items():
                j = ours.get(own, own)
                self.epsilons[j] = max(epsilon, self.epsilons.get(j, 0))
        self._starts = [0] * len(sources)  # where each file begins in the table, as far as has been seen
        self.skipped: dict[int, list[int]] = {}  # the rows of totals, in each file that has any
        self.about_totals: dict[int, list[Notice]] = {}

    def _order(self, source: Source) -> list[int] | None:
        """Where a file keeps each of the table's columns, if not in the same place."""
        names = unique(source.names)[0]
        if names == self.names:
            return None
        if differing := sorted(set(names) ^ set(self.names)):
            raise InputError(
                f"{source.file.name} and {self.sources[0].file.name} differ in the columns {quoted(differing)}. "
                "Files that are read together must have the same columns."
            )
        return [names.index(name) for name in self.names]

    def numerals(self) -> Numerals:
        return Numerals(self.convention, self._request.options.na)

    def chunks(
        self, columns: Sequence[int], *, written: Sequence[int] = (), survey: Survey | None = None
    ) -> Iterator[tuple[int, Chunk, float]]:
        """Each chunk, with the position of its first row and the fraction of all files that has been read."""
        numerals = survey.numerals if survey else self.numerals()
        size, read, start = sum(source.file.size for source in self.sources), 0, 0
        for k, (source, order) in enumerate(zip(self.sources, self._orders, strict=True)):
            self._starts[k] = start
            own, as_written = ([order[j] for j in some] if order else some for some in (columns, written))
            judged = not self._request.like and k not in self.skipped
            source.file.check_unchanged()
            for chunk in source.chunks(Scan(own, columns, numerals, start, self.skipped.get(k, ()), as_written)):
                done = (read + min(chunk.done, 1.0) * source.file.size) / size
                if self._request.progress:
                    self._request.progress(done)
                if len(chunk.numbers):
                    if survey:
                        survey.add(chunk, summaries=judged)
                    yield start, chunk, done
                    start += len(chunk.numbers)
            source.file.check_unchanged()
            read += source.file.size
            if survey and judged:
                self._end_file(k, survey.end_file())

    def _end_file(self, k: int, summaries: Summaries) -> None:
        place = partial(self._place, k)
        self.about_totals[k] = [kept_notice(place(row), label) for row, label in summaries.doubtful.items()]
        if summaries.found:
            self.about_totals[k].insert(0, summary_notice(summaries.found, place))
            self.skipped[k] = sorted(summaries.found)

    def place(self, row: int) -> str:
        k = max(k for k, start in enumerate(self._starts) if start <= row and (start or not k))
        row -= self._starts[k]
        for skipped in self.skipped.get(k, ()):
            row += skipped <= row
        return self._place(k, row)

    def _place(self, k: int, row: int) -> str:
        within = self.sources[k].place(row)
        return within if len(self.sources) == 1 else f"{within} of {self.sources[k].file.name}"

    def describe(self) -> list[str]:
        return list(dict.fromkeys(phrase for source in self.sources for phrase in source.describe()))[:12]
