"""A table in parts. A pass sends a function to each part, and only summaries come back, merged in a tree."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import Any, TypeVar

import numpy as np
from dask.base import compute
from dask.delayed import Delayed, delayed
from numpy.typing import NDArray

from truepca.base import Floats, InputError
from truepca.linalg.gaps import InfinityError
from truepca.tables import weights as weighting
from truepca.tables.choices import ColumnChoice
from truepca.tables.distributed.parts import Part, Reading, Report, merged
from truepca.tables.files.origin import File
from truepca.tables.schema import Schema
from truepca.tables.table import Block, Table

T = TypeVar("T")

BRANCHES = 8  # summaries that meet at each node of the tree


class RemoteTable(Table):
    """Unless `lengths` are given, the first `fold` counts the parts, and in that pass each of them starts at 0."""

    remote = True

    def __init__(
        self,
        schema: Schema,
        request: ColumnChoice,
        sources: Sequence[Any],
        *,
        lengths: Sequence[int] | None = None,
        unabridged: Callable[[], Sequence[Any]] | None = None,
        files: Sequence[File] = (),
    ) -> None:
        """`facts` are the first part's attributes. `unabridged` gives sources with all columns, if these lack some."""
        self.schema = replace(schema, n_rows=sum(lengths or ()), frequencies=request.frequencies)
        self._sources, self._unabridged, self._files = sources, unabridged or partial(list, sources), files
        self._lengths = None if lengths is None else tuple(lengths)
        self._told = self.notices
        named = isinstance(request.weights, str)
        self._reading = Reading(self.variables, request.weights if named else None, self.label_name, request.options)
        self.given_weights: Floats | None = None
        if request.weights is not None and not named:
            self.settle()
            self.given_weights = weighting.checked(compute(request.weights)[0], self.n_rows, self.place)

    def _parts(self) -> Iterator[Part]:
        for file in self._files:
            file.check_unchanged()
        edges = [0, *accumulate(self._lengths or [0] * len(self._sources))]
        for i, source in enumerate(self._sources):
            yield Part(
                source,
                i + 1,
                edges[i],
                None if self.given_weights is None else self.given_weights[edges[i] : edges[i + 1]],
            )

    def _on_each(self, work: Callable[[Part], Any], parts: Iterator[Part] | None = None) -> list[Delayed]:
        task = delayed(partial(_on_part, work), name="truepca-part")
        return [task(*part) for part in parts or self._parts()]

    def settle(self) -> None:
        if self._lengths is None:
            self.fold(lambda block: 0, max)

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        level = self._on_each(partial(self._reading.fold, summarize, merge))
        node = delayed(partial(merged, merge), name="truepca-merge")
        while len(level) > 1:
            level = [node(*level[i : i + BRANCHES]) for i in range(0, len(level), BRANCHES)]
        try:
            report: Report[T] = level[0].compute()
        except InfinityError:
            if self._lengths is not None:
                raise
            self.settle()  # so that the same error comes again with its row's true position
            return self.fold(summarize, merge)
        return self._settle(report)

    def _settle(self, report: Report[T]) -> T:
        if self._lengths not in (None, report.lengths):
            raise InputError(f"The rows of {self.name} changed between two passes. Persist or save them first.")
        if report.summary is None:
            raise InputError(f"There are no rows in {self.name}.")
        self._lengths, notices = report.lengths, (*self._told, *report.notices)
        self.schema = replace(self.schema, n_rows=sum(report.lengths), epsilon=report.epsilon, notices=notices)
        weighting.check_all(self.n_rows, report.weighty, self.n_rows)
        return report.summary

    def map_blocks(self, convert: Callable[[Block], Floats], width: int, *, whole: bool) -> Any:
        """A lazy array of each block's result. `whole` says that the result has a row for every row."""
        import dask.array as da

        lengths = self._lengths if whole and self._lengths else [np.nan] * len(self._sources)
        chunks = self._on_each(partial(self._reading.convert, convert, width))
        return da.concatenate(
            [
                da.from_delayed(chunk, (n, width), meta=np.empty((0, 0)))
                for chunk, n in zip(chunks, lengths, strict=True)
            ]
        )

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        """The rows come to this machine, one part at a time."""
        self.settle()
        for part in self._parts():
            here = part.source.compute() if isinstance(part.source, Delayed) else part.source
            yield from self._reading.blocks(part._replace(source=here), labels)

    def labels(self) -> Sequence[Any] | None:
        if self.label_name is None:
            return None
        return list(chain.from_iterable(compute(*self._on_each(self._reading.labels))))

    def column(self, name: str) -> NDArray[Any]:
        parts = (Part(source, i + 1, 0, None) for i, source in enumerate(self._unabridged()))
        return np.concatenate(compute(*self._on_each(partial(self._reading.column, name), parts)))

    def place(self, row: int) -> str:
        if not self._files or self._lengths is None:
            return super().place(row)
        starts = [0, *accumulate(self._lengths[:-1])]
        i = bisect_right(starts, row) - 1
        return f"{super().place(row - starts[i])} of {self._files[i].name}"


def _on_part(work: Callable[[Part], T], *fields: Any) -> T:
    return work(Part(*fields))
