"""What the formats that hold rows of text have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice

from truepca.tables.files.dialect import Record
from truepca.tables.files.source import Source
from truepca.tables.files.text import Text, TextPiece

PIECE = 2**22  # bytes; larger pieces are no faster, and each reading thread holds a few
WIDE_PIECE_COLUMNS = 500  # Arrow pays for each column of each piece, so a wider table takes pieces twice as large.


class TextSource(Source):
    """A text source reads its rows a piece at a time, and can find a row's line again."""

    def __init__(self, text: Text, first_line: int) -> None:
        self.file, self._text, self._first_line = text.file, text, first_line
        self._rows_before: dict[int, int] = {}  # for the first line of each piece that has been read

    def _pieces(self) -> Iterator[TextPiece]:
        return self._text.pieces(2 * PIECE if len(self.names) > WIDE_PIECE_COLUMNS else PIECE, self._first_line)

    @abstractmethod
    def _rows(self, piece: TextPiece) -> Iterator[Record]:
        """Yield the rows of data in a piece, each with a cell for every column."""

    def place(self, row: int) -> str:
        start, before = max((pair for pair in self._rows_before.items() if pair[1] <= row), default=(0, 0))
        lines = (line for piece in self._pieces() if piece.line >= start for line, _ in self._rows(piece))
        return f"row {row + 1:,} (line {next(islice(lines, row - before, None), row + 1):,})"
