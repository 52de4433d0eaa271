"""Turn a written number into the exact number that it stands for."""

import operator
from fractions import Fraction

from truepca.base import InputError
from truepca.claims import Expression, WrittenNumber
from truepca.working.real import Real
from truepca.working.size_limits import refuse_extreme

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

# A float with all of its digits was computed. Within these bounds, few floats match a fraction or a root by chance.
_ALL_DIGITS = 15
_LARGEST_SIMPLE = 100
_LARGEST_DENOMINATOR = 1000
_LARGEST_DENOMINATOR_UNDER_ROOT = 10_000
_TWO_ROUNDINGS = 4e-16  # relative, as in 1 / sqrt(2)


def exact_value(number: WrittenNumber, *, typed: bool) -> Real:
    """Return the number that is spelled. A float that was not typed may instead stand for 2/3 or 1/√2."""
    refuse_extreme(number.value)
    size = abs(number.value)
    if not typed and number.digits >= _ALL_DIGITS and size < _LARGEST_SIMPLE:
        fraction = Real.of(Fraction(size).limit_denominator(_LARGEST_DENOMINATOR))
        root = Real.of((Fraction(size) ** 2).limit_denominator(_LARGEST_DENOMINATOR_UNDER_ROOT)).sqrt()
        for simple in (fraction, root):
            if abs(float(simple) - size) <= _TWO_ROUNDINGS * size:
                return simple if number.value > 0 else -simple
    return _evaluate(number.expression)


def _evaluate(expression: Expression) -> Real:
    """Return an expression's exact value. Floats may have hidden a zero or a sign, so both are checked again."""
    if isinstance(expression, str):
        return Real.of(Fraction(expression))
    sign, first = expression[0], _evaluate(expression[1])
    if len(expression) == 2:
        if sign == "√" and first.decimal < 0:
            raise InputError("One number is the root of a negative number.")
        return first.sqrt() if sign == "√" else -first
    second = _evaluate(expression[2])
    if sign == "/" and not second:
        raise InputError("One number divides by zero.")
    result: Real = _OPERATORS[sign](first, second)
    return result
