"""Which rows a figure names, and the rings around its outliers."""

import numpy as np

from truepca.analysis.row_values import labels_of
from truepca.base import Floats, Ints
from truepca.model.model import Model
from truepca.present.geometry.row_points import plotted_rows
from truepca.present.plots.label_placement import LabelLayer
from truepca.present.plots.style import INK, MUTED, TINY

# Beyond these counts, the names would bury the points.
ALL_NAMED, OUTLIERS_NAMED = 50, 10
MOST_LETTERS = 600  # of all the names together
MOST_NAMED = 300  # when the user asks for every name


def has_few_names(model: Model) -> bool:
    """Return whether the rows have names that are worth showing unasked: few and short, and not mere numbers."""
    rows = plotted_rows(model)
    if len(rows.used) > ALL_NAMED or rows.table.schema.label_name is None:
        return False
    names = labels_of(rows.table, rows.used)
    return not all(map(str.isdigit, names)) and sum(map(len, names)) <= MOST_LETTERS


def name_rows(layer: LabelLayer, model: Model, points: Floats, outliers: Ints, *, every: bool) -> list[str]:
    """Ring and name the worst outliers, name the other rows too with `every`, and return a note on any rings."""
    rows = plotted_rows(model)
    ringed = named = outliers[:OUTLIERS_NAMED]
    if every:
        farthest = np.argsort(-np.hypot(*points.T))[:MOST_NAMED]
        named = np.concatenate([ringed, farthest[~np.isin(farthest, ringed)]])
    if len(named):
        layer.add(points[named], labels_of(rows.table, rows.used[named]), color=MUTED, fontsize=TINY)
    if not len(ringed):
        return []
    x, y = points[ringed].T
    layer.ax.scatter(x, y, s=55, facecolors="none", edgecolors=INK, linewidths=0.7, zorder=6)
    return ["Rings mark the worst outliers by T² or Q."]
