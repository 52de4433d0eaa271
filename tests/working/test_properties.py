import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

import truepca
from truepca.working.real import Real, total


@pytest.mark.parametrize("seed", range(30))
def test_random_integer_tables_agree_with_the_engine(seed):
    rng = np.random.default_rng(seed)
    data = rng.integers(-3, 4, size=(rng.integers(2, 9), rng.integers(1, 6)))
    data[0] += 7  # so that every column varies
    scale = bool(seed % 2)
    result, fit = truepca.steps(data, scale=scale), truepca.pca(data, scale=scale)
    values, k = result["eigenvalues"].values, len(fit.eigenvalues)
    np.testing.assert_allclose(result["means"].values, fit.mean, atol=1e-13)
    np.testing.assert_allclose(values[:k], fit.eigenvalues, atol=1e-12)
    np.testing.assert_allclose(result["proportions"].values[:k], fit.proportion, atol=1e-12)
    assert np.count_nonzero(values) == fit.rank
    for j in range(k):
        if np.sum(np.abs(values - values[j]) < 1e-6) == 1:
            np.testing.assert_allclose(result["loadings"].values[:, j], fit.loadings[:, j], atol=1e-9)
            np.testing.assert_allclose(result["scores"].values[:, j], fit.scores[:, j], atol=1e-9)
    assert all(line.holds for line in result["checks"].lines)


def test_a_full_matrix_of_different_roots():
    primes = iter(sympy.primerange(200))
    rows = [[f"√{next(primes)}/90" for _ in range(i)] + ["1"] for i in range(8)]
    result = truepca.steps(matrix=";".join(map(" ".join, rows)))
    np.testing.assert_allclose(result["eigenvalues"].values[::-1], np.linalg.eigvalsh(result["matrix"].values))
    assert all(line.holds for line in result["checks"].lines)
    assert len(repr(result)) < 25_000


def test_awkward_decimals_at_the_limit():
    data = np.random.default_rng(0).normal(size=(50, 8)) * 10.0 ** np.arange(-12, 12, 3)
    result = truepca.steps(data)
    np.testing.assert_allclose(result["eigenvalues"].values[::-1], np.linalg.eigvalsh(np.corrcoef(data.T)))
    assert all(line.holds for line in result["checks"].lines)


def test_arithmetic_agrees_with_sympy():
    rng = random.Random(0)
    for _ in range(40):
        a, b = (
            total(
                Real.of(Fraction(rng.randint(1, 9), rng.randint(1, 4))) * Real.of(m).sqrt()
                for m in rng.sample([1, 2, 3, 6, 8], 3)
            )
            for _ in range(2)
        )
        assert (a / b).exact
        assert sympy.expand((a / b).to_sympy() * b.to_sympy() - a.to_sympy()) == 0
        assert float((a * a).sqrt()) == pytest.approx(float(a))


def test_a_large_square_factor_is_still_seen():
    prime = 1_000_003
    assert not Real.of(2 * prime**2).sqrt() - Real.of(prime) * Real.of(2).sqrt()
