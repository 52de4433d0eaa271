"""The variables as arrows: the correlation circle, and the same arrows for the biplot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from truepca.analysis.contributions import correlations
from truepca.base import Floats, Ints, count, listing
from truepca.model.result import Model
from truepca.present.geometry.variables import is_ordered, longest
from truepca.present.plots import style
from truepca.present.plots.cloud import MOST_VECTOR_POINTS
from truepca.present.plots.labels import Labels
from truepca.present.plots.style import BLUE, GRAY, INK, MUTED, Components, Drawn

CROWDED = 15
ALL_NAMED, USUALLY_NAMED = 20, 12


def circle(ax: Axes, model: Model, *, components: Components = None, top: int | None = None) -> Drawn:
    pair = style.plane(model, components)
    tips = correlations(model)[:, pair]
    named, selection = strongest_arrows(model, tips, top)
    style.frame(ax, *(style.titled(model, j) for j in pair))
    style.crosshair(ax)
    rim = np.exp(2j * np.pi * np.linspace(0, 1, 241)).view(float).reshape(-1, 2)
    ax.plot(*rim.T, color=MUTED, linewidth=0.8)
    ax.plot(*(0.5**0.5 * rim.T), color=GRAY, linewidth=0.5, linestyle="--")
    if selection:
        size = np.clip(150 / np.sqrt(len(tips)), 2, 12)
        x, y = tips[model.varying].T
        ax.scatter(x, y, s=size, color=GRAY, linewidths=0, rasterized=len(tips) > MOST_VECTOR_POINTS)
    draw_arrows(Labels(ax, rim, faint=True), model, tips, named, BLUE)
    ax.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5), xmargin=0.1, ymargin=0.04)
    style.equal_aspect(ax)
    return Drawn(
        f"Correlation circle of {listing(model.components[j] for j in pair)}. {directions(model, pair, tips, named)}",
        style.sentences(
            "Arrows are correlations with the components.",
            selection and f"{selection} Dots are the others.",
            "Beyond the dashed circle, over half of a variable's variance is shown.",
        ),
    )


def strongest_arrows(model: Model, tips: Floats, top: int | None, shortest: float = 0.0) -> tuple[Ints, str]:
    """The variables that get an arrow, and a sentence if others do not."""
    p = int(model.varying.sum())
    most = style.limit(top, len(tips) if p <= ALL_NAMED else USUALLY_NAMED)
    named = longest(tips, most, is_ordered(model), shortest)
    if len(named) >= p:
        return named, ""
    if most >= p:
        return named, f"Those of {count(p - len(named), 'variable')} are too short to draw."
    return named, f"They are drawn for {len(named)} of the strongest among {p:,} variables."


def draw_arrows(labels: Labels, model: Model, tips: Floats, named: Ints, color: str) -> None:
    ax, ends = labels.ax, tips[named]
    shape: dict[str, Any] = {"units": "inches", "width": 0.013, "headwidth": 5.5, "headlength": 7, "headaxislength": 6}
    origin = np.zeros(len(ends))
    ax.quiver(origin, origin, *ends.T, angles="xy", scale_units="xy", scale=1, color=color, zorder=3, **shape)
    ax.update_datalim(1.15 * ends)
    size = style.SMALL if len(named) < CROWDED else "x-small"
    labels.add(ends, [model.variables[i] for i in named], arrows=True, color=INK, fontsize=size)


def directions(model: Model, pair: tuple[int, ...], tips: Floats, named: Ints) -> str:
    """Which way the longest arrows point, in words."""
    ways: dict[str, list[str]] = {}
    for i in named[:USUALLY_NAMED]:
        axis = int(np.abs(tips[i]).argmax())
        way = f"{'high' if tips[i, axis] > 0 else 'low'} {model.components[pair[axis]]}"
        ways.setdefault(way, []).append(model.variables[i])
    return " ".join(f"Toward {way}: {listing(names)}." for way, names in ways.items())
