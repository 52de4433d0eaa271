"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from truepca.base import InputError
from truepca.tables.files.layout import find_layout
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source, rows_chunk
from truepca.tables.names import quoted, suggestion
from truepca.tables.numerals import Convention, is_number
from truepca.tables.request import ReadOptions, Request

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!", "Ref": "#REF!"}
_MOST_BYTES = 2**31  # of a workbook once unpacked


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

    def _read(self, decimal: str | None) -> tuple[list[list[str]], Convention]:
        # As text a number keeps only nine decimals, and as a number text is lost, so the sheet is taken both ways.
        batch, errors = self._load(self.name, "string").to_arrow_with_errors()
        texts = [column.to_pylist() for column in batch.columns]
        floats = [column.to_pylist() for column in self._load(self.name, "float").to_arrow().columns]
        for error in errors.errors if errors else ():
            row, j = error.offset_position
            code = re.search(r"Error\((\w+)", error.detail)
            texts[j][row] = _ERRORS.get(code[1] if code else "", "#VALUE!")
        for text, values in zip(texts, floats, strict=True):
            values[:] = [v if v is not None and _shows(t, v) else None for t, v in zip(text, values, strict=True)]
        convention = Convention(decimal)
        convention.learn(
            [
                t
                for text, values in zip(texts, floats, strict=True)
                for t, v in zip(text, values, strict=True)
                if t and v is None
            ]
        )
        columns = [
            [
                (t or "").removesuffix(" 00:00:00") if v is None else _written(v, convention.mark)
                for t, v in zip(text, values, strict=True)
            ]
            for text, values in zip(texts, floats, strict=True)
        ]
        return [list(row) for row in zip(*columns, strict=True)], convention


def _shows(text: str | None, value: float) -> bool:
    """Whether the cell is a number, and not a truth value, a code with leading zeros or text with too many digits."""
    if text is None or text in ("true", "false") or (text[:1] == "0" and text[1:2].isdigit()):
        return False
    return abs(value) < 2**53 or text == f"{value:.0f}"


def _written(value: float, mark: str) -> str:
    return (
        repr(value).removesuffix(".0").replace(".", mark) if abs(value) < 1e15 else f"{value:.16e}".replace(".", mark)
    )


def _check_size(file: File) -> None:
    import zipfile

    if file.head.startswith(b"PK"):
        with zipfile.ZipFile(file.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{file.name} unpacks to over {_MOST_BYTES >> 30} GB. Save the sheet as CSV.")


def _named(names: Sequence[str], wanted: str | int, file: File) -> str:
    folded = {name.strip().casefold(): name for name in names}
    if isinstance(wanted, str) and wanted.strip().casefold() in folded:
        return folded[wanted.strip().casefold()]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"There is no sheet {wanted!r} in {file.name}. {suggestion(str(wanted), names, 'sheets')}")


class Workbook(Source):
    def __init__(self, file: File, request: Request) -> None:
        options = request.options
        self.file, sheet = file, Sheet(file, options)
        self._convention = sheet.convention
        left = next(
            (j for j in range(len(sheet.rows[0]) if sheet.rows else 0) if any(row[j].strip() for row in sheet.rows)), 0
        )
        records = [(line, row[left:]) for line, row in enumerate(sheet.rows, 1)]
        head = [record for record in records[: 2000 + (options.header or 0)] if any(record[1])][
            : 120 + (options.header or 0)
        ]
        self._layout = find_layout(head, file.name, options.header, options.na)
        self._records = list(self._layout.rows(records))
        self.names, self.named = self._layout.names, self._layout.named
        self._choice = (
            [f"the sheet {sheet.name!r} (--sheet also offers {quoted(sheet.others)})"] if sheet.others else []
        )

    def convention(self, decimal: str | None) -> Convention:
        return self._convention

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        yield rows_chunk((cells for _, cells in self._records), scan, 0, 1.0)

    def place(self, row: int) -> str:
        return f"row {self._records[row][0]:,} of the sheet"

    def describe(self) -> list[str]:
        return self._choice + self._layout.describe()
