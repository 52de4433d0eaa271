"""`truepca steps`: a small PCA worked exactly."""

from typing import Annotated

from truepca.api.steps import steps as work
from truepca.base import InputError
from truepca.claims.printed.matrix import file_name
from truepca.cli import options
from truepca.cli.console import show, tell
from truepca.cli.parsing import Argument, Option
from truepca.present.json import dumps

_GIVEN = "What is given (each a file, or typed as in '9 3; 3 4' or '1/√5, 2/√5')"


def steps(
    command: str,
    file: Annotated[str | None, Argument("FILE", "A small table, or one typed as '11 1; 12 3; 13 5'.")] = None,
    correlation: Annotated[bool, Option("Standardize: the default for a table. Converts a matrix S to R.")] = False,
    covariance: Annotated[bool, Option("Do not standardize.")] = False,
    columns: options.Columns = None,
    exclude: options.Exclude = None,
    up_to: Annotated[str | None, Option("Stop after this step, such as matrix or eigenvalues.", "STEP")] = None,
    markdown: Annotated[bool, Option("Print Markdown with LaTeX instead of text.")] = False,
    json: options.Json = False,
    report: Annotated[str | None, Option("Also write the working as one HTML file.", "OUT.html")] = None,
    matrix: Annotated[str | None, Option("A covariance or correlation matrix, or one triangle.", "X", _GIVEN)] = None,
    eigenvalues: Annotated[str | None, Option("The components' variances.", "X", _GIVEN)] = None,
    loadings: Annotated[str | None, Option("Eigenvectors, one column per component.", "X", _GIVEN)] = None,
    centered: Annotated[str | None, Option("Rows already centered, and scaled if need be.", "X", _GIVEN)] = None,
    new_data: Annotated[str | None, Option("Raw rows to score.", "X", _GIVEN)] = None,
    mean: Annotated[str | None, Option("The variables' means.", "X", _GIVEN)] = None,
    sd: Annotated[str | None, Option("The variables' standard deviations.", "X", _GIVEN)] = None,
    scores: Annotated[str | None, Option("Scores to turn back into rows.", "X", _GIVEN)] = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    header: options.Header = None,
    na: options.Na = None,
    sheet: options.Sheet = None,
) -> None:
    """Work a small PCA exactly, step by step, from whatever is given. The limit is 8 variables and 50 rows."""
    if (correlation and covariance) or (markdown and json):
        raise InputError(
            f"Choose one of {'--markdown and --json' if markdown and json else '--correlation and --covariance'}."
        )
    given = {
        **{"matrix": matrix, "eigenvalues": eigenvalues, "loadings": loadings, "scores": scores},
        **{"centered": centered, "new_data": new_data, "mean": mean, "sd": sd},
    }
    result = work(
        file,
        scale=correlation if correlation or covariance else None,
        columns=options.names(columns),
        exclude=options.names(exclude),
        options=options.read_options(sep, decimal, encoding, header, na, sheet),
        **given,
    )
    result = result.up_to(up_to) if up_to else result
    from truepca.present.steps import document, fields

    if report:
        from truepca.present.report import write_steps

        inputs = [name for source in (file, *given.values()) if (name := file_name(source))]
        tell(f"Wrote {write_steps(document(result.working), report, command=command, inputs=inputs)}.")
    show(dumps(fields(result.working)) if json else result.markdown().rstrip() if markdown else repr(result))
