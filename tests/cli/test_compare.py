import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose


@pytest.fixture
def rows(cli):
    """Rows that lie along (1, −2), whose largest loading is another than that of the reference along (2, −1)."""
    cli("run", "--matrix", "4 -2; -2 1", "-k", "1", "--save", "reference.json")
    x = np.outer([-1, 0, 1], [1, -2])
    pd.DataFrame(x, columns=["a", "b"]).to_csv("rows.csv", index=False)
    return x


def test_a_run_follows_the_signs_of_a_saved_model(cli, rows):
    found = cli("run", "rows.csv", "--covariance", "--align-to", "reference.json", "--scores", "s.csv", "--json").json
    assert_allclose(pd.read_csv("s.csv")["PC1"], rows @ [1, -2] / 5**0.5)
    assert_allclose(found["comparison"]["congruence"], [0.8])


def test_two_saved_models_are_compared_and_aligned(cli, rows):
    cli("run", "rows.csv", "--covariance", "--save", "model.json")
    found = cli("compare", "model.json", "reference.json", "--save", "aligned.json", "--json").json
    assert found["flipped"] == [True]
    assert_allclose(found["angle"], np.degrees(np.arccos(0.8)))
    assert "same" in cli("compare", "aligned.json", "reference.json").out
    assert cli("compare", "model.json", "reference.json", "--save", "reference.json").status == 2
