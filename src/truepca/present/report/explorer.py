"""What the page's script is told about the rows: names, places to a screen's precision, and colors. No raw values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import Normalize, to_hex

from truepca.analysis.common import labels_of, ratio
from truepca.analysis.supplementary import GAP
from truepca.base import Floats, Ints
from truepca.model.result import Model
from truepca.present.geometry.coloring import Coloring, Gradient, Groups, categories, coloring
from truepca.present.geometry.rows import LEADING, coordinates, ellipsoids, plotted, row_weights, some
from truepca.present.number_formats import significant
from truepca.present.plots import cloud
from truepca.present.plots.style import BLUE, GRAY, titled
from truepca.present.plots.text import short, short_names

STEPS = 1_000  # from the center to the farthest score on a component
SHADES = 24
LONGEST_NAME = 200


def colorings(model: Model, color: Any) -> list[Coloring]:
    """Those asked for, and then the table's categories. The first colors the fixed figures."""
    if color is False or (color is None and model.rows is None):
        return []
    if isinstance(color, Mapping):
        return [replace(found, name=str(name)) for name in color if (found := coloring(model, color[name]))]
    asked = [replace(found, name=found.name or "Color")] if (found := coloring(model, color)) else []
    return [*asked, *categories(model, but=found.name if found else None)]


def hoverable(model: Model) -> Ints:
    """Places among the rows used: all of them, or a random sample and the worst outliers."""
    n = len(model.rows.used) if model.rows else 0
    return np.arange(n) if n <= cloud.MOST_POINTS else some(model, cloud.MOST_POINTS // 2)


def explorer(model: Model, colors: list[Coloring], shown: Ints) -> dict[str, Any]:
    rows = plotted(model)
    components = tuple(range(min(LEADING, model.rank, len(model.eigenvalues))))
    points = coordinates(model, components)
    step = np.abs(points[shown]).max(axis=0) / STEPS
    axes = [
        {
            "title": titled(model, j),
            "step": step[j],
            "values": ratio(points[shown, j], step[j]).round().astype(int).tolist(),
        }
        for j in components
    ]
    if len(axes) == 1:
        axes.append({"title": "Row", "step": 1, "values": (rows.used[shown] + 1).tolist(), "unrelated": True})
    offered = colors + [Gradient.of(f"Score on {model.components[j]}", points[:, j]) for j in components]
    plain = {"name": "None", "levels": [{"label": "", "color": BLUE, "marker": "o"}], "codes": [], "ellipses": []}
    return {
        "names": [short(name, LONGEST_NAME) for name in labels_of(rows.table, rows.used[shown])],
        "axes": axes,
        "colorings": [plain, *(_palette(model, color, points, shown) for color in offered)],
        "first": int(bool(colors)),
    }


def _palette(model: Model, color: Coloring, points: Floats, shown: Ints) -> dict[str, Any]:
    if isinstance(color, Groups):
        looks = zip(short_names(color.levels, 60), cloud.looks(color), strict=True)
        shapes = ellipsoids(points, color, row_weights(model)) if points.shape[1] > 1 else []
        return {
            "name": short(color.name, 60),
            "levels": [{"label": label, "color": tint, "marker": marker} for label, (tint, marker) in looks],
            "codes": color.codes[shown].tolist(),
            "ellipses": [{"level": s.group, "center": s.center.tolist(), "root": s.root.T.tolist()} for s in shapes],
        }
    shades = (Normalize(*color.span)(color.values[shown]) * (SHADES - 1)).round()
    levels = [{"label": "", "color": to_hex(tint), "marker": "o"} for tint in cloud.GRADIENT(np.linspace(0, 1, SHADES))]
    return {
        "name": short(color.name, 60),
        "levels": levels + [{"label": GAP, "color": GRAY, "marker": "o"}] * bool(np.isnan(shades).any()),
        "codes": np.nan_to_num(shades, nan=SHADES).astype(int).tolist(),
        "ellipses": [],
        "ends": [significant(end, 3) for end in color.span],
    }
