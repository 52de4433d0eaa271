"""Numbers that carry a bound on their error through arithmetic, entry by entry."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from truepca.base import Floats

UNKNOWN = 1e60  # a slack that admits anything; unlike infinity, it can be multiplied by 0


@dataclass(slots=True, eq=False)
class Bounded:
    """The true numbers lie within `slack` of `value`. The two have one shape."""

    value: Floats
    slack: Floats
    __array_ufunc__ = None

    @classmethod
    def of(cls, value: Any, slack: Any = 0.0) -> Bounded:
        array = np.asarray(value, dtype=np.float64)
        return cls(array, np.zeros(array.shape) + slack)

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, key: Any) -> Bounded:
        return Bounded(self.value[key], self.slack[key])

    def __sub__(self, other: Bounded) -> Bounded:
        return Bounded(self.value - other.value, self.slack + other.slack)

    def __abs__(self) -> Bounded:
        return Bounded(np.abs(self.value), self.slack)

    def __add__(self, other: Bounded) -> Bounded:
        return Bounded(self.value + other.value, self.slack + other.slack)

    def __mul__(self, other: Bounded | Floats | float) -> Bounded:
        if not isinstance(other, Bounded):
            return Bounded(self.value * other, self.slack * np.abs(other))
        slack = np.abs(self.value) * other.slack + self.slack * (np.abs(other.value) + other.slack)
        return Bounded(self.value * other.value, slack)

    def __truediv__(self, other: Bounded | Floats | float) -> Bounded:
        return self * (other.reciprocal() if isinstance(other, Bounded) else 1 / other)

    def __matmul__(self, other: Bounded) -> Bounded:
        slack = np.abs(self.value) @ other.slack + self.slack @ (np.abs(other.value) + other.slack)
        return Bounded(self.value @ other.value, slack)

    def reciprocal(self) -> Bounded:
        """An exact 0 gives 0, which is what programs do with a constant column or a null component."""
        size = np.abs(self.value)
        divisor = np.where(size > 0, self.value, np.inf)
        clear = np.where(size > self.slack, size - self.slack, 1 / UNKNOWN)
        return Bounded(1 / divisor, self.slack / clear / np.where(size > 0, size, 1.0))

    def sqrt(self) -> Bounded:
        root, low, high = np.sqrt(np.maximum([self.value, self.value - self.slack, self.value + self.slack], 0))
        return Bounded(root, np.maximum(high - root, root - low))

    def sum(self) -> Bounded:
        """Down the first axis."""
        return Bounded(self.value.sum(axis=0), self.slack.sum(axis=0))

    def cumsum(self) -> Bounded:
        return Bounded(self.value.cumsum(), self.slack.cumsum())

    def squares(self) -> Bounded:
        """Each column's squared length."""
        return (self * self).sum()

    def normalized(self) -> Bounded:
        """Columns of unit length, no entry of which can be off by more than 2."""
        unit = self / self.squares().sqrt()
        return Bounded(unit.value, np.minimum(unit.slack, 2.0))

    def padded(self, length: int, slack: float = UNKNOWN) -> Bounded:
        """Lengthened along the last axis with zeros of this slack."""
        missing = length - self.value.shape[-1]
        if missing <= 0:
            return self
        zeros = np.zeros((*self.value.shape[:-1], missing))
        return Bounded(np.concatenate([self.value, zeros], -1), np.concatenate([self.slack, zeros + slack], -1))

    def then(self, rest: Bounded) -> Bounded:
        """This list, continued by the entries of `rest` that lie past its end."""
        tail = rest[len(self) :]
        return Bounded(np.concatenate([self.value, tail.value]), np.concatenate([self.slack, tail.slack]))

    def near(self, other: Bounded | float) -> Any:
        """Where the two could be one number."""
        gap = self - (other if isinstance(other, Bounded) else Bounded.of(other))
        return np.abs(gap.value) <= gap.slack + 1e-12 * np.abs(self.value)

    @property
    def T(self) -> Bounded:
        return Bounded(self.value.T, self.slack.T)
