"""An argument that gives a piece is text, the name of a file, or an object. This tells which, without reading it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from truepca.base import InputError
from truepca.claims.numbers.tokens import FRACTION_SIGNS
from truepca.tables import ReadOptions

_LONGEST_PATH = 4096  # Linux allows no more
# One line without a number, or one that ends in a suffix, names a file even if there is no such file.
_FILE_NAME = re.compile(rf"[^\d\n{FRACTION_SIGNS}]+|[^\n]*\.(?![eE]\d)[A-Za-z][A-Za-z0-9]{{1,7}}")


def is_typed(source: object) -> bool:
    """Return whether this is text to be read as it stands, and not the name of a file."""
    if not isinstance(source, str):
        return False
    # Unlike Path.exists, this does not raise on a name that is too long.
    return len(source) > _LONGEST_PATH or not (os.path.exists(source) or _FILE_NAME.fullmatch(source))  # noqa: PTH110


def file_name(source: object) -> str | None:
    """Return the path that an argument names, or None if it is typed text or an object."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) and not is_typed(source) else None


def options_for_pieces(options: ReadOptions | None, data: Any) -> ReadOptions | None:
    """Return the options that apply to the pieces. Beside a data file, the header and the sheet are that file's."""
    return replace(options, header=None, sheet=None) if options and file_name(data) else options


@contextmanager
def naming_the_input(what: str, source: Any) -> Iterator[None]:
    """Make any refusal within the block say which input it is about."""
    try:
        yield
    except InputError as error:
        if name := file_name(source):
            what = f"{what} in {name}"
        raise InputError(f"Cannot read {what}. {error}") from None
