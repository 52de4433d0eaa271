"""The components that a fit left out. Many answers depend on them, and none should depend on `n_components`."""

import numpy as np

from truepca.analysis.common import remembered
from truepca.base import Floats
from truepca.model.result import Model
from truepca.model.table_fit import fit_table

MOST_EIGENVALUES = 3_000  # past this, finding them all takes far longer than a truncated fit did


def size(model: Model) -> int:
    """How many components the table has: min(n − 1, p), counting the columns that vary."""
    if model.spectrum is not None:
        return len(model.spectrum)
    p = int(model.varying.sum())
    return p if model.n_used is None else min(model.n_used - 1, p)


def is_truncated(model: Model) -> bool:
    return len(model.eigenvalues) < size(model)


def extended(model: Model, k: int) -> Model:
    """The same analysis with at least k components, or as many as exist. Without rows it stays as it is."""
    k = min(k, size(model))
    if k <= len(model.eigenvalues) or model.rows is None:
        return model
    return _refitted(model, k)


@remembered
def _refitted(model: Model, k: int) -> Model:
    assert model.rows is not None
    return fit_table(model.rows.table, scale=model.scale, n_components=k)


@remembered
def spectrum(model: Model) -> Floats:
    """Every eigenvalue, or only the fit's own where the others are out of reach."""
    if model.spectrum is not None:
        return model.spectrum
    k = len(model.eigenvalues)
    if size(model) > MOST_EIGENVALUES:
        return model.eigenvalues
    if model.matrix is None:
        return extended(model, size(model)).eigenvalues
    rest = np.linalg.eigvalsh(model.matrix)[::-1][k : size(model)]
    return np.concatenate([model.eigenvalues, rest.clip(0, model.eigenvalues[-1])])


def analyzed_matrix(model: Model) -> Floats | None:
    """R or S, rebuilt from all the components if the fit did not form it. It is p × p: not for wide tables."""
    if model.matrix is not None:
        return model.matrix
    whole = extended(model, size(model))
    return None if is_truncated(whole) else whole.scaled_loadings @ whole.scaled_loadings.T
