"""From the matrix to its eigenvalues and eigenvectors."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from truepca.base import InputError, listing
from truepca.working.algebra import Eigenspace, Polynomial, closed_roots, shifted
from truepca.working.notation import (
    Quotient,
    Root,
    Term,
    added,
    combination,
    equation,
    forms,
    indexed,
    is_rounded,
    number,
    operand,
    power,
    products,
    squared,
    summed,
    vector,
    vector_forms,
)
from truepca.working.problem import Given
from truepca.working.real import ONE, ZERO, Matrix, Real, Vector, dot, transposed
from truepca.working.solution import Line, Step

_UNKNOWNS = "abcdefgh"
_LONGEST_COEFFICIENT = 150  # digits


def polynomial(matrix: Matrix, coefficients: Polynomial, symbol: str) -> Step:
    p, exact = len(matrix), _in_lambda(coefficients, _LONGEST_COEFFICIENT)
    notes = []
    if p == 2:
        (a, b), (_, d) = matrix
        formula: Term = f"det({symbol} − λI) = 0"
        lines = [Line("", (equation(("(", number(a), " − λ)(", number(d), " − λ) − ", squared(b)), "0")))]
    else:
        terms = "".join(f" {'+−'[k % 2]} {indexed('e', k - 1)}{power('λ', p - k)}" for k in range(1, p + 1))
        formula = f"det(λI − {symbol}) = {power('λ', p)}{terms} = 0"
        lines = list(_minor_sums(matrix, coefficients))
        notes.append("Each eₖ is the sum of the k × k principal minors: first the trace, and last the determinant.")
    decimals = _in_lambda(coefficients, 0)
    lines.append(Line("", (exact, " ≈ 0" if is_rounded(exact) else " = 0")))
    if is_rounded(exact):
        notes.append("Some coefficients are too long to write exactly, and are shown as decimals.")
    elif is_rounded(_in_lambda(coefficients)):
        lines.append(Line("In decimals", (decimals, " ≈ 0")))
    return Step("polynomial", "Characteristic polynomial", formula, lines, [coefficients], notes=notes)


def _minor_sums(matrix: Matrix, coefficients: Polynomial) -> Iterator[Line]:
    pairs = combinations(range(len(matrix)), 2)
    minors = [
        ("(", operand(matrix[j][j]), "·", operand(matrix[k][k]), " − ", squared(matrix[j][k]), ")") for j, k in pairs
    ]
    put_in = [summed([row[j] for j, row in enumerate(matrix)]), added(minors)]
    if len(matrix) == 3:
        (a, b, c), (_, d, e), (_, _, f) = matrix
        put_in.append(products([a, -b, c], [d * f - e * e, b * f - e * c, b * e - d * c]))
    for k, coefficient in enumerate(coefficients[1:]):
        yield Line("", equation(indexed("e", k), *put_in[k : k + 1], *forms(coefficient if k % 2 else -coefficient)))


def eigenvalues(factors: Sequence[Polynomial], spaces: Sequence[Eigenspace]) -> Step:
    values = [space.value for space in spaces for _ in space.basis]
    lines = []
    if len(factors) > 1:
        written = [("(", _in_lambda(factor), ")") if len(factor) > 2 or factor[1] else "λ" for factor in factors]
        distinct = sorted(dict.fromkeys(written), key=lambda term: term != "λ")
        factored = tuple((term, power("", written.count(term))) for term in distinct)
        lines.append(Line("Factored", (factored, " ≈ 0" if is_rounded(factored) else " = 0")))
    quadratics = {_in_lambda(factor): factor for factor in factors if len(closed_roots(factor)) == 2}
    for _, b, c in quadratics.values():
        discriminant = (squared(b), " − 4·", operand(c))
        solved = [
            Quotient((number(-b), " ± ", Root(term)), "2") for term in (discriminant, number(b * b - Real.of(4) * c))
        ]
        lines.append(Line("Quadratic formula", equation("λ", *solved)))
    lines += _listed(values)
    notes = list(_meanings(values))
    if not all(value.exact for value in values):
        degree = max(len(factor) for factor in factors) - 1
        notes.insert(
            0,
            f"No short closed form was found for a factor of degree {degree}, so the working goes on in decimals.",
        )
    return Step("eigenvalues", "Eigenvalues", "λ₁ ≥ λ₂ ≥ ⋯", lines, [values], notes=notes)


def given_eigenvalues(values: Vector) -> Step:
    notes = list(_meanings(values))
    if any(a < b for a, b in pairwise(values)):
        notes.append("These are not in decreasing order. They are kept as given, but PC1 usually means the largest.")
    return Step("eigenvalues", "Eigenvalues", "", _listed(values), [values], notes=notes)


def _listed(values: Vector) -> list[Line]:
    return [Line("", equation(indexed("λ", k), *forms(value))) for k, value in enumerate(values)]


def _meanings(values: Vector) -> Iterator[str]:
    for k, value in enumerate(values):
        equal = [j for j, other in enumerate(values) if not other - value]
        names = listing([indexed("λ", j) for j in equal], len(values))
        if equal[0] != k:
            continue
        if not value:
            yield (
                f"{names} {'is' if len(equal) == 1 else 'are'} 0: some combination of the variables never varies, so "
                f"the rows lie in {len(values) - len(equal)} of the {len(values)} dimensions, and every score on such "
                "a component is 0."
            )
        if len(equal) > 1:
            yield (
                f"{names} are equal, a repeated eigenvalue: every direction in their space has the same variance, so "
                f"any {len(equal)} perpendicular unit vectors in it are right, and yours may differ from these."
            )
        if value < ZERO:
            yield f"{names} is slightly negative, which no variance can be. Rounding of the matrix explains it."


def eigenvectors(matrix: Matrix, spaces: Sequence[Eigenspace], symbol: str, names: Sequence[str], signed: bool) -> Step:
    lines: list[Line] = []
    units: list[Vector] = []
    for space in spaces:
        label = listing([f"PC{len(units) + i + 1}" for i in range(len(space.basis))], len(names))
        lines.append(Line(f"For {label}", equation("λ", number(space.value))))
        equations = dict.fromkeys(
            combination(row, _UNKNOWNS[: len(row)]) for row in shifted(matrix, space.value) if any(row)
        )
        lines += [Line("", (side, " ≈ 0" if is_rounded(side) else " = 0")) for side in equations]
        for i, solution in enumerate(space.basis):
            lines.append(Line("A perpendicular one" if i else "A solution", equation("w", *vector_forms(solution))))
            units.append(_normalized(solution, len(units), lines))
    sign = "The loadings that you gave set the signs." if signed else "Here each one's largest entry is positive."
    notes = [f"Either sign of a whole eigenvector is right. {sign}", *_remarks(units)]
    if any(space.value.exact and not all(entry.exact for entry in unit) for space, unit in _paired(spaces, units)):
        notes.append("Where a length is a nested root, the working goes on in decimals.")
    formula = (f"({symbol} − λI)w = 0,  w = ({', '.join(_UNKNOWNS[: len(names)])}),  v = ", Quotient("w", "‖w‖"))
    return Step(
        "loadings", "Eigenvectors (loadings)", formula, lines, transposed(units), names, components(units), notes
    )


def given_loadings(given: Given, names: Sequence[str]) -> Step:
    """As they are, signs included, unless their length is further from 1 than rounding explains."""
    lines: list[Line] = []
    units: list[Vector] = []
    for k, w in enumerate(given.values):
        if not any(w):
            raise InputError(f"The loadings of PC{k + 1} are all 0.")
        if abs(float(dot(w, w).sqrt() - ONE)) > given.slack * len(w) ** 0.5 + 1e-14:
            lines.append(Line(f"PC{k + 1} as given", equation("w", vector(w))))
            units.append(_normalized(w, k, lines))
        else:
            lines.append(Line(f"PC{k + 1}", equation(indexed("v", k), *vector_forms(w))))
            units.append(w)
    formula = ("v = ", Quotient("w", "‖w‖")) if len(lines) > len(units) else ""
    return Step(
        "loadings", "Loadings", formula, lines, transposed(units), names, components(units), list(_remarks(units))
    )


def components(vectors: Sequence[object]) -> list[str]:
    return [f"PC{k + 1}" for k in range(len(vectors))]


def _normalized(w: Vector, k: int, lines: list[Line]) -> Vector:
    """w/‖w‖. Its two lines of working are added to `lines`."""
    square = dot(w, w)
    length = square.sqrt()
    unit = [entry / length for entry in w]
    written = number(length) if length.exact or is_rounded(number(square)) else Root(number(square))
    lines.append(Line("Its length", equation("‖w‖", Root(products(w, w)), written, forms(length)[-1])))
    divided = [Quotient(vector(w), written)] if length - ONE else []
    lines.append(Line("Normalized", equation(indexed("v", k), *divided, vector_forms(unit)[-1])))
    return unit


def _paired(spaces: Sequence[Eigenspace], units: Sequence[Vector]) -> Iterator[tuple[Eigenspace, Vector]]:
    return zip((space for space in spaces for _ in space.basis), units, strict=True)


def _remarks(units: Sequence[Vector]) -> Iterator[str]:
    first = [float(entry) for entry in units[0]]
    if len(first) > 2 and (min(first) > 0.5 * max(first) or max(first) < 0.5 * min(first)) and first[0]:
        yield "PC1 weighs every variable about equally and in the same direction: it is an overall size axis."


def _in_lambda(coefficients: Polynomial, *longest: int) -> Term:
    return combination(coefficients, [power("λ", k) for k in reversed(range(len(coefficients)))], *longest)
