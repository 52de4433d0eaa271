"""The tables of a fit's report."""

from functools import partial

import numpy as np

from truepca.analysis.contributions import contributions, correlations
from truepca.base import count
from truepca.model.model import Model
from truepca.present import summary
from truepca.present.document import Grid, Heading, Part, cut_grid
from truepca.present.geometry.variable_choice import discussed_components, strongest
from truepca.present.number_formats import fixed, percent
from truepca.present.report.fit_results import FitResults
from truepca.present.results import document

MOST_VARIANCES = 24
MOST_VARIABLES, MOST_COLUMNS = 60, 13  # So much fits a printed page.
MOST_DESCRIPTIONS = 1_000
# Among more variables than these, the numbers are so small that they need a further decimal.
MANY_FOR_LOADINGS, MANY_FOR_CONTRIBUTIONS = 1_000, 100


def page_tables(results: FitResults) -> list[Part]:
    """Return the tables, each under a heading. An included result replaces the report's own of its kind."""
    model = results.model
    included_kinds = {type(result) for result in results.included}
    own = [results.retention, results.stability, results.adequacy, results.outliers]
    shown = [result for result in own if result is not None and type(result) not in included_kinds]
    return [
        Heading("Variance"),
        summary.variance_grid(model, MOST_VARIANCES),
        *_descriptions(model),
        *_tables_of_variables(model),
        *(part for result in [*shown, *results.included] for part in document(result)),
    ]


def _descriptions(model: Model) -> list[Part]:
    """Return the labels that the file gives its variables, as SPSS, Stata and SAS files do."""
    rows = [[name, model.descriptions[name]] for name in model.variables if name in model.descriptions]
    if not rows:
        return []
    left_out = len(rows) - MOST_DESCRIPTIONS
    note = f"… and {count(left_out, 'more variable')}" if left_out > 0 else ""
    return [Heading("Variable labels"), Grid(["Variable", "Label"], rows[:MOST_DESCRIPTIONS], note, labels=2)]


def _tables_of_variables(model: Model) -> list[Part]:
    """Return the loadings, correlations and contributions, all cut to the same variables and components."""
    p, k = model.loadings.shape
    n_columns = min(k if p <= MOST_VARIABLES else discussed_components(model), MOST_COLUMNS)
    chosen = np.sort(strongest(model.loadings[:, :n_columns], MOST_VARIABLES))
    grid = partial(cut_grid, names=model.variables, components=model.components, rows=chosen, n_columns=n_columns)
    return [
        Heading("Loadings (unit eigenvectors)"),
        grid(model.loadings, style=partial(fixed, decimals=4 if p > MANY_FOR_LOADINGS else 3)),
        Heading("Correlations of the variables with the components"),
        grid(correlations(model), style=fixed),
        Heading("Contributions of the variables"),
        grid(contributions(model), style=partial(percent, decimals=2 if p > MANY_FOR_CONTRIBUTIONS else 1)),
    ]
