"""Turn Arrow's batches of typed columns into a source."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from truepca.tables.arrays import epsilon_of
from truepca.tables.arrow import arrow_type, saved_index
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.batches import arrow_chunk, decode
from truepca.tables.files.origin import File
from truepca.tables.files.source import Chunk, Scan, Source
from truepca.tables.numerals import DecimalMark
from truepca.tables.read_ahead import read_ahead
from truepca.tables.schema import Declared, Kind

CELLS = 2**18  # in a batch, which then stays in the processor's cache
FEWEST_ROWS = 1024  # in a batch, since Arrow pays for each column of each

Batches = Iterator[tuple[Any, float]]  # each with the fraction of the file that has been read


class ColumnarSource(Source):
    """A columnar source has the columns stored in its file, followed by those that its Hive folders stand for."""

    format_name: str  # as in "cannot be read as a Parquet file"
    has_nulls = True

    def __init__(self, file: File, request: ColumnChoice, schema: Any) -> None:
        self.file, self.decimal = file, DecimalMark(request.options.decimal)
        self.schema = schema
        self._stored_names: list[str] = schema.names
        self.names = self._stored_names + [name for name in file.partitions if name not in self._stored_names]
        kinds, epsilons = {}, {}
        for j, stored in enumerate(map(arrow_type, schema.types)):
            if isinstance(stored, np.dtype):
                epsilons[j] = epsilon_of(stored)
            elif stored is not Kind.TEXT:
                kinds[j] = stored
        with file.reading(self.format_name):
            kinds |= dict.fromkeys(saved_index(schema), Kind.ROW_NAMES)
        kinds |= {self.names.index(name): Kind.CATEGORY for name in file.partitions}
        self.declared = Declared(kinds=kinds, epsilons=epsilons)

    @abstractmethod
    def _batches(self, columns: list[int], rows: int) -> Batches:
        """Yield these stored columns, at most so many rows at a time."""

    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        seen, rows = 0, max(CELLS // max(len(scan.columns), 1), FEWEST_ROWS)
        with self.file.reading(self.format_name):
            for batch, done in read_ahead(self.batches(scan.columns, rows)):
                chunk = arrow_chunk(decode(batch, scan.numerals), scan, seen, done)
                yield chunk
                seen = chunk.seen

    def batches(self, columns: Sequence[int], rows: int) -> Batches:
        """Yield any columns, stored or not, at most so many rows at a time."""
        stored = [j for j in columns if j < len(self._stored_names)]
        with self.file.reading(self.format_name):
            for batch, done in self._batches(stored or [0], rows):
                yield (batch if len(stored) == len(columns) else self._with_partitions(batch, columns)), done

    def count_rows(self) -> int:
        return sum(batch.num_rows for batch, _ in self.batches([0], CELLS))

    def _with_partitions(self, batch: Any, wanted: Sequence[int]) -> Any:
        stored = iter(batch.columns)
        columns = []
        for j in wanted:
            if j < len(self._stored_names):
                columns.append(next(stored))
            else:
                columns.append(_repeated(self.file.partitions[self.names[j]], batch.num_rows))
        return pa.table(columns, names=[self.names[j] for j in wanted])


class LoadedSource(ColumnarSource):
    """A loaded source holds an Arrow table that a library has read whole."""

    format_name = "a table"

    def __init__(self, file: File, request: ColumnChoice, table: Any) -> None:
        super().__init__(file, request, table.schema)
        self._table = table

    def _batches(self, columns: list[int], rows: int) -> Batches:
        yield self._table.select(columns), 1.0


def _repeated(text: str | None, n: int) -> Any:
    """Return a column with one value throughout. It is made from buffers, since `pa.repeat` imports pandas."""
    if text is None:
        return pa.nulls(n, pa.large_string())
    data = text.encode()
    offsets = np.arange(n + 1, dtype=np.int64) * len(data)
    return pa.Array.from_buffers(pa.large_string(), n, [None, pa.py_buffer(offsets), pa.py_buffer(data * n)])
