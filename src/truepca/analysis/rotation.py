"""Rotated components, which span the same space as the leading components on axes that are easier to name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np

from truepca.advice import option
from truepca.analysis.component_readings import Reading, read_rotated
from truepca.analysis.retention import components_to_keep
from truepca.analysis.rotation_criteria import oblimin, promax, varimax
from truepca.analysis.used_rows import require_rows
from truepca.base import Floats, InputError, UnavailableError
from truepca.linalg.signs import rule_signs
from truepca.linalg.threads import one_blas_thread
from truepca.model.model import Model
from truepca.printing import Printable

MOST_COMPONENTS = 100  # The work grows with the cube of their number, and nobody names so many.
TIED_DECIMALS = 9  # Variances that agree this far keep their order, so that rounding does not decide it.


class RotationMethod(StrEnum):
    """A rotation method is a criterion of simple structure."""

    VARIMAX = "varimax"
    PROMAX = "promax"
    OBLIMIN = "oblimin"


CRITERIA: dict[RotationMethod, Callable[[Floats], Floats]] = {
    RotationMethod.VARIMAX: varimax,
    RotationMethod.PROMAX: promax,
    RotationMethod.OBLIMIN: oblimin,
}


@dataclass(frozen=True, eq=False, repr=False)
class Rotation(Printable):
    """A rotation holds k rotated components. Their variances are not eigenvalues, and oblique ones are correlated."""

    method: RotationMethod
    variables: tuple[str, ...]
    components: tuple[str, ...]  # RC1, RC2, ...
    scaled_loadings: Floats  # p × k; for promax and oblimin, the pattern matrix
    structure: Floats  # p × k; the variables' covariances with the scores
    correlations: Floats  # k × k, between the rotated components
    variance: Floats  # k; sums to the variance of the components that were rotated
    proportion: Floats
    matrix: Floats  # k × k; the unrotated scaled loadings times this are `scaled_loadings`
    score_weights: Floats  # p × k; prepared rows times this are `scores`
    readings: tuple[Reading, ...]  # a sentence on each component
    _model: Model = field(repr=False)

    @cached_property
    def scores(self) -> Floats:
        """Return the used rows' scores on the rotated components, each of variance 1."""
        return require_rows(self._model, "Scores need").project(self.score_weights)


def rotate(model: Model, method: str = RotationMethod.VARIMAX, n_components: int | None = None) -> Rotation:
    """Return the leading components rotated, in order of their variance and with the usual rule for signs."""
    if method not in list(RotationMethod):
        raise InputError(f"There is no rotation named {method!r}. Choose from: {', '.join(RotationMethod)}.")
    method, k = RotationMethod(method), _components_to_rotate(model, n_components)
    unrotated, eigenvalues = model.scaled_loadings[:, :k], model.eigenvalues[:k]
    matrix, inverse = _matrix_and_inverse(method, unrotated / np.sqrt(eigenvalues[0]))
    variance = np.diag(inverse * eigenvalues @ matrix)
    order = np.argsort(-(variance / variance.max()).round(TIED_DECIMALS), kind="stable")
    signs = rule_signs(unrotated @ matrix[:, order])
    matrix, inverse = matrix[:, order] * signs, inverse[order] * signs[:, None]
    components, pattern = tuple(f"RC{j + 1}" for j in range(k)), unrotated @ matrix
    proportion = variance[order] / model.total_variance
    return Rotation(
        method=method,
        variables=model.variables,
        components=components,
        scaled_loadings=pattern,
        structure=unrotated @ inverse.T,
        correlations=inverse @ inverse.T,
        variance=variance[order],
        proportion=proportion,
        matrix=matrix,
        score_weights=model.loadings[:, :k] / np.sqrt(eigenvalues) @ inverse.T,
        readings=read_rotated(model, components, pattern, proportion),
        _model=model,
    )


def _components_to_rotate(model: Model, n_components: int | None) -> int:
    k = components_to_keep(model, n_components)
    if n_components is None:
        k = min(max(k, 2), len(model.eigenvalues), model.rank)  # One component has nowhere to turn.
    if k > MOST_COMPONENTS:
        raise UnavailableError(
            f"At most {MOST_COMPONENTS} components can be rotated, not {k:,}. "
            f"Choose fewer with {option('n_components')}."
        )
    return k


def _matrix_and_inverse(method: RotationMethod, loadings: Floats) -> tuple[Floats, Floats]:
    if loadings.shape[1] == 1:
        return np.eye(1), np.eye(1)
    try:
        with one_blas_thread():  # Its threads would only spin on thousands of small products.
            matrix = CRITERIA[method](loadings)
        return matrix, np.asarray(np.linalg.inv(matrix), dtype=float)
    except np.linalg.LinAlgError:
        raise UnavailableError(
            f"The {method} rotation did not converge: these components have no simple structure. "
            f"Try fewer, with {option('n_components', loadings.shape[1] - 1)}."
        ) from None
