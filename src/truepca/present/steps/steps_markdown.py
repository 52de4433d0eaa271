"""Write a worked solution as Markdown."""

import re
from collections.abc import Sequence

from truepca.present.plain_text import harmless
from truepca.present.steps.formulas import latex
from truepca.present.steps.step_layout import prefix, suffix, table_rows, titled_steps
from truepca.working.notation import Term
from truepca.working.solution import Working


def markdown(working: Working) -> str:
    """Return the steps with their mathematics in LaTeX, between dollar signs."""
    blocks = []
    for title, step in titled_steps(working):
        blocks.append(f"## {title}")
        if step.formula:
            blocks.append(f"$${latex(step.formula)}$$")
        if step.lines:
            items = (f"- {_escaped(prefix(line))}${latex(line.math)}${suffix(line)}" for line in step.lines)
            blocks.append("\n".join(items))
        if rows := table_rows(step):
            blocks.append(_table(step.columns, rows))
        blocks += map(_escaped, step.notes)
    return "\n\n".join(blocks) + "\n"


def _table(columns: Sequence[str], rows: Sequence[tuple[str, list[Term]]]) -> str:
    headings = ["", *map(_escaped, columns)]
    alignments = [":--", *["--:"] * len(columns)]
    body = [[_escaped(label), *(f"${latex(cell)}$" for cell in cells)] for label, cells in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in (headings, alignments, *body))


def _escaped(plain: str) -> str:
    """Return text in which no character has a meaning in Markdown or in a terminal."""
    return re.sub(r"[\\`*_\[\]<>|$&#~!@]", r"\\\g<0>", harmless(plain))
