"""Turn the table in a workbook's sheet into a source."""

from bisect import bisect_left
from collections.abc import Iterator

from truepca import advice
from truepca.base import count, listing
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.layout import HEAD_LINES, find_layout, refuse_side_by_side
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source, rows_chunk
from truepca.tables.files.workbooks.hidden import find_hidden
from truepca.tables.files.workbooks.sheet import Sheet
from truepca.tables.names import find_matching, quoted, unique
from truepca.tables.numerals import is_number


class SheetSource(Source):
    """A sheet source holds all rows of its table, as text."""

    def __init__(self, file: File, request: ColumnChoice) -> None:
        options = request.options
        sheet = Sheet(file, options)
        self.file, self.decimal = file, sheet.decimal
        margin = next((j for j, column in enumerate(zip(*sheet.rows, strict=True)) if any(map(str.strip, column))), 0)
        records = [(line, row[margin:]) for line, row in enumerate(sheet.rows, 1)]
        filled = [line for line, cells in records if any(cells)][: HEAD_LINES + (options.header or 0)]
        head = records[: max(filled, default=0)]
        layout = find_layout(head, file.name, options.header, options.na)
        refuse_side_by_side(file.name, layout.first_rows, layout.names, layout.first_line, request)
        self._records = list(layout.rows(records))
        self.names, self.named = layout.names, layout.named
        self.declared = layout.declared()

        self._remarks = []
        if sheet.others:
            remedy = advice.option("sheet", sheet.others[0])
            self._remarks.append(f"the sheet {sheet.name!r} (there is also {quoted(sheet.others)}: give {remedy})")
        hidden = find_hidden(file, sheet.name)
        self._remarks += layout.describe() + self._about_hidden_rows(hidden.rows)
        self._remarks += self._about_hidden_columns(hidden.columns, sheet.first_column + margin + 1, request)

    def _about_hidden_rows(self, runs: list[range]) -> list[str]:
        lines = [line for line, _ in self._records]
        used = [line for run in runs for line in lines[bisect_left(lines, run.start) : bisect_left(lines, run.stop)]]
        if not used:
            return []
        return [f"{count(len(used), 'hidden row')} used ({listing(used)}; delete a row to leave it out)"]

    def _about_hidden_columns(self, runs: list[range], first_column: int, request: ColumnChoice) -> list[str]:
        """Name the hidden columns that hold numbers, unless the caller has chosen them or left them out."""
        if request.columns is not None:
            return []
        names = unique(self.names)[0]
        hidden = [j for j in range(len(names)) if any(first_column + j in run for run in runs)]
        numeric = [j for j in hidden if any(is_number(cells[j].strip()) for _, cells in self._records)]
        excluded = find_matching(request.exclude, names, self.file.name) if numeric else []
        used = [names[j] for j in numeric if j not in excluded]
        if not used:
            return []
        return [f"{count(len(used), 'hidden column')} included (to leave out, use {advice.option('exclude', used)})"]

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        yield rows_chunk([cells for _, cells in self._records], scan, 0, 1.0)

    def place(self, row: int) -> str:
        return f"row {self._records[row][0]:,} of the sheet"

    def describe(self) -> list[str]:
        return self._remarks
