"""Text in columns of equal width: making it safe to print, measuring it and wrapping it."""

import re

# These are control characters, line separators, marks that reorder text, and undecoded bytes of a file's name.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Latin and Greek letters, mathematical signs and bars take up one column each, so most screens never load wcwidth.
_ONE_COLUMN_EACH = re.compile("[ -¬®-˿Ͱ-Ͽᵀ‐-‧⁰-₎←-⋿─-▟]*")


def harmless(text: str) -> str:
    """Return the text as one line that cannot move the cursor or restyle a terminal. Such characters become escapes."""
    return _UNSAFE.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    return " " if found[0] in "\t\n" else ascii(found[0])[1:-1]


def display_width(text: str) -> int:
    """Return the columns that the text takes up: two for an East Asian character, and none for a combining one."""
    if _ONE_COLUMN_EACH.fullmatch(text):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(harmless(text))


def wrap(text: str, width: int, prefix: str = "") -> list[str]:
    """Return filled lines. The first begins with `prefix`, and the others are indented to match.

    A long word stays whole. The standard library's textwrap would count characters instead of columns.
    """
    lines: list[str] = []
    indent = display_width(prefix)
    for word in filter(None, harmless(text).split(" ")):
        if lines and indent + display_width(lines[-1]) + 1 + display_width(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [(prefix if i == 0 else " " * indent) + line for i, line in enumerate(lines)]
