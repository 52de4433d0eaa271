"""`truepca audit` checks a PCA that was made elsewhere."""

from typing import TYPE_CHECKING, Any

import click

from truepca.api import audit as api
from truepca.base import InputError, UnavailableError
from truepca.claims import file_name
from truepca.cli.console import show, tell
from truepca.cli.exit_status import STATUS_OF_VERDICT, ExitStatus
from truepca.cli.grouped_command import GroupedCommand, command_line
from truepca.cli.option_groups import OptionGroup, RepeatableOption, SingleOption, Switch
from truepca.cli.shared_options import COLUMNS, EXCLUDE, JSON, READING, stated_scale
from truepca.present.json_output import dumps, plain
from truepca.tables import ReadOptions

if TYPE_CHECKING:
    from truepca.api.steps import Steps

PIECES = OptionGroup(
    "The result to check (each X is a file, or typed as in '9 3; 3 4')",
    [
        SingleOption("--printout", "X", "A program's printed output, with any of the following."),
        SingleOption("--mean", "X", "The columns' means."),
        SingleOption("--sd", "X", "The columns' standard deviations."),
        SingleOption("--standardized", "X", "The centered, or centered and scaled, table."),
        SingleOption("--matrix", "X", "The covariance or correlation matrix."),
        SingleOption("--eigenvalues", "X", "The components' variances."),
        SingleOption("--sdev", "X", "The components' standard deviations."),
        SingleOption("--proportion", "X", "The shares of the variance, as fractions or percentages."),
        SingleOption("--cumulative", "X", "The running totals of those shares."),
        SingleOption("--loadings", "X", "The eigenvectors, at unit length or scaled."),
        SingleOption("--scores", "X", "The scores of the data, or of the rows given below."),
        SingleOption("--new-data", "X", "Raw rows that the scores belong to."),
        SingleOption("--centered", "X", "Prepared rows that the scores belong to."),
    ],
    gather_as="pieces",
)
INTENDED_ANALYSIS = OptionGroup(
    "The analysis that was meant",
    [
        Switch("--correlation", "Correlation PCA.", excludes=["--covariance"]),
        Switch("--covariance", "Covariance PCA. With neither, both are accepted."),
        Switch("--pareto", "Pareto scaling.", excludes=["--correlation", "--covariance"]),
        SingleOption("--n", "N", "The number of rows, when the data is not given.", type=int),
        SingleOption("--total", "X", "The total variance, when only some of the eigenvalues are given."),
    ],
)
OF_TABLE = OptionGroup(
    "What was meant to be done with FILE",
    [
        COLUMNS,
        EXCLUDE,
        SingleOption("--weights", "COLUMN", "Weight the rows by this column."),
        SingleOption("--frequencies", "COLUMN", "Count each row this many times.", excludes=["--weights"]),
        RepeatableOption("--prepare", "STEP", "Change the values first, as in truepca run. May be repeated."),
        Switch("--transpose", "Take its columns as the observations."),
    ],
    gather_as="of_table",
)
OUTPUT = OptionGroup(
    "Output",
    [
        JSON,
        Switch("--steps", "In a small problem, show the right working up to the first step that differs."),
        SingleOption("--report", "OUT.html", "Also write the audit as one HTML file."),
    ],
)


@click.command(
    cls=GroupedCommand,
    groups=[PIECES, INTENDED_ANALYSIS, OF_TABLE, OUTPUT, READING],
    examples=["data.csv --printout output.txt", '--matrix "9 3; 3 4" --loadings "0.906, 0.424"'],
)
@click.argument("file", required=False)
def audit(
    file: str | None,
    pieces: dict[str, str | None],
    correlation: bool,
    covariance: bool,
    pareto: bool,
    of_table: dict[str, Any],
    n: int | None,
    total: str | None,
    json: bool,
    steps: bool,
    report: str | None,
    read_options: ReadOptions,
) -> ExitStatus:
    """Check a PCA that was made elsewhere, and name its mistakes.

    FILE is the data that was analyzed, if you have it. The exit status is 0 for a correct result, 1 for a wrong one,
    and 2 when it could not be checked.
    """
    if not any(pieces.values()):
        raise InputError("There is no result to check. Give some of it, such as --loadings FILE or --printout FILE.")
    if report is not None:
        from truepca.present.report import check_report

        check_report(report)
    scale: Any = "pareto" if pareto else stated_scale(correlation=correlation, covariance=covariance)
    given: dict[str, Any] = of_table | pieces
    result = api.audit(file, scale=scale, n=n, total=total, options=read_options, **given)
    working = _right_working(result) if steps else None
    if report is not None:
        from truepca.present.report import write_audit

        inputs = [name for source in (file, *pieces.values()) if (name := file_name(source))]
        parts = list(working._document()) if working else []
        tell(f"Wrote {write_audit(result, report, steps=parts, command=command_line(), inputs=inputs)}.")
    show(_as_json(result, working) if json else _as_text(result, working))
    return STATUS_OF_VERDICT[result.verdict]


def _right_working(result: api.Audit) -> "Steps | None":
    """Return the worked solution, or None if the problem cannot be worked by hand. The verdict stands either way."""
    try:
        return result.steps()
    except UnavailableError as error:
        tell(f"No steps: {error}")
        return None


def _as_text(result: api.Audit, working: "Steps | None") -> str:
    if working is None:
        return str(result)
    return f"{result}\n\nThe right working\n\n{working}"


def _as_json(result: api.Audit, working: "Steps | None") -> str:
    if working is None:
        return dumps(result)
    from truepca.present.steps import fields

    return dumps(plain(result) | fields(working.working))
