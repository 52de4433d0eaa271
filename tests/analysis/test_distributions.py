"""The errors that the approximate quantiles state for themselves, against SciPy."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from truepca.analysis.distributions import beta_quantile, f_quantile, student_t_975, weighted_mean_quantile

CASES = list(product((1, 2, 3, 10, 50, 500), (5e-3, 1e-3, 1e-5, 1e-8)))


@pytest.mark.parametrize(("dof", "error"), [(2, 0.008), (3, 0.002), (5, 2e-4), (10, 2e-4), (199, 2e-4)])
def test_students_t(dof, error):
    assert_allclose(student_t_975(np.array(float(dof))), stats.t.ppf(0.975, dof), rtol=error)


@pytest.mark.parametrize(("dof", "error"), [(3, 0.11), (5, 0.06), (10, 0.026), (30, 0.016), (1e7, 0.016)])
def test_f_and_beta_are_a_little_high(dof, error):
    f = np.array([f_quantile(k, dof, chance) / stats.f.isf(chance, k, dof) for k, chance in CASES])
    beta = np.array([beta_quantile(k, k + dof, chance) / stats.beta.isf(chance, k / 2, dof / 2) for k, chance in CASES])
    assert 0.999 < f.min() <= f.max() < 1 + error
    assert 0.999 < beta.min() <= beta.max() < 1.013


def test_a_weighted_mean_is_exceeded_as_often_as_stated():
    squares = np.random.default_rng(0).standard_normal((200_000, 12)) ** 2
    means = squares[:, :5] @ [3, 1, 1, 0.2, 0.2] / squares.sum(axis=1)
    limit = weighted_mean_quantile(np.array([3, 1, 0.2]), np.array([1.0, 2, 2]), 12, 0.005)
    assert_allclose(np.mean(means > limit), 0.005, rtol=0.15)
