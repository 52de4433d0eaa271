"""Recognize the comments, titles and footnotes that stand among and below a table's rows."""

import re
from collections.abc import Sequence

from truepca.tables.files.layout.first_rows import n_filled, numbers_among
from truepca.tables.numerals import is_word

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


def is_note(cells: list[str], width: int, numeric: Sequence[int]) -> bool:
    """Return whether a row is a comment, or a text where no label can be, in a table with these columns."""
    j, text = next((j, cell) for j, cell in enumerate(cells) if cell)
    is_ragged, is_alone = len(cells) != width, n_filled(cells) == 1
    if j > 0 and not is_ragged:
        return False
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
