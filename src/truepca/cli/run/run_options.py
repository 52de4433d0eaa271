"""What `truepca run` was asked to do."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from truepca.analysis.loading_layout import LoadingLayout
from truepca.cli.table_output import STANDARD_OUTPUT
from truepca.tables import ReadOptions


class PlotFile(NamedTuple):
    """A plot file is a kind of figure, and the path to write it to."""

    kind: str
    path: str


@dataclass(frozen=True, kw_only=True, eq=False)
class RunOptions:
    """The run options are the parsed values of the flags in `run_flags`, which describes each one."""

    files: tuple[str, ...]
    read_options: ReadOptions

    correlation: bool
    covariance: bool
    pareto: bool
    n_components: float | None

    columns: list[str] | None
    exclude: list[str] | None
    transpose: bool
    metadata: str | None
    weights: str | None
    frequencies: str | None
    missing: Literal["drop", "impute", "pairwise"] | None
    nominal: list[str] | bool | None
    ordinal: list[str] | bool | None
    robust: bool
    prepare: tuple[str, ...]
    observations: bool
    scheduler: str | None

    matrix: str | None
    n: int | None
    mean: str | None
    sd: str | None

    interpret: bool
    retention: bool
    stability: bool
    adequacy: bool
    outliers: bool
    scaling: bool
    tables: bool
    supplementary: list[str] | None
    categories: list[str] | None
    supplementary_rows: str | None
    rotate: str | None
    normalize: bool
    no_normalize: bool
    align_to: str | None
    target: str | None
    predict: str | None

    communalities: bool
    sort: bool
    blank: float | None
    decimals: int | None

    all: bool
    json: bool

    scores: str | None
    predictions: str | None
    save: str | None
    report: str | None
    workbook: str | None
    markdown: str | None
    latex: str | None
    plots: tuple[PlotFile, ...]
    color: str | None
    shape: str | None
    no_other_colors: bool
    palette: str | list[str] | dict[str, str] | None
    axes: tuple[int, ...] | None
    shade: str | None
    ellipses: bool | str | None
    equal_scales: bool | None

    @property
    def scale(self) -> bool | Literal["pareto"]:
        """The `scale` argument in Python. Unless a flag says otherwise, a table is scaled and a matrix is not."""
        if self.pareto:
            return "pareto"
        if self.correlation or self.covariance:
            return self.correlation
        return self.matrix is None

    @property
    def inputs(self) -> list[str]:
        """Everything that is read, and so must not be overwritten."""
        source = [*self.files, self.metadata, self.matrix, self.mean, self.sd]
        given = [*source, self.supplementary_rows, self.align_to, self.predict]
        return [path for path in given if path is not None]

    @property
    def outputs(self) -> list[str]:
        """The paths to write, with - for standard output."""
        return [path for path in (self.scores, self.predictions, *self.documents) if path is not None]

    @property
    def documents(self) -> list[str]:
        """The paths to write other than those of tables of rows."""
        given = [self.save, self.report, self.workbook, self.markdown, self.latex, *(plot.path for plot in self.plots)]
        return [path for path in given if path is not None]

    @property
    def kaiser_normalization(self) -> bool | None:
        """The `normalize` argument in Python."""
        return self.normalize if self.normalize or self.no_normalize else None

    @property
    def layout(self) -> LoadingLayout:
        """How the component matrices are laid out."""
        given: dict[str, Any] = {"blank": self.blank, "decimals": self.decimals}
        return LoadingLayout(self.sort, **{name: value for name, value in given.items() if value is not None})

    @property
    def shows_component_matrix(self) -> bool:
        """Whether the table for a paper was asked for, by name or by its layout."""
        return self.communalities or self.sort or self.blank is not None or self.decimals is not None

    @property
    def prints_a_table(self) -> bool:
        """Whether a table goes to standard output, in place of the screen."""
        return STANDARD_OUTPUT in (self.scores, self.predictions)

    @property
    def supplementary_columns(self) -> list[str]:
        """The columns to place on the components, each named once."""
        return list(dict.fromkeys([*(self.supplementary or []), *(self.categories or [])]))

    @property
    def reserved(self) -> dict[str, str]:
        """The columns that stay out of the fit for a later use, each with the word for that use."""
        uses, named = {}, [*(self.columns or []), *(self.nominal if isinstance(self.nominal, list) else [])]
        for column, use in ((self.color, "color"), (self.shape, "shape")):
            if column is not None and column not in named:
                uses[column] = use
        uses |= dict.fromkeys(self.supplementary_columns, "supplementary")
        if self.target is not None:
            uses[self.target] = "target"
        return uses
