"""Parquet and Arrow files."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from truepca.tables.arrays import epsilon_of
from truepca.tables.arrow import arrow_type, saved_index
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.batches import arrow_chunk, decode
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source
from truepca.tables.numerals import DecimalMark

CELLS = 2**18  # in a batch


class _Columnar(Source):
    kind: str

    def __init__(self, file: File, request: ColumnChoice) -> None:
        self.file, self.convention = file, DecimalMark(request.options.decimal)
        with file.reading(self.kind):
            schema = self._schema()
            self.index = saved_index(schema)
        self.names = schema.names
        types = dict(enumerate(map(arrow_type, schema.types)))
        self.kinds = {j: kind for j, kind in types.items() if isinstance(kind, str) and kind != "text"}
        self.epsilons = {j: epsilon_of(dtype) for j, dtype in types.items() if not isinstance(dtype, str)}

    @abstractmethod
    def _schema(self) -> Any: ...

    @abstractmethod
    def _batches(self, columns: list[int], rows: int) -> Iterator[tuple[Any, float]]: ...

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        seen = 0
        with self.file.reading(self.kind):
            for batch, done in self._batches(list(scan.columns), max(CELLS // max(len(scan.columns), 1), 1024)):
                yield (chunk := arrow_chunk(decode(batch, scan.numerals), scan, seen, done))
                seen = chunk.seen


class Parquet(_Columnar):
    kind = "Parquet file"

    def _open(self) -> Any:
        from pyarrow.parquet import ParquetFile

        # With a buffer and no reading ahead, memory holds a page of each column, however large the row groups are.
        return ParquetFile(pa.OSFile(str(self.file.path)), pre_buffer=False, buffer_size=2**16)

    def _schema(self) -> Any:
        with self._open() as parquet:
            return parquet.schema_arrow

    def _batches(self, columns: list[int], rows: int) -> Iterator[tuple[Any, float]]:
        wanted = [self.names[j] for j in columns] if len(set(self.names)) == len(self.names) else None
        with self._open() as parquet:
            seen, total = 0, parquet.metadata.num_rows
            for batch in parquet.iter_batches(rows, columns=wanted, use_threads=False):
                seen += batch.num_rows
                yield batch.select(columns if wanted is None else wanted), seen / total


class Arrow(_Columnar):
    kind = "Arrow file"

    def _open(self, stream: Any) -> Any:
        return pa.ipc.open_file(stream) if self.file.head.startswith(b"ARROW1") else pa.ipc.open_stream(stream)

    def _schema(self) -> Any:
        with pa.OSFile(str(self.file.path)) as stream:
            return self._open(stream).schema

    def _batches(self, columns: list[int], rows: int) -> Iterator[tuple[Any, float]]:
        with pa.OSFile(str(self.file.path)) as stream:
            reader = self._open(stream)
            total = getattr(reader, "num_record_batches", None)
            for i, batch in enumerate(reader if total is None else map(reader.get_batch, range(total))):
                batch.validate(full=True)  # the buffers are used as they are, so a damaged one must not get through
                for top in range(0, batch.num_rows, rows):
                    within = min(top + rows, batch.num_rows) / batch.num_rows
                    done = stream.tell() / self.file.size if total is None else (i + within) / total
                    yield batch.select(columns).slice(top, rows), done
