"""Tables as papers and R print them, and problems as students type them."""

import numpy as np
import pandas as pd
import pytest
from planting import varimax
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import truepca
from truepca.tables import ReadOptions

DATA = load_diabetes(as_frame=True, scaled=False).data.add_prefix("level of ")
SIZES = "a = 2 3 4 5 6 7, b = 4 5 7 8 11 12, c = 1 2 2 4 3 5"


def outcome(*data, **pieces):
    found = truepca.audit(*data, **pieces)
    return "+".join(finding.code for finding in found.findings) or found.verdict


def scaled_loadings(k):
    values, vectors = np.linalg.eigh(DATA.corr())
    return (vectors * values**0.5)[:, : -k - 1 : -1]


def rotated_loadings(k):
    return scaled_loadings(k) @ varimax(scaled_loadings(k))


def paper_table(loadings, heading, layout):
    """With communalities on the right and variances below. Text from a PDF loses its spacing, so it has no blanks."""
    cutoff, variances = 0.45 * (layout != "pdf"), (loadings**2).sum(axis=0)
    rows = [["Variable", *(heading.format(j + 1) for j in range(len(variances))), "Communality"]]
    for name, row in zip(DATA, loadings, strict=True):
        rows.append([name, *(f"{x:.2f}" * int(abs(x) >= cutoff) for x in row), f"{row @ row:.2f}"])
    rows += [["Eigenvalue", *(f"{x:.2f}" for x in variances)], ["% of variance", *(f"{10 * x:.1f}" for x in variances)]]
    if layout == "aligned":
        rows = [[row[0].ljust(16), *(cell.rjust(12) for cell in row[1:])] for row in rows]
    return "\n".join({"tabs": "\t", "commas": ","}.get(layout, " ").join(row) for row in rows)


@pytest.mark.parametrize("layout", ["aligned", "tabs", "commas", "pdf"])
@pytest.mark.parametrize(("heading", "k"), [("Factor {}", 2), ("{}", 3), ("F{}", 3)])
def test_a_rotated_table_beside_the_data_or_a_triangle(heading, k, layout):
    table = paper_table(rotated_loadings(k), heading, layout)
    triangle = [row[: i + 1] for i, row in enumerate(DATA.corr().round(2).to_numpy().tolist())]
    for source in ({"data": DATA}, {"matrix": triangle}):
        found = truepca.audit(loadings=table, **source)
        assert (found.verdict, set(found.checked)) == (
            "correct",
            {"loadings", "communalities", "eigenvalues", "proportion"},
        )


def test_a_lost_sign_in_a_rotated_table_is_found():
    loadings = rotated_loadings(3)
    loadings[2, abs(loadings[2]).argmax()] *= -1
    (finding,) = truepca.audit(DATA, loadings=paper_table(loadings, "PC{}", "tabs")).findings
    assert finding.code == "single-entry"
    assert "level of bmi" in finding.message


def test_a_slip_does_not_hide_in_a_rotation_of_rescaled_loadings():
    data = load_breast_cancer().data[:, :14]  # deviations from 0.007 to 350
    values, vectors = np.linalg.eigh(np.corrcoef(data.T))
    loadings = (vectors * values**0.5)[:, :-5:-1]
    loadings = (loadings @ varimax(loadings)).round(2)
    loadings[4, 1] += 0.07
    assert outcome(data, loadings=loadings.round(2)) == "single-entry"


def test_a_row_of_blanks_with_a_long_label_stays_in_its_table():
    loadings = pd.DataFrame(scaled_loadings(2), DATA.columns, ["PC1", "PC2"])
    table = loadings.where(loadings.abs() > 0.5).to_string(na_rep="", float_format="%.2f")
    assert "level of age" in map(str.strip, table.splitlines())
    assert outcome(DATA, loadings=table) == "correct"


def test_psych_sorted_with_its_column_of_items():
    loadings = pd.DataFrame(scaled_loadings(2), DATA.columns, ["PC1", "PC2"]).round(2)
    loadings.insert(0, "item", range(1, 11))
    assert outcome(DATA, loadings=loadings.sort_values("PC1").to_string()) == "correct"


def test_r_prints_more_decimals_than_it_rounded_to():
    summary = """Importance of components:
                              PC1     PC2      PC3
    Standard deviation     10.000 1.00000 0.020000
    Proportion of Variance  0.990 0.00990 0.000000
    Cumulative Proportion   0.990 1.00000 1.000000"""
    assert outcome(matrix=np.diag([100, 1, 0.0004]), printout=summary) == "correct"


def test_r_prints_the_two_halves_of_a_matrix_to_different_digits():
    assert outcome(matrix="1.66609082 1006.5607; 1006.56074980 981821.1551", proportion="100%") == "correct"


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ({"data": SIZES, "eigenvalues": "λ₁ = 2.829, λ₂ = 0.168", "cumulative": "99.9%"}, "correct"),
        ({"data": SIZES, "proportion": "94.3%", "cumulative": "99.9%"}, "correct"),
        ({"data": SIZES, "scale": True, "cumulative": "88.8%"}, "unexplained"),
        ({"data": "x1 = (11, 1), x2 = (12, 3), x3 = (13, 5)", "eigenvalues": "5 0; 0 0"}, "correct"),
        ({"data": "11 1; 12 3; 13 5", "scale": False, "centered": "-1 -2; 0 0; 1 2"}, "correct"),
        ({"data": "11 1; 12 3; 13 5", "scale": False, "centered": "-1 -2; 0 0; 1 3"}, "single-entry"),
        ({"matrix": "9 3; 3 4", "loadings": "v1 = (0.906, 0.424), v2 = (-0.424, 0.906)"}, "correct"),
        ({"matrix": "9 3; 3 4", "loadings": "w1 = 0.906, w2 = 0.424"}, "correct"),
        ({"matrix": "1 0.6; 0.6 1", "eigenvalues": "1.64, 0.36"}, "unexplained"),
        ({"matrix": "1 0.6; 0.6 1", "eigenvalues": "1.603, 0.397"}, "correct"),
        ({"matrix": "diag(9000, 1)", "proportion": [1.0, 0.0]}, "correct"),
        ({"eigenvalues": "2.31", "loadings": "1.62, 0.93, 1.21"}, "unchecked"),
    ],
)
def test_typed_problems(pieces, expected):
    assert outcome(**pieces) == expected


def test_the_header_option_reaches_a_piece_unless_there_is_a_data_file(tmp_path):
    matrix, data, values = (tmp_path / name for name in ("matrix.csv", "data.csv", "values.csv"))
    matrix.write_text("wave,2\n10,20\n9,3\n3,4\n")
    data.write_text("wave,2\na,b\n11,1\n12,3\n13,5\n")
    values.write_text("5\n0\n")
    assert outcome(matrix=matrix, eigenvalues="10.405", options=ReadOptions(header=2)) == "correct"
    assert outcome(data, eigenvalues=values, options=ReadOptions(header=2)) == "correct"


def test_a_ragged_text_past_the_limit_on_cells():
    with pytest.raises(truepca.InputError, match="1,000,000 cells"):
        truepca.audit(loadings="a,b\n" + "1," * 1500 + "\n" + "1,\n" * 1000)


def test_the_scores_of_a_null_component_without_the_data():
    model = PCA(svd_solver="full")
    data = DATA.assign(total=DATA.sum(axis=1)).to_numpy()
    scores = (data - data.mean(axis=0)) @ model.fit(data).components_.T
    assert outcome(eigenvalues=model.explained_variance_, scores=scores) == "correct"


def test_standardizing_before_filling_the_gaps():
    gappy = DATA.mask(np.random.default_rng(1).random(DATA.shape) < 0.05)
    assert outcome(gappy, model=make_pipeline(StandardScaler(), SimpleImputer(), PCA()).fit(gappy)) == "correct"


def test_an_uncentered_randomized_solver_is_two_named_mistakes():
    digits = load_digits().data
    assert outcome(digits, model=TruncatedSVD(10, random_state=0).fit(digits)) == "not-centered+approximate"


def test_a_model_whose_fit_failed_is_refused():
    model = PCA(2).fit(DATA)
    model.components_[:] = np.nan
    with pytest.raises(truepca.InputError, match="its fit failed"):
        truepca.audit(DATA, model=model)


def test_scores_from_a_rounded_matrix_are_not_accused_without_the_data():
    values, vectors = np.linalg.eigh(DATA.corr().round(2))
    scores = ((DATA - DATA.mean()) / DATA.std()).to_numpy() @ vectors[:, :-4:-1]
    assert outcome(DATA, eigenvalues=values[:-4:-1], scores=scores) == "correct"
    assert outcome(eigenvalues=values[:-4:-1], scores=scores) == "unchecked"
    assert outcome(eigenvalues=values[:-4:-1], scores=scores @ [[1, 2, 0], [0, 1, 0], [0, 0, 1]]) == "unexplained"


def test_an_incremental_fit_of_a_float32_copy_is_right():
    x = load_wine().data
    model = IncrementalPCA().fit(single := x.astype(np.float32))
    assert outcome(x, model=model, scores=model.transform(single)) == "correct"
    assert outcome(x + np.eye(*x.shape) * 50, model=model) != "correct"


def test_a_result_pasted_as_matlab_comments_is_not_taken_for_percentages():
    values = np.linalg.eigvalsh(DATA.corr())[::-1]
    assert outcome(DATA, printout="% latent =\n" + "".join(f"%     {value:.4f}\n" for value in values)) == "correct"


def test_a_delimited_table_that_shows_one_loading_in_each_row():
    loadings = rotated_loadings(2)
    rows = [
        f"{name} | " + " | ".join(f"{x:.2f}" * int(abs(x) == abs(row).max()) for x in row) + f" | {row @ row:.2f}"
        for name, row in zip(DATA, loadings, strict=True)
    ]
    table = "Rotated loadings (varimax)\n\nVariable | RC1 | RC2 | Communality\n" + "\n".join(rows)
    assert outcome(DATA, printout=table) == "correct"
