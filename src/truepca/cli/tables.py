"""Where a table of results goes: a file, or standard output for `-`."""

from collections.abc import Iterable, Sequence

from truepca.cli.console import Status, send
from truepca.tables.writing import check_writable
from truepca.tables.writing.formats import Batch, delimited, table_format, write_table


def check_destination(path: str, inputs: Sequence[str]) -> None:
    if path != "-":
        check_writable(path, inputs=inputs)
        table_format(path)


def deliver(batches: Iterable[Batch], path: str, inputs: Sequence[str], status: Status) -> None:
    if path == "-":
        status.stop()  # a bar would be mixed in with the rows
        for data in delimited(batches):
            send(data)
    else:
        status.begin(f"Writing {path}")
        write_table(path, batches, inputs=inputs, progress=status)
