"""The arguments of `truepca run`, each declared once, and the combinations that make no sense."""

from dataclasses import dataclass
from typing import Annotated, Literal

from truepca.base import InputError, listing
from truepca.cli import options
from truepca.cli.parsing import Argument, Option, flag

PCA, MATRIX, MEANING, FILES = "The analysis", "From a matrix", "What it means", "Files to write"
_PLOT = (
    "A .png, .svg or .pdf of scree, scores, biplot, circle, loadings, heatmap, contributions, outliers or pairs. "
    "May be repeated."
)

Text = str | None
Gaps = Literal["drop", "impute"]
Method = Literal["varimax", "promax", "oblimin"]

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


@dataclass(kw_only=True)
class Request:
    """Analyze a table, or a covariance or correlation matrix, and explain the result."""

    command: str
    files: Annotated[list[str] | None, Argument("FILE", "A table, several alike, or - for standard input.")] = None
    json: options.Json = False
    all: Annotated[bool, Option("Show every component and variable.")] = False

    covariance: Annotated[bool, Option("Leave the variables in their own units.", group=PCA)] = False
    correlation: Annotated[bool, Option("Scale them to unit variance: the default for a table.", group=PCA)] = False
    k: Annotated[Text, Option("Keep N components, or a share such as 90%.", "N", PCA, ("-k", "--components"))] = None
    columns: options.Columns = None
    exclude: options.Exclude = None
    weights: Annotated[Text, Option("Weight the rows by this column.", "COLUMN", PCA)] = None
    missing: Annotated[Gaps | None, Option("Drop incomplete rows (the default), or fill them.", group=PCA)] = None
    observations: Annotated[bool, Option("A symmetric square table is data, not a matrix.", group=PCA)] = False
    scheduler: Annotated[Text, Option("Read the files on this Dask cluster.", "ADDRESS", PCA)] = None

    matrix: Annotated[Text, Option('Covariances or correlations: a file, or "9 3; 3 4".', "X", MATRIX)] = None
    n: Annotated[int | None, Option("The number of rows behind the matrix.", "N", MATRIX)] = None
    mean: Annotated[Text, Option("The means, so that a saved model can score rows.", "M1,M2", MATRIX)] = None
    sd: Annotated[Text, Option("The standard deviations, to go with correlations.", "S1,S2", MATRIX)] = None

    interpret: Annotated[bool, Option("Read the components fully, however long it takes.", group=MEANING)] = False
    retention: Annotated[bool, Option("How many components to keep, by five rules.", group=MEANING)] = False
    stability: Annotated[bool, Option("95% intervals for loadings and eigenvalues.", group=MEANING)] = False
    adequacy: Annotated[bool, Option("KMO and Bartlett's test.", group=MEANING)] = False
    outliers: Annotated[bool, Option("Unusual rows, by Hotelling's T² and Q.", group=MEANING)] = False
    scaling: Annotated[bool, Option("With --covariance: what scaling would change.", group=MEANING)] = False
    tables: Annotated[bool, Option("Correlations, contributions and cos².", group=MEANING)] = False
    supplementary: Annotated[Text, Option("Leave these out, and place them on the components.", "A,B", MEANING)] = None
    categories: Annotated[Text, Option("The same, for categories coded as numbers.", "A,B", MEANING)] = None
    supplementary_rows: Annotated[Text, Option("Place these rows on the components.", "FILE", MEANING)] = None
    rotate: Annotated[Method | None, Option("Rotate the leading components.", group=MEANING)] = None
    target: Annotated[Text, Option("Regress this column on the components.", "COLUMN", MEANING)] = None
    predict: Annotated[Text, Option("Predict the target for these rows.", "FILE", MEANING)] = None

    scores: Annotated[Text, Option("The scores: .csv, .tsv, .parquet, .xlsx, or - to print.", "OUT", FILES)] = None
    predictions: Annotated[Text, Option("The results of --predict, likewise.", "OUT", FILES)] = None
    save: Annotated[Text, Option("The model, for truepca transform.", "MODEL", FILES)] = None
    report: Annotated[Text, Option("One page with the findings, figures and methods.", "OUT.html", FILES)] = None
    plot: Annotated[list[str] | None, Option(_PLOT, "KIND:FILE", FILES)] = None
    color: Annotated[Text, Option("Color the rows in plots and the report by this.", "COLUMN", FILES)] = None
    axes: Annotated[Text, Option("The components to plot, such as 1,3.", "I,J", FILES)] = None

    sep: options.Sep = None
    decimal: options.Decimal = None
    encoding: options.Encoding = None
    header: options.Header = None
    na: options.Na = None
    sheet: options.Sheet = None

    def __post_init__(self) -> None:
        self.n_components = _components(self.k)
        self.plots = [_plot(text) for text in self.plot or []]
        self.pair = _pair(self.axes) if self.axes else None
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
                raise InputError(f"{given[0]} needs {' or '.join(map(flag, needed))}.")

    def _given(self, names: tuple[str, ...]) -> list[str]:
        values = [getattr(self, name) for name in names]
        return [
            flag(name) for name, value in zip(names, values, strict=True) if value is not None and value is not False
        ]

    @property
    def inputs(self) -> list[str]:
        return [*(self.files or []), *filter(None, [self.matrix, self.supplementary_rows, self.predict])]

    @property
    def reserved(self) -> dict[str, str]:
        """The columns that stay out of the fit, and their roles. One for color stays in if --columns names it."""
        roles: dict[str, list[Text]] = {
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
