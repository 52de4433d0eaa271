"""Read CSV and its relatives. Arrow reads the regular pieces of a large file, and Python whatever is left."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from truepca.base import InputError
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.dialect import Dialect, Record
from truepca.tables.files.layout import HEAD_LINES, find_layout, refuse_side_by_side
from truepca.tables.files.origin import File
from truepca.tables.files.sniffing import SEPARATORS, declared_separator, sniff
from truepca.tables.files.source import Chunk, Scan, rows_chunk
from truepca.tables.files.text import (
    HEAD_PIECE,
    LONGEST_LINE,
    Text,
    TextPiece,
    lines_of,
    not_text,
    occurrences,
    read_text,
)
from truepca.tables.files.text_source import TextSource
from truepca.tables.numerals import DecimalMark

if TYPE_CHECKING:
    from truepca.tables.files.arrow_csv import ArrowParser

SMALL = 2**18  # bytes; up to here, Python has finished before Arrow is imported
COMPRESSION_RATIO = 4  # about what gzip makes of a table of numbers
WIDE = 4000  # columns; beyond this, Arrow spends more on each column than Python does on its cells
LONG_HEAD = 2**21  # bytes; where lines are so long that the first ones fill this, fewer of them show the layout
FEWEST_HEAD_LINES = 8  # a title, a header, units and a few rows
MOST_BESIDE_LIST = 100  # columns in which a vector is looked for
HINT_ROWS = 3  # They show Arrow which columns hold text. Later rows correct that.
BINARY_SHARE = 0.08  # of control characters, which make up 11% of random bytes and half of UTF-16 without its mark
_CONTROLS = dict.fromkeys(code for code in range(32) if chr(code) not in "\t\n\r\f\x1a")


class Delimited(TextSource):
    """A delimited file has a row on each line, with a separator between its cells."""

    def __init__(self, file: File, request: ColumnChoice, text: Text | None = None) -> None:
        options = request.options
        text = text or Text(file, options.encoding)
        lines = _first_lines(text, options)
        self._dialect = sniff(lines[max((options.header or 0) - 1, 0) :], options.sep or declared_separator(lines))
        records = _first_records(self._dialect, lines, file.name)
        self._layout = layout = find_layout(records, file.name, options.header, options.na)
        super().__init__(text, layout.first_line)
        self.names, self.named = layout.names, layout.named
        self.declared = layout.declared()
        refuse_side_by_side(file.name, layout.first_rows, layout.names, layout.first_line, request)
        rows = [cells[:WIDE] for _, cells in layout.rows(records)]
        self.decimal = _decimal_mark(options.decimal, self._dialect.sep, rows)
        self._hint_rows = rows[:HINT_ROWS]
        self.row_with_list = next((row for row in rows if any(cell[:1] == "[" for cell in row[:MOST_BESIDE_LIST])), ())
        # These are the first lines of the pieces that Python has read. A pass over fewer columns could miss a line
        # to skip in them.
        self._irregular: set[int] = set()
        # New rows keep their places, and in a table of numbers alone an empty row is one whose values are all missing.
        self._keep_empty = request.like and layout.first_rows.all_numeric
        self._numeric_header = None
        if (header := layout.recurring_header) and not layout.first_rows.words(header):
            self._numeric_header = self._dialect.sep.join(header).encode()

    def _rows(self, piece: TextPiece) -> Iterator[Record]:
        records = self._dialect.records(lines_of(piece.data), piece.line, self.file.name)
        return self._layout.rows(records, keep_empty=self._keep_empty)

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        seen = 0
        parser = self._arrow_parser(scan)
        pieces = parser.ahead(self._pieces()) if parser else ((piece, None) for piece in self._pieces())
        for piece, attempt in pieces:
            self._rows_before[piece.line] = seen
            chunk = parser.chunk(piece, attempt, seen) if parser and attempt and self._may_be_regular(piece) else None
            if chunk is None:
                self._irregular.add(piece.line)
                rows = [cells for _, cells in self._rows(piece)]
                chunk = rows_chunk(rows, scan, seen, 1.0 if self._ends_in(piece) else piece.done)
                if parser:
                    parser.learn(rows)
            yield chunk
            if self._ends_in(piece):
                return
            seen = chunk.seen

    def _ends_in(self, piece: TextPiece) -> bool:
        """Return whether another table is known to start in this piece."""
        found = self._layout.next_table
        return found is not None and found.line < piece.line + occurrences(piece.data, b"\n")

    def _may_be_regular(self, piece: TextPiece) -> bool:
        """Return whether Arrow may read a piece, in which it would not notice a note or a header of numbers."""
        if piece.line in self._irregular or self._layout.title_above(piece.line):
            return False
        return self._numeric_header is None or self._numeric_header not in piece.data

    def _arrow_parser(self, scan: Scan) -> "ArrowParser | None":
        """Return Arrow's parser, unless Python alone is faster or the separator does not suffice."""
        size = self.file.size * COMPRESSION_RATIO if self.file.compression else self.file.size
        if not self._dialect.is_plain or len(self.names) > WIDE or size <= SMALL:
            return None
        from truepca.tables.files.arrow_csv import ArrowParser

        parser = ArrowParser(self._dialect.sep, len(self.names), scan)
        parser.learn(self._hint_rows)
        return parser

    def describe(self) -> list[str]:
        sep = self._dialect.sep
        phrases = [] if sep in ",\t" else [f"{SEPARATORS.get(sep, repr(sep))} between cells"]
        return phrases + self._text.describe() + self._layout.describe()


def _first_lines(text: Text, options: ReadOptions, wanted: int = HEAD_LINES) -> list[str]:
    """Return the lines down to the `wanted`-th that is neither empty nor a comment, counted from a stated header."""
    above = options.header or 0
    lines: list[str] = []
    size = filled = 0
    for piece in text.pieces(HEAD_PIECE):
        lines += (more := lines_of(piece.data))
        size, filled = size + len(piece.data), filled + sum(1 for line in more if line and line[0] != "#")
        enough = FEWEST_HEAD_LINES if size > LONG_HEAD else wanted
        if filled >= above + enough or size > LONGEST_LINE:
            break
    start = "\n".join(lines[:HEAD_LINES])[:HEAD_PIECE]
    if len(start) - len(start.translate(_CONTROLS)) > BINARY_SHARE * len(start):
        raise not_text(text.file, options.encoding)
    return lines[: above + wanted + len(lines) - filled]


def _first_records(dialect: Dialect, lines: list[str], name: str) -> list[Record]:
    """Return the rows of the first lines, which may end inside a quoted cell."""
    lines = _without_declaration(lines)
    records: list[Record] = []
    with suppress(InputError):  # A real fault is met again later, unless it is in the first row.
        records += dialect.records(lines, 1, name)
    return records or list(dialect.records(lines, 1, name))


def _without_declaration(lines: list[str]) -> list[str]:
    """Return the lines, with an empty one in place of a first line like `sep=;`."""
    return ["", *lines[1:]] if declared_separator(lines) else lines


def _decimal_mark(given: str | None, sep: str, rows: list[list[str]]) -> DecimalMark:
    """Return the decimal mark, as far as the first rows settle it. Where 1.200 could be 1200, it is left open."""
    may_group = sep == ";" or (sep != "," and any(map(_mixes_hundreds_and_thousands, zip(*rows, strict=True))))
    mark = DecimalMark(given, point_is_usual=not may_group)
    mark.learn([cell for cells in rows for cell in cells])
    return mark


def _mixes_hundreds_and_thousands(column: tuple[str, ...]) -> bool:
    """Return whether a column is like 850, 1.200, 990: as decimals, they would be 850.000 or 1.2."""
    cells = "\n".join(column)
    return all(re.search(rf"(?m)^ *-?{number} *$", cells) for number in (r"[1-9]\d\d?", r"[1-9]\d{0,2}\.\d{3}"))


def read_cells(file: File, options: ReadOptions, most_rows: int | None) -> list[list[str]]:
    """Return the cells of a text file as they are written, or those of its first rows. A line `sep=;` is empty."""
    if most_rows is None:
        lines = read_text(file, options.encoding).removesuffix("\n").split("\n")
        records = list(sniff(lines, options.sep).records(_without_declaration(lines), 1, file.name))
    else:
        lines = _first_lines(Text(file, options.encoding), options, most_rows)
        records = _first_records(sniff(lines, options.sep), lines, file.name)
    return [cells for _, cells in records[:most_rows]]
