"""Row weights, checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from truepca.base import Floats, InputError, count


def as_weights(given: Any) -> Floats:
    """A copy of the caller's weights as a vector, with NaN for a gap."""
    try:
        if np.iscomplexobj(given):
            raise TypeError
        weights = np.ma.filled(np.ma.array(given, dtype=np.float64, copy=True), np.nan)
    except (TypeError, ValueError):
        raise InputError("The weights must be a column's name, or one real number per row with none missing.") from None
    if weights.ndim != 1 and weights.shape[1:] != (1,):
        raise InputError(f"The weights have shape {weights.shape}. Give a column's name, or one number per row.")
    return np.asarray(weights).ravel()


def are_usable(weights: Floats) -> bool:
    return bool(weights.min(initial=0) >= 0 and weights.max(initial=0) < np.inf)


def check_each(weights: Floats, place: Callable[[int], str], start: int = 0) -> None:
    if not are_usable(weights):
        row = int(np.argmin((weights >= 0) & (weights < np.inf)))
        value = weights[row]
        fault = "missing" if np.isnan(value) else f"negative ({value:g})" if value < 0 else "infinite"
        raise InputError(f"The weight in {place(start + row)} is {fault}. Each row needs a finite weight of 0 or more.")


def check_all(n_weights: int, any_positive: bool, n_rows: int) -> None:
    if n_weights != n_rows:
        raise InputError(f"{count(n_weights, 'weight')} came with {count(n_rows, 'row')}. Give one weight per row.")
    if n_rows and not any_positive:
        raise InputError("The weights are all zero. At least two rows need a positive weight.")


def checked(given: Any, n_rows: int, place: Callable[[int], str]) -> Floats:
    weights = as_weights(given)
    check_all(len(weights), bool(weights.any()), n_rows)
    check_each(weights, place)
    return weights
