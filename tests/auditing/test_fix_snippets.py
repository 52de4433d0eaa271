"""Each fix in Python is run on the state that its mistake leaves, and what it gives is audited."""

import ast

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import truepca
from truepca.auditing.catalog import MISTAKES

rng = np.random.default_rng(3)
DATA = pd.DataFrame(
    rng.standard_normal((25, 4)) @ rng.standard_normal((4, 4)) * [1, 4, 2, 9] + 20, columns=list("abcd")
)
NEW = DATA.iloc[:5] * 1.1


def session(scale, folder):
    """Return the names that a snippet may use. The eigenpairs are unsorted, and V has the wrong lengths."""
    scaler = StandardScaler(with_std=scale).set_output(transform="pandas").fit(DATA)
    z = scaler.transform(DATA).to_numpy()
    pca = PCA().fit(scaler.transform(DATA) if scale else DATA)
    matrix = np.cov(z.T)
    values, vectors = np.linalg.eigh(matrix)
    DATA.to_csv(folder / "data.csv")
    names = {"np": np, "pd": pd, "PCA": PCA, "StandardScaler": StandardScaler, "scaler": scaler, "pca": pca}
    names |= {"X": DATA, "Z": z, "M": matrix, "new": NEW, "k": 2, "j": 1, "s": np.linalg.svd(z)[1]}
    names |= {"values": values, "vectors": vectors, "order": np.argsort(-values), "eigenvalues": values[::-1]}
    names |= {"V": 3 * pca.components_.T, "loadings": pca.components_.T.copy(), "scores": z @ pca.components_.T}
    return names | {"file": folder / "data.csv", "variables": list(DATA)}


def run(snippet, names):
    """Run a snippet, and return the value of its last statement if that is an expression."""
    *statements, last = ast.parse(snippet).body
    if not isinstance(last, ast.Expr):
        statements.append(last)
    exec(compile(ast.Module(statements, []), "snippet", "exec"), names)
    return eval(compile(ast.Expression(last.value), "snippet", "eval"), names) if isinstance(last, ast.Expr) else None


def by_columns(values):
    return pd.DataFrame(np.asarray(values), columns=[f"PC{j + 1}" for j in range(values.shape[1])])


def claimed(code, value, names, before):
    """Return the pieces that the snippet has made or changed."""
    changed = {name: one for name, one in names.items() if one is not before.get(name)}
    model = changed.get("fit", value)
    if isinstance(model, PCA):
        return {"eigenvalues": model.explained_variance_, "loadings": by_columns(model.components_.T)}
    if value is not None:
        return {"proportion": value} if value.ndim == 1 else {"new_data": NEW, "scores": by_columns(value)}
    if code == "sign-mismatch":
        changed = {name: names[name] for name in ("loadings", "scores")}
    if "X" in changed:
        return {"mean": changed["X"].mean(), "sd": changed["X"].std()}
    lists = {"Z": "standardized", "M": "matrix", "values": "eigenvalues", "eigenvalues": "eigenvalues"}
    tables = {"vectors": "loadings", "V": "loadings", "loadings": "loadings", "scores": "scores"}
    pieces = {piece: changed[name] for name, piece in lists.items() if name in changed}
    return pieces | {piece: by_columns(changed[name]) for name, piece in tables.items() if name in changed}


CASES = [
    (code, scale)
    for code, mistake in MISTAKES.items()
    for scale in (True, False)
    if mistake.python and (scale or code != "scores-not-scaled")  # Only correlation PCA can have that mistake.
]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(("code", "scale"), CASES)
def test_the_python_fix_gives_a_correct_result(code, scale, tmp_path):
    names = session(scale, tmp_path)
    before = dict(names)
    value = run(MISTAKES[code].snippets(scale)["Python"], names)
    assert truepca.audit(DATA, scale=scale, **claimed(code, value, names, before)).verdict == "correct"
