"""The centered and scaled table Z as an operator: its products, with Z itself never formed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from truepca.base import Cells, Floats
from truepca.linalg import products
from truepca.linalg.threads import share
from truepca.linalg.tiles import ALL, Shifter, by_columns, cuts

T = TypeVar("T")
Strips = Iterator[tuple[slice, Floats]]


@dataclass(frozen=True)
class Centering:
    """A mean as the nearest float and, where it matters, what that float misses."""

    mean: Floats
    remainder: Floats | None = None


@dataclass(frozen=True)
class DenseOperator:
    """A = diag(root)·(cells − mean)·diag(factor), or with `transposed` its transpose.

    Every product runs over strips of A's rows, so a wide table takes the same code as a tall one.
    """

    cells: Cells
    centering: Centering
    factors: Floats  # per column; 0 leaves a column out
    root: Floats | None = None  # per row, √weight
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape[::-1] if self.transposed else self.cells.shape

    def strips(self, spans: Iterator[slice]) -> Strips:
        """Strips of A, but for `factor`, which is cheaper to apply to the small operand. The buffer is reused."""
        shifted, remainder = Shifter(self.cells, self.centering.mean), self.centering.remainder
        for span in spans:
            rows, columns = (ALL, span) if self.transposed else (span, ALL)
            z = shifted(rows, columns)
            if remainder is not None:
                z -= remainder[columns]
            if self.root is not None:
                z *= self.root[rows, None]
            yield span, z.T if self.transposed else z

    def spans(self, k: int = 1) -> list[slice]:
        """Strips for a product with k vectors: at least k rows, or reading the vectors would be the main cost."""
        length, width = self.shape
        # Strips that cut across the direction of memory need long runs to be read at full speed.
        least = max(120, min(2040, 600_000 // width)) if by_columns(self.cells) != self.transposed else 120
        return cuts(length, max(min(120_000 // width, 15_000), min(least, length // 32), min(k, 240)))

    def _share(self, work: Callable[[Strips], T], k: int) -> list[T]:
        return share(lambda spans: work(self.strips(spans)), self.spans(max(k, 1)), self.shape[0] * self.shape[1])

    def _folded(self, vectors: Floats) -> Floats:
        return (
            np.ascontiguousarray(vectors)
            if self.transposed
            else np.multiply(vectors, self.factors[:, None], order="C" if vectors.shape[1] <= 64 else "K")
        )

    def times(self, vectors: Floats) -> Floats:
        """A·V."""
        v = self._folded(vectors)
        out = np.empty((self.shape[0], v.shape[1]), order="F" if self.transposed else "C")

        def work(strips: Strips) -> None:
            for span, z in strips:
                products.thin(z, v, out[span])
                if self.transposed:
                    out[span] *= self.factors[span, None]

        self._share(work, v.shape[1])
        return out

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        """AᵀA·V. With `inner`, (AV)ᵀ(AV) is stacked below it: it keeps the digits that Vᵀ(AᵀAV) loses."""
        width, k = vectors.shape
        v = self._folded(vectors)

        def work(strips: Strips) -> Floats:
            out = np.zeros((width + k * inner, k))
            for span, z in strips:
                y = products.thin(z, v)
                if self.transposed:
                    y *= self.factors[span, None]
                if inner:
                    out[width:] += y.T @ y
                if self.transposed:
                    y *= self.factors[span, None]
                out[:width] += products.thin(z.T, y)
            return out

        out = products.total(self._share(work, k))
        if not self.transposed:
            out[:width] *= self.factors[:, None]
        return out

    def cross(self, single: bool = False) -> Floats:
        """AᵀA."""
        length, width = self.shape
        uniform = self.factors.min() == self.factors.max()

        def work(spans: Iterator[slice]) -> Floats:
            cross = products.CrossSum(width)
            for span, z in self.strips(spans):
                if not uniform:
                    z *= self.factors[span, None] if self.transposed else self.factors
                cross.add(z.astype(np.float32) if single else z)
            return cross.result()

        out = products.total(share(work, products.strips(length, width), products.threaded_cells(length, width)))
        out *= self.factors[0] ** 2 if uniform else 1
        return out
