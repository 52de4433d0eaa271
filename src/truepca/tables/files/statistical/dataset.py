"""Turn the variables of a statistical package's file into a source."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from truepca import advice
from truepca.base import Floats, Notice, listing, optional
from truepca.tables.arrays import epsilon_of
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.columnar.columnar_source import LoadedSource
from truepca.tables.files.origin import File
from truepca.tables.files.statistical.clocks import Clock
from truepca.tables.files.statistical.value_labels import Coding, labeled_gaps, nominal_variables
from truepca.tables.schema import Kind


class Dataset(LoadedSource):
    """A dataset is a file that pyreadstat has read. Values that it declares missing arrive as gaps.

    Args:
        read: What `read_dataset` returned.
        clock_of: Returns the clock of a display format, or None if the format is not that of a date or a time.
        weight: The name of the variable that weights the rows.
    """

    def __init__(
        self,
        file: File,
        request: ColumnChoice,
        read: tuple[dict[str, Any], Any],
        clock_of: Callable[[str], Clock | None],
        weight: str | None = None,
    ) -> None:
        columns, metadata = read
        numbers = {name: np.array(columns[name], np.float64) for name in numeric_names(metadata)}
        formats = metadata.original_variable_types
        clocks = {name: clock for name in numbers if (clock := clock_of(formats.get(name) or ""))}
        measured = {name: values for name, values in numbers.items() if name not in clocks and name != weight}
        labels = {name: metadata.variable_value_labels.get(name, {}) for name in measured}
        notices = () if request.options.keep_codes else _blank_labeled_gaps(measured, labels, request)
        codings = {name: Coding.of(measured[name], labels[name], metadata.variable_measure[name]) for name in measured}
        kinds = dict.fromkeys(nominal_variables(codings), Kind.CATEGORY) | dict.fromkeys(clocks, Kind.DATE)

        arrays = {name: pa.array(columns[name], pa.large_string()) for name in columns if name not in numbers}
        arrays |= {name: pa.array(values, from_pandas=True) for name, values in numbers.items()}
        arrays |= {name: pa.array(clock.spelled(numbers[name])) for name, clock in clocks.items() if clock.unit}
        super().__init__(file, request, pa.table({name: arrays[name] for name in columns}))

        position = {name: j for j, name in enumerate(self.names)}
        self.declared = replace(
            self.declared,
            kinds={position[name]: kind for name, kind in kinds.items()},
            descriptions={j: label for j, label in enumerate(metadata.column_labels) if label},
            epsilons={position[name]: _epsilon(metadata, name, values) for name, values in numbers.items()},
            weight=None if weight is None else position[weight],
            notices=notices,
        )


def read_dataset(function: str, file: File, request: ColumnChoice) -> tuple[dict[str, Any], Any]:
    """Return the columns and the metadata that the named function of pyreadstat finds in a file."""
    read = getattr(optional("pyreadstat", "stat"), function)
    encoding = {"encoding": request.options.encoding} if request.options.encoding else {}
    with file.reading("a file of SPSS, Stata or SAS"):
        # The library knows only some formats of dates, and fails on a date after the year 9999.
        columns, metadata = read(str(file.path), output_format="dict", disable_datetime_conversion=True, **encoding)
    return columns, metadata


def numeric_names(metadata: Any) -> list[str]:
    """Return the names of the variables that are stored as numbers, in the file's order."""
    return [name for name in metadata.column_names if metadata.readstat_variable_types[name] != "string"]


def _epsilon(metadata: Any, name: str, values: Floats) -> float:
    """Return the relative spacing of a variable's values. Small whole numbers are exact in any type."""
    dtype = np.dtype(np.float32 if metadata.readstat_variable_types[name] == "float" else np.float64)
    present = values[~np.isnan(values)]
    is_exact = (present == np.round(present)).all() and (np.abs(present) <= 1 / epsilon_of(dtype)).all()
    return 0.0 if is_exact else epsilon_of(dtype)


def _blank_labeled_gaps(
    numbers: dict[str, Floats], labels: dict[str, dict[Any, str]], request: ColumnChoice
) -> tuple[Notice, ...]:
    """Put NaN in place of the codes whose labels say that they are no answer, and return the notice of that."""
    found = []
    for name, values in numbers.items():
        if codes := labeled_gaps(values, labels[name]):
            values[np.isin(values, codes)] = np.nan
            if name not in request.exclude and (request.columns is None or name in request.columns):
                found += [f"{code:g} ({labels[name][code]!r}) in {name}" for code in codes]
    if not found:
        return ()
    remedy = advice.option("keep_codes", True)
    return (
        Notice("missing-codes", f"Read as missing, by their labels: {listing(found)}. To keep them, use {remedy}."),
    )
