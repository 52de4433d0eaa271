"""Turn a path, a pattern, a folder, a pipe or a stream into files that can be read any number of times."""

import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from truepca.base import DataChangedError, InputError
from truepca.tables.files.folders import natural_order, parquet_parts, partition_values
from truepca.tables.paths import expanded

# The standard library's module for each compression, and how its files begin.
_COMPRESSIONS = {
    "gzip": (b"\x1f\x8b",),
    "bz2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "lzma": (b"\xfd7zXZ\x00",),
}
HEAD_BYTES = 2048  # enough to recognize a format, and little enough to keep for each of many files
LONGEST_PATH = 1000  # characters; longer text is more likely the data itself
COPIED_AT_ONCE = 2**20  # bytes
NEAR_NAME = 0.75  # the similarity at which another file's name is offered, as for one slip in four letters


class File:
    """A file is bytes on disk, which are decompressed as they are read.

    Attributes:
        name: What messages call it.
        head: Its first bytes, decompressed.
        partitions: The columns that its folders stand for, as `year=2020/` does, with None for a gap.
    """

    def __init__(self, path: Path, name: str | None = None, partitions: Mapping[str, str | None] | None = None) -> None:
        self.path, self.name, self.partitions = path.absolute(), name or path.name, partitions or {}
        self._stamp = self._look()
        self.size = self._stamp[0]
        self.compression: str | None = None
        self.head = self._read_head()
        self.compression = next((name for name, starts in _COMPRESSIONS.items() if self.head.startswith(starts)), None)
        if self.compression:
            self.head = self._read_head()
        if not self.head:
            raise InputError(f"{self.name} is empty. Check the step that wrote it.")

    @property
    def suffix(self) -> str:
        """Return the ending that names the format, which is .arff for `data.ARFF.gz`."""
        name = Path(self.path.name.lower())
        return Path(name.stem).suffix if name.suffix in (".gz", ".bz2", ".xz") else name.suffix

    def _read_head(self) -> bytes:
        with self.open() as (stream, _):
            return stream.read(HEAD_BYTES)

    def _look(self) -> tuple[int, ...]:
        """Return the file's size, followed by whatever else changes when it is saved again."""
        try:
            status = self.path.stat()
        except OSError:
            return (0,)
        return status.st_size, status.st_mtime_ns, status.st_ino

    def check_unchanged(self) -> None:
        """Refuse if the file has been saved again or removed."""
        if self._look() != self._stamp:
            raise DataChangedError(f"{self.name} has changed or gone since it was opened. Run the analysis again.")

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the decompressed stream, and the stored one under it."""
        unpack = import_module(self.compression).open if self.compression else nullcontext
        with self.reading("a file"), self.path.open("rb") as raw, unpack(raw) as stream:
            yield stream, raw

    @contextmanager
    def reading(self, kind: str) -> Iterator[None]:
        """Refuse in our words whatever a library raises while it reads the file as `kind`, such as 'a workbook'."""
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
            raise InputError(f"{self.name} cannot be read as {kind} ({reason}). {advice}") from error


def locate(source: Any) -> list[File]:
    """Return the files that a path, a pattern, a folder, '-', an open stream or a list of these stands for."""
    if isinstance(source, File):
        return [source]
    if isinstance(source, list | tuple):
        return [file for one in source for file in locate(one)]
    if not isinstance(source, str | os.PathLike):
        return [_spooled(source, Path(str(getattr(source, "name", "the stream"))).name)]
    if str(source) == "-":
        return [_spooled(getattr(sys.stdin, "buffer", sys.stdin), "standard input")]
    path = expanded(source)
    try:
        mode = path.stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            with path.open("rb") as pipe:
                return [_spooled(pipe, path.name)]
    except (OSError, ValueError) as error:
        return _matching(path, error)
    if stat.S_ISDIR(mode):
        return [File(part, str(part), values) for part, values in partition_values(path, parquet_parts(path)).items()]
    return [File(path)]


def _matching(pattern: Path, error: Exception) -> list[File]:
    """Return the files that match a path which could not be opened, with this error, as it stands."""
    import glob

    if isinstance(error, PermissionError):
        raise InputError(f"There is no permission to read {pattern}.")
    if len(str(pattern)) > LONGEST_PATH or not str(pattern).isprintable():
        raise InputError("The data is text, but not the path of a file. To read text, wrap it in io.StringIO.")
    found = [Path(path) for path in glob.glob(str(pattern), recursive=True) if Path(path).is_file()]  # noqa: PTH207
    if not found:
        raise InputError(f"There is no file {pattern}. {_hint(pattern)}")
    return [File(path, str(path)) for path in natural_order(found)]


def _hint(path: Path) -> str:
    from difflib import get_close_matches

    try:
        nearest = get_close_matches(path.name, [other.name for other in path.parent.iterdir()], n=1, cutoff=NEAR_NAME)
    except OSError:
        nearest = []
    return f"Did you mean {path.with_name(nearest[0])}?" if nearest else "Check the name and the folder."


def _spooled(stream: IO[Any], name: str) -> File:
    """Return a temporary copy of a stream, which lasts as long as the returned object."""
    import tempfile
    import weakref

    try:
        handle, path = tempfile.mkstemp(prefix="truepca-")
        with os.fdopen(handle, "wb") as copy:
            weakref.finalize(copy, _remove, Path(path), os.getpid())
            while piece := stream.read(COPIED_AT_ONCE):
                copy.write(piece.encode() if isinstance(piece, str) else piece)
    except (OSError, ValueError) as error:
        raise InputError(f"Could not copy {name} to a temporary file ({error}). Give the path of a file.") from None
    return _TemporaryFile(Path(path), name, copy)


class _TemporaryFile(File):
    """A temporary file keeps hold of the object whose end removes it from the disk."""

    def __init__(self, path: Path, name: str, copy: object) -> None:
        super().__init__(path, name)
        self._copy = copy


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's copy alone.
        path.unlink(missing_ok=True)
