import numpy as np
import pytest
from designs import codes, draw, factors, frame, reference_fit
from numpy.testing import assert_allclose
from scipy import stats

import truepca


@pytest.mark.parametrize("kept", [2, None])
def test_t2_and_q_are_their_definitions(kept):
    z = stats.zscore(frame("mtcars").to_numpy(), ddof=1)
    u, s, _ = np.linalg.svd(z, full_matrices=False)
    found = reference_fit("mtcars", n_components=kept).outliers(2)
    assert_allclose(found.t2, 31 * (u[:, :2] ** 2).sum(axis=1))
    assert_allclose(found.q, u[:, 2:] ** 2 @ s[2:] ** 2)
    assert_allclose(found.q_limit, reference_fit("mtcars").outliers().q_limit)


def test_an_outlier_is_placed_in_the_input_and_its_variable_named():
    x = factors(np.random.default_rng(1), 200, 8, (3, 2))
    x[5, 0] = np.nan
    x[40, 3] -= 14
    found = truepca.pca(x).outliers(2)
    assert found.flagged.tolist() == [40]
    assert (found.unusual[0].label, found.unusual[0].variables) == ("row 41", ("x4",))
    assert_allclose(found.unusual[0].deviations[0] * np.nanstd(x[:, 3]), -14, rtol=0.25)


def test_a_noisier_row_of_a_wide_table_is_found():
    rng = np.random.default_rng(2)
    x = factors(rng, 30, 3_000)
    x[4] += 0.7 * draw(rng, 3_000)
    assert truepca.pca(x, n_components=2).outliers().flagged.tolist() == [4]


def test_with_every_component_q_is_0_and_has_no_limit():
    found = reference_fit("usarrests").outliers(4)
    assert found.q_limit is None
    assert not found.q.any()


def test_many_flagged_rows_are_explained():
    found = truepca.pca(np.random.default_rng(4).lognormal(size=(3_000, 4))).outliers(1)
    assert codes(found) == ["many-outliers"]
    assert "Check them for a shared error" in found.notices[0].message
