"""The formats that a library opens in one call: NumPy's, SciPy's, and those of the statistical packages."""

import io
from typing import Any

import numpy as np

from truepca.base import InputError, optional
from truepca.tables.arrays import ArrayTable, open_sparse
from truepca.tables.choices import ColumnChoice
from truepca.tables.containers import open_array, open_columns
from truepca.tables.files.origin import File
from truepca.tables.names import quoted
from truepca.tables.table import Table

MAPPED = 2**26  # bytes: a larger .npy file stays on disk


def open_npy(file: File, request: ColumnChoice) -> Table:
    with file.reading("NumPy file"), file.open() as (stream, _):
        if b"'|O'" in file.head.partition(b"\n")[0]:
            raise InputError(f"{file.name} holds pickled objects, which are unsafe to load. Save an array of numbers.")
        mapped = file.size > MAPPED and not file.compression
        array = np.load(file.path, mmap_mode="r") if mapped else np.load(stream)
    if mapped and array.ndim == 2 and array.dtype.kind in "fiub":
        return ArrayTable(np.asarray(array), request, file.name, check_unchanged=file.check_unchanged)
    return open_array(array, request, file.name)


def open_npz(file: File, request: ColumnChoice) -> Table:
    with file.reading("NumPy archive"), np.load(file.path) as archive:
        if "format" in archive and "shape" in archive:
            from scipy.sparse import load_npz

            matrix: Any = load_npz(file.path)
            if matrix.format in ("csr", "csc", "bsr"):
                matrix.check_format()  # SciPy's kernels trust the indices
            return open_sparse(matrix, request, file.name)
        arrays = {name: np.asarray(archive[name]) for name in archive}
    tables = [name for name, array in arrays.items() if array.ndim > 1 or array.dtype.names]
    if len(tables) > 1:
        raise InputError(f"{file.name} holds several tables, {quoted(tables)}. Save the one to analyze with np.save.")
    return open_array(arrays[tables[0]], request, file.name) if tables else open_columns(arrays, request, file.name)


def open_matrix_market(file: File, request: ColumnChoice) -> Table:
    from scipy.io import mmread

    with file.reading("Matrix Market file"), file.open() as (stream, _):
        # SciPy's parser ends the process on a NUL, on a last line cut short, or if it fails while holding a real file.
        text = stream.read()
        if b"\0" in text:
            raise ValueError("it holds a NUL byte")
        matrix: Any = mmread(io.BytesIO(text if text.endswith(b"\n") else text + b"\n"))
        del text
        return (open_array if isinstance(matrix, np.ndarray) else open_sparse)(matrix, request, file.name)


def open_statistical(reader: str, file: File, request: ColumnChoice) -> Table:
    """SPSS, Stata or SAS. Values that the file declares missing arrive as gaps, and labeled codes as their numbers."""
    read = getattr(optional("pyreadstat", "stat"), reader)
    encoding = {"encoding": request.options.encoding} if request.options.encoding else {}
    with file.reading("SPSS, Stata or SAS file"):
        columns, _ = read(str(file.path), output_format="dict", **encoding)
    return open_columns(columns, request, file.name)
