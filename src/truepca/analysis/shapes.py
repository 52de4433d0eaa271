"""Shapes that a PCA misses or is misled by: curved relations, and variables with a long right tail.

Each finding must survive the loss of its most extreme rows, so that an outlier is not mistaken for a shape.
"""

import numpy as np

from truepca.analysis.array_math import column_quantiles, divide_or_zero
from truepca.base import Floats, Ints, Notice, listing
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.result import Model

FEWEST_ROWS, MOST_ROWS = 20, 2_000
MOST_PAIRED, MOST_MEASURED = 50, 1_000  # variables checked for curves, and for skewness
FEWEST_VALUES = 8  # distinct ones: a logarithm does nothing for a rating or a 0/1 column
SKEWED = 1.5
CURVED = 0.25  # of a variable's variance, explained by a curve and not by a line
RING = 0.75  # the correlation by which one square falls as the other rises
KNOTS = (0.2, 0.4, 0.6, 0.8)


def shapes(model: Model, sample: PreparedBlock) -> list[Notice]:
    rows = np.arange(len(sample.z))
    if len(rows) < FEWEST_ROWS or model.mean is None or model.sd is None:
        return []
    columns = _spread(np.flatnonzero(model.varying), MOST_MEASURED)
    sd, names = model.sd[columns], np.array(model.variables, dtype=object)[columns]
    x = sample.z[np.ix_(_spread(rows, MOST_ROWS), columns)] * (model.unit[columns] / sd)
    paired = _spread(np.arange(len(columns)), MOST_PAIRED)
    bent = _curves(x[:, paired], list(names[paired])) or _rings(x[:, paired], list(names[paired]))
    return bent + _tails(x + model.mean[columns] / sd, list(names))


def _spread(items: Ints, most: int) -> Ints:
    """At most so many, evenly spaced."""
    return items.take(np.linspace(0, len(items) - 1, min(most, len(items)), dtype=np.intp))


def _tails(x: Floats, names: list[str]) -> list[Notice]:
    """For columns in units of their standard deviation, not centered."""
    skewness = _skewness(x)
    suspects = np.flatnonzero((skewness > SKEWED) & (x.min(axis=0) > -1e-9))
    ordered = np.sort(x[:, suspects], axis=0)
    positive = ordered > 1e-9
    logs = np.log(ordered + ~positive[0] * np.where(positive, ordered, np.inf).min(axis=0))
    better = (
        (_skewness(ordered[: -_few(len(x))]) > SKEWED * 2 / 3)
        & (np.abs(_skewness(logs)) < np.minimum(skewness[suspects] / 3, SKEWED))
        & (_distinct(ordered) >= FEWEST_VALUES)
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
    return divide_or_zero((squares * x).mean(axis=0), squares.mean(axis=0) ** 1.5)


def _few(n: int) -> int:
    return 1 + n // 100


def _distinct(x: Floats) -> Ints:
    return np.asarray(1 + (np.diff(np.sort(x, axis=0), axis=0) > 0).sum(axis=0))


def _beyond_chance(x: Floats) -> float:
    """What a chi-square on 4 degrees of freedom exceeds, for any pair of columns, in about 1 table of 1,000."""
    return float(2 * np.log(1_000 * x.shape[1] ** 2) + 6)


def _without_extremes(pair: Floats) -> Floats:
    """Drops the most extreme rows of each column, and up to five more if they stand far from all the others."""
    n = len(pair)
    distances = np.abs(pair - column_quantiles(pair, 0.5))
    ordered = np.sort(distances, axis=0)
    limit = np.minimum(ordered[-_few(n) - 1], 2 * ordered[-_few(n) - 1 - min(5, n // 10)])
    kept: Floats = pair[(distances <= limit).all(axis=1)]
    return kept


def _rings(x: Floats, names: list[str]) -> list[Notice]:
    """A closed curve is no function of either variable. On it, x² falls as the squared residual e of y on x rises."""
    continuous = np.flatnonzero(_distinct(x) >= FEWEST_VALUES)
    if len(continuous) < 2:
        return []
    x = x[:, continuous] - x[:, continuous].mean(axis=0)
    x /= x.std(axis=0)
    n, squares = len(x), x * x
    r, x2y2, x3y = x.T @ x / n, squares.T @ squares / n, (squares * x).T @ x / n
    x4, e2 = np.diag(x2y2)[:, None], 1 - r**2
    x2e2 = x2y2 - 2 * r * x3y + r**2 * x4
    e4 = x4.T - 4 * r * x3y.T + 6 * r**2 * x2y2 - 4 * r**3 * x3y + r**4 * x4
    fall = divide_or_zero(e2 - x2e2, np.sqrt(((x4 - 1) * (e4 - e2**2)).clip(0)) * (e2 > 1e-4)).clip(0, 1 - 1e-12)
    i, j = np.unravel_index(fall.argmax(), fall.shape)
    if fall[i, j] < RING or -(n - 5) * np.log1p(-(fall[i, j] ** 2)) < _beyond_chance(x):
        return []
    pair = f"{names[continuous[j]]} to {names[continuous[i]]}"
    return [Notice("nonlinear", f"The relation of {pair} is not linear: the rows lie on a ring, which PCA cannot see.")]


def _curves(x: Floats, names: list[str]) -> list[Notice]:
    """The pair that a curve fits so much better than a line that neither chance nor a few rows can be the reason."""
    line, gain = _fits(x, x)
    gain *= _distinct(x) > 2  # a 0/1 column can only follow an S
    for i, j in zip(*np.unravel_index(np.argsort(-gain, axis=None)[:10], gain.shape), strict=True):
        if gain[i, j] < CURVED:
            break
        pair = _without_extremes(x[:, [i, j]])
        straight, bent = (fit.item() for fit in _fits(pair[:, :1], pair[:, 1:]))
        left = max(1 - straight - bent, 1e-12)
        if bent >= CURVED / 2 and (len(pair) - 5) * np.log1p(bent / left) > _beyond_chance(x):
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
    products, cross = hinges @ hinges.mT, hinges @ divide_or_zero(y, np.linalg.norm(y, axis=0))
    line = divide_or_zero(cross[:, 0] ** 2, products[:, 0, :1])
    curve = (cross * (np.linalg.pinv(products, rtol=1e-10, hermitian=True) @ cross)).sum(axis=1)
    return line, curve - line
