"""A source that can say what matrix any preparation of its variables gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.sources.rows import Rows
from truepca.auditing.sources.spectrum import Spectrum
from truepca.base import Floats, Ints, Notice
from truepca.claims.printed.precision import DOUBLE


@dataclass(frozen=True, eq=False)
class Preparation:
    """How raw rows become Z: (X − center)/unit. Either is None where the source does not give it."""

    center: Bounded | None
    unit: Bounded | None
    power: int  # of the standard deviation in `unit`: 0 for covariance PCA, 1 for correlation PCA
    custom: Callable[[Floats, Ints], Floats] | None = None  # from rows and their ordinals, in place of the formula

    def __call__(self, raw: Bounded, ordinals: Ints) -> Bounded:
        if self.custom is not None:
            return Bounded.of(self.custom(raw.value, ordinals))
        assert self.center is not None and self.unit is not None
        return (raw - self.center) / self.unit


@dataclass(eq=False, kw_only=True)
class Sample:
    """Variables known by one matrix of theirs: the covariances of the columns divided by `base`."""

    variables: tuple[str, ...]
    named: bool
    covariance: Bounded | None  # None without a source, or where it would be too large
    standardized: bool  # whether `base` is `sd`, and not 1
    n: int | None = None
    mean: Bounded | None = None
    sd: Bounded | None = None
    rows: Rows | None = None
    scales: tuple[bool, ...] = (True, False)  # the analyses that can be replayed; True is correlation PCA
    exact: bool = False  # set by hand, as in a textbook
    pairs: Spectrum | None = None  # the claim's own, where it has only itself to be checked against
    epsilon: float = DOUBLE  # of the arithmetic behind the claim
    notices: tuple[Notice, ...] = ()
    _spectra: dict[Preparation, Spectrum | None] = field(default_factory=dict, init=False)
    _passes: dict[Preparation, Bounded] = field(default_factory=dict, init=False)  # matrices that took a pass to find

    @property
    def p(self) -> int:
        return len(self.variables)

    @property
    def independent(self) -> bool:
        return self.pairs is None

    @property
    def c(self) -> float:
        """n/(n − 1), or 1 where n is not known."""
        return 1.0 if self.n is None else self.n / (self.n - 1)

    @cached_property
    def plain(self) -> dict[bool, Preparation]:
        """The right preparation for each analysis."""
        sd = self.sd
        if sd is not None and not sd.value.all():  # a constant column is left as it is
            sd = Bounded(np.where(sd.value > 0, sd.value, 1), sd.slack)
        return {True: Preparation(self.mean, sd, 1), False: Preparation(self.mean, Bounded.of(np.ones(self.p)), 0)}

    def offset(self, preparation: Preparation) -> Bounded | None:
        """The mean of the prepared rows, or None where they are centered."""
        center, unit = preparation.center, preparation.unit
        if center is self.mean or self.mean is None or center is None or unit is None:
            return None
        offset = (self.mean - center) / unit
        return offset if self.rows is None else Bounded.of(offset.value)

    def rescaling(self, preparation: Preparation) -> Bounded | None:
        """base/unit, or None where that is 1."""
        base = self.plain[self.standardized].unit
        return None if base is preparation.unit or base is None or preparation.unit is None else base / preparation.unit

    def matrix(self, preparation: Preparation) -> Bounded | None:
        """ZᵀZ/(n − 1): the covariances rescaled, plus n/(n − 1) times the outer product of Z's mean."""
        if self.covariance is None:
            return None
        if preparation.custom is not None and self.rows is not None:
            if preparation not in self._passes:
                prepared = (preparation.custom(raw, ordinals) for ordinals, raw in self.rows.chunks())
                self._passes[preparation] = Bounded.of(sum(z.T @ z for z in prepared) / (len(self.rows) - 1))
            return self._passes[preparation]
        matrix, factor, offset = self.covariance, self.rescaling(preparation), self.offset(preparation)
        if factor is not None:
            matrix = matrix * factor * factor[:, None]
            if preparation is self.plain[True]:
                np.fill_diagonal(matrix.slack, 0)  # a variance divided by itself is 1, however it was rounded
        return matrix if offset is None else matrix + offset * offset[:, None] * self.c

    def spectrum(self, preparation: Preparation) -> Spectrum | None:
        if preparation not in self._spectra:
            self._spectra[preparation] = self._decompose(preparation)
        return self._spectra[preparation]

    def _decompose(self, preparation: Preparation) -> Spectrum | None:
        matrix = self.matrix(preparation)
        return self.pairs if matrix is None else self.decompose(matrix, preparation)

    def decompose(self, matrix: Bounded, preparation: Preparation) -> Spectrum | None:
        if not np.isfinite(matrix.value).all():
            return None
        return Spectrum.of(matrix, self.noise(float(np.linalg.norm(matrix.value)), preparation))

    def times(self, preparation: Preparation, vectors: Floats) -> Floats | None:
        """The matrix times these vectors."""
        matrix = self.matrix(preparation)
        return None if matrix is None else matrix.value @ vectors

    def cancellation(self, preparation: Preparation) -> float:
        """How far the matrix moves when the means are removed only after XᵀX is formed."""
        if self.mean is None or preparation.unit is None:
            return 0.0
        return 32 * self.epsilon * float((self.mean / preparation.unit).squares().value)

    def noise(self, size: float, preparation: Preparation) -> float:
        """What sound arithmetic may do to a matrix of this norm. Cancellation is sound while half the digits hold."""
        return 64 * self.epsilon * size + min(self.cancellation(preparation), self.epsilon**0.5 * size)
