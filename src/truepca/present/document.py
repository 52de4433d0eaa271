"""What a result has to say, as parts that the terminal and the notebook each lay out.

Parts hold plain text. The renderers do all the escaping, so users' names go in as they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from truepca.base import Notice, count
from truepca.present.numbers import fixed
from truepca.printing import Printable as Printable  # until its users import it from there


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Verbatim:
    """Lines that are neither wrapped nor joined, such as code or a matrix."""

    text: str


@dataclass(frozen=True)
class Items:
    """A bulleted list."""

    texts: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Short labels, each with a text that wraps beside it."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Bar:
    """A table cell drawn as a bar; 1 is the full length."""

    fraction: float


@dataclass(frozen=True)
class Grid:
    """A table whose first `labels` columns are text, set left; the others are set right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Bar]]
    note: str = ""  # under the table
    labels: int = 1


Part = Heading | Paragraph | Verbatim | Items | Facts | Grid


def matrix(
    values: NDArray[Any],
    rows: Sequence[object],
    columns: Sequence[str],
    *,
    corner: str = "",
    noun: str = "variable",
    style: Callable[[float], str] = fixed,
    most: int = 30,
) -> Grid:
    """A labeled table of numbers, cut to its first `most` rows."""
    body = [[str(name), *map(style, row)] for name, row in zip(rows[:most], values[:most], strict=True)]
    left_out = len(rows) - len(body)
    return Grid([corner, *columns], body, f"… and {count(left_out, 'more ' + noun)}" if left_out else "")


def notices(found: Sequence[Notice]) -> list[Part]:
    """The notices under a heading, or nothing when there are none."""
    return [Heading("Notices"), Items([notice.message for notice in found])] if found else []
