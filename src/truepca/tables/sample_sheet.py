"""Joining a sample sheet to a table by the rows' labels.

The sheet's key is the column whose values are the labels. Programs respell the names of samples, so a label that is
not found as it stands is matched more loosely, but only where that leaves no doubt.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truepca.advice import option
from truepca.base import InputError, Ints, Notice, count
from truepca.linalg.tiles import ALL
from truepca.tables.choices import ColumnChoice
from truepca.tables.guesses.column_headings import Hint, hint_of
from truepca.tables.guesses.orientation import looks_transposed
from truepca.tables.metadata import Metadata, open_beside, used_columns, with_metadata
from truepca.tables.names import quoted
from truepca.tables.pairing import as_key, paired
from truepca.tables.table import Table

# These are what aligners and sequencers add to a sample's name, which featureCounts then uses as a heading.
_FILE_ENDING = r"([._]?(Aligned|sorted(ByCoord)?|dedup|out))*\.(bam|sam|cram|cel|mzml|mzxml|raw|txt|csv)(\.gz)?$"
_KEY_HINTS = (Hint.IDENTIFIER, Hint.ROW_NAMES, Hint.THING)


@dataclass(frozen=True)
class _Keys:
    """Keys are a column's values as text, with "" for a gap."""

    heading: str
    texts: list[str]

    @classmethod
    def of(cls, heading: str, values: Any) -> "_Keys":
        cells = values.tolist() if hasattr(values, "tolist") else values
        return cls(heading, ["" if cell is None or cell != cell else as_key(cell) for cell in cells])

    @property
    def are_mostly_different(self) -> bool:
        return 2 * len(set(self.texts) - {""}) > len(self.texts) - self.texts.count("")


@dataclass(frozen=True)
class _Join:
    """A join gives each row of the table its place in the sheet, or −1."""

    labels: _Keys
    keys: _Keys
    places: Ints

    @property
    def repeated(self) -> list[str]:
        """The keys that are used, and that the sheet has more than once."""
        times = Counter(self.keys.texts)
        used = (self.keys.texts[place] for place in np.unique(self.places[self.places >= 0]).tolist())
        return [key for key in used if times[key] > 1]

    @property
    def merit(self) -> tuple[bool, bool, int]:
        """Whether it serves for most rows, whether both columns have one heading, and how many rows it matches."""
        matched = int(np.count_nonzero(self.places >= 0))
        serves = 2 * matched > len(self.places) and not self.repeated
        return serves, serves and self.labels.heading == self.keys.heading != "", matched


def open_with_sheet(open_data: Callable[[ColumnChoice], Table], request: ColumnChoice, sheet: Metadata) -> Table:
    """Return the table that `open_data` gives for a request, with the sheet's columns as its metadata."""
    if not sheet.names:
        raise InputError(f"There is no column in {sheet.name}.")
    table = open_beside(open_data, request, sheet)
    all_keys, all_labels = list(_sheet_keys(sheet)), list(_table_keys(table, sheet))
    if join := _best_join(all_labels, all_keys, sheet.name):
        # The key is no covariate.
        names = [name for name in sheet.names if name != join.keys.heading or name in request.reserved]
        if not names:
            raise InputError(f"{sheet.name} was read as one column of labels alone. Give every column a heading.")
        sheet, places, notices = replace(sheet, names=names), join.places, list(_about(join, table, sheet.name))
    elif notice := _about_headings(table, all_keys, sheet.name):
        if used_columns(request, sheet):
            raise InputError(notice.message)
        return with_metadata(table, replace(sheet, names=()), request, notices=(notice, *table.notices))
    elif all_keys and _has_own_labels(table):
        raise InputError(
            f"No column of {sheet.name} holds the labels of the rows of {table.name}, which begin "
            f"{quoted(all_labels[0].texts[:3])}. The nearest thing to labels that it has begins "
            f"{quoted(all_keys[0].texts[:3])}. Give it a column with the rows' labels."
        )
    else:
        places, notices = _by_position(table, sheet)
    return with_metadata(table, sheet.for_rows(places), request, notices=(*table.notices, *notices))


def _has_own_labels(table: Table) -> bool:
    """Return whether the rows have labels, as against what is left of the count that pandas gave them."""
    labels = table.labels()
    return labels is not None and (labels is not table.index() or not _is_count(labels))


def _is_count(index: Any) -> bool:
    return bool(index.name is None and index.dtype.kind == "i")


def _sheet_keys(sheet: Metadata) -> Iterator[_Keys]:
    """Yield the columns that could be the key. Numbers can be only if they come first, or their heading says so."""
    if (index := sheet.index) is not None and not _is_count(index):
        yield _Keys.of(index.name or "", index)
    for j, name in enumerate(sheet.names):
        values = sheet.read(name, ALL)
        may_be_key = values.dtype == object or hint_of(name) in _KEY_HINTS or (j == 0 and not np.any(values % 1 > 0))
        if may_be_key and (keys := _Keys.of(name, values)).are_mostly_different:
            yield keys


def _table_keys(table: Table, sheet: Metadata) -> Iterator[_Keys]:
    """Yield the labels, the index, and any other columns that have a heading of the sheet's or of an identifier."""
    schema, labels, index = table.schema, table.labels(), table.index()
    if labels is not None:
        yield _Keys.of(schema.label_name or "", labels)
    if index is not None and index is not labels and not _is_count(index):
        yield _Keys.of(index.name or "", index)
    for name in (*schema.others, *schema.metadata):
        if name != schema.label_name and (name in sheet.names or hint_of(name) in _KEY_HINTS):
            yield _Keys.of(name, table.column(name))


def _best_join(all_labels: Sequence[_Keys], all_keys: Sequence[_Keys], sheet_name: str) -> _Join | None:
    """Return the join of greatest merit, or None if no label is found. Refuse if that join is in doubt."""
    # Respelling is slow, and seldom needed.
    for spellings in ([_as_written], [_as_written, _plain, _without_file_name]):
        joins = [_Join(labels, keys, _places(labels, keys, spellings)) for labels in all_labels for keys in all_keys]
        ranked = sorted(((join.merit, i) for i, join in enumerate(joins)), key=lambda pair: pair[0], reverse=True)
        best = [joins[i] for merit, i in ranked if merit == ranked[0][0] and merit[-1]]
        if best and best[0].places.min() >= 0:
            break
    if not best:
        return None
    if repeated := best[0].repeated:
        raise InputError(f"{sheet_name} has more than one row for {quoted(repeated)}. Keep one row for each.")
    if rival := next((join for join in best if not np.array_equal(join.places, best[0].places)), None):
        raise InputError(
            f"The rows could be found in {sheet_name} by {quoted([best[0].keys.heading])} or by "
            f"{quoted([rival.keys.heading])}, with different results. Give the key the heading of the rows' labels, "
            "or remove the other column."
        )
    return best[0]


def _places(labels: _Keys, keys: _Keys, spellings: Sequence[Callable[[str], str]]) -> Ints:
    """Return each label's place among the keys. A spelling counts only where it keeps both sides' names apart."""
    place_of = {key: i for i, key in enumerate(keys.texts) if key}
    found: dict[str, int] = {}
    for spell in spellings:
        ours, theirs = _by_spelling(set(labels.texts), spell), _by_spelling(set(place_of), spell)
        found = {ours[text]: place_of[theirs[text]] for text in ours.keys() & theirs.keys()} | found
    return np.array([found.get(label, -1) for label in labels.texts], np.intp)


def _by_spelling(names: set[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Return the names under their spellings, but for those that share one."""
    pairs = [(spell(name), name) for name in names]
    times = Counter(text for text, _ in pairs)
    return {text: name for text, name in pairs if text and times[text] == 1}


def _as_written(name: str) -> str:
    return name


def _plain(name: str) -> str:
    """Return a name without case, leading zeros, the X that R puts before a digit, or differences in punctuation."""
    name = re.sub(r"^X(?=[\d._])|(?<=\d)\.0$", "", name)
    # A final sign is kept, since CD4+ and CD4- are different samples.
    return re.sub(r"[\W_]+(?=[^\W_])", ".", re.sub(r"^0+(?=\d)", "", name)).lstrip(".").casefold()


def _without_file_name(name: str) -> str:
    """Return a sample's name from the path of its file."""
    stem, is_file = re.subn(_FILE_ENDING, "", name, flags=re.IGNORECASE)
    return _plain(re.split(r"[/\\]", stem)[-1] if is_file else name)


def _about(join: _Join, table: Table, sheet_name: str) -> Iterator[Notice]:
    """Yield the notices on labels that were respelled, and on the rows of either side that found no partner."""
    labels, keys, places = join.labels.texts, join.keys.texts, join.places.tolist()
    pairs = zip(labels, places, strict=True)
    if respelled := {label: keys[place] for label, place in pairs if place >= 0 and label != keys[place]}:
        label, key = next(iter(respelled.items()))
        message = (
            f"Found {count(len(respelled), 'label')} in {sheet_name} under another spelling: {label!r} is {key!r}."
        )
        yield Notice("respelled-labels", f"{message} If that is wrong, correct the label in {sheet_name}.")
    sentences = []
    if absent := [labels[i] or table.place(i) for i in np.flatnonzero(join.places < 0).tolist()]:
        sentences.append(f"Not in {sheet_name}, and so without metadata: {quoted(absent)}.")
    if spare := [keys[i] for i in sorted(set(range(len(keys))).difference(places)) if keys[i]]:
        sentences.append(f"In {sheet_name}, but not in {table.name}: {quoted(spare)}.")
    if sentences:
        yield Notice("unmatched-rows", " ".join([*sentences, f"If a label is misspelled, correct it in {sheet_name}."]))


def _about_headings(table: Table, all_keys: Sequence[_Keys], sheet_name: str) -> Notice | None:
    """Return a notice if the sheet describes the table's columns, and not its rows."""
    join = _best_join([_Keys("", list(table.variables))], all_keys, sheet_name) if table.schema.named else None
    if join is None or join.merit[-1] < 2:
        return None
    if table.schema.transposed:
        raise InputError(f"{sheet_name} describes the rows of {table.name}. Leave out {option('transpose')}.")
    return looks_transposed(table.name, f"the labels in {sheet_name} are its headings, and match none of its rows")


def _by_position(table: Table, sheet: Metadata) -> tuple[Ints, list[Notice]]:
    """Return the places of rows that have no labels to go by, apart from any count that pandas gave both sides."""
    places, index = np.arange(len(sheet.read(sheet.names[0], ALL))), sheet.index
    if index is not None and _is_count(index) and table.index() is not None and _is_count(table.index()):
        import pandas as pd

        places = np.asarray(paired(pd.Series(places, index), sheet.name, table))
    places = table.schema.without_totals(places)
    if len(places) != table.n_rows:
        raise InputError(
            f"{sheet.name} has {count(len(places), 'row')} and {table.name} has {table.n_rows:,}, and they share no "
            "labels. Give both a column that names the rows."
        )
    if (np.diff(places) < 0).any():
        return places, []
    message = f"The rows of {table.name} and {sheet.name} share no labels, so they were paired in order."
    return places, [Notice("paired-by-position", f"{message} To pair them by label, give both a column of names.")]
