"""Reports: single HTML files that work offline. Importing this package loads neither Jinja nor Matplotlib."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.base import InputError
from truepca.present.document import Part
from truepca.tables.writing import Place, atomic

if TYPE_CHECKING:
    from truepca.auditing.outcome import Outcome
    from truepca.model.result import Model


def write_report(
    model: Model,
    path: Place,
    *,
    color: Any = None,
    title: str | None = None,
    command: str | None = None,
    results: Sequence[Any] = (),
    inputs: Iterable[Place] = (),
) -> Path:
    """The report of a fit. `command` reproduces it, and `results` are those of its methods that it should add."""
    from truepca.present.report.fit import contents

    read = [*inputs, *(model.rows.table.paths if model.rows else ())]
    return _write(path, read, "fit.html", lambda: contents(model, color, command, results, title))


def write_audit(
    outcome: Outcome,
    path: Place,
    *,
    steps: Sequence[Part] = (),
    command: str | None = None,
    inputs: Iterable[Place] = (),
) -> Path:
    from truepca.present import audit

    context = {"title": "Audit of a PCA", "outcome": outcome, "audit": audit, "steps": steps, "command": command}
    return _write(path, inputs, "audit.html", lambda: context)


def write_steps(
    parts: Sequence[Part],
    path: Place,
    *,
    title: str = "PCA, step by step",
    command: str | None = None,
    inputs: Iterable[Place] = (),
) -> Path:
    """Each heading starts a section. A part that has `mathml` is shown as that."""
    return _write(path, inputs, "steps.html", lambda: {"title": title, "parts": parts, "command": command})


def check_report(path: Place) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so {path} should end in .html. For a PDF, print it from a browser.")


def _write(path: Place, inputs: Iterable[Place], template: str, context: Callable[[], dict[str, Any]]) -> Path:
    """The path is tried before the work is done."""
    from truepca.present.report.page import render

    with atomic(path, inputs=inputs) as temporary:
        check_report(path)
        # The name of a data file can hold bytes that are not text.
        temporary.write_text(render(template, **context()), encoding="utf-8", errors="backslashreplace")
    return Path(path)
