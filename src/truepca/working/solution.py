"""A worked solution, as data. Every presentation renders these same objects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from truepca.base import Floats, InputError, listing
from truepca.working.notation import Term
from truepca.working.real import Matrix

KEYS = (
    *("given", "means", "centered", "sd", "standardized", "matrix", "polynomial", "eigenvalues", "loadings"),
    *("new_rows", "scores", "new_scores", "reconstruction", "proportions", "checks"),
)


@dataclass(frozen=True)
class Line:
    """One calculation with its numbers put in. The label is plain text, and may hold a user's names."""

    label: str
    math: Term
    holds: bool | None = None  # for a check


@dataclass(frozen=True, repr=False)
class Step:
    key: str  # one of KEYS
    title: str
    formula: Term
    lines: Sequence[Line]
    result: Matrix  # a list, such as the means, is one row
    rows: Sequence[str] = ()  # with `columns`, the labels under which the result is shown as a table
    columns: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def values(self) -> Floats:
        """The result in floats: one dimension for a list, two for a table."""
        values = np.array([[float(entry) for entry in row] for row in self.result])
        return values if self.rows else values.ravel()

    @property
    def exact(self) -> Any:
        """The result as a SymPy matrix. An entry with no short closed form is a Float."""
        return sympy.Matrix([[entry.to_sympy() for entry in row] for row in self.result])

    def __repr__(self) -> str:
        return f"Step({self.key!r}, {self.values.tolist()})"


@dataclass(frozen=True)
class Working:
    steps: tuple[Step, ...]

    def __getitem__(self, key: str) -> Step:
        for step in self.steps:
            if step.key == key:
                return step
        raise KeyError(f"{key!r} is not a step of this problem, which has {listing((s.key for s in self.steps), 20)}")

    def up_to(self, key: str) -> "Working":
        """The steps as far as this one, or as far as where it would stand."""
        if key not in KEYS:
            raise InputError(f"There is no step {key!r}. The steps are {listing(KEYS, len(KEYS))}.")
        keys = [step.key for step in self.steps]
        later = (i for i, other in enumerate(keys) if KEYS.index(other) > KEYS.index(key))
        return replace(self, steps=self.steps[: keys.index(key) + 1 if key in keys else next(later, len(keys))])
