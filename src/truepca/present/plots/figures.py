"""From a kind of figure to axes with that figure on them, and from there to a file."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from io import BytesIO
from pathlib import Path
from threading import RLock
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from truepca.base import InputError, Notice, listing
from truepca.model.result import Model
from truepca.present.plots import arrows, rows, scree, style, variables
from truepca.present.plots.style import Drawn
from truepca.present.plots.text import unprintable

DRAW: dict[str, Callable[..., Drawn]] = {
    "scree": scree.scree,
    "scores": rows.scores,
    "biplot": rows.biplot,
    "circle": arrows.circle,
    "loadings": variables.loadings,
    "heatmap": variables.heatmap,
    "contributions": variables.contributions,
    "outliers": rows.outliers,
    "pairs": rows.pairs,
}
HEIGHTS = {"scree": 4.2, "scores": 5.4, "biplot": 5.6, "circle": 6.0, "outliers": 4.8, "pairs": 6.0}
ROW_HEIGHTS = {"loadings": 0.27, "heatmap": 0.24, "contributions": 0.21}
WIDTH = 7.0  # inches: two columns of a journal
DPI = 300

# Text stays text in an SVG or PDF, and the same figure gives the same bytes.
FOR_FILES = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "truepca"}
UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_settings = RLock()


def size(model: Model, kind: str, top: int | None = None, ordered: bool | None = None) -> tuple[float, float]:
    """In inches. A figure with a row for each variable grows with them."""
    if kind in HEIGHTS:
        return WIDTH, HEIGHTS[kind]
    if variables.along_scale(model, ordered, top):
        return WIDTH, HEIGHTS["scree"]
    return WIDTH, min(1.7 + ROW_HEIGHTS[kind] * variables.listed(model, top), 60)


def layout() -> ConstrainedLayoutEngine:
    return ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08)


def draw_noted(model: Model, kind: str, ax: Axes, note: bool = True, **options: Any) -> Drawn:
    """With the note underneath, so that the figure explains itself wherever it goes."""
    width = style.inches(ax)[0]
    drawn = DRAW[kind](ax, model, **options)
    if note and drawn.note:
        lower_left = next((panel for panel, _ in drawn.rows if panel.get_xlabel()), ax)
        style.footnote(lower_left, drawn.note, width * (0.8 if kind in ROW_HEIGHTS else 1))
    return drawn


def show(model: Model, kind: str, ax: Axes | None, **options: Any) -> Any:
    """On the caller's axes, or on a new pyplot figure. Pairs come back as an array of panels."""
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one Matplotlib Axes, as plt.subplots() gives, and is a {type(ax).__name__}.")
    if ax is not None:
        drawn = draw_noted(model, kind, ax, **options)
        return np.array([panel for panel, _ in drawn.rows]) if kind == "pairs" else ax

    from matplotlib import pyplot

    figure = pyplot.figure(figsize=size(model, kind, options.get("top"), options.get("ordered")), layout=layout())
    try:
        return show(model, kind, figure.add_subplot(), **options)
    except BaseException:
        pyplot.close(figure)  # or a notebook would show it, empty
        raise


def applicable(kind: str, **options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in signature(DRAW[kind]).parameters}


@contextmanager
def standard_settings() -> Iterator[None]:
    """Matplotlib's defaults, whatever the user's are, while a file is made. They are global, hence the lock."""
    with _settings, matplotlib.style.context(["default", FOR_FILES]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from|Matplotlib currently does not support")
        yield


def export(model: Model, kind: str, path: Path, **options: Any) -> tuple[Notice, ...]:
    suffix = path.suffix.lower()
    with standard_settings():
        figure = Figure(size(model, kind), layout=layout())
        draw_noted(model, kind, figure.add_subplot(), **applicable(kind, **options))
        # Matplotlib's PDF writer hides a failed write, as on a full disk, behind an error of its own.
        figure.savefig(drawn := BytesIO(), format=suffix[1:], dpi=DPI, metadata=UNDATED.get(suffix))
        path.write_bytes(drawn.getvalue())
        lacking = sorted({letter for text in figure.findobj(Text) for letter in unprintable(text)})
    if suffix == ".svg" or not lacking:  # an SVG is drawn with its viewer's fonts
        return ()
    message = (
        f"No installed font has {listing(lacking)}, so the {kind} plot shows boxes in their place. "
        "Write it as SVG, or install a font that has them, such as Noto Sans."
    )
    return (Notice("missing-font", message),)
