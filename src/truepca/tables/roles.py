"""Which columns are variables, which one labels the rows, and why the rest are left out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepca.base import Floats, InputError, Notice, count, listing
from truepca.tables.choices import ColumnChoice
from truepca.tables.names import find, made_up, quoted, respelled, shortened
from truepca.tables.schema import Schema

HEAD_ROWS = 1000  # a column identifies the rows if it tells this many apart


@dataclass
class Facts:
    """What a source has learned about its columns, by position."""

    source: str
    names: tuple[str, ...]
    named: bool
    n_rows: int
    kinds: dict[int, str] = field(default_factory=dict)  # of the columns that are not numeric: "text", "date", ...
    faults: dict[int, str] = field(default_factory=dict)  # why a column cannot be a variable
    level: Callable[[int], int] | None = None  # see `identifiers`; None where no column may be guessed away
    head: Callable[[int], Sequence[Any]] | None = None  # a column's first cells; None where no label is needed
    index: Sequence[int] = ()  # the columns that the source itself calls row names
    strays: Sequence[int] = ()  # those with no heading and few values, such as jottings beside a sheet's table
    descriptions: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Roles:
    variables: list[int]
    label: int | None
    weight: int | None
    notices: tuple[Notice, ...]

    unasked: Sequence[int]

    def schema(self, facts: Facts, request: ColumnChoice, epsilon: Floats, **more: Any) -> Schema:
        """Return the schema of a table whose columns have these roles."""
        names, variables = facts.names, self.variables
        return Schema(
            name=facts.source,
            variables=tuple([names[j] for j in variables]),
            named=facts.named,
            epsilon=epsilon if request.epsilon is None else np.full(len(variables), request.epsilon, float),
            n_rows=facts.n_rows,
            n_columns=len(names),
            others=tuple(names[j] for j in sorted(set(range(len(names))).difference(variables))),
            unasked=tuple(names[j] for j in self.unasked),
            descriptions={names[j]: facts.descriptions[j] for j in variables if facts.descriptions.get(j)},
            frequencies=request.frequencies,
            paths=request.paths,
            **{"label_name": None if self.label is None else names[self.label], **more},
        )


def assign(facts: Facts, request: ColumnChoice) -> Roles:
    """The roles that the facts suggest. `confirm` says whether they can stand."""
    names, source = facts.names, facts.source
    weight = find([request.weights], names, source)[0] if isinstance(request.weights, str) else None
    excluded = set(find(request.exclude, names, source))
    aside = {*find(request.reserved, names, source), *([] if weight is None else [weight])}
    free = [j for j in range(len(names)) if j not in aside] if aside else range(len(names))
    left_out = {j: kind for j, kind in sorted(facts.kinds.items()) if j not in aside and kind != "complex"}
    left_out = (
        dict.fromkeys(facts.index, "row names") | dict.fromkeys(facts.strays, "no heading, few values") | left_out
    )
    if facts.level:
        from truepca.tables.identifiers import identifiers

        numeric = [j for j in free if j not in left_out]
        left_out |= identifiers(names, numeric, facts.level, facts.n_rows, named=facts.named)
    notices: tuple[Notice, ...] = ()
    if request.columns is None:
        variables = [j for j in free if j not in left_out and j not in excluded]
    elif request.like and not (request.named and facts.named):
        variables = _by_position(facts, request.columns, left_out)
    else:
        wanted, notices = respelled(request.columns, names) if request.like else (request.columns, ())
        variables = [j for j in _each_once(wanted, facts) if j not in excluded and j not in aside]
    chosen = set(variables) if left_out else set()
    left_out = {j: why for j, why in left_out.items() if j not in chosen}
    label = _label(facts, left_out)
    unasked = {j: why for j, why in left_out.items() if j not in excluded and request.columns is None}
    return Roles(variables, label, weight, notices + _notices(names, unasked, label), sorted(unasked))


def confirm(facts: Facts, roles: Roles, request: ColumnChoice) -> None:
    """Refuse unless there are variables, and they and the weights are real numbers."""
    if facts.kinds or facts.faults:
        for j in roles.variables if roles.weight is None else [*roles.variables, roles.weight]:
            if fault := _fault(facts, j, request):
                advice = "" if request.like or j == roles.weight else " To do without the column, use --exclude."
                raise InputError(f"Column {shortened(facts.names[j])!r} of {facts.source} {fault}.{advice}")
    if not roles.variables:
        reasons = " ".join(notice.message for notice in roles.notices) or "Check --columns and --exclude."
        raise InputError(f"There is no numeric column to analyze in {facts.source}. {reasons}")


def _fault(facts: Facts, j: int, request: ColumnChoice) -> str | None:
    kind = facts.kinds.get(j)
    if kind == "complex":
        return "holds complex numbers. Give the real and imaginary parts, or the magnitude, as columns of their own"
    if j in facts.faults or kind is None:
        return facts.faults.get(j)
    if kind == "empty":
        return None if request.like else "is empty"
    return f"holds {'dates' if kind == 'date' else 'values that are not numbers'}"


def _each_once(wanted: Sequence[Any], facts: Facts) -> list[int]:
    found = find(wanted, facts.names, facts.source)
    if len(set(found)) < len(found):
        from collections import Counter

        twice = [facts.names[j] for j, times in Counter(found).items() if times > 1]
        raise InputError(f"The chosen columns include {quoted(twice)} more than once. Name each column once.")
    return found


def _by_position(facts: Facts, variables: Sequence[Any], left_out: dict[int, str]) -> list[int]:
    width = len(facts.names)
    if width == len(variables):
        return list(range(width))
    numeric = [j for j in range(width) if left_out.get(j) in (None, "an identifier", "a row number")]
    if len(numeric) == len(variables):
        return numeric
    # A model fitted on x2, x3 and x4 of a table without names can score more rows of that table.
    if not facts.named and facts.names[-1] in variables and set(variables) <= set(made_up(width)):
        return find(variables, facts.names, facts.source)
    raise InputError(
        f"The model has {count(len(variables), 'variable')} ({listing(variables)}), but {facts.source} has "
        f"{count(len(numeric), 'numeric column')}. Without names they are matched by position, so give just those."
    )


def _label(facts: Facts, left_out: dict[int, str]) -> int | None:
    """The first text or date column that tells the rows apart, or failing that a numbering."""
    if facts.head is None:
        return None
    best, best_rank = None, 0
    for j, why in left_out.items():
        if why in ("text", "date", "row names", "an identifier", "a row number"):
            cells = facts.head(j)
            different = len({str(cell) for cell in cells if cell is not None and cell != ""})
            # Two people may share a name: nearly unique text is still better than no label.
            rank = (3 if j in facts.kinds else 2) if different == len(cells) else int(different >= 0.9 * len(cells))
            if j in facts.kinds and j == 0 and not facts.names[0]:
                return j
            if rank > best_rank:
                best, best_rank = j, rank
            if rank == 3:
                break
    return best


def _notices(names: Sequence[str], left_out: dict[int, str], label: int | None) -> tuple[Notice, ...]:
    groups: dict[str, list[str]] = {}
    for j, why in sorted(left_out.items()):
        padding = why == "empty" and names[j] in ("", f"x{j + 1}")
        if not padding and (names[j] or j != label or why != "text"):
            groups.setdefault(f"{why}, labels the rows" if j == label else why, []).append(names[j])
    parts = "; ".join(
        f"{listing((shortened(name) or 'the first column' for name in group), 12)} ({why})"
        for why, group in groups.items()
    )
    return (Notice("columns-left-out", f"Left out: {parts}."),) if groups else ()
