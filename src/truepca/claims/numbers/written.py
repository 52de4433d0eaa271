"""A written number has a value, a spelling, and an error that the spelling allows."""

import math
import re
from typing import NamedTuple, TypeAlias

from truepca.tables.numerals import has_digit, lex

# An expression is a plain decimal's text, or an operator with its operands: 1/√5 is ("/", "1", ("√", "5")).
Expression: TypeAlias = "str | tuple[str, Expression] | tuple[str, Expression, Expression]"

_PLAIN_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])([0-9]{0,60})(?:\.([0-9]{0,60}))?(?:[eE]([-+]?[0-9]{1,3}))?")
_LARGEST_EXPONENT = 300  # leaves room below float64's limit for a number's tolerance
_LARGEST = 10.0**_LARGEST_EXPONENT
_MOST_OPERATIONS = 30  # far more than anyone types, and few enough for exact arithmetic to be quick


class WrittenNumber(NamedTuple):
    """A written number remembers its digits, from which its precision is judged."""

    value: float  # as written: 94.3 for 94.3%
    expression: Expression
    decimals: int = 0  # of a plain decimal: 3 for 2.829, 5 for 1.25e-3
    digits: int = 0  # its significant digits; a whole number's trailing zeros may be padding, and do not count
    percent: bool = False
    error: float = 0.0  # half a unit of the last digit, carried through any arithmetic; whole numbers are exact
    operations: int = 0  # 0 for a plain decimal


Cell: TypeAlias = WrittenNumber | None  # None is a blank

WRITTEN_ZERO, WRITTEN_ONE = WrittenNumber(0.0, "0"), WrittenNumber(1.0, "1", digits=1)


def read_decimal(text: str) -> WrittenNumber | None:
    """Return the number in text such as -2.5e-3, 94.3% or $5, or None. The decimal mark must be a point."""
    percent = False
    match = _PLAIN_DECIMAL.fullmatch(text)
    # A comma is left unread, because only the whole table can tell whether it marks decimals or thousands.
    if match is None and "," not in text and has_digit(text) and (lexed := lex(text, ".")):
        text, spelling = lexed
        match, percent = _PLAIN_DECIMAL.fullmatch(text), spelling.unit == "%"
    if match is None:
        return None
    whole, fraction, exponent = match.groups(default="")
    value, decimals = float(text), len(fraction) - int(exponent or 0)
    if abs(value) > _LARGEST or decimals < -_LARGEST_EXPONENT:
        return None
    significant = (whole + fraction).lstrip("0") if fraction else whole.strip("0")
    error = 0.5 * 10.0**-decimals if decimals > 0 else 0.0
    return WrittenNumber(value, text, decimals, len(significant), percent, error)


def negate(a: WrittenNumber) -> WrittenNumber:
    """Return −a. A plain decimal stays one."""
    if not isinstance(a.expression, str):
        return _result(-a.value, a.error, "-", a)
    text = a.expression[1:] if a.expression.startswith("-") else f"-{a.expression}"
    return a._replace(value=-a.value, expression=text)


def square_root(a: WrittenNumber) -> WrittenNumber:
    """Return √a, with the error that a's decimals bring."""
    if a.value < 0:
        raise ArithmeticError("this is the root of a negative number")
    value = math.sqrt(a.value)
    lowest, highest = math.sqrt(max(a.value - a.error, 0)), math.sqrt(a.value + a.error)
    return _result(value, max(value - lowest, highest - value), "√", a)


def combine(operator: str, a: WrittenNumber, b: WrittenNumber) -> WrittenNumber:
    """Return a + b, a − b, a × b or a / b, with the error that their decimals bring."""
    if operator == "+":
        return _result(a.value + b.value, a.error + b.error, operator, a, b)
    if operator == "-":
        return _result(a.value - b.value, a.error + b.error, operator, a, b)
    if operator == "*":
        return _result(a.value * b.value, abs(a.value) * b.error + (abs(b.value) + b.error) * a.error, operator, a, b)
    if abs(b.value) <= b.error:
        raise ArithmeticError("this divides by zero")
    value = a.value / b.value
    return _result(value, (a.error + abs(value) * b.error) / (abs(b.value) - b.error), operator, a, b)


def _result(
    value: float, error: float, operator: str, a: WrittenNumber, b: WrittenNumber | None = None
) -> WrittenNumber:
    """Return the result of an operation on one or two numbers, unless it breaks a limit."""
    operands = [a] if b is None else [a, b]
    operations = 1 + sum(operand.operations for operand in operands)
    if operations > _MOST_OPERATIONS:
        raise ArithmeticError(f"one number may take at most {_MOST_OPERATIONS} operations")
    if any(operand.percent for operand in operands):
        raise ArithmeticError("a percentage must stand alone")
    if not abs(value) + error <= _LARGEST:
        raise ArithmeticError("this number is too large")
    expression: Expression = (operator, a.expression) if b is None else (operator, a.expression, b.expression)
    return WrittenNumber(value, expression, error=error, operations=operations)
