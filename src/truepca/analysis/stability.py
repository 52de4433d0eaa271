"""95% intervals for loadings, eigenvalues and proportions, by resampling rows or random groups of rows.

Each interval is the estimate, give or take Student's t times the resamples' root-mean-square distance from it.
Their percentiles would repeat the estimate's bias instead of allowing for it, and miss a loading near ±1.
"""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.common import remembered
from truepca.analysis.full_spectrum import checked_component_count
from truepca.analysis.random_draws import seeded_generator
from truepca.analysis.resampling import GroupSums, solved_width, sum_by_group
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.standard_errors import bootstrap_errors
from truepca.analysis.used_rows import require_rows
from truepca.base import Floats, InputError, Ints, Mask
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.result import Model
from truepca.printing import Printable

RESAMPLES = 200
FEWEST_ROWS = 4
FEWEST_GROUPS, MOST_GROUPS = 30, 200
USUAL_CELLS, MOST_CELLS = 1_500_000, 120_000_000  # of the groups' sums
APART = 2.45  # standard errors that the gap between two equal eigenvalues exceeds 5% of the time (Rayleigh's law)
UNBOUNDED = 2.0  # with a smaller gap, the interval for the angle between the two takes in every angle (Fieller)
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Printable):
    variables: tuple[str, ...]
    components: tuple[str, ...]
    loadings: Floats  # p × k
    lower: Floats
    upper: Floats
    eigenvalues: Floats  # k
    eigenvalue_lower: Floats
    eigenvalue_upper: Floats
    proportion: Floats  # k
    proportion_lower: Floats
    proportion_upper: Floats
    close_to: tuple[tuple[str, ...], ...]  # for each component, those that it cannot be told apart from
    resamples: int
    groups: int  # how many units were resampled: the rows themselves, or random groups of them


def stability(model: Model, n_components: int | None = None, *, resamples: int = RESAMPLES, seed: int = 0) -> Stability:
    k = len(model.eigenvalues) if n_components is None else checked_component_count(model, n_components)
    if not isinstance(resamples, Integral) or resamples < 20:
        raise InputError(f"resamples is {resamples!r}, but must be a whole number, at least 20.")
    require_rows(model, "Intervals come from resampling")
    return _of_all_rows(model, k, resamples, seed)


@remembered
def _of_all_rows(model: Model, k: int, resamples: int, seed: int) -> Stability:
    return intervals(model, k, None, resamples, seed)


def intervals(model: Model, k: int, sample: PreparedBlock | None, resamples: int, seed: int = 0) -> Stability:
    """For the first k components, from all of the model's rows, or from a random sample that stands in for them."""
    n = len(sample.z) if sample else model.n_used or 0
    rng, g = seeded_generator(seed), _group_count(model, k, n)
    dealt = iter(range(n))

    def assign(positions: Ints) -> Ints:
        return np.fromiter(dealt, np.intp, len(positions)) if g == n else rng.integers(g, size=len(positions))

    groups = sum_by_group(model, k, g, assign, sample)
    found = bootstrap_errors(model, k, groups, n, resamples, rng)
    unbounded = too_close(found.shares, found.gap, UNBOUNDED)
    shares, tied = found.shares[:k], _tied_shares(model, found.shares, unbounded)[:k]
    t = student(_dof(groups, found.axes[:, :k]))
    # Symmetric in the logarithm and the log odds, so that the ends stay positive, and a proportion below 1.
    down, up = _factors(found.eigenvalue, t, shares)
    eigenvalues = _holding(shares / down, shares * up, tied) * model.total_variance
    rest = (1 - shares).clip(0)
    down, up = _factors(found.proportion, t, shares * rest)
    proportions = _holding(shares / (shares + rest * down), shares / (shares + rest / up), tied)
    t = student(np.array(min(g, effective_rows(model)) - 1.0))
    loadings = _loading_interval(found.axes, t * found.loading, unbounded[:k])
    if model.varying.sum() > model.rank + 1:  # null components can then be any of many directions
        loadings[:, :, model.rank :] = [[[-1]], [[1]]]
    loadings *= model.varying[:, None]
    return Stability(
        variables=model.variables,
        components=model.components[:k],
        loadings=model.loadings[:, :k],
        lower=loadings[0],
        upper=loadings[1],
        eigenvalues=model.eigenvalues[:k],
        eigenvalue_lower=eigenvalues[0],
        eigenvalue_upper=eigenvalues[1],
        proportion=model.proportion[:k],
        proportion_lower=proportions[0],
        proportion_upper=proportions[1],
        close_to=close_names(too_close(found.shares, found.gap[:k])),
        resamples=resamples,
        groups=g,
    )


def _group_count(model: Model, k: int, n: int) -> int:
    """As many groups as help and fit in memory, or a refusal."""
    if (worth := round(effective_rows(model))) < FEWEST_ROWS:
        there = f"there are {n}" if model.n_effective is None else f"these weights make the table worth {worth}"
        raise InputError(f"Intervals need at least {FEWEST_ROWS} complete rows to resample, and {there}.")
    cells = len(model.variables) * solved_width(model, k)
    g = min(n, int(np.clip(USUAL_CELLS // cells, FEWEST_GROUPS, MOST_GROUPS)))
    if g * cells > MOST_CELLS:
        raise InputError(
            f"Intervals for {k:,} components of {len(model.variables):,} variables would take "
            f"{8e-9 * g * cells:.1f} GB. Ask for fewer with n_components (-k on the command line)."
        )
    return g


def too_close(eigenvalues: Floats, error: Floats, apart: float = APART) -> Mask:
    """Which of m components each of k cannot be told from, given the standard errors (k × m) of their log ratios."""
    logs = np.log(eigenvalues.clip(1e-300))
    k = len(error)
    close: Mask = np.abs(logs[:k, None] - logs) <= apart * error.clip(ROUNDING, 1)
    return close & ~np.eye(k, len(logs), dtype=bool)


def close_names(close: Mask) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(f"PC{j + 1}" for j in np.flatnonzero(row)) for row in close)


def student(dof: Floats) -> Floats:
    """Student's 97.5% point by its Cornish-Fisher series: within 1% from 2 degrees of freedom up."""
    return 1.959964 + 2.3723 / dof + 2.8225 / dof**2 + 2.5558 / dof**3 + 1.5895 / dof**4


def _dof(groups: GroupSums, loadings: Floats) -> Floats:
    """Satterthwaite's degrees of freedom for each eigenvalue: few when heavy tails let a few groups decide it."""
    squares = groups.along(loadings)
    parts = (divide_or_zero(squares, squares.sum(axis=0)) - (groups.weight / groups.weight.sum())[:, None]) ** 2
    g = len(parts)
    return divide_or_zero(2 * parts.mean(axis=0) ** 2 * g, parts.var(axis=0)).clip(2, g - 1)


def _loading_interval(axes: Floats, reach: Floats, close: Mask) -> Floats:
    """Widened to hold any turn toward a component that is too close: resamples, being aligned, understate that."""
    own, rivals = axes[:, : len(close)], axes**2 @ close.T
    size = np.abs(own)
    inner = np.where(close.any(axis=1), -np.sqrt(rivals), size)
    outward, inward = np.maximum(size + reach, np.sqrt(own**2 + rivals)), np.minimum(size - reach, inner)
    ends = np.sort([outward + ROUNDING, inward - ROUNDING] * np.copysign(1, own), axis=0)
    return ends.clip(-1, 1)


def _factors(error: Floats, t: Floats, unit: Floats) -> Floats:
    """How far to go down and up, as factors: t standard errors, and on the side away from the bias that bias too."""
    bias, spread = error
    reach = divide_or_zero(t * spread + np.maximum([bias, -bias], 0), unit)
    return 1 + ROUNDING + reach + reach**2 / 2  # about exp(reach), without exploding when that is huge


def _tied_shares(model: Model, shares: Floats, close: Mask) -> Floats:
    """What each would be if it equaled the others that it may equal: sampling pushes equal eigenvalues apart.

    The last ones may all be one level of noise, if they lie within the Marchenko-Pastur bounds around their average.
    """
    shares = shares[: model.varying.sum()]
    tied = (shares + close[: len(shares), : len(shares)] @ shares) / (1 + close.sum(axis=1)[: len(shares)])
    lengths = model.varying.sum() - np.arange(len(shares))
    levels = (1 - np.cumsum(shares) + shares).clip(0) / lengths
    reach = (np.sqrt(lengths) + 0.2) / np.sqrt(effective_rows(model))
    noise = (shares <= levels * (1 + reach) ** 2) & (shares[-1] >= levels * (1 - reach).clip(0) ** 2) & (shares > 1e-12)
    if noise.any():
        tied[noise.argmax() :] = levels[noise.argmax()]
    return np.asarray(tied)


def _holding(lower: Floats, upper: Floats, values: Floats) -> Floats:
    return np.array([np.minimum(lower, values), np.maximum(upper, values)])
