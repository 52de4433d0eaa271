"""A file that can be read any number of times, whether it came as a path, a pattern, a pipe or a stream."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from truepca.base import InputError

_COMPRESSION = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ\x00": "lzma"}


class File:
    """Bytes on disk, decompressed as they are read. `head` is how they start."""

    def __init__(self, path: Path, name: str | None = None, spool: object = None) -> None:
        self.path, self.name = path.absolute(), name or path.name
        self._spool = spool  # a temporary file lives as long as this object does
        self._stamp = self._look()
        self.size, self.compression = self._stamp[0], None
        with self.open() as (stream, _):
            start = stream.read(8)
        self.compression = next((module for magic, module in _COMPRESSION.items() if start.startswith(magic)), None)
        with self.open() as (stream, _):
            self.head = stream.read(2048)
        if not self.head:
            raise InputError(f"{self.name} is empty. Check the step that wrote it.")

    def _look(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:
            return (0,)
        return status.st_size, status.st_mtime_ns, status.st_ino

    def check_unchanged(self) -> None:
        if self._look() != self._stamp:
            raise InputError(f"{self.name} has changed or gone since it was opened. Run the analysis again.")

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The decompressed stream, and the stored one under it."""
        unpack = import_module(self.compression).open if self.compression else nullcontext
        with self.reading("file"), self.path.open("rb") as raw, unpack(raw) as stream:
            yield stream, raw

    @contextmanager
    def reading(self, kind: str) -> Iterator[None]:
        """Refuse in our words whatever a library raises while it reads the file."""
        try:
            yield
        except InputError:
            raise
        except MemoryError:
            raise InputError(f"{self.name} is damaged, or too large for this machine's memory.") from None
        except PermissionError:
            raise InputError(f"There is no permission to read {self.name}, or another program has locked it.") from None
        except Exception as error:
            self.check_unchanged()
            reason = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
            advice = "It may be damaged or incomplete: save or copy it again."
            raise InputError(f"{self.name} cannot be read as a {kind} ({reason}). {advice}") from error


def locate(source: Any) -> list[File]:
    """The files that a path, a pattern, '-', an open stream or a list of these stands for."""
    if isinstance(source, list | tuple):
        return [file for one in source for file in locate(one)]
    if not isinstance(source, str | os.PathLike):
        return [_spooled(source, Path(str(getattr(source, "name", "the stream"))).name)]
    if str(source) == "-":
        return [_spooled(getattr(sys.stdin, "buffer", sys.stdin), "standard input")]
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - unlike Path's, it leaves an unknown ~name alone
    try:
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            with path.open("rb") as pipe:
                return [_spooled(pipe, path.name)]
    except (OSError, ValueError) as error:
        return _matching(path, error)
    return _parts(path) if stat.S_ISDIR(mode) else [File(path)]


def _matching(pattern: Path, error: Exception) -> list[File]:
    import glob
    import re

    if isinstance(error, PermissionError):
        raise InputError(f"There is no permission to read {pattern}.")
    if len(str(pattern)) > 1000 or not str(pattern).isprintable():
        raise InputError("The data is text, but not the path of a file. To read text, wrap it in io.StringIO.")
    found = [Path(path) for path in glob.glob(str(pattern), recursive=True) if Path(path).is_file()]  # noqa: PTH207
    if not found:
        raise InputError(f"There is no file {pattern}. {_hint(pattern)}")
    found.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))  # part-2, then part-10
    return [File(path, str(path)) for path in found]


def _hint(path: Path) -> str:
    from difflib import get_close_matches

    try:
        nearest = get_close_matches(path.name, [other.name for other in path.parent.iterdir()], n=1, cutoff=0.75)
    except OSError:
        nearest = []
    return f"Did you mean {path.with_name(nearest[0])}?" if nearest else "Check the name and the folder."


def _parts(folder: Path) -> list[File]:
    """A folder such as sales.parquet, which Spark and Dask write in place of one file."""
    if folder.suffix == ".parquet" and any(folder.glob("**/*.parquet")):
        from glob import escape

        return _matching(Path(escape(str(folder)), "**", "*.parquet"), IsADirectoryError())
    raise InputError(f"{folder} is a folder. Name a file, or several with a pattern such as '{folder / '*.csv'}'.")


def _spooled(stream: IO[Any], name: str) -> File:
    import tempfile
    import weakref

    try:
        handle, path = tempfile.mkstemp(prefix="truepca-")
        with os.fdopen(handle, "wb") as copy:
            weakref.finalize(copy, _remove, Path(path), os.getpid())
            while piece := stream.read(2**20):
                copy.write(piece.encode() if isinstance(piece, str) else piece)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not copy {name} to a temporary file ({error}). Give the path of a file.") from None
    return File(Path(path), name, copy)


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's copy alone
        path.unlink(missing_ok=True)
