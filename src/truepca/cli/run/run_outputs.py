"""The files that `truepca run` writes. Each is checked before the work starts."""

import os

from truepca.analysis.rotation import model_with_rotation
from truepca.api.storage import save
from truepca.base import InputError, Notice
from truepca.cli.grouped_command import command_line
from truepca.cli.progress_bar import ProgressBar
from truepca.cli.run.run_options import RunOptions
from truepca.cli.run.run_results import RunResults
from truepca.cli.table_output import STANDARD_OUTPUT, check_table_destination, deliver_table
from truepca.present import score_batches
from truepca.present.plots import check_plot, write_plot
from truepca.present.report import check_report, write_report
from truepca.tables.writing import atomic, check_writable


def check_outputs(options: RunOptions) -> None:
    """Refuse any output that could not be written, or that would replace an input or another output."""
    if options.json and options.prints_a_table:
        raise InputError("JSON and a table cannot both go to standard output. Give a file's name in place of -.")
    for path in filter(None, [options.scores, options.predictions]):
        check_table_destination(path, options.inputs)
    for path in options.documents:
        if path == STANDARD_OUTPUT:
            raise InputError("Only scores and predictions can go to standard output. Give a file's name in place of -.")
        check_writable(path, inputs=options.inputs)
    for plot in options.plots:
        check_plot(plot.kind, plot.path)
    if options.report is not None:
        check_report(options.report)
    if options.workbook is not None:
        from truepca.present.workbook import check_workbook  # This loads the writers of Excel files.

        check_workbook(options.workbook)
    real_paths = [os.path.realpath(path) for path in options.outputs]
    for path, real_path in zip(options.outputs, real_paths, strict=True):
        if real_paths.count(real_path) > 1:
            raise InputError(f"Two results would both be written to {path}. Give each its own name.")


def write_outputs(results: RunResults, progress: ProgressBar) -> list[Notice]:
    """Write every output, and return the notices about the figures."""
    options, model = results.options, results.fit.model
    notices: list[Notice] = []
    # The figures come first, because --axes or --color may still be refused, and then nothing should be written.
    for kind, path in options.plots:
        progress.begin(f"Drawing {path}")
        notices += write_plot(
            model,
            kind,
            path,
            color=options.color,
            shape=options.shape,
            palette=options.palette,
            shade=options.shade,
            ellipses=options.ellipses,
            equal_scales=options.equal_scales,
            components=options.axes,
            rotation=results.rotation,
            inputs=options.inputs,
        )
    if options.report is not None:
        progress.begin(f"Writing {options.report}")
        topics = list(results.topics.values())
        only_color = {} if options.color is None else {options.color: options.color}
        write_report(
            model,
            options.report,
            color=only_color if options.no_other_colors else options.color,
            shape=options.shape,
            palette=options.palette,
            command=command_line(),
            results=topics,
            inputs=options.inputs,
        )
    if options.save is not None:
        progress.begin(f"Writing {options.save}")
        saved = model if results.rotation is None else model_with_rotation(results.rotation)
        save(saved, options.save, inputs=options.inputs)
    if options.workbook or options.markdown or options.latex:
        _write_paper_tables(results, progress)
    _write_tables(results, progress)
    return notices


def _write_paper_tables(results: RunResults, progress: ProgressBar) -> None:
    from truepca.present.paper_table import PaperTable
    from truepca.present.topic_tables import paper_tables
    from truepca.present.workbook import write_fit_workbook

    options, model, layout, k = results.options, results.fit.model, results.layout, results.n_components
    topics = [topic for topic in results.topics.values() if not isinstance(topic, PaperTable)]  # It is there anyway.
    if options.workbook is not None:
        progress.begin(f"Writing {options.workbook}")
        write_fit_workbook(model, options.workbook, layout, topics, n_components=k, inputs=options.inputs)
    for path, typeset in ((options.markdown, PaperTable.markdown), (options.latex, PaperTable.latex)):
        if path is not None:
            with atomic(path, inputs=options.inputs) as file:
                file.write_text("\n".join(map(typeset, paper_tables(model, layout, topics, k))), encoding="utf-8")


def _write_tables(results: RunResults, progress: ProgressBar) -> None:
    options, predictions, outliers = results.options, results.predictions, results.outliers
    if options.predictions is not None and predictions is not None:
        batch = score_batches.labeled(
            {predictions.target: predictions.values}, predictions.labels, predictions.label_name
        )
        deliver_table([batch], options.predictions, options.inputs, progress)
    if options.scores is not None:
        scores = score_batches.fitted_scores(results.fit.model, results.rotation, outliers)
        deliver_table(scores, options.scores, options.inputs, progress)
