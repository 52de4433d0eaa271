"""Finding out whether a frame's column of text or objects spells numbers."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from truepca.base import Floats
from truepca.tables.choices import ReadOptions
from truepca.tables.numerals import TRUTHS, DecimalMark, is_word, kind_of_words
from truepca.tables.schema import Kind
from truepca.tables.tally import Numerals
from truepca.tables.typed_columns import Columns

SAMPLE = 200  # cells from the top of a column, and as many from the rest


class ParsedText(NamedTuple):
    """Parsed text is a whole column read as numbers, with NaN for its gaps and words."""

    numbers: Floats
    kind: Kind | None  # None if it is numeric
    fault: str | None  # why it cannot be a variable
    flags: set[str]  # the footnote marks that were dropped from it


def kind_from_sample(columns: Columns, j: int) -> Kind | None:
    """Return a column's kind if a sample shows that it holds no real numbers. Most text need not be read to its end."""
    sample = columns.first_objects(j)[:SAMPLE]
    if columns.n_rows > SAMPLE:
        sample += columns.objects(j, slice(SAMPLE, None, columns.n_rows // SAMPLE))
    types = set(map(type, sample))
    if any(issubclass(one, complex) for one in types):
        return Kind.COMPLEX
    different = set(map(_spelled, set(sample) if types == {str} else sample)) - {""}
    if different and all(is_word(cell) and cell.lower() not in TRUTHS for cell in different):
        return kind_of_words(different)
    return None


def parse_text(cells: Sequence[Any], options: ReadOptions, place: Callable[[int], str]) -> ParsedText:
    """Return a column of Python values, read as a file's column would be."""
    numerals = Numerals(DecimalMark(options.decimal), options.na)
    numbers = numerals.read(list(map(_spelled, cells)), [0], range(len(cells)))[:, 0]
    present = int(np.count_nonzero(~np.isnan(numbers)))
    kind = numerals.tallies[0].kind(present, whole=not (np.floor(numbers) < numbers).any())
    return ParsedText(numbers, kind, numerals.fault(0, present, place), numerals.tallies[0].flags)


def _spelled(cell: Any) -> str:
    """Return a Python value as text that reads back as the same number."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell is np.ma.masked:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    # With an exponent, 1.234 cannot pass for a thousand beside text that has decimal commas.
    return f"{float(cell):.17e}" if isinstance(cell, float | np.floating | Fraction) else str(cell)
