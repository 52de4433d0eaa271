"""The rows on a pair of axes: as points, or as their density when there are too many."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import NullFormatter

from truepca.analysis.covariate_sums import MISSING_CATEGORY
from truepca.base import Floats
from truepca.present.geometry.coloring import Coloring, Gradient, Grouping
from truepca.present.geometry.density import Histogram, histogram
from truepca.present.geometry.group_shapes import Ellipsoid
from truepca.present.geometry.row_points import PointCloud
from truepca.present.plots import style
from truepca.present.plots.style import BLUE, COLORS, GRAY, MARKERS, MUTED, LegendEntry

MOST_POINTS = 5_000  # More would merge into a blot.
MOST_VECTOR_POINTS = 1_000  # More go into an SVG or PDF as an image, which keeps the file small.
MANY_POINTS = 500  # So many overlap, and are drawn more transparent.
FEWEST_BINS, MOST_BINS = 50, 160  # along one side of a density
FAINTEST_BIN = 0.3  # A bin with one row must still show.
MOST_FILLED_ELLIPSES = 4  # More would muddy each other's colors.
DARKENING = 0.55  # An ellipse over a density must be darker than the shading under it.

GRADIENT_COLORS = colormaps["viridis"].with_extremes(bad=GRAY)
DENSITY_COLORS = ListedColormap(colormaps["Blues"](np.linspace(FAINTEST_BIN, 1, 64)))
ELLIPSE_NOTE = "Ellipses hold 95% of each group, assuming normality."
FREQUENCY_NOTE = "A point is one row, however many observations it stands for."


class Symbol(NamedTuple):
    """A symbol is how the points of one group look."""

    color: str
    marker: str


PLAIN_SYMBOL = Symbol(BLUE, "o")
POOLED_SYMBOL = Symbol(GRAY, ".")
NO_GROUP_SYMBOL = Symbol(MUTED, "x")
NO_VALUE_SYMBOL = Symbol(GRAY, "o")


@dataclass(frozen=True)
class ColorKey:
    """A color key explains a cloud's colors, by a legend, a color bar, a note or several of them."""

    title: str = ""
    entries: tuple[LegendEntry, ...] = ()
    scale: ScalarMappable | None = None
    notes: tuple[str, ...] = ()

    def draw(self, ax: Axes, *, legend_left: float | None = None) -> None:
        """Draw the color bar and the legend. The title goes with the bar if there is one."""
        if self.scale is not None:
            bar = style.colorbar(ax, self.scale, self.title)
            if isinstance(self.scale.norm, LogNorm):
                bar.ax.yaxis.set_major_formatter("{x:,g}")
                bar.ax.yaxis.set_minor_formatter(NullFormatter())
        style.legend(ax, self.entries, self.title if self.scale is None else "", left=legend_left)


def symbols(grouping: Grouping) -> list[Symbol]:
    """Return each level's symbol. Pooled groups and gaps are gray."""
    found = [Symbol(color, marker) for color, marker in zip(COLORS[: len(grouping.groups)], MARKERS, strict=False)]
    if grouping.n_pooled:
        found.append(POOLED_SYMBOL)
    if grouping.has_gaps:
        found.append(NO_GROUP_SYMBOL)
    return found


def draw_cloud(ax: Axes, cloud: PointCloud, *, square: bool, panels: int = 1) -> ColorKey:
    """Draw the rows, and return the key to their colors.

    `square` says that both axes are in one unit. Among several `panels`, everything is drawn smaller.
    """
    if len(cloud.points) > MOST_POINTS:
        return _draw_density(ax, cloud, square, panels)
    _draw_points(ax, cloud, panels)
    key = _color_key(cloud.coloring) if cloud.shapes is None else _key_with_shapes(cloud.coloring, cloud.shapes)
    return replace(key, notes=(FREQUENCY_NOTE,)) if cloud.frequencies else key


def draw_ellipses(ax: Axes, shapes: list[Ellipsoid], pair: tuple[int, int], n_rows: int) -> list[str]:
    """Draw the groups' ellipses over a cloud of so many rows, and return a note if there are any."""
    over_density = n_rows > MOST_POINTS
    opacity = 0 if over_density or len(shapes) > MOST_FILLED_ELLIPSES else 0.08
    for shape in shapes:
        color = tuple(np.multiply(to_rgb(COLORS[shape.group]), DARKENING if over_density else 1))
        fill = (*color, opacity)
        ax.add_patch(Polygon(shape.outline(pair), facecolor=fill, edgecolor=color, linewidth=0.9, zorder=1.5))
    return [ELLIPSE_NOTE] if shapes else []


def _color_key(coloring: Coloring | None) -> ColorKey:
    if isinstance(coloring, Grouping):
        return ColorKey(coloring.name, tuple(zip(map(_swatch, symbols(coloring)), coloring.levels, strict=True)))
    if isinstance(coloring, Gradient):
        entries = ((_swatch(NO_VALUE_SYMBOL), MISSING_CATEGORY),) if np.isnan(coloring.values).any() else ()
        return ColorKey(coloring.name, entries, ScalarMappable(Normalize(*coloring.span), GRADIENT_COLORS))
    return ColorKey()


def _key_with_shapes(coloring: Coloring | None, shapes: Grouping) -> ColorKey:
    """Return the key to the colors, followed by the markers under the name of their own column."""
    key = _color_key(coloring)
    for swatch, _ in key.entries:
        swatch.set(marker="s")
    pairs = zip(symbols(shapes), shapes.levels, strict=True)
    markers = [(_swatch(Symbol(MUTED, symbol.marker)), level) for symbol, level in pairs]
    if coloring is None:
        return ColorKey(shapes.name, tuple(markers))
    return replace(key, entries=(*key.entries, (_swatch(Symbol(MUTED, "")), f"{shapes.name or 'Shape'}:"), *markers))


def _swatch(symbol: Symbol) -> Line2D:
    return Line2D([], [], color=symbol.color, marker=symbol.marker, markersize=5, linestyle="")


def _draw_points(ax: Axes, cloud: PointCloud, panels: int) -> None:
    points, coloring = cloud.points, cloud.coloring
    look: dict[str, Any] = {
        "s": np.clip(330 / np.sqrt(len(points)), 7, 30) / np.sqrt(panels),  # The more points, the smaller each is.
        "alpha": 0.85 if len(points) < MANY_POINTS else 0.65,
        "rasterized": len(points) * panels > MOST_VECTOR_POINTS,
        "zorder": 2,
    }
    marked = cloud.shapes or coloring
    if not isinstance(marked, Grouping):
        ax.scatter(*points.T, color=_point_colors(coloring), linewidths=0, **look)
        return
    # The largest group goes underneath, where it cannot bury a small one.
    for code in np.argsort(-np.bincount(marked.codes), kind="stable"):
        symbol, group = symbols(marked)[code], cloud.of_rows(marked.codes == code)
        stroke = 0.7 if symbol is NO_GROUP_SYMBOL else 0  # A cross is nothing but its stroke.
        color = symbol.color if marked is coloring else _point_colors(group.coloring)
        ax.scatter(*group.points.T, color=color, marker=symbol.marker, linewidths=stroke, **look)


def _point_colors(coloring: Coloring | None) -> Any:
    if isinstance(coloring, Grouping):
        return to_rgba_array([symbol.color for symbol in symbols(coloring)])[coloring.codes]
    return BLUE if coloring is None else GRADIENT_COLORS(Normalize(*coloring.span)(coloring.values))


def _draw_density(ax: Axes, cloud: PointCloud, square: bool, panels: int) -> ColorKey:
    n_rows = len(cloud.points)
    side = int(np.clip(np.sqrt(n_rows / panels) / 2, FEWEST_BINS, MOST_BINS))
    # If the axes must reach a limit far beyond the rows, bins that covered only the rows would be too small to see.
    reach = np.zeros(2) if square else ax.transScale.transform(np.maximum(ax.dataLim.max, 0))
    weights = cloud.masses if cloud.frequencies else cloud.masses / cloud.masses.mean()
    bins = histogram(ax.transScale.transform(cloud.points), weights, side, square=square, shortest=reach)
    totals = np.ma.masked_equal(bins.totals(), 0)
    depth = LogNorm(1, max(totals.max(), 10), clip=True)
    if cloud.coloring is None:
        pixels = DENSITY_COLORS(depth(totals))
        key = ColorKey(_density_title(cloud), scale=ScalarMappable(depth, DENSITY_COLORS))
        note = f"Shading shows the density of the {n_rows:,} rows."
    else:
        pixels = _bin_colors(bins, cloud.coloring)
        pixels[..., 3] = (FAINTEST_BIN + (1 - FAINTEST_BIN) * depth(totals)).filled(0)
        key = _color_key(cloud.coloring)
        source = "one of its rows" if isinstance(cloud.coloring, Grouping) else "its rows' mean"
        note = f"Each cell has the color of {source}, stronger where more of the {n_rows:,} rows lie."
    corners = ax.transScale.inverted().transform(bins.corners.reshape(-1, 2)).reshape(bins.corners.shape)
    ax.use_sticky_edges = False
    ax.pcolormesh(corners[..., 0], corners[..., 1], pixels, rasterized=True, zorder=1)
    return replace(key, notes=(note,) if cloud.shapes is None else (note, "So many rows leave no room for shapes."))


def _density_title(cloud: PointCloud) -> str:
    if cloud.frequencies:
        return "Observations per cell"
    return "Rows per cell" if cloud.weights is None else "Weighted rows per cell"


def _bin_colors(bins: Histogram, coloring: Coloring) -> Floats:
    if isinstance(coloring, Grouping):
        # The commonest group's color would draw sharp borders between groups that overlap.
        palette = to_rgba_array([symbol.color for symbol in symbols(coloring)])
        return np.asarray(palette[coloring.codes[bins.random_members()]])
    with_value = np.ma.masked_equal(bins.totals(1.0 - np.isnan(coloring.values)), 0)
    means = bins.totals(np.nan_to_num(coloring.values)) / with_value
    return np.asarray(GRADIENT_COLORS(Normalize(*coloring.span)(means)))
