"""The rows on a pair of axes: as points, or as their density when there are too many."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import NullFormatter

from truepca.analysis.supplementary import GAP
from truepca.base import Floats
from truepca.present.geometry.coloring import Coloring, Gradient, Groups
from truepca.present.geometry.rows import Ellipsoid, Mesh, mesh
from truepca.present.plots import style
from truepca.present.plots.style import BLUE, COLORS, GRAY, MARKERS, MUTED

MOST_POINTS = 5_000
MOST_VECTOR_POINTS = 1_000  # more go into an SVG or PDF as an image, which keeps it small
GRADIENT = colormaps["viridis"].with_extremes(bad=GRAY)
DENSITY = ListedColormap(colormaps["Blues"](np.linspace(0.3, 1, 64)))


@dataclass
class Key:
    """What explains a cloud's colors."""

    title: str = ""
    entries: list[tuple[Artist, str]] = field(default_factory=list)
    scale: ScalarMappable | None = None
    note: str = ""

    def draw(self, ax: Axes, **place: Any) -> None:
        if self.scale is not None:
            bar = style.colorbar(ax, self.scale, self.title)
            if isinstance(self.scale.norm, LogNorm):
                bar.ax.yaxis.set_major_formatter("{x:,g}")
                bar.ax.yaxis.set_minor_formatter(NullFormatter())
        style.legend(ax, self.entries, self.title if self.scale is None else "", **place)


def looks(groups: Groups) -> list[tuple[str, str]]:
    """Each level's color and marker. Pooled groups and gaps are gray."""
    rest = [(MUTED, "x") if level == GAP else (GRAY, ".") for level in groups.levels[groups.proper :]]
    return [*zip(COLORS[: groups.proper], MARKERS, strict=False), *rest]


def cloud(
    ax: Axes, points: Floats, color: Coloring | None, weights: Floats | None, *, square: bool, panels: int = 1
) -> Key:
    """`square` says that both axes are in one unit. Among several `panels`, everything is drawn smaller."""
    key = _key(color)
    if len(points) <= MOST_POINTS:
        _points(ax, points, color, panels)
        return key
    side = np.clip(np.sqrt(len(points) / panels) / 2, 50, 160)
    # Axes that must reach a limit far beyond the rows would make cells that cover only the rows too small to see.
    reach = np.zeros(2) if square else ax.transScale.transform(np.maximum(ax.dataLim.max, 0))
    relative = None if weights is None else weights / weights.mean()
    grid = mesh(ax.transScale.transform(points), relative, int(side), square, reach)
    mass = np.ma.masked_equal(grid.total(), 0)
    depth = LogNorm(1, max(mass.max(), 10), clip=True)
    if color is None:
        pixels = DENSITY(depth(mass))
        key = Key("Rows per cell" if weights is None else "Weighted rows per cell", [], ScalarMappable(depth, DENSITY))
        key.note = f"Shading shows the density of the {len(points):,} rows."
    else:
        pixels = _cell_colors(grid, color)
        pixels[..., 3] = (0.3 + 0.7 * depth(mass)).filled(0)
        what = "one of its rows" if isinstance(color, Groups) else "its rows' mean"
        key.note = f"Each cell has the color of {what}, stronger where more of the {len(points):,} rows lie."
    corners = ax.transScale.inverted().transform(grid.corners.reshape(-1, 2)).reshape(grid.corners.shape)
    ax.use_sticky_edges = False
    ax.pcolormesh(corners[..., 0], corners[..., 1], pixels, rasterized=True, zorder=1)
    return key


def ellipses(ax: Axes, shapes: list[Ellipsoid], pair: tuple[int, int], n: int) -> str:
    """Draw those of the groups of n rows, and say what they are."""
    for shape in shapes:
        dense = n > MOST_POINTS  # the line must then be darker than the shading under it
        tint = tuple(np.multiply(to_rgb(COLORS[shape.group]), 0.55 if dense else 1))
        fill = (*tint, 0 if dense or len(shapes) > 4 else 0.08)
        ax.add_patch(Polygon(shape.outline(pair), facecolor=fill, edgecolor=tint, linewidth=0.9, zorder=1.5))
    return "Ellipses hold 95% of each group, assuming normality." if shapes else ""


def _key(color: Coloring | None) -> Key:
    def swatch(tint: str, marker: str) -> Line2D:
        return Line2D([], [], color=tint, marker=marker, markersize=5, linestyle="")

    if isinstance(color, Groups):
        return Key(color.name, [(swatch(*look), level) for look, level in zip(looks(color), color.levels, strict=True)])
    if isinstance(color, Gradient):
        gaps: list[tuple[Artist, str]] = [(swatch(GRAY, "o"), GAP)] if np.isnan(color.values).any() else []
        return Key(color.name, gaps, ScalarMappable(Normalize(*color.span), GRADIENT))
    return Key()


def _points(ax: Axes, points: Floats, color: Coloring | None, panels: int) -> None:
    size = np.clip(330 / np.sqrt(len(points)), 7, 30) / np.sqrt(panels)
    common: dict[str, Any] = {"s": size, "alpha": 0.85 if len(points) < 500 else 0.65, "linewidths": 0, "zorder": 2}
    common["rasterized"] = len(points) * panels > MOST_VECTOR_POINTS
    if isinstance(color, Groups):
        # The largest group goes underneath, where it cannot bury a small one.
        for code in np.argsort(-np.bincount(color.codes), kind="stable"):
            tint, marker = looks(color)[code]
            stroke = {"linewidths": 0.7 * (marker == "x")}
            ax.scatter(*points[color.codes == code].T, color=tint, marker=marker, **common | stroke)
    else:
        ax.scatter(*points.T, color=BLUE if color is None else GRADIENT(Normalize(*color.span)(color.values)), **common)


def _cell_colors(grid: Mesh, color: Coloring) -> Floats:
    if isinstance(color, Groups):
        # The commonest group's color would draw sharp borders between groups that overlap.
        return np.asarray(to_rgba_array([tint for tint, _ in looks(color)])[color.codes[grid.drawn()]])
    known = np.ma.masked_equal(grid.total(1.0 - np.isnan(color.values)), 0)
    return np.asarray(GRADIENT(Normalize(*color.span)(grid.total(np.nan_to_num(color.values)) / known)))
