"""`truepca run`: check the outputs, fit, work out what was asked, write the files, and print one screen."""

from functools import wraps
from typing import Any

from truepca.base import listing
from truepca.cli.console import progress, show, tell
from truepca.cli.run.fitting import fitted
from truepca.cli.run.request import Request
from truepca.cli.run.results import Results
from truepca.present.terminal import render


@wraps(Request, updated=())  # the options and the help are those of the class
def run(**arguments: Any) -> None:
    request = Request(**arguments)
    if request.outputs:
        from truepca.cli.run.outputs import check_outputs, write_outputs

        check_outputs(request)
    with progress("Working") as status, fitted(request, status) as fit:
        results = Results(fit, request, status)
        screen = results.json() if request.json else render(results.document())
        remarks = write_outputs(results, status) if request.outputs else []
    if "-" in request.outputs:
        remarks += results.notices  # the table has taken the place of the screen
    else:
        show(screen)
    for message in dict.fromkeys(notice.message for notice in remarks):
        tell(message)
    if files := [path for path in request.outputs if path != "-"]:
        tell(f"Wrote {listing(files)}.")
