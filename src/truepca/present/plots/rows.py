"""Figures of the rows: scores, the biplot, pairs of components, and T² against Q."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from truepca.analysis import outliers as control
from truepca.analysis.common import labels_of
from truepca.base import Floats, InputError, Ints, Mask, count, listing
from truepca.model.result import Model
from truepca.present.geometry.coloring import Coloring, Groups, coloring
from truepca.present.geometry.rows import (
    common_scale,
    coordinates,
    crowded,
    ellipsoids,
    emptiest_corner,
    outlying,
    plotted,
    row_weights,
    unusual,
)
from truepca.present.geometry.variables import magnification
from truepca.present.plots import cloud, style
from truepca.present.plots.arrows import directions, draw_arrows, strongest_arrows
from truepca.present.plots.labels import Labels
from truepca.present.plots.style import INK, MUTED, RED, Components, Drawn

ALL_NAMED, MOST_NAMED, OUTLIERS_NAMED = 50, 300, 10
MOST_LETTERS = 600  # of all the rows' names together, before they would bury the points
SHORTEST = 0.03  # an arrow of the biplot, beside the longest
INSET = 0.38  # of the axes' width and height
PAIRED, MOST_PAIRED = 4, 8


def scores(
    ax: Axes,
    model: Model,
    *,
    components: Components = None,
    color: Any = None,
    ellipses: bool = True,
    labels: bool | None = None,
) -> Drawn:
    shown = style.chosen(model, components, 2)
    if len(shown) == 1:
        points = np.column_stack([coordinates(model, shown), _row_numbers(model)])
        tint = coloring(model, color)
        style.frame(ax, style.titled(model, shown[0]), "Row")
        key = cloud.cloud(ax, points, tint, row_weights(model), square=False)
        key.draw(ax)
        note = key.note
    else:
        points, tint = coordinates(model, style.plane(model, components)), coloring(model, color)
        note = _plane(ax, model, shown, points, tint, ellipses)
    near = crowded(points) if len(shown) > 1 else None
    ringed = _name_rows(Labels(ax, points), model, points, unusual(model), labels, every=near is None)
    inset = "" if near is None else _magnify(ax, points, near, tint, row_weights(model))
    return Drawn(_summary("Scores", model, shown, tint), style.sentences(note, ringed, inset), [(ax, points)])


def _magnify(ax: Axes, points: Floats, near: Mask, color: Coloring | None, weights: Floats | None) -> str:
    """Show the ordinary rows again, in the room that the far ones leave empty."""
    left, bottom = 0.08 + (0.91 - INSET) * emptiest_corner(points)
    inset = ax.inset_axes((left, bottom, INSET, INSET))
    part = None if color is None else color.of_rows(near)
    cloud.cloud(inset, points[near], part, None if weights is None else weights[near], square=True, panels=2)
    style.equal_aspect(inset)
    inset.spines[:].set_color(MUTED)
    inset.tick_params(color=MUTED, labelsize="x-small", length=2)
    return f"The inset enlarges all but {count(int((~near).sum()), 'far row')}."


def biplot(
    ax: Axes,
    model: Model,
    *,
    components: Components = None,
    color: Any = None,
    ellipses: bool = True,
    labels: bool | None = None,
    top: int | None = None,
    scaled: bool = True,
) -> Drawn:
    pair = style.plane(model, components)
    points, tint = coordinates(model, pair), coloring(model, color)
    tips = (model.scaled_loadings if scaled else model.loadings)[:, pair]
    named, selection = strongest_arrows(model, tips, top, SHORTEST)
    factor = magnification(tips, points)
    note = _plane(ax, model, pair, points, tint, ellipses)
    placed = Labels(ax, points)
    draw_arrows(placed, model, factor * tips, named, INK)
    # The arrows leave less room for the names of rows.
    odd = outlying(model, pair, unusual(model))
    ringed = _name_rows(placed, model, points, odd, labels, every=len(points) + 3 * len(named) <= 1.3 * ALL_NAMED)
    arrows = "unit loadings" if not scaled else "correlations with the components" if model.scale else "scaled loadings"
    return Drawn(
        style.sentences(_summary("Biplot", model, pair, tint), directions(model, pair, tips, named)),
        style.sentences(f"Points are scores. Arrows are {arrows}, multiplied by {factor:g}.", selection, note, ringed),
        [(ax, points)],
    )


def outliers(
    ax: Axes, model: Model, *, n_components: int | None = None, color: Any = None, labels: bool | None = None
) -> Drawn:
    found = control.outliers(model, n_components)
    within = f"Hotelling's T², within {count(found.n_components, 'component')}"
    points = np.column_stack([found.t2, found.q if found.q_limit else _row_numbers(model)])
    style.frame(ax, within, "Q, squared distance from them" if found.q_limit else "Row")
    ax.update_datalim([(0, 0), (found.t2_limit, found.q_limit or 0)])
    squeezed = [_squeeze(ax, "x", found.t2, found.t2_limit), _squeeze(ax, "y", found.q, found.q_limit)]
    key = cloud.cloud(ax, points, coloring(model, color), row_weights(model), square=False)
    key.draw(ax)
    for line, level in ((ax.axvline, found.t2_limit), (ax.axhline, found.q_limit)):
        if level:
            line(level, color=RED, linewidth=0.9, linestyle="--")
    ax.margins(0.06)
    _name_rows(Labels(ax, points), model, points, unusual(model, n_components), labels, every=False)
    beyond = f"{count(len(found.flagged), 'row')} of {len(points):,}" if len(found.flagged) else "no row"
    return Drawn(
        f"T² against Q, with {beyond} beyond the limits. {listing(row.label for row in found.unusual)}".strip(),
        style.sentences(
            f"Dashed lines are limits that 19 in 20 normal tables stay within. Here they flag {beyond}.",
            "" if found.q_limit else "The components leave no variance over, so Q is 0.",
            "Large values are on a logarithmic scale." * any(squeezed),
            key.note,
        ),
        [(ax, points)],
    )


def _squeeze(ax: Axes, name: str, values: Floats, limit: float | None) -> bool:
    """Keep a gross outlier from flattening all the other rows against the axis."""
    if not limit or values.max() < 5 * limit:
        return False
    getattr(ax, f"set_{name}scale")("asinh", linear_width=limit / 3)
    axis = getattr(ax, f"{name}axis")
    decades = 10.0 ** np.arange(np.ceil(np.log10(limit / 5)), np.log10(values.max()) + 1)
    axis.set(major_locator=FixedLocator([0, *decades], 8), minor_locator=NullLocator(), major_formatter="{x:,g}")
    return True


def pairs(ax: Axes, model: Model, *, components: Components = None, color: Any = None, ellipses: bool = True) -> Drawn:
    shown = style.chosen(model, components, min(PAIRED, max(model.rank, 2)))
    if not 2 <= len(shown) <= MOST_PAIRED:
        raise InputError(f"Pairs are drawn for 2 to {MOST_PAIRED} components, not for {len(shown)}.")
    every, tint, weights = coordinates(model, shown), coloring(model, color), row_weights(model)
    shapes = ellipsoids(every, tint, weights) if ellipses else []
    limits = common_scale(every, shapes)
    panels = _triangle(ax, limits[1] - limits[0])
    for (i, j), panel in panels.items():
        bottom, left = j == len(shown) - 1, i == 0
        style.frame(panel, style.titled(model, shown[i]) * bottom, style.titled(model, shown[j]) * left)
        style.crosshair(panel)
        key = cloud.cloud(panel, every[:, [i, j]], tint, weights, square=True, panels=len(panels))
        drawn = cloud.ellipses(panel, shapes, (i, j), len(every))
        panel.set(xlim=limits[:, i], ylim=limits[:, j], aspect="equal")
        panel.tick_params(labelbottom=bottom, labelleft=left)
        for axis in (panel.xaxis, panel.yaxis):
            axis.label.set_fontsize(style.SMALL)
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if tint is not None:  # each panel's density has its own scale, so no one key would serve
        first = panels[0, 1]
        key.draw(first, loc="upper left", bbox_to_anchor=(1.04 if key.scale is None else 1.45, 1))
        if (box := first.get_legend()) and len(panels) > 1:
            box.set_in_layout(False)  # it lies in the empty corner
    summary = _summary("Each pair of scores", model, shown, tint)
    return Drawn(summary, style.sentences(key.note, drawn), [(panel, every[:, pair]) for pair, panel in panels.items()])


def _triangle(ax: Axes, lengths: Floats) -> dict[tuple[int, int], Axes]:
    """Replace the axes by a panel for each pair of components, each as long and high as they are."""
    if (room := ax.get_subplotspec()) is None:
        raise InputError("Pairs need axes that are part of a grid, as those from plt.subplots() are.")
    m, figure = len(lengths), ax.figure
    grid = room.subgridspec(m - 1, m - 1, width_ratios=lengths[:-1], height_ratios=lengths[1:])
    ax.remove()
    return {(i, j): figure.add_subplot(grid[j - 1, i]) for i, j in combinations(range(m), 2)}


def _plane(ax: Axes, model: Model, pair: Sequence[int], points: Floats, color: Coloring | None, ellipses: bool) -> str:
    style.frame(ax, *(style.titled(model, j) for j in pair))
    style.crosshair(ax)
    key = cloud.cloud(ax, points, color, row_weights(model), square=True)
    key.draw(ax)
    drawn = cloud.ellipses(ax, ellipsoids(points, color, row_weights(model)) if ellipses else [], (0, 1), len(points))
    ax.margins(0.07)
    style.equal_aspect(ax)
    return style.sentences(key.note, drawn)


def _name_rows(placed: Labels, model: Model, points: Floats, odd: Ints, wanted: bool | None, every: bool = True) -> str:
    """Ring and name the outliers. Name the others too if that is `wanted`, or if they are few and have real names."""
    if wanted is False:
        return ""
    rows = plotted(model)
    if wanted is None and every and len(points) <= ALL_NAMED and rows.table.schema.label_name is not None:
        names = labels_of(rows.table, rows.used)
        wanted = not all(map(str.isdigit, names)) and sum(map(len, names)) <= MOST_LETTERS
    named = odd = odd[:OUTLIERS_NAMED]
    if wanted:
        farthest = np.argsort(-np.hypot(*points.T))[:MOST_NAMED]
        named = np.concatenate([odd, farthest[~np.isin(farthest, odd)]])
    if len(named):
        placed.add(points[named], labels_of(rows.table, rows.used[named]), color=MUTED, fontsize="x-small")
    if not len(odd):
        return ""
    placed.ax.scatter(points[odd, 0], points[odd, 1], s=55, facecolors="none", edgecolors=INK, linewidths=0.7, zorder=6)
    return "Rings mark the worst outliers by T² or Q."


def _row_numbers(model: Model) -> Floats:
    return (plotted(model).used + 1).astype(float)


def _summary(what: str, model: Model, shown: Sequence[int], color: Coloring | None) -> str:
    text = f"{what} of {count(model.n_used or 0, 'row')} on {listing(style.titled(model, j) for j in shown)}"
    if color is None:
        return f"{text}."
    return f"{text}, colored by {color.name}" + (f": {listing(color.levels)}." if isinstance(color, Groups) else ".")
