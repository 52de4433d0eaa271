"""The colorings that a report offers its reader."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeGuard

from truepca.model.fitted_rows import FittedRows
from truepca.model.model import Model
from truepca.present.geometry.coloring import MOST_GROUPS, Coloring, Gradient, Grouping, choose_coloring, coloring_of
from truepca.present.geometry.row_points import plotted_rows
from truepca.tables.schema import Kind

MOST_OFFERED = 8
FIRST_ROWS = 1_000
# Looking at a column may mean a pass over its file, so a long table has fewer of its columns searched.
MOST_SEARCHED_CELLS, FEWEST_SEARCHED, MOST_SEARCHED = 2_000_000, 2, 200


def offered_colorings(model: Model, color: Any) -> list[Coloring]:
    """Return the colorings that `color` asks for, and then the table's own. The first colors the fixed figures.

    A dict asks for exactly its colorings, by name, and False for none.
    """
    if color is False or (color is None and model.rows is None):
        return []
    if isinstance(color, Mapping):
        named = {str(name): choose_coloring(model, values) for name, values in color.items()}
        return [replace(coloring, name=name) for name, coloring in named.items() if coloring is not None]
    if (asked := choose_coloring(model, color)) is None:
        return own_colorings(model)
    others = [coloring for coloring in own_colorings(model) if coloring.name != asked.name]
    return [replace(asked, name=asked.name or "Color"), *others]


def own_colorings(model: Model) -> list[Coloring]:
    """Return colorings by the metadata and the columns that were left out unasked: text first, then codes and years.

    A column that the user excluded is never among them, as it may have been excluded for being private.
    """
    rows = plotted_rows(model)
    by_text: list[Coloring] = []
    by_number: list[Coloring] = []
    for name in _searched_columns(rows):
        values = rows.table.column(name)[rows.used]
        is_year = rows.table.schema.left_out.get(name) is Kind.YEAR  # Many years make a gradient.
        # The first rows mostly show that a column is no category, before all of it is sorted into groups.
        if not is_year and len(set(map(str, values[:FIRST_ROWS]))) > MOST_GROUPS + 1:
            continue
        coloring = coloring_of(name, values)
        if _is_few_groups(coloring) and values.dtype == object:
            by_text.append(coloring)
        elif _is_few_groups(coloring) or (is_year and isinstance(coloring, Gradient)):
            by_number.append(coloring)
    return [*by_text, *by_number][:MOST_OFFERED]


def _searched_columns(rows: FittedRows) -> list[str]:
    schema = rows.table.schema
    most = min(max(MOST_SEARCHED_CELLS // schema.n_rows, FEWEST_SEARCHED), MOST_SEARCHED)
    own = [name for name, kind in schema.left_out.items() if name != schema.label_name or kind is Kind.YEAR]
    return list(dict.fromkeys([*schema.metadata, *own[:most]]))


def _is_few_groups(coloring: Coloring | None) -> TypeGuard[Grouping]:
    """Return whether the rows fall into a few groups of two or more on average. Names and remarks do not."""
    if not isinstance(coloring, Grouping) or coloring.n_pooled:
        return False
    return 2 <= len(coloring.groups) <= len(coloring.codes) / 2
