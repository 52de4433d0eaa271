"""Cells of text as numbers: missing marks, signs, separators, and the words that are none of these."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from truepca.base import Floats, listing
from truepca.tables.names import quoted, shortened

EXACT = 2**53  # float64 holds every whole number up to here
MISSING = frozenset(
    {"", ".", "..", "-", "--", "–", "—", "?", "NULL", "null", "Null", "None", "\\N", "NaN", "nan", "NaT", "<NA>"}
    | {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "#NA", "#NV", "#NULL!"}
)

# The patterns suit both Python and Arrow. They describe numbers with a decimal point: text with a decimal comma is
# read by swapping the two marks first.
_GROUPING = "[, '’\u00a0\u202f\u2009]"
_SPACE = "[ \u00a0\u202f]"
_MINUS = "[-−–]"
_UNIT = r"[%$€£¥₹₩₽₺₪฿¢]|(?:US|R|C|A|NZ|HK)\$|(?:USD|EUR|GBP|CHF)\b|kr\b\.?|zł|Kč"
EXPONENT = rf"(?:(?:[eE](?:{_MINUS}|\+)?|D[-+])\d+)?"  # Fortran writes D
_DIGITS = rf"(?:(?:\d{{1,3}}(?:(?:,\d\d)+,\d{{3}}|(?:{_GROUPING}\d{{3}})+)|\d+)(?:\.\d*)?|\.\d+){EXPONENT}"
_QUALIFIED = r"[<>≤≥~±]=? ?-?[\d.,]+$|-?[\d.,]+( \S{1,5}|\*+)$"  # a detection limit, a unit or a footnote mark
_DATE = r"\d{1,4}([-/. ])(?:\d{1,2}|[A-Za-z]{3})\1\d{1,4}|\d{1,2}:\d\d|\d{4}-\d\d$"

_SWAP = str.maketrans(",.", ".,")
_ONES = str.maketrans("023456789", "111111111")
_PLAIN = str.maketrans("−–D", "--e", ", '’\u00a0\u202f\u2009")


def decorated(digits: str) -> str:
    """The pattern of a number with its sign and unit, given that of its digits."""
    amount = rf"(?:(?:{_UNIT}){_SPACE}*)?{digits}(?:{_SPACE}?(?:{_UNIT}))?"
    return rf"'?(?:(?:{_UNIT}){_SPACE}*)?(?:(?:{_MINUS}|\+){_SPACE}?{amount}|\({amount}\)|{amount}-?)"


class Spelling(NamedTuple):
    digits: slice
    sign: int
    unit: str
    grouped: bool


@lru_cache(maxsize=4096)
def _spelling(shape: str) -> Spelling | None:
    """How a number is written. The argument has 1 for every digit, so a column has few different ones."""
    if not re.fullmatch(decorated(_DIGITS), shape) or not (digits := re.search(_DIGITS, shape)):
        return None
    negative = re.search(rf"{_MINUS}|\(", shape[: digits.start()]) or shape.endswith("-")
    unit = re.search(_UNIT, shape)
    grouped = bool(re.search(_GROUPING, digits[0]))
    return Spelling(slice(*digits.span()), -1 if negative else 1, unit[0] if unit else "", grouped)


def _parse(text: str, mark: str) -> tuple[float, Spelling] | None:
    text = text.translate(_SWAP) if mark == "," else text
    if len(text) > 400 or not (spelling := _spelling(text.translate(_ONES))):
        return None
    digits = text[spelling.digits]
    if spelling.grouped and digits[0] == "0":
        return None
    return spelling.sign * float(digits.translate(_PLAIN)), spelling


def parse(text: str, mark: str | None = None) -> float | None:
    """The number in a stripped cell, or None. Without a decimal mark, either will do. 12% keeps its face value, 12."""
    if mark:
        return found[0] if (found := _parse(text, mark)) else None
    if text[:1].isalpha() and not any(map(str.isdigit, text)):  # most words need no pattern, which takes time to build
        return np.inf if text.lower() in ("inf", "infinity") else None
    try:
        return None if "_" in text else float(text)
    except ValueError:
        found = (_parse(text, ".") or _parse(text, ",")) if any(map(str.isdigit, text)) else None
        return found[0] if found else None


def is_number(text: str) -> bool:
    return parse(text) is not None


def is_date(text: str) -> bool:
    return text[:1].isdigit() and bool(re.match(_DATE, text))


def is_word(text: str) -> bool:
    return text not in MISSING and parse(text) is None


@dataclass
class Tally:
    """The cells of one column that were not plain numbers."""

    words: int = 0
    examples: dict[str, None] = field(default_factory=dict)  # the first few different words
    first_row: int = 0  # of the first word
    units: Counter[str] = field(default_factory=Counter)
    gaps: set[str] = field(default_factory=set)
    grouped: bool = False
    inexact: tuple[int, str] | None = None  # a whole number that float64 alters, and its row
    doubtful: tuple[int, str] | None = None  # a number such as 1,234, met while the decimal mark was unknown

    MOST = 10

    def add_words(self, examples: Iterable[str], how_many: int, row: int) -> None:
        if not self.words or row < self.first_row:
            self.first_row = row
            self.examples = dict.fromkeys([*examples, *self.examples][: self.MOST])
        elif len(self.examples) < self.MOST:
            self.examples = dict.fromkeys(list(self.examples | dict.fromkeys(examples))[: self.MOST])
        self.words += how_many

    def kind(self, numbers: int) -> str | None:
        """'text' or 'date', or None for a numeric column, which any word then spoils."""
        if not self.words or all(map(is_number, self.examples)):
            return None
        if numbers and all(re.match(_QUALIFIED, word) for word in self.examples):
            return None
        # Names may include a number, and ticket codes many. One or two words over and over stand for missing values.
        names = self.words > numbers * (1 if len(self.examples) > 2 else 9)
        codes = (
            len(self.examples) == self.MOST and 5 * self.words > numbers and all(w[0].isalpha() for w in self.examples)
        )
        if not (names or codes):
            return None
        return "date" if all(map(is_date, self.examples)) else "text"

    def fault(self, numbers: int, place: Callable[[int], str]) -> str | None:
        """Why the column cannot be a variable, as the end of a sentence that starts with its name."""
        if self.words:
            word = next(iter(self.examples))
            found = f"has {shortened(word)!r} in {place(self.first_row)}"
            if is_number(word):
                return (
                    f"{found}, whose decimal mark differs from that of the other numbers. Correct it or set --decimal"
                )
            more = f" (the first of {self.words:,} such cells)" if self.words > 1 else ""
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


class Convention:
    """A table's decimal mark. '1,5' settles it; '1,234' reads both ways and does not."""

    def __init__(self, given: str | None, *, point_is_usual: bool = True) -> None:
        self.mark, self.known = given or ".", given is not None
        self.point_is_usual = point_is_usual  # False between semicolons, where 1.234 may well be a whole number
        self.doubts: set[str] = set()  # the marks seen in cells that read both ways

    def learn(self, cells: Sequence[str]) -> list[int]:
        """Settle the mark if these cells can. If not, give the positions of those that read both ways."""
        if self.known:
            return []
        votes: list[str] = []
        doubtful = []
        for i, cell in enumerate(cells):
            if "." in cell or "," in cell:
                marks = _possible_marks(cell.strip())
                if len(marks) == 1:
                    votes.append(marks)
                elif marks:
                    doubtful.append(i)
                if len(votes) == 200:
                    break
        self.doubts.update("," if "," in cells[i] else "." for i in doubtful)
        if votes or (self.doubts == {"."} and self.point_is_usual):
            self.mark, self.known = max(".,", key=votes.count), True
        return [] if self.known else doubtful


def _possible_marks(text: str) -> str:
    whole, _, decimals = text.removeprefix("-").partition(".")
    if whole.isdigit() and decimals.isdigit():  # the usual case, without the cost of building the patterns
        return ".," if len(decimals) == 3 and len(whole) <= 3 and whole[0] != "0" else "."
    if text[:1].isalpha() and not any(map(str.isdigit, text)):
        return ""
    point, comma = _parse(text, "."), _parse(text, ",")
    return "" if point and comma and point[0] == comma[0] else "." * bool(point) + "," * bool(comma)


class Numerals:
    """Reads the cells of one pass over a table, and keeps a tally for each column that had anything unusual."""

    def __init__(self, convention: Convention, na: Sequence[str] = ()) -> None:
        self.convention, self.missing = convention, MISSING.union(na)
        self.codes = [code for mark in na if (code := parse(mark)) is not None]  # -999 also stands for -999.0
        self.tallies: defaultdict[int, Tally] = defaultdict(Tally)

    def read(self, cells: Sequence[str], columns: Sequence[int], rows: Sequence[int]) -> Floats:
        """Cells listed row by row, as rows × columns. Gaps and words become NaN."""
        width = len(columns)
        for i in reversed(self.convention.learn(cells)):
            tally, found = self.tallies[columns[i % width]], (rows[i // width], cells[i].strip())
            tally.doubtful = min(tally.doubtful or found, found)
        values, odd = _plain_numbers(cells, self.convention.mark)
        for i in odd:
            values[i] = self._read_one(cells[i].strip(), self.tallies[columns[i % width]], rows[i // width])
        for i in np.flatnonzero(np.abs(values) >= EXACT).tolist():
            if self._is_inexact(cells[i].strip(), values[i]):
                tally = self.tallies[columns[i % width]]
                tally.inexact = tally.inexact or (rows[i // width], cells[i].strip())
        return self.without_codes(values.reshape(len(rows), width))

    def without_codes(self, values: Floats) -> Floats:
        return np.where(np.isin(values, self.codes), np.nan, values) if self.codes else values

    def _read_one(self, text: str, tally: Tally, row: int) -> float:
        if text in self.missing:
            tally.gaps.add(text)
        elif not text.isalpha() and any(map(str.isdigit, text)) and (found := _parse(text, self.convention.mark)):
            value, spelling = found
            tally.grouped |= spelling.grouped
            if spelling.unit:
                tally.units[spelling.unit] += 1
            return value
        else:
            tally.add_words((text,), 1, row)
        return np.nan

    def _is_inexact(self, text: str, value: float) -> bool:
        if self.convention.mark in text or "e" in text.lower() or not np.isfinite(value):
            return False
        digits = re.sub(r"\D", "", text).lstrip("0")
        # A round figure such as 5972000000000000000000000 never claimed its last digits.
        return len(digits.rstrip("0")) > 15 and int(digits) != abs(int(value))

    def fault(self, column: int, numbers: int, place: Callable[[int], str]) -> str | None:
        """Why a column with this many numbers cannot be a variable, if there is a reason."""
        tally = self.tallies.get(column)
        if tally and tally.doubtful and not tally.words and not self.convention.known:
            row, text = tally.doubtful
            return (
                f"has {text!r} in {place(row)}, which is ambiguous: the mark in it could separate decimals or "
                "thousands, and no other number tells. Give the decimal mark, as --decimal . or --decimal ,"
            )
        return tally.fault(numbers, place) if tally else None

    def describe(self, variables: Iterable[int]) -> list[str]:
        """What was unusual about the numbers of these columns."""
        tallies = [self.tallies[j] for j in variables if j in self.tallies]
        units = sorted({unit for tally in tallies for unit in +tally.units})
        dashes = sorted({gap for tally in tallies for gap in tally.gaps if gap and not gap.strip("-–—?")})
        phrases = {
            "decimal commas": self.convention.mark == ",",
            "thousands separators": any(tally.grouped for tally in tallies),
            f"{listing(units)} dropped from the numbers" + " (12% is 12)" * ("%" in units): units,
            f"{quoted(dashes)} as missing": dashes,
        }
        return [phrase for phrase, applies in phrases.items() if applies]


def _plain_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, list[int]]:
    """The cells that `float` reads rightly, and the positions of the others."""
    if "_" in "".join(cells):  # `float` would read the code 1_2 as twelve
        cells = [cell.replace("_", "?") for cell in cells]
    if mark == ",":
        cells = [cell.replace(".", "?").replace(",", ".") for cell in cells]
    values: list[float] = []
    odd = []
    rest = map(float, cells)
    while len(values) < len(cells):
        try:
            values += rest
        except ValueError:
            odd.append(len(values))
            values.append(np.nan)
    return np.array(values, dtype=np.float64), odd
