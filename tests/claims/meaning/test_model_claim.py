import numpy as np
import pandas as pd
import prince
import pytest
from references import data_path, expected
from sklearn.decomposition import PCA, IncrementalPCA, KernelPCA, TruncatedSVD
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from statsmodels.multivariate.pca import PCA as StatsmodelsPCA

from truepca.base import InputError
from truepca.claims import read_claim

X = pd.read_csv(data_path("usarrests"), index_col=0)


@pytest.mark.parametrize(
    ("fit", "matrix", "factor", "scale"),
    [
        (lambda: PCA(2).fit(X), "covariance", 1, None),
        (lambda: IncrementalPCA().fit(X), "covariance", 1, None),
        (lambda: TruncatedSVD(2).fit(X - X.mean()), "covariance", 49, None),
        (lambda: make_pipeline(StandardScaler(with_std=False), PCA()).fit(X), "covariance", 1, False),
        (
            lambda: make_pipeline(StandardScaler(), PCA(), LinearRegression()).fit(X, X.Rape),
            "correlation",
            50 / 49,
            True,
        ),
        (lambda: prince.PCA().fit(X), "correlation", 1, True),
        (lambda: prince.PCA().fit(X.assign(z=X.Rape**2), supplementary_columns=["z"]), "correlation", 1, True),
        (lambda: StatsmodelsPCA(X), "correlation", 50, True),
    ],
)
def test_models(fit, matrix, factor, scale):
    claim, reference = read_claim(model=fit()), expected("usarrests")[matrix]
    first = claim.loadings.values[:, 0]
    assert claim.eigenvalues.values[0, 0] == pytest.approx(factor * reference["eigenvalues"][0])
    assert abs(first @ np.array(reference["loadings"])[:, 0]) == pytest.approx(np.linalg.norm(first))
    assert claim.loadings.rows == tuple(X.columns)
    assert claim.scale is scale


def test_float32_is_marked():
    assert "single" in read_claim(model=PCA().fit(X.astype("float32"))).loadings.marks


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (PCA(), "not a fitted PCA"),
        (prince.PCA(), "not a fitted PCA"),
        (KernelPCA().fit(X), "KernelPCA"),
        ("model.pkl", "not a fitted PCA"),
        (make_pipeline(MinMaxScaler(), PCA()).fit(X), "MinMaxScaler"),
        (make_pipeline(StandardScaler()).fit(X), "no PCA step"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(InputError, match=message):
        read_claim(model=model)
