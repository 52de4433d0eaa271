"""MOVING."""

from truepca.analysis.regression import Regression

__all__ = ["Regression"]
