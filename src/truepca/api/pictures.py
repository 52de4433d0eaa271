"""A fit's figures and its report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from truepca.api.plots import Plots
from truepca.model.result import Model

if TYPE_CHECKING:
    from pathlib import Path

    from truepca.tables.writing import Place


class Picturing:
    model: Model

    @property
    def plot(self) -> Plots:
        """The figures: plot.scree(), plot.biplot() and others."""
        return Plots(self.model)

    def report(self, path: Place, *, color: Any = None, title: str | None = None, include: Any = ()) -> Path:
        """Write one HTML file that works offline: findings, figures, tables, self-audit and methods.

        `color` is a column's name, one value for each row, or a dict of such values by name. By default the reader
        is offered the table's columns of categories; False keeps them out of the file. `include` adds a result of
        this fit, such as its rotation or regression, or a list of them.
        """
        from truepca.present.report import write_report

        results = include if isinstance(include, list | tuple) else [include]
        return write_report(self.model, path, color=color, title=title, results=results)
