"""`truepca audit` and `truepca explain`."""

from typing import TYPE_CHECKING, Annotated

from truepca.api import audit as api
from truepca.auditing.rules import RULES
from truepca.base import InputError
from truepca.claims.printed.matrix import file_name
from truepca.cli import options
from truepca.cli.console import show, tell
from truepca.cli.parsing import Argument, Option, nearest
from truepca.present.audit import code_list, codes_page, explanation
from truepca.present.json import dumps, plain
from truepca.present.terminal import render

if TYPE_CHECKING:
    from truepca.api.steps import Steps

STATUS = {"correct": 0, "wrong": 1, "unchecked": 2}


def _piece(text: str) -> Option:
    return Option(text, "X", "The result to check; each X is a file, or typed numbers such as '9 3; 3 4'")


def audit(
    file: Annotated[str | None, Argument("FILE", "The data that was analyzed, if you have it.")] = None,
    correlation: Annotated[bool, Option("Correlation PCA was meant.")] = False,
    covariance: Annotated[bool, Option("Covariance PCA was meant. With neither, both are accepted.")] = False,
    columns: options.Columns = None,
    exclude: options.Exclude = None,
    n: Annotated[int | None, Option("The number of rows, when the data is not given.", "N")] = None,
    mean: Annotated[str | None, _piece("The columns' means.")] = None,
    sd: Annotated[str | None, _piece("The columns' standard deviations.")] = None,
    standardized: Annotated[str | None, _piece("The centered, or centered and scaled, table.")] = None,
    matrix: Annotated[str | None, _piece("The covariance or correlation matrix.")] = None,
    eigenvalues: Annotated[str | None, _piece("The components' variances.")] = None,
    sdev: Annotated[str | None, _piece("The components' standard deviations.")] = None,
    proportion: Annotated[str | None, _piece("The shares of the variance, as fractions or percentages.")] = None,
    cumulative: Annotated[str | None, _piece("Their running totals.")] = None,
    loadings: Annotated[str | None, _piece("The eigenvectors, at unit length or scaled.")] = None,
    scores: Annotated[str | None, _piece("The scores of the data, or of --new-data or --centered.")] = None,
    new_data: Annotated[str | None, _piece("Raw rows that the scores belong to.")] = None,
    centered: Annotated[str | None, _piece("Prepared rows that the scores belong to.")] = None,
    printout: Annotated[str | None, _piece("A program's printed output, with any of the above.")] = None,
    json: options.Json = False,
    steps: Annotated[
        bool, Option("In a small problem, show the right working up to the first step that differs.")
    ] = False,
    report: Annotated[str | None, Option("Also write the audit as one HTML file.", "OUT.html")] = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    header: options.Header = None,
    na: options.Na = None,
    sheet: options.Sheet = None,
    command: str = "",
) -> int:
    """Check a PCA that was made elsewhere, and name its mistakes.

    The exit status is 0 for a correct result, 1 for a wrong one, and 2 when nothing could be checked.
    """
    if correlation and covariance:
        raise InputError("Give --correlation or --covariance, not both. With neither, both are accepted.")
    pieces = {"mean": mean, "sd": sd, "standardized": standardized, "matrix": matrix, "eigenvalues": eigenvalues}
    pieces |= {"sdev": sdev, "proportion": proportion, "cumulative": cumulative, "loadings": loadings}
    pieces |= {"scores": scores, "new_data": new_data, "centered": centered, "printout": printout}
    if not any(pieces.values()):
        raise InputError("There is no result to check. Give some of it, such as --loadings FILE or --printout FILE.")
    if report is not None:
        from truepca.present.report import check_report

        check_report(report)
    found = api.audit(
        file,
        columns=options.names(columns),
        exclude=options.names(exclude),
        scale=correlation if correlation or covariance else None,
        n=n,
        options=options.read_options(sep, decimal, encoding, header, na, sheet),
        **pieces,
    )
    worked = _worked(found) if steps else None
    if report is not None:
        from truepca.present.report import write_audit

        inputs = [name for source in (file, *pieces.values()) if (name := file_name(source))]
        parts = list(worked._document()) if worked else []
        tell(f"Wrote {write_audit(found, report, steps=parts, command=command, inputs=inputs)}.")
    show(_text(found, json, worked))
    return STATUS[found.verdict]


def _worked(found: api.Audit) -> "Steps | None":
    """The verdict stands even where the problem is too large to be worked by hand."""
    try:
        return found.steps()
    except InputError as error:
        tell(f"No steps: {error}")
        return None


def _text(found: api.Audit, json: bool, worked: "Steps | None") -> str:
    if worked is None:
        return dumps(found) if json else repr(found)
    from truepca.present.steps import fields

    return dumps(plain(found) | fields(worked.working)) if json else f"{found!r}\n\nThe right working\n\n{worked!r}"


def explain(
    code: Annotated[str | None, Argument("CODE", "A code such as not-centered; none lists them all.")] = None,
    markdown: Annotated[bool, Option("Describe every code, as a page of Markdown.")] = False,
) -> None:
    """Describe a mistake that an audit can name, and how to fix it."""
    if code is None:
        show(codes_page().rstrip() if markdown else render(code_list()))
        return
    if markdown:
        raise InputError("--markdown describes every code. Leave out the code, or the option.")
    key = code.strip("[]").lower().replace("_", "-")
    if key not in RULES:
        raise InputError(
            f"There is no code {code!r}.{nearest(key, list(RULES))} To list them all, run: truepca explain"
        )
    show(render(explanation(RULES[key])))
