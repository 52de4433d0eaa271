"""Looking into a table as the engine does, and offering one frame as every kind of source."""

import dask
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from truepca.tables import open_table

LABELED_SOURCES = [
    "pandas",
    "polars",
    "pyarrow",
    "dict",
    "csv",
    "long csv",
    "parquet",
    "several files",
    "dask",
    "cluster",
]


def values(table):
    blocks = table.fold(lambda block: [np.array(block.cells[:, :], dtype=float)], list.__add__)
    return np.concatenate(blocks)


def said(table):
    return " ".join(notice.message for notice in table.notices)


def codes(table):
    return [notice.code for notice in table.notices]


class Offer:
    """Turns a pandas frame into one kind of source. Several files are cut at `cuts`, or else into thirds."""

    def __init__(self, kind, request):
        self.kind, self._folder = kind, request.getfixturevalue("tmp_path")
        if kind == "long csv":
            request.getfixturevalue("streaming")

    def data(self, frame, cuts=None):
        folder = self._folder / str(len(list(self._folder.iterdir())))
        folder.mkdir()
        match self.kind:
            case "pandas":
                return frame
            case "polars":
                return pl.from_pandas(frame)
            case "pyarrow":
                return pa.Table.from_pandas(frame, preserve_index=False)
            case "dict":
                return frame.to_dict("list")
            case "dask":
                import dask.dataframe as dd

                return dd.from_pandas(frame.reset_index(drop=True), 4)
            case "parquet":
                frame.to_parquet(folder / "data.parquet", index=False)
                return folder / "data.parquet"
            case "csv" | "long csv":
                frame.to_csv(folder / "data.csv", index=False)
                return folder / "data.csv"
        edges = [0, *(cuts or [len(frame) // 3, 2 * len(frame) // 3]), len(frame)]
        for i in range(len(edges) - 1):
            frame[edges[i] : edges[i + 1]].to_csv(folder / f"part-{i}.csv", index=False)
        return folder / "*.csv"

    def open(self, data, **choices):
        """Return the table once its first pass has settled it."""
        from truepca.tables.distributed import open_on_cluster

        table = (open_on_cluster if self.kind == "cluster" else open_table)(data, **choices)
        table.settle()
        return table

    def table(self, frame, cuts=None, **choices):
        return self.open(self.data(frame, cuts), **choices)


@pytest.fixture(params=LABELED_SOURCES)
def offer(request):
    with dask.config.set(scheduler="synchronous"):
        yield Offer(request.param, request)
