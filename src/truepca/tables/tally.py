"""Reading columns of text as numbers, and keeping count of the cells that are something else."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.advice import option
from truepca.base import Floats, count, listing
from truepca.tables.names import quoted, shortened
from truepca.tables.numerals import (
    EXACT,
    FLAGS,
    MISSING,
    TRUTHS,
    DecimalMark,
    has_digit,
    is_number,
    kind_of_words,
    parse,
    spelled,
)
from truepca.tables.schema import Kind

_QUALIFIED = r"[<>≤≥~±]=? ?-?[\d.,]+$|-?[\d.,]+ \S{1,5}$"  # a detection limit or a unit
_BRACKET = r"\d+ ?(\+|[-–] ?\d+)"  # a group such as 22-23 or 65+, which makes the numbers beside it groups too

WORDS_PER_NUMBER = 9  # with more, a column is text in which some cells happen to be numbers
MOST_MARKS = 2  # different words that can stand for missing values; more are names
NUMBERS_PER_CODE = 5  # with fewer, words such as PC 17600 make the numbers beside them codes too
EXACT_DIGITS = 15  # float64 holds any number with this many


@dataclass
class Tally:
    """A tally counts the cells of one column that were not plain numbers."""

    words: int = 0
    truths: int = 0  # TRUE and FALSE: counted as words and as numbers, until it is known what else there is
    examples: dict[str, None] = field(default_factory=dict)  # the first few different words
    first_row: int = 0  # of the first word
    units: Counter[str] = field(default_factory=Counter)
    gaps: set[str] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)
    grouped: bool = False
    bracketed: str = ""  # a number in parentheses, which accountants use for a minus sign and others for a footnote
    inexact: tuple[int, str] | None = None  # a whole number that float64 alters, and its row
    doubtful: tuple[int, str] | None = None  # a number such as 1,234, met while the decimal mark was unknown

    MOST = 10  # examples that are kept

    def add_words(self, examples: Iterable[str], how_many: int, row: int) -> None:
        """Count some words, of which the first is in this row."""
        if not self.words or row < self.first_row:
            self.first_row = row
            self.examples = dict.fromkeys([*examples, *self.examples][: self.MOST])
        elif len(self.examples) < self.MOST:
            self.examples = dict.fromkeys(list(self.examples | dict.fromkeys(examples))[: self.MOST])
        self.words += how_many

    def is_logical(self, numbers: int) -> bool:
        """Return whether the column, which has this many numbers, holds only TRUE and FALSE."""
        return 0 < self.truths == self.words == numbers

    def kind(self, numbers: int, *, whole: bool) -> Kind | None:
        """Return what the column holds, or None if it is numeric. `whole` says that it has no fractions."""
        if not self.words or self.is_logical(numbers) or all(map(is_number, self.examples)):
            return None
        numbers -= self.truths
        if numbers and all(re.match(_QUALIFIED, word) for word in self.examples):
            return None
        if numbers and whole and all(re.fullmatch(_BRACKET, word) for word in self.examples):
            return Kind.TEXT
        # Names may include a whole number, as films include 1984.
        varied = whole and len(self.examples) > 1
        names = self.words > (numbers if varied else WORDS_PER_NUMBER * numbers)
        coded = sum(word[0].isalpha() and has_digit(word) for word in self.examples)
        mostly_coded = len(self.examples) == self.MOST and coded > self.MOST / 2
        codes = mostly_coded and numbers < NUMBERS_PER_CODE * self.words
        return kind_of_words(self.examples) if names or codes else None

    def fault(self, numbers: int, place: Callable[[int], str]) -> str | None:
        """Return why the column cannot be a variable, as the end of a sentence that starts with its name."""
        if self.words and not self.is_logical(numbers):
            word = next(iter(self.examples))
            found = f"has {shortened(word)!r} in {place(self.first_row)}"
            if is_number(word):
                advice = f"Correct it, or use {option('decimal')}"
                return f"{found}, whose decimal mark differs from that of the other numbers. {advice}"
            more = f" (the first of {self.words:,} such cells)" if self.words > 1 else ""
            marks = list(self.examples) if len(self.examples) <= MOST_MARKS else [word]
            advice = f"Correct it, or if it stands for a missing value, use {option('na', marks)}"
            return f"{found}, which is not a number{more}. {advice}"
        if self.inexact:
            return too_large(self.inexact[1], place(self.inexact[0]))
        if len(self.units) > 1:
            return f"mixes the units {listing(self.units)}. Convert it to one of them"
        if 0 < self.units["%"] < numbers:
            mixed = f"{count(self.units['%'], 'percentage')} with {count(numbers - self.units['%'], 'plain number')}"
            return f"mixes {mixed}, which could be fractions or percents. Write all in one way"
        return None


def too_large(value: object, place: str) -> str:
    """Return the fault of a column with an integer that float64 would alter."""
    return (
        f"has {shortened(str(value))} in {place}, a whole number above 2^53 whose last digits float64 would lose. "
        "Subtract an offset, or convert the column to floats if those digits do not matter"
    )


class Numerals:
    """Numerals read the cells of one pass over a table, with a tally for each column that had anything unusual."""

    def __init__(self, decimal: DecimalMark, na: Sequence[str] = ()) -> None:
        self.decimal, self.missing = decimal, MISSING.union(na)
        self.text_gaps = self.missing - {"None"}  # Among words, that one is a category, such as a treatment.
        self.codes = [code for mark in na if (code := parse(mark)) is not None]  # -999 also stands for -999.0
        self.tallies: defaultdict[int, Tally] = defaultdict(Tally)

    def read(self, cells: Sequence[str], columns: Sequence[int], rows: Sequence[int]) -> Floats:
        """Return cells that are listed row by row as rows × columns. Gaps and words become NaN."""
        width = len(columns)
        for i in reversed(self.decimal.learn(cells)):
            tally, found = self.tallies[columns[i % width]], (rows[i // width], cells[i].strip())
            tally.doubtful = min(tally.doubtful or found, found)
        values, odd = _plain_numbers(cells, self.decimal.mark)
        for i in odd:
            values[i] = self._read_one(cells[i].strip(), self.tallies[columns[i % width]], rows[i // width])
        for i in np.flatnonzero(np.abs(values) >= EXACT).tolist():
            if self._is_inexact(cells[i].strip(), values[i]):
                tally = self.tallies[columns[i % width]]
                tally.inexact = tally.inexact or (rows[i // width], cells[i].strip())
        return self.without_codes(values.reshape(len(rows), width))

    def without_codes(self, values: Floats) -> Floats:
        """Return the values with gaps for the numbers among the missing marks."""
        return np.where(np.isin(values, self.codes), np.nan, values) if self.codes else values

    def as_objects(self, cells: Iterable[object]) -> NDArray[Any]:
        """Return a column's cells as they were written, with None for a missing mark."""
        return np.fromiter((None if isinstance(c, str) and c in self.text_gaps else c for c in cells), object)

    def _read_one(self, text: str, tally: Tally, row: int) -> float:
        bare = text.rstrip(FLAGS)
        if text in self.missing:
            tally.gaps.add(text)
        elif not text.isalpha() and has_digit(text) and (found := spelled(bare, self.decimal.mark)):
            value, spelling = found
            tally.grouped |= spelling.grouped
            if value < 0 and not tally.bracketed and "(" in text:
                tally.bracketed = text
            tally.flags.update(text[len(bare) :])
            if spelling.unit:
                tally.units[spelling.unit] += 1
            return value
        else:
            tally.add_words((text,), 1, row)
            tally.truths += text.lower() in TRUTHS
            return TRUTHS.get(text.lower(), np.nan)
        return np.nan

    def _is_inexact(self, text: str, value: float) -> bool:
        if self.decimal.mark in text or "e" in text.lower() or not np.isfinite(value):
            return False
        digits = re.sub(r"\D", "", text).lstrip("0")
        # A round figure such as 5972000000000000000000000 never claimed its last digits.
        return len(digits.rstrip("0")) > EXACT_DIGITS and int(digits) != abs(int(value))

    def fault(self, column: int, numbers: int, place: Callable[[int], str]) -> str | None:
        """Return why a column with this many numbers cannot be a variable, if there is a reason."""
        tally = self.tallies.get(column)
        if tally and tally.doubtful and not tally.words and not self.decimal.known:
            row, text = tally.doubtful
            return (
                f"has {text!r} in {place(row)}, which is ambiguous: the mark in it could separate decimals or "
                f"thousands, and no other number tells. Give the decimal mark, as {option('decimal', '.')} "
                f"or {option('decimal', ',')}"
            )
        return tally.fault(numbers, place) if tally else None

    def describe(self, variables: Iterable[int]) -> list[str]:
        """Return phrases for what was unusual about the numbers of these columns."""
        tallies = [self.tallies[j] for j in variables if j in self.tallies]
        units = sorted({unit for tally in tallies for unit in (*tally.units, *tally.flags)})
        dashes = sorted({gap for tally in tallies for gap in tally.gaps if gap and not gap.strip("-–—?")})
        example = " (12% is 12)" if "%" in units else ""
        bracketed = next((tally.bracketed for tally in tallies if tally.bracketed), "")
        if_footnote = f"if it marks a gap, give {option('na', [bracketed])}"
        phrases = {
            "decimal commas": self.decimal.mark == ",",
            "TRUE and FALSE as 1 and 0": any(tally.truths for tally in tallies),
            "thousands separators": any(tally.grouped for tally in tallies),
            f"{listing(units)} dropped from the numbers{example}": units,
            f"numbers in parentheses, such as {bracketed!r}, as negative ({if_footnote})": bracketed,
            f"{quoted(dashes)} as missing": dashes,
        }
        return [phrase for phrase, applies in phrases.items() if applies]


def _plain_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, list[int]]:
    """Return the cells that `float` reads rightly, and the positions of the others."""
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
