"""Writing a table of results to a file, or to standard output."""

from collections.abc import Iterable, Sequence

from truepca.cli.console import send
from truepca.cli.progress_bar import ProgressBar
from truepca.tables.writing import check_writable
from truepca.tables.writing.table_files import Batch, delimited, table_format, write_table

STANDARD_OUTPUT = "-"


def check_table_destination(path: str, inputs: Sequence[str]) -> None:
    """Refuse a path that cannot be written, is one of the inputs, or names no format of table."""
    if path != STANDARD_OUTPUT:
        check_writable(path, inputs=inputs)
        table_format(path)


def deliver_table(batches: Iterable[Batch], path: str, inputs: Sequence[str], progress: ProgressBar) -> None:
    """Write the batches of rows to the file, or print them as CSV."""
    if path == STANDARD_OUTPUT:
        progress.stop()  # The bar would be mixed in with the rows.
        for data in delimited(batches):
            send(data)
    else:
        progress.begin(f"Writing {path}")
        write_table(path, batches, inputs=inputs, progress=progress)
