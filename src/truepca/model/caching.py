"""Keeping a result on the model that it was computed from."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from truepca.model.model import Model

P = ParamSpec("P")
T = TypeVar("T")


def cached(compute: Callable[Concatenate[Model, P], T]) -> Callable[Concatenate[Model, P], T]:
    """Compute a function of a model only once. The result's arrays become read-only, since callers share them."""

    @wraps(compute)
    def recall(model: Model, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute.__module__, compute.__name__, args, tuple(kwargs.items()))
        if key not in model.cache:
            result = compute(model, *args, **kwargs)
            for value in (result, *getattr(result, "__dict__", {}).values()):
                if isinstance(value, np.ndarray):
                    value.setflags(write=False)
            model.cache[key] = result
        found: T = model.cache[key]
        return found

    return recall
