"""`pca` and `from_matrix`."""

from typing import Any, Literal

import numpy as np

from truepca.api.fit import Fit
from truepca.base import InputError
from truepca.model.survey import refuse_a_matrix
from truepca.model.table_fit import fit_table
from truepca.tables import ReadOptions, open_table
from truepca.tables.arrays import epsilon_of


def pca(
    data: Any,
    *,
    scale: bool = True,
    n_components: float | None = None,
    columns: Any = None,
    exclude: Any = None,
    weights: Any = None,
    missing: Literal["drop", "impute"] = "drop",
    observations: bool = False,
    options: ReadOptions | None = None,
) -> Fit:
    """Principal components of a table whose rows are observations.

    Args:
        data: An array, nested lists, a pandas, Polars or Arrow table, a sparse matrix, a Dask collection, or a path.
        scale: True analyzes the correlation matrix, False the covariance matrix.
        n_components: How many to keep, or the fraction of the variance to reach. All by default.
        columns: The names or positions of the variables. By default, every numeric column but identifiers.
        exclude: Columns to leave out.
        weights: One weight per row, or the name of the column that holds them.
        missing: "drop" uses the complete rows; "impute" fills the gaps by regularized iterative PCA.
        observations: Confirms that a symmetric square table really holds observations, and is not a matrix.
        options: How a file is written, where that cannot be told from the file.
    """
    _check_scale(scale)
    if missing not in ("drop", "impute"):
        raise InputError(f"missing must be 'drop' or 'impute'; got {missing!r}.")
    table = open_table(data, columns=columns, exclude=exclude, weights=weights, options=options)
    if not observations:
        refuse_a_matrix(table)
    if missing == "impute":
        from truepca.model.imputing import fit_imputed

        return Fit(fit_imputed(table, scale=bool(scale), n_components=n_components))
    return Fit(fit_table(table, scale=bool(scale), n_components=n_components))


def from_matrix(
    matrix: Any,
    *,
    n: int | None = None,
    scale: bool = False,
    n_components: float | None = None,
    mean: Any = None,
    sd: Any = None,
    options: ReadOptions | None = None,
) -> Fit:
    """Principal components of a covariance or correlation matrix. A unit diagonal is read as correlations.

    Args:
        matrix: Numbers, a frame, a path, or text such as "9 3; 3 4". It may be rounded, or only one triangle.
        n: The number of rows behind it, which tests and parallel analysis need.
        scale: True converts covariances to correlations.
        n_components: How many to keep, or the fraction of the variance to reach. All by default.
        mean: The variables' means, so that raw rows can be scored.
        sd: Their standard deviations, needed as well to score rows by a correlation matrix.
        options: How a file is written, where that cannot be told from the file.
    """
    from truepca.claims.printed import read_matrix
    from truepca.model.matrix_fit import fit_matrix, per_variable

    _check_scale(scale)
    read = read_matrix(matrix, options)
    mean, sd = (per_variable(name, given, read.names, len(read.values)) for name, given in (("mean", mean), ("sd", sd)))
    return Fit(
        fit_matrix(
            read.values,
            names=read.names,
            tolerance=read.tolerance,
            epsilon=epsilon_of(matrix.dtype) if isinstance(matrix, np.ndarray) else 0.0,
            n=n,
            scale=bool(scale),
            n_components=n_components,
            mean=mean,
            sd=sd,
        )
    )


def _check_scale(scale: object) -> None:
    if not isinstance(scale, int | np.bool_) or scale not in (0, 1):
        raise InputError(f"scale must be True (correlation PCA) or False (covariance PCA); got {scale!r}.")
