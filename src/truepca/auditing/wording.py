"""Numbers inside the sentences of a finding."""

from truepca.base import Floats

MOST = 6  # entries of a vector, or rows of a matrix


def number(value: float) -> str:
    return f"{value:z.4g}" if not 1e4 <= abs(value) < 1e9 else f"{value:.0f}"


def _entries(values: Floats, separator: str) -> str:
    return separator.join([*map(number, values[:MOST]), *["…"] * (len(values) > MOST)])


def vector(values: Floats) -> str:
    return f"({_entries(values, ', ')})"


def table(values: Floats) -> str:
    return "[" + "; ".join([*(_entries(row, " ") for row in values[:MOST]), *["…"] * (len(values) > MOST)]) + "]"
