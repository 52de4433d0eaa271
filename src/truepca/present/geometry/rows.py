"""The rows in a figure: their coordinates, the ellipses of their groups, and their density."""

from dataclasses import dataclass
from math import prod

import numpy as np

from truepca.analysis.common import generator, ratio, remembered, rows_of, weights_of
from truepca.analysis.outliers import outliers
from truepca.base import Floats, InputError, Ints, Mask
from truepca.model.fitted_rows import FittedRows
from truepca.model.result import Model
from truepca.present.geometry.coloring import Coloring, Groups

LEADING = 6  # components scored in one pass, which most figures of a fit then share
FEWEST_FOR_ELLIPSE = 5
COVERAGE = 0.95
CROWDED = 6  # the extent of all rows, beside that of the ordinary ones
NARROWEST = 0.4  # an axis of the pairs, beside the longest


def plotted(model: Model) -> FittedRows:
    return rows_of(model, "This figure needs")


def coordinates(model: Model, components: tuple[int, ...]) -> Floats:
    """The used rows' scores on these components, counted from 0."""
    leading = tuple(range(min(LEADING, len(model.eigenvalues))))
    return _scores(model, leading)[:, components] if max(components) < LEADING else _scores(model, components)


@remembered
def _scores(model: Model, components: tuple[int, ...]) -> Floats:
    vectors = (model.loadings * (model.eigenvalues > 0))[:, components]
    return np.asfortranarray(plotted(model).project(vectors))


@remembered
def row_weights(model: Model) -> Floats | None:
    """One for each row used, or None for a fit without weights."""
    if model.n_effective is None:
        return None
    return np.concatenate([weights_of(piece) for piece in plotted(model).blocks()])


def unusual(model: Model, n_components: int | None = None) -> Ints:
    """The worst outliers, worst first, as places among the rows used. None for a table too small to judge."""
    try:
        positions = [row.position for row in outliers(model, n_components).unusual]
    except InputError:
        positions = []
    return np.searchsorted(plotted(model).used, positions)


def some(model: Model, size: int) -> Ints:
    """Places among the rows used: a fixed random sample, and the worst outliers."""
    n = len(plotted(model).used)
    return np.union1d(generator(0).choice(n, size, replace=False), unusual(model))


def outlying(model: Model, pair: tuple[int, ...], places: Ints) -> Ints:
    """Those of these rows that lie outside the 95% ellipse of all rows, on two components."""
    distances = ratio(coordinates(model, pair)[places] ** 2, model.eigenvalues[list(pair)]).sum(axis=1)
    return np.compress(distances > -2 * np.log(1 - COVERAGE), places)


def crowded(points: Floats) -> Mask | None:
    """The ordinary rows, if a few far ones leave them too small a part of the plane to be told apart."""
    radii = np.hypot(*(points - np.median(points, axis=0)).T)
    near = radii <= 4 * np.quantile(radii, 0.9, method="lower")
    return near if 0 < CROWDED * np.ptp(points[near], axis=0).max() < np.ptp(points, axis=0).max() else None


def emptiest_corner(points: Floats) -> Floats:
    """Of a square around the points, as (0 or 1, 0 or 1)."""
    corners = np.array([[1.0, 1], [0, 1], [1, 0], [0, 0]])
    inside = 0.5 + (points - (points.min(axis=0) + points.max(axis=0)) / 2) / np.ptp(points, axis=0).max()
    return np.asarray(max(corners, key=lambda corner: np.abs(inside - corner).max(axis=1).min().round(1)))


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """The points center + u·root, for every unit vector u."""

    group: int
    center: Floats  # m
    root: Floats  # at most m × m

    def outline(self, pair: tuple[int, int]) -> Floats:
        """Points around its shadow on two of the m components."""
        turn = np.linspace(0, 2 * np.pi, 73)
        flat = np.linalg.qr(self.root[:, pair], mode="r")
        return np.asarray(self.center[list(pair)] + np.column_stack([np.cos(turn), np.sin(turn)]) @ flat)


def ellipsoids(points: Floats, groups: Coloring | None, weights: Floats | None) -> list[Ellipsoid]:
    """Each shadow holds 95% of a group's rows if they are normal: it is their covariance times 2·F(2, n − 1)."""
    if not isinstance(groups, Groups):
        return []
    found = []
    for group in range(groups.proper):
        inside = groups.codes == group
        share = np.ones(inside.sum()) if weights is None else weights[inside]
        share = share / share.sum()
        if (n := 1 / (share @ share)) < FEWEST_FOR_ELLIPSE - 1e-9:
            continue
        center = share @ points[inside]
        radius = np.sqrt((n - 1) * np.expm1(-2 * np.log(1 - COVERAGE) / (n - 1)))
        root = np.linalg.qr((points[inside] - center) * np.sqrt(share * n / (n - 1))[:, None], mode="r")
        found.append(Ellipsoid(group, center, radius * root))
    return found


def common_scale(points: Floats, shapes: list[Ellipsoid]) -> Floats:
    """Lower and upper limits (2 × m) that hold everything, none of them too narrow to read beside the others."""
    edges = [shape.center + side * np.linalg.norm(shape.root, axis=0) for shape in shapes for side in (-1, 1)]
    extremes = np.vstack([points.min(axis=0), points.max(axis=0), *edges])
    lengths = np.ptp(extremes, axis=0)
    half = 0.55 * np.maximum(lengths, NARROWEST * lengths.max())
    return np.asarray(extremes.min(axis=0) + lengths / 2 + np.outer([-1, 1], half))


@dataclass(frozen=True, eq=False)
class Mesh:
    """A grid laid over points, and the cell that each falls in."""

    corners: Floats  # (up + 1) × (across + 1) × 2
    cells: Ints
    weights: Floats | None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.corners[1:, 1:, 0].shape

    def total(self, values: Floats | float = 1.0) -> Floats:
        """The weighted sum of the points' values in each cell."""
        terms = np.broadcast_to(values if self.weights is None else values * self.weights, self.cells.shape)
        return np.bincount(self.cells, terms, prod(self.shape)).reshape(self.shape).astype(float)

    def drawn(self) -> Ints:
        """For each cell, one of its points at random by weight; 0 where it has none."""
        waits = generator(0).exponential(size=len(self.cells)) / (1 if self.weights is None else self.weights)
        shortest, found = np.full(self.shape, np.inf).ravel(), np.zeros(self.shape, np.intp)
        np.minimum.at(shortest, self.cells, waits)
        first = np.flatnonzero(waits == shortest[self.cells])
        found.flat[self.cells[first]] = first
        return found


def mesh(points: Floats, weights: Floats | None, side: int, square: bool, shortest: Floats | float = 0) -> Mesh:
    """`side` cells along each axis or, if they are to be `square`, along the longer one.

    An axis counts as no less than `shortest`.
    """
    low = np.array([column.min() for column in points.T])
    lengths = np.maximum([column.max() for column in points.T] - low, shortest)
    step = np.where(square | (lengths == 0), lengths.max() or 1.0, lengths) / (side - 1)
    low -= step / 2
    across, up = ((points - low) / step).astype(np.intp).T
    corners = low + step * np.dstack(np.meshgrid(np.arange(across.max() + 2), np.arange(up.max() + 2)))
    return Mesh(corners, up * (across.max() + 1) + across, weights)


def separation(points: Floats, groups: Groups, weights: Floats | None) -> Floats:
    """η²: the fraction of each component's variance that lies between the groups. Scores have mean 0."""
    w = np.ones(len(points)) if weights is None else weights
    sums = np.array([np.bincount(groups.codes, w * column) for column in points.T])
    return ratio(ratio(sums**2, np.bincount(groups.codes, w).astype(float)).sum(axis=1), w @ points**2)
