"""A text file as pieces of UTF-8 that end where a line ends."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from truepca.base import InputError
from truepca.tables.files.origin import File

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
LONGEST_LINE = 2**28


class Text:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding
        if encoding is None and file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self.encoding = "utf_16"  # it must be known before the text can be cut into lines
        elif encoding is None and file.head.count(0) > len(file.head) // 8:
            raise self._unreadable()
        # Most files can be cut at the byte for a line feed. These must be decoded first.
        self._wrapped = self.encoding is not None or (b"\r" in file.head[:-1] and b"\n" not in file.head)

    @property
    def encoding_name(self) -> str | None:
        return self.encoding and ENCODINGS.get(self.encoding, self.encoding)

    def _detect(self, sample: bytes) -> str:
        from charset_normalizer import from_bytes

        fitting = from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=1.0, preemptive_behaviour=False)
        # Its own ranking prefers accented letters to symbols, and would read the minus sign of UTF-8 as three of them.
        names = {name for match in fitting for name in match.could_be_from_charset}
        if not (found := next((name for name in ENCODINGS if name in names), None)):
            raise self._unreadable()
        return found

    def _unreadable(self) -> InputError:
        tried = self.encoding_name or "UTF-8, UTF-16 with its mark, or Windows-1252"
        return InputError(
            f"{self.file.name} is not text in {tried}, nor in another format that truepca reads. "
            "If it is text, name its encoding with --encoding."
        )

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Each piece, and the fraction of the file that has been read."""
        with self.file.open() as (stream, raw):
            # Latin-1 passes bytes through, so that old Mac line ends are translated before the encoding is known.
            lines: IO[Any] = io.TextIOWrapper(stream, self.encoding or "latin-1") if self._wrapped else stream
            out = "utf-8" if self._wrapped and self.encoding else "latin-1"
            first = True
            try:
                while piece := self._whole_lines(lines, size):
                    data = piece.encode(out) if self._wrapped else piece
                    data = data if self._wrapped and out == "utf-8" else self._as_utf8(data)
                    yield data.removeprefix(b"\xef\xbb\xbf") if first else data, raw.tell() / self.file.size
                    first = False
            except UnicodeError:
                raise self._unreadable() from None

    def _whole_lines(self, lines: IO[Any], size: int) -> Any:
        if self._wrapped or self.file.compression:
            parts = [lines.read(size), rest := lines.readline(LONGEST_LINE)]
        else:  # looking ahead for the line's end saves copying the piece to join it on
            start = lines.tell()
            lines.seek(start + size)
            rest = lines.readline(LONGEST_LINE)
            lines.seek(start)
            parts = [lines.read(size + len(rest))]
        if len(rest) == LONGEST_LINE:
            raise InputError(
                f"{self.file.name} has a line of over {LONGEST_LINE >> 20} MB. Save it as Parquet or .npy."
            )
        quote = '"' if self._wrapped else b'"'
        quotes = sum(occurrences(part, quote) for part in parts)
        # An odd count means that a quoted cell runs on, unless it never ends: then the quote was an inch mark.
        while quotes % 2 and len(parts) < 1000 and parts[-1]:
            parts.append(lines.readline(LONGEST_LINE))
            quotes += parts[-1].count(quote)
        return quote[:0].join(parts)

    def _as_utf8(self, data: bytes) -> bytes:
        if data.isascii():
            return data
        self.encoding = self.encoding or self._detect(data)
        return data.decode(self.encoding).encode()

    def whole(self, most: int) -> str:
        piece, _ = next(self.pieces(most), (b"", 1.0))
        if len(piece) > most:
            raise InputError(f"{self.file.name} has over {most >> 20} MB of text, which is too much for this use.")
        return piece.decode().replace("\r\n", "\n").replace("\r", "\n")


def occurrences(data: Any, character: Any) -> int:
    if character not in data:
        return 0
    if isinstance(data, str):
        return data.count(character)
    # Several times faster than `count`, and in slices that stay in the cache.
    codes, step = np.frombuffer(data, np.uint8), 2**18
    return sum(int(np.count_nonzero(codes[i : i + step] == character[0])) for i in range(0, len(codes), step))
