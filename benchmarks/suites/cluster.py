"""Dask: against dask-ml on two worker processes, and on a table larger than their memory. It needs 20 GB."""

import resource
import time
from functools import partial

import dask.array as da
import numpy as np
from dask_ml.decomposition import PCA
from distributed import Client, LocalCluster

import truepca
from benchmarks.measure import race, show

P, CHUNK = 50, 100_000
SPREAD = np.linspace(3, 1, P)


def chunk(block_id):
    """Independent uniform columns, which are quick to make: their variances are SPREAD² / 12."""
    x = np.random.default_rng(block_id).random((CHUNK, P))
    x *= SPREAD
    x += 100
    return x


def table(n):
    return da.map_blocks(chunk, chunks=((CHUNK,) * (n // CHUNK), (P,)), meta=np.empty((0, 0)))


def cluster(memory):
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    return LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=memory, silence_logs=40, **loopback)


def against_dask_ml():
    x = table(10_000_000).persist()
    mean = x.mean(axis=0).compute()
    cross = x.map_blocks(lambda part: ((part - mean).T @ (part - mean))[None], new_axis=2, chunks=(1, P, P)).sum(axis=0)
    truth = np.linalg.eigvalsh(cross.compute() / (len(x) - 1))[::-1][:10]
    found = {}
    truepca.pca(x[: 4 * CHUNK])  # every worker imports it before the clock starts

    def run(solver):
        ours = solver == "truepca"
        fit = (
            truepca.pca(x, scale=False, n_components=10) if ours else PCA(10, svd_solver=solver, random_state=0).fit(x)
        )
        found[solver] = fit.eigenvalues if ours else fit.explained_variance_

    solvers = ["truepca", "randomized"]  # its full solver is slower, and needs more memory than the workers have
    times = race(*(partial(run, solver) for solver in solvers), seconds=0, rounds=1)
    for solver, seconds in zip(solvers, times, strict=True):
        name = solver if solver == "truepca" else f"dask-ml, {solver}"
        yield name, seconds, seconds / times[0], f"{np.abs(found[solver] / truth - 1).max():.0e}"


def beyond_memory(client):
    x, start = table(10_000_000), time.perf_counter()
    fit = truepca.pca(x, scale=False)
    seconds = time.perf_counter() - start
    assert np.allclose(fit.eigenvalues, SPREAD**2 / 12, rtol=0.01)
    peak = max(client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss).values())
    yield f"{fit.n_used:,} × {P}", x.nbytes / 1e9, "2 × 0.5", seconds, round(peak / 1e3)


if __name__ == "__main__":
    with cluster("500MB") as small, Client(small) as client:
        show(["Table", "GB", "Workers' memory, GB", "Seconds", "Peak MB of a worker"], beyond_memory(client))
    with cluster("10GB") as large, Client(large) as client:
        show(["10,000,000 × 50, in the workers' memory", "Seconds", "Ratio", "Error"], against_dask_ml())
