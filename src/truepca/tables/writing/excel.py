"""Write an Excel workbook in which text is never a formula, a link or markup."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from truepca.base import InputError

MOST_ROWS = 1_048_575  # Excel's limit, less the header
MOST_COLUMNS = 16_384  # Excel's limit
MOST_CELLS = 25_000_000  # ours, which keeps the sheet's XML within the 2 GB of a plain ZIP file
COLUMN_WIDTH = 14  # characters, which show a score's sign and ten digits


def write_workbook(file: Path, frames: Iterable[pl.DataFrame], progress: Callable[[float], None]) -> None:
    """Write the frames one below the other in one sheet, under a header that stays in view."""
    table = _gather(frames)
    with TemporaryDirectory() as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.width - 1, COLUMN_WIDTH)
        _write_row(sheet, 0, table.columns)
        for i, row in enumerate(table.iter_rows(), start=1):
            _write_row(sheet, i, row)
            progress(i / table.height)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _gather(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Return all rows as one frame. They are collected first, to refuse too many before the slow writing starts."""
    gathered, rows = [], 0
    for frame in frames:
        gathered.append(frame)
        rows += frame.height
        limits = [
            (rows, MOST_ROWS, "rows"),
            (frame.width, MOST_COLUMNS, "columns"),
            (rows * frame.width, MOST_CELLS, "cells"),
        ]
        for size, most, unit in limits:
            if size > most:
                raise InputError(
                    f"An Excel file takes at most {most:,} {unit} of results. Write .csv or .parquet instead."
                )
    return pl.concat(gathered)


def _write_row(sheet: Any, i: int, values: Iterable[str | float | None]) -> None:
    for j, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(i, j, value)
        elif isinstance(value, str):
            sheet.write_string(i, j, value)
        elif value is not None:
            sheet.write_number(i, j, value)
