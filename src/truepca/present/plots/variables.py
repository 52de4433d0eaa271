"""Figures of the variables' parts in the components: loadings as bars, lines or a heat map, and contributions."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.ticker import MaxNLocator

from truepca.analysis import contributions as quality
from truepca.analysis.stability import stability
from truepca.base import Floats, InputError, Ints, listing
from truepca.model.result import Model
from truepca.present.geometry.variables import discussed, is_ordered, scale_of, strongest
from truepca.present.number_formats import fixed, percent
from truepca.present.plots import style
from truepca.present.plots.style import COLORS, FAINT, INK, MUTED, RED, Components, Drawn
from truepca.present.plots.text import literal, short

ALL_LISTED, USUALLY_LISTED = 30, 20
HEAT, HEAT_COLUMNS = "RdBu_r", 8
SMALLEST, LARGEST = 5.5, 8.5  # points, of the numbers in a heat map
MOST_VERTICES = 4_000  # of an interval's band, before it goes into an SVG or PDF as an image
DASHES = ("-", "--", "-.", ":")


def listed(model: Model, top: int | None) -> int:
    """How many variables get a row of their own."""
    p = len(model.variables)
    return min(style.limit(top, p if p <= ALL_LISTED else USUALLY_LISTED), p)


def along_scale(model: Model, ordered: bool | None, top: int | None) -> bool:
    return top is None and is_ordered(model) if ordered is None else ordered


def loadings(
    ax: Axes,
    model: Model,
    *,
    components: Components = None,
    intervals: bool = True,
    top: int | None = None,
    ordered: bool | None = None,
) -> Drawn:
    lines = along_scale(model, ordered, top)
    shown = style.chosen(model, components, min(3 if lines else 2, model.rank))
    values = model.loadings[:, shown]
    bounds = _bounds(model, shown) if intervals else None
    if lines:
        handles, selection = _lines(ax, model, values, bounds, "Loading"), ""
    else:
        picked = strongest(values, listed(model, top))
        picked = picked[np.argsort(-values[picked, 0], kind="stable")]
        handles = _bars(ax, values[picked], None if bounds is None else bounds[:, picked])
        style.name_rows(ax, (model.variables[i] for i in picked))
        selection = _selection(model, picked)
    style.legend(ax, [(handle, style.titled(model, j)) for handle, j in zip(handles, shown, strict=True)])
    spread = "" if bounds is None else f"{'Bands' if lines else 'Whiskers'} are 95% bootstrap intervals."
    return Drawn(f"Loadings. {_largest(model, shown)}", style.sentences("Unit eigenvectors.", spread, selection))


def heatmap(
    ax: Axes, model: Model, *, components: Components = None, top: int | None = None, ordered: bool | None = None
) -> Drawn:
    # Among many variables, components of noise would have their own strongest ones crowd out the real.
    worthwhile = model.rank if len(model.variables) <= ALL_LISTED else discussed(model)
    shown = style.chosen(model, components, min(HEAT_COLUMNS, worthwhile, int(1.6 * style.inches(ax)[0]) or 1))
    values, selection = model.loadings[:, shown], ""
    reach = float(np.abs(values).max())
    across = np.arange(len(shown))
    if along_scale(model, ordered, top):
        style.frame(ax, y=_scale_title(model))
        cells = ax.pcolormesh(across, scale_of(model), values, cmap=HEAT, vmin=-reach, vmax=reach, rasterized=True)
    else:
        picked = np.sort(strongest(values, listed(model, top)))
        style.frame(ax)
        style.name_rows(ax, (model.variables[i] for i in picked))
        cells = _tiles(ax, values[picked], reach)
        selection = _selection(model, picked)
    ax.set_xticks(across, [f"{model.components[j]}\n{percent(model.proportion[j])}" for j in shown], usetex=False)
    ax.tick_params(axis="x", length=0, labelsize=max(_lettering(ax, len(shown)), SMALLEST))
    ax.spines[:].set_visible(False)
    style.colorbar(ax, cells, "Loading")
    return Drawn(
        f"Heat map of the loadings. {_largest(model, shown)}", style.sentences("Unit eigenvectors.", selection)
    )


def contributions(
    ax: Axes, model: Model, *, components: Components = None, top: int | None = None, ordered: bool | None = None
) -> Drawn:
    shown = style.chosen(model, components, 1)
    variances = model.eigenvalues[list(shown)]
    if not variances.any():
        raise InputError(f"{listing(model.components[j] for j in shown)} has no variance to contribute to.")
    parts = quality.contributions(model)[:, shown] * (variances / variances.sum())
    ranked = np.argsort(-parts.sum(axis=1), kind="stable")
    names = listing((style.titled(model, j) for j in shown), 3)
    title = f"Contribution to {names if len(shown) == 1 else listing((model.components[j] for j in shown), 3)}"
    if lines := along_scale(model, ordered, top):
        handles, selection = _lines(ax, model, parts.sum(axis=1, keepdims=True), None, title), ""
    else:
        picked = ranked[: listed(model, top)]
        handles, selection = _stacks(ax, parts[picked], title), _selection(model, picked)
        style.name_rows(ax, (model.variables[i] for i in picked))
    axis, line = (ax.yaxis, ax.axhline) if lines else (ax.xaxis, ax.axvline)
    axis.set(major_formatter=style.as_percent, major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]))
    line(1 / model.varying.sum(), color=RED, linewidth=0.9, linestyle="--")
    if len(handles) > 1:
        style.legend(ax, [(handle, style.titled(model, j)) for handle, j in zip(handles, shown, strict=True)])
    leaders = listing(f"{model.variables[i]} ({percent(parts[i].sum())})" for i in ranked[:3])
    return Drawn(
        f"Contributions to {names}. The largest: {leaders}.",
        style.sentences("The dashed line is an equal share for every variable.", selection),
    )


def _bounds(model: Model, shown: tuple[int, ...]) -> Floats | None:
    """2 × p × m, or None where there is too little to resample."""
    try:
        found = stability(model, max(max(shown) + 1, discussed(model)))  # the same as in the report's table
    except InputError:
        return None
    return np.array([found.lower[:, shown], found.upper[:, shown]])


def _bars(ax: Axes, values: Floats, bounds: Floats | None) -> list[Artist]:
    style.frame(ax, "Loading")
    ax.grid(axis="x", color=FAINT, linewidth=0.6)
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.spines["left"].set_visible(False)
    ax.use_sticky_edges = False
    p, m = values.shape
    handles: list[Artist] = []
    for j in range(m):
        places = np.arange(p) + (j - (m - 1) / 2) * 0.76 / m
        handles.append(ax.barh(places, values[:, j], 0.76 / m, color=COLORS[j % len(COLORS)], alpha=0.85)[0])
        if bounds is not None:
            ax.hlines(places, *bounds[:, :, j], color=INK, linewidth=0.8)
    return handles


def _stacks(ax: Axes, parts: Floats, title: str) -> list[Artist]:
    style.frame(ax, title)
    ax.grid(axis="x", color=FAINT, linewidth=0.6)
    starts = np.cumsum(parts, axis=1) - parts
    return [
        ax.barh(range(len(parts)), part, 0.7, left=start, color=COLORS[j % len(COLORS)], alpha=0.85)[0]
        for j, (part, start) in enumerate(zip(parts.T, starts.T, strict=True))
    ]


def _lines(ax: Axes, model: Model, values: Floats, bounds: Floats | None, title: str) -> list[Artist]:
    style.frame(ax, _scale_title(model), title)
    ax.axhline(0, color=FAINT, linewidth=0.8, zorder=0.6)
    ax.margins(x=0)
    places = scale_of(model)
    handles: list[Artist] = []
    for j, curve in enumerate(values.T):
        tint = COLORS[j % len(COLORS)]
        handles += ax.plot(places, curve, color=tint, linewidth=1.1, linestyle=DASHES[j % len(DASHES)])
        if bounds is not None:
            large = 2 * len(places) > MOST_VERTICES
            ax.fill_between(places, *bounds[:, :, j], color=tint, alpha=0.2, linewidth=0, rasterized=large)
    return handles


def _tiles(ax: Axes, values: Floats, reach: float) -> QuadMesh:
    """With their numbers, where those would be legible."""
    p, m = values.shape
    size = min(_lettering(ax, m), 45 * style.inches(ax)[1] / p)
    for (i, j), value in np.ndenumerate(values) if size >= SMALLEST else ():
        ink = "white" if abs(value) > 0.64 * reach else INK
        number = ax.text(j, i, fixed(value, 2).replace("-", "−"), color=ink, fontsize=size, ha="center")
        literal(number).set(va="center", in_layout=False)
    edges = np.arange(m + 1) - 0.5, np.arange(p + 1) - 0.5
    return ax.pcolormesh(*edges, values, cmap=HEAT, vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.6)


def _lettering(ax: Axes, columns: int) -> float:
    """The size at which five characters fit a column, in the room that the names leave."""
    names = max(len(label.get_text()) for label in ax.get_yticklabels())
    return min(21 * (style.inches(ax)[0] - 0.06 * names) / columns, LARGEST)


def _scale_title(model: Model) -> str:
    return f"Variable, from {short(model.variables[0], 16)} to {short(model.variables[-1], 16)}"


def _selection(model: Model, picked: Ints) -> str:
    p = len(model.variables)
    return f"The {len(picked)} strongest of {p:,} variables." if len(picked) < p else ""


def _largest(model: Model, shown: tuple[int, ...]) -> str:
    best = [(j, int(np.abs(model.loadings[:, j]).argmax())) for j in shown]
    pairs = (f"{model.variables[i]} on {model.components[j]} ({fixed(model.loadings[i, j], 2)})" for j, i in best)
    return f"The largest: {listing(pairs, HEAT_COLUMNS)}."
