import numpy as np
import pytest

from truepca.present.number_formats import aligned, fixed, percent, significant


@pytest.mark.parametrize(
    ("style", "value", "text"),
    [
        (fixed, -1e-9, "0.000"),
        (fixed, np.nan, "–"),
        (significant, 7011.1149, "7,011"),
        (significant, 9.99996, "10.00"),
        (significant, 1.5e-160, "1.500e-160"),
        (percent, 0.0004, "<0.1%"),
        (percent, 0.9996, ">99.9%"),
        (percent, 1 - 1e-16, "100.0%"),
        (aligned, [10.405125, 2.594875, 0], ["10.405", "2.595", "0.000"]),
        (aligned, [1, 1e-14], ["1.000", "1.000e-14"]),
    ],
)
def test_numbers(style, value, text):
    assert style(value) == text
