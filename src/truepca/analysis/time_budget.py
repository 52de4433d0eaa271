"""What each step of an overview costs, in seconds on two current cores, and how much it may spend.

Costs are estimated from the table's shape and never timed, so the same input gives the same screen on any machine.
"""

from math import inf

from truepca.analysis.full_spectrum import count_components
from truepca.analysis.resampling import solved_width
from truepca.analysis.stability import MOST_GROUPS
from truepca.analysis.used_rows import is_remote
from truepca.model.result import Model

MOMENT = 0.04  # allowed however small the table
SHARE = 0.15  # of a run; the rest of a fifth is for the steps that are always taken
START = 0.2  # of the program


def allowance(model: Model) -> float:
    return MOMENT if is_remote(model) else max(MOMENT, SHARE * (START + _fitting(model)))


def one_pass(model: Model, k: int) -> float:
    return _loading(model) + _cells(model) * (5e-9 + 5e-11 * solved_width(model, k))


def all_eigenvalues(model: Model) -> float:
    if model.spectrum is not None:
        return 0.0
    return (
        3e-11 * count_components(model) ** 3
        + 4e-8 * count_components(model) ** 2
        + (_fitting(model) if model.matrix is None else 0)
    )


def spare_components(model: Model, k: int) -> float:
    """Those that resampling needs beyond the fit's own."""
    m = solved_width(model, k)
    return 0.0 if m == len(model.variables) or m <= len(model.eigenvalues) else _fitting(model)


def one_resample(model: Model, k: int) -> float:
    p, m = len(model.variables), solved_width(model, k)
    return 1e-5 + 6e-8 * m**2 * (1 if m == p else 2) + p * m * (1e-8 + 3e-11 * min(model.n_used or 0, MOST_GROUPS))


def _cells(model: Model) -> float:
    return (model.n_used or 0) * len(model.variables)


def _loading(model: Model) -> float:
    """Reading a streamed table once, at the pace of the fastest format. Rows are never fetched from a cluster."""
    if is_remote(model):
        return inf
    return 6e-9 * _cells(model) if model.rows and model.rows.whole is None else 0.0


def _fitting(model: Model) -> float:
    stored = getattr(model.rows.table.cells, "nnz", _cells(model)) if model.rows else 0
    return _loading(model) + stored * (1e-9 + 5e-12 * min(count_components(model), 1_000))
