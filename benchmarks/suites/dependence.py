"""How well the conclusions hold for dependent rows, filled gaps and noise outcomes. Percentages, by simulation."""

import numpy as np
from scipy.signal import lfilter

import truepca
from benchmarks.measure import show
from benchmarks.suites.calibration import RNG, coverage, mixing, percent

WARM_UP = 200  # A series forgets its start within so many rows.


def independent(n, p):
    return RNG.normal(size=(n, p))


def serial(n, p):
    return lfilter([0.19**0.5], [1, -0.9], independent(n + WARM_UP, p), axis=0)[WARM_UP:]


def triplicates(n, p):
    return np.repeat(independent(n // 3, p), 3, axis=0) * 0.99**0.5 + 0.1 * independent(n, p)


def walks(n, p):
    return independent(n, p).cumsum(axis=0)


def in_groups(n, p):
    return np.repeat(3 * independent(3, p), n // 3, axis=0) + independent(n, p)


def by_a_column(n, p):
    x = independent(n, p + 2) @ mixing(p).T
    return x[np.argsort(x[:, 0])]


NAMES = {
    independent: "independent",
    in_groups: "sorted into 3 groups",
    by_a_column: "sorted by a column",
    serial: "serial correlation 0.9",
    triplicates: "in triplicate",
    walks: "random walks",
}


def with_gaps(x, selective):
    """Hide 30% of the cells: by chance alone, or mostly in the rows where the first column is high."""
    chances = np.full(x.shape, 0.3)
    if selective:
        chances[:, 0], chances[:, 1:] = 0, np.where(x[:, :1] > 0, 0.55, 0.1)
    return np.where(RNG.random(x.shape) < chances, np.nan, x)


def covered_with_gaps(n, p, selective, scale):
    x = independent(n, p + 2) @ mixing(p).T
    fit = truepca.pca(with_gaps(x, selective), scale=scale, missing="impute")
    return [*coverage(fit), fit.eigenvalues[0] / truepca.pca(x, scale=scale).eigenvalues[0]]


def alarms(rows, n, p):
    fit = truepca.pca(rows(n, p))
    notices = {notice.code: notice.message for notice in fit.notices}
    return ["dependent-rows" in notices, "diff" in notices.get("dependent-rows", ""), "nonlinear" in notices]


def keeps_components(rows, n, p):
    """The outcome is noise like the rows, and then that noise with as much of the second factor."""
    drawn = rows(n, p + 3)
    fit, noise = truepca.pca(drawn[:, 1:] @ mixing(p).T), drawn[:, 0]
    return [fit.regress(outcome).n_components > 0 for outcome in (noise, noise + drawn[:, 2])]


def series_coverage(rows, n, p, scale):
    return coverage(truepca.pca(rows(n, p + 2) @ mixing(p).T, scale=scale))


if __name__ == "__main__":
    designs = [(serial, 100, 6), (serial, 300, 9), (serial, 3_000, 6), (triplicates, 60, 6)]
    show(
        ["Table", "Rows", "Loadings", "Eigenvalues", "Proportions"],
        (
            [
                f"{n:,} × {p}",
                NAMES[rows],
                *percent([series_coverage(rows, n, p, scale) for scale in [True, False] * 100]),
            ]
            for rows, n, p in designs
        ),
    )
    show(
        ["Rows", "Notice", "Told to take differences", "Nonlinear"],
        ([name, *percent([alarms(rows, n, 10) for n in (60, 150, 600) * 40])] for rows, name in NAMES.items()),
    )
    designs = [(independent, 30, 6), (independent, 200, 10), (serial, 300, 9), (triplicates, 60, 50), (walks, 200, 9)]
    show(
        ["Table", "Rows", "Noise outcome", "Half signal"],
        (
            [f"{n:,} × {p}", NAMES[rows], *percent([keeps_components(rows, n, p) for _ in range(200)])]
            for rows, n, p in designs
        ),
    )
    designs = [
        (60, 6, False),
        (300, 10, False),
        (3_000, 8, False),
        (300, 10, True),
        (400, 150, False),
        (50, 300, False),
    ]
    show(
        ["Table", "Gaps", "Loadings", "Eigenvalues", "Proportions", "λ₁, of the whole table's"],
        (
            [
                f"{n:,} × {p}",
                "by another column" if selective else "by chance",
                *percent([covered_with_gaps(n, p, selective, scale) for scale in [True, False] * 30]),
            ]
            for n, p, selective in designs
        ),
    )
