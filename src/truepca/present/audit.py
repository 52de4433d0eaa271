"""An audit, and the explanation of a code, as documents."""

from collections.abc import Iterator
from math import isfinite
from textwrap import fill

from truepca.auditing.outcome import Corrected, Finding, Outcome
from truepca.auditing.rules import GROUPS
from truepca.auditing.trial import Mistake
from truepca.base import count, listing
from truepca.present.document import Facts, Grid, Heading, Items, Paragraph, Part, Verbatim, notices
from truepca.present.numbers import GAP, fixed

MOST_ROWS, MOST_COLUMNS = 15, 8  # of a table of corrected values; the result object and JSON have the rest
_STEPS = {"centered": "the centered rows", "sd": "the deviations", "standardized": "the standardized rows"}
_STEPS |= {
    "new_rows": "the prepared new rows",
    "new_scores": "the scores",
    "polynomial": "the characteristic polynomial",
}
_STATUS = {"passed": "passed", "failed": "FAILED", "unchecked": "not checked"}


def _number(value: float, decimals: int) -> str:
    return f"{value:.5g}" if isfinite(value) and (decimals > 12 or abs(value) >= 1e12) else fixed(value, decimals)


def _small(value: float | None) -> str:
    return GAP if value is None or value > 1e30 else f"{value:.2g}"


def evidence_rows(finding: Finding) -> list[list[str]]:
    """A header, then the claimed numbers beside the expected ones."""
    rows = [
        [e.piece, e.place, _number(e.claimed, e.decimals), _number(e.expected, e.decimals)] for e in finding.evidence
    ]
    return [["Piece", "Entry", "Claimed", "Expected"], *rows]


def corrected_rows(corrected: Corrected) -> list[list[str]]:
    """A header, then the first rows and columns of the right values."""
    rows = zip(corrected.rows[:MOST_ROWS], corrected.values[:, :MOST_COLUMNS], strict=False)
    body = [[name, *(_number(value, corrected.decimals) for value in row)] for name, row in rows]
    return [["", *corrected.columns[:MOST_COLUMNS]], *body]


def check_rows(outcome: Outcome) -> list[list[str]]:
    """A header, then the five checks."""
    rows = [[c.title, _STATUS[c.status], _small(c.residual), _small(c.tolerance), c.detail] for c in outcome.checks]
    return [["Check", "Result", "Residual", "Tolerance", "Detail"], *rows]


def document(outcome: Outcome) -> Iterator[Part]:
    yield Paragraph(outcome.summary)
    for finding in outcome.findings:
        yield from _finding(finding)
    if outcome.conventions:
        yield Heading(
            "Conventions, which are not mistakes" if outcome.findings else "How it differs from truepca's result"
        )
        yield Items(
            [c.message + (f" Typical of {listing(c.programs)}." if c.programs else "") for c in outcome.conventions]
        )
    header, *rows = check_rows(outcome)
    yield Heading("The five checks")
    yield Grid(header[:4], [row[:4] for row in rows], labels=2)
    yield Facts([(check.name, check.detail) for check in outcome.checks])
    if outcome.unchecked:
        yield Heading("Given, but not checked")
        yield Facts(list(outcome.unchecked.items()))
    for title, tables in (("Read", outcome.read), ("Not read", outcome.unread)):
        if tables:
            yield Heading(title)
            yield Items(tables)
    yield from notices(outcome.notices)


def _finding(finding: Finding) -> Iterator[Part]:
    yield Heading(f"[{finding.code}] {finding.title}")
    facts = [("Cause", finding.message), *(("", line) for line in finding.working)]
    facts += [("Or else", f"{listing(finding.alternatives)} would give the same numbers.")] * bool(finding.alternatives)
    facts += [("Spoils", listing(finding.pieces, 12))] * bool(finding.pieces)
    facts += (
        [("Step", f"The working first differs at {_STEPS.get(finding.step, f'the {finding.step}')}.")]
        if finding.step
        else []
    )
    yield Facts([*facts, ("Fix", finding.fix)])
    if finding.snippets:
        yield Verbatim(_code(finding.snippets))
    if finding.evidence:
        header, *rows = evidence_rows(finding)
        yield Grid(header, rows, labels=2)
    for corrected in finding.corrected:
        header, *rows = corrected_rows(corrected)
        more = zip(corrected.values.shape, (MOST_ROWS, MOST_COLUMNS), ("more row", "more column"), strict=True)
        left_out = listing(count(size - most, noun) for size, most, noun in more if size > most)
        yield Heading(f"Corrected {corrected.piece}")
        yield Grid(header, rows, f"… and {left_out}" if left_out else "")


def _code(snippets: dict[str, str]) -> str:
    return "\n".join(f"{language + ':':<8}{line}" for language, line in snippets.items())


def explanation(rule: Mistake) -> Iterator[Part]:
    yield Heading(f"[{rule.code}] {rule.title}")
    yield Paragraph(rule.cause)
    yield Paragraph(rule.explanation)
    yield Facts([("Fix", rule.fix)])
    if snippets := rule.snippets():
        yield Verbatim(_code(snippets))


def code_list() -> Iterator[Part]:
    for title, rules in GROUPS.items():
        yield Heading(title)
        yield Facts([(rule.code, rule.title) for rule in rules])


def codes_page() -> str:
    """The manual's page of codes, in Markdown."""
    blocks = [
        "# The audit's codes",
        "Every mistake that an [audit](audit.md) can name. The codes are stable; `truepca explain CODE` prints one. "
        "X is the table, m and s its means and deviations, Z the prepared table, M its matrix, and λ and V the "
        "eigenvalues and loadings. The code lines are for correlation PCA.",
        "This page is the output of `truepca explain --markdown`.",
    ]
    for title, rules in GROUPS.items():
        blocks.append(f"## {title}")
        for rule in rules:
            blocks += [f"### `{rule.code}`", f"**{rule.title}.** {rule.cause}", rule.explanation, f"Fix: {rule.fix}"]
            blocks += [f"```text\n{_code(snippets)}\n```"] if (snippets := rule.snippets()) else []
    return (
        "\n\n".join(block if block.startswith("```") else fill(block, 120, break_on_hyphens=False) for block in blocks)
        + "\n"
    )
