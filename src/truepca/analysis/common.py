"""Old names."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from truepca.model.result import Model

P = ParamSpec("P")
T = TypeVar("T")


def remembered(compute: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate[Model, P], T]:
    """Keep a result on its model, which is immutable. The result's arrays become read-only, as callers share them."""

    @wraps(compute)
    def recall(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> T:
        memory: dict[object, T] = vars(model).setdefault("_analyses", {})
        key = (compute.__module__, compute.__name__, args, tuple(kwargs.items()))
        if key not in memory:
            result = compute(model, *args, **kwargs)
            for value in (result, *getattr(result, "__dict__", {}).values()):
                if isinstance(value, np.ndarray):
                    value.setflags(write=False)
            memory[key] = result
        return memory[key]

    return recall


def __getattr__(name: str) -> Any:
    """Return a function by its old name, until its users have moved."""
    from importlib import import_module

    module, new = {
        "column_of": ("row_values", "column_of"),
        "labels_of": ("row_values", "labels_of"),
        "rows_of": ("used_rows", "require_rows"),
        "weights_of": ("used_rows", "weights_of"),
        "generator": ("random_draws", "seeded_generator"),
        "ratio": ("array_math", "divide_or_zero"),
        "component_count": ("full_spectrum", "checked_component_count"),
    }.get(name, ("array_math", name))
    return getattr(import_module(f"truepca.analysis.{module}"), new)


if TYPE_CHECKING:
    from truepca.analysis.array_math import divide_or_zero
    from truepca.analysis.used_rows import require_rows

    ratio = divide_or_zero
    rows_of = require_rows
