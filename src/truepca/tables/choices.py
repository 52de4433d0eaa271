"""What the caller asked for: how to read a file, and which columns to use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from truepca.base import InputError

Key = str | int  # a column's name, or its position counted from 0
Progress = Callable[[float], object]

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "\\s+": " "}


@dataclass(frozen=True)
class ReadOptions:
    """How a file is written. Whatever is left as None is worked out from the file."""

    sep: str | None = None  # one character or its name; a space stands for any run of blanks
    decimal: str | None = None  # "." or ","
    encoding: str | None = None
    header: bool | int | None = None  # the line of the column names, counted from 1; 0 or False for none
    na: Sequence[str] = ()  # missing marks besides the usual ones, such as "-999"
    sheet: str | int | None = None  # a name, or a number counted from 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "na", tuple(str(mark).strip() for mark in keys(self.na)))
        if self.sep is not None:
            object.__setattr__(self, "sep", SEPARATOR_NAMES.get(self.sep.lower(), self.sep))
            if len(self.sep) != 1 or self.sep in '"\r\n' or not self.sep.isascii():
                raise InputError(f"--sep is {self.sep!r}. Give one character, such as ';', or 'tab' or 'space'.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is {self.decimal!r}. Give '.' or ','.")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise InputError(f"--header is {self.header!r}. Give the line of the column names, or 0 if there are none.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, UnicodeError):
                raise InputError(f"--encoding {self.encoding!r} is unknown. Try utf-8, utf-16 or cp1252.") from None


class ColumnChoice(NamedTuple):
    """The arguments of `open_table` or `open_like`, as one value."""

    columns: Sequence[Key] | None
    exclude: Sequence[Key]
    weights: Any  # a column's name, one number per row, or None
    reserved: Sequence[Key]
    options: ReadOptions
    progress: Progress | None
    like: bool = False  # True for new rows: `columns` are a model's variables
    named: bool = True  # False when that model's names are made up


def keys(given: Any) -> tuple[Any, ...]:
    """None, one key or several, as a tuple."""
    if given is None:
        return ()
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)
