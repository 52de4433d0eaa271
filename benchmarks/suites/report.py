"""How long `truepca run --report` takes as a whole process, and how large its page is."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.measure import process, show

EXAMPLES = Path(__file__).parents[2] / "examples"


def grouped(path, n, p):
    """Four factors and noise, in three groups."""
    rng = np.random.default_rng(7)
    group = rng.integers(3, size=n)
    factors = rng.normal(size=(n, 4)) + 2 * rng.normal(size=(3, 4))[group]
    frame = pl.from_numpy(factors @ rng.normal(size=(4, p)) + rng.normal(size=(n, p)), [f"v{j}" for j in range(p)])
    frame = frame.with_columns(site=pl.Series(["north", "south", "east"]).gather(group))
    frame.write_parquet(path) if path.suffix == ".parquet" else frame.write_csv(path, float_precision=4)
    return path


def cases(folder):
    yield "iris", EXAMPLES / "iris.csv", "3 s"
    yield "decathlon", EXAMPLES / "decathlon.csv", "3 s"
    yield "200 × 2,000, CSV", grouped(folder / "wide.csv", 200, 2_000), ""
    for suffix, name in ((".parquet", "Parquet"), (".csv", "CSV")):
        yield f"1,000,000 × 20, {name}", grouped(folder / f"long{suffix}", 1_000_000, 20), "10 s, 5 MB"


def measured(folder):
    page = folder / "report.html"
    for name, path, target in cases(folder):
        seconds = min(process([sys.executable, "-m", "truepca", "run", path, "--report", page])[0] for _ in range(2))
        yield name, seconds, page.stat().st_size / 1e6, target


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        show(["Table", "Seconds", "Page, MB", "Target"], measured(Path(scratch)))
