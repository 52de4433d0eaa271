"""Relations between two variables that PCA cannot see, because they follow a curve or a ring."""

from collections.abc import Sequence

import numpy as np

from truepca.analysis.array_math import column_quantiles, divide_or_zero
from truepca.analysis.column_shapes import count_distinct, extreme_row_count, is_continuous
from truepca.base import Floats, Notice

CURVED = 0.25  # A curve matters if it explains this much more of a variable's variance than a line does.
RING = 0.75  # On a ring, one square falls as the other rises with at least this correlation.
KNOTS = (0.2, 0.4, 0.6, 0.8)  # The curve is a line that may bend at these quantiles.
CURVE_PARAMETERS = len(KNOTS) + 1
MOST_CONFIRMED = 10  # Only this many of the most curved pairs are fitted again without their extreme rows.
MOST_ISOLATED_ROWS = 5  # This is as many as `influence` would blame instead.
COLLINEAR = 1e-4  # A residual with less of the variance than this has no shape but that of rounding.
REPEATED_KNOT = 1e-10  # Tied values make knots coincide, which leaves an eigenvalue below this.
EXACT_FIT = 1e-12  # Unexplained variance counts as at least this, so that its logarithm is finite.


def nonlinearity_notices(x: Floats, names: Sequence[str]) -> list[Notice]:
    """Return a notice on the most clearly curved pair of these columns, or else on a ring, or none."""
    message = _find_curve(x, names) or _find_ring(x, names)
    return [] if message is None else [Notice("nonlinear", message)]


def _find_curve(x: Floats, names: Sequence[str]) -> str | None:
    """Describe the pair that a curve fits so much better than a line that neither chance nor a few rows explain it."""
    line, gain = _line_and_curve_fits(x, x)
    gain[:, count_distinct(x) <= 2] = 0  # A 0/1 column can only follow an S.
    for i, j in zip(*np.unravel_index(np.argsort(-gain, axis=None)[:MOST_CONFIRMED], gain.shape), strict=True):
        if gain[i, j] < CURVED:
            break
        pair = _without_extreme_rows(x[:, [i, j]])
        straight, bent = (fit.item() for fit in _line_and_curve_fits(pair[:, :1], pair[:, 1:]))
        likelihood_ratio = (len(pair) - CURVE_PARAMETERS) * np.log1p(bent / max(1 - straight - bent, EXACT_FIT))
        if bent >= CURVED / 2 and likelihood_ratio > _critical_value(x.shape[1]):
            return (
                f"The relation of {names[j]} to {names[i]} is not linear: a curve accounts for "
                f"{line[i, j] + gain[i, j]:.0%} of its variance, and a straight line for {line[i, j]:.0%}. "
                "PCA sees only the straight part."
            )
    return None


def _line_and_curve_fits(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return, for each x and each y, the share of y's variance that a line explains, and what a linear spline adds."""
    knots = np.sort(x.T, axis=1)[:, (np.array((0, *KNOTS)) * len(x)).astype(int)]
    hinges = np.maximum(x.T[:, None, :] - knots[:, :, None], 0)  # variables × knots × rows; the first is the line
    hinges -= hinges.mean(axis=2, keepdims=True)
    y = y - y.mean(axis=0)
    products, cross = hinges @ hinges.mT, hinges @ divide_or_zero(y, np.linalg.norm(y, axis=0))
    line = divide_or_zero(cross[:, 0] ** 2, products[:, 0, :1])
    curve = (cross * (np.linalg.pinv(products, rtol=REPEATED_KNOT, hermitian=True) @ cross)).sum(axis=1)
    return line, curve - line


def _without_extreme_rows(pair: Floats) -> Floats:
    """Drop the most extreme rows of each column, and a few more if they are twice as far out as all the others."""
    extreme, isolated = extreme_row_count(len(pair)), min(MOST_ISOLATED_ROWS, len(pair) // 10)
    distances = np.abs(pair - column_quantiles(pair, 0.5))
    farthest_first = np.sort(distances, axis=0)[::-1]
    limit = np.minimum(farthest_first[extreme], 2 * farthest_first[extreme + isolated])
    remaining: Floats = pair[(distances <= limit).all(axis=1)]
    return remaining


def _find_ring(x: Floats, names: Sequence[str]) -> str | None:
    """Describe a pair that lies on a closed curve, which is no function of either variable."""
    continuous = np.flatnonzero(is_continuous(x))
    if len(continuous) < 2:
        return None
    strength = _ring_strengths(x[:, continuous])
    i, j = np.unravel_index(strength.argmax(), strength.shape)
    likelihood_ratio = -(len(x) - CURVE_PARAMETERS) * np.log1p(-(strength[i, j] ** 2))
    if strength[i, j] < RING or likelihood_ratio < _critical_value(len(continuous)):
        return None
    return (
        f"The relation of {names[continuous[j]]} to {names[continuous[i]]} is not linear: "
        "the rows lie on a ring, which PCA cannot see."
    )


def _ring_strengths(x: Floats) -> Floats:
    """Return, for each pair x and y, how strongly x² falls as the squared residual e of y on x rises.

    Each name below is the mean of the product that it spells, for standardized columns and e = y − r·x.
    """
    x = x - x.mean(axis=0)
    x /= x.std(axis=0)
    n, squares = len(x), x * x
    r, x2y2, x3y = x.T @ x / n, squares.T @ squares / n, (squares * x).T @ x / n
    x4, e2 = np.diag(x2y2)[:, None], 1 - r**2
    x2e2 = x2y2 - 2 * r * x3y + r**2 * x4
    e4 = x4.T - 4 * r * x3y.T + 6 * r**2 * x2y2 - 4 * r**3 * x3y + r**4 * x4
    deviations = np.where(e2 > COLLINEAR, np.sqrt(((x4 - 1) * (e4 - e2**2)).clip(0)), 0.0)
    return divide_or_zero(e2 - x2e2, deviations).clip(0, 1 - EXACT_FIT)


def _critical_value(p: int) -> float:
    """Return what a chi-square on 4 degrees of freedom exceeds, for any pair of p columns, in 1 table of 1,000."""
    return float(2 * np.log(1_000 * p**2) + 6)
