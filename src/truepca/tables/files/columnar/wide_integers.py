"""Read the files in which Polars has stored 128-bit integers, which Arrow will not open."""

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.columnar.columnar_source import Batches, ColumnarSource
from truepca.tables.files.origin import File


class WideIntegerSource(ColumnarSource):
    """This source reads a file with the named function of Polars.

    The wide integers are passed on as digits, so that one which float64 would alter is refused like any other.
    """

    format_name = "a file of Polars"

    def __init__(self, file: File, request: ColumnChoice, function: str) -> None:
        import polars as pl

        options = {"glob": False, "hive_partitioning": False} if function.startswith("scan") else {}
        query = getattr(pl, function)(file.path, **options).lazy()
        self._query = query.cast({pl.Int128: pl.String, pl.UInt128: pl.String})
        super().__init__(file, request, self._query.head(0).collect().to_arrow().schema)
        self._n_rows = self._query.select(pl.len()).collect().item()

    def _batches(self, columns: list[int], rows: int) -> Batches:
        import polars as pl

        seen = 0
        for frame in self._query.select(pl.nth(columns)).collect_batches(chunk_size=rows):
            seen += frame.height
            yield frame.to_arrow(), seen / max(self._n_rows, 1)
