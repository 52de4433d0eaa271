"""New rows are read as the fitted ones were, so that transforming the fitted table gives its scores."""

import dask
import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inspecting import offer, values  # noqa: F401
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import truepca
from truepca.tables import open_like

N = 40
X = (np.random.default_rng(0).normal(size=(N, 5)) @ np.triu(np.ones((5, 5))) + 20).round(2)


def agrees(fit, data, tmp_path):
    fit.save(tmp_path / "model.json")
    for model in (fit, truepca.load(tmp_path / "model.json")):
        assert_allclose(np.asarray(model.transform(data))[fit.rows_used], np.asarray(fit.scores), atol=1e-9)


def choices(random, names):
    """Return a random way to choose among the columns."""
    order = [names[j] for j in random.permutation(len(names))]
    some = order[: random.integers(2, len(names))]
    return [{}, {"columns": order}, {"columns": some}, {"exclude": order[:2]}, {"weights": order[0]}][
        random.integers(5)
    ]


@pytest.mark.parametrize("seed", range(6))
def test_labeled_sources(offer, seed, tmp_path_factory):  # noqa: F811
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(X, columns=list("abcde"), copy=True)
    options = choices(random, list(frame))
    for name in random.choice([name for name in frame if name != options.get("weights")], 2, replace=False):
        frame.loc[random.choice(N, 3, replace=False), name] = random.choice([-999, 9999, np.nan])
    frame = frame.assign(town=[f"t{i}" for i in range(N)], year=np.repeat([2019, 2020], N // 2))
    if seed % 2:
        frame.loc[N] = {**frame[list("abcde")].sum(), "town": "Total"}
    data = offer.data(frame, [len(frame)] if seed % 2 else None)
    fit = truepca.pca(offer.open(data, **options))
    assert fit.n_used + fit.n_dropped == N
    agrees(fit, data, tmp_path_factory.mktemp("model"))


def headerless(tmp_path, label):
    frame = pd.DataFrame(X)
    if label:
        frame[5] = [f"t{i}" for i in range(N)]
    frame.to_csv(tmp_path / "data.csv", header=False, index=False)
    return tmp_path / "data.csv"


UNNAMED = {
    "array": lambda _: X,
    "lists": lambda _: X.tolist(),
    "objects": lambda _: X.astype(object),
    "sparse": lambda _: sparse.csr_array(X),
    "dask": lambda _: da.from_array(X, (9, 5)),
    "numbered frame": lambda _: pd.DataFrame(X),
    "frame with shuffled numbers": lambda _: pd.DataFrame(X, columns=[4, 2, 0, 1, 3]),
    "headerless": lambda folder: headerless(folder, False),
    "headerless with labels": lambda folder: headerless(folder, True),
}


@pytest.mark.parametrize("source", UNNAMED)
@pytest.mark.parametrize(
    "options", [{}, {"columns": [4, 3, 2, 1, 0]}, {"columns": [2, 0]}, {"exclude": [4]}, {"exclude": [0]}]
)
def test_sources_without_names(source, options, tmp_path):
    data = UNNAMED[source](tmp_path)
    with dask.config.set(scheduler="synchronous"):
        agrees(truepca.pca(data, **options), data, tmp_path)


def test_an_array_and_its_numbered_frame_stand_for_each_other():
    for fitted, new in ((X, pd.DataFrame(X)), (pd.DataFrame(X), X)):
        fit = truepca.pca(fitted, columns=[4, 3, 2, 1, 0])
        assert_allclose(fit.transform(new), fit.scores, atol=1e-9)


def test_rows_with_just_the_variables_have_them_in_the_models_order():
    assert_array_equal(values(open_like([[7, 8]], ["x3", "x1"], named=False, n_columns=5)), [[7, 8]])
    with pytest.raises(truepca.InputError, match="or all 5 columns"):
        open_like([[7, 8, 9]], ["x3", "x1"], named=False, n_columns=5)


def test_a_model_that_does_not_know_its_sources_width():
    assert_array_equal(values(open_like([[7, 8, 9]], ["x3", "x2", "x1"], named=False)), [[9, 8, 7]])
    assert_array_equal(values(open_like([[7, 8]], ["x2", "x3"], named=False)), [[7, 8]])


def test_a_single_code_in_a_new_row_is_a_gap_only_where_the_fit_found_it():
    frame = pd.DataFrame(X, columns=list("abcde"), copy=True)
    frame.loc[:2, "b"] = -999
    scores = truepca.pca(frame).transform([[20, -999, 20, 20, 20], [-999, 20, 20, 20, 20]])
    assert np.isnan(scores).all(axis=1).tolist() == [True, False]


def test_a_model_fitted_without_totals_scores_every_row():
    frame = pd.DataFrame(X, columns=list("abcde"), index=[f"t{i}" for i in range(N)])
    assert len(truepca.pca(frame).transform(pd.concat([frame, frame.sum().to_frame("Total").T]))) == N + 1


def test_a_needed_name_that_occurs_twice_is_refused(saved):
    frame = pd.DataFrame(X, columns=list("abcad"))
    fit = truepca.pca(frame.iloc[:, :3])
    arrow = pa.table(list(X.T), names=list(frame))
    for data in (frame, arrow, saved(frame.to_csv(index=False))):
        with pytest.raises(truepca.InputError, match=r"More than one column .* is called 'a'"):
            fit.transform(data)
        with pytest.raises(truepca.InputError, match=r'exclude=\["a.1"\]'):
            truepca.pca(data, columns=["a", "b"])
        assert truepca.pca(data, columns=["a", "b"], exclude=["a.1"]).variables == ("a", "b")
        both = truepca.pca(data)
        assert_allclose(both.transform(data), both.scores, atol=1e-9)
        assert truepca.pca(pl.DataFrame(X[:, 1:3], schema=["b", "c"])).transform(data).shape == (N, 2)
