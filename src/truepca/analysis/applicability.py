"""Declining a method whose theory does not hold for a model's recipe."""

from truepca.base import UnavailableError
from truepca.model.model import Model


def require_classical(model: Model, method: str) -> None:
    """Decline unless the analyzed matrix is the rows' ordinary one, which resampling by sums and normal theory assume.

    `method` begins the refusal's sentence.
    """
    estimator = model.recipe.estimator
    if not estimator.classical:
        raise UnavailableError(
            f"{method} cannot be worked out for this fit. The method holds for the ordinary covariances of the rows, "
            f"and this fit's matrix is a {estimator.name} estimate."
        )
