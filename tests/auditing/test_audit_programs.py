"""Real programs' results: their exports, their printouts and their fitted objects."""

import json

import numpy as np
import pandas as pd
import pytest
from references import REFERENCE, data_path, expected
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import truepca

OUTPUTS = sorted(REFERENCE.glob("*/outputs/*"))
FILES = {
    "eigenvalues": "eigenvalues",
    "sdev": "sdev",
    "proportion": "ratios",
    "loadings": "loadings",
    "scores": "scores",
}


def table(name):
    return pd.read_csv(data_path(name), index_col=0)[expected(name)["columns"]]


def exports(folder):
    return {piece: path for piece, name in FILES.items() if (path := folder / f"{name}.csv").exists()}


def codes(found):
    return [finding.code for finding in found.findings]


@pytest.mark.parametrize("folder", OUTPUTS, ids=lambda folder: f"{folder.parts[-3]}-{folder.name}")
def test_exports_and_printouts_are_correct_until_a_column_is_shuffled(folder):
    data = table(folder.parts[-3])
    scale = json.loads((folder / "about.json").read_text(encoding="utf-8"))["matrix"] == "correlation"
    for pieces in (exports(folder), {"printout": folder / "printed.txt"}):
        found = truepca.audit(data, scale=scale, **pieces)
        assert (found.verdict, codes(found), found.unchecked) == ("correct", [], {})
        assert not any(notice.code == "last-digit" for notice in found.notices)
        assert truepca.audit(**pieces).verdict != "wrong"
    data.iloc[:, 1] = np.random.default_rng(0).permutation(data.iloc[:, 1])
    assert codes(truepca.audit(data, scale=scale, **exports(folder))) == ["unexplained"]


@pytest.mark.parametrize("name", ["usarrests", "wine"])
def test_pspp_leaves_its_components_out_of_order(name):
    folder = REFERENCE / name / "wrong" / "pspp_component_order"
    for pieces in (exports(folder), {"printout": folder / "printed.txt"}):
        assert codes(truepca.audit(table(name), **pieces)) == ["pairs-mismatched"]


@pytest.mark.parametrize(
    ("program", "conventions"),
    [
        ("factominer", {"scaled-loadings", "divisor-n", "percentages"}),
        ("psych_varimax", {"varimax", "unit-variance-scores"}),
        ("sklearn_scaled", {"mixed-divisors", "divisor-n", "components-in-rows"}),
        ("statsmodels", {"no-divisor", "unit-length-scores", "signs"}),
        ("vegan", {"vegan-scaling"}),
    ],
)
def test_a_right_result_is_told_how_it_differs(program, conventions):
    found = truepca.audit(data_path("usarrests"), **exports(REFERENCE / "usarrests" / "outputs" / program))
    assert conventions <= {convention.code for convention in found.conventions}


def test_labels_choose_the_columns_unless_the_user_did():
    pieces = exports(REFERENCE / "wine" / "outputs" / "prcomp_scaled")
    data = table("wine").assign(price=np.random.default_rng(0).lognormal(size=178))
    found = truepca.audit(data, **pieces)
    assert found.verdict == "correct"
    assert "leaves out price" in next(c.message for c in found.conventions if c.code == "some-columns")
    assert truepca.audit(data, columns=list(data), **pieces).verdict == "wrong"


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", ["iris", "decathlon", "wine"])
def test_scikit_learn_models(name, dtype):
    data = table(name).astype(dtype)
    for model in (PCA(), PCA(2, whiten=True), IncrementalPCA(), make_pipeline(StandardScaler(), PCA(3))):
        found = truepca.audit(data, model=model.fit(data), scores=model.transform(data))
        assert (found.verdict, codes(found)) == ("correct", [])
    (finding,) = truepca.audit(data, model=PCA().fit(data), scale=True).findings
    assert (finding.code, list(finding.snippets)) == ("wrong-matrix", ["Python"])
    svd = TruncatedSVD(2).fit(data)
    assert codes(truepca.audit(data, model=svd)) == ["not-centered"]
    pieces = {"eigenvalues": svd.explained_variance_, "proportion": svd.explained_variance_ratio_}
    assert codes(truepca.audit(data, loadings=svd.components_, **pieces)) == ["not-centered"]


def test_prince_and_statsmodels_objects():
    import prince
    from statsmodels.multivariate.pca import PCA as Statsmodels

    data = table("decathlon")
    for model in (
        prince.PCA(n_components=3).fit(data),
        Statsmodels(data, ncomp=3),
        Statsmodels(data, standardize=False),
    ):
        assert truepca.audit(data, model=model).verdict == "correct"


@pytest.mark.parametrize(("offset", "dtype"), [(1e9, "float64"), (1e7, "float64"), (1e4, "float32")])
def test_a_large_offset_loses_scikit_learn_its_precision(offset, dtype):
    rng = np.random.default_rng(0)
    data = (rng.standard_normal((2000, 5)) @ rng.standard_normal((5, 5)) + offset).astype(dtype)
    assert codes(truepca.audit(data, model=PCA().fit(data))) == ["precision-lost"]
    assert truepca.audit(data, model=PCA().fit(data - data.mean(axis=0, dtype="float64"))).verdict == "correct"


@pytest.mark.parametrize("shape", [(600, 150), (120, 400)])
def test_the_randomized_solver_is_approximate_on_a_flat_spectrum(shape):
    data = np.random.default_rng(0).standard_normal(shape)
    model = PCA(8, svd_solver="randomized", random_state=0)
    scores = model.fit_transform(data)
    assert codes(truepca.audit(data, model=model, scores=scores)) == ["approximate"]
    assert codes(truepca.audit(data, eigenvalues=model.explained_variance_, loadings=model.components_)) == [
        "approximate"
    ]
    assert truepca.audit(data, model=PCA(8, svd_solver="arpack").fit(data)).verdict == "correct"


def test_a_published_matrix_is_a_source_with_rounding():
    harman = expected("harman74")["correlation"]
    matrix = pd.read_csv(REFERENCE / "harman74" / "matrix.csv", index_col=0).round(2)
    values, loadings = np.array(harman["eigenvalues"]), np.array(harman["loadings"])[:, :4]
    assert truepca.audit(matrix=matrix, eigenvalues=values, loadings=loadings).verdict == "correct"
    loadings[3, 0] += 0.02
    assert codes(truepca.audit(matrix=matrix, eigenvalues=values, loadings=loadings)) == ["single-entry"]
