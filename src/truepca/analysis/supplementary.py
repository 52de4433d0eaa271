"""Rows, numeric variables and categories that are placed on the components without having helped to make them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.contributions import cosines
from truepca.analysis.row_values import column_of, labels_of
from truepca.analysis.used_rows import require_rows, scored_blocks
from truepca.base import Floats, InputError
from truepca.linalg.sparse import as_cells
from truepca.model.result import Model
from truepca.model.scoring import filled, prepare, score_block
from truepca.printing import Printable
from truepca.tables.choices import keys
from truepca.tables.table import Block, Table

MOST_CATEGORIES = 1_000
MISSING_CATEGORY = "(missing)"


@dataclass(frozen=True, eq=False, repr=False)
class Supplementary(Printable):
    """Every array has a column for each component, and no rows if nothing of its kind was given."""

    components: tuple[str, ...]
    row_labels: tuple[str, ...]
    row_scores: Floats  # NaN for an incomplete row
    row_cos2: Floats
    variables: tuple[str, ...]
    correlations: Floats  # of each numeric variable with the scores, over the rows that have a value
    categories: tuple[tuple[str, str], ...]  # (column, category)
    category_sizes: tuple[int, ...]
    category_scores: Floats  # the mean score of each category's rows
    v_tests: Floats  # that mean in standard errors, had the rows been picked at random
    factors: tuple[str, ...]  # the columns of categories
    eta2: Floats  # the fraction of each component's variance that lies between a column's categories


def supplementary(
    model: Model,
    *,
    rows: Table | None = None,
    columns: str | Sequence[str] | Mapping[str, Any] = (),
    categories: str | Sequence[str] = (),
) -> Supplementary:
    """`columns` names columns of the fitted table, or maps names to values. Text and `categories` are grouped."""
    categories = keys(categories)
    given = dict(columns) if isinstance(columns, Mapping) else dict.fromkeys(keys(columns))
    given |= {name: None for name in categories if name not in given}
    if rows is None and not given:
        raise InputError("Give supplementary rows, or the names of supplementary columns.")
    values = {str(name): column_of(model, str(name), column) for name, column in given.items()}
    factors = {name: _Factor(name, x) for name, x in values.items() if x.dtype == object or name in categories}
    numbers = {name: _Number(name, x) for name, x in values.items() if name not in factors}
    running: list[_Factor | _Number] = [*factors.values(), *numbers.values()]

    axes = model.loadings * (model.eigenvalues > 0)
    for run in scored_blocks(require_rows(model, "Supplementary columns need"), axes) if values else ():
        for column in running:
            column.add(*run)

    def stacked(parts: list[Floats]) -> Floats:
        return np.vstack([np.empty((0, len(model.components))), *parts])

    placed = [_placed(model, block, rows) for block in rows.blocks()] if rows else []
    return Supplementary(
        components=model.components,
        row_labels=labels_of(rows, range(rows.n_rows)) if rows else (),
        row_scores=stacked([scores for scores, _ in placed]),
        row_cos2=stacked([cos2 for _, cos2 in placed]),
        variables=tuple(numbers),
        correlations=stacked([number.correlations() for number in numbers.values()]),
        categories=tuple((name, level) for name, factor in factors.items() for level in factor.levels),
        category_sizes=tuple(size for factor in factors.values() for size in np.bincount(factor.codes).tolist()),
        category_scores=stacked([factor.means() for factor in factors.values()]),
        v_tests=stacked([factor.v_tests(model.eigenvalues) for factor in factors.values()]),
        factors=tuple(factors),
        eta2=stacked([factor.eta2() for factor in factors.values()]),
    )


def _placed(model: Model, block: Block, table: Table) -> tuple[Floats, Floats]:
    scores = score_block(model, block, None if table.remote else table)
    return scores, cosines(model, prepare(model, as_cells(filled(model, block).cells)[:, :]))


class _Number:
    """Running sums for one numeric column's correlations with the scores."""

    def __init__(self, name: str, values: Floats) -> None:
        self.present = ~np.isnan(values)
        known = values[self.present]
        if not known.size or known.min() == known.max():
            raise InputError(f"The supplementary column {name} does not vary, so it has no correlations.")
        self.x = np.where(self.present, (values - known.mean()) / np.ptp(known), 0)
        self.sums: Any = 0.0

    def add(self, span: slice, scores: Floats, weights: Floats) -> None:
        x, w = self.x[span], weights * self.present[span]
        self.sums += np.array(np.broadcast_arrays(w.sum(), w @ x, w @ x**2, w @ scores, w @ scores**2, w * x @ scores))

    def correlations(self) -> Floats:
        _, x, xx, t, tt, xt = divide_or_zero(self.sums, self.sums[0])
        return divide_or_zero(xt - x * t, np.sqrt(((xx - x**2) * (tt - t**2)).clip(0))).clip(-1, 1)


class _Factor:
    """Running sums for one column of categories. Rows with a gap form a category of their own."""

    def __init__(self, name: str, values: NDArray[Any]) -> None:
        texts = [_text(value) for value in values.tolist()]
        self.levels = sorted(set(texts))
        if not 2 <= len(self.levels) <= MOST_CATEGORIES:
            raise InputError(
                f"The supplementary column {name} has {len(self.levels):,} different values, "
                f"and a column of categories needs from 2 to {MOST_CATEGORIES:,}."
            )
        code = {level: i for i, level in enumerate(self.levels)}
        self.codes = np.array([code[text] for text in texts])
        self.sums: Any = 0.0  # categories × (Σw, Σw², Σw·score ...)
        self.squares: Any = 0.0

    def add(self, span: slice, scores: Floats, weights: Floats) -> None:
        terms = [weights, weights**2, *(scores.T * weights)]
        self.sums += np.array([np.bincount(self.codes[span], term, len(self.levels)) for term in terms]).T
        self.squares += weights @ scores**2

    def means(self) -> Floats:
        return divide_or_zero(self.sums[:, 2:], self.sums[:, :1])

    def v_tests(self, eigenvalues: Floats) -> Floats:
        """Without weights, the variance of a category's mean is λ·(1/size − 1/n)."""
        weight, square = self.sums[:, :2].T
        total = weight.sum()
        spread = (
            divide_or_zero(square * (total - weight) ** 2, (weight * total) ** 2) + (square.sum() - square) / total**2
        )
        return divide_or_zero(self.means(), np.sqrt(np.outer(spread, eigenvalues)))

    def eta2(self) -> Floats:
        return divide_or_zero(self.sums[:, 0] @ self.means() ** 2, self.squares)


def _text(value: object) -> str:
    if isinstance(value, float):
        return MISSING_CATEGORY if np.isnan(value) else f"{value:.15g}"
    return MISSING_CATEGORY if value is None else str(value)


GAP = MISSING_CATEGORY  # old name
