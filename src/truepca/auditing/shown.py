"""A claimed piece laid out as the replays are, and how far a replay misses it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.base import Floats, Mask
from truepca.claims.claim import Mark

TWO_DECIMALS = 0.005  # the tolerance of a number whose trailing zeros were probably left off


@dataclass(frozen=True, eq=False)
class Shown:
    """Variables in the source's order and components in columns; a list is 1-D.

    An entry that is not `given` is 0, with a tolerance that admits whatever it may stand for.
    """

    name: str
    values: Floats
    tolerance: Floats
    given: Mask
    rows: Sequence[str]  # for a list, its entries' names
    columns: Sequence[str] = ()
    marks: frozenset[Mark] = frozenset()
    reordered: bool = False  # written in another order than the source's

    @property
    def k(self) -> int:
        """The number of components."""
        return int(self.values.shape[-1])

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.given))

    @cached_property
    def bounded(self) -> Bounded:
        """The numbers that the piece may have been rounded from."""
        return Bounded(self.values, self.tolerance)

    @cached_property
    def as_source(self) -> Bounded:
        """The same, but the whole numbers of a textbook problem are exact, and its 0.6 is 0.60."""
        most = 0.0 if "whole" in self.marks else TWO_DECIMALS if self._set_by_hand else np.inf
        return Bounded(self.values, np.where(self.given, np.minimum(self.tolerance, most), self.tolerance))

    @property
    def _set_by_hand(self) -> bool:
        """Whether these are the correlations, or the exactly unit loadings, of two or three variables."""
        if self.name not in ("matrix", "loadings") or len(self.values) > 3:
            return False
        ones = self.values.diagonal() if self.name == "matrix" else np.square(self.values).sum(axis=0)
        return bool(np.all(np.abs(ones - 1) < 1e-12))

    @cached_property
    def as_written(self) -> Bounded:
        """For someone who went on from their rounded numbers."""
        return Bounded(self.values, np.where(self.given, 1e-12 * np.abs(self.values), self.tolerance))

    @cached_property
    def leeway(self) -> Floats:
        """The tolerance with a last digit off by 2, where there are enough digits for that to be a small thing."""
        enough = np.abs(self.values).max() >= 39 * self.tolerance
        return np.where(self.given & enough & ("whole" not in self.marks), 5 * self.tolerance, self.tolerance)

    @cached_property
    def rounded(self) -> bool:
        """Whether it shows fewer digits than a float holds, with some to spare."""
        return bool(self.tolerance[self.given].max() > 1e-13 * np.abs(self.values).max())

    @cached_property
    def loosely(self) -> Bounded:
        """The numbers with all that may be forgiven: a last digit, and the arithmetic of their type."""
        arithmetic = (1e-5 if "single" in self.marks else 1e-9) * np.abs(self.values).max()
        return Bounded(self.values, np.where(self.given & ("whole" in self.marks), 0, self.leeway) + arithmetic)

    @cached_property
    def variances(self) -> Bounded:
        """What a list over the components, or scaled loadings, say of the eigenvalues, up to a common factor."""
        values = self.bounded
        match self.name:
            case "loadings":
                return values.squares()
            case "sdev":
                return values * values
            case "cumulative":
                return values - Bounded.of([0.0]).then(values[np.arange(-1, self.k - 1)])
        return values

    @cached_property
    def orthonormal(self) -> bool:
        return bool((self.loosely.T @ self.loosely).near(Bounded.of(np.eye(self.k))).all())

    def place(self, index: tuple[int, ...]) -> str:
        return ", ".join(names[i] for names, i in zip((self.rows, self.columns), index, strict=False))

    def misfit(self, expected: Bounded) -> Misfit:
        error = np.abs(self.values - expected.value)
        allowed = 1.000001 * self.tolerance + expected.slack  # a number may be rounded either way from a half
        return Misfit(self, expected, error, allowed, ~(error <= allowed))

    def signs(self, expected: Bounded) -> tuple[Floats, Mask]:
        """Per column, the sign that leaves at most one entry wrong, or else fits better; and whether it is sure."""
        allowed = self.leeway + expected.slack
        plus = (np.abs(self.values - expected.value) > allowed).sum(axis=0)
        minus = (np.abs(self.values + expected.value) > allowed).sum(axis=0)
        lean = np.where((self.values * expected.value).sum(axis=0) < 0, -1.0, 1.0)
        sure = plus != minus
        return np.where(sure & (np.minimum(plus, minus) <= 1), np.sign(minus - plus), lean), sure


@dataclass(frozen=True, eq=False)
class Misfit:
    shown: Shown
    expected: Bounded
    error: Floats
    allowed: Floats
    off: Mask

    @cached_property
    def n_off(self) -> int:
        return int(np.count_nonzero(self.off))

    @cached_property
    def far(self) -> Mask:
        """Off by more than a slip in the last digit."""
        return self.off & ~(self.error <= self.shown.leeway)

    @cached_property
    def n_far(self) -> int:
        return int(np.count_nonzero(self.far))

    @cached_property
    def excess(self) -> Floats:
        """Each error as a multiple of what is allowed."""
        return np.nan_to_num(self.error / np.maximum(self.allowed, 1e-300))

    def worst(self, most: int = 1) -> list[tuple[int, ...]]:
        flat = np.argsort(-self.excess, axis=None, kind="stable")[:most]
        return [tuple(map(int, np.unravel_index(i, self.error.shape))) for i in flat]

    def decimals(self, index: tuple[int, ...]) -> int:
        """The decimals that the entry shows; for an exact or very long one, enough to see the difference."""
        error, size = self.error[index], max(abs(self.expected.value[index]), abs(self.shown.values[index]))
        own = -np.log10(max(2 * self.shown.tolerance[index], 1e-300))
        enough = max(3 - np.log10(size or 1), 1 - np.log10(error) if error > self.allowed[index] else 0)
        return int(max(0, np.ceil(enough) if own > enough + 4 else np.round(own)))
