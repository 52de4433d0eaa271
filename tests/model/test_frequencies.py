"""A row with a frequency counts as that many copies of it."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import truepca

RNG = np.random.default_rng(1)
X = RNG.standard_normal((40, 4)) @ RNG.standard_normal((4, 4)) + 5
TIMES = RNG.integers(0, 6, 40)
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(times=TIMES)
EXPANDED = np.repeat(X, TIMES, axis=0)


@pytest.mark.parametrize("source", ["array", "sparse", "frame", "series", "file", "dask"])
def test_every_source_gives_the_expanded_table(source, tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    data, frequencies = {
        "array": (X, TIMES),
        "sparse": (sparse.csr_array(X), TIMES),
        "frame": (FRAME, "times"),
        "series": (FRAME[list("abcd")], FRAME.times.sample(frac=1, random_state=0)),
        "file": (tmp_path / "data.csv", "times"),
        "dask": (dd.from_pandas(FRAME, 3), "times"),
    }[source]
    fit = truepca.pca(data, frequencies=frequencies, scale=False)
    assert fit.n_used == len(EXPANDED)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(EXPANDED.T))[::-1])
    assert_allclose(fit.sd, EXPANDED.std(axis=0, ddof=1))
    assert_allclose(fit.scores, (X[TIMES > 0] - EXPANDED.mean(axis=0)) @ fit.loadings, atol=1e-12)


def test_dropped_rows_are_counted_by_their_frequencies():
    gappy = X.copy()
    gappy[:5, 0] = np.nan
    fit = truepca.pca(gappy, frequencies=TIMES)
    assert (fit.n_used, fit.n_dropped) == (TIMES[5:].sum(), TIMES[:5].sum())


@pytest.mark.parametrize("scale", [True, False])
def test_few_distinct_rows_have_the_null_components_of_the_expanded_table(scale):
    rows, times = RNG.standard_normal((3, 6)), [2, 1, 2]
    fit, expanded = truepca.pca(rows, frequencies=times, scale=scale), np.repeat(rows, times, axis=0)
    values = np.linalg.eigvalsh(np.corrcoef(expanded.T) if scale else np.cov(expanded.T))[::-1]
    assert_allclose(fit.eigenvalues, [*values[:2], 0, 0])


@pytest.mark.parametrize("source", ["array", "frame", "file", "dask"])
def test_a_fraction_is_refused_with_the_remedy(source, tmp_path):
    frame = FRAME.assign(times=np.where(np.arange(40) == 7, 1.5, TIMES))
    frame.to_csv(tmp_path / "data.csv", index=False)
    data = {"array": X, "frame": frame, "file": tmp_path / "data.csv", "dask": dd.from_pandas(frame, 2)}[source]
    with pytest.raises(truepca.InputError, match=r"row 8\b.* is 1.5, which is not a count.*weights="):
        truepca.pca(data, frequencies=frame.times.to_numpy() if source == "array" else "times")


def test_weights_and_frequencies_do_not_go_together():
    with pytest.raises(truepca.InputError, match="Both"):
        truepca.pca(X, weights=TIMES, frequencies=TIMES)
