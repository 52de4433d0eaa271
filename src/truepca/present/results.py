"""The layout of each kind of result, chosen by its type."""

from collections.abc import Callable, Sequence
from functools import singledispatch

import numpy as np

from truepca.analysis.adequacy import Adequacy
from truepca.analysis.contributions import Quality
from truepca.analysis.outliers import Outliers
from truepca.analysis.overview import Overview
from truepca.analysis.regression import Regression
from truepca.analysis.retention import Retention
from truepca.analysis.rotation import Rotation
from truepca.analysis.scaling import Scaling
from truepca.analysis.stability import Stability
from truepca.analysis.supplementary import Supplementary
from truepca.auditing.outcome import Outcome
from truepca.base import Floats, InputError, count, listing
from truepca.present import summary
from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Part, matrix, notices
from truepca.present.number_formats import DASH, fixed, percent, significant

MOST_COLUMNS, MOST_ROWS, MOST_COMPONENTS = 6, 30, 12
KMO_WORDS = ((0.8, "good"), (0.7, "fair"), (0.6, "mediocre"), (0.5, "poor"), (0.0, "too low"))


@singledispatch
def document(result: object) -> list[Part]:
    """Return the parts of the screen that shows a result."""
    raise InputError(
        f"A {type(result).__name__} is not the result of one of a fit's methods, such as rotate() or regress()."
    )


@document.register
def _audit(outcome: Outcome) -> list[Part]:
    from truepca.present import audit  # It loads every rule of the audit.

    return list(audit.document(outcome))


@document.register
def _overview(found: Overview) -> list[Part]:
    return [*summary.overview_reading(found), *notices(found.notices)]


@document.register
def _retention(found: Retention) -> list[Part]:
    rules = [
        ("Parallel analysis (recommended)", "larger than in noise", found.parallel),
        ("Kaiser", "above the average variance", found.kaiser),
        ("Broken stick", "above a random split", found.broken_stick),
        ("Elbow", "before the scree's bend", found.elbow),
        ("Cumulative", f"reaching {100 * found.threshold:.4g}%", found.cumulative),
    ]
    answers = [[rule, meaning, DASH if k is None else f"{k:,}"] for rule, meaning, k in rules]
    parts: list[Part] = [
        Heading("How many components to keep"),
        Grid(["Rule", "Components", "Keep"], answers, labels=2),
    ]
    if found.method:
        shown = min((found.parallel or 0) + 3, MOST_COMPONENTS)
        pairs = enumerate(zip(found.eigenvalues[:shown], found.noise, strict=False), 1)
        source = f"{found.draws:,} draws by {found.method}" if found.draws else "random matrix theory"
        rows = [[f"PC{j}", significant(value), significant(level)] for j, (value, level) in pairs]
        parts.append(Grid(["", "Eigenvalue", "Noise"], rows, f"Noise levels from {source}."))
    return [*parts, *notices(found.notices)]


@document.register
def _stability(found: Stability) -> list[Part]:
    sizes = [
        [
            name,
            significant(found.eigenvalues[j]),
            f"{significant(found.eigenvalue_lower[j])} to {significant(found.eigenvalue_upper[j])}",
            percent(found.proportion[j]),
            f"{percent(found.proportion_lower[j])} to {percent(found.proportion_upper[j])}",
        ]
        for j, name in enumerate(found.components[:MOST_COMPONENTS])
    ]
    k = min(len(found.components), 3)
    ends = np.dstack([found.loadings[:, :k], found.lower[:, :k], found.upper[:, :k]])
    cells = [
        [found.variables[i], *(f"{value:z.2f} ({low:z5.2f}, {high:z5.2f})" for value, low, high in ends[i])]
        for i in _strongest(found.loadings[:, :k])
    ]
    close = [
        f"{name} is too close to {listing(others, 3)} to tell apart with confidence."
        for name, others in zip(found.components[:k], found.close_to, strict=False)
        if others
    ]
    return [
        Heading(f"95% intervals, from {found.resamples:,} resamples"),
        Grid(["", "Eigenvalue", "Interval", "Proportion", "Interval"], sizes),
        Grid(["Loadings", *found.components[:k]], cells, _cut(found.loadings, len(cells), k)),
        *([Items(close)] if close else []),
    ]


@document.register
def _adequacy(found: Adequacy) -> list[Part]:
    facts = []
    if found.kmo is not None:
        word = next(word for least, word in KMO_WORDS if round(found.kmo, 3) >= least)
        facts.append(("KMO", f"{found.kmo:.3f}, {word}: how much of the correlation is shared beyond pairs"))
    if found.bartlett_p is not None:
        p = "p < 0.001" if found.bartlett_p < 0.001 else f"p = {found.bartlett_p:.3f}"
        verdict = "the variables are correlated" if found.bartlett_p < 0.05 else "no evidence of any correlation"
        facts.append(("Bartlett", f"χ² = {found.bartlett_chi2:,.1f} on {found.bartlett_df:,} df, {p}: {verdict}"))
    parts: list[Part] = [Heading("Sampling adequacy"), Facts(facts)] if facts else [Heading("Sampling adequacy")]
    if found.kmo_per_variable is not None:
        order = np.argsort(found.kmo_per_variable, kind="stable")
        parts.append(matrix(found.kmo_per_variable[order, None], [found.variables[i] for i in order], ["KMO"]))
    return [*parts, *notices(found.notices)]


@document.register
def _outliers(found: Outliers) -> list[Part]:
    q = "Q is 0, as no variance is left" if found.q_limit is None else f"Q {significant(found.q_limit)}"
    flagged = len(found.flagged)
    parts: list[Part] = [
        Heading(f"Outliers, with {count(found.n_components, 'component')}"),
        Facts(
            [
                ("Flagged", f"{flagged:,} of {count(len(found.t2), 'row')}"),
                ("Limits", f"T² {significant(found.t2_limit)}, {q}; 19 in 20 clean normal tables flag nothing"),
            ]
        ),
    ]
    rows = [
        [
            row.label,
            ", ".join(f"{name} {by:+.1f}" for name, by in zip(row.variables, row.deviations, strict=True)),
            significant(row.t2),
            significant(row.q),
        ]
        for row in found.unusual
    ]
    if rows:
        note = "Each variable is given in standard deviations from what the row's other values suggest."
        note += f" These are the worst {len(rows)}." if flagged > len(rows) else ""
        parts.append(Grid(["Row", "Unusual in", "T²", "Q"], rows, note, labels=2))
    return [*parts, *notices(found.notices)]


@document.register
def _scaling(found: Scaling) -> list[Part]:
    order = np.argsort(-found.share, kind="stable")[:MOST_ROWS]
    rows = [
        [
            found.variables[i],
            percent(found.share[i]),
            fixed(found.loadings[i, 0]),
            fixed(found.correlation_loadings[i, 0]),
        ]
        for i in order
    ]
    names = [f"PC{j + 1}" for j in range(len(found.proportion))]
    sides = zip(names, found.proportion, found.correlation_proportion, found.agreement, strict=True)
    return [
        Heading("What scaling would change"),
        Paragraph(found.message),
        Grid(["", "Share of variance", "PC1 now", "PC1 if scaled"], rows, _cut(found.share[:, None], len(rows), 1)),
        Grid(
            ["", "Proportion now", "If scaled", "Scores' correlation"],
            [[name, percent(now), percent(scaled), fixed(r)] for name, now, scaled, r in sides],
        ),
    ]


@document.register
def _quality(found: Quality) -> list[Part]:
    names, components = found.variables, found.components
    parts = [
        *_table("Variables: correlations with the components", found.correlations, names, components),
        *_table("Variables: contributions", found.contributions, names, components, percent),
        *_table("Variables: cos²", found.cos2, names, components),
    ]
    if found.row_labels and found.row_contributions is not None and found.row_cos2 is not None:
        parts += _table("Rows: contributions", found.row_contributions, found.row_labels, components, percent, "row")
        parts += _table("Rows: cos²", found.row_cos2, found.row_labels, components, noun="row")
    return parts


@document.register
def _supplementary(found: Supplementary) -> list[Part]:
    components, levels = found.components, [f"{column} = {level}" for column, level in found.categories]
    return [
        *_table("Supplementary rows: scores", found.row_scores, found.row_labels, components, significant, "row"),
        *_table("Supplementary rows: cos²", found.row_cos2, found.row_labels, components, noun="row"),
        *_table("Supplementary variables: correlations", found.correlations, found.variables, components),
        *_table("Categories: mean scores", found.category_scores, levels, components, significant, "group"),
        *_table(
            "Categories: v-tests (beyond ±2 is unlikely by chance)", found.v_tests, levels, components, noun="group"
        ),
        *_table("Categories: share of each component's variance (η²)", found.eta2, found.factors, components),
    ]


@document.register
def _rotation(found: Rotation) -> list[Part]:
    oblique, names = found.method != "varimax", found.components
    title = f"Rotated components ({found.method}): {'pattern matrix' if oblique else 'scaled loadings'}"
    style = fixed if 0.1 < np.abs(found.scaled_loadings).max() < 100 else significant
    parts = _table(title, found.scaled_loadings, found.variables, names, style, columns=MOST_COMPONENTS)
    shown = slice(MOST_COMPONENTS)
    shares = [
        ["Variance", *map(significant, found.variance[shown])],
        ["Proportion", *map(percent, found.proportion[shown])],
    ]
    note = "Rotated components are not principal components: they share out the same variance differently."
    parts.append(Grid(["", *names[shown]], shares, note))
    if oblique:
        parts += _table("Correlations between them", found.correlations, names, names, columns=MOST_COMPONENTS)
    return parts


@document.register
def _regression(found: Regression) -> list[Part]:
    k, errors = found.n_components, found.cv_rmse
    chosen = "as asked" if errors is None else "by cross-validation, with the PCA refitted in each fold"
    facts = [("Components", f"{k:,}, {chosen}"), ("Fit", f"R² {found.r2:.3f} on {count(found.n_used, 'row')}")]
    if errors is not None:
        facts.append(
            ("Error", f"{significant(errors[k])} on held-out rows (RMS); {significant(errors[0])} by the mean")
        )
    m = len(found.outcome_share)
    shown = sorted({*range(min(m, MOST_COMPONENTS - 2)), *np.argsort(-found.outcome_share)[:2].tolist()})
    rows: list[list[str | Bar]] = [
        [f"PC{j + 1}", percent(found.proportion[j]), percent(found.outcome_share[j]), Bar(found.outcome_share[j])]
        for j in shown
    ]
    terms = np.append(found.intercept, found.coefficients)[:, None]
    return [
        Heading(f"Regression of {found.target} on the components"),
        Facts(facts),
        Grid(["", "Of the variance", "Of the outcome", ""], rows, f"Showing {len(rows)} of {m:,}." * (len(rows) < m)),
        matrix(terms, ["(intercept)", *found.variables], ["Coefficient"], style=significant),
        *notices(found.notices),
    ]


def _table(
    title: str,
    values: Floats,
    names: Sequence[str],
    components: Sequence[str],
    style: Callable[[float], str] = fixed,
    noun: str = "variable",
    columns: int = MOST_COLUMNS,
) -> list[Part]:
    """A heading and the strongest rows of a table's first columns; nothing for an empty table."""
    if not len(values):
        return []
    rows = [[names[i], *map(style, values[i, :columns])] for i in _strongest(values[:, :columns])]
    return [Heading(title), Grid(["", *components[:columns]], rows, _cut(values, len(rows), columns, noun))]


def _strongest(values: Floats) -> list[int]:
    from truepca.present.geometry.variables import strongest

    return list(range(len(values))) if len(values) <= MOST_ROWS else sorted(strongest(values, MOST_ROWS).tolist())


def _cut(values: Floats, rows: int, columns: int, noun: str = "variable") -> str:
    cuts = [f"the {rows} strongest of {count(len(values), noun)}"] * (rows < len(values))
    cuts += [f"{columns} of {count(values.shape[1], 'component')}"] * (columns < values.shape[1])
    return f"Showing {' and '.join(cuts)}." if cuts else ""
