"""A fit's figures as SVG to go inside a page."""

import re
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from truepca.advice import option
from truepca.base import Ints
from truepca.model.model import Model
from truepca.present.plots.figure_files import standard_settings
from truepca.present.plots.figures import DESIGNS, figure_size, layout_engine
from truepca.present.plots.kinds import PlotKind
from truepca.present.plots.plot_options import PlotOptions
from truepca.present.report.omissions import Omissions

# Sizes are in inches.
SIDE = 5.0  # The text is still legible when a phone shrinks the figure to its width.
LOWEST = 3.4
PAIRS_SIZE = 6.5, 6.0
SVG_UNITS_PER_INCH = 72
IMAGE_DPI = 150  # of a density, or of many points


@dataclass(frozen=True)
class PageFigure:
    """A page figure is one figure of a report, with what its script needs to name the row under the pointer."""

    kind: PlotKind
    title: str
    svg: Markup
    note: str
    spots: list[list[list[float]]]  # for each panel, where the named rows are in the SVG's own units


def page_figures(model: Model, options: PlotOptions, named_rows: Ints, omissions: Omissions) -> list[PageFigure]:
    """Return every figure that applies to this fit, and add the others to `omissions`."""
    figures = []
    with standard_settings():
        for kind, design in DESIGNS.items():
            if kind is PlotKind.ASSOCIATIONS and not (model.rows and model.rows.table.schema.metadata):
                omissions.add(design.title, f"This needs a sample sheet, given with {option('metadata')}.")
            elif kind is PlotKind.PAIRS and min(model.rank, len(model.eigenvalues)) < 3:
                omissions.add(design.title, "With fewer than three components, there is no further pair to show.")
            elif figure := omissions.attempt(design.title, partial(_page_figure, model, kind, options, named_rows)):
                figures.append(figure)
    return figures


def _page_figure(model: Model, kind: PlotKind, options: PlotOptions, named_rows: Ints) -> PageFigure:
    figure = Figure(_size(model, kind, options), dpi=SVG_UNITS_PER_INCH, layout=layout_engine())
    drawing = DESIGNS[kind].draw(figure.add_subplot(), model, options)
    file = BytesIO()
    figure.savefig(file, format="svg", dpi=IMAGE_DPI)
    spots = []
    for ax, points in drawing.row_panels:
        # Matplotlib counts from the bottom, and SVG from the top.
        x, y = ax.transData.transform(points[named_rows]).T
        spots.append(np.column_stack([x, figure.bbox.height - y]).round(1).tolist())
    svg = _inline_svg(file.getvalue(), kind, drawing.description)
    return PageFigure(kind, DESIGNS[kind].title, svg, " ".join(drawing.notes), spots)


def _size(model: Model, kind: PlotKind, options: PlotOptions) -> tuple[float, float]:
    match kind:
        case PlotKind.PAIRS:
            return PAIRS_SIZE
        case PlotKind.LOADINGS | PlotKind.CONTRIBUTIONS:  # These stand side by side, so they are equally high.
            return SIDE, max(figure_size(model, DESIGNS[PlotKind.LOADINGS], options)[1], LOWEST)
        case PlotKind.HEATMAP:
            return SIDE, max(figure_size(model, DESIGNS[kind], options)[1], SIDE)
        case _:
            return SIDE, SIDE


def _inline_svg(file: bytes, prefix: str, description: str) -> Markup:
    """Return an SVG file as an element of a page, without what only a separate file needs."""
    root = ElementTree.fromstring(file)
    for element in root.iter():
        element.tag = _without_namespace(element.tag)
        element.attrib = _inline_attributes(element, prefix)
        element.tail = None
        if element.tag != "text":
            element.text = None  # This also empties the style sheet, which would apply to the whole page.
    root.remove(next(root.iter("metadata")))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _inline_attributes(element: ElementTree.Element, prefix: str) -> dict[str, str]:
    """Return shorter attributes, whose ids begin with `prefix` so that they differ from those of other figures."""
    attributes = {_without_namespace(name): " ".join(value.split()) for name, value in element.items()}
    if element.tag == "g":
        attributes.pop("id", None)  # Nothing refers to a group.
    elif "id" in attributes:
        attributes["id"] = f"{prefix}-{attributes['id']}"
    for name in attributes.keys() & {"href", "clip-path"}:
        attributes[name] = attributes[name].replace("#", f"#{prefix}-")
    for name in attributes.keys() & {"d", "x", "y"}:
        attributes[name] = re.sub(r"(\.\d\d)\d+", r"\1", attributes[name])  # No screen shows a third decimal.
    return attributes


def _without_namespace(name: str) -> str:
    return name.rpartition("}")[2]
