"""Rows, numeric variables and categories that are placed on the components without having helped to make them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.contributions import squared_cosines
from truepca.analysis.row_values import column_of, labels_of, value_text
from truepca.analysis.sample_size import has_frequencies, observations_per_row
from truepca.analysis.used_rows import require_rows, scored_blocks
from truepca.base import Floats, InputError
from truepca.linalg.sparse import as_cells
from truepca.model.model import Model
from truepca.model.scoring import prepared_rows, score_after_steps
from truepca.printing import Printable
from truepca.tables.choices import keys
from truepca.tables.table import Block, Table

MOST_CATEGORIES = 1_000  # A column with more different values is an identifier or a measurement.
MISSING_CATEGORY = "(missing)"


@dataclass(frozen=True, eq=False, repr=False)
class Supplementary(Printable):
    """These are the places of supplementary elements. Each array has a column for each component, and may be empty."""

    components: tuple[str, ...]
    row_labels: tuple[str, ...]
    row_scores: Floats  # NaN for an incomplete row
    row_cos2: Floats
    variables: tuple[str, ...]
    correlations: Floats  # of each numeric variable with the scores, over the rows that have a value
    categories: tuple[tuple[str, str], ...]  # (column, category)
    category_sizes: tuple[int, ...]  # in observations
    category_scores: Floats  # the mean score of each category's rows
    v_tests: Floats  # that mean in standard errors, had the observations been picked at random
    factors: tuple[str, ...]  # the columns of categories
    eta2: Floats  # the fraction of each component's variance that lies between a column's categories


def supplementary(
    model: Model,
    *,
    rows: Table | None = None,
    columns: str | Sequence[str] | Mapping[str, Any] = (),
    categories: str | Sequence[str] = (),
) -> Supplementary:
    """Return the places of new rows and of other columns.

    `columns` names columns of the fitted table, or is a mapping or a frame with values of its own. Columns of text are
    read as categories, and so are those that `categories` names.
    """
    categories = keys(categories)
    given = _named_values(columns)
    given |= {name: None for name in categories if name not in given}
    if rows is None and not given:
        raise InputError("Give supplementary rows, or the names of supplementary columns.")

    factors: dict[str, _CategorySums] = {}
    numbers: dict[str, _CorrelationSums] = {}
    for key, given_values in given.items():
        name = str(key)
        values = column_of(model, name, given_values)
        if values.dtype == object or key in categories:
            factors[name] = _CategorySums(model, name, values)
        else:
            numbers[name] = _CorrelationSums(model, name, values)
    if given:
        axes = np.where(model.eigenvalues > 0, model.loadings, 0.0)
        for scored in scored_blocks(require_rows(model, "Supplementary columns need"), axes):
            for factor in factors.values():
                factor.add(*scored)
            for number in numbers.values():
                number.add(*scored)

    def stacked(parts: Iterable[Floats]) -> Floats:
        return np.vstack([np.empty((0, len(model.components))), *parts])

    placed = (
        [] if rows is None else [_scores_and_cos2(model, block, rows) for block in prepared_rows(model, rows).blocks()]
    )
    return Supplementary(
        components=model.components,
        row_labels=() if rows is None else labels_of(rows, range(rows.n_rows)),
        row_scores=stacked(scores for scores, _ in placed),
        row_cos2=stacked(cos2 for _, cos2 in placed),
        variables=tuple(numbers),
        correlations=stacked(number.correlations() for number in numbers.values()),
        categories=tuple((name, level) for name, factor in factors.items() for level in factor.levels),
        category_sizes=tuple(int(size) for factor in factors.values() for size in factor.sizes),
        category_scores=stacked(factor.mean_scores() for factor in factors.values()),
        v_tests=stacked(factor.v_tests(model.eigenvalues) for factor in factors.values()),
        factors=tuple(factors),
        eta2=stacked(factor.eta2() for factor in factors.values()),
    )


def _named_values(columns: Any) -> dict[Any, Any]:
    """Return the values of a mapping's or a frame's columns by name, with None for a column that is only named."""
    if isinstance(columns, Mapping):
        return dict(columns)
    if hasattr(columns, "columns"):
        return {name: columns[name] for name in getattr(columns, "column_names", columns.columns)}
    return dict.fromkeys(keys(columns))


def _scores_and_cos2(model: Model, block: Block, table: Table) -> tuple[Floats, Floats]:
    scores = score_after_steps(model, block, table)
    return scores, squared_cosines(model, model.preparation.standardize(as_cells(block.cells)[:, :]))


class _CorrelationSums:
    """These running sums give one numeric column's correlations with the scores."""

    def __init__(self, model: Model, name: str, values: Floats) -> None:
        self.present = ~np.isnan(values)
        known = values[self.present]
        if not known.size or known.min() == known.max():
            raise InputError(f"The supplementary column {name} does not vary, so it has no correlations.")
        self.x = np.where(self.present, (values - known.mean()) / np.ptp(known), 0)
        self.sums = np.zeros((6, len(model.components)))  # Σw times 1, x, x², t, t² and x·t, for the scores t

    def add(self, span: slice, scores: Floats, weights: Floats) -> None:
        x, w = self.x[span], np.where(self.present[span], weights, 0.0)
        self.sums += np.broadcast_arrays(w.sum(), w @ x, w @ x**2, w @ scores, w @ scores**2, w * x @ scores)

    def correlations(self) -> Floats:
        _, x, xx, t, tt, xt = divide_or_zero(self.sums, self.sums[0])
        return divide_or_zero(xt - x * t, np.sqrt(((xx - x**2) * (tt - t**2)).clip(0))).clip(-1, 1)


class _CategorySums:
    """These running sums place one column's categories. Rows with a gap form a category of their own."""

    def __init__(self, model: Model, name: str, values: NDArray[Any]) -> None:
        texts = [
            MISSING_CATEGORY if value is None or value != value else value_text(value) for value in values.tolist()
        ]
        self.levels = sorted(set(texts))
        if not 2 <= len(self.levels) <= MOST_CATEGORIES:
            raise InputError(
                f"The supplementary column {name} has {len(self.levels):,} different values, "
                f"and a column of categories needs from 2 to {MOST_CATEGORIES:,}."
            )
        code_of = {level: code for code, level in enumerate(self.levels)}
        self.codes = np.array([code_of[text] for text in texts])
        self.sizes = np.bincount(self.codes, observations_per_row(model))
        self.weights_are_frequencies = has_frequencies(model)
        self.weight, self.squared_weight = np.zeros((2, len(self.levels)))  # Σw and Σw² over each one's observations
        self.score_sums = np.zeros((len(self.levels), len(model.components)))
        self.score_squares = np.zeros(len(model.components))

    def add(self, span: slice, scores: Floats, weights: Floats) -> None:
        def by_category(terms: Floats) -> NDArray[Any]:
            return np.bincount(self.codes[span], terms, len(self.levels))

        self.weight += by_category(weights)
        # A frequency stands for so many observations of weight 1.
        self.squared_weight += by_category(weights if self.weights_are_frequencies else weights**2)
        self.score_sums += np.column_stack([by_category(column * weights) for column in scores.T])
        self.score_squares += weights @ scores**2

    def mean_scores(self) -> Floats:
        return divide_or_zero(self.score_sums, self.weight[:, None])

    def v_tests(self, eigenvalues: Floats) -> Floats:
        """Return the mean scores in standard errors. Without weights, a mean's variance is λ·(1/size − 1/n)."""
        weight, squared, total = self.weight, self.squared_weight, self.weight.sum()
        from_inside = divide_or_zero(squared * (total - weight) ** 2, (weight * total) ** 2)
        from_outside = (squared.sum() - squared) / total**2
        return divide_or_zero(self.mean_scores(), np.sqrt(np.outer(from_inside + from_outside, eigenvalues)))

    def eta2(self) -> Floats:
        return divide_or_zero(self.weight @ self.mean_scores() ** 2, self.score_squares)
