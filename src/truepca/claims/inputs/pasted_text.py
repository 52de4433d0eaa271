"""Text is read as typed numbers if it has no words, and otherwise as a pasted CSV file or a printout."""

import csv
import re
from collections.abc import Sequence

from truepca.base import InputError, count
from truepca.claims.layout.cell_grid import table_from_grid
from truepca.claims.layout.number_table import NumberTable, rectangle
from truepca.claims.numbers.grammar import parse_named_lists, parse_rows
from truepca.claims.numbers.written import WrittenNumber

_EIGENVALUE_SYMBOL = re.compile(r"^(?:λ|lambda)_?(?=\d+$)")
_EIGENVECTOR_SYMBOL = re.compile(r"^(?:[evuwφ]|phi)_?(?=\d+$)")
_GRAMMAR_WORD = r"(?:sqrt|diag|np|math|array|c|dtype|e|T|ᵀ)(?![^\W\d])"
# A label is R's index, as in [1,], or any word that the grammar does not know and that is not being assigned to.
_LABEL = re.compile(rf"\[,?\d+,?\] +[-\d.\[]|\b(?!{_GRAMMAR_WORD})[^\W\d]\w*+(?! ?(?:=|<-))")


def tables_from_text(text: str, decimal_mark: str | None) -> list[NumberTable]:
    """Return the tables in the text, and refuse it if any of them cannot be read."""
    if "\\begin" in text:
        from truepca.claims.layout.markup import without_latex

        text = without_latex(text)
    if named := parse_named_lists(text, decimal_mark=decimal_mark):
        return [_from_named_lists(named)]
    lines = text.strip().splitlines()
    if (len(lines) < 2 and "<table" not in text) or not _has_labels(text):
        rows = parse_rows(text, decimal_mark=decimal_mark)
        return [NumberTable(rectangle(rows), flat=len(rows) == 1)]
    separator = next((sign for sign in ";," if all(sign in line for line in lines[1:])), None)
    if separator and "[" not in text and "<table" not in text:
        try:
            return [table_from_grid(list(csv.reader(lines, delimiter=separator)), decimal_mark)]
        except csv.Error as error:
            raise InputError(f"It is not valid CSV: {error}.") from None
    from truepca.claims.layout.printed_tables import find_tables

    printout = find_tables(text, decimal_mark)
    if printout.unread:
        title, reason = printout.unread[0]
        raise InputError(f"In {title or 'an untitled table'}: {reason}")
    if not printout.tables:
        raise InputError("There is no table of numbers in it.")
    return printout.tables


def _has_labels(text: str) -> bool:
    """Return whether the text has a label, or starts as a CSV file does: with an empty corner or a quote."""
    return text.lstrip().startswith((",", '"')) or _LABEL.search(re.sub(r"dtype=\w+", "", text)) is not None


def _from_named_lists(named: Sequence[tuple[str, list[WrittenNumber]]]) -> NumberTable:
    """Return the lists as columns, each a variable or a component. Many short numbered lists are rows instead."""
    names, lists = [name for name, _ in named], [numbers for _, numbers in named]
    length = len(lists[0])
    for name, numbers in named:
        if len(numbers) != length:
            raise InputError(f"{name} has {count(len(numbers), 'number')}, but {names[0]} has {length}.")
    symbol = _EIGENVECTOR_SYMBOL if length > 1 else _EIGENVALUE_SYMBOL
    if all(map(symbol.match, names)):
        names = [symbol.sub("PC", name) for name in names]
    elif 1 < length < len(lists) and all(name[-1].isdigit() for name in names):
        return NumberTable(lists, rows=names)
    return NumberTable(list(zip(*lists, strict=True)), columns=names, flat=length == 1)
