"""Options that several commands share. Declare one as `sep: Sep = None`."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from truepca.base import InputError
from truepca.tables import ReadOptions

_READING = "Reading the file (rarely needed)"

Json = Annotated[bool, Option("--json", help="Print JSON at full precision instead of text.")]
Columns = Annotated[str | None, Option("--columns", metavar="A,B", help="Use only these columns.")]
Exclude = Annotated[str | None, Option("--exclude", metavar="A,B", help="Leave these columns out.")]

Sep = Annotated[
    str | None,
    Option("--sep", metavar="CHAR", help="What separates cells, such as ';' or 'tab'.", rich_help_panel=_READING),
]
Decimal = Annotated[
    str | None, Option("--decimal", metavar="CHAR", help="The decimal mark: '.' or ','.", rich_help_panel=_READING)
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="Such as cp1250 or shift_jis.", rich_help_panel=_READING)
]
Header = Annotated[
    str | None,
    Option("--header", metavar="LINE", help="The line of the column names, 'yes' or 'no'.", rich_help_panel=_READING),
]
Na = Annotated[
    list[str] | None,
    Option(
        "--na", metavar="MARK", help="A further mark of a missing value. May be repeated.", rich_help_panel=_READING
    ),
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="The sheet of a workbook.", rich_help_panel=_READING)
]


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
