"""Column names and row labels: making them up, making them unique, and finding the ones that a user means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from truepca.advice import option
from truepca.base import InputError, Notice, listing

LONGEST = 60  # characters of a name in a message
ENDING = 22  # of which so many come from its end
MOST_ADVISED = 12  # names in an option; more would bury the message


class UnknownColumnError(InputError):
    """A column was asked for by a name that the source does not have."""


@lru_cache(maxsize=16)
def made_up(width: int) -> tuple[str, ...]:
    """Return the names x1, x2, ... of columns that have none."""
    return tuple([f"x{j}" for j in range(1, width + 1)])


def as_text(label: Any) -> str:
    """Return a frame's label as one string. The levels of a hierarchical one are joined."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def label_texts(labels: Iterable[Any]) -> list[str]:
    """Return row labels as text, with a blank for a missing one."""
    return ["" if label is None else as_text(label) for label in tidy_labels(list(labels))]


def tidy_labels(labels: list[Any]) -> list[Any]:
    """Return row labels with whole numbers as integers, if all are whole: 61623, though it was stored as 61623.0."""
    present = (label for label in labels if label is not None)
    if all(isinstance(label, float) and (label.is_integer() or label != label) for label in present):
        return [None if label is None or label != label else int(label) for label in labels]
    return labels


def unique(names: Sequence[str]) -> tuple[tuple[str, ...], tuple[Notice, ...]]:
    """Return names that all differ: a second 'a' becomes 'a.1', and a blank after the first place its position."""
    taken = set(names)
    if len(taken) == len(names) and ("" not in taken or names[0] == ""):
        return tuple(names), ()
    copies: Counter[str] = Counter()
    result, renamed = [], []
    for j, heading in enumerate(names):
        new = name = heading or (f"x{j + 1}" if j else "")
        if name in copies or (name != heading and name in taken):
            copies[name] = max(copies[name], 1)
            while (new := f"{name}.{copies[name]}") in taken:
                copies[name] += 1
            renamed.append(new)
        copies[name] += 1
        taken.add(new)
        result.append(new)
    message = f"Some columns share a name. The later ones are called {quoted(renamed)}."
    if 0 < len(renamed) <= MOST_ADVISED:
        message += f" If they are copies, use {option('exclude', renamed)}."
    return tuple(result), (Notice("repeated-names", message),) if renamed else ()


def quoted(names: Iterable[str]) -> str:
    """Return the names in quotation marks, as a list in a sentence."""
    return listing(map(repr, all_shortened(names)))


def all_shortened(names: Iterable[str]) -> list[str]:
    """Return the names shortened, except for those that could then not be told apart."""
    names = list(names)
    n_alike = Counter(map(shortened, set(names)))
    return [name if n_alike[shortened(name)] > 1 else shortened(name) for name in names]


def shortened(text: str) -> str:
    """Return a name or a cell cut to a length that suits a message. Long questions often differ only at the end."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST - ENDING - 3]}...{text[-ENDING:]}"


def find(wanted: Sequence[Any], names: Sequence[str], source: str) -> list[int]:
    """Return the positions of the wanted columns. A whole number that is no column's name is a position."""
    if not wanted:
        return []
    if len(wanted) == len(names) and all(isinstance(key, bool | np.bool_) for key in wanted):
        return [j for j, chosen in enumerate(wanted) if chosen]
    places = {name: j for j, name in enumerate(names)}
    if any(as_text(key) not in places for key in wanted):
        places = {plain_name(name): j for name, j in places.items()} | places
    found, unknown = [], []
    for key in wanted:
        name = as_text(key)
        if (j := places.get(name, places.get(plain_name(name)))) is not None:
            found.append(j)
        elif isinstance(key, int | np.integer) and -len(names) <= key < len(names):
            found.append(int(key) % len(names))
        else:
            unknown.append(name)
    if unknown:
        raise UnknownColumnError(
            f"There is no column {quoted(unknown)} in {source}. {suggestion(unknown[0], names, 'columns')}"
        )
    return found


def find_matching(wanted: Sequence[Any], names: Sequence[str], source: str) -> list[int]:
    """Return positions as `find` does, where a key may also be a range such as A1:O5 or a pattern such as x_*.

    A column's own name is never read as either. Ranges and patterns may overlap each other and the names.
    """
    special = {key for key in wanted if isinstance(key, str) and (":" in key or "*" in key)}.difference(names)
    if not special:
        return find(wanted, names, source)
    plain = [plain_name(name) for name in names]
    groups = {key: _matches(plain_name(key), plain, source) for key in special}
    named = iter(find([key for key in wanted if key not in groups], names, source))
    return list(dict.fromkeys(j for key in wanted for j in groups.get(key) or [next(named)]))


def _matches(key: str, names: list[str], source: str) -> list[int]:
    """Return the positions that a range or a pattern stands for, in the order of the columns."""
    if key in names:
        return [names.index(key)]
    # The names at the ends of a range may hold colons themselves, as times of day do.
    splits = [(key[:i].strip(), key[i + 1 :].strip()) for i, mark in enumerate(key) if mark == ":"]
    ends = next((pair for pair in splits if pair[0] in names and pair[1] in names), None)
    if ends or "*" not in key:
        first, last = sorted(find(ends or splits[0], names, source))
        return list(range(first, last + 1))
    pattern = re.compile(".*".join(map(re.escape, key.split("*"))))
    if found := [j for j, name in enumerate(names) if pattern.fullmatch(name)]:
        return found
    raise InputError(f"No column matches {shortened(key)!r} in {source}. {suggestion(key, names, 'columns')}")


def vector_column(key: str, names: Sequence[str]) -> str:
    """Return the column that a key refers to: v for v itself, for its entry v_0, and for v_* or v_0:v_5."""
    stem = key.rpartition("_")[0]
    return next((name for name in (key, stem, stem.rpartition(":")[2]) if name in names), stem)


def respelled(variables: Sequence[Any], names: Sequence[str]) -> tuple[Sequence[Any], tuple[Notice, ...]]:
    """Return a model's variables as these columns spell them, where exactly one differs only in case or spacing."""
    absent = set(variables).difference(names)
    if not absent:
        return variables, ()
    spare: dict[str, list[str]] = {}
    for name in set(names).difference(variables):
        spare.setdefault(_loose(name), []).append(name)
    taken = {name: found[0] for name in variables if name in absent and len(found := spare.get(_loose(name), [])) == 1}
    message = f"Took {listing(f'{new!r} for {old!r}' for old, new in taken.items())}."
    return [taken.get(name, name) for name in variables], (Notice("respelled-columns", message),) if taken else ()


def _loose(name: str) -> str:
    return plain_name(name).casefold().replace(" ", "").replace("_", "")


def natural_key(name: str) -> tuple[str, str]:
    """Return a key that sorts 'day 2' before 'Day 10'."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def suggestion(name: str, names: Sequence[str], things: str) -> str:
    """Return sentences that offer the nearest of `names`, if one is near, and list them."""
    from difflib import get_close_matches

    folded = {other.casefold(): other for other in names}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    return (f"Did you mean {folded[nearest[0]]!r}? " if nearest else "") + f"Its {things} are {quoted(names)}."


def plain_name(name: str) -> str:
    """Return a name without the differences that nobody can see: spacing, and how an accent is encoded."""
    return " ".join(unicodedata.normalize("NFC", name).split())
