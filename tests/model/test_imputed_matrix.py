"""The variance that filled cells lack: against exact maximum likelihood, and against the table before it had gaps."""

import numpy as np
import pytest
from designs import codes, draw, factors
from numpy.testing import assert_allclose

import truepca

TALL, MANY_VARIABLES, WIDE = (600, 8), (300, 110), (40, 200)  # Each has its variance restored in its own way.


def gappy_table(n, p):
    rng = np.random.default_rng(0)
    x = factors(rng, n, p)
    return x, np.where(rng.random(x.shape) < 0.3, np.nan, x)


def test_a_monotone_pattern_gives_andersons_closed_form():
    x = draw(np.random.default_rng(0), (2_000, 2)) @ [[1, 0.7], [0, 0.7]]
    seen = x[:, 0] < 0.4  # Whether a value is missing depends on the other column.
    complete, variance = np.cov(x[seen].T, bias=True), x[:, 0].var()
    slope = complete[0, 1] / complete[0, 0]
    second = complete[1, 1] + slope**2 * (variance - complete[0, 0])
    x[~seen, 1] = np.nan
    found = truepca.pca(x, missing="impute", scale=False).model.matrix * 1_999 / 2_000
    assert_allclose(found, [[variance, slope * variance], [slope * variance, second]], rtol=0.01)


@pytest.mark.parametrize(("shape", "scale"), [(TALL, True), (MANY_VARIABLES, False), (WIDE, True)])
def test_eigenvalues_are_those_of_the_whole_table_and_the_fit_checks(shape, scale, tmp_path):
    x, gappy = gappy_table(*shape)
    fit, whole = (truepca.pca(table, missing="impute", scale=scale) for table in (gappy, x))
    assert_allclose(fit.proportion[0], whole.proportion[0], rtol=0.06)
    assert_allclose(fit.total_variance, whole.total_variance, rtol=0.04)
    assert fit.proportion.sum() == pytest.approx(1) and fit.check().verdict == "correct"
    loaded = truepca.load(fit.save(tmp_path / "model.json"))
    assert loaded.check().verdict == "correct"
    assert_allclose(loaded.transform(gappy)[fit.rows_used], fit.scores, atol=1e-9)


def test_a_truncated_fit_of_a_wide_table_is_the_start_of_the_whole():
    gappy = gappy_table(*WIDE)[1]
    whole = truepca.pca(gappy, missing="impute")
    for request, k in [(2, 2), (0.8, np.searchsorted(whole.cumulative, 0.8) + 1)]:
        fit = truepca.pca(gappy, missing="impute", n_components=request)
        assert_allclose(fit.eigenvalues, whole.eigenvalues[:k], rtol=1e-7)
        assert fit.check().verdict == "correct"


def test_a_column_that_follows_from_others_leaves_a_null_component():
    x = 1e6 + factors(np.random.default_rng(0), 200, 4)
    x = np.column_stack([x, x[:, 0] - x[:, 1]])
    x[::3, 3] = np.nan
    fit = truepca.pca(x, missing="impute")
    assert fit.rank == 4 and "rounded-matrix" not in codes(fit) and fit.check().verdict == "correct"


def test_the_emptiest_column_gets_the_widest_interval_and_noise_gets_no_component():
    rng = np.random.default_rng(0)
    x = draw(rng, (500, 1)) + draw(rng, (500, 6))
    whole = truepca.pca(x).stability(1)
    x[rng.random(500) < 0.75, 0] = np.nan
    found = truepca.pca(x, missing="impute").stability(1)
    ratios = (found.upper - found.lower) / (whole.upper - whole.lower)
    assert 1.5 < ratios[0, 0] < 3 and ratios[1:].max() < ratios[0, 0]  # A quarter of the rows give twice the error.
    noise = np.where(rng.random((300, 10)) < 0.3, np.nan, draw(rng, (300, 10)))
    assert truepca.pca(noise, missing="impute").retention().recommended == 0
