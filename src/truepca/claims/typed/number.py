"""One typed number: its value, how it was spelled, and how well the spelling pins it down."""

import math
import re
from typing import NamedTuple, TypeAlias

# A decimal's own text, or an operator with its operands: ("/", "1", ("√", "5")).
Form: TypeAlias = "str | tuple[str, Form] | tuple[str, Form, Form]"

UNSIGNED = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])([0-9]{0,60})(?:\.([0-9]{0,60}))?(?:[eE]([-+]?[0-9]{1,3}))?( ?%)?")
_MOST_OPERATIONS = 30


class Number(NamedTuple):
    value: float  # as written: 94.3 for 94.3%
    form: Form
    decimals: int = 0  # of a plain decimal: 3 for 2.829, 5 for 1.25e-3
    digits: int = 0  # its significant digits; a whole number's trailing zeros may be padding, and do not count
    percent: bool = False
    error: float = 0.0  # half a unit of the last digit, carried through any arithmetic; whole numbers are exact
    operations: int = 0  # 0 for a plain decimal


ZERO, ONE = Number(0.0, "0"), Number(1.0, "1", digits=1)


def decimal(text: str) -> Number | None:
    """A plain decimal such as -2.5e-3 or 94.3%, or None."""
    match = _DECIMAL.fullmatch(text)
    if match is None:
        return None
    whole, fraction, exponent, percent = match.groups()
    form = text.rstrip(" %") if percent else text
    value = float(form)
    decimals = len(fraction or "") - int(exponent or 0)
    if abs(value) > 1e300 or decimals < -300:
        return None
    digits = len((whole + fraction).lstrip("0") if fraction else whole.strip("0"))
    return Number(value, form, decimals, digits, bool(percent), 0.5 * 10.0**-decimals if decimals > 0 else 0.0)


def negate(a: Number) -> Number:
    if isinstance(a.form, str):
        return a._replace(value=-a.value, form=a.form[1:] if a.form[0] == "-" else "-" + a.form)
    return _result(-a.value, a.error, "-", a)


def root(a: Number) -> Number:
    if a.value < 0:
        raise ArithmeticError("this is the root of a negative number")
    value = math.sqrt(a.value)
    return _result(
        value, max(value - math.sqrt(max(a.value - a.error, 0)), math.sqrt(a.value + a.error) - value), "√", a
    )


def combine(operator: str, a: Number, b: Number) -> Number:
    """a + b, a − b, a × b or a / b, with the error that their decimals bring."""
    if operator in "+-":
        return _result(a.value + b.value if operator == "+" else a.value - b.value, a.error + b.error, operator, a, b)
    if operator == "*":
        return _result(a.value * b.value, abs(a.value) * b.error + (abs(b.value) + b.error) * a.error, "*", a, b)
    if abs(b.value) <= b.error:
        raise ArithmeticError("this divides by zero")
    value = a.value / b.value
    return _result(value, (a.error + abs(value) * b.error) / (abs(b.value) - b.error), "/", a, b)


def _result(value: float, error: float, operator: str, a: Number, b: Number | None = None) -> Number:
    operands = [a] if b is None else [a, b]
    operations = 1 + sum(operand.operations for operand in operands)
    if operations > _MOST_OPERATIONS:
        raise ArithmeticError(f"one number may take at most {_MOST_OPERATIONS} operations")
    if any(operand.percent for operand in operands):
        raise ArithmeticError("a percentage must stand alone")
    if not abs(value) + error <= 1e300:
        raise ArithmeticError("this number is too large")
    form: Form = (operator, a.form) if b is None else (operator, a.form, b.form)
    return Number(value, form, error=error, operations=operations)
