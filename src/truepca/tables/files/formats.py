"""The file formats. To add one, write its reader and list it here."""

from importlib import import_module
from typing import Any, NamedTuple

from truepca.base import InputError
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File, locate
from truepca.tables.table import Table


class Format(NamedTuple):
    reader: str  # "module.name", called with the file and the request, giving a Source to stream or a whole Table
    starts: tuple[bytes, ...] = ()  # how its files begin
    suffixes: tuple[str, ...] = ()  # which decide only where the beginning does not
    arguments: tuple[str, ...] = ()


TEXT = Format("delimited.Delimited")
WORKBOOK = Format("workbook.Workbook", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
FORMATS = (
    Format("columnar.Parquet", (b"PAR1\x15",), (".parquet",)),
    Format("columnar.Arrow", (b"ARROW1", b"\xff\xff\xff\xff"), (".arrow", ".feather")),
    Format("whole.open_npy", (b"\x93NUMPY",), (".npy",)),
    Format("whole.open_npz", (), (".npz",)),
    Format("whole.open_matrix_market", (b"%%MatrixMarket",)),
    Format("whole.open_statistical", (b"$FL2", b"$FL3"), (".sav", ".zsav"), ("read_sav",)),
    Format("whole.open_statistical", (), (".por",), ("read_por",)),
    Format("whole.open_statistical", (b"<stata_dta>",), (".dta",), ("read_dta",)),
    Format("whole.open_statistical", (), (".sas7bdat",), ("read_sas7bdat",)),
    Format("whole.open_statistical", (b"HEADER RECORD*******LIB",), (".xpt",), ("read_xport",)),
    WORKBOOK,
)
_UNREAD = (".json", ".jsonl", ".pdf", ".html", ".xml", ".docx", ".zip", ".zst", ".rds", ".rdata", ".pkl", ".h5", ".mat")


def format_of(file: File) -> Format:
    suffix = file.path.suffix.lower()
    if suffix in _UNREAD:
        advice = "Unpack it first" if suffix in (".zip", ".zst") else "Save the table as CSV, Parquet or Excel"
        raise InputError(f"{file.name} is a {suffix} file, which truepca does not read. {advice}.")
    if file.head.startswith(b"PK") and b".npy" in file.head[:200]:  # NumPy's archives and workbooks are both zip files
        suffix = ".npz"
    by_start = [known for known in FORMATS if file.head.startswith(known.starts) and suffix != ".npz"]
    return next(iter(by_start or [known for known in FORMATS if suffix in known.suffixes]), TEXT)


def open_file(source: Any, request: ColumnChoice) -> Table:
    """A path, a pattern, a list of paths, '-' or an open stream, as one table."""
    files = locate(source)
    return _joined(files, request._replace(paths=tuple(file.path for file in files)))


def _joined(files: list[File], request: ColumnChoice) -> Table:
    from truepca.tables.files.stream import FileTable

    sources = []
    for file in files:
        known = format_of(file)
        module, name = known.reader.split(".")
        opened = getattr(import_module(f"{__package__}.{module}"), name)(*known.arguments, file, request)
        if not isinstance(opened, Table):
            sources.append(opened)
        elif len(files) == 1:
            return opened
        else:
            raise InputError(f"{file.name} cannot be joined to other files. Save them as CSV or Parquet.")
    return FileTable(sources, request)
