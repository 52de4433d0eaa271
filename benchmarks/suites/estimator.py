"""The scikit-learn estimator: against scikit-learn's own at its defaults, and against the engine called directly."""

from functools import partial

import numpy as np
from sklearn import decomposition

import truepca
from benchmarks.contest import dense_table, reference
from benchmarks.measure import race, show
from truepca.sklearn import PCA


def error(estimator, truth):
    return f"{np.abs(estimator.explained_variance_[: len(truth)] / truth - 1).max():.0e}"


def whole():
    for n, p, k, dtype in [
        (150, 4, None, "float64"),
        (2_000_000, 20, None, "float64"),
        (200_000, 200, 10, "float64"),
        (200_000, 200, 10, "float32"),
        (200, 20_000, None, "float64"),
        (5_000, 2_000, 10, "float64"),
    ]:
        x = dense_table(n, p).astype(dtype)
        ours, theirs, truth = PCA(k), decomposition.PCA(k, random_state=0), reference(x, False, k or min(n - 1, p))
        engine = partial(truepca.pca, x, scale=False, n_components=k)
        mine, other, direct = race(partial(ours.fit, x), partial(theirs.fit, x), engine, seconds=1)
        mine_scoring, other_scoring = race(partial(ours.transform, x), partial(theirs.transform, x), seconds=0.5)
        shape, errors = f"{n:,} × {p:,} {dtype}", f"{error(ours, truth)} / {error(theirs, truth)}"
        yield shape, k or "all", mine, direct, other, other / mine, errors, other_scoring / mine_scoring


def in_batches(kind, batches):
    estimator = kind(10)
    for batch in batches:
        estimator.partial_fit(batch)
    return estimator


def batched():
    for n, p, size in [(500_000, 50, 10_000), (20_000, 50, 100), (10_000, 500, 2_000)]:
        x = dense_table(n, p)
        calls = [partial(in_batches, kind, np.split(x, n // size)) for kind in (PCA, decomposition.IncrementalPCA)]
        (mine, other), truth = race(*calls, seconds=1, rounds=2), reference(x, False, 10)
        yield f"{n:,} × {p}", f"{size:,}", mine, other, other / mine, " / ".join(error(call(), truth) for call in calls)


show(["Table", "k", "fit, s", "pca(), s", "scikit-learn, s", "Ratio", "Errors", "Ratio for transform"], whole())
show(["Table", "Batch", "partial_fit, s", "IncrementalPCA, s", "Ratio", "Errors"], batched())
