"""Checking the fields of a saved document against their types, and the checksum of their values.

A type is written as a value of the same build:

- `int`, `float`, `bool` or `str` for one such value;
- `[type]` for a list;
- a tuple of names for an array, such as `("p", "k")`, where equal names must have equal sizes;
- a dict for an object, in which a name ending in "?" may be null;
- a function for an object whose type depends on its content.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from truepca.base import Floats


class FieldError(ValueError):
    """A field is missing or malformed. The argument is its name."""


def checked_fields(document: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """Return the document's fields as `types` describes them, with lists of numbers as arrays."""
    return _object(document, types, "", {})


def checksum(fields: Mapping[str, Any]) -> str:
    """Return a digest of the values and not of their text, so that a file may pass through another program's JSON."""

    def digest(array: Floats) -> str:
        without_negative_zero = array + 0.0
        return hashlib.sha256(np.ascontiguousarray(without_negative_zero, dtype="<f8").tobytes()).hexdigest()

    return hashlib.sha256(json.dumps(fields, default=digest, sort_keys=True).encode()).hexdigest()


def _checked(value: Any, kind: Any, name: str, sizes: dict[str, int]) -> Any:
    """Return one value as its type describes it. `sizes` gathers the arrays' sizes, which must agree."""
    if isinstance(kind, tuple):
        return _array(value, kind, name, sizes)
    if isinstance(kind, type):
        return _scalar(value, kind, name)
    if isinstance(kind, list) and isinstance(value, list | tuple):
        return [_checked(item, kind[0], name, sizes) for item in value]
    if not isinstance(kind, list) and isinstance(value, Mapping):
        return _object(value, kind(value) if callable(kind) else kind, name, sizes)
    raise FieldError(name)


def _object(value: Mapping[str, Any], types: Mapping[str, Any], name: str, sizes: dict[str, int]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, kind in types.items():
        field = key.removesuffix("?")
        if key.endswith("?") and field in value and value[field] is None:
            fields[field] = None
        else:
            fields[field] = _checked(value.get(field), kind, f"{name}.{field}".lstrip("."), sizes)
    return fields


def _scalar(value: Any, kind: type, name: str) -> Any:
    if kind is float:
        return float(_array(value, (), name, {}))
    value = value.item() if isinstance(value, np.generic) else value
    if kind is int and type(value) is float and value.is_integer():  # JSON does not tell 50 from 50.0.
        return int(value)
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        raise FieldError(name)
    return value


def _array(value: Any, shape: tuple[str, ...], name: str, sizes: dict[str, int]) -> Floats:
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise FieldError(name) from None
    expected = tuple(sizes.setdefault(size, length) for size, length in zip(shape, array.shape, strict=False))
    if array.ndim != len(shape) or array.shape != expected or not np.isfinite(array).all():
        raise FieldError(name)
    return array
