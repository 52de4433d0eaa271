"""A text file as pieces of UTF-8 that end where a line ends."""

import io
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from truepca.base import InputError
from truepca.tables.files.origin import File

LONGEST_LINE = 2**28


class Text:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding
        if encoding is None and (
            file.head.count(0) > len(file.head) // 8 or file.head[:2] in (b"\xff\xfe", b"\xfe\xff")
        ):
            self.encoding = self._detect(file.head)
        # Most files can be cut at the byte for a line feed. These must be decoded first.
        self._wrapped = self.encoding is not None or (b"\r" in file.head[:-1] and b"\n" not in file.head)

    def _detect(self, sample: bytes) -> str:
        from charset_normalizer import from_bytes

        best = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if best is None:
            raise self._unreadable()
        return best.encoding

    def _unreadable(self) -> InputError:
        return InputError(
            f"{self.file.name} is not text in {self.encoding or 'UTF-8, UTF-16 or Windows-1252'}, nor in another format "
            "that truepca reads. If it is text, name its encoding with --encoding."
        )

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Each piece, and the fraction of the file that has been read."""
        with self.file.open() as (stream, raw):
            # Latin-1 passes bytes through, so that old Mac line ends are translated before the encoding is known.
            lines: IO[Any] = io.TextIOWrapper(stream, self.encoding or "latin-1") if self._wrapped else stream
            out = "utf-8" if self.encoding else "latin-1"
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
        parts = [lines.read(size), lines.readline(LONGEST_LINE)]
        if len(parts[1]) == LONGEST_LINE:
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
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == character[0]))  # several times faster than `count`
