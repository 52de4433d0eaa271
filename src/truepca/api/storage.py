"""Saving a model to a file, and reading it again."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from truepca.base import DataChangedError, InputError, UnavailableError
from truepca.model.model import Model
from truepca.model.saving import read_model, write_model
from truepca.tables.writing import Place, atomic


def save(model: Model, path: Place, *, inputs: Iterable[Place] = ()) -> Path:
    """Write the model, with the limits of T² and Q for new rows where they are defined. `inputs` are kept safe."""
    _check_path(path)
    with atomic(path, inputs=[*inputs, *model.paths]) as temporary:
        try:
            model = _with_conclusions(model)
        except DataChangedError:  # They then come from the model alone, so that it can still be saved.
            model = _with_conclusions(replace(model, rows=None))
        write_model(model, temporary)
    return Path(path)


def _with_conclusions(model: Model) -> Model:
    """Return the model with what it can no longer work out once its rows are gone."""
    from truepca.analysis.monitoring_limits import limit_table, monitoring_limits
    from truepca.analysis.retention import quick_recommendation

    limits, table = model.limits, model.limit_table
    if limits is None:
        with suppress(UnavailableError):
            limits, table = monitoring_limits(model), limit_table(model)
    return replace(model, recommended=quick_recommendation(model), limits=limits, limit_table=table)


def load_model(path: Place) -> Model:
    _check_path(path)
    return read_model(path)


def _check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A model is kept in a file, so give a path such as 'model.json'; got {type(path).__name__}.")
