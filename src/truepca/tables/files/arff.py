"""Read Weka's ARFF files, whose header declares the name and type of each column."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from truepca.base import InputError, count
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.dialect import Record
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, rows_chunk
from truepca.tables.files.text import HEAD_PIECE, Text, TextPiece, lines_of
from truepca.tables.files.text_source import TextSource
from truepca.tables.names import shortened
from truepca.tables.numerals import DecimalMark
from truepca.tables.schema import Declared, Kind

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")  # Commas and blanks both separate, and % starts a comment.
_NEEDS_TOKENS = re.compile(r"""[\s'"{%]""")
_KINDS = {
    "numeric": None,
    "real": None,
    "integer": None,
    "{": Kind.CATEGORY,
    "string": Kind.TEXT,
    "date": Kind.DATE,
    "relational": Kind.OTHER,
}
WEIGHT_NAME = "instance weight"
BATCH_CELLS = 2**21  # about as many as a piece of dense rows holds


class Attribute(NamedTuple):
    """An attribute is a column of an ARFF file."""

    name: str
    kind: Kind | None  # None for numbers
    omitted: str  # the value of a cell that a sparse row leaves out


class Arff(TextSource):
    """An ARFF file has rows that are dense, as `1,0,'a b'`, or sparse, as `{0 1, 2 'a b'}`."""

    def __init__(self, file: File, request: ColumnChoice) -> None:
        text = Text(file, request.options.encoding)
        self._attributes, first_line = _read_header(text)
        super().__init__(text, first_line)
        self.decimal = DecimalMark(".")
        self.names = [attribute.name for attribute in self._attributes]
        # Weka writes a row's weight after it, as `{5}`, unless it is 1. So any row may be the first to have one.
        self._is_weighted = any(re.search(rb"(?m)^[^%\n]+,\s*\{[^\s{}]+\}\s*$", piece.data) for piece in self._braced())
        if self._is_weighted:
            self.names.append(WEIGHT_NAME)
        self.declared = Declared(
            kinds={j: attribute.kind for j, attribute in enumerate(self._attributes) if attribute.kind},
            weight=len(self._attributes) if self._is_weighted else None,
        )

    def _braced(self) -> Iterator[TextPiece]:
        return (piece for piece in self._pieces() if b"{" in piece.data)

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        seen = 0
        for piece in self._pieces():
            self._rows_before[piece.line] = seen
            for rows in self._batches(piece):
                yield rows_chunk(rows, scan, seen, piece.done)
                seen += len(rows)

    def _batches(self, piece: TextPiece) -> Iterator[list[list[str]]]:
        """Yield a piece's rows in batches, since a few megabytes of sparse rows can stand for a billion cells."""
        rows = (cells for _, cells in self._rows(piece))
        while batch := list(islice(rows, max(BATCH_CELLS // len(self.names), 1))):
            yield batch

    def _rows(self, piece: TextPiece) -> Iterator[Record]:
        for line, text in enumerate(lines_of(piece.data), piece.line):
            tokens = _tokens(text.strip())
            if not tokens:
                continue
            weight = "1"
            if self._is_weighted and len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
                tokens, weight = tokens[:-3], tokens[-2]
            cells = self._sparse_row(line, tokens) if tokens[0] == "{" else self._dense_row(line, tokens)
            yield line, [*cells, weight] if self._is_weighted else cells

    def _dense_row(self, line: int, tokens: list[str]) -> list[str]:
        if len(tokens) != len(self._attributes):
            raise InputError(
                f"Line {line:,} of {self.file.name} has {count(len(tokens), 'value')}, but the header declares "
                f"{count(len(self._attributes), 'attribute')}. Write ? for a gap, and quote values that hold spaces."
            )
        return list(map(_unquoted, tokens))

    def _sparse_row(self, line: int, tokens: list[str]) -> list[str]:
        cells = [attribute.omitted for attribute in self._attributes]
        places, values = tokens[1:-1:2], tokens[2:-1:2]
        is_whole = tokens[-1] == "}" and len(places) == len(values)
        if not is_whole or not all(place.isdecimal() and int(place) < len(cells) for place in places):
            raise InputError(
                f"Line {line:,} of {self.file.name} is not a sparse row such as {{0 1.5, 3 2}}. "
                f"Give pairs of a position from 0 to {len(cells) - 1} and a value."
            )
        for place, value in zip(places, values, strict=True):
            cells[int(place)] = _unquoted(value)
        return cells

    def describe(self) -> list[str]:
        return self._text.describe()


def _read_header(text: Text) -> tuple[list[Attribute], int]:
    """Return the attributes, and the number of the line after @data."""
    attributes: list[Attribute] = []
    depth = 0  # The attributes within a relational one are no columns.
    for piece in text.pieces(HEAD_PIECE):
        for line, declaration in enumerate(map(str.strip, lines_of(piece.data)), piece.line):
            keyword = declaration.lower()
            if keyword.startswith("@data") and attributes:
                return attributes, line + 1
            if keyword.startswith("@end"):
                depth -= 1
            elif keyword.startswith("@attribute"):
                attribute = _attribute(declaration, f"Line {line:,} of {text.file.name}")
                if depth == 0:
                    attributes.append(attribute)
                if attribute.kind is Kind.OTHER:
                    depth += 1
    raise InputError(f"{text.file.name} lacks the @attribute and @data lines of ARFF. If it is CSV, name it .csv.")


def _attribute(declaration: str, where: str) -> Attribute:
    found = _ATTRIBUTE.match(declaration)
    if not found or found[2].lower() not in _KINDS:
        raise InputError(
            f"{where} declares no name and type in {shortened(declaration)!r}. "
            "Quote a name that holds spaces, and give the type as numeric, string, date or {a,b}."
        )
    name, kind = _unquoted(found[1]), _KINDS[found[2].lower()]
    if kind is Kind.CATEGORY:
        return Attribute(name, kind, _unquoted(next(iter(_tokens(found[3])), "?")))
    return Attribute(name, kind, "0" if kind is None else "?")


def _tokens(text: str) -> list[str]:
    if not _NEEDS_TOKENS.search(text):
        return text.removesuffix(",").split(",") if text else []
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", token[1:-1])
    return token
