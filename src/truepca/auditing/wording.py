"""Numbers and the names of pieces, inside sentences."""

from collections.abc import Iterable

from truepca.base import Floats, listing

MOST = 6  # entries of a vector


_PIECES = {
    "mean": "means",
    "sd": "deviations",
    "standardized": "standardized rows",
    "centered": "centered rows",
    "sdev": "components' deviations",
    "proportion": "proportions",
    "cumulative": "cumulative proportions",
}


def named(pieces: Iterable[str]) -> str:
    return listing((_PIECES.get(piece, piece) for piece in pieces), 12)


def number(value: float) -> str:
    return f"{value:z.4g}" if not 1e4 <= abs(value) < 1e9 else f"{value:.0f}"


def _entries(values: Floats, separator: str) -> str:
    return separator.join([*map(number, values[:MOST]), *["…"] * (len(values) > MOST)])


def vector(values: Floats) -> str:
    return f"({_entries(values, ', ')})"


def table(values: Floats) -> str:
    return f"[{'; '.join(_entries(row, ' ') for row in values)}]"
