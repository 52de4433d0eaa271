"""Find the heading of each column in the lines above a printed table."""

import re
from collections.abc import Sequence
from itertools import pairwise

from truepca.claims.layout.known_headings import COMPONENT, HEADING, is_statistic_heading
from truepca.claims.layout.printed_lines import (
    R_INDEX,
    PrintedLine,
    Word,
    is_code,
    split_line,
)

_TITLE_WORD = re.compile(
    r"(?i)\b(?:of|the|for|and|by|is|are|matrix|table|loadings|eigen(?:values|vectors)|scores|components|pattern"
    r"|(?:un)?rotated)\b"
)
MOST_HEADING_LINES = 4
_MOST_CORNER_WORDS = 2  # of the heading over the row labels


def heading_words(line: PrintedLine, delimited: bool) -> list[Word]:
    """Return the headings that a line would give, or none if it is a title or a command."""
    if is_code(line.text) or re.search(r"^\s*(\$|Columns? \d+( through| and|$))|[:=]\s*$|\S = ", line.text):
        return []
    if delimited and line.delimited:
        return line.words
    text = line.text.expandtabs()
    if len(line.cells) > 1:  # the word before 1 2 3 is not part of the first heading
        return split_line(text, 0, delimited=False).words
    words = [Word(word[0], *word.span()) for word in HEADING.finditer(text)]
    is_close = all(b.start - a.end == 1 for a, b in pairwise(words))
    if is_close and any(_TITLE_WORD.fullmatch(word.text.strip(".:,")) for word in words):
        return []
    return words


def component_headings(words: Sequence[Word]) -> list[Word]:
    """Return the headings that stand for a column even if all its cells are blank."""
    return [w for w in words if COMPONENT.fullmatch(w.text) or w.text.isdecimal() or R_INDEX.fullmatch(w.text)]


def column_headings(words: Sequence[Word]) -> list[Word]:
    """Return the headings that surely have a column: those of the components, and of the statistics after them."""
    named = component_headings(words)
    if len(named) > 1 and all(word.text.isdecimal() for word in named) and int(named[-1].text) > len(named) + 1:
        return named if int(named[1].text) == int(named[0].text) + 1 else []  # the ticks over a bar chart
    return named + [
        word for word in words if named and word.start > named[-1].start and is_statistic_heading(word.text)
    ]


def nearest_column(word: Word, columns: Sequence[Word]) -> int:
    """Return the column that a word overlaps most, or is least far from."""
    overlaps = [min(word.end, column.end) - max(word.start, column.start) for column in columns]
    return overlaps.index(max(overlaps))


def headings_above(
    above: Sequence[PrintedLine], words: Sequence[Word], columns: Sequence[Word], delimited: bool
) -> tuple[list[str], int]:
    """Return a heading for each column, and how many of the lines above they take up."""
    if not words:
        return [], 0
    is_title = len(words) == 1 and not COMPONENT.fullmatch(words[0].text)
    if len(columns) > 1 and (is_title or (above[-1].delimited and not delimited and len(words) < len(columns))):
        return [], 0
    if delimited and above[-1].delimited:
        return _delimited_headings(above, columns)
    width, line = len(columns), above[-1].text.expandtabs()
    phrases = [Word(phrase[0], *phrase.span()) for phrase in re.finditer(r"[^\s|]+(?: [^\s|]+)*", line)]
    reaches_the_columns = words[-1].end > columns[-1].start
    if width == 1 and not reaches_the_columns and not COMPONENT.fullmatch(words[-1].text):
        return [], 0
    for found in sorted((phrases, words), key=lambda found: -len(component_headings(found))):
        spare = len(found) - width
        if spare == 0 or (0 < spare <= _MOST_CORNER_WORDS and (width > 1 or found is phrases)):
            # The spare words head the row labels, but a component's name never does.
            start = min([spare, *(j for j, word in enumerate(found) if COMPONENT.fullmatch(word.text))])
            texts = [word.text for word in found[start:]]
            return [*texts[: width - 1], " ".join(texts[width - 1 :])], 1
    if len(component_headings(words[-width:])) == width:
        return [word.text for word in words[-width:]], 1
    if len(phrases) < 2 or delimited or (not reaches_the_columns and len(phrases) < width - 1):
        return [], 0
    names = [""] * width
    for word in words:
        if word.end > columns[0].start or word.start >= columns[0].start - len(word.text):
            j = nearest_column(word, columns)
            names[j] = f"{names[j]} {word.text}".strip()
    return names, 1


def _delimited_headings(above: Sequence[PrintedLine], columns: Sequence[Word]) -> tuple[list[str], int]:
    """Return the headings in lines of cells. The lines are joined, unless the last one names the components."""
    lines: list[list[str]] = []
    for line in reversed(above[-MOST_HEADING_LINES:]):
        by_place = {word.start: word.text for word in line.words}
        names = [by_place.get(column.start, "") for column in columns]
        if lines and (not line.delimited or not any(names) or _n_cells(line) != _n_cells(above[-1])):
            break
        has_slipped = not all(names) or len(component_headings(line.words[-len(columns) :])) == len(columns)
        if not lines and has_slipped and len(line.words) >= len(columns):
            return [word.text for word in line.words[-len(columns) :]], 1
        lines.insert(0, names)
        if component_headings(line.words) or line.gap:
            break
    headings = [" ".join(filter(None, parts)) for parts in zip(*lines, strict=True)]
    return (headings, len(lines)) if any(headings) else ([], 0)


def _n_cells(line: PrintedLine) -> int:
    return len(re.findall(r"[\t|]", line.text))
