"""A table in files. Its columns' roles are guessed from the first chunk, and stand only once all rows agree."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, InputError, Notice
from truepca.linalg.threads import one_blas_thread
from truepca.tables import weights as weighting
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.reader import Reader
from truepca.tables.files.source import Source
from truepca.tables.files.survey import Survey
from truepca.tables.memory import ALL, label_texts
from truepca.tables.names import find
from truepca.tables.numerals import MISSING
from truepca.tables.roles import Facts, assign, confirm
from truepca.tables.table import Block, Table

T = TypeVar("T")

SMALL = 2**21  # cells: a table up to this size is kept in memory
READ_BOUND = 1000  # columns: with fewer, reading a block takes longer than its arithmetic


class FileTable(Table):
    def __init__(self, sources: Sequence[Source], request: ColumnChoice) -> None:
        self._reader, self._request = Reader(sources, request), request
        self._named = sources[0].named
        given = request.weights
        self._given_weights = None if given is None or isinstance(given, str) else weighting.as_weights(given)
        self._by_name = request.columns is not None and (not request.like or (request.named and self._named))
        self._settled = False
        self._all: Floats | None = None  # every column, when the table is kept in memory
        self._kept: dict[int, list[Any]] = {}  # the cells of its label column
        while not (self._settled or self._start()):
            pass

    def _start(self) -> bool:
        """Read the first chunk, and the rest too if the table is small or wide. True if it is left to stream."""
        width = len(self._reader.names)
        self._head = survey = Survey(range(width), self._reader.numerals())
        before, loaded = self._state(), []
        for start, chunk, done in self._reader.chunks(survey.columns, survey=survey):
            if not start:
                self._adopt(self._facts(survey), survey)
                self.schema = replace(self.schema, n_rows=round(len(chunk.numbers) / max(done, 1e-9)))
                if done < 1 and self.n_rows * width > SMALL and self.n_rows > 2 * len(self.variables):
                    return True
                self._check_fits(width)
                self._kept = {j: [] for j in [self._roles.label] if j is not None}
            loaded.append(chunk.numbers)
            for j, cells in self._kept.items():
                cells += chunk.cells(j, ALL)
        if not loaded:
            raise InputError(f"{self._reader.name} has a header but no rows of data.")
        if self._state() == before:
            self._settle(survey)
            self._all = _stacked(loaded)
            block = self._block(0, self._all, survey.position)
            self.cells, self.weights = block.cells, block.weights
            self._check_weights([block])
            self._settled = True
        return False

    def _check_fits(self, width: int) -> None:
        if (needed := 8 * self.n_rows * width) > 2**30:
            from truepca.linalg.routes import memory_limit

            if needed > (limit := 0.8 * memory_limit()):
                raise InputError(
                    f"{self.name} is too wide to stream, and holding it takes about {needed / 1e9:,.0f} GB. About "
                    f"{int(limit / 8 / width):,} of its rows would fit. Choose fewer columns, or save it as .npy, "
                    "which is read from the disk."
                )

    def _state(self) -> tuple[object, ...]:
        """What a pass takes for granted. If it learns otherwise, it must be made again."""
        return self._reader.convention.mark, len(self._reader.skipped)

    def _facts(self, survey: Survey) -> Facts:
        head, first = self._head, self._reader.sources[0]
        facts = Facts(
            self._reader.name, self._reader.names, self._named, survey.n_rows, head=head.head, index=first.index
        )
        facts.level = lambda j: (survey if j in survey.position else head).level(j)
        head.fill(facts)
        facts.kinds = {j: kind for j, kind in facts.kinds.items() if j not in survey.position}
        survey.fill(facts)
        facts.kinds |= self._reader.kinds
        headless = [j for j in survey.columns if j and not first.names[j]]
        facts.strays = [j for j in headless if 2 * survey.count(j) < survey.n_rows]
        return facts

    def _adopt(self, facts: Facts, survey: Survey) -> None:
        self._roles = roles = assign(facts, self._request)
        totals = [notice for notices in self._reader.about_totals.values() for notice in notices]
        notices = (*self._how_read(survey), *self._reader.renamed, *roles.notices, *totals[:6])
        stored = self._reader.epsilons
        epsilon = np.array([stored[j] if j in stored else survey.epsilon(j) for j in roles.variables])
        self.schema = roles.schema(facts, self._request, epsilon, notices=notices)

    def _how_read(self, survey: Survey) -> list[Notice]:
        phrases = self._reader.describe() + survey.numerals.describe(self._roles.variables)
        return [Notice("read-as", f"Read {self._reader.name} with {'; '.join(phrases)}.")] if phrases else []

    def _settle(self, survey: Survey) -> None:
        """After a whole pass: take the roles that all rows agree on, or refuse."""
        facts = self._facts(survey)
        self._adopt(facts, survey)
        for j in self._used():
            if j in survey.numerals.tallies and (fault := survey.numerals.fault(j, survey.count(j), self.place)):
                facts.faults[j] = fault
                break
        confirm(facts, self._roles, self._request)

    def _used(self) -> list[int]:
        roles = self._roles
        return roles.variables if roles.weight is None else [*roles.variables, roles.weight]

    def _block(self, start: int, numbers: Floats, position: dict[int, int], labels: list[str] | None = None) -> Block:
        chosen, weight = [position[j] for j in self._roles.variables], self._roles.weight
        weights = None if weight is None else numbers[:, position[weight]].copy()
        if self._given_weights is not None:
            weights = np.zeros(len(numbers))  # too few weights are refused once the rows have been counted
            given = self._given_weights[start : start + len(numbers)]
            weights[: len(given)] = given
        together = chosen == list(range(chosen[0], chosen[-1] + 1))
        return Block(start, numbers[:, chosen[0] : chosen[-1] + 1] if together else numbers[:, chosen], weights, labels)

    def _check_weights(self, telling: list[Block]) -> None:
        """Given the blocks that decide it: one with a positive weight, and the first with a bad one."""
        found = [(block.start, block.weights) for block in telling if block.weights is not None]
        if self._request.weights is not None:
            n_weights = self.n_rows if self._given_weights is None else len(self._given_weights)
            weighting.check_all(n_weights, any(weights.any() for _, weights in found), self.n_rows)
        for start, weights in found:
            weighting.check_each(weights, self.place, start)

    def _surveyed(self, labels: bool = False) -> Iterator[Block]:
        """A pass under the guessed roles. It settles the table if they hold, and otherwise corrects them."""
        variables, before = self._roles.variables, self._state()
        columns = self._with_label() if self._by_name else range(len(self._reader.names))
        survey = Survey(columns, self._reader.numerals())
        telling: dict[bool, Block] = {}
        for block in self._blocks(columns, labels, survey):
            if block.weights is not None and block.weights.any():
                telling.setdefault(weighting.are_usable(block.weights), block)
            if False not in telling:
                yield block
        self._head = self._head if self._by_name else survey  # the earlier one may hold rows of totals
        if self._state() == before:
            self._settle(survey)
            if self._roles.variables == variables:
                self._check_weights(list(telling.values()))
                self._settled = True

    def _with_label(self) -> list[int]:
        return list(dict.fromkeys(self._used() + [j for j in [self._roles.label] if j is not None]))

    def _blocks(self, columns: Sequence[int], labels: bool, survey: Survey | None = None) -> Iterator[Block]:
        position, label = {j: i for i, j in enumerate(columns)}, self._roles.label if labels else None
        chunks = self._reader.chunks(columns, written=[] if label is None else [label], survey=survey)
        # Reading keeps the cores busy, and BLAS threads that wait for one would slow each small product a hundredfold.
        with one_blas_thread() if len(self.variables) < READ_BOUND else nullcontext():
            for start, chunk, _ in chunks:
                texts = None if label is None else label_texts(chunk.cells(position[label], ALL))
                if self._roles.variables:
                    yield self._block(start, chunk.numbers, position, texts)

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        while not self._settled:
            summaries: list[T] = []
            for block in self._surveyed():
                summary = summarize(block)
                summaries = [merge(summaries[0], summary) if summaries else summary]
            if self._settled:
                return summaries[0]
        return super().fold(summarize, merge)

    def settle(self) -> None:
        while not self._settled:
            for _ in self._surveyed():
                pass

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        if self.cells is not None:
            found = self.labels() if labels else None
            yield Block(0, self.cells, self.weights, None if found is None else label_texts(found))
        elif not self._settled and self._request.like and self._by_name and self._reader.convention.known:
            yield from self._surveyed(labels)  # nothing is a guess, so the rows need not wait for a first pass
        else:
            self.settle()
            yield from self._blocks(self._with_label() if labels else self._used(), labels)

    def labels(self) -> Sequence[Any] | None:
        self.settle()
        return None if self._roles.label is None else self._as_written(self._roles.label)

    def _as_written(self, j: int) -> list[Any]:
        if j not in self._kept or self.cells is None:
            chunks = self._reader.chunks([j], written=[j])
            self._kept = {j: [cell for _, chunk, _ in chunks for cell in chunk.cells(0, ALL)]}
        return self._kept[j]

    def column(self, name: str) -> NDArray[Any]:
        self.settle()
        (j,) = find([name], self._reader.names, self.name)
        survey = Survey([j], self._reader.numerals())
        if self._all is not None:
            values, survey = self._all[:, j].copy(), self._head
        else:
            values = np.concatenate([chunk.numbers[:, 0] for _, chunk, _ in self._reader.chunks([j], survey=survey)])
        tally = survey.numerals.tallies.get(j)
        if j in self._reader.kinds or (tally and (tally.words or tally.inexact)):
            gaps = MISSING.union(self._request.options.na) - {"None"}
            return np.fromiter((None if isinstance(c, str) and c in gaps else c for c in self._as_written(j)), object)
        return values

    def place(self, row: int) -> str:
        return self._reader.place(row)


def _stacked(chunks: list[Floats]) -> Floats:
    """One array, letting each chunk go as soon as it is copied."""
    if len(chunks) == 1:
        return chunks.pop()
    stop = sum(map(len, chunks))
    whole = np.empty((stop, chunks[0].shape[1]))
    while chunks:
        chunk = chunks.pop()
        whole[stop - len(chunk) : stop] = chunk
        stop -= len(chunk)
    return whole
