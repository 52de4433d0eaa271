"""Read the correlations or covariances, with their means, deviations and N, that SPSS or SAS has saved."""

from typing import NamedTuple

import numpy as np

from truepca.base import Floats, InputError, listing
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.formats import STATISTICAL, format_of, open_source
from truepca.tables.files.matrix_markers import MARKERS, marker_columns
from truepca.tables.files.origin import File
from truepca.tables.files.source import Scan, Source
from truepca.tables.tally import Numerals

_DEVIATIONS = ("STDDEV", "SD", "STD")
_COUNTS = ("N", "N_VECTOR", "N_SCALAR", "N_MATRIX")


class MatrixFile(NamedTuple):
    """A matrix file holds a matrix, and perhaps what is needed to test it and to score rows by it."""

    names: tuple[str, ...]
    values: Floats  # p × p
    n: int | None  # the smallest, where pairs of variables have different counts
    mean: Floats | None
    sd: Floats | None  # only beside correlations


def read_matrix_file(file: File, options: ReadOptions) -> MatrixFile | None:
    """Return the matrix in a file of SPSS or SAS, or in its export as text. Return None for any other file."""
    is_marked = any(statistic.encode() in file.head.upper() for statistic, _ in MARKERS)
    if not is_marked and format_of(file) not in STATISTICAL:
        return None
    source = open_source(file, ColumnChoice(options=options))
    if not isinstance(source, Source) or not (markers := marker_columns(source.names)):
        return None
    numbers, statistics, variables = _contents(source, markers)
    kind = next((kind for kind in ("CORR", "COV") if kind in statistics), None)
    if kind is None:
        raise InputError(
            f"{file.name} holds {listing(dict.fromkeys(statistics))}, but neither correlations (CORR) nor "
            "covariances (COV). Save one of those, or give the observations."
        )
    rows = [i for i, statistic in enumerate(statistics) if statistic == kind]
    columns = _columns_of([variables[i] for i in rows], source)
    numbers = numbers[:, columns]

    def vector(names: tuple[str, ...]) -> Floats | None:
        found = (row for row, statistic in zip(numbers, statistics, strict=True) if statistic in names)
        return next((row for row in found if np.isfinite(row).all()), None)

    matrix = numbers[rows]
    counts = numbers[np.isin(statistics, _COUNTS)]
    return MatrixFile(
        names=tuple(source.names[j] for j in columns),
        values=np.where(np.isnan(matrix), matrix.T, matrix),  # One triangle may be empty.
        n=round(float(np.nanmin(counts))) if np.isfinite(counts).any() else None,
        mean=vector(("MEAN",)),
        sd=vector(_DEVIATIONS) if kind == "CORR" else None,
    )


def _contents(source: Source, markers: tuple[int, int]) -> tuple[Floats, list[str], list[str]]:
    """Return all numbers, and for each row its statistic and its variable, in capitals."""
    columns = range(len(source.names))
    chunks = list(source.chunks(Scan(columns, columns, Numerals(source.decimal), 0, (), markers)))
    statistics, variables = (
        [str(cell or "").upper() for chunk in chunks for cell in chunk.cells(j, slice(None))] for j in markers
    )
    return np.concatenate([np.empty((0, len(columns))), *(chunk.numbers for chunk in chunks)]), statistics, variables


def _columns_of(variables: list[str], source: Source) -> list[int]:
    """Return the column of each variable that names a row of the matrix."""
    name, places = source.file.name, {name.upper(): j for j, name in enumerate(source.names)}
    if len(set(variables)) < len(variables):
        raise InputError(f"{name} holds a matrix for each of several groups. Save the rows of one group alone.")
    if unknown := [variable for variable in variables if variable not in places]:
        raise InputError(f"{name} has rows for {listing(map(repr, unknown))}, but no such columns. Remove those rows.")
    return [places[variable] for variable in variables]
