"""Reports, which are single HTML files that work offline. Importing this package loads neither Jinja nor Matplotlib."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.base import InputError
from truepca.present.document import Part
from truepca.tables.writing import Place, atomic

if TYPE_CHECKING:
    from truepca.auditing.outcome import Outcome
    from truepca.model.model import Model
    from truepca.tutoring.questions import Question


def write_report(
    model: Model,
    path: Place,
    *,
    color: Any = None,
    shape: Any = None,
    palette: Any = None,
    title: str | None = None,
    command: str | None = None,
    results: Sequence[object] = (),
    inputs: Iterable[Place] = (),
) -> Path:
    """Write the report of a fit. `command` reproduces the fit, and `results` are further results of it to include."""
    from truepca.present.report.fit_page import fit_page

    if title is not None and not isinstance(title, str):
        raise InputError(f"title is {title!r}, but must be text.")
    inputs = [*inputs, *model.paths]
    return _write(path, inputs, "fit.html", lambda: fit_page(model, color, shape, palette, title, command, results))


def write_audit(
    outcome: Outcome,
    path: Place,
    *,
    steps: Sequence[Part] = (),
    command: str | None = None,
    inputs: Iterable[Place] = (),
) -> Path:
    """Write the report of an audit. `steps` is the document of the right working, if there is one."""
    from truepca.present import audit_screen

    context = {"title": "Audit of a PCA", "outcome": outcome, "audit": audit_screen, "steps": steps, "command": command}
    return _write(path, inputs, "audit.html", lambda: context)


def write_steps(
    parts: Sequence[Part], path: Place, *, command: str | None = None, inputs: Iterable[Place] = ()
) -> Path:
    """Write the report of a worked solution, in which each heading of its document starts a section."""
    context = {"title": "PCA, step by step", "parts": parts, "command": command}
    return _write(path, inputs, "steps.html", lambda: context)


def write_worksheet(questions: Sequence[Question], path: Place, *, command: str | None = None) -> Path:
    """Write practice problems, each with its solution folded away."""
    from truepca.present.steps.practice_layout import question_parts, solution_parts

    problems = [(question_parts(x, n), solution_parts(x, every_choice=True)) for n, x in enumerate(questions, 1)]
    context = {"title": "PCA practice", "problems": problems, "command": command}
    return _write(path, (), "worksheet.html", lambda: context)


def check_report(path: Place) -> None:
    """Refuse a path that is not that of a web page."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so {path} should end in .html. For a PDF, print it from a browser.")


def _write(path: Place, inputs: Iterable[Place], template: str, make_context: Callable[[], dict[str, Any]]) -> Path:
    """Write a page. Its contents are worked out only once the path has been accepted."""
    from truepca.present.report.templating import render

    with atomic(path, inputs=inputs) as temporary:
        check_report(path)
        # The name of a data file can hold bytes that are not text.
        temporary.write_text(render(template, make_context()), encoding="utf-8", errors="backslashreplace")
    return Path(path)
