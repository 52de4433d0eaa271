"""The function behind `truepca run`."""

from typing import Any

import click

from truepca.base import InputError, listing
from truepca.cli.console import show, tell
from truepca.cli.grouped_command import GroupedCommand, was_given
from truepca.cli.progress_bar import ProgressBar
from truepca.cli.run.run_fit import fitted
from truepca.cli.run.run_flags import GROUPS, OPTIONS_THAT_NEED_ROWS
from truepca.cli.run.run_options import RunOptions
from truepca.cli.run.run_results import RunResults
from truepca.cli.table_output import STANDARD_OUTPUT
from truepca.present.terminal import render


@click.command(
    cls=GroupedCommand,
    groups=GROUPS,
    examples=["data.csv", "data.csv -k 2 --scores scores.csv --report report.html", '--matrix "9 3; 3 4" --n 30'],
)
@click.argument("files", metavar="[FILE]...", nargs=-1)
def run(**values: Any) -> None:
    """Analyze a table, or a covariance or correlation matrix, and explain the result.

    FILE is a table, several with the same columns, or - for standard input.
    """
    options = RunOptions(**values)
    _check_source(options)
    if options.outputs:
        # A run that writes no file need not load the writers.
        from truepca.cli.run.run_outputs import check_outputs, write_outputs

        check_outputs(options)
    with ProgressBar("Working") as progress, fitted(options, progress) as fit:
        results = RunResults(fit, options, progress)
        screen = results.json() if options.json else render(results.document())
        notices = write_outputs(results, progress) if options.outputs else []
    notices += results.prediction_notices
    if options.prints_a_table:
        notices += results.notices  # They would otherwise be lost with the screen.
    else:
        show(screen)
    for message in dict.fromkeys(notice.message for notice in notices):
        tell(message)
    if written := [path for path in options.outputs if path != STANDARD_OUTPUT]:
        tell(f"Wrote {listing(written)}.")


def _check_source(options: RunOptions) -> None:
    """Refuse anything but a table alone, or a matrix with only the options that need no rows."""
    if options.matrix is None:
        if not options.files:
            raise InputError('Give a table, as in: truepca run data.csv, or a matrix, as in: --matrix "9 3; 3 4".')
    elif options.files:
        raise InputError(
            f"Give a table ({options.files[0]}) or --matrix, not both. A typed matrix goes in quotes. "
            "To check a matrix against its data, use truepca audit."
        )
    elif flags := [option.flag for option in OPTIONS_THAT_NEED_ROWS if was_given(option)]:
        raise InputError(f"{listing(flags)} can be used only with a table of rows, not with --matrix.")
