"""Dealing the observations into the groups that the bootstrap resamples: at random, or in runs if they depend."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from numpy.random import Generator

from truepca.analysis.resampling import GroupSums, Membership, sum_by_group
from truepca.analysis.row_dependence import row_dependence
from truepca.analysis.sample_size import has_frequencies
from truepca.base import Floats, Ints
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.model import Model

PARTS_PER_GROUP = 25  # With this many, a group's sum is about as near to normal as if each observation were dealt.

Dealer = Callable[[int], Ints]  # This returns the groups of so many further observations.


def sum_groups(model: Model, k: int, g: int, n: int, sample: PreparedBlock | None, rng: Generator) -> GroupSums:
    """Return the sums of g groups of the n observations in the table, or in its sample."""
    deal = dealer(model, g, n, rng)
    if sample is not None or not has_frequencies(model):
        return sum_by_group(model, k, g, partial(_whole_rows, deal), sample)
    return sum_by_group(model, k, g + 1, partial(_split_rows, deal, g, n)).with_last_shared_out()


def dealer(model: Model, g: int, n: int, rng: Generator) -> Dealer:
    """Return a dealer that gives each of n observations a random group, or else cuts them into g runs in their order.

    Runs are for dependent rows, and for so few that each has a group of its own. They end where a block does.
    """
    if g < n and not row_dependence(model).found:
        return lambda size: rng.integers(g, size=size)
    places, length = count(), block_length(model, n)
    return lambda size: np.minimum(np.fromiter(places, np.intp, size) // length * g // (n // length), g - 1)


def block_length(model: Model, n: int) -> int:
    """Return how many neighbors stay together among n observations that are spread evenly over the table."""
    return max(row_dependence(model).block_length * n // (model.n_used or n), 1)


def _whole_rows(deal: Dealer, positions: Ints, weights: Floats) -> Membership:
    return Membership(np.arange(len(positions)), deal(len(positions)), weights)


def _split_rows(deal: Dealer, g: int, n: int, positions: Ints, frequencies: Floats) -> Membership:
    """Deal rows with frequencies, at a cost that does not grow with the frequencies.

    Dealt singly, a row's f observations would give each group a count with mean f/g and variance about f/g. So do c
    parts of weight √(f/c), if the rest of its weight goes to one extra group that is then shared out equally.
    In a small table c is f, and the parts are the observations themselves.
    """
    parts = np.minimum(np.ceil(frequencies * (PARTS_PER_GROUP * g / n)), frequencies)
    part_weights = np.sqrt(frequencies / parts)
    every_row = np.arange(len(positions))
    dealt_rows = np.repeat(every_row, parts.astype(np.intp))
    return Membership(
        rows=np.concatenate([dealt_rows, every_row]),
        groups=np.concatenate([deal(len(dealt_rows)), np.full(len(every_row), g)]),
        weights=np.concatenate([part_weights[dealt_rows], frequencies - parts * part_weights]),
    )
