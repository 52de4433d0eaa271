"""Which variable, and which row, each of a claim's labels means."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from truepca.auditing.sources.rows import Rows
from truepca.base import InputError, Ints, count, listing
from truepca.claims.words import is_anonymous


def _key(name: str) -> str:
    """A name less what programs change in it: R writes 100m as X100m, and SPSS writes a/b as a_b."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", "", name.lower()))


def look_up(labels: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Each label's place among the names: as written, else as a program would rewrite or shorten it."""
    exact = {name: j for j, name in enumerate(names)}
    places = [exact.pop(label, None) for label in labels]
    if None not in places:
        return places
    left = {_key(name): j for name, j in exact.items()}
    for i, label in enumerate(labels):
        if places[i] is None and (key := _key(label)):
            longer = [name for name in left if name.startswith(key)] if len(key) >= 6 and len(left) < 1000 else []
            places[i] = left.pop(longer[0] if len(longer) == 1 else key, None)
    return places


def variable_places(
    piece: str, labels: Sequence[str] | None, size: int, names: Sequence[str], named: bool, others: Sequence[str] = ()
) -> Ints:
    """The variable of each of a piece's entries. Labels that name no variable take the remaining ones in order."""
    p = len(names)
    places: list[int | None] = [None] * size
    if labels is not None and (named or set(labels) <= set(names)):
        places = look_up(labels, names)
    elif labels is not None and sorted(labels) == sorted(map(str, range(p))):
        places = [int(label) for label in labels]
    strays = [label for label, place in zip(labels or (), places, strict=False) if place is None]
    if None in places and (size != p or set(strays) & set(others)):
        if named and strays and not is_anonymous(labels):
            raise InputError(
                f"In the {piece}, {listing(map(repr, strays))} is not among the variables: {listing(names)}."
            )
        raise InputError(f"There are {count(p, 'variable')} ({listing(names)}), but {size:,} in the {piece}.")
    remaining = iter(sorted(set(range(p)).difference(places)))
    return np.array([next(remaining) if place is None else place for place in places], dtype=np.intp)


def row_ordinals(piece: str, labels: Sequence[str] | None, filled: Ints, size: int, rows: Rows) -> Iterator[Ints]:
    """Each way to read the `filled` ones among a piece's `size` rows as complete rows of the table."""
    n = rows.table.n_rows
    if size > n:
        raise InputError(f"There are {count(size, 'row')} in the {piece}, but only {n:,} in {rows.name}.")
    ordinal_at = np.full(n + 1, -1)
    ordinal_at[rows.used] = np.arange(len(rows))
    seen: list[Ints] = []
    for readings in _readings(piece, labels, size, rows):
        for positions, among_complete in readings:
            chosen = positions[filled]
            ordinals = chosen if among_complete else ordinal_at[np.minimum(chosen, n)]
            if 0 <= ordinals.min() <= ordinals.max() < len(rows) and not any(np.array_equal(ordinals, s) for s in seen):
                seen.append(ordinals)
                yield ordinals
        if seen:
            return
    raise InputError(
        f"The {count(len(filled), 'row')} of the {piece} are not all among "
        f"the {len(rows):,} complete rows of {rows.name}."
    )


def _readings(piece: str, labels: Sequence[str] | None, size: int, rows: Rows) -> Iterator[list[tuple[Ints, bool]]]:
    """Lists of equally good readings, the best first: places, and whether they count only the complete rows."""
    in_order = [(np.arange(size), True), (np.arange(size), False)]
    own = None if labels is None else rows.labels
    if labels is None:
        yield in_order
        return
    texts = list(labels)
    if own is not None and (places := _places_of(texts, own, rows.used)) is not None:
        yield [(places, False)]
    if all(label.isdecimal() and len(label) < 15 for label in texts):
        numbers = np.array(texts).astype(np.intp)
        from_one = numbers.min() == 1 and numbers.max() == size
        firsts = [0] if numbers.min() == 0 else [1] if from_one else [0, 1]
        yield [(numbers - first, among) for first in firsts for among in (False, True)]
    elif own is not None and not is_anonymous(own) and not is_anonymous(texts):
        strays = [label for label, place in zip(texts, look_up(texts, own), strict=True) if place is None]
        if 0 < len(strays) < size:
            raise InputError(f"In the {piece}, {listing(map(repr, strays))} is not a row of {rows.name}.")
    if own is None or set(texts).isdisjoint(own) or len(set(texts)) < size:
        yield in_order


def _places_of(labels: list[str], own: list[str], used: Ints) -> Ints | None:
    """A label that several rows share means each of them in turn, the complete ones first."""
    if len(used) == len(own) and labels == own[: len(labels)]:
        return np.arange(len(labels))
    waiting: dict[str, list[int]] = {}
    complete = np.isin(np.arange(len(own)), used) | (len(labels) == len(own))
    for i in np.argsort(~complete, kind="stable")[::-1].tolist():
        waiting.setdefault(own[i], []).append(i)
    places = [waiting[label].pop() if waiting.get(label) else None for label in labels]
    if None in places:
        places = look_up(labels, own)
    return None if None in places else np.array(places, dtype=np.intp)
