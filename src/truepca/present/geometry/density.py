"""A two-dimensional histogram, for a table with too many rows to draw one by one."""

from dataclasses import dataclass
from math import prod

import numpy as np

from truepca.analysis.random_draws import seeded_generator
from truepca.base import Floats, Ints


@dataclass(frozen=True, eq=False)
class Histogram:
    """A histogram is a grid of bins laid over points, with the bin that each point falls in."""

    corners: Floats  # (up + 1) × (across + 1) × 2
    bins: Ints  # for each point, its bin's position in the flattened grid
    weights: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.corners[1:, 1:, 0].shape

    def totals(self, values: Floats | float = 1.0) -> Floats:
        """Return the weighted sum of the points' values in each bin."""
        return np.bincount(self.bins, values * self.weights, prod(self.shape)).reshape(self.shape).astype(float)

    def random_members(self) -> Ints:
        """Return one point of each bin, drawn at random by weight, or 0 for an empty bin."""
        # An exponential wait is the shortest of several with a chance in proportion to its rate.
        waits = seeded_generator(0).exponential(size=len(self.bins)) / self.weights
        shortest = np.full(prod(self.shape), np.inf)
        np.minimum.at(shortest, self.bins, waits)
        winners = np.flatnonzero(waits == shortest[self.bins])
        members = np.zeros(self.shape, np.intp)
        members.flat[self.bins[winners]] = winners
        return members


def histogram(points: Floats, weights: Floats, side: int, *, square: bool, shortest: Floats | float = 0) -> Histogram:
    """Return a histogram with `side` bins along each axis or, if they are to be `square`, along the longer one.

    An axis counts as no shorter than `shortest`.
    """
    # NumPy reduces one long column many times faster than it reduces both at once.
    low = np.array([column.min() for column in points.T])
    high = np.array([column.max() for column in points.T])
    lengths = np.maximum(high - low, shortest)
    steps = np.where(square | (lengths == 0), lengths.max() or 1.0, lengths) / (side - 1)
    origin = low - steps / 2
    across, up = ((points - origin) / steps).astype(np.intp).T
    corners = origin + steps * np.dstack(np.meshgrid(np.arange(across.max() + 2), np.arange(up.max() + 2)))
    return Histogram(corners, up * (across.max() + 1) + across, weights)
