"""Tall tables, all components, against scikit-learn's fastest solver that is right to two digits."""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from benchmarks.contest import KINDS, contest, dense_table, ours, solvers, standardized
from benchmarks.measure import peak_megabytes, race, show


def their_scores(x, scale):
    return PCA(svd_solver="covariance_eigh").fit_transform(StandardScaler().fit_transform(x) if scale else x)


def rows():
    for n, p in [(150, 4), (5_000_000, 20), (500_000, 200)]:
        table = dense_table(n, p)
        for dtype, order in [("float64", "C"), ("float64", "F"), ("float32", "C"), ("float32", "F")]:
            x = np.asarray(table, dtype=dtype, order=order)
            for kind, scale in KINDS.items():
                we, *peers = contest(x, scale, None, solvers(x, None), seconds=1)
                peer = min(peers, key=lambda entry: (entry.error > 1e-2, entry.seconds))
                mine, theirs = race(
                    partial(ours, x, scale, None, True), partial(their_scores, x, scale), seconds=1, rounds=2
                )
                calls = (
                    partial(ours, x, scale, None),
                    partial(standardized, solvers(x, None)[peer.name], x, scale, None),
                )
                memory = " / ".join(f"{peak_megabytes(call):.1f}" for call in calls)
                yield (
                    f"{n:,} × {p}",
                    f"{dtype} {order}",
                    kind,
                    we,
                    peer,
                    peer.seconds / we.seconds,
                    theirs / mine,
                    memory,
                )


show(
    ["Shape", "Stored", "Matrix", "truepca (error)", "scikit-learn (error)", "Ratio", "With scores", "Extra MB"], rows()
)
