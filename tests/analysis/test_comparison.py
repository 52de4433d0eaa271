import numpy as np
import pandas as pd
import pytest
from designs import codes, factors, frame
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles

import truepca
from truepca.analysis.full_spectrum import with_components


def turned(degrees):
    """Return the fit of a matrix whose first two eigenvectors are turned by so much, toward the third variable."""
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    vectors = np.array([[c, 0, -s], [0, 1, 0], [s, 0, c]])
    return truepca.from_matrix(vectors * [9, 4, 1] @ vectors.T, n=100, n_components=2)


@pytest.fixture
def halves():
    """Two fits whose PC2 the sign rule points in opposite directions."""
    x = pd.DataFrame(factors(np.random.default_rng(0), 200, 2, (0,)) @ [[3, 3, 3], [1, 0, -1]], columns=list("abc"))
    x += 0.1 * np.random.default_rng(1).normal(size=x.shape)
    tilt = np.array([1.2, 1, 1])
    return truepca.pca(x[:100] * tilt, scale=False), truepca.pca((x[100:] / tilt)[["c", "a", "b"]], scale=False)


@pytest.mark.parametrize("degrees", [0, 1e-7, 30])
def test_a_planted_turn_is_measured(degrees):
    found = turned(degrees).compare(turned(0))
    assert_allclose(found.congruence, [np.cos(np.radians(degrees)), 1])
    assert_allclose(found.angle, degrees, rtol=1e-5, atol=1e-12)


def test_variables_are_matched_by_name_in_a_loaded_model(tmp_path):
    x = frame("mtcars")
    first, second = truepca.pca(x[:16], columns=list(x)), truepca.pca(x[16:], columns=list(x)[::-1])
    theirs = pd.DataFrame(second.loadings, index=second.variables).loc[list(first.variables)].to_numpy()
    found = first.compare(truepca.load(second.save(tmp_path / "second.json")), 3)
    assert_allclose(found.congruence, np.abs((first.loadings * theirs).sum(axis=0))[:3])
    assert_allclose(found.angle, np.degrees(subspace_angles(first.loadings[:, :3], theirs[:, :3]).max()))


def test_swapped_components_have_no_congruence_and_no_angle():
    first, second = (truepca.from_matrix(np.diag(values), n_components=2) for values in ([5, 4, 1], [4, 5, 1]))
    found = first.compare(second)
    assert_allclose([*found.congruence, found.angle], 0, atol=1e-12)
    assert (found.closest, codes(found)) == (("PC2", "PC1"), ["unlike-components"])


def test_aligned_signs_hold_throughout(halves, tmp_path):
    reference, fit = halves
    assert fit.compare(reference).flipped[1]
    signs = np.where(fit.compare(reference).flipped, -1, 1)
    aligned, new = fit.aligned_to(reference), {"a": 1, "b": 2, "c": 4}
    assert not aligned.compare(reference).flipped.any()
    assert_array_equal(aligned.loadings, fit.loadings * signs)
    assert_allclose(aligned.scores, fit.scores * signs)
    assert_allclose(aligned.stability().loadings, aligned.loadings)
    assert_allclose(aligned.inverse_transform(aligned.transform(new)), [[4, 1, 2]])
    loaded = truepca.load(aligned.save(tmp_path / "aligned.json"))
    assert_allclose(loaded.transform(new), fit.transform(new) * signs)
    for each in (aligned, loaded):
        assert each.check().verdict == "correct"
        assert "signs follow a reference" in repr(each)


def test_further_components_keep_the_aligned_signs(halves):
    reference, fit = halves
    aligned = truepca.pca(fit.model.rows.source, scale=False, n_components=2).aligned_to(reference)
    assert_allclose(with_components(aligned.model, 3).loadings[:, :2], aligned.loadings)


def test_differences_between_the_fits_are_reported_or_refused():
    x = frame("usarrests")
    fit = truepca.pca(x)
    assert codes(fit.compare(truepca.pca(x, exclude=["Rape"]), 1)) == ["other-variables"]
    assert "other-preparation" in codes(fit.aligned_to(truepca.pca(x, scale=False)))
    for other, message in [(truepca.pca(frame("mtcars")), "share only 0"), (truepca.pca(x.values[:, :3]), "no names")]:
        with pytest.raises(truepca.InputError, match=message):
            fit.compare(other)
    with pytest.raises(truepca.InputError, match=r"truepca\.load"):
        fit.aligned_to("model.json")
