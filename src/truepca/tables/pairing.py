"""Pairing a value for each row with a table's rows: by label where both sides have labels, else by position."""

import sys
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from typing import Any

import numpy as np

from truepca.base import InputError, Ints, count, listing
from truepca.tables.table import Table
from truepca.tables.typed_columns import is_default_index

BY_POSITION = "To pair them by position instead, give the values alone, as from .to_numpy()."


def has_labels(values: object) -> bool:
    """Return whether these values carry row labels, as a pandas or Dask series or frame and a dict do."""
    return isinstance(values, Mapping) or _is_pandas(values) or hasattr(type(values), "divisions")


def paired(values: Any, name: str, table: Table, rows: Ints | None = None) -> Any:
    """Return labeled values in the order of the table's rows, or of those at the positions `rows`.

    Values are returned as they came if either side has no labels, and the caller then checks their number.
    `name` is what a refusal calls them.
    """
    if not has_labels(values):
        return values
    if isinstance(values, Mapping):
        return _by_label(np.fromiter(values.values(), object), list(values), name, table, rows).tolist()
    values = values if _is_pandas(values) else values.compute()
    index = table.index()
    if is_default_index(values.index):
        # 0, 1, 2, ... are labels only for a frame whose index was cut or shuffled from such a count.
        places = None if index is None or not index.is_unique else values.index.get_indexer(_taken(index, rows))
        return values if places is None or (places < 0).any() else values.take(places)
    if index is None and table.labels() is None:
        return values
    return _by_label(values, values.index, name, table, rows)


def paired_columns(columns: Mapping[Any, Any]) -> tuple[dict[Any, Any], Any]:
    """Return the columns with every pandas series in the order of the first, and that one's index if there is any."""
    series = {name: values for name, values in columns.items() if _is_pandas(values)}
    if not series:
        return dict(columns), None
    labeled = [name for name, values in series.items() if not is_default_index(values.index)]
    # Like pandas, take a plain count for labels where the other columns' labels are that count in another order.
    first = next(iter(series))
    if labeled and not series[labeled[0]].index.isin(series[first].index).all():
        first = labeled[0]
    index = series[first].index
    for name, values in series.items():
        if is_default_index(values.index) and not (index.is_unique and index.isin(values.index).all()):
            continue
        if len(values) != len(index):
            raise InputError(
                f"Column {name!r} has {count(len(values), 'row')}, but {first!r} has {len(index):,}. "
                "Join them in a dataframe first."
            )
        series[name] = values.take(_places(values.index, index, f"column {name!r}", f"column {first!r}"))
    return {**columns, **series}, index


def _by_label(values: Any, labels: Sequence[Any], name: str, table: Table, rows: Ints | None) -> Any:
    """Look the rows up by the frame's index, or failing that by the column that labels them."""
    refusals = []
    for read_keys in (table.index, table.labels):
        if (keys := read_keys()) is None:
            continue
        if rows is not None and _same(labels, keys):
            return values.take(rows)
        try:
            return values.take(_places(labels, _taken(keys, rows), name, table.name))
        except InputError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[-1]
    raise InputError(f"{name} is given by label, but the rows of {table.name} have none. Give a list in their order.")


def _places(labels: Sequence[Any], wanted: Sequence[Any], name: str, source: str) -> Ints:
    """Return where each wanted label stands among `labels`, or refuse."""
    if _same(labels, wanted):
        return np.arange(len(wanted))
    given, needed = list(map(as_key, labels)), list(map(as_key, wanted))
    if given == needed:
        return np.arange(len(needed))
    places = {key: i for i, key in enumerate(given)}
    if absent := [key for key in needed if key not in places]:
        raise InputError(
            f"The labels of {name} do not match those of {source}: it has no value for {count(len(absent), 'row')} "
            f"({listing(map(repr, absent), 4)}), and its own labels begin {listing(map(repr, given[:3]))}. "
            f"{BY_POSITION}"
        )
    for keys, owner in ((given, name), (needed, source)):
        if (repeated := _first_repeated(keys)) is not None:
            raise InputError(
                f"The label {repeated!r} occurs more than once in {owner}, so {name} cannot be paired with the rows "
                f"by label. Make the labels unique. {BY_POSITION}"
            )
    return np.array([places[key] for key in needed], dtype=np.intp)


def _first_repeated(keys: Sequence[str]) -> str | None:
    seen = set()
    for key in keys:
        if key in seen:
            return key
        seen.add(key)
    return None


def as_key(label: Any) -> str:
    """Return a label as a file would spell it, so that 7 matches '7' and a date matches '2024-01-31'."""
    if isinstance(label, tuple):
        return " ".join(map(as_key, label))
    if isinstance(label, datetime) and label == label and label.time() == time():
        return label.date().isoformat()
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label).strip()


def _same(labels: Any, others: Any) -> bool:
    """Return whether a pandas index has these very labels in this order, which is quick to see."""
    return hasattr(labels, "equals") and bool(labels.equals(others))


def _taken(keys: Any, rows: Ints | None) -> Any:
    if rows is None:
        return keys
    return keys.take(rows) if hasattr(keys, "take") else [keys[row] for row in rows]


def _is_pandas(values: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)
