"""Mistakes in what was handed to the routine as the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from truepca.auditing.conventions.variance_divisors import factors_near_one
from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account
from truepca.auditing.engine.replays import Noted, Results, replays
from truepca.auditing.engine.rule import Mistake
from truepca.auditing.layout.claim_layout import AuditInputs
from truepca.auditing.outcome import CheckName
from truepca.auditing.sources.complete_rows import CompleteRows
from truepca.auditing.sources.data_reference import (
    MOST_MATRIX_VARIABLES,
    copyable_data,
    replayed_data,
    with_other_cells,
)
from truepca.auditing.sources.reference import MatrixReference
from truepca.base import Floats, count, listing
from truepca.preparation import ColumnScaling
from truepca.step_keys import StepKey

MOST_TRANSPOSED = 20_000  # More rows than this are not tried as variables, unless the loadings have as many.
MOST_EXTRAS = 8  # Each of the columns that were set aside costs a fit to try,
MOST_SET_ASIDE = 32  # and a pass over the table to read.

TABLE_TRANSPOSED = Mistake(
    code="table-transposed",
    title="The table was transposed",
    cause="The variables were treated as observations, and the observations as variables.",
    explanation="A PCA routine expects one observation per row. np.cov and np.corrcoef expect one variable per row "
    "unless given rowvar=False, and genomics tables are often stored with the samples in columns.",
    fix="Put the observations in rows and the variables in columns.",
    check=CheckName.CENTERING,
    step=StepKey.MEANS,
    r="prcomp(X, scale. = {scale})  # not t(X)",
    python="M = np.{function}(X, rowvar=False)",
)


@replays(TABLE_TRANSPOSED, stages.TABLE, slow=True)
def _transposed(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    if (data := copyable_data(inputs.source)) is None:
        return
    rows, loadings = data.rows, inputs.claim.loadings
    plausible = len(rows) <= MOST_TRANSPOSED if loadings is None else len(rows) in loadings.values.shape
    if plausible:
        names = None if rows.labels is None else [rows.labels[i] for i in rows.positions]
        cells = rows.dense[rows.positions].T
        source = replayed_data(cells, inputs.claim, inputs.stated_scale, names, lambda: data.variables)
        yield replace(inputs, source=source)


EXTRA_COLUMN = Mistake(
    code="extra-column",
    title="An unintended column was analyzed too",
    cause="A row number, an identifier or another column that is not a variable was included.",
    explanation="A table saved by R or pandas starts with its row numbers, which come back as a column named X or "
    "Unnamed: 0. Numeric identifiers and class codes get in as easily. Such a column takes a share of the variance "
    "and tilts every component.",
    fix="Select the variables by name before the PCA.",
    check=CheckName.SCALING,
    step=StepKey.MEANS,
    r="X <- read.csv(file, row.names = 1)[, variables]",
    python="X = pd.read_csv(file, index_col=0)[variables]",
)


class _Extra(NamedTuple):
    """An extra is a column that may have been analyzed beside the variables."""

    name: str
    phrase: str
    values: Floats


@replays(EXTRA_COLUMN, stages.TABLE, slow=True)
def _extra_column(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    claim = inputs.claim
    if (data := copyable_data(inputs.source)) is None:
        return
    # Loadings with no row to spare rule this out, unless the analyst deleted that of the row number.
    no_spare_row = claim.loadings is not None and max(claim.loadings.values.shape) <= data.p
    if no_spare_row and data.rows.is_large:
        return
    unlabeled = any(piece.rows is None and piece.columns is None for piece in (claim.loadings, claim.matrix) if piece)
    for extras in islice(_extras(data.rows), 1 if no_spare_row else None):
        names, columns = [extra.name for extra in extras], [extra.values for extra in extras]
        arrangements = [([*columns, data.rows.dense], [*names, *data.variables])]
        if unlabeled or not data.named:  # Only then does it matter whether the extras came first or last.
            arrangements.append(([data.rows.dense, *columns], [*data.variables, *names]))
        subject = listing(extra.phrase for extra in extras).capitalize()
        note = f"{subject} went into the analysis beside the {count(data.p, 'variable')}."
        for parts, variables in arrangements:
            source = with_other_cells(data, claim, np.column_stack(parts), variables if data.named else None)
            yield Noted(replace(inputs, source=source), note)


def _extras(rows: CompleteRows) -> Iterator[list[_Extra]]:
    """Yield each numbering of the rows, each numeric column that was set aside, and then all of them at once."""
    table = rows.table
    set_aside: list[_Extra] = []
    for name in table.schema.others[:MOST_SET_ASIDE]:
        if len(set_aside) < MOST_EXTRAS and (column := table.column(name)).dtype.kind == "f":
            set_aside.append(_Extra(name, f"the column '{name}'", column))
    numberings = [_Extra("the row number", "the row number", numbers) for numbers in _row_numberings(rows)]
    for extra in (*numberings, *set_aside):
        yield [extra]
    if len(set_aside) > 1:
        yield set_aside
    if set_aside:
        yield [numberings[-1], *set_aside]


def _row_numberings(rows: CompleteRows) -> Iterator[Floats]:
    """Yield a count of all the rows, a count of the complete ones, and the labels if they are other numbers."""
    in_order = np.arange(1.0, rows.table.n_rows + 1)
    yield in_order
    if rows.has_gaps:
        yield np.cumsum(np.isin(in_order - 1, rows.positions)).astype(float)
    if (labels := _as_numbers(rows.labels)) is not None and np.ptp(labels - in_order):
        yield labels


def _as_numbers(labels: Sequence[str] | None) -> Floats | None:
    try:
        return None if labels is None else np.array(labels, dtype=np.float64)
    except ValueError:
        return None


MISSING_AS_ZERO = Mistake(
    code="missing-as-zero",
    title="Empty cells were read as 0",
    cause="The table's gaps were filled with 0.",
    explanation="A missing value is not a zero. In a column whose mean is far from 0, each zero is an outlier that "
    "inflates the variance and distorts the correlations. fillna(0), np.nan_to_num and spreadsheets do this.",
    fix="Drop the incomplete rows, or impute the gaps with plausible values.",
    check=CheckName.CENTERING,
    step=StepKey.MEANS,
    r="prcomp(na.omit(X), scale. = {scale})",
    python="X = X.dropna()",
)


@replays(MISSING_AS_ZERO, stages.TABLE, slow=True)
def _missing_as_zero(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    data = copyable_data(inputs.source)
    if data is not None and data.rows.has_gaps:
        gaps = np.isnan(data.rows.dense)
        where = listing(data.variables[j] for j in np.flatnonzero(gaps.any(axis=0)))
        note = f"The {count(int(gaps.sum()), 'empty cell')} in {where} went into the analysis as 0."
        source = with_other_cells(data, inputs.claim, np.where(gaps, 0, data.rows.dense))
        yield Noted(replace(inputs, source=source), note)


MATRIX_AS_DATA = Mistake(
    code="matrix-as-data",
    title="The matrix was analyzed as if it were the data",
    cause="The covariance or correlation matrix was passed to a routine that expects observations.",
    explanation="prcomp and scikit-learn's PCA take a table of observations and form the matrix themselves. Given R "
    "or S, they treat its p rows as p observations, and find the components of those.",
    fix="Pass the table itself, or take the eigenvalues and eigenvectors of the matrix directly.",
    check=CheckName.SCALING,
    step=StepKey.POLYNOMIAL,
    r="eigen(M)  # or princomp(covmat = M)",
    python="values, vectors = np.linalg.eigh(M); values, vectors = values[::-1], vectors[:, ::-1]",
)


@replays(MATRIX_AS_DATA, stages.TABLE, needs=MatrixReference)
def _matrix_as_data(inputs: AuditInputs, _: Account) -> Results[AuditInputs]:
    source = inputs.source
    if not 2 <= source.p <= MOST_MATRIX_VARIABLES:
        return
    names = source.variables if source.named else None
    for scale in source.scales:
        preparation = source.standard[scale]
        if inputs.stated_scale not in (None, scale) or (matrix := source.matrix(preparation)) is None:
            continue
        analysis = ColumnScaling.of(scale).analysis
        note = f"The {source.p} rows of the {analysis} matrix were analyzed as {source.p} observations."
        for factor in factors_near_one(source, preparation):
            rows = replayed_data(matrix.value * factor, inputs.claim, None, names, lambda: source.variables)
            yield Noted(replace(inputs, source=rows, matrix_as_data=matrix * factor, stated_scale=None), note)
