"""The checks that close a solution. Each works out both sides, and says whether they agree."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from truepca.working.algebra import trace
from truepca.working.notation import (
    Quotient,
    Term,
    added,
    equation,
    forms,
    indexed,
    operand,
    summed,
    vector,
    vector_forms,
)
from truepca.working.real import ONE, ZERO, Matrix, Real, Vector, dot, product, total, transposed
from truepca.working.solution import Line, Step


def checks(steps: Mapping[str, Step], rows: Matrix | None, symbol: str, slack: float) -> Step:
    """`rows` are those that the scores came from. `slack` is how far given loadings may be from the true ones."""
    lines = [*_preparation(steps)]
    if "loadings" in steps:
        vectors = transposed(steps["loadings"].result)
        lines += _lengths(vectors, slack)
        if "matrix" in steps:
            lines += _equation(steps["matrix"].result, steps["eigenvalues"].result[0], vectors, symbol, slack)
        if rows is not None:
            lines += _scores(steps, rows, vectors, slack)
    if "proportions" in steps and not (whole := total(shares := steps["proportions"].result[0])) - ONE:
        lines.append(Line("Proportions", equation(summed(shares), *forms(whole)), True))
    notes = ["A check that fails points to a slip in the numbers given. `truepca audit` can name it."]
    return Step("checks", "Checks", "", lines, [], notes=[] if all(line.holds for line in lines) else notes)


def _preparation(steps: Mapping[str, Step]) -> Iterator[Line]:
    if "centered" in steps:
        sums = [total(column) for column in transposed(steps["centered"].result)]
        yield _check("Centering", equation("Σᵢ cᵢ", vector(sums)), sums, [ZERO] * len(sums))
    if "standardized" in steps:
        z = steps["standardized"].result
        variances = [dot(column, column) / Real.of(len(z) - 1) for column in transposed(z)]
        math = equation(Quotient("Σᵢ zᵢ²", "n − 1"), vector(variances))
        yield _check("Scaling", math, variances, [ONE] * len(variances))


def _lengths(vectors: Matrix, slack: float) -> Iterator[Line]:
    squares = [dot(v, v) for v in vectors]
    slack *= 3 * len(vectors[0]) ** 0.5
    yield _check("Unit length", equation("vₖ·vₖ", *vector_forms(squares)), squares, [ONE] * len(squares), slack)
    if crossed := [dot(u, v) for u, v in combinations(vectors, 2)]:
        worst = max(map(abs, crossed))
        yield _check("Perpendicular", equation("max |vⱼ·vₖ|", *forms(worst)), [worst], [ZERO], slack)


def _equation(matrix: Matrix, values: Vector, vectors: Matrix, symbol: str, slack: float) -> Iterator[Line]:
    slack *= 3 * len(matrix) * float(total(values))
    for k, (value, v) in enumerate(zip(values, vectors, strict=True)):
        left, right = [dot(row, v) for row in matrix], [value * entry for entry in v]
        name = indexed("v", k)
        math = (
            equation(symbol + name, vector(left)),
            ",  ",
            equation(indexed("λ", k) + name, (operand(value), "·", vector(v)), vector(right)),
        )
        yield _check(f"{symbol}v = λv for PC{k + 1}", math, left, right, slack)
    diagonal = [row[j] for j, row in enumerate(matrix)]
    math = (equation(summed(diagonal), *forms(trace(matrix))), ",  ", equation("Σₖ λₖ", *forms(total(values))))
    yield _check("Trace", math, [trace(matrix)], [total(values)], slack)


def _scores(steps: Mapping[str, Step], rows: Matrix, vectors: Matrix, slack: float) -> Iterator[Line]:
    scores = steps["scores"]
    if "centered" in steps:
        variances = [dot(t, t) / Real.of(len(t) - 1) for t in transposed(scores.result)]
        math = equation(Quotient("Σᵢ tᵢₖ²", "n − 1"), vector_forms(variances)[-1], "λₖ")
        yield _check("Variance of the scores", math, variances, steps["eigenvalues"].result[0])
    rebuilt = product(scores.result, vectors)
    left, right = ([entry for row in table for entry in row] for table in (rebuilt, rows))
    slack *= 3 * len(vectors[0]) * max(abs(float(entry)) for entry in right)
    put_in = added([(operand(t), "·", indexed("v", k)) for k, t in enumerate(scores.result[0])])
    line = _check(
        f"Reconstruction of row {scores.rows[0]}", equation(put_in, *vector_forms(rebuilt[0])), left, right, slack
    )
    if line.holds or len(vectors) == len(vectors[0]):  # fewer components need not give the rows back
        yield line


def _check(label: str, math: Term, left: Vector, right: Vector, slack: float = 0.0) -> Line:
    # Decimals carry 150 digits, so only what was given rounded needs any real slack.
    slack += 1e-60 * max(abs(float(entry)) for entry in [ONE, *left, *right])
    return Line(label, math, all(abs(float(a - b)) <= slack for a, b in zip(left, right, strict=True)))
