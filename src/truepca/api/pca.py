"""The three ways to a Fit: from a table, from a matrix, and from a saved model."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from truepca.api.fit import Fit
from truepca.base import Floats, InputError, listing
from truepca.model.first_pass import refuse_a_matrix
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table
from truepca.tables import ReadOptions, open_like, open_table
from truepca.tables.arrays import epsilon_of
from truepca.tables.choices import keys
from truepca.tables.names import made_up
from truepca.tables.paths import expanded


def pca(
    data: Any,
    *,
    scale: bool | Literal["pareto"] = True,
    n_components: float | None = None,
    columns: Any = None,
    exclude: Any = None,
    weights: Any = None,
    frequencies: Any = None,
    missing: Literal["drop", "impute", "pairwise"] = "drop",
    nominal: Any = (),
    ordinal: bool | str | Sequence[str] = (),
    levels: Sequence[str] | Sequence[Sequence[str]] = (),
    robust: bool = False,
    prepare: str | Sequence[str] = (),
    transpose: bool = False,
    metadata: Any = None,
    layer: str | None = None,
    observations: bool = False,
    options: ReadOptions | None = None,
) -> Fit:
    """Return the principal components of a table whose rows are observations.

    Args:
        data: An array, nested lists, a pandas, Polars or Arrow table, a sparse matrix, a Dask collection, an AnnData,
            or a path.
        scale: True analyzes the correlation matrix, and False the covariance matrix. "pareto" lies between them:
            it divides each column by the square root of its standard deviation.
        n_components: How many to keep, or the fraction of the variance to reach. All by default.
        columns: The names or positions of the variables. By default, every column of measurements.
        exclude: Columns to leave out.
        weights: The name of a column of weights, or one for each row. A series is paired with the rows by label.
        frequencies: Given in the same way, the number of times that each row counts.
        missing: "drop" uses the complete rows; "impute" fills the gaps by regularized iterative PCA; "pairwise"
            takes each correlation from the rows that have both of its variables.
        nominal: The columns that hold categories without an order, or True for all those of text or declared as
            categories. The fit is then a factor analysis of mixed data, with a variable for each category.
        ordinal: The variables that are ordered categories, or True for all with a declared order or 2 to 11 different
            whole numbers. Their correlations are polychoric, and polyserial with the other variables.
        levels: Answers in words, from the lowest to the highest, or a list of several such scales. The columns that
            hold them are read as 1, 2, 3, ...
        robust: True sets aside the rows that lie far from the majority, up to a quarter of them.
        prepare: Steps that change the rows first, in order, such as "log" or "log:income,area".
        transpose: True if the data has its variables in rows, as a table of gene counts does.
        metadata: A sample sheet, as a path or a frame, which is joined to the rows by label. Its columns can be
            named as weights, colors, shapes, supplementary variables and targets.
        layer: The layer of an AnnData to analyze in place of X, or "raw".
        observations: Confirms that a symmetric square table really holds observations, and is not a matrix.
        options: How a file is written, where that cannot be told from the file.
    """
    recipe = Recipe.of(
        scale=scale,
        n_components=n_components,
        prepare=prepare,
        missing=missing,
        nominal=nominal,
        ordinal=ordinal,
        robust=robust,
    )
    for name, value in (("observations", observations), ("transpose", transpose)):
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{name} is {value!r}. Give True or False.")
    if layer is not None:
        options = replace(options or ReadOptions(), layer=layer)
    if keys(levels):
        options = replace(options or ReadOptions(), levels=levels)
    # A long frame can be screened for codes by the fit's own sums, if those are of the raw columns.
    provisional = not recipe.steps and recipe.estimator.classical and weights is None and frequencies is None
    table = open_table(
        data,
        columns=columns,
        exclude=exclude,
        weights=weights,
        frequencies=frequencies,
        nominal=recipe.nominal_columns,
        ordinal=recipe.estimator.ordinal,
        transpose=transpose,
        metadata=metadata,
        options=options,
        provisional=provisional,
        reread=recipe.rereads,
    )
    if not observations:
        refuse_a_matrix(table)
    model = fit_table(table, recipe)
    assert model.rows is not None
    reviewed = table.reviewed(model.rows.moments) if provisional else table
    return Fit(model if reviewed is table else fit_table(reviewed, recipe))


def from_matrix(
    matrix: Any,
    *,
    n: int | None = None,
    scale: bool | Literal["pareto"] = False,
    n_components: float | None = None,
    mean: Any = None,
    sd: Any = None,
    options: ReadOptions | None = None,
) -> Fit:
    """Return the principal components of a covariance or correlation matrix. A unit diagonal means correlations.

    Args:
        matrix: Numbers, a frame, a path, or text such as "9 3; 3 4". It may be rounded, or only one triangle.
            A matrix file of SPSS or SAS also supplies `n`, `mean` and `sd`.
        n: The number of rows behind it, which tests and parallel analysis need.
        scale: True converts covariances to correlations, and "pareto" applies Pareto scaling.
        n_components: How many to keep, or the fraction of the variance to reach. All by default.
        mean: The variables' means, so that raw rows can be scored.
        sd: Their standard deviations, needed as well to score rows by a correlation matrix.
        options: How a file is written, where that cannot be told from the file.
    """
    from truepca.claims import file_name, read_matrix
    from truepca.model.matrix_fit import fit_matrix

    recipe = Recipe.of(scale=scale, n_components=n_components)
    read = read_matrix(matrix, options)
    model = fit_matrix(
        read.values,
        recipe,
        names=read.names,
        tolerance=read.tolerance,
        epsilon=epsilon_of(matrix.dtype) if isinstance(matrix, np.ndarray) else 0.0,
        n=read.n if n is None else n,
        mean=read.mean if mean is None else _per_variable("mean", mean, read.names, len(read.values)),
        sd=read.sd if sd is None else _per_variable("sd", sd, read.names, len(read.values)),
    )
    paths = tuple(expanded(name).absolute() for name in map(file_name, (matrix, mean, sd)) if name)
    return Fit(replace(model, inputs=replace(model.inputs, paths=paths)))


def load(path: str | os.PathLike[str]) -> Fit:
    """Return a saved fit. It scores new rows exactly as the original did, but has no rows or `scores` of its own."""
    from truepca.api.storage import load_model

    return Fit(load_model(path))


def _per_variable(name: str, given: Any, variables: Sequence[str] | None, p: int) -> Floats:
    """Return one finite number per variable, matched by name where both sides have names."""
    from truepca.claims import is_typed, parse_rows

    if is_typed(given):
        given = [number.value for row in parse_rows(given) for number in row]
    try:
        table = open_like(given, variables or made_up(p), named=variables is not None)
    except InputError as error:
        raise InputError(f"{name} does not fit the matrix. {error}") from None
    values = np.array(next(table.blocks()).cells[:, :], dtype=float)
    if values.shape != (1, p) or not np.isfinite(values).all():
        raise InputError(f"{name} must hold {p} finite numbers, one per variable; got {listing(values.flat)}.")
    return values.ravel()
