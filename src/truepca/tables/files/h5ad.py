"""Read .h5ad files through the anndata library. Only obs, var and one matrix are read."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from truepca.base import optional
from truepca.tables.anndata_tables import MAIN, RAW, annotated_table, chosen_layer, open_anndata
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File
from truepca.tables.table import Table

FORMAT_NAME = "an AnnData file"


def open_h5ad(file: File, request: ColumnChoice) -> Table:
    """Return an .h5ad file as a table."""
    anndata = optional("anndata", "anndata")
    # The library warns of old layouts and of repeated names, which whoever was sent the file cannot help.
    with _opened(file) as root, warnings.catch_warnings(action="ignore"):
        if "encoding-type" not in root.attrs:  # Only the reader of whole files knows the layouts before version 0.8.
            return open_anndata(anndata.read_h5ad(file.path), request, file.name)
        paths = {MAIN: "X", RAW: "raw/X"} | {name: f"layers/{name}" for name in root.get("layers", ())}
        path = paths[chosen_layer({name: path for name, path in paths.items() if _has(root, path)}, request, file.name)]
        obs, var = (anndata.io.read_elem(root[key]) for key in ("obs", "raw/var" if path == "raw/X" else "var"))
    return annotated_table(partial(_matrix, file, path), obs, var.index, request, file.name)


def _has(root: Any, path: str) -> bool:
    """Return whether a matrix is stored at a path. A missing one may be stored as a null."""
    return path in root and root[path].attrs.get("encoding-type") != "null"


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    file.check_unchanged()
    with file.reading(FORMAT_NAME), optional("h5py", "anndata").File(file.path, "r") as root:
        yield root


@contextmanager
def _matrix(file: File, path: str) -> Iterator[Any]:
    with _opened(file) as root:
        stored = root[path]
        yield stored if hasattr(stored, "dtype") else optional("anndata", "anndata").io.sparse_dataset(stored)
