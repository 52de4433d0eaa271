"""Shapes that a PCA misses or is misled by: curved relations, and variables with a long right tail.

Each finding must survive the loss of its most extreme rows, so that an outlier is not mistaken for a shape.
"""

import numpy as np

from truepca.analysis.common import ratio
from truepca.base import Floats, Ints, Notice, listing
from truepca.model.result import Model
from truepca.model.rows import Piece

FEWEST_ROWS, MOST_ROWS = 20, 2_000
MOST_PAIRED, MOST_MEASURED = 50, 1_000  # variables checked for curves, and for skewness
FEWEST_VALUES = 8  # distinct ones: a logarithm does nothing for a rating or a 0/1 column
SKEWED = 1.5
CURVED = 0.25  # of a variable's variance, explained by a curve and not by a line
KNOTS = (0.2, 0.4, 0.6, 0.8)


def shapes(model: Model, sample: Piece) -> list[Notice]:
    rows = np.arange(len(sample.z))
    if len(rows) < FEWEST_ROWS or model.mean is None or model.sd is None:
        return []
    columns = _spread(np.flatnonzero(model.varying), MOST_MEASURED)
    sd, names = model.sd[columns], np.array(model.variables, dtype=object)[columns]
    x = sample.z[np.ix_(_spread(rows, MOST_ROWS), columns)] * (model.unit[columns] / sd)
    paired = _spread(np.arange(len(columns)), MOST_PAIRED)
    return _curves(x[:, paired], list(names[paired])) + _tails(x + model.mean[columns] / sd, list(names))


def _spread(items: Ints, most: int) -> Ints:
    """At most so many, evenly spaced."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]


def _tails(x: Floats, names: list[str]) -> list[Notice]:
    """For columns in units of their standard deviation, not centered."""
    skewness = _skewness(x)
    suspects = np.flatnonzero((skewness > SKEWED) & (x.min(axis=0) > -1e-9))
    ordered = np.sort(x[:, suspects], axis=0)
    positive = ordered > 1e-9
    logs = np.log(ordered + ~positive[0] * np.where(positive, ordered, np.inf).min(axis=0))
    better = (
        (_skewness(ordered[: -_few(len(x))]) > SKEWED * 2 / 3)
        & (np.abs(_skewness(logs)) < np.minimum(skewness[suspects] / 3, 1))
        & ((np.diff(ordered, axis=0) > 0).sum(axis=0) >= FEWEST_VALUES - 1)
    )
    found = suspects[better][np.argsort(-skewness[suspects[better]])]
    if not found.size:
        return []
    message = (
        f"{listing((names[j] for j in found), 4)} {'has' if len(found) == 1 else 'have'} a long right tail "
        f"(skewness {'' if len(found) == 1 else 'up to '}{skewness[found[0]]:.1f}), so the largest values weigh most. "
        f"A logarithm{'' if positive[0, better].all() else ', of the values plus a constant,'} would serve better."
    )
    return [Notice("skewed", message)]


def _skewness(x: Floats) -> Floats:
    x = x - x.mean(axis=0)
    squares = x * x
    return ratio((squares * x).mean(axis=0), squares.mean(axis=0) ** 1.5)


def _few(n: int) -> int:
    return 1 + n // 100


def _curves(x: Floats, names: list[str]) -> list[Notice]:
    """The pair that a curve fits so much better than a line that neither chance nor a few rows can be the reason."""
    n, p = x.shape
    line, gain = _fits(x, x)
    gain *= (np.diff(np.sort(x, axis=0), axis=0) > 0).sum(axis=0) > 1  # a 0/1 column can only follow an S
    needed = 2 * np.log(1_000 * p * p) + 6  # a chi-square on 4 degrees of freedom, at about 0.1% over all pairs
    for i, j in zip(*np.unravel_index(np.argsort(-gain, axis=None)[:10], gain.shape), strict=True):
        if gain[i, j] < CURVED:
            break
        pair = x[:, [i, j]]
        pair = np.delete(pair, np.argsort(-np.abs(pair - np.median(pair, axis=0)), axis=0)[: _few(n)].ravel(), axis=0)
        straight, bent = (fit.item() for fit in _fits(pair[:, :1], pair[:, 1:]))
        left = max(1 - straight - bent, 1e-12)
        if bent >= CURVED / 2 and (len(pair) - 4) * np.log1p(bent / left) > needed:
            message = (
                f"The relation of {names[j]} to {names[i]} is not linear: a curve accounts for "
                f"{line[i, j] + gain[i, j]:.0%} of its variance, and a straight line for {line[i, j]:.0%}. "
                "PCA sees only the straight part."
            )
            return [Notice("nonlinear", message)]
    return []


def _fits(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """For each x and each y, the share of y's variance that a line explains, and what bending it at knots adds."""
    ordered = np.sort(x.T, axis=1)
    knots = ordered[:, (np.array((0, *KNOTS)) * len(x)).astype(int)]
    hinges = np.maximum(x.T[:, None, :] - knots[:, :, None], 0)  # variables × knots × rows; the first is the line
    hinges -= hinges.mean(axis=2, keepdims=True)
    y = y - y.mean(axis=0)
    products, cross = hinges @ hinges.mT, hinges @ ratio(y, np.linalg.norm(y, axis=0))
    line = ratio(cross[:, 0] ** 2, products[:, 0, :1])
    curve = (cross * (np.linalg.pinv(products, rtol=1e-10, hermitian=True) @ cross)).sum(axis=1)
    return line, curve - line
