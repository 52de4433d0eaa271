"""The same table gives the same answers, whatever form it comes in."""

import numpy as np
import pandas as pd
import pytest
from designs import factors
from numpy.testing import assert_allclose
from scipy import sparse

import truepca
from truepca.tables.files import stream


def answers(fit, y):
    intervals, unusual = fit.stability(2), fit.outliers(2)
    return [
        *(fit.retention().noise, intervals.lower, intervals.eigenvalue_upper),
        *(unusual.t2, unusual.q, unusual.flagged, unusual.unusual[0].deviations),
        *(fit.rotate("promax", 2).scores, fit.regress(y).cv_rmse, fit.row_cos2),
    ]


@pytest.mark.parametrize("source", ["frame", "csr", "csc", "file", "stream"])
@pytest.mark.parametrize(("scale", "weighted"), [(True, False), (False, True)])
def test_every_source_agrees_with_an_array(source, scale, weighted, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    x = (factors(rng, 260, 50, (2, 1)) - 1).clip(0)
    x[7, 3], x[11, 5], x[:, 9] = 200, np.nan, 0
    y, options = x[:, 0] + rng.normal(size=260), {"scale": scale, "n_components": 6}
    options["weights"] = rng.integers(0, 9, 260) + (np.arange(260) == 7) if weighted else None
    frame, path = pd.DataFrame(x).add_prefix("v"), tmp_path / "x.parquet"
    frame.to_parquet(path)
    if source == "stream":
        monkeypatch.setattr(stream, "SMALL", 0)
    data = {"frame": frame, "csr": sparse.csr_array(x), "csc": sparse.csc_matrix(x)}.get(source, path)
    found, expected = truepca.pca(data, **options), truepca.pca(x, **options)
    for ours, theirs in zip(answers(found, y), answers(expected, y), strict=True):
        assert_allclose(ours, theirs, rtol=1e-6, atol=1e-8)
    assert [notice.code for notice in found.notices] == [notice.code for notice in expected.notices]
