"""The path that a user means, whether it is to be read or written."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """Return the path with ~ as the home folder. Path's own method would raise on a name such as ~draft.csv."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
