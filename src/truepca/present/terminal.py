"""A document as plain text that fits a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from shutil import get_terminal_size

from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Part, Verbatim
from truepca.present.plain_text import display_width, harmless, wrap
from truepca.present.short_names import shorten_all
from truepca.present.spelling import spelled_out

GUTTER = "  "
NARROWEST, WIDEST = 40, 120  # Tables need this much room, and longer lines are hard to follow.
BAR_WIDTH = 24
ROOM_FOR_LATER_LABEL = 12  # what a table's first column of labels leaves for each further one

Column = list[str]  # entries of one width


def screen_width() -> int:
    """Return the terminal's width within what is readable, or 80 for a pipe."""
    return min(max(get_terminal_size().columns, NARROWEST), WIDEST)


def render(parts: Iterable[Part], width: int | None = None) -> str:
    """Return the parts as text that standard output can encode, with a blank line after each but a heading."""
    width = width or screen_width()
    lines: list[str] = []
    for part in parts:
        lines += _lines(part, width)
        if not isinstance(part, Heading):
            lines.append("")
    # The layout has added bars and ellipses of its own, whose spellings are no wider than they are.
    return spelled_out("\n".join(line.rstrip() for line in lines).rstrip(), sys.stdout)


def _lines(part: Part, width: int) -> list[str]:
    match part:
        case Heading(text) | Paragraph(text):
            return wrap(_printable(text), width)
        case Verbatim(text):
            return [GUTTER + _printable(line) for line in text.split("\n")]
        case Items(texts):
            return [line for text in texts for line in wrap(_printable(text), width, f"{GUTTER}- ")]
        case Facts():
            return list(_fact_lines(part, width))
        case Grid():
            return [*_grid_lines(part, width), *wrap(_printable(part.note), width, GUTTER)]


def _printable(text: str) -> str:
    """Return the text as it will be printed, so that its true width can be measured."""
    return spelled_out(harmless(text), sys.stdout)


def _fact_lines(facts: Facts, width: int) -> Iterator[str]:
    labels = _column([label for label, _ in facts.pairs], width // 3, left=True)
    for label, (_, text) in zip(labels, facts.pairs, strict=True):
        yield from wrap(_printable(text), width, GUTTER + label + GUTTER) or [GUTTER + label]


def _grid_lines(grid: Grid, width: int) -> Iterator[str]:
    """Yield a table's lines. Columns that do not fit beside the labels continue in a panel below."""
    entries = list(zip(grid.header, *grid.rows, strict=True))
    values = [_column(column, width // 3, left=False) for column in entries[grid.labels :]]
    labels = _label_columns(entries[: grid.labels], width - _total_width(values), width // 4)
    panels: list[list[Column]] = [[]]
    for column in values:
        if panels[-1] and _total_width([*labels, *panels[-1], column]) > width:
            panels.append([])
        panels[-1].append(column)
    for i, panel in enumerate(panels):
        if i > 0:
            yield ""
        header, *body = (GUTTER + GUTTER.join(row) for row in zip(*labels, *panel, strict=True))
        if any(grid.header):
            yield header
        yield from body


def _label_columns(entries: Sequence[Sequence[str | Bar]], spare: int, least: int) -> list[Column]:
    """Return the columns of labels. They share the `spare` room, but each may take `least` whatever is left."""
    columns: list[Column] = []
    for i, column in enumerate(entries, 1):
        room = spare - _total_width(columns) - ROOM_FOR_LATER_LABEL * (len(entries) - i)
        columns.append(_column(column, max(room, least) - len(GUTTER), left=True))
    return columns


def _total_width(columns: Iterable[Column]) -> int:
    return sum(len(GUTTER) + display_width(column[0]) for column in columns)


def _column(entries: Sequence[str | Bar], widest: int, *, left: bool) -> Column:
    """Return the entries, padded to one width. Bars are always set left."""
    texts = [_bar(entry, min(widest, BAR_WIDTH)) if isinstance(entry, Bar) else _printable(entry) for entry in entries]
    texts = shorten_all(texts, widest)
    width = max(map(display_width, texts), default=0)
    if left or any(isinstance(entry, Bar) for entry in entries):
        return [text + " " * (width - display_width(text)) for text in texts]
    return [" " * (width - display_width(text)) + text for text in texts]


def _bar(bar: Bar, width: int) -> str:
    whole, halves = divmod(round(2 * width * min(max(bar.fraction, 0), 1)), 2)
    return "█" * whole + "▌" * halves
