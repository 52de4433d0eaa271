"""A fit's figures as SVG to go inside a page."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from truepca.base import InputError, Ints
from truepca.model.result import Model
from truepca.present.plots import figures

TITLES = {
    "scree": "Variance by component",
    "biplot": "Biplot",
    "scores": "Scores",
    "circle": "Correlation circle",
    "loadings": "Loadings",
    "contributions": "Contributions",
    "heatmap": "Loadings across components",
    "outliers": "Unusual rows",
    "pairs": "Pairs of components",
}
SIDE = 5.0  # inches: the text is still legible when a phone shrinks the figure to its width
DPI = 150


@dataclass(frozen=True)
class Picture:
    kind: str
    title: str
    svg: Markup
    note: str
    spots: list[list[list[float]]]  # for each panel, where the hoverable rows are in the SVG's own units


def pictures(model: Model, color: Any, hoverable: Ints) -> list[Picture]:
    """Every figure that this fit allows."""
    found = []
    with figures.standard_settings():
        for kind in TITLES:
            if kind == "pairs" and min(model.rank, len(model.eigenvalues)) < 3:
                continue  # the only pair is that of the scores
            try:
                found.append(_picture(model, kind, color, hoverable))
            except InputError:
                continue
    return found


def _picture(model: Model, kind: str, color: Any, hoverable: Ints) -> Picture:
    # Figures that stand side by side are equally high.
    height = max(figures.size(model, "loadings")[1], 3.4) if kind in ("loadings", "contributions") else SIDE
    height = max(figures.size(model, kind)[1], SIDE) if kind == "heatmap" else height
    figure = Figure((1.3 * SIDE, 1.2 * SIDE) if kind == "pairs" else (SIDE, height), dpi=72, layout=figures.layout())
    drawn = figures.DRAW[kind](figure.add_subplot(), model, **figures.applicable(kind, color=color))
    file = BytesIO()
    figure.savefig(file, format="svg", dpi=DPI)
    # At 72 dots per inch, Matplotlib's display units are the SVG's, though they count from the bottom.
    spots = [ax.transData.transform(points[hoverable]) * [1, -1] + [0, figure.bbox.height] for ax, points in drawn.rows]
    svg = _inline(file.getvalue(), kind, drawn.summary)
    return Picture(kind, TITLES[kind], svg, drawn.note, [np.round(panel, 1).tolist() for panel in spots])


def _inline(file: bytes, prefix: str, description: str) -> Markup:
    """Without what only a separate file needs, and with ids that differ from those of the page's other figures."""
    root = ElementTree.fromstring(file)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        attributes = {name.rpartition("}")[2]: " ".join(value.split()) for name, value in element.items()}
        if element.tag == "g":
            attributes.pop("id", None)
        elif "id" in attributes:
            attributes["id"] = f"{prefix}-{attributes['id']}"
        for name in attributes.keys() & {"href", "clip-path"}:
            attributes[name] = attributes[name].replace("#", f"#{prefix}-")
        for name in attributes.keys() & {"d", "x", "y"}:
            attributes[name] = re.sub(r"(\.\d\d)\d+", r"\1", attributes[name])
        element.attrib, element.tail = attributes, None
        element.text = element.text if element.tag == "text" else None  # this also empties the global style sheet
    root.remove(next(root.iter("metadata")))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return Markup(ElementTree.tostring(root, encoding="unicode"))
