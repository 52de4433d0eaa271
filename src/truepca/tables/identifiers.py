"""Telling a row number or an identifier from a measurement that happens to be whole or increasing."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

# How much a column of numbers looks like a numbering. Each level includes those below it.
FRACTIONAL, WHOLE, RISING, CONSECUTIVE, COUNTING = range(5)

_THING = (
    "subject|subj|participant|respondent|patient|student|customer|client|employee|person|user|account|sample|specimen"
    "|case|record|observation|obs|row|item|order|invoice|serial|phone|ticket|household|individual|entry|response"
    "|pupil|proband|animal|site|station|plot|run"
)
_ROW_NAMES = r"unnamed 0( [0-9]+)?|row ?names?|index level [0-9]+"
_IDENTIFIER = (
    r"(.* )?(id|uid|uuid|identifier)( [0-9]+| no| number)?|id .*"
    rf"|({_THING}) ?(id|no|nr|num|number|code|key|#)( number)?"
    "|zip( ?code)?|post(al)? ?code|fips|ssn|seqn|plz|subject|subj|participant|respondent|individual"
)
_DATE = r"date( ?time)?|datum|fecha|(.* )?time ?stamp"  # but a flowering date is a measurement
_NUMBER_SIGN = r"#|n°|nº|no|nr|idx|(s|sl|sr) ?no|s n|lfd nr"
_NUMBERING = rf"{_NUMBER_SIGN}|num|number|index|key|code|line|level 0"
_LONG = 20  # rows: in a shorter table a measurement may well run 1, 2, 3, ...
# The less a name says, the more the values must look like a numbering: its least level, and its fewest rows.
_NAMED = (
    (_ROW_NAMES, FRACTIONAL, 0, "row names"),  # as R, pandas and Arrow head a saved index
    (_IDENTIFIER, WHOLE, 0, "an identifier"),
    (_DATE, WHOLE, 0, "date"),
    (_THING, RISING, 0, "an identifier"),
    (_NUMBERING, CONSECUTIVE, 0, "a row number"),
    (_NUMBER_SIGN, RISING, _LONG, "a row number"),  # from which rows were deleted
    (r"\w{4,}id", CONSECUTIVE, 5, "an identifier"),
)
_QUANTITY = (
    "time|year|month|week|day|hour|minute|second|age|dose|dosage|depth|distance|length|width|height|weight|mass|size"
    "|count|score|level|temp|temperature|conc|concentration|pressure|speed|angle|load|force|volume|voltage|frequency"
    "|price|cost|income|quantity|amount|duration|experience|percent|pct|[kcmn]m|[km]g|ml|ms|min|sec|hz|deg"
)
_MEASUREMENT = rf"[a-z]|(x|y|v|f|c|var|col|feature)? ?[0-9]+|.*\b({_QUANTITY})s?\b.*"
_CLUE = re.compile(
    f"id|no|nr|num|n°|nº|#|key|code|line|level|name|index|zip|fips|ssn|seqn|plz|s.n|dat[eu]|stamp|fecha|{_THING}"
)


class Numbering:
    """The level that each column has kept over all the rows seen so far."""

    def __init__(self, width: int) -> None:
        self.levels = np.full(width, COUNTING)
        self._last: NDArray[Any] | None = None

    def add(self, values: NDArray[Any]) -> None:
        # Nearly every column is settled by its first rows, and is not looked at again.
        for part in (values[:16], values[16:]):
            if len(part):
                self._add(part)

    def _add(self, values: NDArray[Any]) -> None:
        if self._last is None:
            self.levels[(values[0] != 0) & (values[0] != 1)] = CONSECUTIVE
        live = np.flatnonzero(self.levels > FRACTIONAL)
        part = values if len(live) == len(self.levels) else values[:, live]
        self.levels[live[(np.floor(part) < part).any(axis=0)]] = FRACTIONAL
        live = np.flatnonzero(self.levels > WHOLE)
        part = values[:, live].astype(float)
        with np.errstate(invalid="ignore", over="ignore"):
            steps = np.diff(part if self._last is None else np.vstack([self._last[live], part]), axis=0)
        kept = np.where((steps == 1).all(axis=0), COUNTING, np.where((steps > 0).all(axis=0), RISING, WHOLE))
        self.levels[live] = np.minimum(self.levels[live], kept)
        self._last = values[-1].astype(float)


def numbering(values: NDArray[Any]) -> int:
    """The level of one whole column."""
    seen = Numbering(1)
    for start in range(0, len(values), 2**16):
        seen.add(values[start : start + 2**16, None])
    return int(seen.levels[0])


def identifiers(
    names: Sequence[str], numeric: Sequence[int], level: Callable[[int], int], n_rows: int, *, named: bool
) -> dict[int, str]:
    """The numeric columns that only tell rows apart, and what each one is. Both name and values must agree."""
    clues = [j for j in numeric if not names[j] or _CLUE.search(names[j].lower())]
    found = {j: role for j in clues if (role := _role(names[j], partial(level, j), n_rows))}
    # Whatever it is called, the first column is a row number if it counts the rows, and so is one without a heading.
    for j in {*numeric[:1], *numeric[-1:]}.difference(found):
        headless = j == 0 if not named else names[j] == f"x{j + 1}" and names[0] != "x1"
        suspect = n_rows >= _LONG // 2 if headless else n_rows >= _LONG and j == numeric[0]
        if suspect and level(j) == COUNTING and (headless or not _is_measurement(names[j], names)):
            found[j] = "a row number"
    return found


def _role(name: str, level: Callable[[], int], n_rows: int) -> str | None:
    words = _words(name)
    for pattern, least, fewest, role in _NAMED if name else ():
        if n_rows >= fewest and re.fullmatch(pattern, words) and level() >= least:
            return role
    return None if name else "row names"


def _is_measurement(name: str, names: Sequence[str]) -> bool:
    if name == "X":  # what R calls row numbers that it saved and read again
        return "Y" in names
    return name.endswith((")", "]")) or bool(
        re.fullmatch(_MEASUREMENT, _words(name))
    )  # a unit in brackets, or a quantity


def _words(name: str) -> str:
    """'PatientID' and 'patient_id' as 'patient id'."""
    return " ".join(re.findall(r"[^\W_]+°?|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:80]))).lower()
