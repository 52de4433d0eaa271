"""Saved models: exact round trips, the kept version 1 file, damage, and reading from JavaScript."""

import json
import re
import shutil
import subprocess
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from references import data_path, expected
from scipy import stats

import truepca
from truepca.analysis.monitoring_limits import monitoring_limits

KEPT = Path(__file__).parent / "version-1"
PAGE = Path(__file__).parents[2] / "docs" / "models.md"
RANDOM = np.random.default_rng(0).standard_normal((40, 300))
ODD_NAMES = ['a "b"', "größe\n", "\U0001f600", "\ud800"]
FITS = {
    "correlation": lambda: truepca.pca(RANDOM[:, :4] * 1e-100),
    "covariance": lambda: truepca.pca(RANDOM[:, :4] + 1e9, scale=False, n_components=2),
    "wide": lambda: truepca.pca(RANDOM, n_components=3),
    "two rows": lambda: truepca.pca(RANDOM[:2, :4]),
    "constant and dependent": lambda: truepca.pca(RANDOM[:, [0, 0, 1, 2]] * [1, 2, 0, 1]),
    "names": lambda: truepca.pca(dict(zip(ODD_NAMES, RANDOM.T, strict=False))),
    "weighted": lambda: truepca.pca(RANDOM[:, :4], weights=np.arange(40)),
    "imputed": lambda: truepca.pca(data_path("airquality"), missing="impute"),
    "imputed with means": lambda: truepca.pca([[1], [2], [4]], missing="impute"),
    "logged": lambda: truepca.pca(RANDOM[:, :4] + [9, 0, 9, 0], prepare=["log:x1,x3", "sqrt:x1"], missing="impute"),
    "pareto": lambda: truepca.pca(RANDOM[:, :4] * [1, 10, 100, 0], scale="pareto"),
    "frequencies": lambda: truepca.pca(RANDOM[:, :4], frequencies=np.arange(40)),
    "matrix": lambda: truepca.from_matrix("9 3; 3 4", mean=[1, 2]),
}


@pytest.fixture
def saved(tmp_path):
    return truepca.pca(data_path("usarrests")).save(tmp_path / "model.json")


@pytest.mark.parametrize("kind", FITS)
def test_round_trip_is_exact(kind, tmp_path):
    fit = FITS[kind]()
    loaded = truepca.load(fit.save(tmp_path / "a"))
    for field in fields(fit.model):
        if field.name not in ("rows", "limits", "limit_table", "recommended", "recipe", "preparation", "cache"):
            np.testing.assert_equal(getattr(loaded.model, field.name), getattr(fit.model, field.name), field.name)
    # What the filled cells lack is already in the deviations and eigenvalues, and is not saved beside them.
    saved = partial(asdict, dict_factory=lambda pairs: {name: value for name, value in pairs if name != "lost"})
    np.testing.assert_equal(saved(loaded.model.preparation), saved(fit.model.preparation))
    assert loaded.model.recipe == replace(fit.model.recipe, n_components=len(fit.components))
    new = RANDOM[:5, : len(fit.variables)] + 5
    new[1, 0] = np.nan
    assert_array_equal(loaded.transform(new), fit.transform(new))
    assert loaded.save(tmp_path / "b").read_bytes() == (tmp_path / "a").read_bytes()
    assert "Eigenvalue" in repr(loaded)


def test_limits_are_kept_and_rows_are_not(tmp_path):
    x = np.random.default_rng(0).standard_normal((20_000, 5))
    fit = truepca.pca(x, n_components=2)
    path = fit.save(tmp_path / "model.json")
    assert path.stat().st_size < 3000
    assert truepca.load(path).model.limits == monitoring_limits(fit.model)
    with pytest.raises(truepca.InputError, match="no rows"):
        _ = truepca.load(path).scores


def test_version_1_opens():
    """These files must never be written again: every later release has to open them as they are."""
    fit, prcomp = truepca.load(KEPT / "usarrests.json"), expected("usarrests")["correlation"]
    assert_allclose(fit.eigenvalues, prcomp["eigenvalues"], rtol=1e-12)
    assert_allclose(fit.transform(data_path("usarrests"))[:10], prcomp["scores"], atol=1e-10)
    gappy = truepca.load(KEPT / "airquality-imputed.json")
    scores = gappy.transform(data_path("airquality"))
    assert gappy.imputation.cells == 44
    assert_allclose(np.cov(scores.T), np.diag(gappy.eigenvalues), atol=1e-12)


def test_version_1_monitors_with_its_own_limits_or_by_normal_theory():
    fit, saved = truepca.load(KEPT / "usarrests.json"), json.loads((KEPT / "usarrests.json").read_text())["limits"]
    found = fit.monitor(data_path("usarrests"))
    assert (found.n_components, found.t2_limit, found.q_limit) == (saved["n_components"], saved["t2"], saved["q"])
    found = fit.monitor(data_path("usarrests"), n_components=2, level=0.95)
    assert_allclose(found.t2_limit, 2 * (50**2 - 1) / (50 * 48) * stats.f.ppf(0.95, 2, 48), rtol=0.02)
    assert [notice.code for notice in found.notices] == ["normal-limits"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_lay_it_out_again(saved, encoding):
    before = truepca.load(saved).loadings
    saved.write_text(
        json.dumps(json.loads(saved.read_text(), parse_int=float), indent=4, sort_keys=True), encoding, newline="\r\n"
    )
    assert_array_equal(truepca.load(saved).loadings, before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer truepca"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("7.788", "7.789"), "checksum"),
        (lambda text: text.replace("7.788", "NaN"), "'mean'"),
        (lambda text: text.replace("7.788, ", ""), "'sd'|'mean'"),
        (lambda text: "", "not a truepca model"),
        (lambda text: "a,b\n1,2\n", "not a truepca model"),
        (lambda text: '{"a": 1}', "not a truepca model"),
        (lambda text: '{"a":' * 100_000, "not valid JSON"),
    ],
)
def test_refusals(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(truepca.InputError, match=message):
        truepca.load(saved)


def test_paths_that_cannot_be_used(saved, tmp_path):
    for path in (tmp_path / "absent", tmp_path, 3):
        with pytest.raises(truepca.InputError):
            truepca.load(path)
    with pytest.raises(truepca.InputError, match="no folder"):
        truepca.load(saved).save(tmp_path / "absent" / "model.json")


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_saving_spares_the_data(missing, tmp_path):
    data = Path(shutil.copy(data_path("airquality"), tmp_path))
    with pytest.raises(truepca.InputError, match="is an input"):
        truepca.pca(data, missing=missing).save(data)
    assert data.read_bytes() == data_path("airquality").read_bytes()


def damaged_copies(original):
    rng = np.random.default_rng(0)
    for _ in range(300):
        at, size = rng.integers(len(original)), rng.integers(3)
        yield original[:at] + bytes(rng.choice(list(b'019-e.,"[]{}: \0\xff'), size).tolist()) + original[at + 1 :]
    for name in json.loads(original):
        for value in (None, "", "1", True, -1, 10**400, 0.5, [], [[]], [[1], [1, 2]], [None], {}, {"rank": 1}):
            yield json.dumps(json.loads(original) | {name: value}).encode()


def test_any_damage_is_refused_or_harmless(tmp_path):
    good, path, refused = KEPT / "airquality-imputed.json", tmp_path / "model.json", 0
    canonical = truepca.load(good).save(path).read_bytes()
    for data in damaged_copies(good.read_bytes()):
        path.write_bytes(data)
        try:
            fit = truepca.load(path)
        except truepca.InputError:
            refused += 1
        else:
            assert fit.save(path).read_bytes() == canonical
    assert refused > 500


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_manuals_javascript_scores_a_row(saved):
    script = re.search(r"```js\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    script += 'require("fs").writeFileSync("again.json", JSON.stringify(model));'
    done = subprocess.run(["node", "-e", script], cwd=saved.parent, capture_output=True, text=True, check=True)
    assert_allclose(json.loads(done.stdout), expected("usarrests")["correlation"]["scores"][0], atol=1e-10)
    frame = pd.read_csv(data_path("usarrests"))
    assert_array_equal(truepca.load(saved.parent / "again.json").transform(frame), truepca.load(saved).transform(frame))


def test_no_output_replaces_a_matrix_or_a_printout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"m.csv": "a,b\n2,1\n1,2\n", "paste.html": "<pre>Eigenvalues: 3.00 1.00</pre>"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    fit, audit = truepca.from_matrix("m.csv"), truepca.audit(matrix="m.csv", printout="paste.html")
    for write, name in ((fit.save, "m.csv"), (audit.report, "paste.html")):
        with pytest.raises(truepca.InputError, match="is an input"):
            write(name)
        assert (tmp_path / name).read_text() == texts[name]
    assert truepca.load(fit.save("~draft.json")).eigenvalues.tolist() == pytest.approx([3, 1])
