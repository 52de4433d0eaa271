"""The result of `pca`, `from_matrix` and `load`."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from truepca.api.audit import Checking
from truepca.api.interpretation import Interpreting
from truepca.api.pictures import Picturing
from truepca.api.storage import Storing
from truepca.base import Floats, Ints, Notice
from truepca.model import scoring
from truepca.model.result import Imputation, Model
from truepca.present.document import Part, Printable
from truepca.tables import ReadOptions, open_like

T = TypeVar("T")


class _FromModel(Generic[T]):
    """A read-only attribute that is the model's of the same name."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.get = attrgetter(f"model.{name}")

    def __get__(self, fit: "Fit | None", owner: type) -> T:
        return self if fit is None else self.get(fit)  # type: ignore[return-value]


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Interpreting, Picturing, Storing, Checking, Printable):
    """k principal components of p variables. It cannot be changed, and its arrays are read-only."""

    model: Model

    variables = _FromModel[tuple[str, ...]]("The p names.")
    components = _FromModel[tuple[str, ...]]("The k names: PC1, PC2, ...")
    scale = _FromModel[bool]("True for correlation PCA, False for covariance PCA.")
    eigenvalues = _FromModel[Floats]("The components' variances, largest first (k).")
    proportion = _FromModel[Floats]("Each eigenvalue over the total variance (k).")
    cumulative = _FromModel[Floats]("The running sum of the proportions (k).")
    loadings = _FromModel[Floats]("Unit eigenvectors, each with its largest entry positive (p × k).")
    scaled_loadings = _FromModel[Floats]("The loadings times the root of their eigenvalue (p × k).")
    mean = _FromModel[Floats | None]("The variables' means (p); None for a matrix given without them.")
    sd = _FromModel[Floats | None]("Their standard deviations, with divisor n − 1 (p).")
    total_variance = _FromModel[float]("The trace of the analyzed matrix, however many components are kept.")
    n_used = _FromModel[int | None]("The number of rows analyzed.")
    n_dropped = _FromModel[int]("The number of incomplete rows left out.")
    rank = _FromModel[int]("The number of non-null components; at most k if the route found only the leading ones.")
    imputation = _FromModel[Imputation | None]("What was filled, when `missing` was 'impute'.")
    route = _FromModel[str]("How the components were computed.")
    residual = _FromModel[float]("The largest ‖Sv − λv‖ / λ₁.")

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What to know before relying on this result."""
        from truepca.analysis.overview import overview

        return (*self.model.notices, *overview(self.model).notices)

    @property
    def scores(self) -> Any:
        """The used rows' coordinates on the components (n_used × k), computed on first use."""
        return scoring.native_scores(self.model)

    @property
    def rows_used(self) -> Ints:
        """The scored rows' positions in the input, from 0."""
        return scoring.fitted_rows(self.model).used

    def transform(self, new: Any, *, options: ReadOptions | None = None) -> Floats:
        """Scores of new rows. Columns are matched by name; an incomplete row keeps its place and scores NaN."""
        return scoring.transform(self.model, open_like(new, self.variables, named=self.model.named, options=options))

    def inverse_transform(self, scores: Any) -> Floats:
        """Rows in the variables' own units, rebuilt from scores on the leading components."""
        return scoring.inverse_transform(self.model, scores)

    def table(self, name: str = "variance") -> Any:
        """An array attribute, or "variance", as a labeled frame of the data's own library (Polars if it had none)."""
        from truepca.present.frames import labeled

        return labeled(self.model, name, lambda attribute: getattr(self, attribute))

    def _document(self) -> list[Part]:
        from truepca.analysis.overview import overview
        from truepca.present import interpretation, summary

        seen = overview(self.model)
        return summary.document(self.model, reading=interpretation.document(seen), more_notices=seen.notices)
