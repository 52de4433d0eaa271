"""Imputation: the error on hidden cells of real tables, as a fraction of the error of filling with the means."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import truepca
from benchmarks.contest import dense_table
from benchmarks.measure import show

EXAMPLES = Path(__file__).parents[2] / "examples"


def tables():
    for name in ("usarrests", "iris", "decathlon"):
        yield name, pd.read_csv(EXAMPLES / f"{name}.csv").select_dtypes("number").to_numpy(float)
    for name in ("wine", "breast_cancer", "diabetes", "digits"):
        yield name, getattr(datasets, f"load_{name}")().data
    yield "made up, tall", dense_table(200_000, 20)
    yield "made up, wide", dense_table(200, 10_000)


def rows():
    for name, x in tables():
        for share in (0.1, 0.3):
            hidden = np.random.default_rng(0).random(x.shape) < share
            hidden[hidden.all(axis=1)] = False
            gappy, unit, start = np.where(hidden, np.nan, x), x.std(axis=0) + (x.std(axis=0) == 0), time.perf_counter()
            fit = truepca.pca(gappy, missing="impute")
            seconds, how = time.perf_counter() - start, fit.imputation
            ours, means = fit.inverse_transform(fit.scores) - x, hidden * (np.nanmean(gappy, axis=0) - x)
            ratio = np.linalg.norm(ours / unit) / np.linalg.norm(means / unit)
            yield name, f"{len(x):,} × {x.shape[1]:,}", f"{share:.0%}", ratio, how.rank, how.iterations, seconds


show(["Table", "Shape", "Hidden", "Error / mean filling's", "Rank", "Rounds", "Seconds"], rows())
