"""The one lexer that reads a cell of text as a number, with its sign, unit and separators.

Data and the pieces of a claim are both read with it. Only a piece may also hold arithmetic, such as 1/2, or stars of
significance, such as 0.5*, because a table of results can mean nothing else by them. In data, 1/2 may be a date or a
score, so it is a word. A star there marks an estimate or a footnote, so it is dropped and the user is told.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from truepca.tables.schema import Kind

EXACT = 2**53  # float64 holds every whole number up to here
COMMON_MISSING = frozenset(
    {"", ".", "..", "...", "…", "-", "--", "–", "—", "?", "NULL", "null", "Null", "None", "\\N", "NaN", "nan", "NaT"}
    | {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "<null>", "#N/A", "#NA", "#NV", "#NULL!"}
)
# Eurostat writes a colon, the Met Office dashes, Minitab and Fortran stars, and United States agencies a letter.
MISSING = COMMON_MISSING | {":", "---", "*", "***", "****", "*****", "(NA)", "(X)", "(D)", "(S)"}
FLAGS = "*#†‡"  # after a number, these refer to a footnote
PADDED_DIGITS = 5  # shorter numbers with a leading zero may be measurements, such as 0930 or 045 degrees
TRUTHS = {"true": 1.0, "false": 0.0}

_LONGEST_NUMBER = 400  # characters; the largest float64, written in full, has 309 digits
_ENOUGH_VOTES = 200  # cells that settle the decimal mark, after which the rest need not be looked at

# The patterns suit both Python and Arrow. They describe numbers with a decimal point: text with a decimal comma is
# read by swapping the two marks first.
CURRENCY_SIGN = "[$€£¥₹₩₽₺₪฿¢]"
_SEPARATORS = ", '’\u00a0\u202f\u2009"  # between thousands
_GROUPING = f"[{_SEPARATORS}]"
_SPACE = "[ \u00a0\u202f]"
_MINUS = "[-−–]"
_UNIT = rf"%|{CURRENCY_SIGN}|(?:US|R|C|A|NZ|HK)\$|(?:USD|EUR|GBP|CHF)\b|kr\b\.?|zł|Kč"
EXPONENT = rf"(?:(?:[eE](?:{_MINUS}|\+)?|D[-+])\d+)?"  # Fortran writes D
_GROUPED = rf"\d{{1,3}}(?:(?:,\d\d)+,\d{{3}}|(?:{_GROUPING}\d{{3}})+)"  # 12,34,567 as in India, or 1,234,567
_DIGITS = rf"(?:(?:{_GROUPED}|\d+)(?:\.\d*)?|\.\d+){EXPONENT}"
_DATE = r"\d{1,4}([-/. ])(?:\d{1,2}|[A-Za-z]{3})\1\d{1,4}|\d{1,2}:\d\d|\d{4}-\d\d$"
_COMPLEX = r"\(?(-?[\d.]+(e[-+]?\d+)?) ?[-+] ?[\d.]+(e[-+]?\d+)?[ij]\)?$|[\d.]+j$"

# An East Asian keyboard types full-width digits and signs.
_FROM_FULL_WIDTH = {code: code - 0xFEE0 for code in range(ord("！"), ord("９") + 1)}
_SWAP_MARKS = str.maketrans(",.", ".,")
_TO_SHAPE = str.maketrans("023456789", "111111111")
_TO_PLAIN = str.maketrans("−–D", "--e", _SEPARATORS)
_ENTRY = r"-?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|nan)"
_VECTOR = rf"\s*+\[\s*+{_ENTRY}(?:(?:\s*+,\s*+|\s++){_ENTRY})++\s*+\]\s*+"


def decorated(digits: str) -> str:
    """Return the pattern of a number with its sign and unit, given the pattern of its digits."""
    amount = rf"(?:(?:{_UNIT}){_SPACE}*)?{digits}(?:{_SPACE}?(?:{_UNIT}))?"
    return rf"'?(?:(?:{_UNIT}){_SPACE}*)?(?:(?:{_MINUS}|\+){_SPACE}?{amount}|\({amount}\)|{amount}-?)"


class Spelling(NamedTuple):
    """A spelling says where a number's digits are in its cell, and what is written around them."""

    digits: slice
    sign: str  # "-" or ""
    unit: str
    grouped: bool  # whether it has separators between the thousands


@lru_cache(maxsize=4096)
def _spelling(shape: str) -> Spelling | None:
    """Return how a number is written. A shape has 1 for every digit, so a column has few different ones."""
    if not re.fullmatch(decorated(_DIGITS), shape) or not (digits := re.search(_DIGITS, shape)):
        return None
    negative = re.search(rf"{_MINUS}|\(", shape[: digits.start()]) or shape.endswith("-")
    unit = re.search(_UNIT, shape)
    grouped = bool(re.search(_GROUPING, digits[0]))
    return Spelling(slice(*digits.span()), "-" if negative else "", unit[0] if unit else "", grouped)


def lex(text: str, mark: str) -> tuple[str, Spelling] | None:
    """Return a cell's number as a plain decimal with the same digits, and its spelling: '($1,234.50)' is '-1234.50'."""
    if not text.isascii():
        text = text.translate(_FROM_FULL_WIDTH)
    if mark == ",":
        text = text.translate(_SWAP_MARKS)
    if len(text) > _LONGEST_NUMBER or not (spelling := _spelling(text.translate(_TO_SHAPE))):
        return None
    digits = text[spelling.digits]
    if spelling.grouped and digits[0] == "0":  # 0,125 has a decimal comma
        return None
    return spelling.sign + digits.translate(_TO_PLAIN), spelling


def spelled(text: str, mark: str) -> tuple[float, Spelling] | None:
    """Return the value of a cell's number and its spelling, or None if the cell holds no number."""
    found = lex(text, mark)
    return None if found is None else (float(found[0]), found[1])


def parse(text: str, mark: str | None = None) -> float | None:
    """Return the number in a stripped cell, or None. Without a decimal mark, either will do. 12% is read as 12."""
    if mark:
        return float(found[0]) if (found := lex(text, mark)) else None
    if text[:1].isalpha() and not has_digit(text):  # most words need no pattern, which takes time to build
        return np.inf if text.lower() in ("inf", "infinity") else None
    try:
        return None if "_" in text else float(text)  # `float` would read the code 1_2 as twelve
    except ValueError:
        if has_digit(text) and (found := lex(text, ".") or lex(text, ",")):
            return float(found[0])
        return None


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_number(text: str) -> bool:
    return parse(text) is not None


def is_word(text: str) -> bool:
    """Return whether a cell is neither a number nor a missing mark."""
    return text not in MISSING and parse(text) is None


def is_rule(cell: str) -> bool:
    """Return whether a cell is part of a line drawn with dashes, as under a header in Markdown."""
    return len(cell) > 2 and not cell.strip("-=:+_")  # one or two dashes are a missing mark


def counts_up(labels: Sequence[str]) -> bool:
    """Return whether the labels are 0, 1, 2, ... or 1, 2, 3, ..."""
    if not labels or labels[0] not in ("0", "1"):
        return False
    return all(label == str(i) for i, label in enumerate(labels, int(labels[0])))


def is_zero_padded(cells: Sequence[str]) -> bool:
    """Return whether a column is like 00123, 04711, 10115, as only identifiers are written."""
    if not cells or len(cells[0]) < PADDED_DIGITS:
        return False
    return all(cell.isdigit() and len(cell) == len(cells[0]) for cell in cells) and min(cells)[0] == "0"


def kind_of_words(words: Collection[str]) -> Kind:
    """Return what a column holds whose cells are not real numbers: dates, complex numbers or text."""
    if not any(word[:1].isalpha() for word in words):
        if all(re.match(_DATE, word) for word in words):
            return Kind.DATE
        if all(re.match(_COMPLEX, word) for word in words) and any(re.search(".[-+]", word) for word in words):
            return Kind.COMPLEX
    return Kind.TEXT


class DecimalMark:
    """A table's decimal mark is learned from its cells. '1,5' settles it; '1,234' reads both ways and does not."""

    def __init__(self, given: str | None, *, point_is_usual: bool = True) -> None:
        self.mark, self.known = given or ".", given is not None
        self.point_is_usual = point_is_usual  # False between semicolons, where 1.234 may well be a whole number
        self.doubts: set[str] = set()  # the marks seen in cells that read both ways

    def learn(self, cells: Sequence[str]) -> list[int]:
        """Settle the mark if these cells can. If not, return the positions of those that read both ways."""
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
                if len(votes) == _ENOUGH_VOTES:
                    break
        self.doubts.update("," if "," in cells[i] else "." for i in doubtful)
        if votes or (self.doubts == {"."} and self.point_is_usual):
            self.mark, self.known = max(".,", key=votes.count), True
        return [] if self.known else doubtful


def _possible_marks(text: str) -> str:
    """Return the decimal marks under which a cell is a number, or none if the mark makes no difference to it."""
    whole, _, decimals = text.removeprefix("-").partition(".")
    if whole.isdigit() and decimals.isdigit():  # the usual case, without the cost of building the patterns
        may_be_thousands = len(decimals) == 3 and len(whole) <= 3 and whole[0] != "0"
        return ".," if may_be_thousands else "."
    if text[:1].isalpha() and not has_digit(text):
        return ""
    with_point, with_comma = parse(text, "."), parse(text, ",")
    if with_point == with_comma:
        return ""
    return "".join(mark for mark, value in ((".", with_point), (",", with_comma)) if value is not None)


def spelled_width(cell: object) -> int:
    """Return how many numbers a cell lists in square brackets, between commas or spaces, or 0 if it is no such list."""
    return len(re.findall(_ENTRY, cell)) if isinstance(cell, str) and re.fullmatch(_VECTOR, cell) else 0
