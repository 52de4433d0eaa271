"""A small file as it is written, for readers that make their own sense of it."""

from typing import Any

from truepca.base import InputError
from truepca.tables.choices import ReadOptions
from truepca.tables.files.formats import TEXT, WORKBOOK, format_of
from truepca.tables.files.origin import File, locate
from truepca.tables.files.text import Text

MOST = 2**28  # bytes of text


def read_text(path: Any, options: ReadOptions | None = None) -> str:
    """A text file's contents, with line feeds for line ends."""
    return Text(_one(path), (options or ReadOptions()).encoding).whole(MOST)


def read_grid(path: Any, options: ReadOptions | None = None) -> list[list[str]]:
    """The cells of a text file or a workbook. Empty rows stay, and rows may differ in length."""
    file, options = _one(path), options or ReadOptions()
    known = format_of(file)
    if known is WORKBOOK:
        from truepca.tables.files.workbook import Sheet

        return Sheet(file, options).rows
    if known is not TEXT:
        raise InputError(f"{file.name} is neither text nor a workbook. Save it as CSV.")
    from truepca.tables.files.delimited import text_grid

    return text_grid(file, options, MOST)


def _one(path: Any) -> File:
    file, *more = locate(path)
    if more:
        raise InputError(f"{path} matches {len(more) + 1} files. Name one of them.")
    return file
