"""Which variables make a row unusual, by reconstruction-based contributions.

A row's distance is zᵀΦz = T²/limit + Q/limit, and moving variable j alone can lower it by (Φz)ⱼ² / Φⱼⱼ. Unlike
squared residuals, this never blames an innocent variable most when only one is at fault.
"""

from statistics import NormalDist

import numpy as np

from truepca.analysis.t2_q_limits import excess, t2_and_q
from truepca.base import Floats
from truepca.model.model import Limits, Model

MOST_BLAMED = 100  # A row that is off in more variables than this is off as a whole.
FALSE_BLAME = 0.002  # This is the chance that a normal row has some variable that seems at fault.
NO_FREEDOM = 1e-9  # A variable with this share of its effect left can do nothing that the blamed ones cannot.


def faulty_variables(model: Model, z: Floats, limits: Limits) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Return the variables at fault in a prepared row, and by how many standard deviations each is off.

    Variables are corrected together, one more at a time, until the row is within the limits and no other stands out.
    A column that was constant has no deviation, so it is off by so many of its own units.
    """
    k = limits.n_components
    loadings, eigenvalues = model.loadings[:, :k], model.eigenvalues[:k]
    t2_weights, q_weight = 1 / (eigenvalues * limits.t2), 1 / (limits.q or np.inf)
    weighted = loadings * (t2_weights - q_weight)  # Φ = q_weight·I + weighted·loadingsᵀ
    diagonal = q_weight + np.einsum("ij,ij->i", weighted, loadings)
    residual_variances = (model.variances - loadings**2 @ eigenvalues).clip(0)
    usual = np.sqrt(loadings**2 @ t2_weights / limits.t2 + residual_variances * q_weight * q_weight)  # the sd of Φz
    notable = -NormalDist().inv_cdf(FALSE_BLAME / 2 / len(z)) * usual

    blamed: list[int] = []
    corrections: Floats = np.empty(0)
    corrected, freedom, columns = z.copy(), diagonal.copy(), np.empty((len(z), 0))
    while len(blamed) < MOST_BLAMED:
        slopes = q_weight * corrected + weighted @ (corrected @ loadings)
        candidates = freedom > NO_FREEDOM * diagonal
        if blamed and excess(*t2_and_q(model, corrected[None], k), limits)[0] <= 1:
            candidates &= np.abs(slopes) > notable
        if not candidates.any():
            break
        best = int(np.divide(slopes**2, freedom, out=np.full(len(z), -1.0), where=candidates).argmax())
        blamed.append(best)
        # This is one step of a Cholesky factorization of Φ, with the blamed variables as its pivots.
        column = weighted @ loadings[best] - columns @ columns[best]
        column[best] += q_weight
        columns = np.column_stack([columns, column / np.sqrt(freedom[best])])
        freedom -= columns[:, -1] ** 2
        freedom[best] = 0
        corrections = np.linalg.solve(columns[blamed].T, columns.T @ z).astype(float)
        corrected[blamed] = z[blamed] - corrections

    deviations = corrections / np.sqrt(np.where(model.varying, model.variances, 1.0)[blamed])
    return tuple(model.variables[j] for j in blamed), tuple(deviations.tolist())
