"""`truepca steps` works a small PCA exactly."""

import click

from truepca.api import steps as api
from truepca.claims import file_name
from truepca.cli.console import show, tell
from truepca.cli.grouped_command import GroupedCommand, command_line
from truepca.cli.option_groups import OptionGroup, SingleOption, Switch
from truepca.cli.shared_options import COLUMNS, EXCLUDE, JSON, READING, stated_scale
from truepca.present.json_output import dumps
from truepca.tables import ReadOptions

PIECES = OptionGroup(
    "What is given (each X is a file, or typed as in '9 3; 3 4' or '1/√5, 2/√5')",
    [
        SingleOption("--matrix", "X", "A covariance or correlation matrix, or one triangle."),
        SingleOption("--eigenvalues", "X", "The components' variances."),
        SingleOption("--loadings", "X", "Eigenvectors, one column per component."),
        SingleOption("--centered", "X", "Rows already centered, and scaled if need be."),
        SingleOption("--new-data", "X", "Raw rows to score."),
        SingleOption("--mean", "X", "The variables' means."),
        SingleOption("--sd", "X", "The variables' standard deviations."),
        SingleOption("--scores", "X", "Scores to turn back into rows."),
    ],
    gather_as="pieces",
)
ANALYSIS = OptionGroup(
    "The analysis",
    [
        Switch("--correlation", "Standardize: the default for a table. Converts a matrix S to R."),
        Switch("--covariance", "Do not standardize.", excludes=["--correlation"]),
        COLUMNS,
        EXCLUDE,
    ],
)
OUTPUT = OptionGroup(
    "Output",
    [
        SingleOption("--up-to", "STEP", "Stop after this step, such as matrix or eigenvalues."),
        Switch("--markdown", "Print Markdown with LaTeX instead of text.", excludes=["--json"]),
        JSON,
        SingleOption("--report", "OUT.html", "Also write the working as one HTML file."),
    ],
)


@click.command(
    cls=GroupedCommand,
    groups=[PIECES, ANALYSIS, OUTPUT, READING],
    examples=['"11 1; 12 3; 13 5" --covariance', '--matrix "9 3; 3 4" --up-to eigenvalues'],
)
@click.argument("file", required=False)
def steps(
    file: str | None,
    pieces: dict[str, str | None],
    correlation: bool,
    covariance: bool,
    columns: list[str] | None,
    exclude: list[str] | None,
    up_to: str | None,
    markdown: bool,
    json: bool,
    report: str | None,
    read_options: ReadOptions,
) -> None:
    """Work a small PCA exactly, step by step, from whatever is given.

    FILE is a table of at most 8 variables and 50 rows. It can be typed, with semicolons between the rows.
    """
    scale = stated_scale(correlation=correlation, covariance=covariance)
    result = api.steps(file, scale=scale, columns=columns, exclude=exclude, options=read_options, **pieces)
    if up_to is not None:
        result = result.up_to(up_to)
    # This loads SymPy, which is slow, so it waits until the input has been accepted.
    from truepca.present.steps import document, fields

    if report is not None:
        from truepca.present.report import write_steps

        inputs = [name for source in (file, *pieces.values()) if (name := file_name(source))]
        tell(f"Wrote {write_steps(document(result.working), report, command=command_line(), inputs=inputs)}.")
    if json:
        show(dumps(fields(result.working)))
    elif markdown:
        show(result.markdown().rstrip())
    else:
        show(str(result))
