"""A notice's remedy works when it is pasted, in Python and on the command line."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import truepca

RNG = np.random.default_rng(0)
N = 120
X = RNG.standard_normal((N, 1)) + RNG.standard_normal((N, 4))
BASE = pd.DataFrame(X, columns=["a", "b", "c, d", "e f"]).round(4)
DAYS = pd.date_range("2020-01-01", periods=N).strftime("%Y-%m-%d")
OPTION_IN_PYTHON = re.compile(r'\b([a-z_]+=(?:ReadOptions\(.*?\)|\[.*?\]|"[^"]*"|\w+))')

# For each notice: a table that provokes it, and the steps that it is prepared with.
CASES = {
    "dropped-rows": (BASE.assign(a=BASE.a.mask(BASE.index < 5)), []),
    "constant-columns": (BASE.assign(**{"it's": 2.5}), []),
    "duplicate-columns": (BASE.assign(g=2 * BASE.a, h=-BASE.b), []),
    "null-components": (BASE.assign(g=BASE.a - BASE.b), []),
    "repeated-names": (pd.concat([BASE, BASE.a**2], axis=1).set_axis([*BASE, "a"], axis=1), []),
    "skewed": (BASE.assign(**{"c, d": np.exp(BASE["c, d"])}), []),
    "missing-codes": (BASE.assign(a=BASE.a.mask(BASE.index % 20 == 3, -999)), []),
    "doubtful-columns": (pd.DataFrame(X @ RNG.random((4, 9)), columns=["fat", *(f"nm{j}" for j in range(8))]), ["snv"]),
    "time-order": (BASE.assign(day=DAYS[::-1]), ["diff"]),
    "dependent-rows": (pd.DataFrame(RNG.standard_normal((N, 6)).cumsum(axis=0), columns=list("abcdef")), []),
    "dominant-variable": (BASE.assign(a=BASE.a * 100), []),
}


def followed_in_python(code, path, given):
    (message,) = [notice.message for notice in truepca.pca(path, **given).notices if notice.code == code]
    advice = eval(f"dict({OPTION_IN_PYTHON.findall(message)[-1]})", {"ReadOptions": truepca.ReadOptions})
    return truepca.pca(path, **given | advice)


@pytest.mark.parametrize("code", CASES)
def test_following_a_notice_ends_it(code, cli, tmp_path):
    frame, steps = CASES[code]
    path, covariance = tmp_path / "data.csv", code == "dominant-variable"
    frame.to_csv(path, index=False)
    fit = followed_in_python(code, path, {"prepare": steps, "scale": not covariance})

    words = [word for step in steps for word in ("--prepare", step)] + (["--covariance"] if covariance else [])
    (message,) = [one["message"] for one in cli("run", path, *words, "--json").json["notices"] if one["code"] == code]
    advice = shlex.split(re.search(r" (--?[a-z].*)\.$", message)[1])
    replaces = advice[0] in ("--prepare", "--correlation")
    after = cli("run", path, *([] if replaces else words), *advice, "--json").json

    np.testing.assert_allclose(after["eigenvalues"], fit.eigenvalues)
    codes = [notice["code"] for notice in after["notices"]]
    assert codes == [notice.code for notice in fit.notices]
    if code == "repeated-names":  # The file still has them.
        assert fit.variables == tuple(BASE)
    else:
        assert code not in codes


def test_a_remedy_in_use_is_not_advised():
    x = X.copy()
    x[3] = np.nan
    (notice,) = truepca.pca(x, missing="impute").model.notices
    assert notice.message == "Dropped 1 of 120 rows with no value to fill from."
