"""What the page's script is told about the rows: names, scores to a screen's precision, and colors. No raw values."""

from typing import Any

import numpy as np
from matplotlib.colors import Normalize, to_hex

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.covariate_sums import MISSING_CATEGORY
from truepca.analysis.outliers import Outliers
from truepca.analysis.random_draws import seeded_generator
from truepca.analysis.row_values import labels_of
from truepca.base import Floats, Ints
from truepca.model.model import Model
from truepca.present.geometry.coloring import Coloring, Gradient, Grouping
from truepca.present.geometry.group_shapes import Ellipsoid, ellipsoids
from truepca.present.geometry.row_points import LEADING, outlier_places, plotted_rows, point_cloud, scores_on
from truepca.present.number_formats import significant
from truepca.present.plots.caption import component_title
from truepca.present.plots.clouds import GRADIENT_COLORS, MOST_POINTS, NO_VALUE_SYMBOL, PLAIN_SYMBOL, Symbol, symbols
from truepca.present.plots.figure_text import figure_name, figure_names

STEPS = 1_000  # from the center to the farthest score on a component, which is finer than a screen's pixels
SHADES = 24  # of a gradient; so few do not give its numbers away
SAMPLED_ROWS = MOST_POINTS // 2
LONGEST_ROW_NAME, LONGEST_LEGEND_NAME = 200, 60

Json = dict[str, Any]


def named_rows(model: Model, outliers: Outliers | None) -> Ints:
    """Return the places of the rows that the page can name: all, or else a random sample and the worst outliers."""
    n_rows = len(model.rows.used) if model.rows else 0
    if n_rows <= MOST_POINTS:
        return np.arange(n_rows)
    sample = np.sort(seeded_generator(0).choice(n_rows, SAMPLED_ROWS, replace=False))
    return sample if outliers is None else np.union1d(sample, outlier_places(model, outliers))


def explorer_data(model: Model, colorings: list[Coloring], places: Ints) -> Json:
    """Return what explorer.js reads about the rows at these places."""
    rows = plotted_rows(model)
    components = tuple(range(min(LEADING, model.rank, len(model.eigenvalues))))
    scores = scores_on(model, components)
    axes = [_axis(component_title(model, j), scores[places, j]) for j in components]
    if len(axes) == 1:
        axes.append({"title": "Row", "step": 1, "values": (rows.used[places] + 1).tolist(), "hasOwnScale": True})

    by_scores = [Gradient.of(f"Score on {model.components[j]}", scores[:, j]) for j in components]
    choices = [{"name": "None", "levels": [_level("", PLAIN_SYMBOL)], "codes": [], "ellipses": []}]
    for coloring in [*colorings, *by_scores]:
        if isinstance(coloring, Grouping):
            shapes = ellipsoids(point_cloud(model, scores, coloring)) if len(components) > 1 else []
            choices.append(_by_groups(coloring, places, shapes))
        else:
            choices.append(_by_shades(coloring, places))
    return {
        "names": figure_names(labels_of(rows.table, rows.used[places]), LONGEST_ROW_NAME),
        "axes": axes,
        "colorings": choices,
        "firstColoring": 1 if colorings else 0,
    }


def _axis(title: str, scores: Floats) -> Json:
    """Return the scores as whole multiples of a step, which keeps the file small."""
    step = float(np.abs(scores).max()) / STEPS
    return {"title": title, "step": step, "values": divide_or_zero(scores, step).round().astype(int).tolist()}


def _level(label: str, symbol: Symbol) -> Json:
    return {"label": label, "color": symbol.color, "marker": symbol.marker}


def _by_groups(grouping: Grouping, places: Ints, shapes: list[Ellipsoid]) -> Json:
    return {
        "name": figure_name(grouping.name, LONGEST_LEGEND_NAME),
        "levels": list(map(_level, figure_names(grouping.levels, LONGEST_LEGEND_NAME), symbols(grouping))),
        "codes": grouping.codes[places].tolist(),
        "ellipses": [
            {"level": shape.group, "center": shape.center.tolist(), "root": shape.root.T.tolist()} for shape in shapes
        ],
    }


def _by_shades(gradient: Gradient, places: Ints) -> Json:
    """Return a gradient as levels without labels, followed by one for the gaps if there are any."""
    shades = (Normalize(*gradient.span)(gradient.values[places]) * (SHADES - 1)).round()
    levels = [_level("", Symbol(to_hex(color), "o")) for color in GRADIENT_COLORS(np.linspace(0, 1, SHADES))]
    if np.isnan(shades).any():
        levels.append(_level(MISSING_CATEGORY, NO_VALUE_SYMBOL))
    return {
        "name": figure_name(gradient.name, LONGEST_LEGEND_NAME),
        "levels": levels,
        "codes": np.nan_to_num(shades, nan=SHADES).astype(int).tolist(),
        "ellipses": [],
        "ends": [significant(end, 3) for end in gradient.span],
    }
