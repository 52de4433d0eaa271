"""How many components to keep, by five rules. Parallel analysis is the one recommended."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from truepca.analysis.array_math import leading_run
from truepca.analysis.full_spectrum import (
    MOST_EIGENVALUES,
    all_eigenvalues,
    checked_component_count,
    count_components,
    is_truncated,
    with_components,
)
from truepca.analysis.noise_levels import noise_levels
from truepca.base import Floats, InputError, Notice, count
from truepca.model.result import Model
from truepca.printing import Printable

MOST_HIDING = 32  # components to look behind when the first is noise
TIE = 1e-9  # rounding must not decide a comparison that is exactly even


@dataclass(frozen=True, eq=False, repr=False)
class Retention(Printable):
    """Each rule's number of components. A rule with no answer is None, and `notices` says why."""

    recommended: int | None  # the answer of parallel analysis
    parallel: int | None  # those larger than unrelated variables would give
    kaiser: int | None  # those larger than the average variable's variance
    broken_stick: int | None  # those larger than the pieces of a randomly broken total
    elbow: int | None  # those before the bend of the scree plot
    cumulative: int | None  # the fewest that reach `threshold`
    threshold: float
    eigenvalues: Floats
    noise: Floats  # the level that parallel analysis sets for each eigenvalue; empty without n
    method: str | None  # how those levels were found
    draws: int
    notices: tuple[Notice, ...]


def retention(model: Model, *, threshold: float = 0.8, seed: int = 0) -> Retention:
    if not isinstance(threshold, Real) or not 0 < threshold <= 1:
        raise InputError(f"threshold is {threshold!r}, but must be a fraction of the variance, such as 0.8.")
    eigenvalues = _enough_eigenvalues(model, seed)
    shares, m = eigenvalues / model.total_variance, count_components(model)
    stick = np.cumsum(1 / np.arange(m, 0, -1))[::-1] / m
    short = _decided(np.cumsum(shares) < threshold - TIE, m)
    rules = {
        "parallel": parallel_analysis(model, eigenvalues, seed),
        "kaiser": _decided(shares * model.varying.sum() > 1 + TIE, m),
        "broken_stick": _decided(shares > stick[: len(shares)] + TIE, m),
        "elbow": _elbow(shares) if len(shares) == m > 2 else None,
        "cumulative": None if short is None else min(short + 1, m),
    }
    yardstick = noise_levels(model, seed) if model.n_used else None
    return Retention(
        recommended=rules["parallel"],
        **rules,
        threshold=threshold,
        eigenvalues=eigenvalues,
        noise=yardstick.levels[: len(shares)] if yardstick else np.empty(0),
        method=yardstick.method if yardstick else None,
        draws=yardstick.draws if yardstick else 0,
        notices=tuple(_gaps(model, len(shares))),
    )


def components_to_keep(model: Model, n_components: int | None = None) -> int:
    """The number of components to work with: the one given, or a truncated fit's own, or the one recommended."""
    if n_components is not None:
        return checked_component_count(model, n_components)
    if is_truncated(model):
        return min(len(model.eigenvalues), model.rank)
    found = retention(model)
    return max((found.kaiser if found.recommended is None else found.recommended) or 0, 1)


def parallel_analysis(model: Model, eigenvalues: Floats, seed: int = 0) -> int | None:
    """The answer of parallel analysis, or None if n is unknown or these leading eigenvalues do not settle it."""
    if model.n_used is None:
        return None
    yardstick, known = noise_levels(model, seed), len(eigenvalues)
    passed = eigenvalues > yardstick.levels[:known]
    if not passed[0] and not model.scale:
        # An unrelated variable in large units can come first and hide real components behind it.
        far = np.flatnonzero((eigenvalues > yardstick.far[:known])[:MOST_HIDING])
        if not far.size:
            return 0 if known >= min(count_components(model), MOST_HIDING) else None
        passed[: far[0] + 1] = True
    return _decided(passed, count_components(model))


def _decided(passed: object, m: int) -> int | None:
    """The length of the run of passes, unless it lasts to the end of a spectrum that goes on."""
    run = leading_run(passed)
    return None if run == np.size(np.asarray(passed)) < m else run


def _enough_eigenvalues(model: Model, seed: int) -> Floats:
    """All of them or, for a very large table, enough for parallel analysis to end."""
    eigenvalues = all_eigenvalues(model)
    while model.rows and parallel_analysis(model, eigenvalues, seed) is None and len(eigenvalues) < MOST_EIGENVALUES:
        eigenvalues = with_components(model, max(2 * len(eigenvalues), MOST_HIDING)).eigenvalues
    return eigenvalues


def _elbow(shares: Floats) -> int:
    """The components before the point that lies farthest below the line from the first eigenvalue to the last."""
    sag = np.linspace(shares[0], shares[-1], len(shares)) - shares
    return int(np.argmax(sag > sag.max() - TIE))


def _gaps(model: Model, known: int) -> list[Notice]:
    found = []
    if model.n_used is None:
        found.append(Notice("no-n", "Parallel analysis needs the number of rows behind the matrix: give n (--n)."))
    if known < count_components(model):
        found.append(
            Notice(
                "partial-spectrum",
                f"Only {known:,} of the {count(count_components(model), 'eigenvalue')} are known, "
                "so a rule that needs the others "
                "has no answer. Fit the table with more components to get one.",
            )
        )
    elif known < 3:
        found.append(Notice("no-elbow", "A scree plot of fewer than three eigenvalues has no elbow."))
    return found


kept = components_to_keep  # old name
