"""A model as one JSON document: its numbers and names, and none of its rows. docs/models.md defines the format."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from truepca.base import Floats, InputError, Notice
from truepca.linalg.filling import Imputer
from truepca.model.result import Imputation, Limits, Model

FORMAT, VERSION = "truepca-model", 1
MOST_MATRIX_VARIABLES = 200  # beyond this, the matrix would dwarf a model of a few components
OPENING = 4096  # bytes that must show a file to be a model, before a large table is read by mistake

# What each field holds. A tuple is the shape of an array, by the names of its sizes; "?" marks what may be null.
FIELDS: dict[str, Any] = {
    "variables": [str],
    "named": bool,
    "scale": bool,
    "n_used?": int,
    "n_dropped": int,
    "n_effective?": float,
    "rank": int,
    "total_variance": float,
    "route": str,
    "residual": float,
    "notices": [{"code": str, "message": str}],
    "limits?": {"n_components": int, "t2": float, "q?": float},
    "varying": [bool],
    "mean?": ("p",),
    "sd?": ("p",),
    "eigenvalues": ("k",),
    "spectrum?": ("all",),
    "loadings": ("p", "k"),
    "matrix?": ("p", "p"),
    "imputation?": {
        "cells": int,
        "rank": int,
        "ridge": float,
        "iterations": int,
        "converged": bool,
        "imputer": {"mean": ("p",), "unit": ("p",), "loadings": ("p", "r")},
    },
}


class _FieldError(ValueError):
    """Its argument is the field's name."""


def write_model(model: Model, path: Path) -> None:
    fields = {name.rstrip("?"): getattr(model, name.rstrip("?")) for name in FIELDS}
    if len(model.variables) > MOST_MATRIX_VARIABLES:
        fields["matrix"] = None
    fields |= {name: asdict(fields[name]) for name in ("limits", "imputation") if fields[name]}
    fields |= {"notices": [asdict(notice) for notice in model.notices], "varying": model.varying.tolist()}
    fields = _typed(fields, FIELDS, "", {})
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f'{{\n"format": "{FORMAT}",\n"version": {VERSION},\n')
        for name, value in fields.items():
            if isinstance(value, np.ndarray) and value.ndim == 2:
                file.write(f'"{name}": [')
                file.writelines(f"{',' if i else ''}\n  {json.dumps(row.tolist())}" for i, row in enumerate(value))
                file.write("\n],\n")
            else:
                file.write(f'"{name}": {json.dumps(value, default=np.ndarray.tolist)},\n')
        file.write(f'"checksum": "{_checksum(fields)}"\n}}\n')


def read_model(path: str | os.PathLike[str]) -> Model:
    document = _parsed(path)
    version = document.get("version")
    if isinstance(version, int | float) and version > VERSION:
        raise InputError(
            f"{path} was saved by a newer truepca, in format version {version}; this one reads up to version "
            f"{VERSION}. Upgrade truepca to open it."
        )
    try:
        if version != VERSION:
            raise _FieldError("version")
        fields = _typed(document, FIELDS, "", {})
        if document.get("checksum") != _checksum(fields):
            raise _damaged(path, "its contents no longer match its checksum")
        return _model(fields)
    except _FieldError as error:
        raise _damaged(path, f"its field {error.args[0]!r} is missing or malformed") from None


def _parsed(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with Path(path).expanduser().open("rb") as file:
            opening = file.read(OPENING)
            # Zero bytes and a byte order mark are what an editor's UTF-16 or UTF-8 adds.
            plausible = opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
            document = json.loads(opening + file.read()) if plausible else {}
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}. Check its name and folder.") from None
    except (ValueError, RecursionError):
        raise _damaged(path, "it is cut short, or is not valid JSON") from None
    if document.get("format") != FORMAT:
        raise InputError(f"{path} is not a truepca model. Make one with `truepca run FILE --save MODEL` or fit.save().")
    return dict(document)


def _damaged(path: str | os.PathLike[str], how: str) -> InputError:
    return InputError(f"The model {path} is damaged: {how}. Restore it from a copy, or fit and save it again.")


def _typed(value: Any, kind: Any, name: str, sizes: dict[str, int]) -> Any:
    """The value as `kind` describes it. `sizes` gathers the arrays' sizes, which must agree."""
    if isinstance(kind, dict) and isinstance(value, dict):
        fields = {}
        for key, inner in kind.items():
            field = key.rstrip("?")
            absent = key != field and value.get(field, ...) is None
            fields[field] = None if absent else _typed(value.get(field), inner, f"{name}.{field}".lstrip("."), sizes)
        return fields
    if isinstance(kind, list) and isinstance(value, list | tuple):
        return [_typed(item, kind[0], name, sizes) for item in value]
    if isinstance(kind, tuple):
        return _array(value, kind, name, sizes)
    if kind is float:
        return float(_array(value, (), name, sizes))
    value = value.item() if isinstance(value, np.generic) else value
    if kind is int and type(value) is float and value.is_integer():  # JSON does not tell 50 from 50.0
        return int(value)
    if type(value) is not kind:
        raise _FieldError(name)
    return value


def _array(value: Any, shape: tuple[str, ...], name: str, sizes: dict[str, int]) -> Floats:
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise _FieldError(name) from None
    expected = tuple(sizes.setdefault(size, length) for size, length in zip(shape, array.shape, strict=False))
    if array.ndim != len(shape) or array.shape != expected or not np.isfinite(array).all():
        raise _FieldError(name)
    return array


def _checksum(fields: dict[str, Any]) -> str:
    """Of the values, not of the text: a file may be indented again, or pass through another program's JSON."""

    def digest(array: Floats) -> str:
        return hashlib.sha256(np.ascontiguousarray(array + 0.0, dtype="<f8").tobytes()).hexdigest()  # −0 becomes 0

    return hashlib.sha256(json.dumps(fields, default=digest, sort_keys=True).encode()).hexdigest()


def _model(fields: dict[str, Any]) -> Model:
    for name in ("variables", "varying"):
        if len(fields[name]) != len(fields["loadings"]):
            raise _FieldError(name)
    if imputation := fields["imputation"]:
        fields["imputation"] = Imputation(**imputation | {"imputer": Imputer(**imputation["imputer"])})
    fields |= {
        "variables": tuple(fields["variables"]),
        "varying": np.array(fields["varying"]),
        "loadings": np.asfortranarray(fields["loadings"]),  # as a fit has them, so that scores repeat to the last bit
        "notices": tuple(Notice(**notice) for notice in fields["notices"]),
        "limits": fields["limits"] and Limits(**fields["limits"]),
    }
    return Model(**fields)
