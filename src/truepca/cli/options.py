"""Options that several commands share. Declare one as `sep: Sep = None`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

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
    Option("--header", metavar="LINE", help="The line of the column names, or 'none'.", rich_help_panel=_READING),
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
    return ReadOptions(sep=sep, decimal=decimal, encoding=encoding, header=header, na=tuple(na or ()), sheet=sheet)


def names(text: str | None) -> list[str] | None:
    """'a, b' as a list. A name that holds a comma goes in double quotes."""
    import csv

    if text is None:
        return None
    return [
        name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name.strip()
    ]
