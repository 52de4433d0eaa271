"""Parallel analysis and intervals against plain loops of scikit-learn fits, and what the default screen adds."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import truepca
from benchmarks.measure import race, show
from truepca.analysis.overview import overview

RNG = np.random.default_rng(0)
TIMED_FITS = 10  # of the loop, whose time is then scaled to our number of draws


def table(n, p):
    return RNG.normal(size=(n, 3)) * [3, 2, 1] @ RNG.normal(size=(3, p)) + 3 * RNG.normal(size=(n, p))


def fit_with_sklearn(x):
    return PCA().fit(StandardScaler().fit_transform(x))


def against_loops(n, p):
    """Our times include the fit itself."""
    x = table(n, p)
    fit = truepca.pca(x)
    jobs = [
        ("Parallel analysis", fit.retention().draws, "retention", lambda: RNG.normal(size=x.shape)),
        ("Intervals", fit.stability().resamples, "stability", lambda: x[RNG.integers(n, size=n)]),
    ]
    for name, draws, method, draw in jobs:
        ours, loop = race(
            lambda method=method: getattr(truepca.pca(x), method)(),
            lambda draw=draw: [fit_with_sklearn(draw()) for _ in range(TIMED_FITS)],
        )
        loop *= draws / TIMED_FITS
        yield name, f"{n:,} × {p:,}", draws, ours, loop, loop / ours


def default_screen(x, k):
    model = truepca.pca(x, n_components=k).model
    # A copy of the model remembers no earlier result.
    fit, added = race(lambda: truepca.pca(x, n_components=k), lambda: overview(replace(model)), seconds=1, rounds=2)
    shape = "{:,} × {:,}".format(*x.shape) + (", sparse" if sparse.issparse(x) else "")
    return shape, k or "all", fit, added, "yes" if overview(model).readings else "left for --interpret"


if __name__ == "__main__":
    show(
        ["Job", "Table", "Draws", "truepca (s)", "scikit-learn loop (s)", "Times faster"],
        (row for shape in [(1_000, 30), (100_000, 50)] for row in against_loops(*shape)),
    )
    cases = [
        (50, 4, None),
        (1_000, 30, None),
        (500, 200, None),
        (2_000_000, 20, None),
        (50_000, 768, 10),
        (300, 50_000, 10),
    ]
    rows = [default_screen(table(n, p), k) for n, p, k in cases]
    rows.append(default_screen(sparse.random_array((20_000, 4_000), density=0.02, format="csr", random_state=RNG), 10))
    show(["Table", "Components", "Fit (s)", "Default screen's additions (s)", "Reading"], rows)
