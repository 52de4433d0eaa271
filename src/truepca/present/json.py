"""Results as strict JSON, at full precision. Keys are the attribute names, and an undefined number is null."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """Dataclasses, arrays and containers as dicts, lists, numbers and text.

    A field whose name starts with an underscore, or that is declared with `repr=False`, is left out.
    """
    if isinstance(value, np.ndarray | np.generic):
        finite = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if finite else plain(value.tolist())
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.repr and not f.name.startswith("_")}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)


def dumps(value: Any) -> str:
    """One top-level key on each line. All ASCII, so the terminal's encoding cannot change it."""
    items = (value if isinstance(value, dict) else plain(value)).items()  # large arrays become lists one at a time
    lines = (f"  {json.dumps(key)}: {json.dumps(plain(item), allow_nan=False)}" for key, item in items)
    return "{\n" + ",\n".join(lines) + "\n}"
