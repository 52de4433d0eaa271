"""`truepca explain` describes the mistakes that an audit can name."""

import click

from truepca.auditing.catalog import MISTAKES
from truepca.base import InputError
from truepca.cli.console import show
from truepca.cli.grouped_command import GroupedCommand, suggestion
from truepca.cli.option_groups import OptionGroup, Switch
from truepca.present.audit_codes import code_list, codes_page, explanation
from truepca.present.terminal import render


@click.command(
    cls=GroupedCommand,
    groups=[OptionGroup("Output", [Switch("--markdown", "Describe every code, as a page of Markdown.")])],
    examples=["not-centered"],
)
@click.argument("code", required=False)
def explain(code: str | None, markdown: bool) -> None:
    """Describe a mistake that an audit can name, and how to fix it.

    CODE is the name that the audit printed in brackets. Without it, all the codes are listed.
    """
    if markdown and code is not None:
        raise InputError("--markdown describes every code. Leave out the code, or the option.")
    if markdown:
        show(codes_page().rstrip())
    elif code is None:
        show(render(code_list()))
    else:
        show(render(explanation(MISTAKES[_known_code(code)])))


def _known_code(typed: str) -> str:
    """Return the code that was meant, whether it was typed in brackets, in capitals or with underscores."""
    code = typed.strip("[]").lower().replace("_", "-")
    if code not in MISTAKES:
        raise InputError(
            f"There is no code {typed!r}.{suggestion(code, MISTAKES)} To list them all, run: truepca explain"
        )
    return code
