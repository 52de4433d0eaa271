"""Eigenvalues and eigenvectors of a small symmetric matrix: exact where a short form exists, else decimals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import sympy

from truepca.working.real import NOISE, ONE, TWO, ZERO, Matrix, Real, Vector, dot, mp, product, total

Polynomial = Sequence[Real]  # monic, highest power first

_MOST_ROOTS = 4  # different square roots, in a search for an eigenvalue made of them


@dataclass(frozen=True)
class Eigenspace:
    value: Real
    basis: Sequence[Vector]  # orthogonal, in the simplest numbers and not yet of unit length


def characteristic(matrix: Matrix) -> Polynomial:
    """det(λI − S), by the Faddeev–LeVerrier recurrence, which divides only by whole numbers."""
    coefficients, power = [ONE], matrix
    for k in range(1, len(matrix) + 1):
        coefficients.append(-trace(power) / Real.of(k))
        power = product(matrix, shifted(power, -coefficients[-1]))
    return coefficients


def trace(matrix: Matrix) -> Real:
    return total(row[i] for i, row in enumerate(matrix))


def shifted(matrix: Matrix, value: Real) -> Matrix:
    """S − λI."""
    return [[entry - value if i == j else entry for j, entry in enumerate(row)] for i, row in enumerate(matrix)]


def factors(polynomial: Polynomial, matrix: Matrix) -> list[Polynomial]:
    """Monic factors, each as often as it divides: over the rationals, and the square roots in the matrix."""
    found: list[Polynomial] = []
    if any(coefficient.rational is None for coefficient in polynomial):
        for guess in _guesses(matrix):
            quotient, remainder = _divided(polynomial, guess)
            if len(polynomial) > 2 and not remainder and all(coefficient.exact for coefficient in quotient):
                found.append([ONE, -guess])
                polynomial = quotient
    if any(coefficient.rational is None for coefficient in polynomial):
        return [*found, polynomial]
    _, rational = sympy.Poly([c.to_sympy() for c in polynomial], sympy.Dummy(), domain="QQ").factor_list()
    for factor, times in rational:
        found += [[Real.of(Fraction(int(c.p), int(c.q))) for c in factor.monic().all_coeffs()]] * times
    return found


def closed_roots(factor: Polynomial) -> list[Real]:
    """The roots of a linear or quadratic factor. Those of a cubic would be nested radicals of complex numbers."""
    if len(factor) == 2:
        return [-factor[1]]
    if len(factor) == 3:
        _, b, c = factor
        root = abs(b * b - Real.of(4) * c).sqrt()
        return [(-b + root) / TWO, (-b - root) / TWO]
    return []


def eigenspaces(matrix: Matrix, roots: Sequence[Real], preferred: Sequence[Vector] = ()) -> list[Eigenspace]:
    """Largest first. `roots` are the eigenvalues known exactly; `preferred` vectors lend their signs and bases."""
    pairs = _decimal_pairs(matrix)
    noise = NOISE * max(abs(value) for value, _ in pairs)
    spaces = []
    while pairs:
        decimal = pairs[0][0]
        vectors = [vector for value, vector in pairs if decimal - value <= noise]
        pairs = pairs[len(vectors) :]
        known = (root for root in [ZERO, *roots] if root.exact and abs(root.decimal - decimal) <= noise)
        value = next(known, Real.about(decimal))
        basis = _exact_basis(shifted(matrix, value), preferred) if value.exact else []
        if len(basis) != len(vectors) or not all(entry.exact for vector in basis for entry in vector):
            basis = vectors
        spaces.append(Eigenspace(value, [_signed(_simplest(vector), preferred) for vector in basis]))
    return spaces


def _decimal_pairs(matrix: Matrix) -> list[tuple[Any, Vector]]:
    values, vectors = mp.eigsy(mp.matrix([[entry.decimal for entry in row] for row in matrix]))
    columns = [[Real.about(entry if abs(entry) > NOISE else 0) for entry in column] for column in vectors.T.tolist()]
    return sorted(zip(values, columns, strict=True), key=lambda pair: -pair[0])


def _guesses(matrix: Matrix) -> Iterator[Real]:
    """Each eigenvalue that looks like a sum of the square roots in the matrix. The caller verifies it."""
    radicands = sorted({1, *(m for row in matrix for entry in row for m in entry.terms or ())})
    if len(radicands) > _MOST_ROOTS + 1:
        return
    for value, _ in _decimal_pairs(matrix):
        if abs(value) < NOISE:
            yield ZERO
        elif relation := mp.pslq([value, *map(mp.sqrt, radicands)], maxcoeff=10**6, maxsteps=400):
            terms = {m: Fraction(-n, relation[0] or 1) for m, n in zip(radicands, relation[1:], strict=True) if n}
            yield Real(terms)


def _divided(polynomial: Polynomial, root: Real) -> tuple[Polynomial, Real]:
    """Quotient and remainder on division by λ − root."""
    partial = [ONE]
    for coefficient in polynomial[1:]:
        partial.append(partial[-1] * root + coefficient)
    return partial[:-1], partial[-1]


def _exact_basis(singular: Matrix, preferred: Sequence[Vector]) -> list[Vector]:
    """An orthogonal basis of the null space, by Gram–Schmidt, starting from any preferred vectors that lie in it."""
    inside = [vector for vector in preferred if not any(dot(row, vector) for row in singular)]
    basis: list[Vector] = []
    for vector in [*inside, *_null_space(singular)]:
        for earlier in basis:
            share = dot(vector, earlier) / dot(earlier, earlier)
            vector = [a - share * b for a, b in zip(vector, earlier, strict=True)]
        basis += [vector] if any(vector) else []
    return basis


def _null_space(matrix: Matrix) -> list[Vector]:
    """By Gauss–Jordan elimination: one solution for each free unknown, with that unknown set to 1."""
    rows, size = [list(row) for row in matrix], len(matrix)
    pivots: dict[int, int] = {}  # each pivot's column and row
    for j in range(size):
        i = next((i for i in range(size) if i not in pivots.values() and rows[i][j]), None)
        if i is not None:
            pivots[j], pivot = i, [entry / rows[i][j] for entry in rows[i]]
            rows = [[a - row[j] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
            rows[i] = pivot
    free = [j for j in range(size) if j not in pivots]
    return [[-rows[pivots[j]][f] if j in pivots else Real.of(int(j == f)) for j in range(size)] for f in free]


def _simplest(vector: Vector) -> Vector:
    """The same direction with coprime whole coefficients, or failing that with 1 as its largest entry."""
    coefficients = [q for entry in vector for q in (entry.terms or {}).values()]
    multiple = Fraction(lcm(*(q.denominator for q in coefficients)), gcd(*(q.numerator for q in coefficients)) or 1)
    if all(entry.exact for entry in vector) and max(abs(q) for q in coefficients) * multiple < 10**4:
        return [entry * Real.of(multiple) for entry in vector]
    largest = max(map(abs, vector))
    return [entry / largest if abs(entry) < largest else Real.of(1 if entry > ZERO else -1) for entry in vector]


def _signed(vector: Vector, preferred: Sequence[Vector]) -> Vector:
    """With the sign of a preferred vector within 45° of its line, or else with its largest entry positive."""
    near = (
        dot(vector, v) for v in preferred if dot(vector, vector) * dot(v, v) < TWO * dot(vector, v) * dot(vector, v)
    )
    return [-entry for entry in vector] if next(near, max(vector, key=abs)) < ZERO else vector
