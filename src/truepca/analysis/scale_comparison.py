"""For covariance PCA: how much the variables' units decide, and what correlation PCA would give instead."""

from dataclasses import dataclass

import numpy as np

from truepca.analysis.full_spectrum import analyzed_matrix
from truepca.base import Floats, InputError, listing
from truepca.model.matrix_fit import fit_matrix
from truepca.model.result import Model
from truepca.model.table_fit import fit_table
from truepca.printing import Printable

COMPARED = 3
ALIKE = 0.95  # the correlation between two components' scores


@dataclass(frozen=True, eq=False, repr=False)
class Scaling(Printable):
    variables: tuple[str, ...]
    share: Floats  # p; each variable's part of the total variance, which correlation PCA makes equal
    proportion: Floats  # of the first few components
    loadings: Floats
    correlation_proportion: Floats  # of as many components of correlation PCA
    correlation_loadings: Floats
    agreement: Floats  # the absolute correlation between the two analyses' scores, component by component
    message: str


def compare_scalings(model: Model) -> Scaling:
    if model.scale:
        raise InputError(
            "In correlation PCA every variable has the same share of the variance. "
            "To see what the units would change, fit with scale=False (--covariance) and ask again."
        )
    k = min(COMPARED, len(model.eigenvalues), model.rank)
    other, share = _standardized(model, k), model.variances / model.total_variance
    loadings, eigenvalues = model.loadings[:, :k], model.eigenvalues[:k]
    # The covariance of the two scores is vᵀS·D⁻¹u, and vᵀS = λvᵀ.
    overlap = np.abs((loadings * other.loadings / other.unit[:, None]).sum(axis=0))
    agreement = np.minimum(overlap * np.sqrt(eigenvalues / other.eigenvalues), 1)
    verdict = "so scaling changes PC1 little" if agreement[0] >= ALIKE else "so the units decide what PC1 means"
    message = (
        f"{model.variables[np.argmax(share)]} has the largest share of the total variance, {share.max():.1%}; "
        f"correlation PCA would give each variable {1 / model.varying.sum():.1%}. "
        f"PC1 would then hold {other.proportion[0]:.1%} instead of {model.proportion[0]:.1%}, "
        f"with its largest loadings on {_leaders(other)} (now {_leaders(model)}). "
        f"The two versions' scores correlate at {agreement[0]:.2f}, {verdict}."
    )
    return Scaling(
        model.variables, share, model.proportion[:k], loadings, other.proportion, other.loadings, agreement, message
    )


def _standardized(model: Model, k: int) -> Model:
    if model.rows is not None and model.matrix is None:
        return fit_table(model.rows.table, scale=True, n_components=k)
    matrix = analyzed_matrix(model)
    if matrix is None:
        raise InputError("Correlation PCA cannot be rebuilt from a truncated saved model. Run it on the table itself.")
    return fit_matrix(matrix, names=model.variables, scale=True, n_components=k)


def _leaders(model: Model) -> str:
    size = np.abs(model.loadings[:, 0])
    return listing(model.variables[j] for j in np.argsort(-size)[:3] if size[j] >= size.max() / 2)
