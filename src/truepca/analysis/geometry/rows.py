"""The rows in a figure: their coordinates, the ellipses of their groups, and their density."""

from dataclasses import dataclass

import numpy as np

from truepca.analysis.common import remembered, rows_of, weights_of
from truepca.analysis.geometry.coloring import Groups
from truepca.analysis.outliers import outliers
from truepca.base import Floats, InputError, Ints
from truepca.model.result import Model

LEADING = 6  # components scored in one pass, which most figures of a fit then share
FEWEST_FOR_ELLIPSE = 5
COVERAGE = 0.95


def coordinates(model: Model, components: tuple[int, ...]) -> Floats:
    """The used rows' scores on these components, counted from 0."""
    leading = tuple(range(min(LEADING, len(model.eigenvalues))))
    return _scores(model, leading)[:, components] if max(components) < LEADING else _scores(model, components)


@remembered
def _scores(model: Model, components: tuple[int, ...]) -> Floats:
    vectors = (model.loadings * (model.eigenvalues > 0))[:, components]
    return rows_of(model, "This figure needs").project(vectors)


@remembered
def row_weights(model: Model) -> Floats | None:
    """One for each row used, or None for a fit without weights."""
    rows = rows_of(model, "This figure needs")
    return None if rows.sample().weights is None else np.concatenate([weights_of(piece) for piece in rows.blocks()])


def unusual(model: Model, n_components: int | None = None) -> Ints:
    """The worst outliers, worst first, as places among the rows used. None for a table too small to judge."""
    try:
        positions = [row.position for row in outliers(model, n_components).unusual]
    except InputError:
        positions = []
    return np.searchsorted(rows_of(model, "This figure needs").used, positions)


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """Its shadow on any two components is the ellipse (x − center)ᵀ (rootᵀ root)⁻¹ (x − center) = 1."""

    group: int
    center: Floats  # m
    root: Floats  # at most m × m

    def outline(self) -> Floats:
        """Points around the ellipse of an ellipsoid in two components."""
        turn = np.linspace(0, 2 * np.pi, 73)
        return self.center + np.column_stack([np.cos(turn), np.sin(turn)]) @ self.root


def ellipsoids(points: Floats, groups: Groups, weights: Floats | None) -> list[Ellipsoid]:
    """Where 95% of each group's rows would lie if they were normal: the covariance times 2·F(2, n − 1)."""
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


@dataclass(frozen=True, eq=False)
class Mesh:
    """A grid laid over points, and the cell that each falls in."""

    extent: tuple[float, float, float, float]  # left, right, bottom, top
    shape: tuple[int, int]  # up, across
    cells: Ints
    weights: Floats | None

    def total(self, values: Floats | float = 1.0) -> Floats:
        """The weighted sum of the points' values in each cell."""
        terms = np.broadcast_to(values if self.weights is None else values * self.weights, self.cells.shape)
        return np.bincount(self.cells, terms, self.shape[0] * self.shape[1]).reshape(self.shape).astype(float)


def mesh(points: Floats, weights: Floats | None, side: int, square: bool) -> Mesh:
    """`side` cells along each axis or, if they are to be `square`, along the longer one."""
    low = np.array([column.min() for column in points.T])
    lengths = np.array([column.max() for column in points.T]) - low
    step = np.where(square | (lengths == 0), lengths.max() or 1.0, lengths) / (side - 1)
    low -= step / 2
    across, up = ((points - low) / step).astype(np.intp).T
    shape = int(up.max()) + 1, int(across.max()) + 1
    right, top = low + step * shape[::-1]
    return Mesh((low[0], right, low[1], top), shape, up * shape[1] + across, weights)
