"""Options that several commands share. Declare one as `sep: Sep = None`."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from truepca.base import InputError
from truepca.cli.parsing import Option
from truepca.tables import ReadOptions

_READING = "Reading the file (rarely needed)"

Json = Annotated[bool, Option("Print JSON at full precision instead of text.")]
Columns = Annotated[str | None, Option("Use only these columns.", "A,B")]
Exclude = Annotated[str | None, Option("Leave these columns out.", "A,B")]

Sep = Annotated[str | None, Option("What separates cells, such as ';' or 'tab'.", "CHAR", _READING)]
Decimal = Annotated[str | None, Option("The decimal mark: '.' or ','.", "CHAR", _READING)]
Encoding = Annotated[str | None, Option("Such as cp1250 or shift_jis.", "NAME", _READING)]
Header = Annotated[str | None, Option("The line of the column names, or 'yes' or 'no'.", "LINE", _READING)]
Na = Annotated[list[str] | None, Option("A further mark of a missing value. May be repeated.", "MARK", _READING)]
Sheet = Annotated[str | None, Option("The sheet of a workbook, by name or number.", "NAME", _READING)]


def read_options(
    sep: str | None,
    decimal: str | None,
    encoding: str | None,
    header: str | None,
    na: Sequence[str] | None,
    sheet: str | None,
) -> ReadOptions:
    return ReadOptions(sep, decimal, encoding, _header_line(header), na or (), sheet)


def _header_line(text: str | None) -> bool | int | None:
    answers = {None: None, "yes": True, "true": True, "no": False, "false": False, "none": False}
    if text and text.isdecimal():
        return int(text)
    try:
        return answers[text and text.lower()]
    except KeyError:
        raise InputError(f"--header is {text!r}. Give the line of the column names, or 'yes' or 'no'.") from None


def names(text: str | None) -> list[str] | None:
    """'a, b' as a list. A name that holds a comma goes in double quotes."""
    if text is None:
        return None
    return [
        name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name.strip()
    ]


def source(files: Sequence[str]) -> str | list[Path]:
    """One name or pattern as it is, or the several files to which the shell expanded a pattern."""
    return files[0] if len(files) == 1 else [Path(file) for file in files]
