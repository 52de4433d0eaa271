"""Wide tables, few components of large ones, and sparse counts, against every contender."""

from functools import partial

import numpy as np

import truepca
from benchmarks.contest import KINDS, contest, count_table, dense_table, ours, outsiders, solvers
from benchmarks.measure import peak_megabytes, race, show

CASES = [(100_000, 768, 50), (40_000, 2000, 20), (10_000, 5000, 20), (500, 100_000, 10), (500, 100_000, None)]


def row(name, x, k, kind):
    scale, scikit = KINDS[kind], solvers(x, k)
    we, *peers = contest(x, scale, k, scikit | ({} if scale else outsiders(x, k)))
    best = min(entry.seconds for entry in peers if entry.name in scikit)
    route = truepca.pca(x, scale=scale, n_components=k).route
    memory = round(peak_megabytes(partial(ours, x, scale, k)))
    return f"{name}, k = {k or 'all'}", kind, route, we, memory, "; ".join(map(str, peers)), best / we.seconds


def rows():
    for n, p, k in CASES:
        x = dense_table(n, p)
        yield from (row(f"{n:,} × {p:,}", x, k, kind) for kind in KINDS)
    x = count_table(60_000, 10_000, 0.05)
    yield row(f"Sparse 60,000 × 10,000, {x.nnz / 6e8:.0%}", x, 50, "covariance")


def ceilings():
    a, long = np.ones((3000, 3000)), np.ones((50_000, 2000))
    single = a.astype(np.float32)
    b, c = a.copy(), single.copy()
    double, half, read = race(lambda: a @ b, lambda: single @ c, lambda: long @ long[0])
    yield round(54 / double), round(54 / half), round(0.8 / read)


if __name__ == "__main__":
    show(["float64 GFLOP/s", "float32 GFLOP/s", "Memory GB/s"], ceilings())
    show(["Shape", "Matrix", "Route", "truepca (error)", "Extra MB", "Peers (error)", "Ratio to scikit-learn"], rows())
