"""Saving a fit, and loading it again."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from truepca.base import InputError
from truepca.model.result import Model

if TYPE_CHECKING:
    from truepca.api.fit import Fit

Place = str | os.PathLike[str]


class Storing:
    model: Model

    def save(self, path: Place) -> Path:
        """Write the fit as one JSON file, for `truepca.load` and `truepca transform`. It holds no row of the data."""
        return save(self.model, path)


def save(model: Model, path: Place, *, inputs: Iterable[Place] = ()) -> Path:
    """Write the model, with the limits of T² and Q for new rows where they are defined. `inputs` are kept safe."""
    from truepca.analysis.t2_q_limits import limits
    from truepca.model.saving import write_model
    from truepca.tables.writing import atomic

    _check_path(path)
    with atomic(path, inputs=[*inputs, *(model.rows.table.paths if model.rows else ())]) as temporary:
        if model.limits is None:
            with suppress(InputError):
                model = replace(model, limits=limits(model))
        write_model(model, temporary)
    return Path(path)


def load(path: Place) -> "Fit":
    """A saved fit. It scores new rows exactly as the original did, but has no rows, and so no `scores`, of its own."""
    from truepca.api.fit import Fit
    from truepca.model.saving import read_model

    _check_path(path)
    return Fit(read_model(path))


def _check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A model is kept in a file, so give a path such as 'model.json'; got {type(path).__name__}.")
