import numpy as np
import pytest
from designs import draw, reference_fit
from numpy.testing import assert_allclose

import truepca


@pytest.mark.parametrize(("n", "p"), [(60, 8), (26_000, 8), (150, 110), (40, 3_000)])
def test_noise_levels_agree_with_a_plain_loop(n, p):
    rng = np.random.default_rng(2)
    plain = [np.linalg.svd((x - x.mean(0)) / x.std(0), compute_uv=False) ** 2 / n for x in draw(rng, (25, n, p))]
    found = truepca.pca(draw(rng, (n, p))).retention()
    assert_allclose(found.noise[1:6], np.quantile(plain, 0.95, axis=0)[1:6], rtol=0.06)


@pytest.mark.parametrize(("n", "p"), [(150, 90), (1_000, 80), (70, 300)])
def test_noise_levels_of_many_unequal_variances_agree_with_a_plain_loop(n, p):
    rng = np.random.default_rng(2)
    sd = rng.lognormal(sigma=0.3, size=p)
    x, *others = ((x - x.mean(0)) / x.std(0, ddof=1) * sd for x in draw(rng, (101, n, p)))
    plain = np.quantile(np.linalg.svd(others, compute_uv=False) ** 2 / (n - 1), 0.95, axis=0)
    found = truepca.pca(x, scale=False).retention()
    assert found.method == "asymptotic"
    assert_allclose(found.noise[1:60], plain[1:60], rtol=0.08)


def test_it_is_seeded():
    first, second, other = (reference_fit("wine").retention(seed=seed).noise for seed in (0, 0, 1))
    assert np.array_equal(first, second)
    assert not np.array_equal(first, other)
