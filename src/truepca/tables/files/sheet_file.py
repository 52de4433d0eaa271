"""Read every column of a file as metadata, whether or not any of them holds numbers."""

from typing import Any

from truepca.base import InputError
from truepca.tables.choices import ColumnChoice, ReadOptions
from truepca.tables.files.formats import open_source
from truepca.tables.files.origin import File, locate
from truepca.tables.files.reader import FileReader
from truepca.tables.files.source import Source
from truepca.tables.files.whole_columns import all_columns
from truepca.tables.metadata import Metadata


def read_metadata(path: Any) -> Metadata:
    """Return the columns of a file that has a header. Its layout is worked out afresh, whatever the data's is."""
    request = ColumnChoice(drop_totals=False)
    return all_columns(FileReader([_source(file, request) for file in locate(path)], request))


def _source(file: File, request: ColumnChoice) -> Source:
    opened = open_source(file, request._replace(options=ReadOptions(header=True)))
    if not isinstance(opened, Source):
        raise InputError(f"{file.name} cannot serve as metadata. Save its columns as CSV, Excel or Parquet.")
    return opened
