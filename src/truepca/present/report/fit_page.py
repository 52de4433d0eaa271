"""What goes into the report of a fit."""

from collections.abc import Sequence
from typing import Any

from truepca.auditing.self_check import check_model
from truepca.model.model import Model
from truepca.present import audit_screen, setting
from truepca.present.geometry.coloring import choose_shapes
from truepca.present.plots.plot_options import PlotOptions
from truepca.present.report import main_findings
from truepca.present.report.explorer import explorer_data, named_rows
from truepca.present.report.fit_results import work_out_results
from truepca.present.report.methods import methods_paragraph
from truepca.present.report.offered_colors import offered_colorings
from truepca.present.report.omissions import Omissions
from truepca.present.report.page_figures import page_figures
from truepca.present.report.page_tables import page_tables
from truepca.present.report.reproduction import python_code


def fit_page(
    model: Model, color: Any, shape: Any, title: str | None, command: str | None, included: Sequence[object]
) -> dict[str, Any]:
    """Return the variables of the template fit.html."""
    colorings = offered_colorings(model, color)
    first_coloring = colorings[0] if colorings else None
    options = PlotOptions(color=first_coloring, shape=choose_shapes(model, shape))
    omitted_tables, omitted_figures = Omissions(), Omissions()
    results = work_out_results(model, included, omitted_tables)
    tables = page_tables(results)  # This refuses anything in `included` that is no result, before the slow drawing.
    places = named_rows(model, results.outliers)
    return {
        "title": title or setting.report_title(model),
        "setting": setting.facts(model),
        "headline": main_findings.headline(model),
        "findings": main_findings.sentences(results, first_coloring),
        "figures": page_figures(model, options, places, omitted_figures),
        "omitted_figures": omitted_figures.explained,
        "explorer": explorer_data(model, colorings, places) if model.rows else None,
        "n_rows": len(model.rows.used) if model.rows else 0,
        "coloring_names": [coloring.name for coloring in colorings],
        "tables": tables,
        "omitted_tables": omitted_tables.explained,
        "notices": [*model.notices, *results.overview.notices],
        "outcome": check_model(model),
        "audit": audit_screen,
        "methods": methods_paragraph(results),
        "command": command or python_code(model),
    }
