"""The arguments of `truepca run`, each declared once, and the combinations that make no sense."""

import shlex
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from truepca.base import InputError, listing
from truepca.cli import options

PCA, MATRIX, MEANING, FILES = "The analysis", "From a matrix", "What it means", "Files to write"

# An option on the left means nothing without one of those on the right.
_NEEDS = {
    ("n", "mean", "sd"): ("matrix",),
    ("predict",): ("target",),
    ("predictions",): ("predict",),
    ("color",): ("plot", "report"),
    ("axes",): ("plot",),
    ("scaling",): ("covariance", "matrix"),
}
_NEED_ROWS = ("columns", "exclude", "weights", "missing", "observations", "scheduler", "scores", "color")


def _option(panel: str, metavar: str | None, text: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@dataclass(kw_only=True)
class Request:
    """Analyze a table, or a covariance or correlation matrix, and explain the result."""

    context: Context
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="A table, several with the same columns, or - for standard input."),
    ] = None
    json: options.Json = False
    all: Annotated[bool, Option("--all", help="Show every component and variable.")] = False

    covariance: Annotated[bool, _option(PCA, None, "Leave the variables in their own units.", "--covariance")] = False
    correlation: Annotated[
        bool, _option(PCA, None, "Scale them to unit variance: the default for a table.", "--correlation")
    ] = False
    k: Annotated[
        str | None, _option(PCA, "N", "Keep N components, or enough for a share such as 90%.", "-k", "--components")
    ] = None
    columns: Annotated[str | None, _option(PCA, "A,B", "Use only these columns.")] = None
    exclude: Annotated[str | None, _option(PCA, "A,B", "Leave these columns out.")] = None
    weights: Annotated[str | None, _option(PCA, "COLUMN", "Weight the rows by this column.")] = None
    missing: Annotated[
        Literal["drop", "impute"] | None, _option(PCA, "HOW", "'drop' incomplete rows (the default) or 'impute'.")
    ] = None
    observations: Annotated[
        bool, _option(PCA, None, "A symmetric square table is data, not a matrix.", "--observations")
    ] = False
    scheduler: Annotated[str | None, _option(PCA, "ADDRESS", "Read the files on this Dask cluster.")] = None

    matrix: Annotated[
        str | None, _option(MATRIX, "FILE|TEXT", 'A covariance or correlation matrix, such as "9 3; 3 4".')
    ] = None
    n: Annotated[int | None, _option(MATRIX, "N", "The number of rows behind it.", "--n")] = None
    mean: Annotated[str | None, _option(MATRIX, "TEXT", "The means, so that a saved model can score rows.")] = None
    sd: Annotated[str | None, _option(MATRIX, "TEXT", "The standard deviations, to go with correlations.")] = None

    interpret: Annotated[
        bool, _option(MEANING, None, "Read the components in full, however long it takes.", "--interpret")
    ] = False
    retention: Annotated[bool, _option(MEANING, None, "How many components to keep, by five rules.", "--retention")] = (
        False
    )
    stability: Annotated[bool, _option(MEANING, None, "95% intervals for loadings and eigenvalues.", "--stability")] = (
        False
    )
    adequacy: Annotated[bool, _option(MEANING, None, "KMO and Bartlett's test.", "--adequacy")] = False
    outliers: Annotated[bool, _option(MEANING, None, "Unusual rows, by Hotelling's T² and Q.", "--outliers")] = False
    scaling: Annotated[bool, _option(MEANING, None, "With --covariance: what scaling would change.", "--scaling")] = (
        False
    )
    tables: Annotated[bool, _option(MEANING, None, "Correlations, contributions and cos².", "--tables")] = False
    supplementary: Annotated[
        str | None, _option(MEANING, "A,B", "Place these columns on the components, outside the fit.")
    ] = None
    categories: Annotated[str | None, _option(MEANING, "A,B", "The same, for categories coded as numbers.")] = None
    supplementary_rows: Annotated[str | None, _option(MEANING, "FILE", "Place these rows on the components.")] = None
    rotate: Annotated[
        Literal["varimax", "promax", "oblimin"] | None, _option(MEANING, "METHOD", "varimax, promax or oblimin.")
    ] = None
    target: Annotated[str | None, _option(MEANING, "COLUMN", "Regress this column on the components.")] = None
    predict: Annotated[str | None, _option(MEANING, "FILE", "Predict the target for these rows.")] = None

    scores: Annotated[str | None, _option(FILES, "OUT", "The scores: .csv, .tsv, .parquet, .xlsx, or - to print.")] = (
        None
    )
    predictions: Annotated[str | None, _option(FILES, "OUT", "The results of --predict, as a table.")] = None
    save: Annotated[str | None, _option(FILES, "MODEL", "The model, for truepca transform.")] = None
    report: Annotated[str | None, _option(FILES, "OUT.html", "One page with findings, figures and methods.")] = None
    plot: Annotated[
        list[str] | None,
        _option(
            FILES,
            "KIND:FILE",
            "A .png, .svg or .pdf of scree, scores, biplot, circle, loadings, heatmap, contributions, outliers or "
            "pairs. May be repeated.",
        ),
    ] = None
    color: Annotated[str | None, _option(FILES, "COLUMN", "Color the rows of plots and the report by this.")] = None
    axes: Annotated[str | None, _option(FILES, "I,J", "The components to plot; 1,2 by default.")] = None

    sep: options.Sep = None
    decimal: options.Decimal = None
    encoding: options.Encoding = None
    header: options.Header = None
    na: options.Na = None
    sheet: options.Sheet = None

    def __post_init__(self) -> None:
        self.n_components = _components(self.k)
        self.plots = [_plot(text) for text in self.plot or []]
        self.pair = _pair(self.axes or "1,2")
        self.read_options = options.read_options(
            self.sep, self.decimal, self.encoding, self.header, self.na, self.sheet
        )
        self._check()

    def _check(self) -> None:
        if self.json and "-" in self.outputs:
            raise InputError("JSON and a table cannot both go to standard output. Give a file's name in place of -.")
        if self.covariance and self.correlation:
            raise InputError("Give --covariance or --correlation, not both.")
        if not self.files and self.matrix is None:
            raise InputError('Give a table, as in: truepca run data.csv, or a matrix, as in: --matrix "9 3; 3 4".')
        if self.files and self.matrix is not None:
            raise InputError(
                f"Give a table ({self.files[0]}) or --matrix, not both. A typed matrix goes in quotes. "
                "To check a matrix against its data, use truepca audit."
            )
        if self.matrix is not None and (given := self._given(_NEED_ROWS)):
            raise InputError(f"{listing(given)} can be used only with a table of rows, not with --matrix.")
        for dependents, needed in _NEEDS.items():
            if (given := self._given(dependents)) and not self._given(needed):
                raise InputError(f"{given[0]} needs {' or '.join(map(_flag, needed))}.")

    def _given(self, names: tuple[str, ...]) -> list[str]:
        values = [getattr(self, name) for name in names]
        return [
            _flag(name) for name, value in zip(names, values, strict=True) if value is not None and value is not False
        ]

    @property
    def command(self) -> str:
        """The command line that gives this result again."""
        return shlex.join(["truepca", *self.context.obj])

    @property
    def inputs(self) -> list[str]:
        return [*(self.files or []), *filter(None, [self.matrix, self.supplementary_rows, self.predict])]

    @property
    def reserved(self) -> dict[str, str]:
        """The columns that stay out of the fit, and their roles. One for color stays in if --columns names it."""
        roles = {
            "color": [self.color] if self.color not in (options.names(self.columns) or []) else [],
            "supplementary": [*(options.names(self.supplementary) or []), *(options.names(self.categories) or [])],
            "target": [self.target],
        }
        return {name: role for role, names in roles.items() for name in names if name}

    @property
    def outputs(self) -> list[str]:
        given = [self.scores, self.predictions, self.save, self.report, *(path for _, path in self.plots)]
        return [path for path in given if path is not None]


def _components(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        if text.endswith("%") and 0 < (share := float(text[:-1]) / 100) <= 1:
            return share
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise InputError(f"-k is {text!r}. Give a count such as 2, or a share such as 0.9 or 90%.") from None


def _plot(text: str) -> tuple[str, str]:
    kind, _, path = text.partition(":")
    if not path:
        raise InputError(f"--plot is {text!r}. Give a kind and a file, as in --plot biplot:biplot.png.")
    return kind, path


def _pair(text: str) -> tuple[int, int]:
    try:
        first, second = (int(word.strip().removeprefix("PC")) for word in text.upper().split(","))
    except ValueError:
        raise InputError(f"--axes is {text!r}. Give two components, as in --axes 1,3.") from None
    return first, second


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
