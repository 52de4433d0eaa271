"""Read NumPy's .npy and .npz files, and the sparse matrices that SciPy saves as .npz."""

from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.tables.arrays import ArrayTable, open_sparse
from truepca.tables.choices import ColumnChoice
from truepca.tables.containers import open_array, open_columns
from truepca.tables.files.origin import File
from truepca.tables.names import quoted
from truepca.tables.table import Table

MAPPED = 2**26  # bytes; a larger .npy file stays on disk


def open_npy(file: File, request: ColumnChoice) -> Table:
    """Return the array in a .npy file as a table."""
    with file.reading("a NumPy file"), file.open() as (stream, _):
        if b"'|O'" in file.head.partition(b"\n")[0]:
            raise InputError(f"{file.name} holds pickled objects, which are unsafe to load. Save an array of numbers.")
        mapped = file.size > MAPPED and not file.compression
        array = np.load(file.path, mmap_mode="r") if mapped else np.load(stream)
    if mapped and array.ndim == 2 and array.dtype.kind in "fiub":
        return ArrayTable(np.asarray(array), request, file.name, check_unchanged=file.check_unchanged)
    return open_array(array, request, file.name)


def open_npz(file: File, request: ColumnChoice) -> Table:
    """Return an archive's sparse matrix, its one two-dimensional array, or else its vectors, as a table."""
    with file.reading("a NumPy archive"), np.load(file.path) as archive:
        if "format" in archive and "shape" in archive:
            from scipy.sparse import load_npz

            matrix: Any = load_npz(file.path)
            if matrix.format in ("csr", "csc", "bsr"):
                matrix.check_format()  # SciPy's kernels trust the indices.
            return open_sparse(matrix, request, file.name)
        arrays = {name: np.asarray(archive[name]) for name in archive}
    tables = [name for name, array in arrays.items() if array.ndim > 1 or array.dtype.names]
    if len(tables) > 1:
        raise InputError(f"{file.name} holds several tables, {quoted(tables)}. Save the one to analyze with np.save.")
    return open_array(arrays[tables[0]], request, file.name) if tables else open_columns(arrays, request, file.name)
