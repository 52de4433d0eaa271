"""PCA of a table with gaps, by regularized iterative PCA (Josse and Husson).

The filling does not depend on how many components the caller keeps, so a few are always the first of many.
"""

from collections.abc import Iterator
from dataclasses import replace

from truepca.base import Notice, count
from truepca.model.imputing.census import Census, census, sample_rows
from truepca.model.imputing.filled import FilledTable
from truepca.model.imputing.iteration import Estimate, iterate
from truepca.model.imputing.tuning import choose_setting
from truepca.model.result import Imputation, Model
from truepca.model.settling import read_request
from truepca.model.survey import gap_listing
from truepca.model.table_fit import fit_table
from truepca.tables import Table, open_table


def fit_imputed(table: Table, *, scale: bool = True, n_components: float | None = None) -> Model:
    """PCA of the table with its gaps filled. Only a row with no value at all is dropped."""
    read_request(n_components)  # a bad one is refused before the long part
    known = census(table)
    sample = sample_rows(table)
    setting, start = choose_setting(sample), Estimate.of_means(known)
    if setting.rank and sample.values.shape[1] == len(table.variables) and known.rows > 4 * len(sample.values):
        # The first rounds go as well on the sample, and save passes over the table.
        start = iterate(open_table(sample.values, weights=sample.weights), known, start, setting).estimate
    estimate, iterations, converged = iterate(table, known, start, setting)
    imputer = estimate.imputer
    model = fit_table(FilledTable(table, imputer), scale=scale, n_components=n_components)
    imputation = Imputation(int(known.gaps.sum()), setting.rank, setting.ridge, iterations, converged, imputer)
    return replace(model, imputation=imputation, notices=(*_notices(table, known, imputation), *model.notices))


def _notices(table: Table, known: Census, imputation: Imputation) -> Iterator[Notice]:
    if not imputation.cells:
        return
    outcome = "converged in" if imputation.converged else "stopped after"
    how = (
        f"by regularized iterative PCA with {count(imputation.rank, 'component')}, which {outcome} "
        f"{count(imputation.iterations, 'iteration')}"
        if imputation.rank
        else "with the means, since the other variables predict them no better"
    )
    share = f"{known.share:.1%}" if known.share >= 0.001 else "under 0.1%"
    yield Notice(
        "imputed",
        f"Filled {count(imputation.cells, 'cell')} ({share}) in {gap_listing(table, known.gaps)} {how}. "
        "Filled values count as measured, so intervals and tests look surer than they are.",
    )
    if not imputation.converged:
        yield Notice(
            "not-converged",
            f"The filled values were still changing after {count(imputation.iterations, 'iteration')}, so the data "
            "says little about them. Leave out the emptiest rows or columns, and compare.",
        )
