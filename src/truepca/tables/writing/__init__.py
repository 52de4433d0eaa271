"""Write files whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from glob import iglob
from pathlib import Path

from truepca.base import InputError
from truepca.tables.paths import expanded

Place = str | os.PathLike[str]


@contextmanager
def atomic(path: Place, *, inputs: Iterable[Place] = ()) -> Iterator[Path]:
    """Yield a temporary file, with the same suffix, that replaces `path` if the block ends without an error.

    `inputs` are the paths or patterns that were read; `path` may not be one of them, by any name.
    """
    with _scratch(path, inputs) as (temporary, target):
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def check_writable(path: Place, *, inputs: Iterable[Place] = ()) -> None:
    """Refuse now, before any long work, what `atomic` would refuse later."""
    with _scratch(path, inputs):
        pass


@contextmanager
def _scratch(path: Place, inputs: Iterable[Place]) -> Iterator[tuple[Path, Path]]:
    """Yield an empty file beside the target, which is removed afterwards, and the target with its links followed."""
    target = Path(os.path.realpath(expanded(path)))
    temporary = target.with_name(f".truepca-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        _check_target(path, target, inputs)
        try:
            temporary.touch(exist_ok=False)
            yield temporary, target
        finally:
            if temporary.exists():
                temporary.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place for it.") from error


def _check_target(path: Place, target: Path, inputs: Iterable[Place]) -> None:
    """Refuse a target that is no plain file, has no folder, is read-only or is one of the inputs."""
    given = expanded(path)
    if given.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"Cannot write {path}: that names a folder. Give the name of a file.")
    if given.exists() and not given.is_file():
        raise InputError(f"Cannot write {path}: it is a device or a pipe. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    if not target.exists():
        return
    if any(target.samefile(file) for source in inputs for file in _files(source)):
        raise InputError(f"{path} is an input, and writing there would destroy it. Choose another name.")
    if not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")


def _files(source: Place) -> Iterator[str]:
    """Return the file of this name, those that it matches as a pattern, and those in it if it is a folder."""
    name = "/dev/stdin" if source == "-" else str(expanded(source))  # Standard input may be a redirected file.
    # Unlike Path.is_dir, this does not raise on a typed matrix that is too long for a name.
    parts = map(str, Path(name).rglob("*")) if os.path.isdir(name) else ()  # noqa: PTH112
    return filter(os.path.exists, [name, *iglob(name, recursive=True), *parts])  # noqa: PTH207
