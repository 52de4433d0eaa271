"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from truepca.base import InputError
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.layout import HEAD_LINES, find_layout
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source, rows_chunk
from truepca.tables.names import quoted, suggestion
from truepca.tables.numerals import DecimalMark, is_number

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!", "Ref": "#REF!"}
_MOST_BYTES = 2**31  # of a workbook once unpacked
_MOST_CELLS = 50_000_000


class Sheet:
    """The chosen sheet's cells as text, with its numbers written in full."""

    def __init__(self, file: File, options: ReadOptions) -> None:
        import fastexcel

        with file.reading("workbook"):
            _check_size(file)
            self._book = fastexcel.read_excel(file.path.read_bytes())
            names = self._book.sheet_names
            self.name = _named(names, options.sheet, file) if options.sheet is not None else self._first_table(names)
            self.others = [name for name in names if name != self.name] if options.sheet is None else []
            self.rows, self.convention = self._read(options.decimal)

    def _load(self, name: str, dtype: Any, rows: int | None = None) -> Any:
        return self._book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)

    def _first_table(self, names: Sequence[str]) -> str:
        """The first visible sheet with two rows of several numbers: others hold a cover or notes."""
        for name in names if len(names) > 1 else ():
            sheet = self._load(name, "string", 200)
            rows = zip(*(column.to_pylist() for column in sheet.to_arrow().columns), strict=True)
            full = sum(sum(is_number((cell or "").strip()) for cell in row) > 1 for row in rows)
            if sheet.visible == "visible" and full > 1:
                return name
        return names[0]

    def _values(self, dtype: str) -> list[list[Any]]:
        return [column.to_pylist() for column in self._load(self.name, dtype).to_arrow().columns]

    def _texts(self) -> list[list[str]]:
        batch, errors = self._load(self.name, "string").to_arrow_with_errors()
        texts = [[cell or "" for cell in column.to_pylist()] for column in batch.columns]
        for error in errors.errors if errors else ():
            row, j = error.offset_position
            code = re.search(r"Error\((\w+)", error.detail)
            texts[j][row] = _ERRORS.get(code[1] if code else "", "#VALUE!")
        return texts

    def _read(self, decimal: str | None) -> tuple[list[list[str]], DecimalMark]:
        # As text a number keeps only nine decimals, and as a number text is lost, so the sheet is taken both ways.
        texts, floats = self._texts(), self._values("float")
        convention = DecimalMark(decimal)
        convention.learn([text for text, value in zip(chain(*texts), chain(*floats), strict=True) if value is None])
        if convention.mark == ",":  # the text 1.234 passed for a number too, but only a real one has a truth value
            truths = self._values("boolean")
            floats = [
                [None if truth is None else value for value, truth in zip(*pair, strict=True)]
                for pair in zip(floats, truths, strict=True)
            ]
        columns = [map(_written, *pair, repeat(convention.mark)) for pair in zip(texts, floats, strict=True)]
        return [list(row) for row in zip(*columns, strict=True)], convention


def _written(text: str, value: float | None, mark: str) -> str:
    """A number in full. A truth value, a code with leading zeros and text with too many digits stay as they are."""
    if value is None or text in ("true", "false") or (text[:1] == "0" and text[1:2].isdigit()):
        return text.removesuffix(" 00:00:00")
    if abs(value) < 1e15:
        return repr(value).removesuffix(".0").replace(".", mark)
    return f"{value:.16e}".replace(".", mark) if text == f"{value:.0f}" else text


def _check_size(file: File) -> None:
    """The library holds the whole rectangle around a sheet's values, and ends the process if that does not fit."""
    import zipfile

    if not file.head.startswith(b"PK"):
        return
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise InputError(f"{file.name} unpacks to over {_MOST_BYTES >> 30} GB. Save the sheet as CSV.")
        for name in [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]*\.xml", name)]:
            with archive.open(name) as sheet:
                declared = _area(re.findall(rb'dimension ref="[^"]*?([A-Z]+)(\d+)"', sheet.read(4096)))
            # Formatting alone can stretch the declared range, so the cells themselves decide.
            if declared > _MOST_CELLS < _area(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))):
                raise InputError(
                    f"A sheet of {file.name} spans over {_MOST_CELLS:,} cells. "
                    "Delete any stray value far from the table, or save the sheet as CSV."
                )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    letters = {column for column, _ in cells}
    width = max((sum((letter - 64) * 26**i for i, letter in enumerate(column[::-1])) for column in letters), default=0)
    return width * max((int(row) for _, row in cells), default=0)


def _named(names: Sequence[str], wanted: str | int, file: File) -> str:
    folded = {name.strip().casefold(): name for name in names}
    if isinstance(wanted, str) and wanted.strip().casefold() in folded:
        return folded[wanted.strip().casefold()]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"There is no sheet {wanted!r} in {file.name}. {suggestion(str(wanted), names, 'sheets')}")


class Workbook(Source):
    def __init__(self, file: File, request: ColumnChoice) -> None:
        options = request.options
        self.file, sheet = file, Sheet(file, options)
        self.convention = sheet.convention
        left = next((j for j, column in enumerate(zip(*sheet.rows, strict=True)) if any(map(str.strip, column))), 0)
        records = [(line, row[left:]) for line, row in enumerate(sheet.rows, 1) if any(row)]
        head = records[: HEAD_LINES + (options.header or 0)]
        self._layout = find_layout(head, file.name, options.header, options.na)
        self._records = list(self._layout.rows(records))
        self.names, self.named = self._layout.names, self._layout.named
        self._sheet, self._others = sheet.name, sheet.others

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        yield rows_chunk([cells for _, cells in self._records], scan, 0, 1.0)

    def place(self, row: int) -> str:
        return f"row {self._records[row][0]:,} of the sheet"

    def describe(self) -> list[str]:
        choice = f"the sheet {self._sheet!r} (--sheet also offers {quoted(self._others)})"
        return [choice] * bool(self._others) + self._layout.describe()
