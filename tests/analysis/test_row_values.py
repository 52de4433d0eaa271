"""Values given for each row are paired with the table's rows by label."""

import numpy as np
import pandas as pd
import pytest
from designs import frame
from numpy.testing import assert_allclose
from references import data_path

import truepca

CARS = frame("mtcars")
FORMS = {"series": lambda values: values, "frame": pd.Series.to_frame, "dict": pd.Series.to_dict}


def shuffled(values):
    return values.sample(frac=1, random_state=0)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("source", [CARS, data_path("mtcars")], ids=["frame", "file"])
def test_the_order_of_labeled_values_does_not_matter(source, form):
    fit = truepca.pca(source, exclude=["mpg", "cyl"])
    mpg, cyl = (FORMS[form](shuffled(CARS[name])) for name in ("mpg", "cyl"))
    design = np.column_stack([np.ones(32), fit.scores[:, :2]])
    predicted = design @ np.linalg.lstsq(design, CARS["mpg"])[0]
    assert_allclose(fit.regress(mpg, 2).r2, np.corrcoef(predicted, CARS["mpg"])[0, 1] ** 2)

    found = fit.supplementary({"mpg": mpg, "cyl": cyl}, categories="cyl")
    assert_allclose(found.correlations[0, 0], np.corrcoef(CARS["mpg"], fit.scores[:, 0])[0, 1])
    assert_allclose(found.category_scores, pd.DataFrame(fit.scores, CARS.index).groupby(CARS["cyl"]).mean())
    assert found.categories == (("cyl", "4"), ("cyl", "6"), ("cyl", "8"))


def test_a_dropped_row_needs_no_value():
    cars = CARS.drop(columns="mpg").astype(float)
    cars.iloc[3, 2] = np.nan
    fit = truepca.pca(cars)
    by_position = fit.regress(CARS["mpg"].to_numpy(), 2).coefficients
    for values in (CARS["mpg"], CARS["mpg"].drop(CARS.index[3])):
        assert_allclose(fit.regress(shuffled(values), 2).coefficients, by_position)


def test_labels_that_do_not_match_are_refused():
    fit, renamed = truepca.pca(CARS, exclude="mpg"), CARS["mpg"].rename({"Valiant": "Valient"})
    with pytest.raises(truepca.InputError, match="Valiant"):
        fit.regress(renamed)
    with pytest.raises(truepca.InputError, match="Valiant"):
        fit.supplementary({"mpg": renamed})


def test_an_array_has_no_labels_and_is_paired_by_position():
    fit = truepca.pca(CARS.drop(columns="mpg").to_numpy())
    assert fit.regress(CARS["mpg"], 2).r2 == fit.regress(CARS["mpg"].to_numpy(), 2).r2


def test_a_frame_of_supplementary_columns_gives_its_own_values():
    fit, other = truepca.pca(CARS, exclude="mpg"), shuffled(-CARS[["mpg"]])
    assert_allclose(fit.supplementary(other).correlations, -fit.supplementary("mpg").correlations)


def test_numpy_scalars_in_a_dict_are_no_gaps():
    values = dict(zip(CARS.index, CARS["mpg"].to_numpy(), strict=True)) | {"Valiant": None}
    assert truepca.pca(CARS, exclude="mpg").regress(values, 2).n_used == 31


def test_whole_numbers_stay_whole_as_labels_and_as_categories():
    cars = CARS.set_axis(61_600.0 + np.arange(32))
    found = truepca.pca(cars).supplementary({"zip": 1e15 + np.arange(32) % 2}, categories="zip", rows=cars.iloc[:2])
    assert found.row_labels == ("61600", "61601")
    assert [level for _, level in found.categories] == ["1000000000000000", "1000000000000001"]


def test_values_by_position_may_include_that_of_a_total_row():
    cars = pd.concat([CARS, CARS.sum().to_frame("Total").T])
    fit = truepca.pca(cars.drop(columns="mpg"))
    assert fit.regress(cars["mpg"].to_numpy(), 2).r2 == fit.regress(CARS["mpg"].to_numpy(), 2).r2
