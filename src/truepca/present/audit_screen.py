"""An audit's outcome as a document."""

from math import isfinite

from truepca.auditing.outcome import Corrected, Finding, Outcome
from truepca.base import count, listing
from truepca.present.audit_codes import snippet_lines
from truepca.present.document import Facts, Grid, Heading, Items, Paragraph, Part, Verbatim, notices
from truepca.present.number_formats import DASH, fixed

MOST_ROWS, MOST_COLUMNS = 15, 8  # These fit a screen. The result object and the JSON have all the corrected values.
MOST_FIXED_DIGITS = 12  # A number with more digits than this on either side of its point is given an exponent.
UNBOUNDED = 1e30  # A larger residual or tolerance only stands for an entry of which nothing is known.
MOST_PIECES = 12  # This is enough to list every piece.

# These steps of a worked solution are not named by their keys.
_STEP_NAMES = {
    "centered": "centered rows",
    "sd": "deviations",
    "standardized": "standardized rows",
    "polynomial": "characteristic polynomial",
    "new_rows": "prepared new rows",
    "new_scores": "scores",
}
_STATUS = {"passed": "passed", "failed": "FAILED", "unchecked": "not checked"}


def document(outcome: Outcome) -> list[Part]:
    """Return the whole screen of an audit."""
    parts: list[Part] = [Paragraph(outcome.summary)]
    for finding in outcome.findings:
        parts += [Heading(f"[{finding.code}] {finding.title}"), *finding_parts(finding), *corrected_parts(finding)]
    header, *rows = (row[:-1] for row in check_rows(outcome))  # The details are too long for a column.
    return [
        *parts,
        *convention_parts(outcome),
        Heading("The five checks"),
        Grid(header, rows, labels=2),
        Facts([(check.name, check.detail) for check in outcome.checks]),
        *closing_parts(outcome),
    ]


def finding_parts(finding: Finding) -> list[Part]:
    """Return a finding's cause and fix, the fix as code, and the evidence."""
    facts = [("Cause", finding.message), *(("", sentence) for sentence in finding.working)]
    if finding.alternatives:
        facts.append(("Or else", f"{listing(finding.alternatives)} would give the same numbers."))
    if finding.pieces:
        facts.append(("Spoils", listing(finding.pieces, MOST_PIECES)))
    if finding.step:
        facts.append(("Step", f"The working first differs at the {_STEP_NAMES.get(finding.step, finding.step)}."))
    parts: list[Part] = [Facts([*facts, ("Fix", finding.fix)])]
    if finding.snippets:
        parts.append(Verbatim(snippet_lines(finding.snippets)))
    if finding.evidence:
        rows = [
            [entry.piece, entry.place, _number(entry.claimed, entry.decimals), _number(entry.expected, entry.decimals)]
            for entry in finding.evidence
        ]
        parts.append(Grid(["Piece", "Entry", "Claimed", "Expected"], rows, labels=2))
    return parts


def corrected_parts(finding: Finding) -> list[Part]:
    """Return a heading and a table for each piece that a finding corrects."""
    parts: list[Part] = []
    for corrected in finding.corrected:
        parts += [Heading(f"Corrected {corrected.piece}"), _corrected_grid(corrected)]
    return parts


def convention_parts(outcome: Outcome) -> list[Part]:
    """Return the conventions under a heading, or nothing when there are none."""
    if not outcome.conventions:
        return []
    heading = "Conventions, which are not mistakes" if outcome.findings else "How it differs from truepca's result"
    items = [
        f"{convention.message} Typical of {listing(convention.programs)}."
        if convention.programs
        else convention.message
        for convention in outcome.conventions
    ]
    return [Heading(heading), Items(items)]


def check_rows(outcome: Outcome) -> list[list[str]]:
    """Return a header, and then a row for each of the five checks."""
    rows = [
        [check.title, _STATUS[check.status], _residual(check.residual), _residual(check.tolerance), check.detail]
        for check in outcome.checks
    ]
    return [["Check", "Result", "Residual", "Tolerance", "Detail"], *rows]


def closing_parts(outcome: Outcome) -> list[Part]:
    """Return what follows the five checks: the unchecked pieces, what was and was not read, and the notices."""
    parts: list[Part] = []
    if outcome.unchecked:
        parts += [Heading("Given, but not checked"), Facts(list(outcome.unchecked.items()))]
    if outcome.read:
        parts += [Heading("Read"), Items(outcome.read)]
    if outcome.unread:
        parts += [Heading("Not read"), Items(outcome.unread)]
    return [*parts, *notices(outcome.notices)]


def _corrected_grid(corrected: Corrected) -> Grid:
    """Return the first rows and columns of the right values, with a note on the rest."""
    shown = zip(corrected.rows, corrected.values[:MOST_ROWS, :MOST_COLUMNS], strict=False)
    body = [[name, *(_number(value, corrected.decimals) for value in row)] for name, row in shown]
    n_rows, n_columns = corrected.values.shape
    left_out = []
    if n_rows > MOST_ROWS:
        left_out.append(count(n_rows - MOST_ROWS, "more row"))
    if n_columns > MOST_COLUMNS:
        left_out.append(count(n_columns - MOST_COLUMNS, "more column"))
    return Grid(["", *corrected.columns[:MOST_COLUMNS]], body, f"… and {listing(left_out)}" if left_out else "")


def _number(value: float, decimals: int) -> str:
    too_long = decimals > MOST_FIXED_DIGITS or abs(value) >= 10**MOST_FIXED_DIGITS
    return f"{value:.5g}" if too_long and isfinite(value) else fixed(value, decimals)


def _residual(value: float | None) -> str:
    return DASH if value is None or value > UNBOUNDED else f"{value:.2g}"
