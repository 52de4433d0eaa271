"""Results as strict JSON, at full precision. Keys are the attribute names, and an undefined number is null."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """Return dataclasses, arrays and containers as dicts, lists, numbers and text.

    A field whose name starts with an underscore, or that is declared with `repr=False`, is left out.
    """
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biuf" and np.isfinite(value).all():
            return value.tolist()
        return plain(value.tolist())
    if is_dataclass(value):
        public = [field.name for field in fields(value) if field.repr and not field.name.startswith("_")]
        return {name: plain(getattr(value, name)) for name in public}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return str(value)


def dumps(value: Any) -> str:
    """Return a JSON object with one key on each line. It is all ASCII, so the terminal's encoding cannot change it."""
    # A dict's values are converted one at a time, because a large array takes far more memory as a list.
    members = value if isinstance(value, dict) else plain(value)
    lines = (f"  {json.dumps(key)}: {json.dumps(plain(item), allow_nan=False)}" for key, item in members.items())
    return "{\n" + ",\n".join(lines) + "\n}"
