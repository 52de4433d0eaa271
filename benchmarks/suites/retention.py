"""How often noise is given components, and how often each rule finds a planted number. Percentages, by simulation."""

import numpy as np

import truepca
from benchmarks.measure import show
from truepca.analysis.retention import retention

RNG = np.random.default_rng(3)
NOISE_RUNS, PLANTED_RUNS = 60, 30
SHAPES = [(30, 6), (60, 10), (200, 20), (500, 100), (30_000, 20), (40, 1_000)]
DRAWS, MOST_KEPT = 50, 20  # for the published rules, which draw new tables for each component


def series(n, p, correlation):
    x = RNG.normal(size=(n, p))
    for i in range(1, n):
        x[i] += correlation * x[i - 1]
    return x


def rare(n, p):
    x = RNG.random((n, p)) < min(0.05, 10 / n)
    x[RNG.integers(n, size=p), np.arange(p)] = True
    return x.astype(float)


def counted(n, p):
    """Independent answers on a three-point scale, of which equal rows are given once, with their frequency."""
    rows, frequencies = np.unique(RNG.choice(3, (n, p), p=[0.8, 0.15, 0.05]), axis=0, return_counts=True)
    return {"data": rows.astype(float), "frequencies": frequencies}


def with_gaps(n, p):
    return {"data": np.where(RNG.random((n, p)) < 0.3, np.nan, RNG.normal(size=(n, p))), "missing": "impute"}


NOISE = {
    "Normal": lambda n, p: {"data": RNG.normal(size=(n, p))},
    "t3, by cell": lambda n, p: {"data": RNG.standard_t(3, (n, p))},
    "Lognormal cells": lambda n, p: {"data": RNG.lognormal(size=(n, p))},
    "Rare 0/1 columns": lambda n, p: {"data": rare(n, p)},
    "Rows of lognormal spread": lambda n, p: {"data": RNG.normal(size=(n, p)) * RNG.lognormal(size=(n, 1))},
    "Lognormal weights": lambda n, p: {"data": RNG.normal(size=(n, p)), "weights": RNG.lognormal(size=n)},
    "Frequencies": counted,
    "AR(0.9) series": lambda n, p: {"data": series(n, p, 0.9)},
    "Random walks": lambda n, p: {"data": RNG.normal(size=(n, p)).cumsum(axis=0)},
    "Triplicates": lambda n, p: {
        "data": RNG.normal(size=(n // 3, p)).repeat(3, axis=0) + RNG.normal(size=(n // 3 * 3, p)) / 5
    },
    "30% imputed": with_gaps,
}


def finds_structure(make, n, p, scale):
    arguments = make(n, p)
    data = arguments.pop("data") * RNG.lognormal(sigma=0.5, size=p)
    return retention(truepca.pca(data, scale=scale, **arguments).model, quick=True).recommended > 0


def spectrum(x):
    return np.linalg.svd((x - x.mean(axis=0)) / x.std(axis=0), compute_uv=False) ** 2 / len(x)


def sequential(z, null):
    """Return how many eigenvalues in turn exceed the 95th percentile of `null(k)`, which draws that of position k."""
    for k, value in enumerate(spectrum(z)[: min(MOST_KEPT, min(z.shape) - 1)]):
        if value <= np.quantile(null(k), 0.95):
            return k
    return k + 1


def published_rules(x):
    """Return the answers of deflated and revised parallel analysis, of NEST, and of a test against what is left."""
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    n, p = z.shape
    u, s, vt = np.linalg.svd(z / np.sqrt(n), full_matrices=False)
    correlations = z.T @ z / n

    def deflated(k):
        rest = (u[:, k:] * s[k:]) @ vt[k:]
        return [np.linalg.norm(RNG.permuted(rest, axis=0), 2) ** 2 for _ in range(DRAWS)]

    def factor_model(k, iterations):
        """Draw from k factors by principal axes: in one step for the revised analysis, and iterated for NEST."""
        communalities = (1 - 1 / np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(p)))).clip(0, 1)
        for _ in range(iterations):
            values, vectors = np.linalg.eigh(correlations - np.diag(1 - communalities))
            loadings = vectors[:, p - k :] * np.sqrt(values[p - k :].clip(0))
            communalities = (loadings**2).sum(axis=1).clip(0, 1)
        mixing = np.vstack([loadings.T, np.diag(np.sqrt(1 - communalities))])
        return [spectrum(RNG.normal(size=(n, k + p)) @ mixing)[k] for _ in range(DRAWS)]

    k, shares = truepca.pca(z).retention().parallel, s**2 / p
    while 0 < k < len(s) - 2 and shares[k] > max(
        0.001, 2 * shares[k + 1 :].sum() / (p - k - 1) * (1 + np.sqrt((p - k) / n)) ** 2
    ):
        k += 1
    revised, nest = (sequential(z, lambda j, steps=steps: factor_model(j, steps)) for steps in (1, 30))
    return [sequential(z, deflated), revised, nest, k]


def answers(x):
    found = truepca.pca(x).retention()
    return [found.recommended, found.parallel, found.cross_validated, *published_rules(x)]


def planted(n, p, strengths, *, uneven=False, minor=0.0):
    """Factors of these variances per variable, over noise of variance 1, with many minor factors if asked."""
    strengths = np.append(strengths, minor * 0.8 ** np.arange(p // 2))
    loadings = np.linalg.qr(np.column_stack([np.ones(p), RNG.normal(size=(p, len(strengths) - 1))]))[0]
    noise = RNG.normal(size=(n, p)) * (RNG.uniform(0.6, 1.4, p) if uneven else 1)
    return RNG.normal(size=(n, len(strengths))) @ (loadings * np.sqrt(p * strengths)).T + noise


PLANTED = {
    "3 equal factors, 200 × 20": (3, lambda: planted(200, 20, [0.4] * 3)),
    "3 weak factors, 100 × 20": (3, lambda: planted(100, 20, [0.15] * 3)),
    "1 strong factor, 200 × 10": (1, lambda: planted(200, 10, [10], uneven=True)),
    "1 strong and 2 weak, 200 × 20": (3, lambda: planted(200, 20, [20, 0.5, 0.3])),
    "The same, with uneven noise": (3, lambda: planted(200, 20, [20, 0.5, 0.3], uneven=True)),
    "3 factors, uneven rows, 200 × 20": (3, lambda: planted(200, 20, [1, 0.6, 0.4]) * RNG.lognormal(0, 0.5, (200, 1))),
    "1 strong and 3 weak, 40 × 100": (4, lambda: planted(40, 100, [30, 1, 0.5, 0.5])),
    "3 factors and minor ones, 1,000 × 20": (3, lambda: planted(1_000, 20, [2, 1, 0.5], minor=0.04)),
}
RULES = ["Recommended", "Horn", "Cross-validated", "Deflated", "Revised", "NEST", "Above the rest"]


def show_noise():
    show(
        ["Noise", *(f"{n:,} × {p:,}" for n, p in SHAPES)],
        (
            [
                name,
                *(
                    f"{100 * np.mean([finds_structure(make, n, p, run % 2 == 0) for run in range(NOISE_RUNS)]):.0f}"
                    for n, p in SHAPES
                ),
            ]
            for name, make in NOISE.items()
        ),
    )


def show_planted():
    show(
        ["Planted", *RULES],
        (
            [
                name,
                *(
                    f"{100 * rate:.0f}"
                    for rate in np.mean([np.equal(answers(make()), k) for _ in range(PLANTED_RUNS)], axis=0)
                ),
            ]
            for name, (k, make) in PLANTED.items()
        ),
    )


if __name__ == "__main__":
    show_noise()
    show_planted()
