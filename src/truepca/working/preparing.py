"""From a table, or another matrix, to the matrix that is analyzed."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from truepca.base import InputError
from truepca.working.notation import (
    Quotient,
    Root,
    Term,
    array,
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
from truepca.working.problem import Given
from truepca.working.real import ONE, ZERO, Matrix, Real, Vector, dot, total, transposed
from truepca.working.solution import Line, Step

Names = Sequence[str]


def means(data: Given, names: Names) -> Step:
    n, columns = len(data.values), transposed(data.values)
    if n < 2:
        raise InputError("PCA needs at least 2 complete rows. Type a table with ; between its rows: 11 1; 12 3; 13 5.")
    mean = [total(column) / Real.of(n) for column in columns]
    lines = [
        Line(name, equation(indexed("m", j), Quotient(summed(columns[j]), str(n)), *forms(mean[j])))
        for j, name in enumerate(names)
    ]
    return Step("means", "Means", ("mⱼ = ", Quotient("Σᵢ xᵢⱼ", "n")), lines, [mean])


def centered(data: Given, mean: Vector, names: Names) -> Step:
    rows = [_minus(row, mean) for row in data.values]
    first = equation("c₁", (vector(data.values[0]), " − ", vector(mean)), *vector_forms(rows[0]))
    lines = [Line(f"Row {data.labels[0]}", first)]
    return Step("centered", "Centered rows", "cᵢⱼ = xᵢⱼ − mⱼ", lines, rows, data.labels, names)


def deviations(rows: Matrix, names: Names) -> Step:
    divisor, lines, sd = len(rows) - 1, [], []
    for j, (name, column) in enumerate(zip(names, transposed(rows), strict=True)):
        variance = dot(column, column) / Real.of(divisor)
        sd.append(_deviation(variance, name))
        put_in = Root(Quotient(products(column, column), str(divisor)))
        lines.append(Line(name, equation(indexed("s", j), put_in, Root(number(variance)), *forms(sd[j])[-2:])))
    return Step("sd", "Standard deviations", ("sⱼ = ", Root(Quotient("Σᵢ cᵢⱼ²", "n − 1"))), lines, [sd])


def standardized(centering: Step, sd: Vector) -> Step:
    rows = [[c / s for c, s in zip(row, sd, strict=True)] for row in centering.result]
    lines = [
        Line(name, equation(indexed("z", 0, j), Quotient(number(c), number(sd[j])), *forms(rows[0][j])))
        for j, (name, c) in enumerate(zip(centering.columns, centering.result[0], strict=True))
    ]
    formula = ("zᵢⱼ = ", Quotient("cᵢⱼ", "sⱼ"))
    return Step("standardized", "Standardized rows", formula, lines, rows, centering.rows, centering.columns)


def covariance(rows: Matrix, names: Names) -> Step:
    columns, divisor = transposed(rows), len(rows) - 1
    matrix = [[dot(a, b) / Real.of(divisor) for b in columns] for a in columns]
    put_in = {(j, k): Quotient(products(columns[j], columns[k]), str(divisor)) for j, k in _pairs(names)}
    return _matrix("S", ("sⱼₖ = ", Quotient("Σᵢ cᵢⱼcᵢₖ", "n − 1")), put_in, matrix, names)


def correlation(rows: Matrix, sd: Vector, names: Names) -> Step:
    columns, divisor = transposed(rows), len(rows) - 1
    matrix = _rescaled(covariance(rows, names).result, [ONE / s for s in sd])
    put_in = {
        (j, k): Quotient(products(columns[j], columns[k]), (f"{divisor}·", operand(sd[j]), "·", operand(sd[k])))
        for j, k in _pairs(names)
        if j < k
    }
    formula = ("rⱼₖ = ", Quotient("Σᵢ zᵢⱼzᵢₖ", "n − 1"), " = ", Quotient("Σᵢ cᵢⱼcᵢₖ", "(n − 1)sⱼsₖ"))
    return _matrix("R", formula, put_in, matrix, names)


def deviations_of(matrix: Matrix, names: Names) -> Step:
    sd = [_deviation(matrix[j][j], name) for j, name in enumerate(names)]
    lines = [
        Line(name, equation(indexed("s", j), Root(number(matrix[j][j])), *forms(sd[j]))) for j, name in enumerate(names)
    ]
    return Step("sd", "Standard deviations", ("sⱼ = ", Root("sⱼⱼ")), lines, [sd])


def correlation_of(matrix: Matrix, sd: Vector, names: Names) -> Step:
    put_in = {
        (j, k): Quotient(number(matrix[j][k]), (operand(sd[j]), "·", operand(sd[k]))) for j, k in _pairs(names) if j < k
    }
    return _matrix("R", ("rⱼₖ = ", Quotient("sⱼₖ", "sⱼsₖ")), put_in, _rescaled(matrix, [ONE / s for s in sd]), names)


def covariance_of(matrix: Matrix, sd: Vector, names: Names) -> Step:
    put_in = {(j, k): (operand(matrix[j][k]), "·", operand(sd[j]), "·", operand(sd[k])) for j, k in _pairs(names)}
    return _matrix("S", "sⱼₖ = rⱼₖsⱼsₖ", put_in, _rescaled(matrix, sd), names)


def as_given(matrix: Matrix, symbol: str, names: Names) -> Step:
    return _matrix(symbol, "", {}, matrix, names)


def implied(values: Vector, vectors: Matrix, symbol: str, names: Names) -> Step:
    """The matrix that has these eigenvalues and eigenvectors."""
    rows = transposed(vectors)
    both = {(j, k): [a * b for a, b in zip(rows[j], rows[k], strict=True)] for j, k in _pairs(names)}
    matrix = [[dot(values, both[min(j, k), max(j, k)]) for k in range(len(rows))] for j in range(len(rows))]
    put_in = {pair: products(values, entries) for pair, entries in both.items()}
    return _matrix(symbol, f"{symbol} = Σₖ λₖvₖvₖᵀ", put_in, matrix, names)


def new_rows(raw: Given, mean: Vector, sd: Vector | None, names: Names) -> Step:
    rows = [[c / s for c, s in zip(_minus(row, mean), sd or [ONE] * len(mean), strict=True)] for row in raw.values]
    lines = []
    for j, name in enumerate(names):
        difference = (number(raw.values[0][j]), " − ", operand(mean[j]))
        put_in = Quotient(difference, number(sd[j])) if sd else difference
        lines.append(Line(name, equation(indexed("z", j), put_in, *forms(rows[0][j]))))
    formula = ("zⱼ = ", Quotient("xⱼ − mⱼ", "sⱼ") if sd else "xⱼ − mⱼ")
    note = f"A new row takes the means{' and deviations' if sd else ''} of the original data, never its own."
    return Step(
        "new_rows", f"New rows, {'standardized' if sd else 'centered'}", formula, lines, rows, raw.labels, names, [note]
    )


def _matrix(symbol: str, formula: Term, put_in: Mapping[tuple[int, int], Term], matrix: Matrix, names: Names) -> Step:
    lines = [
        Line(f"{names[j]}, {names[k]}", equation(indexed(symbol.lower(), j, k), term, *forms(matrix[j][k])))
        for (j, k), term in put_in.items()
    ]
    title = "Correlation matrix" if symbol == "R" else "Covariance matrix"
    lines += [Line("", equation(symbol, array(matrix)))] if len(names) <= 2 else []
    return Step("matrix", title, formula, lines, matrix, names, names)


def _deviation(variance: Real, name: str) -> Real:
    if not variance > ZERO:
        raise InputError(f"{name} has no variance, so it cannot be standardized. Leave it out, or use --covariance.")
    return variance.sqrt()


def _rescaled(matrix: Matrix, by: Vector) -> Matrix:
    return [[entry * by[j] * by[k] for k, entry in enumerate(row)] for j, row in enumerate(matrix)]


def _minus(row: Vector, mean: Vector) -> Vector:
    return [x - m for x, m in zip(row, mean, strict=True)]


def _pairs(names: Names) -> list[tuple[int, int]]:
    return list(combinations_with_replacement(range(len(names)), 2))
