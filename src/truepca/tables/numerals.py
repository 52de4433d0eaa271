"""Cells of text as numbers: missing marks, signs, separators, and the words that are none of these."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from truepca.base import Floats, listing
from truepca.tables.names import shortened

EXACT = 2**53  # float64 holds every whole number up to here
MISSING = frozenset(
    ["", "NA", "na", "N/A", "n/a", "N/a", "#N/A", "#NA", "#NV", "#NULL!", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NaT"]
    + ["NULL", "null", "Null", "None", "\\N", ".", "..", "-", "--", "–", "—", "?"]
)

# The patterns describe numbers with a decimal point, and suit both Python and Polars. Text with a decimal comma is
# read by swapping the two marks first.
GROUPING = "[, '’\u00a0\u202f\u2009]"
MINUS = "[-−–]"
UNIT = r"[%$€£¥₹₩₽₺₪฿¢]|(?:US|R|C|A|NZ|HK)\$|(?:USD|EUR|GBP|CHF)\b|kr\b\.?|zł|Kč"
DIGITS = (
    rf"(?:(?:[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})+,[0-9]{{3}}|(?:{GROUPING}[0-9]{{3}})+)|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)"
    rf"(?:[eE](?:{MINUS}|\+)?[0-9]+)?"
)
_AMOUNT = rf"(?:(?:{UNIT})\s?)?{DIGITS}(?:\s?(?:{UNIT}))?"
NUMBER = rf"^'?(?:(?:(?:{UNIT})\s*)?(?:(?:{MINUS}|\+)\s?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-?))$"
NEGATIVE = rf"^[^0-9]*(?:{MINUS}|\()|-$"
DATE = r"[0-9]{1,4}([-/.])(?:[0-9]{1,2}|[A-Za-z]{3})\1[0-9]{1,4}|[0-9]{1,2}:[0-9]{2}|[0-9]{4}-[0-9]{2}$"

_SWAP = str.maketrans(",.", ".,")


@lru_cache(maxsize=4096)
def parse(text: str, mark: str) -> float | None:
    """The number in a stripped cell, or None. A percentage keeps its face value: 12% is 12."""
    text = text.translate(_SWAP) if mark == "," else text
    if len(text) > 400 or not (re.match(NUMBER, text) and (digits := re.search(DIGITS, text))):
        return None
    value = float(re.sub(MINUS, "-", re.sub(GROUPING, "", digits[0])))
    return -value if re.search(NEGATIVE, text) else value


def is_number(text: str) -> bool:
    """Under either decimal mark."""
    return parse(text, ".") is not None or parse(text, ",") is not None or text.lower().lstrip("+-") == "inf"


@dataclass
class Votes:
    """What cells say about the decimal mark. '1,5' speaks for the comma; '1,234' for neither."""

    marks: Counter[str] = field(default_factory=Counter)
    doubtful: dict[str, str] = field(default_factory=dict)  # per mark, the first cell that reads both ways

    def add(self, cells: Iterable[str]) -> None:
        for cell in cells:
            if "." in cell or "," in cell:
                point, comma = parse(cell.strip(), "."), parse(cell.strip(), ",")
                if (point is None) != (comma is None):
                    self.marks["." if comma is None else ","] += 1
                    if self.marks.total() >= 200:
                        return
                elif point != comma:
                    self.doubtful.setdefault("," if "," in cell else ".", cell.strip())

    @property
    def mark(self) -> str | None:
        return max(".,", key=self.marks.__getitem__) if self.marks else None


@dataclass
class Tally:
    """The cells of one column that were not plain numbers."""

    words: int = 0
    first_rows: dict[str, int] = field(default_factory=dict)  # of the first few different words
    units: Counter[str] = field(default_factory=Counter)
    gaps: set[str] = field(default_factory=set)
    grouped: bool = False
    inexact: tuple[int, str] | None = None  # a whole number that float64 alters, and its row

    MOST = 10

    def add_word(self, word: str, row: int) -> None:
        self.words += 1
        if len(self.first_rows) < self.MOST:
            self.first_rows.setdefault(word, row)

    def kind(self, numbers: int) -> str | None:
        """'text' or 'date', or None for a numeric column, which any word then spoils."""
        if not self.words or all(map(is_number, self.first_rows)):
            return None
        different = len(self.first_rows)
        # Names may include a number, and ticket codes many. A few words over and over stand for missing values.
        names = self.words > numbers * (1 if different > 2 else 9)
        codes = different == self.MOST and 5 * self.words > numbers and all(map(_is_code, self.first_rows))
        if not (names or codes):
            return None
        return "date" if all(re.match(DATE, word) for word in self.first_rows) else "text"

    def fault(self, numbers: int, place: Callable[[int], str]) -> str | None:
        """Why the column cannot be a variable, as the end of a sentence that starts with its name."""
        if self.words:
            word, row = next(iter(self.first_rows.items()))
            found = f"has {shortened(word)!r} in {place(row)}"
            if is_number(word):
                return f"{found}, whose decimal mark differs from the other numbers'. Correct it or set --decimal"
            more = f" (nor are {self.words - 1:,} more cells)" if self.words > 2 else ""
            return f"{found}, which is not a number{more}. Correct it, or name it as a missing mark with --na"
        if self.inexact:
            return too_large(self.inexact[1], place(self.inexact[0]))
        if len(self.units) > 1:
            return f"mixes the units {listing(self.units)}. Convert it to one of them"
        if 0 < self.units["%"] < numbers:
            return "mixes percentages with plain numbers, which could be fractions or percents. Write all in one way"
        return None


def too_large(value: object, place: str) -> str:
    return (
        f"has {shortened(str(value))} in {place}, a whole number above 2^53 whose last digits float64 would lose. "
        "Subtract an offset, or convert the column to floats if those digits do not matter"
    )


def _is_code(word: str) -> bool:
    return word[0].isalpha()


class Numerals:
    """Reads cells under one decimal mark, and keeps a tally for each column that had anything unusual."""

    def __init__(self, mark: str, na: Sequence[str] = ()) -> None:
        self.mark = mark
        self.missing = MISSING.union(na)
        self.tallies: defaultdict[int, Tally] = defaultdict(Tally)

    def read(self, cells: Sequence[str], columns: Sequence[int], start: int = 0) -> Floats:
        """Cells listed row by row, as rows × columns. Gaps and words become NaN."""
        width = len(columns)
        values, odd = _plain_numbers(cells, self.mark)
        for i in odd:
            values[i] = self.read_one(cells[i].strip(), columns[i % width], start + i // width)
        for i in np.flatnonzero(np.abs(values) >= EXACT).tolist():
            self._check_exact(cells[i].strip(), values[i], columns[i % width], start + i // width)
        return values.reshape(-1, width)

    def read_one(self, text: str, column: int, row: int) -> float:
        tally = self.tallies[column]
        if text in self.missing:
            tally.gaps.add(text)
            return np.nan
        if (value := parse(text, self.mark)) is None:
            tally.add_word(text, row)
            return np.nan
        if unit := re.search(UNIT, text):
            tally.units[unit[0]] += 1
        tally.grouped = tally.grouped or bool(re.search(rf"[0-9](?!\{self.mark})(?:\.|{GROUPING})[0-9]", text))
        return value

    def _check_exact(self, text: str, value: float, column: int, row: int) -> None:
        if self.mark in text or "e" in text.lower() or not np.isfinite(value):
            return
        digits = re.sub("[^0-9]", "", text).lstrip("0")
        # A round figure such as 5972000000000000000000000 never claimed its last digits.
        if len(digits.rstrip("0")) > 15 and int(digits) != abs(int(value)):
            self.tallies[column].inexact = self.tallies[column].inexact or (row, text)


def _plain_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, list[int]]:
    """The cells that `float` reads rightly, and the positions of the others."""
    joined = "".join(cells)
    if "_" in joined:  # `float` would read the code 1_2 as twelve
        cells = [cell.replace("_", "?") for cell in cells]
    if mark == ",":
        cells = [cell.replace(".", "?").replace(",", ".") for cell in cells]
    try:
        return np.array(cells, dtype=np.float64), []
    except ValueError:
        values, odd = [], []
    for i, cell in enumerate(cells):
        try:
            values.append(float(cell))
        except ValueError:
            values.append(np.nan)
            odd.append(i)
    return np.array(values), odd
