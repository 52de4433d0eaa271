"""Read Eurostat's tab-separated tables, which start like `unit,geo\\time` and put flags after their numbers."""

import re
from collections.abc import Iterator

from truepca.base import listing
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.delimited import Delimited
from truepca.tables.files.origin import File
from truepca.tables.files.text import Text, TextPiece

_FLAG = re.compile(rb"(?<=[\d:]) ([a-z@C]+)(?=\t|\r?$)", re.MULTILINE)  # as in `104 b`, or `: c` for a gap


class FlaglessText(Text):
    """This is the text of a Eurostat table without its flags, such as `b` for a break in a series."""

    def __init__(self, file: File, encoding: str | None) -> None:
        super().__init__(file, encoding)
        self._flags: set[bytes] = set()

    def pieces(self, size: int, first_line: int = 1) -> Iterator[TextPiece]:
        for piece in super().pieces(size, first_line):
            self._flags.update(_FLAG.findall(piece.data))
            yield piece._replace(data=_FLAG.sub(b"", piece.data))

    def describe(self) -> list[str]:
        phrases = super().describe()
        if self._flags:
            flags = listing(repr(flag.decode()) for flag in sorted(self._flags))
            phrases.append(f"Eurostat's flags ({flags}) dropped from the numbers")
        return phrases


def open_eurostat(file: File, request: ColumnChoice) -> Delimited:
    """Return a Eurostat table as a source."""
    return Delimited(file, request, FlaglessText(file, request.options.encoding))
