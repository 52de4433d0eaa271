"""The templates, and a document's parts inside them. Everything is escaped unless it is Markup."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from truepca.base import count
from truepca.present import notebook
from truepca.present.document import Facts, Formula, Grid, Heading, Part
from truepca.version import __version__

CSS_CLASSES: dict[type, str] = {Grid: "scroll", Facts: "facts"}


def render(template: str, context: Mapping[str, Any]) -> str:
    """Return the page that a template makes of these variables."""
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    loader = PackageLoader("truepca.present.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"html": _html, "sections": _sections, "counted": count}
    environment.globals["version"] = __version__
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _html(parts: Iterable[Part]) -> Markup:
    """Return the parts as a notebook shows them, each in an element that the page's styles can address."""
    elements = []
    for part in parts:
        if isinstance(part, Formula):
            elements.append(f'<div class="scroll formula">{part.mathml}</div>')
        else:
            elements.append(f'<div class="{CSS_CLASSES.get(type(part), "part")}">{notebook.render([part])}</div>')
    return Markup("".join(elements))


def _sections(parts: Iterable[Part]) -> list[tuple[str, list[Part]]]:
    """Return each heading with the parts under it. Any parts before the first heading get an empty one."""
    sections: list[tuple[str, list[Part]]] = []
    for part in parts:
        if isinstance(part, Heading):
            sections.append((part.text, []))
        elif sections:
            sections[-1][1].append(part)
        else:
            sections.append(("", [part]))
    return sections
