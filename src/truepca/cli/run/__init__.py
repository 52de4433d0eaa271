"""`truepca run`: check the outputs, fit, work out what was asked, write the files, and print one screen."""

from functools import wraps
from typing import Any

from truepca.cli.console import progress, show, tell
from truepca.cli.run.fitting import fitted
from truepca.cli.run.request import Request
from truepca.cli.run.results import Results
from truepca.present.terminal import render


@wraps(Request, updated=())  # Typer finds the options and the help in the class
def run(**arguments: Any) -> None:
    request = Request(**arguments)
    if request.outputs:
        from truepca.cli.run.outputs import check_outputs, write_outputs

        check_outputs(request)
    with progress("Working") as status, fitted(request, status) as fit:
        results = Results(fit, request, status)
        screen = results.json() if request.json else render(results.document())
        if request.outputs:
            write_outputs(results, status)
    if "-" in request.outputs:
        for notice in results.notices:
            tell(notice.message)
    else:
        show(screen)
    for path in request.outputs:
        if path != "-":
            tell(f"Wrote {path}.")
