"""Deciding which columns are variables, which one labels the rows, and why the rest are left out."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from truepca.advice import either, option
from truepca.base import Floats, InputError, Notice, listing
from truepca.tables.answer_scales import Scale, about_scales, levels_offer, scales_of
from truepca.tables.choices import ColumnChoice
from truepca.tables.column_facts import ColumnFacts
from truepca.tables.guesses.non_measurements import guess_columns
from truepca.tables.names import all_shortened, find, find_matching, quoted, shortened
from truepca.tables.numerals import MISSING, is_word, spelled_width
from truepca.tables.schema import Kind, Schema
from truepca.tables.selection import refuse_shared_names, select

FEWEST_VARIABLES = 2  # a year or a class code is kept, with a notice, if fewer would be left without it
NEARLY_ALL_ROWS = 0.9  # two people may share a name, so a column that tells this share apart can still label them
# A column with more categories than this, and fewer than two rows for each, holds names or free text.
FEW_CATEGORIES = 50
FEWEST_IN_ROW_OF_WORDS = 4  # columns; fewer may each have a bad cell in the same row
FEW_CODES = 12  # with more different values, a word among numbers is a slip in a column of measurements
MOST_LISTED = 12  # names of one kind in a notice

_LABELING = (Kind.TEXT, Kind.DATE, Kind.ROW_NAMES, Kind.IDENTIFIER, Kind.ROW_NUMBER, Kind.YEAR, Kind.AXIS)
_CATEGORICAL = (Kind.TEXT, Kind.CATEGORY, Kind.CLASS_CODE)


class Roles(NamedTuple):
    """Roles say what each column of a source is used for, by its position."""

    variables: list[int]
    label: int | None
    weight: int | None
    unasked: Mapping[int, Kind]  # the columns that were left out, though not by the caller
    notices: tuple[Notice, ...]
    nominal: Sequence[int] = ()  # those of the variables that hold categories
    scales: Mapping[int, Scale] = {}  # of those among them whose categories are to be read as ranks

    @property
    def used(self) -> list[int]:
        """The columns whose numbers are needed."""
        return self.variables if self.weight is None else [*self.variables, self.weight]


def assign(facts: ColumnFacts, request: ColumnChoice) -> Roles:
    """Return the roles that the facts suggest. `confirm` says whether they can stand."""
    names, source = facts.names, facts.source
    excluded = set(find_matching(request.exclude, names, source))
    chosen, notices = (None, ()) if request.columns is None else select(facts, request)
    weight = _weight(facts, request, excluded.union(chosen or ()))
    aside = set(find(request.reserved, names, source))
    if weight is not None:
        aside.add(weight)
    # A complex column is no text to pass over. It stays a variable, so that `confirm` refuses it.
    ordinal = () if request.ordinal is True else find_matching(request.ordinal, names, source)
    left_out = {j: kind for j, kind in facts.declared.items() if j not in ordinal} | facts.kinds
    left_out = {j: kind for j, kind in left_out.items() if kind is not Kind.COMPLEX}
    if facts.weight is not None:
        left_out[facts.weight] = Kind.WEIGHT
    nominal = _nominal(facts, request, chosen, left_out, aside) - excluded
    scales = _scales(facts, request, chosen, excluded | aside | (set() if request.nominal is True else nominal))
    nominal |= scales.keys()
    free = [j for j in range(len(names)) if j not in aside and j not in left_out and j not in nominal]
    guessed, doubtful = _guesses(
        facts, [j for j in free if j not in ordinal], excluded, request, len({*nominal, *ordinal})
    )
    left_out |= guessed
    unwanted = excluded | aside
    if chosen is None:
        if request.nominal is True:
            nominal |= set(categorical(facts, guessed)) - unwanted
        variables = sorted(nominal.union(free).difference(unwanted, guessed.keys() - nominal))
    else:
        variables = [j for j in (*chosen, *sorted(nominal.difference(chosen))) if j not in unwanted]
    used = aside.union(variables) if left_out else aside
    left_out = {j: left_out[j] for j in sorted(left_out) if j not in used}
    label = _label(facts, left_out)
    unasked = {j: kind for j, kind in left_out.items() if j not in excluded} if chosen is None else {}
    notices += _left_out_notice(facts, variables, unasked, label, nominal - scales.keys(), request)
    notices += about_scales(names, scales)
    if doubtful and chosen is None:
        notices += (_doubtful_notice(names, doubtful, nominal - scales.keys() if request.nominal else None),)
    if weight is not None and request.weights is None:
        notices += (_weight_notice(names[weight]),)
    coded = [j for j in variables if j in nominal] if nominal else ()
    return Roles(variables, label, weight, unasked, notices, coded, scales)


def _scales(facts: ColumnFacts, request: ColumnChoice, chosen: list[int] | None, taken: set[int]) -> dict[int, Scale]:
    """Return the scales of the columns that hold answers in words. New rows and parts take those of the whole."""
    if request.like or request.part:
        return {}
    columns = range(len(facts.names)) if chosen is None else chosen
    return scales_of(facts, (j for j in columns if j not in taken), request.options)


def _nominal(
    facts: ColumnFacts, request: ColumnChoice, chosen: list[int] | None, kinds: Mapping[int, Kind], aside: set[int]
) -> set[int]:
    """Return the columns that the request makes nominal, apart from those that are only guessed to hold codes."""
    if not request.nominal:
        return set()
    if request.nominal is True:
        if chosen is None:
            return {*categorical(facts, kinds), *_coded_with_words(facts)} - aside
        return {j for j in chosen if kinds.get(j) in _CATEGORICAL or j in _coded_with_words(facts)} - aside
    if facts.head is None:
        raise InputError(
            f"The values in {facts.source} are read as one matrix of numbers, which cannot hold nominal variables. "
            "Give a frame or a file that has a column for each variable."
        )
    if request.like:  # New rows may call the model's variables by other names, but have them in its order.
        return {j for name, j in zip(request.columns or (), chosen or (), strict=True) if name in request.nominal}
    named = set(find_matching(request.nominal, facts.names, facts.source))
    if both := [facts.names[j] for j in sorted(named & aside)]:
        raise InputError(f"{option('nominal')} names {quoted(both)}, which another option keeps out of the analysis.")
    return named


def categorical(facts: ColumnFacts, kinds: Mapping[int, Kind]) -> list[int]:
    """Return those of these columns that hold categories, as against names, dates or free text."""

    def repeats(j: int) -> bool:
        cells = _first_texts(facts, j)
        return len(set(cells)) < min(NEARLY_ALL_ROWS * len(cells), max(len(cells) / 2, FEW_CATEGORIES))

    return [j for j, kind in kinds.items() if kind in _CATEGORICAL and repeats(j)]


def _first_texts(facts: ColumnFacts, j: int) -> list[str]:
    """Return a column's first cells, without the gaps."""
    return [] if facts.head is None else [text for text in map(str, facts.head(j)) if text not in MISSING]


def _vectors_offer(facts: ColumnFacts, left_out: Mapping[int, Kind]) -> str:
    """Return what to do about a column of text such as `[0.12, -0.3, 0.5]`, as a CSV file makes of an embedding."""
    firsts = {facts.names[j]: facts.head(j)[:1] for j, kind in left_out.items() if kind is Kind.TEXT and facts.head}
    for name, cell in ((name, str(cell)) for name, cells in firsts.items() for cell in cells):
        if spelled_width(cell):
            return f" To analyze the vectors in {name!r} instead, use {option('columns', [name])}."
        if "..." in cell and spelled_width(re.sub(r"\.\.\.,?", "", cell)):
            return f" The vectors in {name!r} were cut short with '...' when they were saved. Save them as Parquet."
    return ""


def _coded_with_words(facts: ColumnFacts) -> list[int]:
    """Return the columns that have a few numbers beside a word, as 4, 6, 8 and 'rotary' are kinds of engine."""
    return [
        j
        for j in categorical(facts, dict.fromkeys(facts.with_words, Kind.TEXT))
        if len(set(_first_texts(facts, j))) <= FEW_CODES
    ]


def _nominal_offer(facts: ColumnFacts, left_out: Mapping[int, Kind], nominal: set[int], request: ColumnChoice) -> str:
    """Return the sentence that offers to analyze the categories that were left out, or '' if there are none."""
    offered = categorical(facts, left_out)
    ranking = levels_offer(facts, offered, request.options, wanted=bool(request.ordinal))
    if request.nominal is None or request.ordinal or not offered:
        return ranking
    remedy = either(python=option("nominal", True), command_line=option("nominal", "all"))
    if nominal:
        remedy = option("nominal", [facts.names[j] for j in sorted(nominal.union(offered))])
    return f"{ranking} To analyze categories too, use {remedy}."


def _weight(facts: ColumnFacts, request: ColumnChoice, mentioned: set[int]) -> int | None:
    """Return the column of the weights: the caller's, or else the source's own unless the caller has other plans."""
    if isinstance(request.weights, str):
        found = find([request.weights], facts.names, facts.source)
        refuse_shared_names(facts, found, found, request)
        return found[0]
    overruled = request.weights is not None or request.like or request.part or facts.weight in mentioned
    return None if overruled else facts.weight


def _guesses(
    facts: ColumnFacts, free: list[int], excluded: set[int], request: ColumnChoice, n_stated: int
) -> tuple[dict[int, Kind], dict[int, Kind]]:
    """Return the numeric columns that are clearly not measurements, and those that may not be."""
    if request.set_aside is not None:
        return dict.fromkeys(request.set_aside(facts.names, free), Kind.OTHER), {}
    guesses = {} if facts.values is None else guess_columns(facts.values, facts.names, free, facts.named)
    if not guesses:
        return {}, {}
    clear = {j: guess.kind for j, guess in guesses.items() if guess.clear}
    if len(set(free) - excluded - clear.keys()) + n_stated < FEWEST_VARIABLES:
        clear = {j: kind for j, kind in clear.items() if kind not in (Kind.YEAR, Kind.CLASS_CODE)}
    return clear, {j: guess.kind for j, guess in guesses.items() if j not in clear and j not in excluded}


def _label(facts: ColumnFacts, left_out: Mapping[int, Kind]) -> int | None:
    """Return the first text or date column that tells the rows apart, or failing that a numbering."""
    if facts.head is None or facts.indexed:
        return None
    numbering = nearly_unique = None
    for j in [j for j, kind in left_out.items() if kind in _LABELING]:
        is_text = j in facts.kinds or left_out[j] is Kind.TEXT
        if is_text and j == 0 and not facts.names[0]:
            return j
        cells = facts.head(j)
        different = len(set(map(str, cells)) - MISSING)
        if different == len(cells) and is_text:
            return j
        if different == len(cells) and numbering is None:
            numbering = j
        if different >= NEARLY_ALL_ROWS * len(cells) and nearly_unique is None:
            nearly_unique = j
    return nearly_unique if numbering is None else numbering


def _left_out_notice(
    facts: ColumnFacts,
    variables: list[int],
    left_out: Mapping[int, Kind],
    label: int | None,
    nominal: set[int],
    request: ColumnChoice,
) -> tuple[Notice, ...]:
    groups: dict[str, list[str]] = {}
    for j, kind in left_out.items():
        name = facts.names[j]
        padding = kind is Kind.EMPTY and name in ("", f"x{j + 1}")
        plain_row_names = not name and j == label and kind is Kind.TEXT
        why = str(kind)
        if j == label:
            why += ", labels the rows"
        elif request.nominal is True and kind in _CATEGORICAL and _first_texts(facts, j):
            why += ", with too many different values for categories"
        if not padding and not plain_row_names:
            groups.setdefault(why, []).append(name or "the first column")
    if not groups:
        return ()
    numeric = [j for j, kind in left_out.items() if j not in facts.kinds and kind not in (Kind.ROW_NAMES, Kind.WEIGHT)]
    remedy = ""
    if numeric:
        remedy = f" To keep the numeric ones, use {option('columns', _in_ranges(facts.names, variables + numeric))}."
    remedy += _nominal_offer(facts, left_out, nominal, request) + _vectors_offer(facts, left_out)
    return (Notice("columns-left-out", f"Left out: {_grouped(groups)}.{remedy}"),)


def _in_ranges(names: Sequence[str], columns: list[int]) -> list[str]:
    """Return the columns' names in the source's order, with a range such as a:e for each run of neighbors."""
    keys = []
    for _, pairs in groupby(enumerate(sorted(columns)), lambda pair: pair[1] - pair[0]):
        run = [names[j] for _, j in pairs]
        keys += [f"{run[0]}:{run[-1]}"] if len(run) > 2 else run
    return keys


def _doubtful_notice(names: Sequence[str], doubtful: Mapping[int, Kind], nominal: set[int] | None) -> Notice:
    """Return the notice of suspect variables. `nominal` is None unless the caller has asked for categories."""
    groups: dict[str, list[str]] = {}
    for j, kind in doubtful.items():
        groups.setdefault("perhaps part of a date" if kind is Kind.DATE else f"perhaps {kind}", []).append(names[j])
    remedy = f"If it is not, use {option('exclude', [names[j] for j in doubtful])}."
    if nominal is not None and (codes := [j for j, kind in doubtful.items() if kind is Kind.CLASS_CODE]):
        categories = [names[j] for j in sorted(nominal.union(codes))]
        remedy += f" To analyze codes as categories, use {option('nominal', categories)}."
    return Notice("doubtful-columns", f"Analyzed, but may not be a measurement: {_grouped(groups)}. {remedy}")


def _weight_notice(name: str) -> Notice:
    remedy = f"To leave them unweighted, use {option('exclude', [name])}."
    return Notice("weighted-by-file", f"The rows are weighted by {name!r}, as the file declares. {remedy}")


def _grouped(groups: Mapping[str, Sequence[str]]) -> str:
    return "; ".join(f"{listing(all_shortened(names), MOST_LISTED)} ({why})" for why, names in groups.items())


def confirm(facts: ColumnFacts, roles: Roles, request: ColumnChoice) -> None:
    """Refuse unless there are variables, and they and the weights are real numbers."""
    for j in roles.used if facts.kinds or facts.faults else ():
        is_categories = j in roles.nominal and facts.kinds.get(j) not in (Kind.EMPTY, Kind.OTHER)
        if not is_categories and (fault := _fault(facts, j, request)):
            message = f"Column {shortened(facts.names[j])!r} of {facts.source} {fault}."
            if j in facts.with_words and _is_in_row_of_words(facts, j, roles.variables):
                message += (
                    " The other columns have words in that row too. If it describes them, remove it and any such rows"
                    f" above it. For a table with its variables in rows, it belongs in {option('metadata')}."
                )
            elif not request.like and j != roles.weight:
                words = [i for i in roles.variables if i in facts.kinds and i not in roles.nominal]
                message += levels_offer(facts, words, request.options, wanted=bool(request.ordinal))
                if request.nominal is not None and j in (*categorical(facts, facts.kinds), *_coded_with_words(facts)):
                    nominal = [facts.names[i] for i in (*roles.nominal, j)]
                    message += f" If it holds categories, use {option('nominal', nominal)}."
                message += f" To do without the column, use {option('exclude', [facts.names[j]])}."
            raise InputError(message)
    if not roles.variables:
        reasons = " ".join(notice.message for notice in roles.notices)
        advice = reasons or f"Check {option('columns')} and {option('exclude')}."
        raise InputError(f"There is no numeric column to analyze in {facts.source}. {advice}")


def _is_in_row_of_words(facts: ColumnFacts, j: int, variables: Sequence[int]) -> bool:
    """Return whether a column's first word stands in a row of words, so that leaving the column out would not help."""
    if (head := facts.head) is None or len(variables) < FEWEST_IN_ROW_OF_WORDS:
        return False

    def rows_with_words(column: int) -> list[int]:
        return [row for row, cell in enumerate(map(str, head(column))) if cell not in MISSING and is_word(cell)]

    first = rows_with_words(j)[:1]
    return bool(first) and all(first[0] in rows_with_words(i) for i in variables[-FEWEST_IN_ROW_OF_WORDS:] if i != j)


def _fault(facts: ColumnFacts, j: int, request: ColumnChoice) -> str | None:
    """Return why a column cannot be used, as the end of a sentence that starts with its name."""
    kind = facts.kinds.get(j)
    if kind is Kind.COMPLEX:
        return "holds complex numbers. Give the real and imaginary parts, or the magnitude, as columns of their own"
    if j in facts.faults or kind is None:
        return facts.faults.get(j)
    if kind is Kind.EMPTY:
        return None if request.like or request.part else "is empty"
    return "holds dates" if kind is Kind.DATE else "holds values that are not numbers"


def schema_for(facts: ColumnFacts, roles: Roles, request: ColumnChoice, epsilon: Floats, **fields: Any) -> Schema:
    """Return the schema of a table whose columns have these roles. `fields` add to it, or replace what it would say."""
    names, variables = facts.names, roles.variables
    others = sorted(set(range(len(names))).difference(variables)) if len(variables) < len(names) else []
    described = variables if facts.descriptions else []
    derived: dict[str, Any] = {
        "name": facts.source,
        "variables": tuple([names[j] for j in variables]),
        "nominal": tuple(map(variables.index, roles.nominal)),
        "orders": {names[j]: scale for j, scale in roles.scales.items()},
        "named": facts.named,
        "epsilon": epsilon if request.epsilon is None else np.full(len(variables), request.epsilon, float),
        "n_rows": facts.n_rows,
        "n_columns": len(names),
        "others": tuple([names[j] for j in others]),
        "left_out": {names[j]: kind for j, kind in roles.unasked.items()},
        "source_columns": names,
        "label_name": None if roles.label is None else names[roles.label],
        "descriptions": {names[j]: facts.descriptions[j] for j in described if facts.descriptions.get(j)},
        "frequencies": request.frequencies,
        "paths": request.paths,
    }
    return Schema(**derived | fields)
