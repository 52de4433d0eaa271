"""The templates, and a document's parts inside them. Everything is escaped unless it is Markup."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from truepca import __version__
from truepca.present import notebook
from truepca.present.document import Facts, Grid, Heading, Part

CLASSES: dict[type, str] = {Grid: "scroll", Facts: "facts"}


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    loader = PackageLoader("truepca.present.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"part": _part, "sections": _sections}
    environment.globals["version"] = __version__
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _part(part: Part) -> Markup:
    if mathml := getattr(part, "mathml", ""):
        return Markup(f'<div class="scroll formula">{mathml}</div>')
    return Markup(f'<div class="{CLASSES.get(type(part), "part")}">{notebook.render([part])}</div>')


def _sections(parts: Iterable[Part]) -> list[tuple[str, list[Part]]]:
    """Each heading with the parts under it. Those before the first have an empty one."""
    found: list[tuple[str, list[Part]]] = []
    for part in parts:
        if isinstance(part, Heading):
            found.append((part.text, []))
        elif found:
            found[-1][1].append(part)
        else:
            found.append(("", [part]))
    return found
