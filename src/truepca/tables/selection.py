"""Finding the columns that the caller names, or that a model needs."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from truepca.advice import option
from truepca.base import InputError, Notice, count, listing
from truepca.tables.choices import ColumnChoice
from truepca.tables.column_facts import ColumnFacts
from truepca.tables.names import find, find_matching, quoted, respelled
from truepca.tables.schema import Kind

_NO_VARIABLE = (Kind.ROW_NAMES, Kind.STRAY)


def select(facts: ColumnFacts, request: ColumnChoice) -> tuple[list[int], tuple[Notice, ...]]:
    """Return the positions of the request's columns, and a notice if any was found under another spelling."""
    wanted: Sequence[Any] = request.columns or ()
    notices: tuple[Notice, ...] = ()
    if request.like:
        if not (facts.named and (request.named or set(wanted) <= set(facts.names))):
            return _by_position(facts, request), ()
        wanted, notices = respelled(wanted, facts.names)
    found = (find if request.like else find_matching)(wanted, facts.names, facts.source)
    if len(set(found)) < len(found):
        twice = [facts.names[j] for j, times in Counter(found).items() if times > 1]
        raise InputError(f"The chosen columns include {quoted(twice)} more than once. Name each column once.")
    refuse_shared_names(facts, _by_name(found, wanted) if facts.headings else [], found, request)
    return found, notices


def _by_name(found: Sequence[int], wanted: Sequence[Any]) -> list[int]:
    """Return those of the found columns that were asked for by name, and not by position or by a mask."""
    if all(isinstance(key, str) for key in wanted):
        return list(found)
    return [j for j, key in zip(found, wanted, strict=False) if isinstance(key, str)]


def refuse_shared_names(
    facts: ColumnFacts, needed: Sequence[int], chosen: Sequence[int], request: ColumnChoice
) -> None:
    """Refuse a column that is needed by name, if a later column of numbers has that name and is not accounted for."""
    if request.part or not facts.headings:
        return
    names = {facts.names[j] for j in needed}
    accounted = {*chosen, *find_matching(request.exclude, facts.names, facts.source), *facts.kinds}
    for j, heading in enumerate(facts.headings):
        if heading in names and facts.names[j] != heading and j not in accounted:
            copy = facts.names[j]
            remedy = f"The later one is called {copy!r} here: choose that, or use {option('exclude', [copy])}."
            raise InputError(
                f"More than one column of {facts.source} is called {heading!r}, so it is unclear which is meant. "
                + ("Rename or remove one of them." if request.like else remedy)
            )


def _by_position(facts: ColumnFacts, request: ColumnChoice) -> list[int]:
    """Return the columns of new rows where they or the model have no names.

    Rows as wide as the fitted source are taken to be laid out as it was. Any others hold just the variables.
    """
    variables, width = [str(name) for name in request.columns or ()], len(facts.names)
    places = _places_in_source(variables, request)
    if places and max(places) < width and all(facts.kinds.get(j) in (None, Kind.EMPTY) for j in places):
        # An older model does not know its source's width, but did use the last column if that width was this one.
        same_width = width == request.n_columns if request.n_columns else max(places) == width - 1
        if same_width and (request.n_columns or not facts.named or width == len(variables)):
            return places
    if width == len(variables):
        return list(range(width))
    numeric = [j for j in range(width) if j not in facts.kinds and facts.declared.get(j) not in _NO_VARIABLE]
    if len(numeric) == len(variables):
        return numeric
    whole = f", or all {request.n_columns:,} columns as they were fitted" if places and request.n_columns else ""
    raise InputError(
        f"The model has {count(len(variables), 'variable')} ({listing(variables)}), but {facts.source} has "
        f"{count(len(numeric), 'numeric column')}. Without names they are matched by position, so give just "
        f"those{whole if request.n_columns != len(variables) else ''}."
    )


def _places_in_source(variables: Sequence[str], request: ColumnChoice) -> list[int] | None:
    """Return where the variables stood in the fitted source, if their names say: x1, x2, ... or pandas's 0, 1, ..."""
    if not request.named and all(re.fullmatch(r"x[1-9][0-9]*", name) for name in variables):
        return [int(name[1:]) - 1 for name in variables]
    return [int(name) for name in variables] if all(map(str.isdecimal, variables)) else None
