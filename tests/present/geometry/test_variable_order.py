import numpy as np
import pandas as pd
import pytest

import truepca
from truepca.present.geometry.variable_order import is_ordered, scale_positions

RNG = np.random.default_rng(5)


@pytest.mark.parametrize(
    ("name", "smooth", "ordered"),
    [("x{}", True, True), ("gene{}", False, False), ("{}", False, False), ("{}0 nm", False, True)],
)
def test_ordered_variables_are_recognized(name, smooth, ordered):
    values = RNG.normal(size=(20, 200))
    frame = pd.DataFrame(values.cumsum(axis=1) if smooth else values, columns=[name.format(j + 1) for j in range(200)])
    model = truepca.pca(frame).model
    assert is_ordered(model) == ordered
    assert scale_positions(model)[-1] == (2000 if "nm" in name else 200)


def test_rounded_wavenumbers_are_a_scale_though_the_loadings_are_rough():
    x = np.random.default_rng(0).normal(size=(20, 100))
    names = [f"{value:.0f}" for value in np.linspace(428, 560, 100)]
    assert is_ordered(truepca.pca(dict(zip(names, x.T, strict=True))).model)
