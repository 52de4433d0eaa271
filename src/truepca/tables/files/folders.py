"""List the parts of a Parquet folder by the rules of Arrow's dataset reader."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from truepca.base import InputError

IGNORED_PREFIXES = ("_", ".")  # as in Spark's _SUCCESS, _temporary/ and .part-0.crc
HIVE_GAP = "__HIVE_DEFAULT_PARTITION__"
PARQUET_START = b"PAR1"
MOST_LOOKED_AT = 20  # files, among which a Parquet folder has one of its parts
WIDEST_NUMBER = 20  # digits, as in the largest 64-bit integer


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Return the paths sorted so that part-2 comes before part-10."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(WIDEST_NUMBER), str(path)))


def parquet_parts(folder: Path) -> list[Path]:
    """Return the Parquet files that hold the rows of a folder's table."""
    parts = []
    try:
        for path in _visible_files(folder):
            if not _is_parquet(path):  # Refusing at once spares the walk through a folder that was named by mistake.
                raise _not_parquet(folder, path)
            parts.append(path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not parts:
        raise InputError(f"{folder} is a folder without data files. Check the step that wrote it.")
    parts = natural_order(parts)
    # A part without rows may also lack the columns or their types, so it must not have a say in them.
    return [path for path in parts if _has_rows(path)] or parts[:1]


def _not_parquet(folder: Path, path: Path) -> InputError:
    """Return the refusal of a folder for one of its files. Only a file beside Parquet files is a stray one."""
    problem = f"{folder} is a folder, and {path.relative_to(folder)} in it is not Parquet."
    if any(map(_is_parquet, islice(_visible_files(folder), MOST_LOOKED_AT))):
        return InputError(f"{problem} To read the folder without that file, put an underscore before its name.")
    example = path.with_stem("*") if path.suffix in (".csv", ".tsv", ".txt") else folder / "*.csv"
    return InputError(f"{problem} Name a file, or several with a pattern such as '{example}'.")


def _visible_files(folder: Path) -> Iterator[Path]:
    entries = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(IGNORED_PREFIXES)]
    yield from (entry for entry in entries if not entry.is_dir())
    for entry in filter(Path.is_dir, entries):
        yield from _visible_files(entry)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(PARQUET_START)) == PARQUET_START


def _has_rows(path: Path) -> bool:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with pa.OSFile(str(path)) as stream:
            return bool(ParquetFile(stream).metadata.num_rows)
    except (pa.ArrowException, OSError):
        return True  # The part's own reader will read it in another way, or say what is wrong with it.


def partition_values(folder: Path, parts: list[Path]) -> dict[Path, dict[str, str | None]]:
    """Return for each part the value of every column that a Hive folder such as `year=2020` names."""
    from urllib.parse import unquote

    found = {}
    for part in parts:
        pairs = [name.split("=", 1) for name in part.relative_to(folder).parent.parts if "=" in name]
        found[part] = {unquote(key): None if value == HIVE_GAP else unquote(value) for key, value in pairs}
    keys = dict.fromkeys(key for values in found.values() for key in values)
    return {part: {key: values.get(key) for key in keys} for part, values in found.items()}
