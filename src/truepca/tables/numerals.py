"""Cells of text as numbers: missing marks, signs, units and separators."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

EXACT = 2**53  # float64 holds every whole number up to here
MISSING = frozenset(
    {"", ".", "..", "-", "--", "–", "—", "?", "NULL", "null", "Null", "None", "\\N", "NaN", "nan", "NaT", "<NA>"}
    | {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "#NA", "#NV", "#NULL!"}
)
TRUTHS = {"true": 1.0, "false": 0.0}

# The patterns suit both Python and Arrow. They describe numbers with a decimal point: text with a decimal comma is
# read by swapping the two marks first.
_GROUPING = "[, '’\u00a0\u202f\u2009]"
_SPACE = "[ \u00a0\u202f]"
_MINUS = "[-−–]"
_UNIT = r"[%$€£¥₹₩₽₺₪฿¢]|(?:US|R|C|A|NZ|HK)\$|(?:USD|EUR|GBP|CHF)\b|kr\b\.?|zł|Kč"
EXPONENT = rf"(?:(?:[eE](?:{_MINUS}|\+)?|D[-+])\d+)?"  # Fortran writes D
_DIGITS = rf"(?:(?:\d{{1,3}}(?:(?:,\d\d)+,\d{{3}}|(?:{_GROUPING}\d{{3}})+)|\d+)(?:\.\d*)?|\.\d+){EXPONENT}"
_DATE = r"\d{1,4}([-/. ])(?:\d{1,2}|[A-Za-z]{3})\1\d{1,4}|\d{1,2}:\d\d|\d{4}-\d\d$"
_COMPLEX = r"\(?(-?[\d.]+(e[-+]?\d+)?) ?[-+] ?[\d.]+(e[-+]?\d+)?[ij]\)?$|[\d.]+j$"

_NARROW = {code: code - 0xFEE0 for code in range(ord("！"), ord("９") + 1)}  # as an East Asian keyboard types them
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


def spelled(text: str, mark: str) -> tuple[float, Spelling] | None:
    text = text if text.isascii() else text.translate(_NARROW)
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
        return found[0] if (found := spelled(text, mark)) else None
    if text[:1].isalpha() and not any(map(str.isdigit, text)):  # most words need no pattern, which takes time to build
        return np.inf if text.lower() in ("inf", "infinity") else None
    try:
        return None if "_" in text else float(text)
    except ValueError:
        found = (spelled(text, ".") or spelled(text, ",")) if any(map(str.isdigit, text)) else None
        return found[0] if found else None


def is_number(text: str) -> bool:
    return parse(text) is not None


def kind_of_words(words: Collection[str]) -> str:
    """What a column holds whose cells are not real numbers: 'date', 'complex' or 'text'."""
    if not any(word[:1].isalpha() for word in words):
        if all(re.match(_DATE, word) for word in words):
            return "date"
        if all(re.match(_COMPLEX, word) for word in words) and any(re.search(".[-+]", word) for word in words):
            return "complex"
    return "text"


def is_word(text: str) -> bool:
    return text not in MISSING and parse(text) is None


class DecimalMark:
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
    point, comma = spelled(text, "."), spelled(text, ",")
    return "" if point and comma and point[0] == comma[0] else "." * bool(point) + "," * bool(comma)
