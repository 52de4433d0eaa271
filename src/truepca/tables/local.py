"""Opening data that this machine reads by itself: files, and whatever is held in memory."""

import os
from typing import Any

from truepca.tables.choices import ColumnChoice
from truepca.tables.containers import open_container
from truepca.tables.table import Table


def open_local(data: Any, request: ColumnChoice) -> Table:
    """Return files or a container as a table."""
    if _names_files(data):
        from truepca.tables.files.formats import open_file

        return open_file(data, request)
    return open_container(data, request)


def _names_files(data: Any) -> bool:
    """Return whether the data is a path, a list of paths or an open stream."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(one, os.PathLike) for one in data)
    return isinstance(data, str | os.PathLike) or (hasattr(data.__class__, "read") and not hasattr(data, "schema"))
