"""A model as one JSON document, with its numbers and names and none of its rows. docs/models.md defines the format."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from truepca.advice import either
from truepca.base import Floats, InputError, Notice
from truepca.model.estimators import CLASSICAL, ESTIMATES, Estimator
from truepca.model.model import Inputs, Limits, LimitTable, Model, RotatedAxes
from truepca.model.recipe import Recipe
from truepca.model.saved_fields import FieldError, checked_fields, checksum
from truepca.preparation import ColumnScaling, Preparation, StepRequest
from truepca.preparation.imputation import Imputation
from truepca.preparation.step_registry import IMPUTE, STEPS
from truepca.tables.paths import expanded

FORMAT, VERSION = "truepca-model", 2
MOST_MATRIX_VARIABLES = 200  # beyond this, the matrix would dwarf a model of a few components
OPENING_BYTES = 4096  # these must show a file to be JSON, before a large table is read by mistake


class _NewerError(ValueError):
    """The model uses something that a later release added. The argument names it."""


def _step_fields(saved: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the types of one saved step, which its name decides."""
    name = saved.get("step")
    if not isinstance(name, str):
        raise FieldError("prepare.step")
    if name not in STEPS:
        raise _NewerError(f"the step {name!r}")
    return {"step": str, "argument": str, "fitted": StepRequest(name).step_class.saved_fields}


def _estimator_fields(saved: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the types of the saved estimator, which its name decides."""
    name = saved.get("name")
    if not isinstance(name, str):
        raise FieldError("estimator.name")
    if name == CLASSICAL.name:
        return {"name": str}
    if name not in ESTIMATES:
        raise _NewerError(f"the estimator {name!r}")
    return {"name": str, "fitted": Estimator(name).estimate_class.saved_fields}


# The fields of each version, in the notation of saved_fields.py. A version keeps all those of the one before it.
_VERSION_1: dict[str, Any] = {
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
    "imputation?": Imputation.saved_fields,
}
_VERSION_2 = _VERSION_1 | {
    "scaling": str,
    "estimator": _estimator_fields,
    "prepare": [_step_fields],
    "inputs?": [str],
    "mean_remainder?": ("p",),
    "n_columns?": int,
    "drop_totals": bool,
    "transposed": bool,
    "layer?": str,
    "limits?": _VERSION_1["limits?"] | {"level?": float},
    "limit_table?": {"levels": ("levels",), "t2": ("tabled", "levels"), "q": ("tabled", "levels")},
    "rotation?": {"method": str, "normalize": bool, "matrix": ("rotated", "rotated")},
    "aligned": bool,
    "recommended?": int,
    "missing_codes": [{"variable": str, "codes": [float]}],
    "orders": [{"variable": str, "categories": [str]}],
    "descriptions": [{"variable": str, "description": str}],
}
FIELDS = {1: _VERSION_1, 2: _VERSION_2}


def _version_1_as_2(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {
        "scaling": ColumnScaling.of(fields["scale"]).name.lower(),
        "estimator": {"name": CLASSICAL.name},
        "prepare": [],
        "inputs": None,
        "mean_remainder": None,
        "n_columns": None,
        "drop_totals": False,
        "transposed": False,
        "layer": None,
        "limit_table": None,
        "rotation": None,
        "aligned": False,
        "recommended": None,
        "missing_codes": [],
        "orders": [],
        "descriptions": [],
    }


def write_model(model: Model, path: Path) -> None:
    """Write the model, with each field and each row of a matrix on a line of its own."""
    fields = checked_fields(_fields_of(model), FIELDS[VERSION])
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f'{{\n"format": "{FORMAT}",\n"version": {VERSION},\n')
        for name, value in fields.items():
            if isinstance(value, np.ndarray) and value.ndim == 2:
                file.write(f'"{name}": [')
                file.writelines(f"{',' if i else ''}\n  {_row_as_json(row)}" for i, row in enumerate(value))
                file.write("\n],\n")
            else:
                file.write(f'"{name}": {json.dumps(value, default=np.ndarray.tolist)},\n')
        file.write(f'"checksum": "{checksum(fields)}"\n}}\n')


def _row_as_json(row: Floats) -> str:
    """Return the numbers with every digit. The standard library takes a quarter of a second for 500,000."""
    return orjson.dumps(row.tolist()).decode()


def read_model(path: str | os.PathLike[str]) -> Model:
    """Return the model in a file of this or any earlier version."""
    document = _parsed(path)
    version = document.get("version")
    try:
        if isinstance(version, int | float) and version > VERSION:
            raise _NewerError(f"format version {version}")
        if not isinstance(version, int | float) or version not in FIELDS:
            raise FieldError("version")
        fields = checked_fields(document, FIELDS[int(version)])
        if document.get("checksum") != checksum(fields):
            raise _damaged(path, "its contents no longer match its checksum")
        return _model_of(_version_1_as_2(fields) if version == 1 else fields)
    except FieldError as error:
        raise _damaged(path, f"its field {error.args[0]!r} is missing or malformed") from None
    except _NewerError as error:
        raise InputError(
            f"{path} was saved by a newer truepca: it uses {error.args[0]}, which this one does not know. "
            "Upgrade truepca to open it."
        ) from None


def _parsed(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with expanded(path).open("rb") as file:
            opening = file.read(OPENING_BYTES)
            # Zero bytes and a byte order mark are what an editor's UTF-16 or UTF-8 adds.
            plausible = opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
            document = json.loads(opening + file.read()) if plausible else {}
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}. Check its name and folder.") from None
    except (ValueError, RecursionError):
        raise _damaged(path, "it is cut short, or is not valid JSON") from None
    if document.get("format") != FORMAT:
        saving = either(python="fit.save(path)", command_line="truepca run FILE --save MODEL")
        raise InputError(f"{path} is not a truepca model. Make one with {saving}.")
    return dict(document)


def _damaged(path: str | os.PathLike[str], how: str) -> InputError:
    return InputError(f"The model {path} is damaged: {how}. Restore it from a copy, or fit and save it again.")


def _fields_of(model: Model) -> dict[str, Any]:
    inputs, preparation = model.inputs, model.preparation
    return {
        "variables": model.variables,
        "inputs": None if inputs.variables == model.variables else inputs.variables,
        "named": inputs.named,
        "n_columns": inputs.n_columns,
        "drop_totals": inputs.drop_totals,
        "transposed": inputs.transposed,
        "layer": inputs.layer,
        "missing_codes": [{"variable": name, "codes": codes} for name, codes in inputs.missing_codes.items()],
        "orders": [{"variable": name, "categories": order} for name, order in inputs.orders.items()],
        "descriptions": [{"variable": name, "description": text} for name, text in inputs.descriptions.items()],
        "prepare": [
            {"step": request.name, "argument": request.argument, "fitted": step.saved()}
            for request, step in zip(model.recipe.steps, preparation.steps, strict=False)
            if request.name != IMPUTE
        ],
        # As the last step, imputation has a field of its own, where other programs look for it.
        "imputation": model.imputation.saved() if model.imputation and model.recipe.steps[-1].name == IMPUTE else None,
        "scale": preparation.standardizes,
        "scaling": preparation.scaling.name.lower(),
        "varying": preparation.varying.tolist(),
        "mean": preparation.mean,
        "mean_remainder": preparation.mean_remainder,
        "sd": preparation.sd,
        "estimator": {
            "name": model.recipe.estimator.name,
            "fitted": model.estimate.saved() if model.estimate else None,
        },
        "matrix": model.matrix if len(model.variables) <= MOST_MATRIX_VARIABLES else None,
        "notices": [asdict(notice) for notice in model.notices],
        "limits": asdict(model.limits) if model.limits else None,
        "limit_table": asdict(model.limit_table) if model.limit_table else None,
        "rotation": asdict(model.rotation) if model.rotation else None,
    } | {name: getattr(model, name) for name in _PLAIN_FIELDS}


# These are saved under the names that they have in a model.
_PLAIN_FIELDS = ["eigenvalues", "loadings", "spectrum", "total_variance", "rank", "route", "residual"]
_PLAIN_FIELDS += ["n_used", "n_dropped", "n_effective", "recommended", "aligned"]


def _model_of(fields: dict[str, Any]) -> Model:
    for name in ("variables", "varying"):
        if len(fields[name]) != len(fields["loadings"]):
            raise FieldError(name)
    if fields["scaling"].upper() not in ColumnScaling.__members__:
        raise _NewerError(f"the scaling {fields['scaling']!r}")
    saved_steps = [(StepRequest(saved["step"], saved["argument"]), saved["fitted"]) for saved in fields["prepare"]]
    if fields["imputation"]:
        saved_steps.append((StepRequest(IMPUTE), fields["imputation"]))
    scaling = ColumnScaling[fields["scaling"].upper()]
    steps = tuple(request.step_class.restored(saved) for request, saved in saved_steps)
    requests = tuple(request for request, _ in saved_steps)
    estimator = Estimator(fields["estimator"]["name"])
    if not estimator.classical:
        steps += (estimator.estimate_class.restored(fields["estimator"]["fitted"]),)
    plain = {name: fields[name] for name in _PLAIN_FIELDS}
    # The loadings are laid out as a fit has them, so that scores repeat to the last bit.
    plain["loadings"] = np.asfortranarray(plain["loadings"])
    return Model(
        recipe=Recipe(scaling, len(fields["eigenvalues"]), requests, estimator),
        inputs=Inputs(
            variables=tuple(fields["inputs"] or fields["variables"]),
            named=fields["named"],
            n_columns=fields["n_columns"],
            drop_totals=fields["drop_totals"],
            transposed=fields["transposed"],
            layer=fields["layer"],
            missing_codes={entry["variable"]: entry["codes"] for entry in fields["missing_codes"]},
            orders={entry["variable"]: entry["categories"] for entry in fields["orders"]},
            descriptions={entry["variable"]: entry["description"] for entry in fields["descriptions"]},
        ),
        preparation=Preparation(
            scaling, np.array(fields["varying"]), fields["mean"], fields["sd"], steps, fields["mean_remainder"]
        ),
        matrix=fields["matrix"],
        notices=tuple(Notice(**notice) for notice in fields["notices"]),
        limits=Limits(**fields["limits"]) if fields["limits"] else None,
        limit_table=LimitTable(**fields["limit_table"]) if fields["limit_table"] else None,
        rotation=RotatedAxes(**fields["rotation"]) if fields["rotation"] else None,
        **plain,
    )
