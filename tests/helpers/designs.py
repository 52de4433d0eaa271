"""Tables for the tests of interpretation: the public ones as frames, and simulated ones with a known structure."""

import numpy as np
import pandas as pd
from references import REFERENCE, data_path, expected

import truepca


def frame(name):
    return pd.read_csv(data_path(name), index_col=0)


def reference_fit(name, **options):
    if name == "harman74":
        return truepca.from_matrix(pd.read_csv(REFERENCE / name / "matrix.csv", index_col=0), n=145, **options)
    return truepca.pca(frame(name), columns=expected(name)["columns"], **options)


def draw(rng, shape, tails="normal"):
    """Independent values of variance 1."""
    return rng.standard_t(5, shape) * 0.6**0.5 if tails == "t5" else rng.standard_normal(shape)


def factors(rng, n, p, strengths=(1.0, 0.6), tails="normal"):
    """A few common factors, and noise of variance 1."""
    pattern = rng.standard_normal((len(strengths), p)) * np.array(strengths)[:, None]
    return draw(rng, (n, len(strengths)), tails) @ pattern + draw(rng, (n, p), tails)


def codes(result):
    return [notice.code for notice in result.notices]


def correlated_groups(rng, n, *sizes, noise=0.5):
    """Return groups of variables, each sharing a factor of its own."""
    return np.repeat(draw(rng, (n, len(sizes))), sizes, axis=1) + noise * draw(rng, (n, sum(sizes)))


def regression_pipeline(k, scale=True):
    """Return scikit-learn's regression on k components."""
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(with_std=scale), PCA(k, svd_solver="full"), LinearRegression())


def plain_pca(x, scale=True):
    """Return the eigenvalues, the loadings and a function that prepares rows, by NumPy alone."""
    divisors = x.std(axis=0, ddof=1) ** {True: 1, False: 0, "pareto": 0.5}[scale]

    def prepare(rows):
        return (rows - x.mean(axis=0)) / divisors

    _, roots, vectors = np.linalg.svd(prepare(x), full_matrices=False)
    return roots**2 / (len(x) - 1), vectors.T, prepare


def serial(rng, n, p, correlation=0.9):
    """Return unrelated stationary series of variance 1, in which each row has this correlation with the next."""
    x = draw(rng, (n, p))
    for i in range(1, n):
        x[i] = correlation * x[i - 1] + np.sqrt(1 - correlation**2) * x[i]
    return x


def replicated(rng, samples, times, p, noise=0.1):
    """Return unrelated variables for some samples, each measured several times running."""
    return np.repeat(draw(rng, (samples, p)), times, axis=0) + noise * draw(rng, (samples * times, p))
