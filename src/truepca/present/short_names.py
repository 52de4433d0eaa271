"""Long names, shortened for a screen or a figure so that they can still be told apart."""

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from truepca.present.plain_text import display_width

MOST_CHARACTERS_PER_COLUMN = 4  # a letter and its combining marks


def shorten(name: str, width: int) -> str:
    """Return a long name without its middle, since the names in a family mostly differ at one end or the other."""
    if display_width(name) <= width:
        return name
    end = _beginning(name[::-1], (width - 1) // 2)[::-1]
    return f"{_beginning(name, width - 1 - display_width(end))}…{end}"


def shorten_all(names: Sequence[str], width: int) -> list[str]:
    """Return the names shortened. Any that would look alike, as a survey's questions do, start where they differ."""
    shortened = _told_apart({name: shorten(name, width) for name in names}, width)
    return [shortened[name] for name in names]


def _told_apart(shortened: dict[str, str], width: int) -> dict[str, str]:
    """Return each name's short form, with new ones for each family of names whose forms are the same."""
    families = defaultdict(list)
    for name, form in shortened.items():
        families[form].append(name)
    distinct = dict(shortened)
    for family in families.values():
        if len(family) > 1:
            forms = _from_first_difference(family, width)
            # Part of the family may share a further stretch. If all of it still looks alike, the width is too small.
            distinct |= _told_apart(forms, width) if len(set(forms.values())) > 1 else forms
    return distinct


def _from_first_difference(family: list[str], width: int) -> dict[str, str]:
    """Return each name from the word in which the family first differs, or from just before that place in it."""
    shared = commonprefix(family)  # noqa: RUF071
    start = max(shared.rfind(" ") + 1, len(shared) - width // 4)
    return {name: _without_end(f"…{name[start:]}", width) for name in family}


def _without_end(text: str, width: int) -> str:
    return text if display_width(text) <= width else f"{_beginning(text, width - 1)}…"


def _beginning(text: str, width: int) -> str:
    """Return the longest beginning of the text that fits."""
    text = text[: MOST_CHARACTERS_PER_COLUMN * width]
    while text and display_width(text) > width:
        text = text[:-1]
    return text
