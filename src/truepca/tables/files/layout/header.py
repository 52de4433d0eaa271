"""Find the row of column names among the first rows of a file."""

from typing import NamedTuple

from truepca.tables.files.layout.column_notes import MOST_UNLABELED_NOTES, is_numbering
from truepca.tables.files.layout.first_rows import COMMENT_SIGNS, FirstRows, is_key, n_filled, numbers_among
from truepca.tables.files.layout.numeric_header import is_numeric_header

FEWEST_NAMES = 3  # Two different words under a row of numbers could be two bad cells.


class HeaderRank(NamedTuple):
    """A rank compares rows of words that could be the header. The earlier fields weigh more."""

    over_numbers: int  # different words over the numeric columns: `x,y,z` has more than the group names `Size,,Change`
    headings: int  # different cells after the first, which counts the headings of text columns too
    is_no_metadata: bool  # `Key:,Z9/LN01,Z9/LN05` is metadata
    ends_metadata: bool  # as `Day,LN01,LN05` does, right above the data and under more rows than units would take
    position: int  # the last row that follows an empty line or numbers, or else the first, since units come later


def find_header(first: FirstRows) -> int | None:
    """Return the position in `first.rows` of the column names, or None if there are none."""
    if not first.numeric:
        top = first.rows[0][1]
        return 0 if first.words_among(top) or numbers_among(top) else None
    start = _start_of_numbers(first)
    candidates = [i for i in range(start) if _could_be_header(first, i)]
    best = max(candidates, key=lambda i: _rank(first, i, range(candidates[0], start)), default=None)
    if best is not None and _names_the_columns(first, first.rows[best][1]):
        return best
    if start < len(first.rows) - 1 and is_numeric_header(first, start):
        return start
    return best


def _names_the_columns(first: FirstRows, cells: list[str]) -> bool:
    """Return whether a row has a word of its own for all numeric columns but one, as no title over `,2019,2020` has."""
    return len(set(first.words(cells))) >= max(len(first.numeric) - 1, 2)


def _start_of_numbers(first: FirstRows) -> int:
    """Return the position of the first row of numbers, not counting metadata that has a row of names below it."""
    start = None
    for i, (_, cells) in enumerate(first.rows):
        if first.looks_like_data(cells):
            start = i if start is None else start
            if not (first.is_metadata(cells) or is_numbering(first, cells) or _is_between_headers(first, i)):
                break
        elif _names_the_columns(first, cells):
            start = None
    return len(first.rows) if start is None else start


def _is_between_headers(first: FirstRows, i: int) -> bool:
    """Return whether a row is one station's `33.1,-112.1,350`, under `Lat,Lon,Elev` and over the real header."""
    if not 0 < i < len(first.rows) - 1 or len(first.numeric) < FEWEST_NAMES:
        return False
    above, below = first.rows[i - 1][1], first.rows[i + 1][1]
    return above != below and all(len(set(first.words(cells))) == len(first.numeric) for cells in (above, below))


def _could_be_header(first: FirstRows, i: int) -> bool:
    cells = first.rows[i][1]
    n_names = n_filled(cells[1:] if cells[0] in COMMENT_SIGNS else cells)
    if n_names > first.width or len(cells) < first.width - 1:
        # Words of the wrong length are a title, unless data follows at once: `a,b` over `1,5,2,5` is a faulty header.
        has_data_next = i + 1 < len(first.rows) and first.looks_like_data(first.rows[i + 1][1])
        # Half words and half numbers, as in `569,30,malignant,benign`, only describe the table.
        is_mostly_words = len(first.words_among(cells)) > max(len(numbers_among(cells)), 1)
        return is_mostly_words and has_data_next and not first.follows_gap(i + 1)
    n_words, n_numbers = len(first.words(cells)), len(first.numbers(cells))
    if len(cells) < first.width and not n_numbers:
        # R's write.table gives its row names no heading, so `a b` stands over `Oslo 1 2`.
        return 2 * len(first.words_among(cells)) > len(cells)
    # One word among several numbers, as in `oops,1,2`, is a row of data with a bad cell.
    has_enough_words = n_words >= (2 if n_numbers > 1 else 1)
    return has_enough_words and 2 * (n_words + n_numbers) >= len(first.numeric)


def _rank(first: FirstRows, i: int, block: range) -> HeaderRank:
    """Return the rank of the i-th row, in the block of rows from the first possible header down to the data."""
    cells = first.rows[i][1]
    starts_anew = first.follows_gap(i) or (i > 0 and first.looks_like_data(first.rows[i - 1][1]))
    return HeaderRank(
        over_numbers=len(set(first.words(cells))),
        headings=len(set(cells[1:]) - {""}),
        is_no_metadata=not is_key(cells[0]),
        ends_metadata=i == block[-1] and len(block) > 1 + MOST_UNLABELED_NOTES,
        position=i if starts_anew else -i,
    )
