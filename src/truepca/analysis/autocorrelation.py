"""Autocorrelations, and the factors by which they inflate sampling variances (Bartlett)."""

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.base import Floats


def autocorrelations(series: Floats) -> Floats:
    """Return the columns' pooled autocorrelations at lags 1, 2, ..., until the first that is not positive."""
    n = len(series)
    power = np.abs(np.fft.rfft(series - series.mean(axis=0), 2 * n, axis=0)) ** 2
    covariances = np.fft.irfft(power.sum(axis=1))[:n]
    correlations = divide_or_zero(covariances[1:], covariances[0])
    return correlations[: np.argmax(correlations <= 0)]


def mean_inflation(correlations: Floats) -> float:
    """Return the inflation for the mean of a series with these autocorrelations."""
    return 1 + 2 * float(correlations.sum())


def covariance_inflation(first: Floats, second: Floats) -> float:
    """Return the inflation for the covariance of two unrelated series with these autocorrelations."""
    lags = min(len(first), len(second))
    return mean_inflation(first[:lags] * second[:lags])
