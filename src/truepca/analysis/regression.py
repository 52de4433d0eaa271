"""Regression of an outcome on the leading components, and what each component has to do with that outcome."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepca.analysis.cross_validation import cross_validate
from truepca.analysis.full_spectrum import checked_component_count, with_components
from truepca.analysis.least_squares import nested_fits, sums
from truepca.analysis.row_values import column_of
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.used_rows import require_rows, scored_blocks
from truepca.base import Floats, InputError, Notice, count
from truepca.model.result import Model
from truepca.model.scoring import transform
from truepca.printing import Printable
from truepca.tables.table import Table

FEWEST_ROWS = 4
MOST_EXAMINED, MOST_LOADINGS = 100, 5_000_000  # how far past a truncated fit to look for components that matter
SMALL = 0.1  # of the variance
MATTERS = 0.1  # of the outcome's variance


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Printable):
    target: str
    variables: tuple[str, ...]
    n_components: int
    coefficients: Floats  # p, in the variables' own units
    intercept: float
    r2: float
    n_used: int  # complete rows that have an outcome
    proportion: Floats  # each component's share of the variables' variance, past a truncated fit too
    outcome_share: Floats  # and of the outcome's variance
    cv_rmse: Floats | None  # with 0, 1, 2, ... components; None when the number was given
    notices: tuple[Notice, ...]
    _model: Model = field(repr=False)
    _on_scores: Floats = field(repr=False)  # the intercept, then a slope for each component used


def regress(model: Model, y: Any, n_components: int | None = None, *, seed: int = 0) -> Regression:
    """`y` names a column of the table that is not among its variables, or gives a value for each row."""
    rows = require_rows(model, "Regression needs")
    target = y if isinstance(y, str) else str(getattr(y, "name", None) or "y")
    outcome = _outcome(model, target, None if isinstance(y, str) else y)
    n = int(np.count_nonzero(~np.isnan(outcome)))
    center, unit = float(np.nanmean(outcome)), float(np.nanmax(outcome) - np.nanmin(outcome))
    outcome = (outcome - center) / unit

    if n_components is None:
        k, errors = cross_validate(model, rows, outcome, min(len(model.eigenvalues), model.rank, n - 2), seed)
    elif (k := checked_component_count(model, n_components)) >= n:
        raise InputError(f"{count(k, 'component')} need more than the {count(n, 'row')} that have a value of {target}.")

    examined = with_components(model, min(MOST_EXAMINED, MOST_LOADINGS // len(model.variables)))
    m = min(len(examined.eigenvalues), examined.rank, n - 1)
    axes = np.hstack([model.loadings, examined.loadings[:, len(model.eigenvalues) :]])[:, :m]
    products = np.zeros((m + 2, m + 2))
    for span, scores, weights in scored_blocks(rows, axes):
        products += sums(outcome[span], scores, weights)
    fits, explained = nested_fits(products)
    shares = explained / (products[0, 0] - products[0, 1] ** 2 / products[1, 1])
    on_scores = fits[: k + 1, k] * unit
    on_scores[0] += center
    coefficients = axes[:, :k] @ on_scores[1:] / model.unit
    worth = effective_rows(model) * n / len(outcome)
    return Regression(
        target=target,
        variables=model.variables,
        n_components=k,
        coefficients=coefficients,
        intercept=float(on_scores[0] - rows.moments.mean @ coefficients),
        r2=min(float(shares[:k].sum()), 1.0),
        n_used=n,
        proportion=examined.proportion[:m],
        outcome_share=shares,
        cv_rmse=errors * unit if n_components is None else None,
        notices=(*_about_rows(target, len(outcome) - n, k), *_small_but_relevant(examined, shares, k, worth, target)),
        _model=model,
        _on_scores=on_scores,
    )


def predict(regression: Regression, table: Table) -> Floats:
    """The outcome of new rows; NaN for an incomplete one. Going by the scores keeps the digits of large offsets."""
    slopes = np.zeros(len(regression._model.eigenvalues))
    slopes[: regression.n_components] = regression._on_scores[1:]
    return np.asarray(transform(regression._model, table) @ slopes + regression._on_scores[0])


def _outcome(model: Model, target: str, values: Any) -> Floats:
    if values is None and target in model.variables:
        raise InputError(
            f"{target} is one of the variables of this PCA, so it would predict itself. "
            f"Fit again with exclude=[{target!r}]."
        )
    outcome = column_of(model, target, values)
    if outcome.dtype == object:
        text = next(value for value in outcome if value is not None)
        raise InputError(f"The outcome {target} must be numbers, but holds values such as {text!r}.")
    known = outcome[~np.isnan(outcome)]
    if len(known) < FEWEST_ROWS:
        raise InputError(
            f"Regression needs {FEWEST_ROWS} complete rows with a value of {target}, and has {len(known)}."
        )
    if known.min() == known.max():
        raise InputError(f"The outcome {target} is {known[0]:g} in every row, so there is nothing to predict.")
    return outcome


def _about_rows(target: str, missing: int, k: int) -> list[Notice]:
    found = []
    if missing:
        message = f"{target} is missing in {count(missing, 'row')}, used for the PCA but not for the regression."
        found.append(Notice("missing-outcome", message))
    if not k:
        message = f"No number of components clearly predicts {target} better than its mean, so every coefficient is 0."
        found.append(Notice("no-prediction", message))
    return found


def _small_but_relevant(model: Model, shares: Floats, k: int, n: float, target: str) -> list[Notice]:
    """The component that explains most of the outcome, among those that a rule of variance would discard."""
    m = len(shares)
    proportion = model.proportion[:m]
    small = (proportion < min(SMALL, 1 / model.varying.sum())) | (proportion < SMALL) & (np.arange(m) >= k)
    small[0] = False
    # A likelihood ratio against the outcome's variance left by the components that are not small, at 1% over all.
    left = np.maximum(1 - shares[~small].sum() - shares, 1e-12)
    clear = (n - (~small).sum() - 2.5) * np.log1p(shares / left) > 2 * np.log(100 * m) - 2
    candidates = shares * (small & clear & (shares >= MATTERS))
    if not candidates.any():
        return []
    j = int(candidates.argmax())
    advice = "Choosing components by their variance would lose it."
    if j >= k:
        advice = f"This regression leaves it out: use at least {j + 1} components, or leave their number unset."
    message = f"PC{j + 1} holds only {proportion[j]:.2%} of the variance, but {shares[j]:.0%} of {target}'s. {advice}"
    return [Notice("small-component-matters", message)]
