"""Mistakes in what was handed to the routine as the table."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from truepca.auditing.chain import Trials, analyzed
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.conventions.gaps import with_gaps
from truepca.auditing.sources.data import FEW_VARIABLES, changed, data_sample
from truepca.auditing.sources.rows import Rows
from truepca.auditing.trial import Mistake, Trial
from truepca.base import Floats, count, listing
from truepca.tables import open_table

MOST_EXTRAS = 8
MOST_TRANSPOSED = 20_000  # rows that are tried as variables, unless the loadings have as many

TABLE_TRANSPOSED = Mistake(
    code="table-transposed",
    title="The table was transposed",
    cause="The variables were treated as observations, and the observations as variables.",
    explanation="A PCA routine expects one observation per row. np.cov and np.corrcoef expect one variable per row "
    "unless given rowvar=False, and genomics tables are often stored with the samples in columns.",
    fix="Put the observations in rows and the variables in columns.",
    check="centering",
    step="means",
    r="prcomp(X, scale. = {scale})  # not t(X)",
    python="M = np.{function}(X, rowvar=False)",
)


@TABLE_TRANSPOSED.at("table", slow=True)
def _transposed(trial: Trial) -> Trials:
    rows, loadings = trial.sample.rows, trial.claim.loadings
    if rows is None or not rows.copyable:
        return
    if len(rows) > MOST_TRANSPOSED if loadings is None else len(rows) not in loadings.values.shape:
        return
    names = None if rows.labels is None else [rows.labels[i] for i in rows.used]
    table = open_table(rows.dense[rows.used].T)
    yield trial.but(sample=data_sample(table, trial.claim, trial.stated, names, lambda: trial.sample.variables))


EXTRA_COLUMN = Mistake(
    code="extra-column",
    title="An unintended column was analyzed too",
    cause="A row number, an identifier or another column that is not a variable was included.",
    explanation="A table saved by R or pandas starts with its row numbers, which come back as a column named X or "
    "Unnamed: 0. Numeric identifiers and class codes get in as easily. Such a column takes a share of the variance "
    "and tilts every component.",
    fix="Select the variables by name before the PCA.",
    check="scaling",
    step="means",
    r="X <- read.csv(file, row.names = 1)[, variables]",
    python="X = pd.read_csv(file, index_col=0)[variables]",
)


@EXTRA_COLUMN.at("table", slow=True)
def _extra_column(trial: Trial) -> Trials:
    sample, loadings = trial.sample, trial.claim.loadings
    rows = sample.rows
    if rows is None or not rows.copyable:
        return
    no_room = loadings is not None and max(loadings.values.shape) <= sample.p  # unless its row was deleted
    if no_room and rows.large:
        return
    unlabeled = any(piece.rows is None and piece.columns is None for piece in (loadings, trial.claim.matrix) if piece)
    for extras in islice(_extras(rows), 1 if no_room else None):
        names, columns = list(extras), np.column_stack(list(extras.values()))
        note = f"{listing(names).capitalize()} went into the analysis beside the {count(sample.p, 'variable')}."
        names = [name.removeprefix("the column ").strip("'") for name in names]
        layouts = [
            ((columns, rows.dense), [*names, *sample.variables]),
            ((rows.dense, columns), [*sample.variables, *names]),
        ]
        for parts, variables in layouts[: 2 if unlabeled or not sample.named else 1]:
            yield trial.but(
                sample=changed(sample, trial.claim, np.hstack(parts), variables if sample.named else None),
                note=note,
            )


def _extras(rows: Rows) -> Iterator[dict[str, Floats]]:
    """Each numeric column that was set aside, the row numbers, and all of them at once."""
    table, numbering = rows.table, np.arange(1.0, rows.table.n_rows + 1)
    others: dict[str, Floats] = {}
    for name in table.others[: 4 * MOST_EXTRAS]:
        if (column := table.column(name)).dtype.kind == "f" and len(others) < MOST_EXTRAS:
            others[f"the column '{name}'"] = column
    numberings = [numbering]
    if len(rows) < table.n_rows:
        numberings.append(np.cumsum(np.isin(numbering - 1, rows.used)).astype(float))
    if (labels := _as_numbers(rows.labels)) is not None and np.ptp(labels - numbering):
        numberings.append(labels)
    yield from ({"the row number": numbers} for numbers in numberings)
    yield from ({name: column} for name, column in others.items())
    if len(others) > 1:
        yield others
    if others:
        yield {"the row number": numberings[-1], **others}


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
    check="centering",
    step="means",
    r="prcomp(na.omit(X), scale. = {scale})",
    python="X = X.dropna()",
)


@MISSING_AS_ZERO.at("table", slow=True)
def _missing_as_zero(trial: Trial) -> Trials:
    if (raw := with_gaps(trial)) is not None:
        gaps = np.isnan(raw)
        where = listing(trial.sample.variables[j] for j in np.flatnonzero(gaps.any(axis=0)))
        note = f"The {count(int(gaps.sum()), 'empty cell')} in {where} went into the analysis as 0."
        yield trial.but(sample=changed(trial.sample, trial.claim, np.where(gaps, 0, raw)), note=note)


MATRIX_AS_DATA = Mistake(
    code="matrix-as-data",
    title="The matrix was analyzed as if it were the data",
    cause="The covariance or correlation matrix was passed to a routine that expects observations.",
    explanation="prcomp and scikit-learn's PCA take a table of observations and form the matrix themselves. Given R "
    "or S, they treat its p rows as p observations, and find the components of those.",
    fix="Pass the table itself, or take the eigenvalues and eigenvectors of the matrix directly.",
    check="scaling",
    step="polynomial",
    r="eigen(M)  # or princomp(covmat = M)",
    python="eigenvalues, loadings = np.linalg.eigh(M)  # smallest first",
)


@MATRIX_AS_DATA.at("table")
def _matrix_as_data(trial: Trial) -> Trials:
    sample = trial.sample
    if not 2 <= sample.p <= FEW_VARIABLES:
        return
    for scale in sample.scales:
        if trial.stated in (None, scale) and (matrix := sample.matrix(sample.plain[scale])) is not None:
            name = "correlation" if scale else "covariance"
            note = f"The {sample.p} rows of the {name} matrix were analyzed as {sample.p} observations."
            for f in [f for f in matrix_factors(analyzed(trial, scale)) if f < 2]:
                names = sample.variables if sample.named else None
                rows = data_sample(open_table(matrix.value * f), trial.claim, None, names, lambda: sample.variables)
                yield trial.but(sample=rows, passed=matrix * f, stated=None, note=note)
