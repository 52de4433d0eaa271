"""Saving a model to a file, and reading it again."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from truepca.base import InputError, UnavailableError
from truepca.model.model import Model
from truepca.model.saving import read_model, write_model
from truepca.tables.writing import Place, atomic


def save(model: Model, path: Place, *, inputs: Iterable[Place] = ()) -> Path:
    """Write the model, with the limits of T² and Q for new rows where they are defined. `inputs` are kept safe."""
    from truepca.analysis.monitoring_limits import with_limits
    from truepca.analysis.retention import quick_recommendation

    _check_path(path)
    with atomic(path, inputs=[*inputs, *(model.rows.table.schema.paths if model.rows else ())]) as temporary:
        recommended = quick_recommendation(model)
        if model.limits is None:
            with suppress(UnavailableError):
                model = with_limits(model)
        write_model(replace(model, recommended=recommended), temporary)
    return Path(path)


def load_model(path: Place) -> Model:
    _check_path(path)
    return read_model(path)


def _check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A model is kept in a file, so give a path such as 'model.json'; got {type(path).__name__}.")
