"""CSV and its relatives. Arrow reads the regular pieces of a large file, and Python whatever is left."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from truepca.base import InputError
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.dialect import SEPARATORS, Record, declared_separator, lines_of, sniff
from truepca.tables.files.layout import HEAD_LINES, find_layout
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source, rows_chunk
from truepca.tables.files.text import Text, occurrences
from truepca.tables.numerals import DecimalMark

if TYPE_CHECKING:
    from truepca.tables.files.arrow_csv import Parser

PIECE = 2**22  # bytes: larger pieces are no faster, and each reading thread holds a few
SMALL = 2**18  # up to here, Python has finished before Arrow is imported
WIDE = 4000  # columns: beyond this, Arrow spends more on each column than Python does on its cells


class Delimited(Source):
    def __init__(self, file: File, request: ColumnChoice) -> None:
        options = request.options
        self.file, self._text = file, Text(file, options.encoding)
        lines = self._head(HEAD_LINES + (options.header or 0))
        self._dialect = sniff(lines, options.sep)
        records: list[Record] = []
        with suppress(InputError):  # the head may end inside a quoted cell; a real fault is met again later
            records += self._dialect.records(lines, 1, file.name)
        records = records or list(self._dialect.records(lines, 1, file.name))
        self._layout = find_layout(records[bool(declared_separator(lines)) :], file.name, options.header, options.na)
        self.names, self.named = self._layout.names, self._layout.named
        sample = [cells[:WIDE] for _, cells in self._layout.rows(records)]
        self.convention = DecimalMark(options.decimal, point_is_usual=self._dialect.sep != ";")
        self.convention.learn([cell for cells in sample for cell in cells])
        self._sample = sample[:3]
        self._first_rows: dict[int, int] = {}  # for the first line of each piece, how many rows come before it
        # The pieces that Python has read. A pass over fewer columns could miss a line to skip in them.
        self._irregular: set[int] = set()
        # New rows keep their places, and in a table of numbers alone an empty row is one whose values are all missing.
        self._keep_empty = request.like and self._layout.all_numeric

    def _head(self, wanted: int) -> list[str]:
        lines: list[str] = []
        size = filled = 0
        for piece, _ in self._text.pieces(2**15):
            more = lines_of(piece)
            lines += more
            size, filled = size + len(piece), filled + sum(map(bool, more))
            if filled >= wanted or (size > 2**21 and filled >= wanted - HEAD_LINES + 8) or size > 2**28:
                break
        return lines[: wanted + len(lines) - filled]

    def _pieces(self) -> Iterator[tuple[bytes, int, float]]:
        """The text from the first line of data on, each piece with its first line's number."""
        line = 1
        for piece, done in self._text.pieces(PIECE * (2 if len(self.names) > 500 else 1)):
            if line < self._layout.first_line:
                skipped = piece.splitlines(keepends=True)[: self._layout.first_line - line]
                piece, line = piece[sum(map(len, skipped)) :], line + len(skipped)
            if piece:
                yield piece, line, done
            line += occurrences(piece, b"\n")

    def _rows(self, piece: bytes, line: int) -> Iterator[Record]:
        records = self._dialect.records(lines_of(piece), line, self.file.name)
        return self._layout.rows(records, keep_empty=self._keep_empty)

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        seen = 0
        parser = self._parser(scan)
        pieces = parser.ahead(self._pieces()) if parser else ((piece, None) for piece in self._pieces())
        for (piece, line, done), parsed in pieces:
            self._first_rows[line] = seen
            regular = line not in self._irregular
            if not (regular and parser and parsed and (chunk := parser.chunk(piece, parsed, seen, done))):
                self._irregular.add(line)
                rows = [cells for _, cells in self._rows(piece, line)]
                chunk = rows_chunk(rows, scan, seen, done)
                if parser:
                    parser.learn(rows)
            yield chunk
            seen = chunk.seen

    def _parser(self, scan: Scan) -> "Parser | None":
        if (
            self._dialect.edges
            or len(self.names) > WIDE
            or self.file.size * (4 if self.file.compression else 1) <= SMALL
        ):
            return None
        from truepca.tables.files.arrow_csv import Parser

        parser = Parser(self._dialect.sep, len(self.names), scan)
        parser.learn(self._sample)
        return parser

    def place(self, row: int) -> str:
        first, seen = max((pair for pair in self._first_rows.items() if pair[1] <= row), default=(0, 0))
        lines = (n for piece, line, _ in self._pieces() if line >= first for n, _ in self._rows(piece, line))
        return f"row {row + 1:,} (line {next(islice(lines, row - seen, None), row + 1):,})"

    def describe(self) -> list[str]:
        sep, encoding = self._dialect.sep, self._text.encoding_name
        phrases = [f"{SEPARATORS.get(sep, repr(sep))} between cells"] if sep not in ",\t" else []
        if encoding not in (None, "UTF-8"):
            phrases.append(f"the encoding {encoding}")
        return phrases + self._layout.describe()


def text_grid(file: File, options: ReadOptions, most: int) -> list[list[str]]:
    lines = Text(file, options.encoding).whole(most).removesuffix("\n").split("\n")
    records = sniff(lines, options.sep).records(lines, 1, file.name)
    return [cells for _, cells in records][bool(declared_separator(lines)) :]
