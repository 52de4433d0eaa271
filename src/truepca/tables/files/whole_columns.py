"""Reading all of a file's columns at once, as a sample sheet needs, and so do vectors that are written as text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truepca.base import InputError
from truepca.linalg.tiles import ALL
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.column_survey import ColumnSurvey
from truepca.tables.files.layout.first_rows import numbers_among
from truepca.tables.files.reader import FileReader
from truepca.tables.files.source import Source
from truepca.tables.guesses.column_headings import is_row_names
from truepca.tables.metadata import Metadata
from truepca.tables.spelled_vectors import wanted_vectors, with_parsed_vectors
from truepca.tables.table import Table
from truepca.tables.typed_columns import ArrayColumns


def all_columns(reader: FileReader) -> Metadata:
    """Return every column, as numbers if it holds nothing else and otherwise as text."""
    columns = range(len(reader.names))
    survey = ColumnSurvey(columns, reader.numerals())
    chunks = [chunk for _, chunk, _ in reader.chunks(columns, written=columns, survey=survey, seek_totals=False)]
    if not chunks:
        raise InputError(f"{reader.name} has a header but no rows.")
    arrays = []
    for j in columns:
        tally = survey.numerals.tallies.get(j)
        if survey.count(j) and not (tally and (tally.words or tally.inexact or tally.truths)):
            arrays.append(np.concatenate([chunk.numbers[:, j] for chunk in chunks]))
        else:
            arrays.append(survey.numerals.as_objects(cell for chunk in chunks for cell in chunk.cells(j, ALL)))
    metadata = Metadata.of(ArrayColumns(reader.names, arrays), reader.name)
    return replace(metadata, paths=tuple(source.file.path for source in reader.sources))


def open_spelled_vectors(sources: Sequence[Source], request: ColumnChoice) -> Table | None:
    """Return the vectors in text files, or None if plain columns are to be analyzed."""
    reader, first_row = FileReader(sources, request), sources[0].row_with_list
    if not (spelled := wanted_vectors(reader.names, first_row, len(numbers_among(first_row)), request)):
        return None
    from truepca.tables.vectors import open_vectors

    saved_index = [name for name, heading in zip(reader.names, sources[0].names, strict=True) if is_row_names(heading)]
    return open_vectors(replace(with_parsed_vectors(all_columns(reader), spelled), saved_index=saved_index), request)
