"""Read Matrix Market files."""

import io
from typing import Any

import numpy as np
from scipy.io import mmread

from truepca.tables.arrays import open_sparse
from truepca.tables.choices import ColumnChoice
from truepca.tables.containers import open_array
from truepca.tables.files.origin import File
from truepca.tables.table import Table


def open_matrix_market(file: File, request: ColumnChoice) -> Table:
    """Return a Matrix Market file as a table, which is sparse if the file is."""
    with file.reading("a Matrix Market file"), file.open() as (stream, _):
        # SciPy's parser ends the process on a NUL, on a last line cut short, or if it fails while holding a real file.
        text = stream.read()
        if b"\0" in text:
            raise ValueError("it holds a NUL byte")
        matrix: Any = mmread(io.BytesIO(text if text.endswith(b"\n") else text + b"\n"))
        del text
        if isinstance(matrix, np.ndarray):
            return open_array(matrix, request, file.name)
        return open_sparse(matrix, request, file.name)
