"""The explanations of the audit's codes, for the terminal and for the manual."""

from textwrap import fill

from truepca.auditing.catalog import MISTAKES_BY_HEADING
from truepca.auditing.engine.rule import Mistake
from truepca.present.document import Facts, Heading, Paragraph, Part, Verbatim

PAGE_WIDTH = 120  # This is the width of the manual's other pages.


def explanation(mistake: Mistake) -> list[Part]:
    """Return the screen that explains one code."""
    parts: list[Part] = [
        Heading(f"[{mistake.code}] {mistake.title}"),
        Paragraph(mistake.cause),
        Paragraph(mistake.explanation),
        Facts([("Fix", mistake.fix)]),
    ]
    if snippets := mistake.snippets():
        parts.append(Verbatim(snippet_lines(snippets)))
    return parts


def code_list() -> list[Part]:
    """Return the screen that lists every code with its title."""
    parts: list[Part] = []
    for heading, mistakes in MISTAKES_BY_HEADING.items():
        parts += [Heading(heading), Facts([(mistake.code, mistake.title) for mistake in mistakes])]
    return parts


def codes_page() -> str:
    """Return the manual's page of codes, in Markdown."""
    blocks = _wrapped(
        "# The audit's codes",
        "Every mistake that an [audit](audit.md) can name. The codes are stable; `truepca explain CODE` prints one. "
        "X is the table, m and s its means and deviations, Z the prepared table, M its matrix, and λ and V the "
        "eigenvalues and loadings. The code lines are for correlation PCA.",
        "This page is the output of `truepca explain --markdown`.",
    )
    for heading, mistakes in MISTAKES_BY_HEADING.items():
        blocks.append(f"## {heading}")
        for mistake in mistakes:
            blocks.append(f"### `{mistake.code}`")
            blocks += _wrapped(f"**{mistake.title}.** {mistake.cause}", mistake.explanation, f"Fix: {mistake.fix}")
            if snippets := mistake.snippets():
                blocks.append(f"```text\n{snippet_lines(snippets)}\n```")
    return "\n\n".join(blocks) + "\n"


def snippet_lines(snippets: dict[str, str]) -> str:
    """Return the lines of code, each after the name of its language."""
    return "\n".join(f"{language + ':':<8}{line}" for language, line in snippets.items())


def _wrapped(*paragraphs: str) -> list[str]:
    return [fill(paragraph, PAGE_WIDTH, break_on_hyphens=False) for paragraph in paragraphs]
