"""Numbers and the names of pieces, as they are written inside the audit's sentences."""

from collections.abc import Iterable

from truepca.base import Floats, listing
from truepca.claims import CLAIM_PIECES, PieceName

MOST_ENTRIES = 6  # A longer vector would not fit on a line.
PLAIN_FROM, PLAIN_BELOW = 1e4, 1e9  # In this range a whole number reads better than an exponent.

_PLURALS: dict[str, str] = {
    PieceName.MEAN: "means",
    PieceName.SD: "deviations",
    PieceName.STANDARDIZED: "standardized rows",
    PieceName.CENTERED: "centered rows",
    PieceName.SDEV: "components' deviations",
    PieceName.PROPORTION: "proportions",
    PieceName.CUMULATIVE: "cumulative proportions",
}


def named(pieces: Iterable[str]) -> str:
    """Return pieces or statistics as a phrase, such as 'means and loadings'."""
    return listing(map(plural, pieces), len(CLAIM_PIECES))


def plural(piece: str) -> str:
    """Return the words for all the numbers of a piece. Any other name is left as it is."""
    return _PLURALS.get(piece, piece)


def component_names(k: int) -> list[str]:
    return [f"PC{j + 1}" for j in range(k)]


def row_name(label: str) -> str:
    """Return a row's label, with the word 'row' before a bare number."""
    return f"row {label}" if label.isdecimal() else label


def uncapitalized(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def number(value: float) -> str:
    """Return a number to four significant digits."""
    return f"{value:.0f}" if PLAIN_FROM <= abs(value) < PLAIN_BELOW else f"{value:z.4g}"


def vector(values: Floats) -> str:
    """Return a vector as '(1, 2)'."""
    return f"({', '.join(_entries(values))})"


def small_matrix(values: Floats) -> str:
    """Return a matrix as '[1 2; 2 4]'."""
    return f"[{'; '.join(' '.join(_entries(row)) for row in values)}]"


def _entries(values: Floats) -> list[str]:
    entries = [number(value) for value in values[:MOST_ENTRIES]]
    return [*entries, "…"] if len(values) > MOST_ENTRIES else entries
