"""How many components to keep, by five rules. Parallel analysis is the one recommended."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from truepca.advice import option
from truepca.analysis.full_spectrum import (
    MOST_EIGENVALUES,
    all_eigenvalues,
    checked_component_count,
    count_components,
    count_with_variance,
    is_truncated,
    with_components,
)
from truepca.analysis.noise_levels import NoiseLevels, NoiseMethod, noise_levels
from truepca.base import Floats, InputError, Mask, Notice, UnavailableError, count
from truepca.model.model import Model
from truepca.printing import Printable

MOST_HIDING = 32  # When the first component is noise, a real one is sought among this many.
FEWEST_FOR_ELBOW = 3  # Two points always lie on a line.
TIE = 1e-9  # Rounding must not decide a comparison that is exactly even.


@dataclass(frozen=True, eq=False, repr=False)
class Retention(Printable):
    """A retention gives each rule's number of components. A rule with no answer is None, and `notices` says why."""

    recommended: int | None  # the answer of parallel analysis
    parallel: int | None  # those larger than unrelated variables would give
    kaiser: int | None  # those larger than the average variable's variance
    broken_stick: int | None  # those larger than the pieces of a randomly broken total
    elbow: int | None  # those before the bend of the scree plot
    cumulative: int | None  # the fewest that reach `threshold`
    threshold: float
    eigenvalues: Floats
    noise: Floats  # the level that parallel analysis sets for each eigenvalue; empty if it does not apply
    method: NoiseMethod | None  # how those levels were found
    draws: int
    notices: tuple[Notice, ...]


def retention(model: Model, *, threshold: float = 0.8, seed: int = 0) -> Retention:
    """Return every rule's answer. `threshold` is the share of the variance for the cumulative rule."""
    if not isinstance(threshold, Real) or not 0 < threshold <= 1:
        raise InputError(f"threshold is {threshold!r}, but must be a fraction of the variance, such as 0.8.")
    noise, notices = _noise_or_reason(model, seed)
    eigenvalues = all_eigenvalues(model) if noise is None else _eigenvalues_to_decide(model, noise)
    shares, known, m = eigenvalues / model.total_variance, len(eigenvalues), count_components(model)
    parallel = None if noise is None else _count_above_noise(model, eigenvalues, noise)
    broken_stick = np.cumsum(1 / np.arange(m, 0, -1))[::-1] / m
    short_of_threshold = _count_leading(np.cumsum(shares) < threshold - TIE, m)
    return Retention(
        recommended=parallel,
        parallel=parallel,
        kaiser=_count_leading(shares * model.varying.sum() > 1 + TIE, m),
        broken_stick=_count_leading(shares > broken_stick[:known] + TIE, m),
        elbow=_elbow(shares) if known == m and m >= FEWEST_FOR_ELBOW else None,
        cumulative=None if short_of_threshold is None else min(short_of_threshold + 1, m),
        threshold=threshold,
        eigenvalues=eigenvalues,
        noise=np.empty(0) if noise is None else noise.levels[:known],
        method=None if noise is None else noise.method,
        draws=0 if noise is None else noise.draws,
        notices=(*notices, *_spectrum_notices(known, m)),
    )


def components_to_keep(model: Model, n_components: int | None = None) -> int:
    """Return the number of components to work with: the one given, or a truncated fit's own, or the one recommended."""
    if n_components is not None:
        return checked_component_count(model, n_components)
    if is_truncated(model):
        return count_with_variance(model)
    rules = retention(model)
    advised = rules.kaiser if rules.recommended is None else rules.recommended
    return advised or 1


def quick_recommendation(model: Model) -> int | None:
    """Return the recommended number if the fit's own eigenvalues settle it, and otherwise None."""
    noise, _ = _noise_or_reason(model, seed=0)
    return None if noise is None else _count_above_noise(model, model.eigenvalues, noise)


def _noise_or_reason(model: Model, seed: int) -> tuple[NoiseLevels | None, list[Notice]]:
    """Return the levels of parallel analysis, or else a notice that says why it does not apply."""
    if model.n_used is None:
        message = f"Parallel analysis needs the number of rows behind the matrix. Give it with {option('n')}."
        return None, [Notice("no-n", message)]
    try:
        return noise_levels(model, seed), []
    except UnavailableError as reason:
        return None, [Notice("no-parallel-analysis", str(reason))]


def _count_above_noise(model: Model, eigenvalues: Floats, noise: NoiseLevels) -> int | None:
    """Return the answer of Horn's parallel analysis, or None if these leading eigenvalues do not settle it."""
    known, m = len(eigenvalues), count_components(model)
    passed = eigenvalues > noise.levels[:known]
    if not passed[0] and not model.preparation.scaling.standardizes:
        # An unrelated variable in large units can come first and hide real components behind it.
        hidden = np.flatnonzero((eigenvalues > noise.far[:known])[:MOST_HIDING])
        if not hidden.size:
            return 0 if known >= min(m, MOST_HIDING) else None
        passed[: hidden[0] + 1] = True
    return _count_leading(passed, m)


def _count_leading(passed: Mask, m: int) -> int | None:
    """Return how many pass before the first that fails, or None if all pass and the rest of the m are unknown."""
    if not passed.all():
        return int(passed.argmin())
    return len(passed) if len(passed) >= m else None


def _eigenvalues_to_decide(model: Model, noise: NoiseLevels) -> Floats:
    """Return all the eigenvalues or, for a very large table, enough for parallel analysis to end."""
    eigenvalues = all_eigenvalues(model)
    while model.rows and len(eigenvalues) < MOST_EIGENVALUES and _count_above_noise(model, eigenvalues, noise) is None:
        eigenvalues = with_components(model, max(2 * len(eigenvalues), MOST_HIDING)).eigenvalues
    return eigenvalues


def _elbow(shares: Floats) -> int:
    """Return the number of components before the one farthest below the line from the first to the last."""
    sag = np.linspace(shares[0], shares[-1], len(shares)) - shares
    return int(np.argmax(sag > sag.max() - TIE))


def _spectrum_notices(known: int, m: int) -> list[Notice]:
    if known < m:
        message = (
            f"Only {known:,} of the {count(m, 'eigenvalue')} are known, so a rule that needs the others has no answer. "
            f"To get one, fit the table with {option('n_components', m)}."
        )
        return [Notice("partial-spectrum", message)]
    if known < FEWEST_FOR_ELBOW:
        return [Notice("no-elbow", "A scree plot of fewer than three eigenvalues has no elbow.")]
    return []
