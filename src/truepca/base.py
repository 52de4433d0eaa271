"""The types that every layer shares, and the helpers that word refusals and notices."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Cells(Protocol):
    """Cells are numbers with random access: an array, a memory map, or a frame's columns. NaN marks a gap."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]: ...


class InputError(ValueError):
    """The user's input is refused. The message names the place and what to try."""


class UnavailableError(InputError):
    """A method does not apply to this fit, as when it needs rows and the fit came from a matrix.

    This is the only refusal that a caller may catch in order to go on without a figure or a check.
    """


class DataChangedError(InputError):
    """The array, frame or file behind a fit has changed, so its rows cannot be read again."""


@dataclass(frozen=True)
class Notice:
    """A notice tells the user something about a result. `code` is stable, and `message` is for people."""

    code: str
    message: str


def listing(names: Iterable[object], most: int = 6) -> str:
    """Return the names as 'a, b and c', cut short with a count when there are many."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


def count(n: int, noun: str) -> str:
    """Return a number with its noun, as in '1 row' or '1,200 rows'."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def optional(module: str, extra: str) -> ModuleType:
    """Import a library that comes with an extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs {module.partition(".")[0]}. In your clone of truepca, run: pip install ".[{extra}]"'
        ) from error
