"""Users' names in a figure: never a formula, never too long, and in a font that has their letters."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

from truepca.present.terminal import harmless, shorten

WIDTH = 28
NOT_XML = {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}


def short(name: str, width: int = WIDTH) -> str:
    return shorten(harmless(name).translate(NOT_XML), width)


def short_names(names: Iterable[str], width: int = WIDTH) -> list[str]:
    """Names that shortening would make alike keep the stretch where they first differ."""
    whole = list(names)
    cut = [short(name, width) for name in whole]
    for alike, copies in Counter(cut).items():
        if copies > 1 and "…" in alike:
            family = [name for name, text in zip(whole, cut, strict=True) if text == alike]
            differ = next((i for i, letters in enumerate(zip(*family, strict=False)) if len(set(letters)) > 1), 0)
            start = max(differ - width // 4, 0)
            cut = [
                short("…" + n[start:], width) if t == alike and start else t for n, t in zip(whole, cut, strict=True)
            ]
    return cut


def literal(text: Text) -> Text:
    """Have Matplotlib draw this text as it is written."""
    text.set_parse_math(False)
    text.set_usetex(False)
    if lacking := unprintable(text):
        families = list(text.get_fontfamily())
        for family, path in _installed().items():
            if found := lacking & _letters(path):
                families.append(family)
                lacking -= found
        text.set_fontfamily(families)
    return text


def unprintable(text: Text) -> set[str]:
    """The letters that none of the text's fonts has."""
    lacking = {letter for letter in text.get_text() if not letter.isascii()}
    font = text.get_fontproperties().copy()
    for family in text.get_fontfamily() if lacking else ():
        font.set_family(family)
        lacking -= _letters(findfont(font))
    return lacking


def _installed() -> dict[str, str]:
    """A file of each family, sans-serif ones first. Matplotlib's own font of placeholders claims every letter."""
    regular = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    regular.sort(key=lambda font: ("Sans" not in font.name, font.name))
    return {font.name: font.fname for font in regular if not font.name.replace(" ", "").startswith("LastResort")}


@cache
def _letters(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, get_font(path).get_charmap()))
    except OSError:  # removed since Matplotlib listed it
        return frozenset()
