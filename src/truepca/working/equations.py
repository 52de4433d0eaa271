"""Evaluate a bound expression, or turn it into a polynomial in its unknown entries and find the roots."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add

from truepca.working.expressions import Constant, Entry, Node, Operation, Sign
from truepca.working.real import ONE, ZERO, Real

# Decimals carry 150 digits, and the square root of a rounding error keeps half of them.
_CARRIED_NOISE = 1e-60


@dataclass(frozen=True)
class Uncertain:
    """An uncertain number has a bound on how far the rounding of the givens may have moved it."""

    value: Real
    error: float = 0.0

    @property
    def size(self) -> float:
        return abs(float(self.value))

    @property
    def may_be_zero(self) -> bool:
        if self.value.exact and not self.error:
            return not self.value
        return self.size <= self.error + _CARRIED_NOISE

    def __neg__(self) -> "Uncertain":
        return Uncertain(-self.value, self.error)

    def __add__(self, other: "Uncertain") -> "Uncertain":
        return Uncertain(self.value + other.value, self.error + other.error)

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return self + -other

    def __mul__(self, other: "Uncertain") -> "Uncertain":
        if not (self.error or other.error):
            return Uncertain(self.value * other.value)
        return Uncertain(self.value * other.value, self.size * other.error + (other.size + other.error) * self.error)

    def __truediv__(self, other: "Uncertain") -> "Uncertain":
        if other.may_be_zero:
            raise ZeroDivisionError
        quotient = self.value / other.value
        if not (self.error or other.error):
            return Uncertain(quotient)
        return Uncertain(quotient, (self.error + abs(float(quotient)) * other.error) / (other.size - other.error))

    def root(self) -> "Uncertain":
        """Return the square root. That of a number which only rounding has made negative is 0."""
        if self.value < ZERO and not self.may_be_zero:
            raise ArithmeticError("the root of a negative number")
        value = max(self.value, ZERO)
        size = float(value)
        error = max((size + self.error) ** 0.5 - size**0.5, size**0.5 - max(size - self.error, 0) ** 0.5)
        return Uncertain(value.sqrt(), error)


Known = Mapping[Entry, Uncertain]


def evaluate(node: Node, known: Known) -> Uncertain:
    """Return the value of an expression whose entries are all known. Raise ArithmeticError if it has none."""
    match node:
        case Entry():
            return known[node]
        case Constant(value):
            return Uncertain(value)
        case Operation(Sign.PLUS, operands):
            return reduce(add, (evaluate(part, known) for part in operands))
        case Operation(Sign.MINUS, (left, right)):
            return evaluate(left, known) - evaluate(right, known)
        case Operation(Sign.TIMES, (left, right)):
            return evaluate(left, known) * evaluate(right, known)
        case Operation(Sign.OVER, (top, bottom)):
            return evaluate(top, known) / evaluate(bottom, known)
        case Operation(Sign.SQUARE, (of,)):
            base = evaluate(of, known)
            return base * base
        case Operation(Sign.ROOT, (of,)):
            return evaluate(of, known).root()
    raise AssertionError(node)


Monomial = tuple[Entry, ...]  # a product of unknowns, in a fixed order


class Equation:
    """An equation sets a polynomial in some unknown entries to 0."""

    def __init__(self, terms: Mapping[Monomial, Uncertain]) -> None:
        self.terms = {monomial: value for monomial, value in terms.items() if value.value or value.error}

    @classmethod
    def between(cls, left: Node, right: Node, known: Known) -> "Equation":
        """Return left − right = 0, cleared of fractions. Raise ArithmeticError if an unknown is under a root."""
        return _as_fraction(left - right, known)[0].cleaned()

    @property
    def unknowns(self) -> list[Entry]:
        return list(dict.fromkeys(entry for monomial in self.terms for entry in monomial))

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    def __add__(self, other: "Equation") -> "Equation":
        terms = dict(self.terms)
        for monomial, value in other.terms.items():
            terms[monomial] = terms[monomial] + value if monomial in terms else value
        return Equation(terms)

    def __neg__(self) -> "Equation":
        return Equation({monomial: -value for monomial, value in self.terms.items()})

    def __mul__(self, other: "Equation") -> "Equation":
        if other is _ONE:  # as most denominators are
            return self
        terms: dict[Monomial, Uncertain] = {}
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                monomial = tuple(sorted(first + second, key=lambda entry: (entry.quantity.noun, entry.positions)))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return Equation(terms)

    def cleaned(self) -> "Equation":
        """Return the equation without the unknowns whose coefficients have canceled, whatever the rounding."""
        return Equation({key: x for key, x in self.terms.items() if not key or x.error or not x.may_be_zero})

    @property
    def leading(self) -> list[Entry]:
        """Return the unknowns of the highest terms, but not of one whose coefficient may be only rounding."""
        degree = self.degree
        return [key[0] for key, value in self.terms.items() if key and len(key) == degree and not value.may_be_zero]

    def isolated(self, unknown: Entry) -> "Equation":
        """Return the polynomial that an unknown of a linear equation is equal to."""
        slope = self.terms[unknown,]
        return Equation({monomial: -value / slope for monomial, value in self.terms.items() if monomial != (unknown,)})

    def substituted(self, unknown: Entry, equal: "Equation") -> "Equation":
        """Return the equation with a polynomial in the place of an unknown."""
        result = Equation({monomial: value for monomial, value in self.terms.items() if unknown not in monomial})
        for monomial, value in self.terms.items():
            if unknown in monomial:
                term = Equation({tuple(entry for entry in monomial if entry is not unknown): value})
                for _ in range(monomial.count(unknown)):
                    term *= equal
                result += term
        return result.cleaned()

    def roots(self) -> list[Uncertain]:
        """Return the real roots of a linear or quadratic equation in one unknown, the larger first."""
        (x,) = self.unknowns
        a, b, c = (self.terms.get(monomial, Uncertain(ZERO)) for monomial in ((x, x), (x,), ()))
        if self.degree == 1:
            return [-c / b]
        middle = -b / (a + a)
        discriminant = middle * middle - c / a
        if discriminant.value < ZERO and not discriminant.may_be_zero:
            return []
        spread = discriminant.root()
        return [middle + spread, middle - spread] if spread.value else [middle + spread]


_ONE = Equation({(): Uncertain(ONE)})


def _as_fraction(node: Node, known: Known) -> tuple[Equation, Equation]:
    """Return an expression as a quotient of two polynomials."""
    if isinstance(node, Entry) and node not in known:
        return Equation({(node,): Uncertain(ONE)}), _ONE
    if not isinstance(node, Operation):
        return Equation({(): evaluate(node, known)}), _ONE
    (top, bottom), *others = (_as_fraction(part, known) for part in node.operands)
    if node.sign is Sign.ROOT:
        if top.unknowns or bottom.unknowns:
            raise ArithmeticError("an unknown is under a root")
        return Equation({(): evaluate(node, known)}), _ONE
    if node.sign is Sign.SQUARE:
        return top * top, bottom * bottom
    for next_top, next_bottom in others:
        if node.sign is Sign.TIMES:
            top, bottom = top * next_top, bottom * next_bottom
        elif node.sign is Sign.OVER:
            top, bottom = top * next_bottom, bottom * next_top
        else:
            addend = next_top if node.sign is Sign.PLUS else -next_top
            top, bottom = top * next_bottom + addend * bottom, bottom * next_bottom
    return top, bottom
