"""Put the words of a printed table into columns."""

import re
from collections.abc import Sequence
from itertools import chain

from truepca.base import InputError
from truepca.claims.layout.known_headings import is_index_heading, is_statistic_heading
from truepca.claims.layout.number_table import padded
from truepca.claims.layout.printed_lines import PrintedLine, Word
from truepca.claims.numbers.cell_text import read_cell
from truepca.tables.numerals import counts_up

R_INDEX = re.compile(r"\[,?\d+,?\]")  # [1] before a vector; [1,] and [,1] beside a matrix
_MOST_LABEL_WORDS = 8  # at the start of a row, among which a number may be part of the label


def spaced_grid(headings: Sequence[Word], body: Sequence[PrintedLine]) -> tuple[list[str], list[list[str]]]:
    """Return the headings, and each row's label and cells: by counting where that is safe, or else by alignment."""
    first = body[0].words[0].text
    if R_INDEX.fullmatch(first) and "," not in first:  # one vector, which R may have wrapped
        return [], [["", *(word.text for row in body for word in row.words[1:])]]
    if _has_corner(headings, body):
        headings = headings[1:]
    names, width = [heading.text for heading in headings], len(headings)
    counts = [row.n_numbers for row in body]
    if names and width <= min(counts) and not any(_is_label_number(row.words[-width], headings[0]) for row in body):
        return names, [row.split(width) for row in body]
    if width > 2 and is_statistic_heading(names[-1]) and _last_rows_are_one_short(counts, width):
        return names, [row.split(row.n_numbers) for row in body]
    if not names and len(set(counts)) == 1:
        width = counts[0]
        if len(body) > 1 and width > 1 and counts_up([row.words[-width].text for row in body]):
            width -= 1  # the first column numbers the rows
        return [], [row.split(width) for row in body]
    if len(body) > 1 and counts == list(range(1, len(body) + 1)):  # a lower triangle
        return [], [row.split(row.n_numbers) for row in body]
    return _aligned_grid(headings, body)


def delimited_grid(headings: Sequence[PrintedLine], body: Sequence[PrintedLine]) -> list[list[str]]:
    """Return the cells of lines split at tabs or bars. A heading in a wide box is repeated for each column under it."""
    columns = max((row.words for row in body), key=len)
    grid = []
    for line in headings:
        if len(line.words) == len(columns) or "\t" in line.text:
            grid.append([word.text for word in line.words])
        else:
            grid.append([next((word.text for word in line.words if word.overlaps(column)), "") for column in columns])
    return grid + [[word.text for word in row.words] for row in body]


def _has_corner(headings: Sequence[Word], body: Sequence[PrintedLine]) -> bool:
    """Return whether the first heading is over the row labels. psych's 'item' stands to their right, over numbers."""
    if len(headings) < 2 or not is_index_heading(headings[0].text):
        return False
    return any(headings[0].start < row.words[0].end for row in body)


def _last_rows_are_one_short(counts: Sequence[int], width: int) -> bool:
    """Return whether most rows are full and the last few lack one entry, as eigenvalues lack a communality."""
    full = counts.count(width)
    short = len(counts) - full
    return full > short and list(counts) == [width] * full + [width - 1] * short


def _is_label_number(word: Word, first_heading: Word) -> bool:
    """Return whether a word is a whole number to the left of the headings, as in the label 'Item 2'."""
    return word.text.isdigit() and word.end <= first_heading.start


def _aligned_grid(headings: Sequence[Word], body: Sequence[PrintedLine]) -> tuple[list[str], list[list[str]]]:
    """Return the headings and rows of a table with blanks, in which numbers that overlap form a column."""
    margin = _end_of_labels(headings, body)
    entries = [[word for word in row.words if word.start >= margin] for row in body]
    numbered = [heading for heading in headings if heading.text[-1:].isdigit()]  # PC3 marks a column even if blank
    columns = _merge_overlapping(list(chain(numbered, *entries)))
    if not columns:
        raise InputError("It has no numbers under its headings.")
    column_at = {x: j for j, column in enumerate(columns) for x in range(column.start, column.end)}
    grid = padded([[] for _ in body], "", 1 + len(columns))
    for line, row, words in zip(grid, body, entries, strict=True):
        cells = {column_at[word.start]: word.text for word in words}
        label = [word.text for word in row.words[: len(row.words) - len(words)]]
        if len(cells) < len(words) or any(map(_is_decimal, label)):
            raise InputError("Its rows differ in length and its columns are not aligned.")
        line[0] = " ".join(label)
        for j, text in cells.items():
            line[1 + j] = text
    names = _aligned_headings(headings, columns, margin) if headings else []
    return names, grid


def _end_of_labels(headings: Sequence[Word], body: Sequence[PrintedLine]) -> int:
    """Return the position on the line at which the longest row label ends."""
    ends = [row.words[-row.n_numbers - 1].end for row in body if len(row.words) > row.n_numbers]
    if headings:
        first_words = (word for row in body for word in row.words[:_MOST_LABEL_WORDS])
        ends += [word.end for word in first_words if _is_label_number(word, headings[0])]
    return max(ends, default=0)


def _merge_overlapping(words: Sequence[Word]) -> list[Word]:
    """Return the spans that the words cover, from left to right."""
    spans: list[Word] = []
    for word in sorted(words, key=lambda word: word.start):
        if spans and spans[-1].overlaps(word):
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, word.end))
        else:
            spans.append(word)
    return spans


def _is_decimal(text: str) -> bool:
    """Return whether a word is a number with decimals, which the '1.' before a label is not."""
    return "." in text and not text.endswith(".") and read_cell(text) is not None


def _aligned_headings(headings: Sequence[Word], columns: Sequence[Word], margin: int) -> list[str]:
    """Return one name per column. Each word belongs to the first column that does not end to its left."""
    if len(headings) == len(columns):
        return [heading.text for heading in headings]
    names = [""] * len(columns)
    for word in headings:
        if word.start >= margin:
            j = next((j for j, column in enumerate(columns) if word.start < column.end), -1)
            names[j] = f"{names[j]} {word.text}".strip()
    return names
