"""Read every column of a file as metadata, whether or not any of them holds numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.linalg.tiles import ALL
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.column_survey import ColumnSurvey
from truepca.tables.files.formats import open_source
from truepca.tables.files.origin import File, locate
from truepca.tables.files.reader import FileReader
from truepca.tables.files.source import Source
from truepca.tables.metadata import Metadata
from truepca.tables.typed_columns import ArrayColumns


def read_metadata(path: Any) -> Metadata:
    """Return the columns of a file that has a header. Its layout is worked out afresh, whatever the data's is."""
    request = ColumnChoice(drop_totals=False)
    files = locate(path)
    reader = FileReader([_source(file, request) for file in files], request)
    columns = range(len(reader.names))
    survey = ColumnSurvey(columns, reader.numerals())
    chunks = [chunk for _, chunk, _ in reader.chunks(columns, written=columns, survey=survey, seek_totals=False)]
    if not chunks:
        raise InputError(f"{reader.name} has a header but no rows.")
    gaps = survey.numerals.missing - {"None"}  # which is also a treatment
    arrays = []
    for j in columns:
        tally = survey.numerals.tallies.get(j)
        if survey.count(j) and not (tally and (tally.words or tally.inexact or tally.truths)):
            arrays.append(np.concatenate([chunk.numbers[:, j] for chunk in chunks]))
        else:
            cells = (cell for chunk in chunks for cell in chunk.cells(j, ALL))
            arrays.append(np.fromiter((None if isinstance(c, str) and c in gaps else c for c in cells), object))
    metadata = Metadata.of(ArrayColumns(reader.names, arrays), reader.name)
    return replace(metadata, paths=tuple(file.path for file in files))


def _source(file: File, request: ColumnChoice) -> Source:
    opened = open_source(file, request._replace(options=ReadOptions(header=True)))
    if not isinstance(opened, Source):
        raise InputError(f"{file.name} cannot serve as metadata. Save its columns as CSV, Excel or Parquet.")
    return opened
