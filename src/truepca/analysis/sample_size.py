"""sample_size."""

from truepca.base import InputError
from truepca.model.result import Model


def effective_rows(model: Model) -> float:
    """Kish's (Σw)² / Σw²: how many rows of equal weight the table is worth."""
    if model.n_used is None:
        raise InputError("The number of rows behind this matrix is not known. Give it as n (--n on the command line).")
    return model.n_effective or model.n_used
