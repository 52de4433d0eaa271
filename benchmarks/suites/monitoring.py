"""How often the limits of T² and Q flag clean rows, and how often they find a fault. Percentages, by simulation."""

from itertools import product

import numpy as np

import truepca
from benchmarks.measure import show

RNG = np.random.default_rng(5)
NEW_ROWS = 1_000
DRAWS = {
    "normal": lambda n, p: RNG.normal(size=(n, p)),
    "t5, by column": lambda n, p: RNG.standard_t(5, (n, p)) * 0.6**0.5,
    "t5, by row": lambda n, p: RNG.normal(size=(n, p)) / np.sqrt(RNG.chisquare(5, (n, 1)) / 3),
    "lognormal": lambda n, p: RNG.lognormal(size=(n, p)) / 2.16,
}
RARE = "normal, one 0/1 at 1%"
SHAPES = [(20, 5, 50), (200, 10, 30), (40, 500, 15), (3_000, 200, 2)]  # rows, variables and pairs of runs


def table(n, p, kind):
    """Return rows with a general factor, a contrast and unequal noise."""
    draws = DRAWS["normal" if kind == RARE else kind](n, p + 2)
    common = np.array([np.linspace(0.9, 0.6, p), np.resize([0.55, -0.45], p)])
    x = draws[:, :2] @ common + draws[:, 2:] * np.linspace(0.4, 0.7, p)
    if kind == RARE:
        x[:, -1] = RNG.random(n) < 0.01
    return x


def spectra(n):
    """Return spectra of 100 channels: a large offset, eight bands of skewed and falling heights, and slight noise."""
    bands = np.exp(-(((np.arange(100) - np.linspace(5, 95, 8)[:, None]) / 12) ** 2))
    heights = RNG.lognormal(0, 0.5, (n, 8)) * 0.3 * 0.6 ** np.arange(8)
    return RNG.lognormal(0, 0.4, (n, 1)) + heights @ bands + 1e-3 * RNG.normal(size=(n, 100))


def percent(outcomes):
    return [f"{100 * rate:.1f}" for rate in np.mean(outcomes, axis=0)]


def beyond(n, p, kind, scale):
    fit, new = truepca.pca(table(n, p, kind), scale=scale), table(NEW_ROWS, p, kind)
    rates = []
    for level in (0.95, 0.99):
        found = fit.monitor(new, n_components=2, level=level)
        rates += [np.mean(found.t2 > found.t2_limit), np.mean(found.q > found.q_limit)]
    return [*rates, len(fit.monitor(new).flagged) / NEW_ROWS]


def fault_found(n, scale):
    fit, new, first = truepca.pca(spectra(n), scale=scale), spectra(NEW_ROWS), RNG.integers(95)
    fault = new.std(axis=0).mean() * np.isin(np.arange(100), range(first, first + 5))
    results = [fit.monitor(new + size * fault) for size in (0, 0.25, 1)]
    named = set(results[-1].unusual[0].variables) == set(fit.variables[first : first + 5])
    return [*(len(found.flagged) / NEW_ROWS for found in results), named]


def outlier_found(n, p, kind, scale):
    def flagged(x):
        return truepca.pca(x, scale=scale, n_components=2).outliers().flagged

    clean, one_cell = table(n, p, kind), np.outer(np.arange(n) == 3, np.arange(p) == 2)
    return [flagged(clean).size > 0, *(3 in flagged(clean + by * clean[:, 2].std() * one_cell) for by in (8, 15, 1e3))]


if __name__ == "__main__":
    show(
        ["Fitted table", "Rows drawn from", "T² at 0.95", "Q at 0.95", "T² at 0.99", "Q at 0.99", "Either, default"],
        (
            [f"{n:,} × {p}", kind, *percent([beyond(n, p, kind, scale) for scale in [True, False] * runs])]
            for (n, p, runs), kind in product(SHAPES, [*DRAWS, RARE])
        ),
    )
    show(
        ["Fitted spectra", "Clean flagged", "Finds 0.25 sd", "Finds 1 sd", "Names exactly the five"],
        ([f"{n}", *percent([fault_found(n, scale) for scale in [True, False] * 10])] for n in (30, 60, 150)),
    )
    show(
        ["Table", "Rows drawn from", "Clean table flags a row", "Finds 8 sd", "Finds 15 sd", "Finds 1,000 sd"],
        (
            [f"{n:,} × {p}", kind, *percent([outlier_found(n, p, kind, scale) for scale in [True, False] * 50])]
            for (n, p), kind in product([(20, 5), (150, 10), (2_000, 10), (40, 300)], DRAWS)
        ),
    )
