"""A fit's tables as one Excel workbook, with the methods paragraph of its report."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from truepca import advice
from truepca.analysis.full_spectrum import analyzed_matrix
from truepca.analysis.loading_layout import LoadingLayout
from truepca.analysis.rotation import Rotation
from truepca.analysis.stability import Stability
from truepca.base import InputError, UnavailableError
from truepca.model.model import Model
from truepca.present import setting
from truepca.present.paper_table import Numbers, NumberStyle, PaperTable, number_columns
from truepca.present.plain_text import harmless
from truepca.present.report.fit_results import work_out_results
from truepca.present.report.methods import methods_paragraph
from truepca.present.report.omissions import Omissions
from truepca.present.result_tables import result_table
from truepca.present.results import document
from truepca.present.topic_tables import paper_tables, reported_components
from truepca.tables.writing import Place, atomic
from truepca.tables.writing.excel import FormattedNumber, TableSheet, write_sheets

# Writing a cell takes about 10 microseconds, so a larger table would take several seconds and make a slow workbook.
MOST_CELLS = 250_000
OF_VARIABLES = ("loadings", "scaled_loadings", "correlations", "contributions", "cos2")
OF_MIXED_DATA = ("eta2", "category_scores", "v_tests")


def check_workbook(path: Place) -> None:
    """Refuse a path that is not that of a workbook."""
    if Path(path).suffix.lower() != ".xlsx":
        raise InputError(f"A workbook is an Excel file, so {path} should end in .xlsx.")


def write_fit_workbook(
    model: Model,
    path: Place,
    layout: LoadingLayout,
    included: Sequence[object] = (),
    *,
    n_components: int | None = None,
    inputs: Iterable[Place] = (),
) -> Path:
    """Write the workbook. `n_components` is the number that the user chose, if any."""
    with atomic(path, inputs=[*inputs, *model.paths]) as temporary:
        check_workbook(path)
        for result in included:
            document(result)  # This refuses anything that is no result.
        omissions = Omissions()
        results = work_out_results(model, included, omissions)
        intervals = None
        if results.unless_included(results.stability):
            intervals = omissions.attempt("Intervals", lambda: _if_short(results.stability))
        topics = [*included, *results.unless_included(results.retention, results.adequacy, intervals, results.outliers)]
        k = reported_components(model, included, n_components)
        tables = paper_tables(model, layout, topics, k)
        tables += _reference_tables(model, k, omissions)
        tables += [result_table(rotation, "score_weights") for rotation in results.rotations]
        tables += omissions.attempt("Scores", lambda: _score_tables(model, results.rotations, k)) or []
        texts = [("Analysis", setting.report_title(model)), *setting.facts(model).pairs]
        texts.append(("Methods", methods_paragraph(results)))
        texts += [("Notice", notice.message) for notice in (*model.notices, *results.overview.notices)]
        texts += [("Left out", f"{what}: {reason}") for what, reason in omissions.explained]
        sheets = [_sheet(table, layout.decimals) for table in tables]
        write_sheets(temporary, [(heading, harmless(text)) for heading, text in texts], sheets)
    return Path(path)


def _if_short(intervals: Stability | None) -> Stability | None:
    """Return the intervals, or decline if their table, with a row of four cells for each loading, is too long."""
    if intervals is not None and 4 * intervals.loadings.size > MOST_CELLS:
        request = advice.either(python="include=fit.stability()", command_line="--stability")
        raise UnavailableError(f"Their table is very long for so many variables. Ask for it with {request}.")
    return intervals


def _reference_tables(model: Model, k: int, omissions: Omissions) -> Iterator[PaperTable]:
    """Yield the unsorted and unblanked tables of the variables: with every component, or with k if that is too much."""
    p = len(model.variables)
    for name in OF_VARIABLES + OF_MIXED_DATA if model.nominal else OF_VARIABLES:
        table = result_table(model, name)
        if name in OF_VARIABLES[1:] and p * k > MOST_CELLS / len(OF_VARIABLES):  # These follow from the loadings.
            instead = advice.either(python="table()", command_line="--tables --json")
            omissions.add(table.title, f"There are too many variables for this workbook. Use {instead}.")
        else:
            yield table if len(OF_VARIABLES) * model.loadings.size <= MOST_CELLS else _leading(table, k)
    with suppress(UnavailableError):
        mean, sd = result_table(model, "mean"), result_table(model, "sd")
        yield replace(mean, title="Means and deviations", columns={**mean.columns, **sd.columns})
    if p * p <= MOST_CELLS and (matrix := analyzed_matrix(model)) is not None:
        title = "Correlation matrix" if model.preparation.standardizes else "Covariance matrix"
        yield PaperTable(title, "", model.variables, number_columns(model.variables, matrix))


def _score_tables(model: Model, rotations: Sequence[Rotation], k: int) -> list[PaperTable]:
    if model.rows is not None and model.rows.moments.count * k > MOST_CELLS:
        instead = advice.either(python="table('scores')", command_line="--scores")
        raise UnavailableError(f"There are too many rows for this workbook. Use {instead}.")
    return [_leading(result_table(model, "scores"), k), *(result_table(rotation, "scores") for rotation in rotations)]


def _leading(table: PaperTable, k: int) -> PaperTable:
    """Return a table with only its first k components."""
    note = f"The first {k:,} of {len(table.columns):,} components." if k < len(table.columns) else ""
    return replace(table, columns=dict(list(table.columns.items())[:k]), note=note)


def _sheet(table: PaperTable, decimals: int) -> TableSheet:
    def cells(numbers: Numbers) -> list[FormattedNumber]:
        code = _format_code(numbers, decimals)
        return [FormattedNumber(value, code) for value in numbers.values.tolist()]

    rows = [*zip(*map(cells, table.columns.values()), strict=True), *map(cells, table.totals.values())]
    header, labels = list(map(harmless, table.header)), list(map(harmless, table.row_titles))
    return TableSheet(table.title, harmless(table.note), header, labels, rows, len(table.totals))


def _format_code(numbers: Numbers, decimals: int) -> str:
    """Return Excel's code for the style. Numbers too small for fixed decimals get an exponent."""
    fraction = f"{0:.{decimals}f}"
    match numbers.style:
        case NumberStyle.PERCENT:
            return "0.0%"
        case NumberStyle.WHOLE:
            return "#,##0"
        case NumberStyle.SIGNIFICANT if (np.abs(numbers.values[numbers.values != 0]) < 10.0 ** (1 - decimals)).any():
            return f"{fraction}E+00"
        case _:
            return f"#,##{fraction}"
