"""A dialect says how the lines of a text file divide into cells."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from truepca.base import InputError
from truepca.tables.numerals import is_word

Record = tuple[int, list[str]]  # a row's line number, and its cells

BLANKS = " "  # as a separator, any run of spaces and tabs
TOKEN = r'"(?:[^"]|"")*"(?![^ \t])|[^ \t]+'  # between blanks: a quoted phrase, or a word


@dataclass(frozen=True)
class Dialect:
    """A dialect is a separator, with what else it takes to find cells that are empty or hold spaces between blanks."""

    sep: str
    edges: tuple[int, ...] = ()  # where the columns of aligned text start
    has_phrases: bool = False  # Text between tabs is one cell, as in `17.8  18.8<tab>grey heron`.

    @property
    def is_plain(self) -> bool:
        """Return whether the separator alone finds the cells."""
        return not self.edges and not self.has_phrases

    def records(self, lines: Sequence[str], first: int, name: str) -> Iterator[Record]:
        """Yield the rows in these lines of the file called `name`, which are numbered from `first`."""
        numbered = enumerate(lines, first)
        for number, line in numbered:
            if self.has_phrases:
                yield number, split_around_phrases(line)
            elif self.sep == BLANKS:
                yield number, self.aligned_cells(line) if self.edges else split_at_blanks(line)
            elif '"' not in line:
                yield number, line.split(self.sep)
            else:
                yield number, self._quoted_cells(line, numbered, f"Line {number:,} of {name}")

    def _quoted_cells(self, line: str, following: Iterator[tuple[int, str]], where: str) -> list[str]:
        """Return the cells of a row with quotation marks, taking as many following lines as its cells span."""
        taken = [f"{line}\n"]

        def feed() -> Iterator[str]:
            yield taken[0]
            for _, more in following:
                taken.append(f"{more}\n")
                yield taken[-1]
            taken.append("")

        try:
            cells = next(csv.reader(feed(), delimiter=self.sep, skipinitialspace=True))
            if len(taken) > 1:  # A stray quotation mark must not swallow the rows after it.
                next(csv.reader(taken, delimiter=self.sep, skipinitialspace=True, strict=True))
        except csv.Error:
            within = f"within {csv.field_size_limit():,} characters"
            raise InputError(
                f"{where} opens a quotation mark that is not closed {within}. Close or remove it."
            ) from None
        return cells

    def aligned_cells(self, line: str) -> list[str]:
        """Return the cells of an aligned line. Each word belongs to the column in which its middle lies."""
        line = line.expandtabs()
        if '"' not in line and len(cells := re.split(" {2,}", line.strip())) == len(self.edges):
            return cells
        cells = [""] * len(self.edges)
        for token in re.finditer(TOKEN, line):
            j = bisect_right(self.edges, (token.start() + token.end()) // 2) - 1
            cells[j] = f"{cells[j]} {_unquoted(token[0])}".lstrip()
        return [cell for cell, edge in zip(cells, self.edges, strict=True) if cell or edge < len(line)]


def split_at_blanks(line: str) -> list[str]:
    """Return the words and quoted phrases of a line."""
    if '"' in line:
        return [_unquoted(token) for token in re.findall(TOKEN, line)]
    return line.split()


def split_around_phrases(line: str) -> list[str]:
    """Return the numbers of a line, and the phrases that tabs set apart from them. A header is split at all blanks."""
    parts = [split_at_blanks(part) for part in line.split("\t")]
    if all(is_word(word) for words in parts for word in words):
        return split_at_blanks(line)
    return [cell for words in parts for cell in ([" ".join(words)] if any(map(is_word, words)) else words)]


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"') if len(token) > 1 and token[0] == token[-1] == '"' else token
