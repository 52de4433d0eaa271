"""Hotelling's T² against Q, with their limits."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, NullLocator

from truepca.analysis.outliers import outliers
from truepca.base import Floats, count, listing
from truepca.model.model import Model
from truepca.present.geometry.row_points import outlier_places, point_cloud, row_numbers
from truepca.present.plots import style
from truepca.present.plots.caption import Drawing
from truepca.present.plots.clouds import draw_cloud
from truepca.present.plots.label_placement import LabelLayer
from truepca.present.plots.plot_options import PlotOptions
from truepca.present.plots.row_names import name_rows
from truepca.present.plots.style import RED

GROSS = 5  # A row this many times beyond a limit would flatten all the others against the axis.
LINEAR_PART = 1 / 3  # of the limit; a compressed axis stays nearly linear this far, where most rows are
MOST_TICKS = 8


def draw_outliers(ax: Axes, model: Model, options: PlotOptions) -> Drawing:
    """Draw each row's T² against its Q, or against its number if the components leave no variance over."""
    found = outliers(model, options.n_components)
    n_rows = len(found.t2)
    flagged = f"{count(len(found.flagged), 'row')} of {n_rows:,}" if len(found.flagged) else "no row"
    notes = [f"Dashed lines are limits that 19 in 20 clean tables stay within. Here they flag {flagged}."]
    if found.q_limit:
        heights, height_title = found.q, "Q, squared distance from them"
    else:
        heights, height_title = row_numbers(model), "Row"
        notes.append("The components leave no variance over, so Q is 0.")
    points = np.column_stack([found.t2, heights])

    style.frame(ax, f"Hotelling's T², within {count(found.n_components, 'component')}", height_title)
    ax.update_datalim([(0, 0), (found.t2_limit, found.q_limit or 0)])
    t2_compressed = compress(ax.xaxis, ax.set_xscale, found.t2, found.t2_limit)
    q_compressed = compress(ax.yaxis, ax.set_yscale, found.q, found.q_limit)
    if t2_compressed or q_compressed:
        notes.append("Large values are on a logarithmic scale.")
    key = draw_cloud(ax, point_cloud(model, points, options.color, options.shape), square=False)
    key.draw(ax)
    for line, limit in ((ax.axvline, found.t2_limit), (ax.axhline, found.q_limit)):
        if limit:
            line(limit, color=RED, linewidth=0.9, linestyle="--")
    ax.margins(0.06)
    layer = LabelLayer(ax, points)
    if options.labels is None or options.labels:
        name_rows(layer, model, points, outlier_places(model, found), every=bool(options.labels))
    farthest = listing(row.label for row in found.unusual)
    description = f"T² against Q, with {flagged} beyond the limits. Farthest out: {farthest}."
    return Drawing(description, [*notes, *key.notes], [(ax, points)])


def compress(axis: Axis, set_scale: Callable[..., None], values: Floats, limit: float | None) -> bool:
    """Make the axis logarithmic for large values if there is a gross outlier, and return whether there is one."""
    if not limit or values.max(initial=0) < GROSS * limit:
        return False
    set_scale("asinh", linear_width=LINEAR_PART * limit)
    decades = 10.0 ** np.arange(np.ceil(np.log10(limit / GROSS)), np.log10(values.max()) + 1)
    axis.set_major_locator(FixedLocator([0, *decades], MOST_TICKS))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:,g}")
    return True
