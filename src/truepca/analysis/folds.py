"""Dealing the observations into the folds of a cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from truepca.analysis.sample_size import has_frequencies, observations_per_row
from truepca.base import Floats, Mask
from truepca.model.result import Model

FOLDS = 10
MOST_DEALT_SINGLY = 100_000  # With more observations, independent draws give folds that are as good as equal in size.


@dataclass(frozen=True)
class Folds:
    """Folds say which observations are held out together. Those of one row with a frequency may be in several."""

    count: int
    # Given a fold and a span of the used rows, this returns the share of each row's weight that is in the fold.
    shares: Callable[[int, slice], Floats]


def deal_folds(model: Model, eligible: Mask, rng: Generator) -> Folds:
    """Return random folds of the observations in the eligible rows. The other rows are never held out."""
    if not has_frequencies(model):
        count = min(FOLDS, int(eligible.sum()))
        labels = np.full(len(eligible), -1)
        labels[eligible] = rng.permutation(eligible.sum()) % count
        return Folds(count, lambda fold, span: (labels[span] == fold).astype(float))

    frequencies = observations_per_row(model)
    to_deal = np.where(eligible, frequencies, 0).astype(np.int64)
    n = int(to_deal.sum())
    count = min(FOLDS, n)
    if n > MOST_DEALT_SINGLY:
        dealt = rng.multinomial(to_deal, np.full(count, 1 / count))
    else:
        dealt = np.zeros((len(to_deal), count), dtype=np.int64)
        np.add.at(dealt, (np.repeat(np.arange(len(to_deal)), to_deal), rng.permutation(n) % count), 1)
    return Folds(count, lambda fold, span: dealt[span, fold] / frequencies[span])
