"""Choose a workbook's sheet, and read its cells as text."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

from truepca.base import InputError
from truepca.tables.choices import ReadOptions
from truepca.tables.files.origin import File
from truepca.tables.files.workbooks.size_check import check_size
from truepca.tables.names import suggestion
from truepca.tables.numerals import DecimalMark, is_number

# The library's names for the errors that a formula can give.
_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!", "Ref": "#REF!"}
JUDGED_ROWS = 200  # of each sheet, which reach below any title
LARGEST_SUMMARY = 2000  # numbers. A sheet with more is the data, so the later ones need not be loaded
FAR_LARGER = 10  # times the numbers of an earlier sheet, which is then taken for a summary
LARGEST_PLAIN = 1e15  # Excel keeps 15 digits. Beyond them a number is written with an exponent, to claim no more.


class Sheet:
    """A sheet holds cells as text, with its numbers written in full.

    Attributes:
        others: The sheets that were passed over, if the caller named none.
        first_column: The position in the sheet, counted from 0, of the first cell of each of `rows`.
    """

    def __init__(self, file: File, options: ReadOptions) -> None:
        import fastexcel

        with file.reading("a workbook"):
            check_size(file)
            self._book = fastexcel.read_excel(file.path.read_bytes())
            names = self._book.sheet_names
            self.name = self._first_table(names) if options.sheet is None else _named(names, options.sheet, file)
            self.others = [name for name in names if name != self.name] if options.sheet is None else []
            sheet = self._load(self.name, "string")
            self.first_column: int = min((column.absolute_index for column in sheet.selected_columns), default=0)
            self.rows, self.decimal = self._read(_texts(sheet), options.decimal)

    def _load(self, name: str, dtype: Any, rows: int | None = None) -> Any:
        return self._book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)

    def _first_table(self, names: Sequence[str]) -> str:
        """Return the first visible sheet with a table, or a far larger one if that could be a pivot table of it."""
        best, most_cells = names[0], 0
        for name in names if len(names) > 1 else ():
            sheet = self._load(name, "string", JUDGED_ROWS)
            rows = zip(*(column.to_pylist() for column in sheet.to_arrow().columns), strict=True)
            n_numbers = [sum(is_number((cell or "").strip()) for cell in row) for row in rows]
            is_table = sheet.visible == "visible" and sum(n > 1 for n in n_numbers) > 1
            if is_table and (n_cells := sheet.total_height * max(n_numbers)) > FAR_LARGER * most_cells:
                best, most_cells = name, n_cells
            if most_cells > LARGEST_SUMMARY:
                break
        return best

    def _columns(self, dtype: str) -> list[list[Any]]:
        return [column.to_pylist() for column in self._load(self.name, dtype).to_arrow().columns]

    def _read(self, texts: list[list[str]], given: str | None) -> tuple[list[list[str]], DecimalMark]:
        """Return the rows, and the decimal mark of the numbers that were typed as text."""
        # As text a number keeps only nine decimals, and as a number text is lost, so the sheet is taken both ways.
        floats = self._columns("float")
        decimal = DecimalMark(given)
        decimal.learn([text for text, value in zip(chain(*texts), chain(*floats), strict=True) if value is None])
        if decimal.mark == ",":  # The text 1.234 passed for a number too, but only a real one has a truth value.
            floats = [
                [None if truth is None else value for value, truth in zip(*pair, strict=True)]
                for pair in zip(floats, self._columns("boolean"), strict=True)
            ]
        columns = [map(_in_full, *pair, repeat(decimal.mark)) for pair in zip(texts, floats, strict=True)]
        return [list(row) for row in zip(*columns, strict=True)], decimal


def read_cells(file: File, options: ReadOptions, most_rows: int | None) -> list[list[str]]:
    """Return the cells of a workbook's chosen sheet, or those of its first rows."""
    return Sheet(file, options).rows[:most_rows]


def _texts(sheet: Any) -> list[list[str]]:
    """Return the columns as text, with an error spelled as the spreadsheet shows it."""
    batch, errors = sheet.to_arrow_with_errors()
    texts = [[cell or "" for cell in column.to_pylist()] for column in batch.columns]
    for error in errors.errors if errors else ():
        row, j = error.offset_position
        code = re.search(r"Error\((\w+)", error.detail)
        texts[j][row] = _ERRORS.get(code[1] if code else "", "#VALUE!")
    return texts


def _in_full(text: str, value: float | None, mark: str) -> str:
    """Return a number with all its digits. A truth value, a code such as 007 and overlong digits stay as they are."""
    if value is None or text in ("true", "false") or (text[:1] == "0" and text[1:2].isdigit()):
        return text.removesuffix(" 00:00:00")
    if abs(value) < LARGEST_PLAIN:
        return repr(value).removesuffix(".0").replace(".", mark)
    return f"{value:.16e}".replace(".", mark) if text == f"{value:.0f}" else text


def _named(names: Sequence[str], wanted: str | int, file: File) -> str:
    """Return the sheet that has this name, or this number counted from 1."""
    folded = {name.strip().casefold(): name for name in names}
    if isinstance(wanted, str) and wanted.strip().casefold() in folded:
        return folded[wanted.strip().casefold()]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"There is no sheet {wanted!r} in {file.name}. {suggestion(str(wanted), names, 'sheets')}")
