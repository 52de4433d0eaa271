"""How the lines of a text file divide into cells."""

import csv
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from truepca.base import InputError
from truepca.tables.numerals import is_number

Record = tuple[int, list[str]]  # a row's line number, and its cells

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}  # the first wins a tie
_TOKEN = r'"(?:[^"]|"")*"(?![^ \t])|[^ \t]+'


@dataclass(frozen=True)
class Dialect:
    sep: str
    edges: tuple[int, ...] = ()  # for aligned text whose cells may be empty or hold spaces: where columns start

    def records(self, lines: Sequence[str], first: int, name: str) -> Iterator[Record]:
        """The rows in these lines, which are numbered from `first`."""
        numbered = enumerate(lines, first)
        for number, line in numbered:
            if self.sep == " ":
                yield number, self._aligned(line) if self.edges else _words(line)
            elif '"' not in line:
                yield number, line.split(self.sep)
            else:
                yield number, self._quoted(line, numbered, f"Line {number:,} of {name}")

    def _quoted(self, line: str, following: Iterator[tuple[int, str]], where: str) -> list[str]:
        taken = [f"{line}\n"]

        def feed() -> Iterator[str]:
            yield taken[0]
            for _, more in following:
                taken.append(f"{more}\n")
                yield taken[-1]
            taken.append("")

        try:
            cells = next(csv.reader(feed(), delimiter=self.sep, skipinitialspace=True))
            if len(taken) > 1:  # a stray quote must not swallow the rows after it
                next(csv.reader(taken, delimiter=self.sep, skipinitialspace=True, strict=True))
        except csv.Error:
            within = f"within {csv.field_size_limit():,} characters"
            raise InputError(
                f"{where} opens a quotation mark that is not closed {within}. Close or remove it."
            ) from None
        return cells

    def _aligned(self, line: str) -> list[str]:
        line = line.expandtabs()
        if '"' not in line and len(cells := re.split(" {2,}", line.strip())) == len(self.edges):
            return cells
        cells = [""] * len(self.edges)
        for token in re.finditer(_TOKEN, line):
            j = bisect_right(self.edges, (token.start() + token.end()) // 2) - 1
            cells[j] = f"{cells[j]} {_unquoted(token[0])}".lstrip()
        return [cell for cell, edge in zip(cells, self.edges, strict=True) if cell or edge < len(line)]


def lines_of(piece: bytes) -> list[str]:
    text = piece.decode()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").removesuffix("\x1a").split("\n")


def _words(line: str) -> list[str]:
    if '"' in line:
        return [_unquoted(token) for token in re.findall(_TOKEN, line)]
    return line.split()


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"') if len(token) > 1 and token[0] == token[-1] == '"' else token


def sniff(lines: Sequence[str], given: str | None) -> Dialect:
    """The separator that yields the most numbers in rows of one length."""
    if given is None and (declared := declared_separator(lines)):
        given = declared
    sample = [line[:4000] for line in lines if line.strip()][:60]
    present = [sep for sep in SEPARATORS if any(sep in line for line in sample)] or [","]
    sep = given or (present[0] if len(present) == 1 and present != [" "] else _best(present, sample))
    if sep == "\t" and not given and _are_tabs_padding(sample):
        sep = " "
    return Dialect(sep, _edges(lines[:1000]) if sep == " " else ())


def declared_separator(lines: Sequence[str]) -> str | None:
    """From a first line such as sep=; which Excel understands."""
    found = re.fullmatch(r'"?sep=([^"])"?[,;\t ]*', lines[0][:100], re.IGNORECASE) if lines else None
    return found[1] if found and found[1].isascii() else None


def _best(candidates: list[str], sample: list[str]) -> str:
    first, sample = sample[0], sample[len(sample) // 3 :][-12:]
    common = [sep for sep in candidates if 2 * sum(sep in line for line in sample) >= len(sample)]
    if " " in common and any(_is_regular(sep, sample, first) for sep in common if sep != " "):
        common.remove(" ")
    if len(common) == 1 and common != [" "]:
        return common[0]
    scores = {sep: _score(sep, sample) for sep in common}
    best = max(scores, key=scores.__getitem__, default=",")
    # A single column, of decimal commas or of text with spaces, must not be cut up.
    if best == " " and (scores[best] <= 0 and len(common) == 1):
        return ";" if "," in candidates else ","
    return best


def _are_tabs_padding(sample: list[str]) -> bool:
    """Whether a varying number of tabs only lines up rows of one length."""
    return len({line.count("\t") for line in sample[1:]}) > 1 and len({len(line.split()) for line in sample}) == 1


def _is_regular(sep: str, sample: list[str], first: str) -> bool:
    """Equally often in every line; for commas in the header too, since they could be decimal marks."""
    counts = {line.count(sep) for line in sample}
    return len(counts) == 1 and (sep != "," or (first.count(sep) in counts and not re.search(r"\d,\d", first)))


def _score(sep: str, sample: list[str]) -> int:
    """Cells that are numbers, less those that look like several numbers left together."""
    score = 0
    for line in sample:
        cells = _words(line) if sep == " " else next(csv.reader([line], delimiter=sep, skipinitialspace=True))
        for cell in cells if len(cells) > 1 else ():
            if is_number(cell.strip()):
                score += 1
            elif f'"{cell}"' not in line and re.search(r"\d[\t;|, ]+-?\d", cell):
                score -= 1
    return score


def _edges(lines: Sequence[str]) -> tuple[int, ...]:
    """Where the columns of aligned text start; nothing if splitting at blanks already gives equal rows."""
    rows = [(line.expandtabs(), _words(line)) for line in lines if len(line) < 4000 and not line.startswith("#")]
    counts = [sum(map(is_number, cells)) for _, cells in rows]
    if not any(counts):
        return ()
    filled = sorted(n for n in counts if n)
    typical = filled[(len(filled) - 1) // 2]
    top = next(i for i, n in enumerate(counts) if n >= typical)
    body = [row for row, n in zip(rows[top:], counts[top:], strict=True) if 2 * n >= typical]
    widths = Counter(len(cells) for _, cells in body)
    above = [cells for _, cells in rows[:top] if cells]
    if len(widths) == 1 and (not above or len(above[-1]) <= len(body[0][1])):
        return ()
    used = {i for line, _ in body for token in re.finditer(_TOKEN, line) for i in range(*token.span())}
    gutters = [(left + 1, right) for left, right in pairwise(sorted(used)) if right > left + 1]
    aligned = Dialect(" ", (0, *((left + right) // 2 for left, right in gutters)))
    # Text that is not aligned shares few gutters, and its cells would then hold several numbers.
    cells = [aligned._aligned(line) for line, _ in body]
    crowded = any(sum(map(is_number, cell.split())) > 1 for row in cells for cell in row[1:])
    return () if crowded or len(aligned.edges) < typical or not any("  " in line for line, _ in body) else aligned.edges
