"""The step that docs/architecture.md adds as its example works everywhere, with one registration."""

import re
from pathlib import Path

import dask.array as da
import numpy as np
from numpy.testing import assert_allclose

import truepca
from truepca.preparation.step_registry import STEPS

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"
X = np.random.default_rng(0).standard_normal((80, 3)) @ np.triu(np.ones((3, 3)))


def test_the_manuals_step(tmp_path, monkeypatch):
    (tmp_path / "clipping.py").write_text(re.search(r"```py\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(STEPS, "clip", "clipping:Clipping")
    values = np.linalg.eigvalsh(np.corrcoef(X.clip(-1, 2).T))[::-1]
    assert_allclose(truepca.pca(da.from_array(X, (30, 3)), prepare="clip:-1,2").eigenvalues, values)

    fit = truepca.pca(X, prepare="clip:-1,2")
    assert_allclose(fit.eigenvalues, values)
    assert_allclose(truepca.load(fit.save(tmp_path / "model.json")).transform(X), fit.scores, atol=1e-12)
    assert fit.check().verdict == "correct"
    assert "values limited to -1 to 2" in str(fit)
    assert "values limited to -1 to 2" in fit.report(tmp_path / "report.html").read_text("utf-8")
