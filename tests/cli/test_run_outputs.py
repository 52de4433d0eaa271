"""The files that `truepca run` writes."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from references import data_path, expected

import truepca
from truepca.model import scoring
from truepca.present.plots.kinds import PlotKind

ARRESTS = data_path("usarrests")
READERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": pd.read_table,
    "parquet": pd.read_parquet,
    "xlsx": pd.read_excel,
}


@pytest.mark.parametrize("suffix", READERS)
def test_scores_match_r(cli, suffix):
    known = expected("airquality")
    assert cli("run", data_path("airquality"), "--exclude", "Month,Day", "--scores", f"s.{suffix}").status == 0
    scores = READERS[suffix](f"s.{suffix}")
    assert list(scores.columns) == ["label", "PC1", "PC2", "PC3", "PC4"]
    assert len(scores) == known["n_used"]
    assert list(scores["label"][:10].astype(str)) == known["score_rows"]
    assert_allclose(scores.iloc[:10, 1:], known["correlation"]["scores"])


def test_rows_without_labels_are_numbered_when_some_are_dropped(cli, monkeypatch):
    monkeypatch.setattr(scoring, "SMALL_BLOCK_CELLS", 1)
    values = np.random.default_rng(0).normal(size=(300, 3))
    values[60:140, 1] = np.nan
    np.save("t.npy", values)
    ran = cli("run", "t.npy", "--scores", "-")
    scores = pd.read_csv(io.StringIO(ran.out), index_col="row")
    assert list(scores.index) == [*range(1, 61), *range(141, 301)]
    assert_allclose(scores, truepca.pca(values).scores)
    assert "80 of 300" in ran.err


def test_a_label_column_named_like_a_component_is_kept(cli):
    Path("t.csv").write_text("PC1,a,b\nx,1,2\ny,2,5\nz,7,1\n")
    assert cli("run", "t.csv", "--scores", "-").out.startswith("PC1_label,PC1,PC2\nx,")


def test_scores_gain_the_rotated_components_and_the_distances(cli):
    assert cli("run", ARRESTS, "-k", "2", "--rotate", "promax", "--outliers", "--scores", "s.csv").status == 0
    scores, fit = pd.read_csv("s.csv"), truepca.pca(ARRESTS, n_components=2)
    assert_allclose(scores[["RC1", "RC2"]], fit.rotate("promax").scores)
    assert_allclose(scores["T2"], (fit.scores**2 / fit.eigenvalues).sum(axis=1))
    assert_allclose(scores["Q"], (truepca.pca(ARRESTS).scores[:, 2:] ** 2).sum(axis=1))
    assert list(np.flatnonzero(scores["flagged"])) == list(fit.outliers().flagged)


def test_plots_and_the_report(cli):
    words = [
        "--plot",
        "scores:a.svg",
        "--plot",
        "scree:b.png",
        "--report",
        "r.html",
        "--color",
        "Species",
        "--adequacy",
    ]
    shutil.copy(data_path("iris"), "iris.csv")
    assert cli("run", "iris.csv", *words).err == "Wrote r.html, a.svg and b.png.\n"
    assert "setosa" in Path("a.svg").read_text(encoding="utf-8")
    assert Path("b.png").read_bytes().startswith(b"\x89PNG")
    page = Path("r.html").read_text(encoding="utf-8")
    assert " ".join(["truepca run iris.csv", *words]) in page
    assert "KMO" in page


def test_a_report_can_leave_the_other_columns_out(cli):
    cli("run", data_path("iris"), "--report", "r.html", "--no-other-colors")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "setosa" not in page and '"far":null' in page


@pytest.mark.parametrize(
    ("words", "shown", "absent"),
    [
        ("--color Species --palette Dark2 --ellipses mean", ["#1b9e77", "confidence"], "hold 95%"),
        ("--color Species --palette setosa=navy,versicolor=red,virginica=#123456", ["#123456"], "#e69f00"),
        ("--color Species --palette navy,red,#123456 --ellipses none", ["#123456"], "Ellipses"),
        ("--shade contribution --scales free", ["Contribution", "its own scale"], "cos²"),
        ("--axes 2", ["PC2", "Row"], "PC1"),
    ],
)
def test_the_look_of_a_figure(cli, words, shown, absent):
    assert cli("run", data_path("iris"), "--plot", "scores:a.svg", *words.split()).status == 0
    figure = Path("a.svg").read_text(encoding="utf-8")
    assert all(text in figure for text in shown) and absent not in figure


def test_help_names_every_kind_of_plot(cli):
    assert all(kind in cli("run", "--help").out for kind in PlotKind)


@pytest.mark.parametrize("option", ["--scores", "--save", "--report"])
@pytest.mark.parametrize("source", ["t.csv", "./t.csv", "*.csv", "link.csv"])
def test_an_input_is_never_overwritten(cli, source, option):
    shutil.copy(ARRESTS, "t.csv")
    Path("link.csv").symlink_to("t.csv")
    ran = cli("run", source, option, "t.csv")
    assert (ran.status, "is an input" in ran.err) == (2, True)
    assert Path("t.csv").read_bytes() == ARRESTS.read_bytes()


@pytest.mark.parametrize("option", ["--mean", "--sd"])
def test_a_file_that_goes_with_a_matrix_is_an_input(cli, option):
    Path("given.txt").write_text("1,2\n")
    ran = cli("run", "--matrix", "1 0.5; 0.5 1", option, "given.txt", "--markdown", "given.txt")
    assert (ran.status, "is an input" in ran.err, Path("given.txt").read_text()) == (2, True, "1,2\n")


def test_a_long_typed_matrix_is_not_taken_for_a_file(cli):
    matrix = "; ".join(" ".join(f"{value:.3f}" for value in row) for row in 0.25 + 0.75 * np.eye(8))
    Path("model.json").touch()
    assert cli("run", "--matrix", matrix, "--save", "model.json").status == 0
    assert_allclose(truepca.load("model.json").eigenvalues, [1 + 7 * 0.25] + 7 * [1 - 0.25])


def test_a_name_may_start_with_a_tilde(cli):
    shutil.copy(ARRESTS, "~draft.csv")
    Path("~scores.csv").touch()
    assert cli("run", "~draft.csv", "--scores", "~scores.csv").status == 0
    assert len(Path("~scores.csv").read_text().splitlines()) == 1 + 50


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--scores", "nowhere/s.csv"], "no folder"),
        (["--scores", "s.doc"], ".parquet"),
        (["--save", "."], "a folder"),
        (["--save", "new/"], "a folder"),
        (["--save", ""], "needs a value"),
        (["--report", "r.pdf"], ".html"),
        (["--plot", "pie:a.png"], "biplot"),
        (["--scores", "s.csv", "--save", "./s.csv"], "own name"),
    ],
)
def test_outputs_are_checked_before_the_input_is_read(cli, words, says):
    ran = cli("run", "absent.csv", *words)
    assert (ran.status, says in ran.err) == (2, True), ran.err
    assert not list(Path().iterdir())
