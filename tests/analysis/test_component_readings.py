import numpy as np
import pytest
from designs import correlated_groups, reference_fit

import truepca
from truepca.analysis.overview import overview


def test_an_overall_size_axis():
    fit = truepca.pca({"a": [2, 3, 4, 5, 6, 7], "b": [4, 5, 7, 8, 11, 12], "c": [1, 2, 2, 4, 3, 5]})
    assert [reading.sentence for reading in overview(fit.model).readings] == [
        "PC1 (94.3% of the variance) is an overall size axis: a, b and c rise together."
    ]


def test_a_contrast_and_a_single_variable():
    first, second = reference_fit("iris").interpret(2).readings
    assert (first.kind, first.negative) == ("contrast", ("Sepal.Width",))
    assert second.sentence == "PC2 (22.9% of the variance) is mostly Sepal.Width."


def test_equal_components_are_not_named():
    readings = truepca.pca(correlated_groups(np.random.default_rng(0), 300, 3, 3)).interpret().readings
    assert [(each.kind, each.close_to, each.positive) for each in readings] == [
        ("close", ("PC2",), ()),
        ("close", ("PC1",), ()),
    ]


@pytest.mark.parametrize("name", ["usarrests", "mtcars", "airquality", "wine"])
def test_only_loadings_whose_intervals_exclude_0_are_named(name):
    fit = reference_fit(name)
    found = fit.stability(3)
    for j, reading in enumerate(fit.interpret(3).readings):
        assert all(found.lower[fit.variables.index(variable), j] > 0 for variable in reading.positive)
        assert all(found.upper[fit.variables.index(variable), j] < 0 for variable in reading.negative)


def test_a_matrix_is_read_at_face_value():
    found = reference_fit("harman74").interpret()
    assert found.readings[0].kind == "size"
    assert "no intervals" in found.caveats[0]
