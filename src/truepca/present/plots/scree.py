"""The scree plot: each component's share of the variance, their running sum, and what chance would give."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from truepca.analysis.retention import retention
from truepca.base import count, listing
from truepca.model.result import Model
from truepca.present.number_formats import percent
from truepca.present.plots import style
from truepca.present.plots.style import BLUE, FAINT, GRAY, INK, RED, Drawn

ALL_SHOWN, USUALLY_SHOWN, MOST_SHOWN = 15, 10, 60
LEGEND_INCHES = 1.1
BAR_INCHES = 0.29  # the room that a bar needs to have its percentage under it


def scree(ax: Axes, model: Model, *, top: int | None = None) -> Drawn:
    found = retention(model)
    known, keep = len(found.eigenvalues), found.recommended
    usual = known if known <= ALL_SHOWN else min(max(USUALLY_SHOWN, (keep or 0) + 3), MOST_SHOWN)
    shares = found.eigenvalues[: style.limit(top, usual)] / model.total_variance
    noise = found.noise[: len(shares)] / model.total_variance
    places, kept = np.arange(1, len(shares) + 1), len(shares) if keep is None else keep

    style.frame(ax, "Component", "Proportion of variance")
    ax.grid(axis="y", color=FAINT, linewidth=0.6)
    ax.bar(places, shares, 0.72, color=[BLUE if j <= kept else GRAY for j in places])
    (running,) = ax.plot(places, shares.cumsum(), color=INK, linewidth=1, marker="o", markersize=3)
    entries: list[tuple[Artist, str]] = [(running, "Cumulative")]
    if noise.size:
        (chance,) = ax.plot(places[: len(noise)], noise, "--", color=RED, linewidth=1.1, marker="_")
        entries.append((chance, "Parallel analysis"))
    if keep:
        entries.append((Patch(color=BLUE), f"Recommended: {keep}"))
    style.legend(ax, entries)
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.set_ylim(0, 1.08 * max(shares.sum(), *noise[:1], 0))
    ax.yaxis.set_major_formatter(style.as_percent)
    if (room := (style.inches(ax)[0] - LEGEND_INCHES * style.is_wide(ax)) / len(shares)) > BAR_INCHES:
        ticks = [f"{j}\n{percent(share)}" for j, share in zip(places, shares, strict=True)]
        ax.set_xticks(places, ticks, fontsize=min(19 * room, 8.5), usetex=False)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(ALL_SHOWN, integer=True, steps=[1, 2, 5, 10]))

    leading = listing(f"PC{j + 1} holds {percent(share)}" for j, share in enumerate(shares[:4]))
    return Drawn(
        f"Scree plot: {leading} of the variance." + f" Parallel analysis keeps {keep}." * (keep is not None),
        style.sentences(
            "The dashed line is what unrelated variables would reach by chance." * bool(noise.size),
            f"The first {count(len(shares), 'component')}." * (len(shares) < known),
        ),
    )
