import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from references import REFERENCE, data_path

from truepca.auditing.catalog import MISTAKES
from truepca.present.audit_codes import codes_page

PRCOMP = REFERENCE / "usarrests" / "outputs" / "prcomp_unscaled"
NOT_CENTERED = ["audit", "11 1; 12 3; 13 5", "--covariance", "--matrix", "217 56; 56 17.5"]


def test_the_status_is_the_verdict(cli):
    files = [data_path("usarrests"), "--sdev", PRCOMP / "sdev.csv", "--loadings", PRCOMP / "loadings.csv"]
    right, wrong = cli("audit", *files), cli("audit", *files, "--correlation")
    assert (right.status, wrong.status, cli("audit", "--eigenvalues", "5 3 2").status) == (0, 1, 2)
    assert right.out.startswith("Correct to the digits shown, as covariance PCA")
    assert "Assault alone holds" in right.out
    assert "[wrong-matrix]" in wrong.out
    assert "prcomp(X, scale. = TRUE)" in wrong.out
    assert max(len(line) for line in right.out.splitlines()) <= 80


def test_json_has_the_attribute_names(cli):
    found = json.loads(cli(*NOT_CENTERED, "--json").out, parse_constant=pytest.fail)
    assert (found["verdict"], found["findings"][0]["code"], len(found["checks"])) == ("wrong", "not-centered", 5)
    assert found["findings"][0]["corrected"][0]["values"] == [pytest.approx([1, 2]), pytest.approx([2, 4])]


def test_steps_stop_where_the_working_differs(cli):
    assert json.loads(cli(*NOT_CENTERED, "--steps", "--json").out)["steps"][-1]["key"] == "centered"
    assert "The right working" in cli(*NOT_CENTERED, "--steps").out
    large = cli("audit", data_path("iris"), "--eigenvalues", "2.918", "--steps")
    assert (large.status, "No steps" in large.err) == (0, True)


def test_the_report_never_replaces_an_input(cli):
    assert cli(*NOT_CENTERED, "--report", "audit.html").status == 1
    assert "not-centered" in Path("audit.html").read_text(encoding="utf-8")
    Path("values.html").write_text("5\n3\n2\n", encoding="utf-8")
    assert cli("audit", "--eigenvalues", "values.html", "--proportion", "0.5", "--report", "values.html").status == 2
    assert Path("values.html").read_text(encoding="utf-8") == "5\n3\n2\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["audit", "data.csv"], "no result to check"),
        (["audit", "--matrix", "1 0; 0 1", "--correlation", "--covariance"], "not both"),
        (["audit", "--loadings", "absent.csv"], "absent.csv"),
        (["explain", "not-centred"], "Did you mean not-centered"),
    ],
)
def test_refusals(cli, words, message):
    ran = cli(*words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_every_code_is_explained(cli):
    assert set(re.findall(r"^  ([a-z-]+)  ", cli("explain").out, re.MULTILINE)) == set(MISTAKES)
    for code, mistake in MISTAKES.items():
        assert " ".join(mistake.fix.split()) in " ".join(cli("explain", code).out.split())


def test_the_page_of_codes_is_that_of_the_catalog():
    page = Path(__file__).parents[2] / "docs" / "codes.md"
    assert page.read_text(encoding="utf-8") == codes_page(), "Run: truepca explain --markdown > docs/codes.md"


def test_the_report_holds_the_steps(cli, tmp_path):
    page = tmp_path / "audit.html"
    cli("audit", "11 1; 12 3; 13 5", "--covariance", "--matrix", "217 56; 56 17.5", "--steps", "--report", str(page))
    assert "Centered rows" in page.read_text(encoding="utf-8").partition("The right working")[2]


ARRESTS = pd.read_csv(data_path("usarrests"), index_col=0)
TIMES = np.arange(50) % 7 + 1


@pytest.mark.parametrize(
    ("saved", "flags", "matrix"),
    [
        (ARRESTS, ["--prepare", "sqrt"], np.sqrt(ARRESTS).corr()),
        (ARRESTS, ["--pareto"], (ARRESTS / ARRESTS.std() ** 0.5).cov()),
        (ARRESTS.T, ["--transpose"], ARRESTS.corr()),
        (ARRESTS.assign(w=TIMES), ["--weights", "w"], ARRESTS.loc[ARRESTS.index.repeat(TIMES)].corr()),
        (ARRESTS.assign(w=TIMES), ["--frequencies", "w"], ARRESTS.loc[ARRESTS.index.repeat(TIMES)].cov()),
    ],
)
def test_options_that_describe_the_analysis(cli, saved, flags, matrix):
    saved.to_csv("t.csv")
    right = np.linalg.eigvalsh(matrix)[::-1]
    for values, status in ((right, 0), (right * [1, 1.1, 1, 1], 1)):
        assert cli("audit", "t.csv", *flags, "--eigenvalues", " ".join(f"{x:.4f}" for x in values)).status == status
