"""How often the intervals cover the truth, and how often clean data raises an alarm. Percentages, by simulation."""

from itertools import product

import numpy as np

import truepca
from benchmarks.measure import show

RNG = np.random.default_rng(2)
TAILS = {
    "normal": lambda n, p: RNG.normal(size=(n, p)),
    "t5, by column": lambda n, p: RNG.standard_t(5, (n, p)) * 0.6**0.5,
    "t5, by row": lambda n, p: RNG.normal(size=(n, p)) / np.sqrt(RNG.chisquare(5, (n, 1)) / 3),
}


def mixing(p):
    """A general factor and a contrast, over variables of unequal reliability and units."""
    common = np.column_stack([np.linspace(0.9, 0.6, p), np.resize([0.55, -0.45], p)])
    return np.hstack([common, np.diag(np.linspace(0.4, 0.7, p))]) * np.resize([1, 1.5, 0.8], p)[:, None]


def table(n, p, tails):
    return TAILS[tails](n, p + 2) @ mixing(p).T


def percent(outcomes):
    return [f"{100 * rate:.1f}" for rate in np.mean(outcomes, axis=0)]


def covered(n, p, tails, scale):
    return coverage(truepca.pca(table(n, p, tails), scale=scale))


def coverage(fit):
    """The shares of the intervals that hold the truth, for a fit to rows made with `mixing`."""
    p, scale = len(fit.variables), fit.scale
    root = mixing(p) / (np.linalg.norm(mixing(p), axis=1, keepdims=True) if scale else 1)
    vectors, sd, _ = np.linalg.svd(root, full_matrices=False)
    s = fit.stability(2)
    ends = [
        (s.lower, vectors[:, :2] * np.sign((vectors[:, :2] * s.loadings).sum(axis=0)), s.upper),
        (s.eigenvalue_lower, sd[:2] ** 2, s.eigenvalue_upper),
        (s.proportion_lower, sd[:2] ** 2 / (sd @ sd), s.proportion_upper),
    ]
    return [np.mean((low <= true) & (true <= high)) for low, true, high in ends]


def alarms(n, p, tails, scale):
    fit = truepca.pca(table(n, p, tails) + 20, scale=scale, n_components=2)
    outcome = fit.scores[:, 0] / fit.eigenvalues[0] ** 0.5 + RNG.normal(size=n)
    raised = {notice.code for notice in (*fit.notices, *fit.regress(outcome, 2).notices)}
    kinds = ["influential-rows", "nonlinear", "skewed", "small-component-matters"]
    return [kind in raised for kind in kinds]


if __name__ == "__main__":
    show(
        ["Table", "Rows drawn from", "Loadings", "Eigenvalues", "Proportions"],
        (
            [f"{n:,} × {p}", tails, *percent([covered(n, p, tails, scale) for scale in [True, False] * runs])]
            for (n, p, runs), tails in product([(30, 6, 250), (200, 9, 200), (3_000, 6, 200), (100, 60, 80)], TAILS)
        ),
    )
    show(
        ["Clean table", "Rows drawn from", "Influential rows", "Nonlinear", "Skewed", "Small component"],
        (
            [f"{n:,} × {p}", tails, *percent([alarms(n, p, tails, scale) for scale in [True, False] * 100])]
            for (n, p), tails in product([(20, 5), (150, 10), (2_000, 10)], ["normal", "t5, by column"])
        ),
    )
