"""The components that a fit left out. Many answers depend on them, and none should depend on `n_components`."""

from numbers import Integral
from typing import Any

import numpy as np

from truepca.analysis.common import remembered
from truepca.base import Floats, InputError
from truepca.model.result import Model
from truepca.model.table_fit import fit_table

MOST_EIGENVALUES = 3_000  # past this, finding them all takes far longer than a truncated fit did


def count_components(model: Model) -> int:
    """How many components the table has: min(n − 1, p), counting the columns that vary."""
    if model.spectrum is not None:
        return len(model.spectrum)
    p = int(model.varying.sum())
    return p if model.n_used is None else min(model.n_used - 1, p)


def is_truncated(model: Model) -> bool:
    return len(model.eigenvalues) < count_components(model)


def with_components(model: Model, k: int) -> Model:
    """The same analysis with at least k components, or as many as exist. Without rows it stays as it is."""
    k = min(k, count_components(model))
    if k <= len(model.eigenvalues) or model.rows is None:
        return model
    return _refitted(model, k)


@remembered
def _refitted(model: Model, k: int) -> Model:
    assert model.rows is not None
    return fit_table(model.rows.table, scale=model.scale, n_components=k)


@remembered
def all_eigenvalues(model: Model) -> Floats:
    """Every eigenvalue, or only the fit's own where the others are out of reach."""
    if model.spectrum is not None:
        return model.spectrum
    k = len(model.eigenvalues)
    if count_components(model) > MOST_EIGENVALUES:
        return model.eigenvalues
    if model.matrix is None:
        return with_components(model, count_components(model)).eigenvalues
    rest = np.linalg.eigvalsh(model.matrix)[::-1][k : count_components(model)]
    return np.concatenate([model.eigenvalues, rest.clip(0, model.eigenvalues[-1])])


def analyzed_matrix(model: Model) -> Floats | None:
    """R or S, rebuilt from all the components if the fit did not form it. It is p × p: not for wide tables."""
    if model.matrix is not None:
        return model.matrix
    whole = with_components(model, count_components(model))
    return None if is_truncated(whole) else whole.scaled_loadings @ whole.scaled_loadings.T


def checked_component_count(model: Model, n_components: Any) -> int:
    """A number of leading components asked for by the user, once it is known that they exist and have variance."""
    most = min(len(model.eigenvalues), model.rank)
    if isinstance(n_components, bool) or not isinstance(n_components, Integral) or not 1 <= int(n_components) <= most:
        raise InputError(
            f"n_components is {n_components!r}, but must be a whole number from 1 to {most}, "
            "the number of components in this result that have any variance."
        )
    return int(n_components)
