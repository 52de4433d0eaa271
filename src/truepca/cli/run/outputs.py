"""The files that `truepca run` writes. Each is checked before the work starts."""

import os

from truepca.api.storage import save
from truepca.base import InputError, Notice
from truepca.cli.console import Status
from truepca.cli.run.request import Request
from truepca.cli.run.results import Results
from truepca.cli.tables import check_destination, deliver
from truepca.model.result import Limits
from truepca.present import batches
from truepca.present.plots import check_plot, write_plot
from truepca.present.report import check_report, write_report
from truepca.tables.writing import check_writable


def check_outputs(request: Request) -> None:
    for path in filter(None, [request.scores, request.predictions]):
        check_destination(path, request.inputs)
    for path in filter(None, [request.save, request.report, *(path for _, path in request.plots)]):
        if path == "-":
            raise InputError("Only a table can go to standard output. Give a file's name in place of -.")
        check_writable(path, inputs=request.inputs)
    for kind, path in request.plots:
        check_plot(kind, path)
    if request.report:
        check_report(request.report)
    places = [os.path.realpath(path) for path in request.outputs]
    for path, place in zip(request.outputs, places, strict=True):
        if places.count(place) > 1:
            raise InputError(f"Two results would both be written to {path}. Give each its own name.")


def write_outputs(results: Results, status: Status) -> list[Notice]:
    """Returns the pictures' notices. They are drawn first, since --axes or --color may still be refused there."""
    notices: list[Notice] = []
    request, model = results.request, results.fit.model
    for kind, path in request.plots:
        status.begin(f"Drawing {path}")
        notices += write_plot(model, kind, path, color=request.color, components=request.pair, inputs=request.inputs)
    if request.report:
        status.begin(f"Writing {request.report}")
        topics = [found for name, found in results.topics.items() if name != "predictions"]
        write_report(
            model, request.report, color=request.color, command=request.command, results=topics, inputs=request.inputs
        )
    if request.save:
        status.begin(f"Writing {request.save}")
        save(model, request.save, inputs=request.inputs)
    _write_tables(results, status)
    return notices


def _write_tables(results: Results, status: Status) -> None:
    request, topics = results.request, results.topics
    if request.predictions:
        found = topics["predictions"]
        batch = batches.labeled({found.target: found.values}, found.labels, found.label_name)
        deliver([batch], request.predictions, request.inputs, status)
    if request.scores:
        found = topics.get("outliers")
        limits = found and Limits(found.n_components, found.t2_limit, found.q_limit)
        deliver(
            batches.fitted_scores(results.fit.model, topics.get("rotation"), limits),
            request.scores,
            request.inputs,
            status,
        )
