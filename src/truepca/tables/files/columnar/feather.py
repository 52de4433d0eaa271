"""Read Arrow's own files and streams, and the Feather files that came before them."""

import warnings
from typing import Any

import pyarrow as pa

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.columnar.columnar_source import Batches, ColumnarSource, LoadedSource
from truepca.tables.files.columnar.wide_integers import WideIntegerSource
from truepca.tables.files.origin import File


def open_arrow(file: File, request: ColumnChoice) -> ColumnarSource:
    """Return an Arrow file or stream, which is also Feather's second version, as a source."""
    with file.reading(ArrowFile.format_name), pa.OSFile(str(file.path)) as stream:
        try:
            return ArrowFile(file, request, _reader(file, stream).schema)
        except pa.ArrowNotImplementedError:
            return WideIntegerSource(file, request, "scan_ipc" if _has_footer(file) else "read_ipc_stream")


def open_first_feather(file: File, request: ColumnChoice) -> ColumnarSource:
    """Return a file of Feather's first version, which has no batches, as a source."""
    from pyarrow import feather

    # Arrow warns that it will drop this version, which whoever was sent the file cannot help.
    with file.reading("a Feather file"), warnings.catch_warnings(action="ignore"):
        table = feather.read_table(str(file.path), memory_map=False)
        table.validate(full=True)
    return LoadedSource(file, request, table)


def _has_footer(file: File) -> bool:
    return file.head.startswith(b"ARROW1")


def _reader(file: File, stream: Any) -> Any:
    return pa.ipc.open_file(stream) if _has_footer(file) else pa.ipc.open_stream(stream)


class ArrowFile(ColumnarSource):
    """An Arrow file holds batches of rows, and unless it is a stream, a footer that counts them."""

    format_name = "an Arrow file"

    def _batches(self, columns: list[int], rows: int) -> Batches:
        with pa.OSFile(str(self.file.path)) as stream:
            reader = _reader(self.file, stream)
            total = reader.num_record_batches if _has_footer(self.file) else None
            for i, batch in enumerate(reader if total is None else map(reader.get_batch, range(total))):
                batch.validate(full=True)  # The buffers are used as they are, so a damaged one must not get through.
                for top in range(0, batch.num_rows, rows):
                    within = min(top + rows, batch.num_rows) / batch.num_rows
                    done = stream.tell() / self.file.size if total is None else (i + within) / total
                    yield batch.select(columns).slice(top, rows), done
