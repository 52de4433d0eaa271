"""A replacement for `sklearn.decomposition.PCA`, on truepca's engine."""

from truepca.base import optional

optional("sklearn", "sklearn")

from truepca.sklearn.estimator import PCA  # noqa: E402

__all__ = ["PCA"]
