"""The checks that close a solution each work out both sides of an identity, and say whether they agree."""

from collections.abc import Iterator, Mapping
from itertools import chain, combinations

from truepca.advice import either
from truepca.step_keys import StepKey
from truepca.working.notation import (
    MatrixSymbol,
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
from truepca.working.real import ONE, ZERO, Matrix, Real, Vector, diagonal, dot, product, total, trace, transposed
from truepca.working.solution import Calculation, Step

# Each identity multiplies two rounded loadings, which doubles their error. The rest allows for terms of second order.
_ERROR_GROWTH = 3
# Decimals carry 150 digits, and a square root of a rounding error keeps half of them.
_RELATIVE_SLACK = 1e-60


def closing_checks(
    steps: Mapping[StepKey, Step], scored_rows: Matrix | None, symbol: MatrixSymbol, slack: float
) -> Step:
    """Return the checks that apply to these steps. `slack` is how far given loadings may be from the true ones."""
    lines = list(_check_preparation(steps))
    if StepKey.LOADINGS in steps:
        vectors = transposed(steps[StepKey.LOADINGS].result)
        lines += _check_orthonormal(vectors, slack)
        if StepKey.MATRIX in steps:
            (values,) = steps[StepKey.EIGENVALUES].result
            lines += _check_eigenpairs(steps[StepKey.MATRIX].result, values, vectors, symbol, slack)
        if scored_rows is not None:
            lines += _check_scores(steps, scored_rows, vectors, slack)
    if StepKey.PROPORTIONS in steps:
        (shares,) = steps[StepKey.PROPORTIONS].result
        if (whole := total(shares)).equals(ONE):  # those of only the first components need not add up to 1
            lines.append(Calculation("Proportions", equation(summed(shares), *forms(whole)), holds=True))
    notes = []
    if not all(line.holds for line in lines):
        notes.append(f"A check that fails points to a slip in the numbers given. {name_of_audit()} can name it.")
    return Step(StepKey.CHECKS, "Checks", "", lines, [], notes=notes)


def name_of_audit() -> str:
    """Return the way to run an audit, spelled for the caller."""
    return either(python="truepca.audit", command_line="`truepca audit`")


def _check_preparation(steps: Mapping[StepKey, Step]) -> Iterator[Calculation]:
    """Yield the checks that centered columns add up to 0, and that standardized ones have variance 1."""
    if StepKey.CENTERED in steps:
        sums = [total(column) for column in transposed(steps[StepKey.CENTERED].result)]
        yield _compare("Centering", equation("Σᵢ cᵢ", vector(sums)), sums, [ZERO] * len(sums))
    if StepKey.STANDARDIZED in steps:
        variances = _variances(steps[StepKey.STANDARDIZED].result)
        math = equation(Quotient("Σᵢ zᵢ²", "n − 1"), vector(variances))
        yield _compare("Scaling", math, variances, [ONE] * len(variances))


def _check_orthonormal(vectors: Matrix, slack: float) -> Iterator[Calculation]:
    squares = [dot(v, v) for v in vectors]
    slack *= _ERROR_GROWTH * len(vectors[0]) ** 0.5
    yield _compare("Unit length", equation("vₖ·vₖ", *vector_forms(squares)), squares, [ONE] * len(squares), slack)
    if len(vectors) > 1:
        worst = max(abs(dot(u, v)) for u, v in combinations(vectors, 2))
        yield _compare("Perpendicular", equation("max |vⱼ·vₖ|", *forms(worst)), [worst], [ZERO], slack)


def _check_eigenpairs(
    matrix: Matrix, values: Vector, vectors: Matrix, symbol: MatrixSymbol, slack: float
) -> Iterator[Calculation]:
    """Yield the checks that Sv = λv, and that the eigenvalues add up to the trace."""
    slack *= _ERROR_GROWTH * len(matrix) * float(total(values))
    for k, (value, v) in enumerate(zip(values, vectors, strict=True)):
        left, right = [dot(row, v) for row in matrix], [value * entry for entry in v]
        name = indexed("v", k)
        left_side = equation(symbol + name, vector(left))
        right_side = equation(indexed("λ", k) + name, (operand(value), "·", vector(v)), vector(right))
        yield _compare(f"{symbol}v = λv for PC{k + 1}", (left_side, ",  ", right_side), left, right, slack)
    left_side = equation(summed(diagonal(matrix)), *forms(trace(matrix)))
    right_side = equation("Σₖ λₖ", *forms(total(values)))
    yield _compare("Trace", (left_side, ",  ", right_side), [trace(matrix)], [total(values)], slack)


def _check_scores(steps: Mapping[StepKey, Step], rows: Matrix, vectors: Matrix, slack: float) -> Iterator[Calculation]:
    """Yield the checks that the scores have the eigenvalues as variances, and give the rows back."""
    scores = steps[StepKey.SCORES]
    if StepKey.CENTERED in steps:
        variances = _variances(scores.result)
        math = equation(Quotient("Σᵢ tᵢₖ²", "n − 1"), vector_forms(variances)[-1], "λₖ")
        yield _compare("Variance of the scores", math, variances, steps[StepKey.EIGENVALUES].result[0])
    rebuilt = product(scores.result, vectors)
    left, right = list(chain(*rebuilt)), list(chain(*rows))
    slack *= _ERROR_GROWTH * len(vectors[0]) * max(abs(float(entry)) for entry in right)
    put_in = added([(operand(t), "·", indexed("v", k)) for k, t in enumerate(scores.result[0])])
    math = equation(put_in, *vector_forms(rebuilt[0]))
    line = _compare(f"Reconstruction of row {scores.rows[0]}", math, left, right, slack)
    if line.holds or len(vectors) == len(vectors[0]):  # fewer components need not give the rows back
        yield line


def _variances(centered_rows: Matrix) -> Vector:
    return [dot(column, column) / Real.of(len(column) - 1) for column in transposed(centered_rows)]


def _compare(label: str, math: Term, left: Vector, right: Vector, slack: float = 0.0) -> Calculation:
    """Return a line that holds if no entries of the two sides are further apart than the slack."""
    slack += _RELATIVE_SLACK * max(abs(float(entry)) for entry in [ONE, *left, *right])
    return Calculation(label, math, all(abs(float(a - b)) <= slack for a, b in zip(left, right, strict=True)))
