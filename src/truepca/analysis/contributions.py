"""How variables and rows take part in each component: correlations, contributions and squared cosines.

A constant variable, a null component and a row at the center take part in nothing, and get 0.
"""

from dataclasses import dataclass

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.common import remembered
from truepca.analysis.row_values import labels_of
from truepca.analysis.used_rows import require_rows, scored_blocks
from truepca.base import Floats
from truepca.model.result import Model
from truepca.printing import Printable

MOST_LISTED_ROWS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class ContributionTables(Printable):
    """All the tables. Those of the rows are None for a matrix, and for a table too long to list."""

    variables: tuple[str, ...]
    components: tuple[str, ...]
    correlations: Floats
    contributions: Floats
    cos2: Floats
    row_labels: tuple[str, ...] | None
    row_contributions: Floats | None
    row_cos2: Floats | None


def correlations(model: Model) -> Floats:
    """Of each variable with each component's scores (p × k)."""
    return divide_or_zero(model.scaled_loadings, np.sqrt(model.variances)[:, None]).clip(-1, 1)


def contributions(model: Model) -> Floats:
    """Each variable's fraction of each component (p × k); columns sum to 1."""
    return model.loadings**2


def cos2(model: Model) -> Floats:
    """The fraction of each variable's variance that each component holds (p × k)."""
    return correlations(model) ** 2


@remembered
def row_contributions(model: Model) -> Floats:
    """Each row's fraction of each component's variance (n_used × k); columns sum to 1."""
    runs = scored_blocks(require_rows(model, "The rows' contributions need"), model.loadings)
    squares = np.concatenate([scores**2 * weights[:, None] for _, scores, weights in runs])
    return divide_or_zero(squares, squares.sum(axis=0) * (model.eigenvalues > 0))


@remembered
def row_cos2(model: Model) -> Floats:
    """The fraction of each row's squared distance from the center that each component holds (n_used × k)."""
    return np.concatenate([cosines(model, piece.z) for piece in require_rows(model, "The rows' cos² need").blocks()])


def cosines(model: Model, z: Floats) -> Floats:
    """Squared cosines of prepared rows. An incomplete row's are NaN, as its scores are."""
    lengths = np.einsum("ij,ij->i", z, z)[:, None]
    at_center = lengths <= 1e-24 * model.total_variance
    return np.asarray((z @ model.loadings) ** 2 / np.where(at_center, np.inf, lengths))


def contribution_tables(model: Model) -> ContributionTables:
    of_variables = model.variables, model.components, correlations(model), contributions(model), cos2(model)
    if model.rows is None or len(model.rows.used) > MOST_LISTED_ROWS:
        return ContributionTables(*of_variables, None, None, None)
    names = labels_of(model.rows.table, model.rows.used)
    return ContributionTables(*of_variables, names, row_contributions(model), row_cos2(model))


Quality = ContributionTables  # old names
quality = contribution_tables
