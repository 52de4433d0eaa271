"""Recognize the rows that are no data: units and types under a header, and comments and footnotes further down."""

import re
from collections.abc import Sequence
from itertools import pairwise

from truepca.tables.files.dialect import Record
from truepca.tables.files.layout.first_rows import (
    SURELY_ORDERED,
    FirstRows,
    are_years,
    is_ordered,
    n_filled,
    numbers_among,
    stands_apart,
)
from truepca.tables.numerals import is_word

# Surveys and data loggers write two such rows. More rows of words, with no label to say so, are data with bad cells.
MOST_UNLABELED_NOTES = 2
FEWEST_DATED, LIKE_YEARS = 4, 0.1  # columns, and the share of the data that may look like years by chance
FEWEST_NUMBERED = 6  # columns; `1,2,3,4` is a likely first row of a small example

# Orange writes a row of types and a row of roles. A discrete type may be given as the list of its values.
_CONTINUOUS = ("c", "continuous")
_OTHER_TYPE = r"d|discrete|s|string|text|t|time|\S+( \S+)+"
_ROLE_APART = r"class|meta|ignore|[cmi]"
_ROLE = rf"{_ROLE_APART}|weight|w|[^=]+=.*"
FENCE = "```"
_STARTS = (
    r"#(?![a-z/0-9]+[!?]?$)",  # a comment, but not #N/A or #DIV/0!
    FENCE,
    r"\*|©",  # a footnote
    r"!\w+$",  # the last line of a gene expression series
    r"\(\d+ rows",  # the count that a database prints
    r"(end|eof)$",
    r"(sources?|notes?|quelle|fuente|fonte|exported|generated|printed|downloaded|(last )?updated)\b.*[: ]",
)
SENTENCE_WORDS = 3  # One or two words alone in a numeric column are more likely a bad cell.
LONGEST_MARK = 4  # characters of a footnote's mark, such as (12)


def is_units(first: FirstRows, cells: list[str]) -> bool:
    """Return whether a row has no number, but words over the numeric columns, as `,km,people` or `-,-,kg` has."""
    n_words, n_dashes = len(first.words(cells)), cells.count("-")
    dashes_fill_in = n_dashes > 1 and len(cells) == n_words + n_dashes + cells.count("")
    lacks_label = n_words == 1 and not cells[0] and 0 not in first.numeric  # `,,kg`
    return (n_words > 1 or dashes_fill_in or lacks_label) and not numbers_among(cells)


def is_numbering(first: FirstRows, cells: list[str]) -> bool:
    """Return whether a row numbers the columns, as official tables do with `1,2,3,4,5,6` or `(1),(2),(3),...`."""
    numbers = [abs(number) for number in first.numbers(cells)]  # Parentheses are read as a minus sign.
    if len(numbers) < FEWEST_NUMBERED or numbers[0] not in (1, 2) or any(b != a + 1 for a, b in pairwise(numbers)):
        return False
    # Among rankings, or rows that all rise, it is one more row of data.
    others = [first.numbers(row) for row in first.typical if row is not cells]
    return any(row != sorted(row) and (max(row) > numbers[-1] or any(value % 1 for value in row)) for row in others)


def column_notes(first: FirstRows, header_at: int) -> list[Record]:
    """Return the rows under the header that describe the columns."""
    notes: list[Record] = []
    for line, cells in first.rows[header_at + 1 :]:
        is_labeled = first.is_metadata(cells) or any(test(first, cells) for test in (is_numbering, _is_axis, _is_years))
        is_unlabeled = len(notes) < MOST_UNLABELED_NOTES and is_units(first, cells)
        is_second = len(notes) == 1
        is_roles = is_second and _is_types(notes[0][1]) and _is_roles(cells)
        # Under a header of two rows, pandas writes the name of its index alone on a third.
        is_index_name = is_second and not first.rows[header_at][1][0] and bool(cells[0]) and not any(cells[1:])
        if not (is_labeled or is_unlabeled or is_roles or is_index_name):
            break
        notes.append((line, cells))
    return notes


def _is_axis(first: FirstRows, cells: list[str]) -> bool:
    """Return whether a row is like `nm,400,402,404,...` under the names of a spectrum's columns."""
    numbers = first.numbers(cells)
    if len(numbers) < SURELY_ORDERED or not is_ordered(numbers):
        return False
    others = [found for row in first.typical if row is not cells and (found := first.numbers(row))]
    # If the others are in order too, it may be their total, or the largest of some growth curves.
    return bool(others) and not any(map(is_ordered, others)) and stands_apart(numbers, others)


def _is_years(first: FirstRows, cells: list[str]) -> bool:
    """Return whether a row is like `Year,2010,2012,2012,2011`, which says when each column was measured."""
    numbers = first.numbers(cells)
    if len(numbers) < FEWEST_DATED or not are_years(numbers):
        return False
    others = [value for row in first.typical if row is not cells for value in first.numbers(row)]
    return len(others) > len(numbers) and sum(are_years([value]) for value in others) <= LIKE_YEARS * len(others)


def declared_categories(notes: list[Record]) -> list[int]:
    """Return the columns that rows of types and roles declare to be discrete, a class or no measurement."""
    if not notes or not _is_types(types := notes[0][1]):
        return []
    found = {j for j, cell in enumerate(types) if cell in ("d", "discrete") or " " in cell}
    if len(notes) > 1 and _is_roles(roles := notes[1][1][: len(types)]):
        found |= {j for j, cell in enumerate(roles) if any(re.fullmatch(_ROLE_APART, word) for word in cell.split())}
    return sorted(found)


def _is_types(cells: list[str]) -> bool:
    """Return whether a row is like `d,c,c` or `string,d,d`. Less would not do, since `s,t,d` could be units."""
    others = [cell for cell in cells if cell not in _CONTINUOUS]
    is_telling = len(cells) - len(others) > 1 or "string" in others or "discrete" in others
    return is_telling and all(not cell or re.fullmatch(_OTHER_TYPE, cell) for cell in others)


def _is_roles(cells: list[str]) -> bool:
    """Return whether a row is like `class,,meta`."""
    return all(re.fullmatch(_ROLE, word) for cell in cells for word in cell.split())


def is_note(cells: list[str], width: int, numeric: Sequence[int]) -> bool:
    """Return whether a row is a comment, or a text where no label can be, in a table with these columns."""
    j, text = next((j, cell) for j, cell in enumerate(cells) if cell)
    is_ragged, is_alone = len(cells) != width, n_filled(cells) == 1
    if j > 0 and not is_ragged:
        return is_alone and j in numeric and _is_sentence(text)
    if (is_alone or is_ragged) and re.match("|".join(_STARTS), text, re.IGNORECASE):
        return True
    if is_ragged:
        # With digits, a short text could be a row with another separator, such as `Peru;1;2`.
        return is_alone and (_is_sentence(text) or (is_word(text) and not any(map(str.isdigit, text))))
    return is_alone and _is_sentence(text) and j in numeric


def is_footnote(cells: list[str], width: int) -> bool:
    """Return whether a row is a sentence, perhaps after a mark, like `2,Excludes the overseas territories,,`."""
    *marks, last = [cell for cell in cells if cell]
    is_marked = len(marks) == 1 and len(marks[0]) <= LONGEST_MARK and width > 2
    return _is_sentence(last) and (not marks or is_marked)


def _is_sentence(cell: str) -> bool:
    """Return whether a cell has several words, and more of them than numbers, unlike `Peru 1 2`."""
    tokens = cell.split()
    return len(tokens) >= SENTENCE_WORDS and 2 * len(numbers_among(tokens)) < len(tokens) and is_word(cell)
