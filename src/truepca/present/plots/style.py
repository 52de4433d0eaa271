"""The look that the figures share. It is set on each artist, so that no global setting changes."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar

from truepca.base import Floats, InputError, count
from truepca.model.result import Model
from truepca.present.number_formats import percent
from truepca.present.plots.text import literal, short, short_names
from truepca.present.terminal import cells

# Okabe and Ito's colors, then some of Paul Tol's. Each group has its own marker too, for print in gray.
COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
COLORS += ["#332288", "#999933", "#882255", "#000000", "#117733", "#ddcc77"]
MARKERS = "o^sDvP<X>*ph"
BLUE, RED = COLORS[0], COLORS[5]
INK, MUTED, GRAY, FAINT = "#1c2430", "#566070", "#a3aab5", "#dde1e6"
SMALL = "small"

Components = int | Iterable[int] | None


@dataclass(frozen=True, eq=False)
class Drawn:
    """What a figure has to say for itself."""

    summary: str  # what it shows, for a reader who cannot see it
    note: str = ""  # what is needed to read it rightly
    rows: Sequence[tuple[Axes, Floats]] = ()  # each panel that shows the rows, and where they are in it


def chosen(model: Model, components: Components, usual: int) -> tuple[int, ...]:
    """Components numbered from 1 by the user, or else the `usual` number of leading ones, as places from 0."""
    k = len(model.eigenvalues)
    if components is None:
        return tuple(range(min(usual, k)))
    given = list(components) if isinstance(components, Iterable) else [components]
    if not given or not all(isinstance(j, Integral) and 1 <= j <= k for j in given) or len(set(given)) < len(given):
        raise InputError(
            f"The components to draw are given as {components!r}, but must be different whole numbers from 1 to {k}: "
            f"this result has {count(k, 'component')}."
        )
    return tuple(int(j) - 1 for j in given)


def plane(model: Model, components: Components) -> tuple[int, ...]:
    pair = chosen(model, components, 2)
    if len(model.eigenvalues) == 1:
        raise InputError("This figure needs two components, and the result has one. Draw its scores or its loadings.")
    if len(pair) != 2:
        raise InputError(f"This figure shows two components, such as 1 and 2, but was given {len(pair)}.")
    return pair


def titled(model: Model, j: int) -> str:
    return f"{model.components[j]} ({percent(model.proportion[j])})"


def as_percent(fraction: float, _tick: float) -> str:
    return f"{round(100 * fraction, 9):zg}%"


def frame(ax: Axes, x: str = "", y: str = "") -> None:
    """Two quiet axes with their titles."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelsize=SMALL, length=3)
    ax.set_axisbelow(True)
    literal(ax.set_xlabel(x))
    literal(ax.set_ylabel(y))


def crosshair(ax: Axes) -> None:
    for line in (ax.axhline, ax.axvline):
        line(0, color=FAINT, linewidth=0.8, zorder=0.6)


def equal_aspect(ax: Axes) -> None:
    """Widen the limits, which keeps the panel's size. Matplotlib cannot do that to shared axes, so they shrink."""
    shared = ax.get_shared_x_axes().get_siblings(ax)[1:] or ax.get_shared_y_axes().get_siblings(ax)[1:]
    ax.set_aspect("equal", adjustable="box" if shared else "datalim")


def name_rows(ax: Axes, names: Iterable[str]) -> None:
    """One name at each of 0, 1, 2, ..., from the top down."""
    texts = short_names(names)
    ax.set_yticks(range(len(texts)), texts)
    ax.set_ylim(len(texts) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    for label in ax.get_yticklabels():
        literal(label)


def inches(ax: Axes) -> tuple[float, float]:
    """The size of the room that the axes have."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def is_wide(ax: Axes) -> bool:
    width, height = inches(ax)
    return width > 1.2 * height


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], title: str = "", **place: Any) -> None:
    """Outside the data: beside wide axes, and above others."""
    if not entries:
        return
    texts = short_names(text for _, text in entries)
    if not place and is_wide(ax):
        place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
    elif not place:
        across = max(int(15 * inches(ax)[0] / (max(map(cells, texts)) + 5)), 1)
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1.02), "ncols": across}
    # The texts are set afterwards, as Matplotlib drops an entry that begins with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        title=short(title),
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
    """At the lower right, which leaves the upper right to a legend."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, 0, 0.03, 0.62)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(color=MUTED, labelsize=SMALL, length=2)
    literal(bar.ax.set_ylabel(short(title), fontsize=SMALL))
    return bar


def footnote(ax: Axes, note: str, width: float) -> None:
    """Under the axis title, in lines of at most `width` inches.

    The layout is shown blank lines in its place: it leaves room below, and squeezes no panel to make room beside.
    """
    lines = textwrap.wrap(note, max(int(18 * width), 30))
    place: dict[str, Any] = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points", "va": "top"}
    place |= {"fontsize": "x-small", "color": MUTED, "linespacing": 1.4}
    literal(ax.annotate("\n".join(lines), (0, 0), (0, -7), in_layout=False, **place))
    literal(ax.annotate("\n".join(" " * len(lines)), (0, 0), (0, -7), **place))


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def limit(top: int | None, usual: int) -> int:
    """How many variables or components to show."""
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise InputError(f"top is {top!r}, but must be a whole number, at least 1.")
    return top or usual
