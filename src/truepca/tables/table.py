"""What the rest of the program sees of any source: named columns of numbers, in blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from truepca.base import Cells, Floats, Notice

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")


@dataclass(frozen=True)
class Block:
    """Consecutive rows of the chosen columns, incomplete rows included."""

    start: int  # position of the first row in the table
    cells: Cells  # rows × variables; any real dtype and memory order; may be a SciPy sparse array
    weights: Floats | None = None
    labels: Sequence[str] | None = None  # only when asked for, and the table has any


class Table(ABC):
    """A source of rows. A streamed one settles `variables`, `notices` and `n_rows` during its first `fold`."""

    name: str  # for messages: a file's name, or "the data"
    variables: tuple[str, ...]
    named: bool  # False when the source has no column names and `variables` are made up: x1, x2, ...
    epsilon: Floats  # per variable, the relative spacing of the stored values; 0 for integer types
    n_rows: int  # incomplete rows included
    notices: tuple[Notice, ...] = ()  # how it was read, and what was left out
    others: tuple[str, ...] = ()  # the columns that are not variables
    unasked: tuple[str, ...] = ()  # those of them that were left out by a guess, and not by the caller
    label_name: str | None = None  # the heading of the row labels ("" if blank); None without labels
    library: str = "polars"  # the caller's dataframe library: "pandas", "polars" or "pyarrow"
    cells: Cells | None = None  # the whole table when it has random access; None when it streams
    weights: Floats | None = None  # beside `cells`
    paths: "tuple[Path, ...]" = ()  # the files that it was read from
    remote: bool = False  # True when the blocks live on other machines

    @abstractmethod
    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        """Every row, in order: one block when `cells` is there. Refuses if a file has changed since it was opened."""

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """Summarize each block and merge the summaries in order. Both functions must be pure: a pass may restart."""
        return reduce(merge, map(summarize, self.blocks()))

    @abstractmethod
    def labels(self) -> Sequence[Any] | None:
        """One label per row, or None."""

    @abstractmethod
    def column(self, name: str) -> NDArray[Any]:
        """Any column whole, chosen or not: float64 with NaN, or for text an object array with None."""

    def check_unchanged(self) -> None:  # noqa: B027
        """Refuse if `cells` map a file that has changed: reading past its new end would kill the process."""

    def place(self, row: int) -> str:
        """Where the user finds the row at this position, as in 'row 12' or 'line 14'."""
        return f"row {row + 1}"
