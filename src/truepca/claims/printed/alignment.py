"""Put the words of a printed table into columns."""

import re
from collections.abc import Sequence
from itertools import chain

from truepca.base import InputError
from truepca.claims.printed.cells import is_aside, is_counting, is_index_name, read_cell
from truepca.claims.printed.lines import Line, Word
from truepca.claims.printed.numbers import padded

R_INDEX = re.compile(r"\[,?\d+,?\]")


def spaced_grid(names: Sequence[Word], body: Sequence[Line]) -> tuple[list[str], list[list[str]]]:
    """The headings, and each row's label and cells: by counting where every row is full, else by alignment."""
    counts = [row.numbers for row in body]
    if R_INDEX.fullmatch(body[0].words[0].text) and "," not in body[0].words[0].text:
        return [], [["", *(word.text for row in body for word in row.words[1:])]]
    names = names[_has_corner(names, body) :]
    width = len(names)
    if names and width <= min(counts) and not any(_is_label(row.words[-width], names[0]) for row in body):
        return [name.text for name in names], [_split(row, width) for row in body]
    if width > 2 and is_aside(names[-1].text) and _lack_the_last(counts, width):
        return [name.text for name in names], [_split(row, row.numbers) for row in body]
    if not names and len(set(counts)) == 1:
        numbered = len(body) > 1 and counts[0] > 1 and is_counting([row.words[-counts[0]].text for row in body])
        return [], [_split(row, counts[0] - numbered) for row in body]
    if len(body) > 1 and counts == list(range(1, len(body) + 1)):  # a lower triangle
        return [], [_split(row, row.numbers) for row in body]
    return _aligned_grid(names, body)


def _has_corner(names: Sequence[Word], body: Sequence[Line]) -> bool:
    """Whether the first heading is that of the row labels. psych's 'item' stands to their right, over numbers."""
    return len(names) > 1 and is_index_name(names[0].text) and any(names[0].start < row.words[0].end for row in body)


def _lack_the_last(counts: Sequence[int], width: int) -> bool:
    """Full rows above a few that are one short, as eigenvalues stand under loadings and their communalities."""
    full = counts.count(width)
    return full > len(counts) - full and list(counts) == [width] * full + [width - 1] * (len(counts) - full)


def celled_grid(headings: Sequence[Line], body: Sequence[Line]) -> list[list[str]]:
    """A heading with fewer cells than the rows spans the columns under it."""
    columns = max((row.words for row in body), key=len)
    spread = [
        [word.text for word in line.words]
        if len(line.words) == len(columns) or "\t" in line.text
        else [next((word.text for word in line.words if _overlap(word, column)), "") for column in columns]
        for line in headings
    ]
    return [*spread, *([word.text for word in row.words] for row in body)]


def _is_label(word: Word, first_name: Word) -> bool:
    """A whole number to the left of the headings, as in 'Item 2'."""
    return word.text.isdigit() and word.end <= first_name.start


def _split(row: Line, numbers: int) -> list[str]:
    texts = [word.text for word in row.words]
    return [" ".join(texts[: len(texts) - numbers]), *texts[len(texts) - numbers :]]


def _aligned_grid(names: Sequence[Word], body: Sequence[Line]) -> tuple[list[str], list[list[str]]]:
    """Numbers that overlap form a column, and a word of the heading belongs to the first column not left of it."""
    margin = max((row.words[-row.numbers - 1].end for row in body if len(row.words) > row.numbers), default=0)
    if names:
        margin = max([margin, *(word.end for row in body for word in row.words[:8] if _is_label(word, names[0]))])
    entries = [[word for word in row.words if word.start >= margin] for row in body]
    columns: list[Word] = []
    numbered = [name for name in names if name.text[-1:].isdigit()]  # PC3 marks a column even if it is all blank
    for word in sorted(chain(numbered, *entries), key=lambda word: word.start):
        if columns and _overlap(columns[-1], word):
            columns[-1] = columns[-1]._replace(end=max(columns[-1].end, word.end))
        else:
            columns.append(word)
    if not columns:
        raise InputError("It has no numbers under its headings.")
    owner = {x: j for j, column in enumerate(columns) for x in range(column.start, column.end)}
    grid = padded([[] for _ in body], "", 1 + len(columns))
    for line, row, words in zip(grid, body, entries, strict=True):
        cells = {owner[word.start]: word.text for word in words}
        label = [word.text for word in row.words[: len(row.words) - len(words)]]
        if len(cells) < len(words) or any("." in text and read_cell(text) and text[-1] != "." for text in label):
            raise InputError("Its rows differ in length and its columns are not aligned.")
        line[0] = " ".join(label)
        for j, text in cells.items():
            line[1 + j] = text
    return _aligned_heading(names, columns, margin) if names else [], grid


def _aligned_heading(names: Sequence[Word], columns: Sequence[Word], margin: int) -> list[str]:
    if len(names) == len(columns):
        return [name.text for name in names]
    heading = [""] * len(columns)
    for name in names:
        if name.start >= margin:
            j = next((j for j, column in enumerate(columns) if name.start < column.end), -1)
            heading[j] = f"{heading[j]} {name.text}".strip()
    return heading


def _overlap(a: Word, b: Word) -> bool:
    return a.start < b.end and b.start < a.end
