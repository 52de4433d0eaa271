"""Formulas as a small tree, which the terminal, LaTeX and MathML each lay out. A user's text never enters one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import lcm
from typing import TypeAlias

from truepca.working.real import ONE, ZERO, Matrix, Real, Vector

_LONGEST = 16  # digits in an exact form that is still worth reading
_MOST_ADDENDS = 6
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Quotient:
    top: "Term"
    bottom: "Term"


@dataclass(frozen=True)
class Root:
    of: "Term"


@dataclass(frozen=True)
class Array:
    rows: Sequence[Sequence["Term"]]


@dataclass(frozen=True)
class Rounded:
    """A decimal that only approximates its number."""

    text: str


# Text is Unicode mathematics, such as "λ₁ = ", and a tuple is its members side by side.
Term: TypeAlias = "str | Rounded | Quotient | Root | Array | tuple[Term, ...]"


def indexed(symbol: str, *positions: int) -> str:
    """indexed("s", 0, 1) is s₁₂."""
    return symbol + "".join(str(position + 1) for position in positions).translate(_LOWERED)


def power(symbol: str, exponent: int) -> str:
    return "" if exponent == 0 else symbol if exponent == 1 else symbol + str(exponent).translate(_RAISED)


def number(value: Real, longest: int = _LONGEST) -> Term:
    """The exact form if it is short, and otherwise the decimal."""
    if not value.terms:
        return decimal(value)
    if value.rational is not None and (text := _terminating(value.rational)):
        return text
    denominator = lcm(*(q.denominator for q in value.terms.values()))
    wholes = sorted(((m, int(q * denominator)) for m, q in value.terms.items()), key=lambda t: (t[1] < 0, t[0]))
    if 0.3 * sum(n.bit_length() for n in (denominator, *(n for pair in wholes for n in pair))) > longest:
        return decimal(value)
    if all(n < 0 for _, n in wholes):
        positive = number(-value, longest)
        return ("−", positive if denominator > 1 or len(wholes) == 1 else ("(", positive, ")"))
    m, n = wholes[0]
    if len(wholes) == 1 and m > 1 and denominator % m == 0:  # 2/√5 is how people write 2√5/5
        return Quotient(str(n), _multiple(denominator // m, m))
    top = tuple(part for m, n in wholes for part in (" − " if n < 0 else " + ", _multiple(abs(n), m)))[1:]
    return top if denominator == 1 else Quotient(top, str(denominator))


def decimal(value: Real) -> Term:
    """Three decimals, or three significant digits for a small number."""
    if value.rational is not None and (text := _terminating(value.rational)):
        return text
    x = float(value)
    if 1e-6 <= abs(x) < 1e12:
        text = f"{x:.3f}" if abs(x) >= 0.01 else f"{Decimal(f'{x:.2e}'):f}"
    else:
        mantissa, exponent = f"{Decimal(str(value.decimal)):.3e}".split("e")
        text = f"{mantissa}×10{'⁻' * (int(exponent) < 0)}{str(abs(int(exponent))).translate(_RAISED)}"
    return Rounded(text.replace("-", "−"))


def percent(value: Real) -> Term:
    text = f"{100 * float(value):z.1f}%".replace("-", "−")
    exact = value.rational is not None and (1000 * value.rational).denominator == 1
    return text.replace(".0%", "%") if exact else Rounded(text)


def operand(value: Real, longest: int = _LONGEST) -> Term:
    """A number as a factor: in parentheses unless it is one unsigned symbol."""
    term = number(value, longest)
    bare = isinstance(term, str | Rounded) and "×" not in str(term)
    single_root = len(value.terms or ()) == 1 and isinstance(term, tuple)
    return term if (bare or single_root) and not value < ZERO else ("(", term, ")")


def squared(value: Real) -> Term:
    term = operand(value)
    return (term, "²") if not isinstance(term, tuple) or term[0] == "(" else ("(", term, ")²")


def joined(terms: Iterable[Term], separator: str) -> tuple[Term, ...]:
    return tuple(part for term in terms for part in (separator, term))[1:]


def added(terms: Sequence[Term]) -> Term:
    """A sum, with the middle left out of a long one."""
    return joined(terms if len(terms) <= _MOST_ADDENDS else [*terms[:3], "⋯", terms[-1]], " + ")


def summed(values: Vector) -> Term:
    return added([operand(value) if value < ZERO else number(value) for value in values])


def products(u: Vector, v: Vector) -> Term:
    """u₁·v₁ + u₂·v₂ + ⋯"""
    longest = _LONGEST if all(value.exact for value in [*u, *v]) else 0  # exact factors add nothing beside decimals
    pairs = zip(u, v, strict=True)
    return added([squared(a) if a is b else (operand(a, longest), "·", operand(b, longest)) for a, b in pairs])


def combination(coefficients: Vector, symbols: Sequence[str], longest: int = _LONGEST) -> Term:
    """Such as λ² − 13λ + 27, without the terms that are 0."""
    parts: list[Term] = []
    longest *= all(value.exact for value in coefficients)
    for value, symbol in zip(coefficients, symbols, strict=True):
        if value:
            size = number(abs(value), longest)
            grouped = not isinstance(size, str | Rounded) and (symbol or len(value.terms or ()) > 1)
            factor = "" if symbol and not abs(value) - ONE else ("(", size, ")") if grouped else size
            sign = ("−", " − ") if value < ZERO else ("", " + ")
            parts += [sign[bool(parts)], factor, symbol]
    return tuple(parts) or "0"


def vector(values: Vector) -> Term:
    return _bracketed([number(value) for value in values])


def array(matrix: Matrix) -> Term:
    return Array([[number(value) for value in row] for row in matrix])


def forms(value: Real) -> list[Term]:
    """A result: its exact form, then its decimal."""
    q = value.rational
    simple = q is not None and 1 < q.denominator <= 20 and abs(q.numerator) < 100 and _terminating(q)
    fraction = [("−" * (q < 0), Quotient(str(abs(q.numerator)), str(q.denominator)))] if q and simple else []
    return [*fraction, number(value), decimal(value)]


def vector_forms(values: Vector) -> list[Term]:
    return [vector(values), _bracketed([decimal(value) for value in values])]


def equation(*sides: Term) -> Term:
    """A chain of sides, with ≈ before one that holds a rounded number. A side that repeats another is left out."""
    parts: list[Term] = []
    seen = set()
    for side in sides:
        if (leaves := tuple(_leaves(side))) not in seen:
            seen.add(leaves)
            parts += [" ≈ " if is_rounded(side) else " = ", side]
    return tuple(parts[1:])


def is_rounded(term: Term) -> bool:
    return any(isinstance(leaf, Rounded) for leaf in _leaves(term))


def _leaves(term: Term) -> Iterable[str | Rounded]:
    match term:
        case str():
            yield from term
        case Rounded():
            yield term
        case Quotient(top, bottom):
            yield from _leaves((top, "/", bottom))
        case Root(of):
            yield from _leaves(("√", of))
        case Array(rows):
            yield from _leaves(tuple(entry for row in rows for entry in row))
        case _:
            for part in term:
                yield from _leaves(part)


def _bracketed(entries: Sequence[Term]) -> Term:
    return entries[0] if len(entries) == 1 else ("(", *joined(entries, ", "), ")")


def _multiple(n: int, m: int) -> Term:
    """n√m."""
    return str(n) if m == 1 else Root(str(m)) if n == 1 else (str(n), Root(str(m)))


def _terminating(q: Fraction) -> str | None:
    """The decimal that is exactly q, if it is short."""
    places = next((places for places in range(9) if 10**places % q.denominator == 0), None)
    if places is None or abs(q) * 10**places >= 10**15:
        return None
    whole, fraction = divmod(int(abs(q) * 10**places), 10**places)
    return "−" * (q < 0) + (f"{whole}.{fraction:0{places}}" if places else str(whole))
