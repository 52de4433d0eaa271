"""These steps lead from a table, or from another matrix, to the matrix that is analyzed."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from truepca.advice import option
from truepca.base import UnavailableError
from truepca.step_keys import StepKey
from truepca.working.exercise import Given
from truepca.working.notation import (
    MatrixSymbol,
    Quotient,
    Root,
    Term,
    array,
    decimal,
    equation,
    forms,
    indexed,
    number,
    operand,
    products,
    summed,
    vector,
    vector_forms,
)
from truepca.working.real import ONE, ZERO, Matrix, Real, Vector, dot, total, transposed
from truepca.working.solution import Calculation, Step

Names = Sequence[str]

WIDEST_INLINE_MATRIX = 2  # a larger one is shown as a table


def means(data: Given, names: Names) -> Step:
    """Return the step that finds each column's mean."""
    n, columns = len(data.values), transposed(data.values)
    if n < 2:
        raise UnavailableError(
            "PCA needs at least 2 complete rows. Type a table with ; between its rows: 11 1; 12 3; 13 5."
        )
    mean = [total(column) / Real.of(n) for column in columns]
    lines = [
        Calculation(name, equation(indexed("m", j), Quotient(summed(columns[j]), str(n)), *forms(mean[j])))
        for j, name in enumerate(names)
    ]
    return Step(StepKey.MEANS, "Means", ("mⱼ = ", Quotient("Σᵢ xᵢⱼ", "n")), lines, [mean])


def centered(data: Given, mean: Vector, names: Names) -> Step:
    """Return the step that subtracts the means, written out for the first row."""
    rows = [_minus(row, mean) for row in data.values]
    first = equation("c₁", (vector(data.values[0]), " − ", vector(mean)), *vector_forms(rows[0]))
    lines = [Calculation(f"Row {data.labels[0]}", first)]
    return Step(StepKey.CENTERED, "Centered rows", "cᵢⱼ = xᵢⱼ − mⱼ", lines, rows, data.labels, names)


def deviations(rows: Matrix, names: Names) -> Step:
    """Return the step that finds the standard deviations of centered rows."""
    divisor, lines, sd = len(rows) - 1, [], []
    for j, (name, column) in enumerate(zip(names, transposed(rows), strict=True)):
        variance = dot(column, column) / Real.of(divisor)
        sd.append(_deviation(variance, name))
        put_in = Root(Quotient(products(column, column), str(divisor)))
        math = equation(indexed("s", j), put_in, Root(number(variance)), number(sd[j]), decimal(sd[j]))
        lines.append(Calculation(name, math))
    return Step(StepKey.SD, "Standard deviations", ("sⱼ = ", Root(Quotient("Σᵢ cᵢⱼ²", "n − 1"))), lines, [sd])


def standardized(centering: Step, sd: Vector) -> Step:
    """Return the step that divides the centered rows by the standard deviations."""
    rows = [_divided(row, sd) for row in centering.result]
    lines = [
        Calculation(name, equation(indexed("z", 0, j), Quotient(number(c), number(sd[j])), *forms(rows[0][j])))
        for j, (name, c) in enumerate(zip(centering.columns, centering.result[0], strict=True))
    ]
    formula = ("zᵢⱼ = ", Quotient("cᵢⱼ", "sⱼ"))
    return Step(StepKey.STANDARDIZED, "Standardized rows", formula, lines, rows, centering.rows, centering.columns)


def covariance(rows: Matrix, names: Names) -> Step:
    """Return the step that finds S from centered rows."""
    columns, divisor = transposed(rows), len(rows) - 1
    matrix = [[dot(a, b) / Real.of(divisor) for b in columns] for a in columns]
    put_in = {(j, k): Quotient(products(columns[j], columns[k]), str(divisor)) for j, k in _upper_triangle(names)}
    return _matrix_step(MatrixSymbol.COVARIANCE, ("sⱼₖ = ", Quotient("Σᵢ cᵢⱼcᵢₖ", "n − 1")), put_in, matrix, names)


def correlation(rows: Matrix, sd: Vector, names: Names) -> Step:
    """Return the step that finds R from centered rows."""
    columns, divisor = transposed(rows), len(rows) - 1
    matrix = _rescaled(covariance(rows, names).result, [ONE / s for s in sd])
    put_in = {
        (j, k): Quotient(products(columns[j], columns[k]), (f"{divisor}·", operand(sd[j]), "·", operand(sd[k])))
        for j, k in _upper_triangle(names)
        if j < k
    }
    formula = ("rⱼₖ = ", Quotient("Σᵢ zᵢⱼzᵢₖ", "n − 1"), " = ", Quotient("Σᵢ cᵢⱼcᵢₖ", "(n − 1)sⱼsₖ"))
    return _matrix_step(MatrixSymbol.CORRELATION, formula, put_in, matrix, names)


def deviations_from_covariance(matrix: Matrix, names: Names) -> Step:
    """Return the step that takes the standard deviations from the diagonal of S."""
    sd = [_deviation(matrix[j][j], name) for j, name in enumerate(names)]
    lines = [
        Calculation(name, equation(indexed("s", j), Root(number(matrix[j][j])), *forms(sd[j])))
        for j, name in enumerate(names)
    ]
    return Step(StepKey.SD, "Standard deviations", ("sⱼ = ", Root("sⱼⱼ")), lines, [sd])


def correlation_from_covariance(matrix: Matrix, sd: Vector, names: Names) -> Step:
    """Return the step that converts S to R."""
    put_in = {
        (j, k): Quotient(number(matrix[j][k]), (operand(sd[j]), "·", operand(sd[k])))
        for j, k in _upper_triangle(names)
        if j < k
    }
    correlations = _rescaled(matrix, [ONE / s for s in sd])
    return _matrix_step(MatrixSymbol.CORRELATION, ("rⱼₖ = ", Quotient("sⱼₖ", "sⱼsₖ")), put_in, correlations, names)


def covariance_from_correlation(matrix: Matrix, sd: Vector, names: Names) -> Step:
    """Return the step that converts R to S."""
    put_in = {
        (j, k): (operand(matrix[j][k]), "·", operand(sd[j]), "·", operand(sd[k])) for j, k in _upper_triangle(names)
    }
    return _matrix_step(MatrixSymbol.COVARIANCE, "sⱼₖ = rⱼₖsⱼsₖ", put_in, _rescaled(matrix, sd), names)


def as_given(matrix: Matrix, symbol: MatrixSymbol, names: Names) -> Step:
    """Return the step that only shows a given matrix."""
    return _matrix_step(symbol, "", {}, matrix, names)


def from_eigenpairs(values: Vector, vectors: Matrix, symbol: MatrixSymbol, names: Names) -> Step:
    """Return the step that builds the matrix with these eigenvalues and eigenvectors."""
    rows = transposed(vectors)
    entry_products = {(j, k): [a * b for a, b in zip(rows[j], rows[k], strict=True)] for j, k in _upper_triangle(names)}
    matrix = [[dot(values, entry_products[min(j, k), max(j, k)]) for k in range(len(rows))] for j in range(len(rows))]
    put_in = {pair: products(values, entries) for pair, entries in entry_products.items()}
    return _matrix_step(symbol, f"{symbol} = Σₖ λₖvₖvₖᵀ", put_in, matrix, names)


def new_rows(raw: Given, mean: Vector, sd: Vector | None, names: Names) -> Step:
    """Return the step that centers raw rows on the data's means, and scales them if `sd` is given."""
    rows = [_minus(row, mean) for row in raw.values]
    differences: list[Term] = [(number(x), " − ", operand(m)) for x, m in zip(raw.values[0], mean, strict=True)]
    if sd is None:
        title, taken = "New rows, centered", "means"
        formula: Term = ("zⱼ = ", "xⱼ − mⱼ")
        put_in = differences
    else:
        title, taken = "New rows, standardized", "means and deviations"
        formula = ("zⱼ = ", Quotient("xⱼ − mⱼ", "sⱼ"))
        put_in = [Quotient(difference, number(s)) for difference, s in zip(differences, sd, strict=True)]
        rows = [_divided(row, sd) for row in rows]
    lines = [
        Calculation(name, equation(indexed("z", j), put_in[j], *forms(rows[0][j]))) for j, name in enumerate(names)
    ]
    note = f"A new row takes the {taken} of the original data, never its own."
    return Step(StepKey.NEW_ROWS, title, formula, lines, rows, raw.labels, names, [note])


def _matrix_step(
    symbol: MatrixSymbol, formula: Term, put_in: Mapping[tuple[int, int], Term], matrix: Matrix, names: Names
) -> Step:
    """Return the step that gives a matrix, with a line for each entry whose numbers are put in."""
    lines = [
        Calculation(f"{names[j]}, {names[k]}", equation(indexed(symbol.lower(), j, k), term, *forms(matrix[j][k])))
        for (j, k), term in put_in.items()
    ]
    title = "Correlation matrix" if symbol is MatrixSymbol.CORRELATION else "Covariance matrix"
    if len(names) <= WIDEST_INLINE_MATRIX:
        lines.append(Calculation("", equation(symbol, array(matrix))))
    return Step(StepKey.MATRIX, title, formula, lines, matrix, names, names)


def _deviation(variance: Real, name: str) -> Real:
    """Return the root of a variance that is to be divided by, and so must not be 0."""
    if not variance > ZERO:
        raise UnavailableError(
            f"{name} has no variance, so it cannot be standardized. Leave it out, or use {option('scale', False)}."
        )
    return variance.sqrt()


def _rescaled(matrix: Matrix, by: Vector) -> Matrix:
    """Return the matrix with each row and each column multiplied by its factor."""
    return [[entry * by[j] * by[k] for k, entry in enumerate(row)] for j, row in enumerate(matrix)]


def _minus(row: Vector, mean: Vector) -> Vector:
    return [x - m for x, m in zip(row, mean, strict=True)]


def _divided(row: Vector, sd: Vector) -> Vector:
    return [c / s for c, s in zip(row, sd, strict=True)]


def _upper_triangle(names: Names) -> list[tuple[int, int]]:
    """Return the row and column of each entry on or above the diagonal."""
    return list(combinations_with_replacement(range(len(names)), 2))
