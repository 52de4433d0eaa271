"""A document as plain text that fits a terminal."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from shutil import get_terminal_size

from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Part, Verbatim
from truepca.present.spelling import spelled_out

BAR_WIDTH = 24
GUTTER = "  "

# Control characters, line separators, marks that reorder text, and undecoded bytes of a file's name.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Anything but Latin and Greek letters and mathematical signs, all of which take up one column.
_UNEVEN = re.compile("[^ -¬®-˿Ͱ-Ͽᵀ‐-‧⁰-₎←-⋿─-▟]")


def harmless(text: str) -> str:
    """One line that cannot move the cursor or restyle a terminal: such characters are shown as escapes."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n" else ascii(found[0])[1:-1], text)


def cells(text: str) -> int:
    """The columns that the text takes up: two for an East Asian character, none for a combining one."""
    if not _UNEVEN.search(text):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(harmless(text))


def shorten(text: str, width: int) -> str:
    """Cut the middle out of a long name, since names in a family differ at one end or the other."""
    if cells(text) <= width:
        return text
    tail = _prefix(text[::-1], (width - 1) // 2)[::-1]
    return f"{_prefix(text, width - 1 - cells(tail))}…{tail}"


def abbreviate(names: Sequence[str], width: int) -> list[str]:
    """Shorten each name. Those that then look alike, as a survey's questions do, are shown from where they differ."""
    short = [shorten(name, width) for name in names]
    families = defaultdict(list)
    for i, text in enumerate(short):
        families[text].append(i)
    for family in families.values():
        if len({names[i] for i in family}) > 1:
            letters = zip(*(names[i] for i in family), strict=False)
            shared = len(list(takewhile(lambda column: len(set(column)) == 1, letters)))
            start = max(names[family[0]].rfind(" ", 0, shared) + 1, shared - width // 4)
            for i in family:
                rest = f"…{names[i][start:]}"
                short[i] = rest if cells(rest) <= width else f"{_prefix(rest, width - 1)}…"
    return short


def wrap(text: str, width: int, first: str = "") -> list[str]:
    """Fill lines after the prefix `first`, and indent the following ones to match. A long word stays whole."""
    lines: list[str] = []
    room = width - cells(first)
    for word in filter(None, harmless(text).split(" ")):
        if lines and cells(lines[-1]) + 1 + cells(word) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [(" " * cells(first) if i else first) + line for i, line in enumerate(lines)]


def screen_width() -> int:
    """The terminal's width within what is readable, and 80 for a pipe."""
    return min(max(get_terminal_size().columns, 40), 120)


def render(parts: Iterable[Part], width: int | None = None) -> str:
    """The parts with a blank line between them, but none under a heading."""
    width = width or screen_width()
    lines: list[str] = []
    for part in parts:
        lines += _lines(part, width)
        if not isinstance(part, Heading):
            lines.append("")
    return spelled_out("\n".join(line.rstrip() for line in lines).rstrip(), sys.stdout)


def _lines(part: Part, width: int) -> list[str]:
    match part:
        case Heading(text) | Paragraph(text):
            return wrap(text, width)
        case Verbatim(text):
            return [GUTTER + harmless(line) for line in text.split("\n")]
        case Items(texts):
            return [line for text in texts for line in wrap(text, width, f"{GUTTER}- ")]
        case Facts(pairs):
            labels = _column([label for label, _ in pairs], width // 3, left=True)
            texts = [text for _, text in pairs]
            return [line for pair in zip(labels, texts, strict=True) for line in _fact(*pair, width)]
        case Grid():
            return [*_grid(part, width), *wrap(part.note, width, GUTTER)]


def _fact(label: str, text: str, width: int) -> list[str]:
    return wrap(text, width, GUTTER + label + GUTTER) or [GUTTER + label]


def _grid(grid: Grid, width: int) -> Iterator[str]:
    """Columns that do not fit beside the labels continue in a panel below."""
    columns = list(zip(grid.header, *grid.rows, strict=True))
    values = [_column(column, width // 3, left=False) for column in columns[grid.labels :]]
    spare = width - sum(len(GUTTER) + cells(column[0]) for column in values)
    labels: list[list[str]] = []
    for column in columns[: grid.labels]:
        to_come = grid.labels - len(labels)
        labels.append(_column(column, max(spare - 12 * (to_come - 1), width // 4) - len(GUTTER), left=True))
        spare -= len(GUTTER) + cells(labels[-1][0])
    panels = [labels.copy()]
    for padded in values:
        if len(panels[-1]) > len(labels) and sum(len(GUTTER) + cells(c[0]) for c in [*panels[-1], padded]) > width:
            panels.append(labels.copy())
        panels[-1].append(padded)
    for i, panel in enumerate(panels):
        yield from [""] if i else []
        rows = [GUTTER + GUTTER.join(row) for row in zip(*panel, strict=True)]
        yield from rows if any(grid.header) else rows[1:]


def _column(entries: Sequence[str | Bar], most: int, *, left: bool) -> list[str]:
    """The entries as texts of one width."""
    left = left or any(isinstance(entry, Bar) for entry in entries)
    texts = abbreviate([_bar(e, min(most, BAR_WIDTH)) if isinstance(e, Bar) else harmless(e) for e in entries], most)
    width = max(map(cells, texts), default=0)
    pads = [" " * (width - cells(text)) for text in texts]
    return [text + pad if left else pad + text for text, pad in zip(texts, pads, strict=True)]


def _bar(bar: Bar, width: int) -> str:
    whole, half = divmod(round(2 * width * min(max(bar.fraction, 0), 1)), 2)
    return "█" * whole + "▌" * half


def _prefix(text: str, width: int) -> str:
    """The longest beginning that fits."""
    text = text[: 4 * width]
    while text and cells(text) > width:
        text = text[:-1]
    return text
