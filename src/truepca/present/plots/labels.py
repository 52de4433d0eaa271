"""Labels that keep clear of each other, and of points and arrows where they can.

textalloc proposes places and finds the collisions. The choice is made when the figure is drawn, so that it holds
for whatever size, layout and limits the axes have by then.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Text
from textalloc import overlap_functions as clear
from textalloc.candidates import generate_candidates

from truepca.base import Floats
from truepca.present.plots.style import MUTED, SMALL
from truepca.present.plots.text import literal, short_names

# In points. A place costs its distance from what it names, and more for whatever it covers.
GAP, REACHES, MARGIN, LEADER = 4.0, (12, 35, 100), 1.5, 7.0
ON_POINT, ON_LINE, ACROSS_LABEL, ACROSS_LINE = 22.0, 80.0, 60.0, 8.0
AMBIGUOUS, MISLEADING, INWARD = 6.0, 24.0, 5.0
ANY_SIDE: Any = None
MOST_OBSTACLES = 1_500
BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8}


class Labels(LineCollection):
    """The lines from labels to what they name. It is drawn before the labels, and moves them first."""

    def __init__(self, ax: Axes, points: Floats, *, faint: bool = False) -> None:
        """`points` are to be left uncovered; `faint` ones matter little."""
        super().__init__([], colors=MUTED, linewidths=0.45, zorder=2.5)
        ax.add_collection(self, autolim=False)
        self.ax, self.points = ax, points[:: len(points) // MOST_OBSTACLES + 1]
        self.on_point = ON_POINT / 8 if faint else ON_POINT
        self.crowded = len(points) > MOST_OBSTACLES
        self.texts: list[Text] = []
        self.anchors = self.tips = np.empty((0, 2))
        self.arranged_for: object = None

    def add(self, anchors: Floats, names: Sequence[str], *, arrows: bool = False, **style: Any) -> None:
        """Earlier labels get the better places. One with no free place is hidden."""
        for (x, y), name in zip(anchors, short_names(names), strict=True):
            text = self.ax.text(x, y, name, **{"fontsize": SMALL, "va": "center", "zorder": 5, **style})
            text.set_in_layout(False)
            self.texts.append(literal(text))
        self.anchors = np.vstack([self.anchors, anchors])
        self.tips = np.vstack([self.tips, anchors]) if arrows else self.tips

    def draw(self, renderer: RendererBase) -> None:
        view = (self.ax.bbox.bounds, self.ax.viewLim.bounds, self.ax.figure.dpi)
        if view != self.arranged_for and self.texts:
            self.arranged_for = view
            self._arrange(renderer)
        super().draw(renderer)

    def _arrange(self, renderer: RendererBase) -> None:
        per_point = self.ax.figure.dpi / 72

        def on_paper(xy: Floats) -> Floats:
            return np.asarray(self.ax.transData.transform(xy) / per_point)

        def in_data(xy: Floats) -> Floats:
            return self.ax.transData.inverted().transform(xy * per_point)

        origin, anchors, tips = on_paper(np.zeros((1, 2))), on_paper(self.anchors), on_paper(self.tips)
        shafts = np.hstack([np.broadcast_to(origin, tips.shape), tips])
        bounds = np.divide(self.ax.bbox.extents, per_point)
        board = _Board(bounds, np.vstack([on_paper(self.points), anchors]), self.on_point, anchors, shafts)
        for text, anchor in zip(self.texts, anchors, strict=True):
            if text.axes is None:  # the user has removed it
                continue
            text.set(visible=True, bbox=None)
            box = board.place(anchor, np.divide(text.get_window_extent(renderer).size, per_point), anchor - origin[0])
            if box is None:
                text.set_visible(False)
                continue
            # Held by the side nearest its anchor, a label stays close if a viewer substitutes a narrower font.
            side = int(anchor[0] > box[0]) + int(anchor[0] > box[2])
            spot = np.array([np.linspace(box[0], box[2], 3)[side], (box[1] + box[3]) / 2])
            text.set(position=in_data(spot), ha=("left", "center", "right")[side])
            text.set_bbox(BACKING if self.crowded or board.hides(box) else None)
        self.set_segments([in_data(leader.reshape(2, 2)) for leader in board.leaders])


@dataclass
class _Board:
    """What is already on the axes. Boxes and lines are rows of x0, y0, x1, y1."""

    bounds: Floats
    points: Floats
    on_point: float  # the cost of covering one
    anchors: Floats
    shafts: Floats
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    leaders: Floats = field(default_factory=lambda: np.empty((0, 4)))

    def place(self, anchor: Floats, size: Floats, outward: Floats) -> Floats | None:
        """Take the cheapest free box."""
        if not len(boxes := self._free(anchor, size)):
            return None
        nearest, distance = anchor.clip(boxes[:, :2], boxes[:, 2:]), _distances(anchor, boxes)
        leaders = np.hstack([np.broadcast_to(anchor, nearest.shape), nearest])
        heading = (nearest - anchor) @ outward / (distance * np.hypot(*outward) + 1e-9)
        # A label that is nearly as close to something else needs its line, and one that is closer misleads even so.
        rivals = self.anchors[(self.anchors != anchor).any(axis=1), None]
        lead = _distances(rivals, boxes).min(axis=0, initial=np.inf) - distance
        doubt = AMBIGUOUS * (lead < MARGIN) + MISLEADING * (lead < 0)
        best = np.argmin(distance + self._covering(boxes) + self._crossing(leaders) + doubt - INWARD * heading)
        self.boxes = np.vstack([self.boxes, boxes[best]])
        if distance[best] > LEADER or doubt[best]:
            self.leaders = np.vstack([self.leaders, leaders[best]])
        return np.asarray(boxes[best])

    def hides(self, box: Floats) -> bool:
        clean = clear.non_overlapping_with_points(self.points, box[None], 0, 0, None)
        return not (clean & clear.non_overlapping_with_lines(self.shafts, box[None], 0, 0))[0]

    def _free(self, anchor: Floats, size: Floats) -> Floats:
        """Boxes around the anchor that are on the axes and on no other label. There are none if it is out of view."""
        (w, h), (x, y), (left, bottom, right, top) = size, anchor, self.bounds
        boxes: Floats = np.vstack(
            [generate_candidates(w, h, x, y, GAP, GAP, w / 2 + far, h / 2 + far, 120, 0, ANY_SIDE) for far in REACHES]
        )
        free = clear.inside_plot(left, bottom, right, top, boxes) & (left <= x <= right and bottom <= y <= top)
        free &= clear.non_overlapping_with_boxes(self.boxes, boxes, 2 * MARGIN, 0.5)
        return np.compress(free & (_distances(anchor, boxes) > 0.9 * GAP), boxes, axis=0)

    def _covering(self, boxes: Floats) -> Floats:
        on_point = ~clear.non_overlapping_with_points(self.points, boxes, 2 * MARGIN, 1.5 * MARGIN, None)
        on_line = ~clear.non_overlapping_with_lines(np.vstack([self.shafts, self.leaders]), boxes, 0.5, 0.5)
        return np.asarray(self.on_point * on_point + ON_LINE * on_line)

    def _crossing(self, leaders: Floats) -> Floats:
        """For lines from one anchor, whose own arrow does not count."""
        lines = np.vstack([self.shafts[(self.shafts[:, 2:] != leaders[0, :2]).any(axis=1)], self.leaders])
        across_label = ~clear.non_overlapping_with_lines(leaders, self.boxes, 0, 0, axis=0)
        return np.asarray(ACROSS_LABEL * across_label + ACROSS_LINE * clear.line_intersect(leaders, lines).sum(axis=1))


def _distances(points: Floats, boxes: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points.clip(boxes[:, :2], boxes[:, 2:]) - points, axis=-1))
