import numpy as np
import pytest
from designs import codes, draw

import truepca


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        (lambda u, e: (u, u**2 + e), "nonlinear"),
        (lambda u, e: (np.cos(3 * u) + e / 3, np.sin(3 * u)), "nonlinear"),
        (lambda u, e: (u, np.exp(15 * e)), "skewed"),
        (lambda u, e: (u, np.floor(np.exp(15 * e))), "skewed"),
        (lambda u, e: (u, u > 0), None),
        (lambda u, e: (u, u + e + u**2 / 10), None),
        (lambda u, e: (np.round(2 * u), np.round(2 * u + 5 * e)), None),
    ],
)
def test_curves_and_long_tails(columns, code):
    rng = np.random.default_rng(3)
    x = np.column_stack(columns(rng.uniform(-1, 1, 400), draw(rng, 400) / 10))
    assert set(codes(truepca.pca(x).interpret())) - {"influential-rows"} == ({code} if code else set())
