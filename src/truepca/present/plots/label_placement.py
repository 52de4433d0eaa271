"""Labels that keep clear of each other, and of points and arrows where they can.

textalloc proposes places and finds the collisions. The choice is made when the figure is drawn, so that it holds
for whatever size, layout and limits the axes have by then. A label's *anchor* is the point that it names, and its
*leader* is the line that joins them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Text
from textalloc import overlap_functions as overlaps
from textalloc.candidates import generate_candidates

from truepca.base import Floats
from truepca.present.plots.figure_text import figure_names, literal
from truepca.present.plots.style import MUTED, SMALL

# Distances are in points, of which an inch has 72.
POINTS_PER_INCH = 72
CLEARANCE = 4.0  # between a label and its anchor
MARGIN = 1.5  # around a label
LONGEST_WITHOUT_LEADER = 7.0
REACHES = (12, 35, 100)  # Each gets the same number of candidates, so that the near places are tried most finely.
CANDIDATES_PER_REACH = 120
ANY_SIDE: Any = None

# A place costs its distance from the anchor. Each of these is how much farther it is worth going to avoid a fault.
COVERING_POINT = 22.0
COVERING_FAINT_POINT = COVERING_POINT / 8
COVERING_LINE = 80.0
CROSSING_LABEL = 60.0
CROSSING_LINE = 8.0
NEAR_OTHER_ANCHOR = 6.0
NEARER_OTHER_ANCHOR = 24.0
FACING_INWARD = 5.0

MOST_OBSTACLES = 1_500  # Among more points, only a sample is avoided, and every label gets a backing.
BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8}


class LabelLayer(LineCollection):
    """A label layer is the leaders of an axes' labels. It is drawn before the labels, and moves them first."""

    def __init__(self, ax: Axes, points: Floats, *, faint: bool = False) -> None:
        """Add a layer whose labels keep off these `points`, which matter little if they are `faint`."""
        super().__init__([], colors=MUTED, linewidths=0.45, zorder=2.5)
        ax.add_collection(self, autolim=False)
        self.ax = ax
        self._obstacles = points[:: len(points) // MOST_OBSTACLES + 1]
        self._covering_cost = COVERING_FAINT_POINT if faint else COVERING_POINT
        self._crowded = len(points) > MOST_OBSTACLES
        self._texts: list[Text] = []
        self._anchors = np.empty((0, 2))
        self._tips = np.empty((0, 2))
        self._arranged_view: object = None

    def add(self, anchors: Floats, names: Sequence[str], *, at_tips: bool = False, **look: Any) -> None:
        """Add labels. Earlier ones get the better places, and one with no free place is hidden.

        `at_tips` says that the anchors end arrows from the origin, which every label then keeps off.
        """
        look = {"fontsize": SMALL, "va": "center", "zorder": 5, "in_layout": False, **look}
        for (x, y), name in zip(anchors, figure_names(names), strict=True):
            self._texts.append(literal(self.ax.text(x, y, name, **look)))
        self._anchors = np.vstack([self._anchors, anchors])
        if at_tips:
            self._tips = np.vstack([self._tips, anchors])

    def draw(self, renderer: RendererBase) -> None:
        """Arrange the labels if the view has changed, and draw their leaders."""
        view = (self.ax.bbox.bounds, self.ax.viewLim.bounds, self.ax.figure.dpi)
        if view != self._arranged_view and self._texts:
            self._arranged_view = view
            self._arrange(renderer)
        super().draw(renderer)

    def _arrange(self, renderer: RendererBase) -> None:
        pixels_per_point = self.ax.figure.dpi / POINTS_PER_INCH

        def on_paper(xy: Floats) -> Floats:
            return np.asarray(self.ax.transData.transform(xy) / pixels_per_point)

        def in_data(xy: Floats) -> Floats:
            return self.ax.transData.inverted().transform(xy * pixels_per_point)

        origin, anchors, tips = on_paper(np.zeros((1, 2))), on_paper(self._anchors), on_paper(self._tips)
        paper = _Paper(
            bounds=np.divide(self.ax.bbox.extents, pixels_per_point),
            points=np.vstack([on_paper(self._obstacles), anchors]),
            covering_cost=self._covering_cost,
            anchors=anchors,
            arrows=_lines_from(origin, tips),
        )
        for text, anchor in zip(self._texts, anchors, strict=True):
            if text.axes is None:  # The user has removed it.
                continue
            text.set(visible=True, bbox=None)
            size = np.divide(text.get_window_extent(renderer).size, pixels_per_point)
            box = paper.take_box(anchor, size, outward=anchor - origin[0])
            if box is None:
                text.set_visible(False)
                continue
            side, position = _side_facing(anchor, box)
            text.set(position=in_data(position), ha=side)
            text.set_bbox(BACKING if self._crowded or paper.is_covering(box) else None)
        self.set_segments([in_data(leader.reshape(2, 2)) for leader in paper.leaders])


@dataclass
class _Paper:
    """The paper holds what is already on the axes, in points. Boxes and lines are rows of x0, y0, x1, y1."""

    bounds: Floats
    points: Floats
    covering_cost: float  # of one of the points
    anchors: Floats
    arrows: Floats
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    leaders: Floats = field(default_factory=lambda: np.empty((0, 4)))

    def take_box(self, anchor: Floats, size: Floats, outward: Floats) -> Floats | None:
        """Take the cheapest free box for a label and return it, or None if there is none."""
        boxes = self._free_boxes(anchor, size)
        if not len(boxes):
            return None
        nearest = anchor.clip(boxes[:, :2], boxes[:, 2:])
        distances, leaders = _distances(anchor, boxes), _lines_from(anchor, nearest)
        outward_cosines = (nearest - anchor) @ outward / (distances * np.hypot(*outward) + 1e-9)
        confusion = self._confusion_costs(anchor, boxes)
        faults = self._covering_costs(boxes) + self._crossing_costs(leaders) + confusion
        best = np.argmin(distances + faults - FACING_INWARD * outward_cosines)
        self.boxes = np.vstack([self.boxes, boxes[best]])
        if distances[best] > LONGEST_WITHOUT_LEADER or confusion[best] > 0:
            self.leaders = np.vstack([self.leaders, leaders[best]])
        return np.asarray(boxes[best])

    def is_covering(self, box: Floats) -> bool:
        """Return whether a box lies on a point or an arrow."""
        off_points = overlaps.non_overlapping_with_points(self.points, box[None], 0, 0, None)
        off_arrows = overlaps.non_overlapping_with_lines(self.arrows, box[None], 0, 0)
        return not (off_points[0] and off_arrows[0])

    def _free_boxes(self, anchor: Floats, size: Floats) -> Floats:
        """Return boxes around the anchor that are on the axes and on no other label."""
        (width, height), (x, y), (left, bottom, right, top) = size, anchor, self.bounds
        if not (left <= x <= right and bottom <= y <= top):
            return np.empty((0, 4))
        candidates = []
        for reach in REACHES:
            ring = CLEARANCE, CLEARANCE, width / 2 + reach, height / 2 + reach
            candidates.append(generate_candidates(width, height, x, y, *ring, CANDIDATES_PER_REACH, 0, ANY_SIDE))
        boxes: Floats = np.vstack(candidates)
        free = overlaps.inside_plot(left, bottom, right, top, boxes)
        free &= overlaps.non_overlapping_with_boxes(self.boxes, boxes, 2 * MARGIN, 0.5)
        free &= _distances(anchor, boxes) > 0.9 * CLEARANCE
        return np.compress(free, boxes, axis=0)

    def _confusion_costs(self, anchor: Floats, boxes: Floats) -> Floats:
        """Return the cost of seeming to name another anchor. A leader lessens the doubt, but does not end it."""
        others = self.anchors[(self.anchors != anchor).any(axis=1), None]
        lead = _distances(others, boxes).min(axis=0, initial=np.inf) - _distances(anchor, boxes)
        return np.where(lead < MARGIN, NEAR_OTHER_ANCHOR, 0) + np.where(lead < 0, NEARER_OTHER_ANCHOR, 0)

    def _covering_costs(self, boxes: Floats) -> Floats:
        off_points = overlaps.non_overlapping_with_points(self.points, boxes, 2 * MARGIN, 1.5 * MARGIN, None)
        off_lines = overlaps.non_overlapping_with_lines(np.vstack([self.arrows, self.leaders]), boxes, 0.5, 0.5)
        return np.where(off_points, 0, self.covering_cost) + np.where(off_lines, 0, COVERING_LINE)

    def _crossing_costs(self, leaders: Floats) -> Floats:
        """Return the costs of leaders that all start at one anchor, whose own arrow does not count."""
        other_arrows = self.arrows[(self.arrows[:, 2:] != leaders[0, :2]).any(axis=1)]
        crossings = overlaps.line_intersect(leaders, np.vstack([other_arrows, self.leaders])).sum(axis=1)
        off_labels = overlaps.non_overlapping_with_lines(leaders, self.boxes, 0, 0, axis=0)
        return np.asarray(np.where(off_labels, 0, CROSSING_LABEL) + CROSSING_LINE * crossings)


def _side_facing(anchor: Floats, box: Floats) -> tuple[str, Floats]:
    """Return the alignment and position that hold a label by the side nearest its anchor.

    It then stays close if a viewer substitutes a narrower font.
    """
    left, bottom, right, top = box
    y = (bottom + top) / 2
    if anchor[0] <= left:
        return "left", np.array([left, y])
    if anchor[0] > right:
        return "right", np.array([right, y])
    return "center", np.array([(left + right) / 2, y])


def _lines_from(start: Floats, ends: Floats) -> Floats:
    return np.hstack([np.broadcast_to(start, ends.shape), ends])


def _distances(points: Floats, boxes: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points.clip(boxes[:, :2], boxes[:, 2:]) - points, axis=-1))
