"""The look that the figures share. It is set on each artist, so that no global setting changes."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import MaxNLocator

from truepca.present.plain_text import display_width
from truepca.present.plots.figure_text import figure_name, figure_names, literal

# Each group has its own marker as well as its own color, for print in gray.
OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
PAUL_TOL = ("#332288", "#999933", "#882255", "#000000", "#117733", "#ddcc77")
COLORS = OKABE_ITO + PAUL_TOL
MARKERS = "o^sDvP<X>*ph"
BLUE, RED = COLORS[0], COLORS[5]
INK, MUTED, GRAY, FAINT = "#1c2430", "#566070", "#a3aab5", "#dde1e6"
SMALL, TINY = "small", "x-small"

WIDE = 1.2  # Axes this much wider than high can spare the room for a legend beside them.
SMALL_LETTERS_PER_INCH, TINY_LETTERS_PER_INCH = 15, 18
SWATCH_LETTERS = 5  # the room for a legend's swatch and the space around it
SHORTEST_NOTE_LINE = 30

LegendEntry = tuple[Artist, str]


def percent_tick(fraction: float, _position: float) -> str:
    """Return a tick's label as a percentage. Matplotlib's own formatter gives every tick the same decimals."""
    return f"{round(100 * fraction, 9):zg}%"


def round_ticks(most: int, *, integer: bool = False) -> MaxNLocator:
    """Return a locator of at most so many intervals, each 1, 2 or 5 times a power of ten."""
    return MaxNLocator(most, integer=integer, steps=[1, 2, 5, 10])


def frame(ax: Axes, x: str = "", y: str = "") -> None:
    """Draw two quiet axes with these titles."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelsize=SMALL, length=3)
    ax.set_axisbelow(True)
    literal(ax.set_xlabel(x))
    literal(ax.set_ylabel(y))


def crosshair(ax: Axes) -> None:
    """Draw faint lines through the origin."""
    for line in (ax.axhline, ax.axvline):
        line(0, color=FAINT, linewidth=0.8, zorder=0.6)


def equal_aspect(ax: Axes) -> None:
    """Give both axes one scale by widening their limits. Matplotlib cannot widen shared axes, so those shrink."""
    shared = any(len(group.get_siblings(ax)) > 1 for group in (ax.get_shared_x_axes(), ax.get_shared_y_axes()))
    ax.set_aspect("equal", adjustable="box" if shared else "datalim")


def inches(ax: Axes) -> tuple[float, float]:
    """Return the width and height of the room that the axes have."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def is_wide(ax: Axes) -> bool:
    """Return whether a legend goes beside these axes, and not above them."""
    width, height = inches(ax)
    return width > WIDE * height


def legend(ax: Axes, entries: Sequence[LegendEntry], title: str = "", *, left: float | None = None) -> None:
    """Draw a legend outside the data. With `left`, it starts that many widths of the axes from their left edge."""
    if not entries:
        return
    texts = figure_names(text for _, text in entries)
    place: dict[str, Any]
    if left is not None or is_wide(ax):
        place = {"loc": "upper left", "bbox_to_anchor": (left or 1.02, 1)}
    else:
        entry_letters = max(map(display_width, texts)) + SWATCH_LETTERS
        across = max(int(SMALL_LETTERS_PER_INCH * inches(ax)[0] / entry_letters), 1)
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1.02), "ncols": across}
    # The texts are set afterwards, because Matplotlib drops an entry that begins with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        title=figure_name(title),
        title_fontproperties={"size": SMALL, "weight": "bold"},
        fontsize=SMALL,
        frameon=False,
        alignment="left",
        borderaxespad=0,
        handletextpad=0.5,
        columnspacing=1.2,
        **place,
    )
    literal(box.get_title())
    for label, text in zip(box.get_texts(), texts, strict=True):
        label.set_text(text)
        literal(label)


def colorbar(ax: Axes, scale: ScalarMappable, title: str) -> Colorbar:
    """Draw a color bar at the lower right, which leaves the upper right to a legend, and return it."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, 0, 0.03, 0.62)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(color=MUTED, labelsize=SMALL, length=2)
    literal(bar.ax.set_ylabel(figure_name(title), fontsize=SMALL))
    return bar


def footnote(ax: Axes, note: str, width: float) -> None:
    """Write a note under the axis title, in lines of at most `width` inches."""
    lines = textwrap.wrap(note, max(int(TINY_LETTERS_PER_INCH * width), SHORTEST_NOTE_LINE))
    look: dict[str, Any] = {
        "xy": (0, 0),
        "xycoords": ("axes fraction", ax.xaxis.label),
        "xytext": (0, -7),
        "textcoords": "offset points",
        "va": "top",
        "fontsize": TINY,
        "color": MUTED,
        "linespacing": 1.4,
    }
    # The layout sees blank lines in the note's place, so it leaves room below and squeezes no panel sideways.
    literal(ax.annotate("\n".join(lines), in_layout=False, **look))
    literal(ax.annotate("\n".join([" "] * len(lines)), **look))
