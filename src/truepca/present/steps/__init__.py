"""A worked solution as a document, as Markdown with LaTeX, as notebook math and as JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from truepca.present import notebook
from truepca.present.document import Grid, Heading, Paragraph, Part, Verbatim
from truepca.present.steps.formulas import latex, mathml, text
from truepca.present.terminal import GUTTER, harmless, screen_width, shorten, wrap
from truepca.working.notation import Term, decimal, equation, number
from truepca.working.real import Real
from truepca.working.solution import Line, Step, Working

_WIDEST_CELL = 26  # what a table on 80 columns shows whole
_VERDICTS = {None: "", True: " ✓", False: " ✗ does not hold"}


@dataclass(frozen=True)
class Formula(Verbatim):
    """Lines of mathematics, which a page may typeset from the MathML."""

    mathml: str


def document(working: Working) -> list[Part]:
    parts: list[Part] = []
    for title, step in _titled(working):
        parts.append(Heading(title))
        if lines := _lines(step):
            wrapped = (part for line in lines for part in _wrapped(line))
            parts.append(Formula("\n".join(wrapped), "".join(map(_typeset, lines))))
        if _has_table(step):
            rows = [
                [label, *(text(_cell(entry)) for entry in row)]
                for label, row in zip(step.rows, step.result, strict=True)
            ]
            parts.append(Grid(["", *step.columns], rows))
        parts += map(Paragraph, step.notes)
    return parts


def html(working: Working) -> str:
    """For a notebook. Browsers typeset MathML by themselves, offline."""
    return "".join(part.mathml if isinstance(part, Formula) else notebook.render([part]) for part in document(working))


def markdown(working: Working) -> str:
    blocks = []
    for title, step in _titled(working):
        blocks.append(f"## {title}")
        blocks += [f"$${_latex(step.formula)}$$"] if step.formula else []
        if step.lines:
            items = (f"- {_escaped(_label(line))}${_latex(line.math)}${_VERDICTS[line.holds]}" for line in step.lines)
            blocks.append("\n".join(items))
        if _has_table(step):
            head = [["", *map(_escaped, step.columns)], [":--", *["--:"] * len(step.columns)]]
            body = (
                [_escaped(label), *(f"${_latex(_cell(entry))}$" for entry in row)]
                for label, row in zip(step.rows, step.result, strict=True)
            )
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (*head, *body)))
        blocks += map(_escaped, step.notes)
    return "\n\n".join(blocks) + "\n"


def fields(working: Working) -> dict[str, Any]:
    return {"steps": [_fields(step) for step in working.steps]}


def _fields(step: Step) -> dict[str, Any]:
    lines = [
        {"label": line.label, "text": text(line.math), "latex": _latex(line.math), "holds": line.holds}
        for line in step.lines
    ]
    exact = [[text(number(entry, 1000)) if entry.exact else None for entry in row] for row in step.result]
    return {
        **{"key": step.key, "title": step.title, "formula": text(step.formula), "lines": lines},
        **{"rows": step.rows, "columns": step.columns, "values": step.values, "notes": step.notes},
        "exact": exact if step.rows else [entry for row in exact for entry in row],
    }


def _titled(working: Working) -> Iterator[tuple[str, Step]]:
    return ((f"{i}. {step.title}", step) for i, step in enumerate(working.steps, 1))


def _lines(step: Step) -> list[Line]:
    return [Line("Formula", step.formula), *step.lines] if step.formula else list(step.lines)


def _has_table(step: Step) -> bool:
    """A single row is already in the lines, and so is a small matrix."""
    return len(step.rows) > 1 and len(step.columns) > (2 if step.key == "matrix" else step.key == "loadings")


def _label(line: Line) -> str:
    return f"{line.label}: " if line.label else ""


def _wrapped(line: Line) -> list[str]:
    whole = shorten(harmless(_label(line)), 60) + text(line.math) + _VERDICTS[line.holds]
    # Spaces inside a short expression are joined, so that a line breaks before a sign of equality where it can.
    width = screen_width() - 3 * len(GUTTER)
    name, *sides = re.split(r" (?=[=≈] )", whole)
    sides[:1] = [" ".join([name, *sides[:1]])]
    glued = " ".join(side.replace(" ", "\u00a0") if len(side) <= width else side for side in sides)
    return [(2 * GUTTER if i else "") + part.replace("\u00a0", " ") for i, part in enumerate(wrap(glued, width))]


def _typeset(line: Line) -> str:
    label = escape(harmless(_label(line))).replace("$", "<span>$</span>")
    return f'<p style="overflow:auto hidden;padding:2px 0">{label}{mathml(line.math)}{_VERDICTS[line.holds]}</p>'


def _cell(value: Real) -> Term:
    both = equation(number(value), decimal(value))
    return both if len(text(both)) <= _WIDEST_CELL else decimal(value)


def _latex(term: Term) -> str:
    return " ".join(latex(term).split())


def _escaped(plain: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&#~!@]", r"\\\g<0>", harmless(plain))
