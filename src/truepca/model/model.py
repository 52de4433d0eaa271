"""A fitted PCA, and what follows from it by arithmetic alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from truepca.base import Floats, Mask, Notice
from truepca.model.estimators import Estimate, estimate_among
from truepca.model.fitted_rows import FittedRows
from truepca.model.recipe import Recipe
from truepca.preparation import Preparation
from truepca.tables.schema import MissingCodes, Schema

if TYPE_CHECKING:
    from truepca.preparation.imputation import Imputation


@dataclass(frozen=True)
class Limits:
    """The limits say how large Hotelling's T² and the residual Q of an ordinary row can be."""

    n_components: int
    t2: float
    q: float | None  # None when the components leave no variance over
    level: float | None = None  # the share of ordinary rows within each limit; a version 1 model does not state it


@dataclass(frozen=True, eq=False)
class LimitTable:
    """A limit table has the limits for new rows, with a row for 1, 2, ... components and a column for each level."""

    levels: Floats
    t2: Floats
    q: Floats


@dataclass(frozen=True, eq=False)
class RotatedAxes:
    """Rotated axes are all that a saved model keeps of a rotation of its leading components."""

    method: str
    normalize: bool
    matrix: Floats  # the leading scaled loadings times this are the rotated ones


@dataclass(frozen=True)
class Inputs:
    """The inputs say how to find a model's variables in new rows, and to read them as the fitted ones were read."""

    variables: tuple[str, ...]  # before any step
    named: bool  # False when the names are made up, so that new columns are matched by position
    n_columns: int | None = None  # of the fitted source, variables or not
    missing_codes: MissingCodes = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)  # such as the variable labels of SPSS
    drop_totals: bool = False  # True when the fitted source had rows of totals, so that new ones may have too
    transposed: bool = False  # True when it had its variables in rows
    layer: str | None = None  # of an AnnData
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of the categories that are read as ranks
    paths: tuple[Path, ...] = ()  # the files of a matrix, which no output may replace; they are not saved

    @classmethod
    def of(cls, schema: Schema) -> Self:
        return cls(
            schema.variables,
            schema.named,
            schema.n_columns,
            schema.missing_codes,
            schema.descriptions,
            bool(schema.total_rows),
            schema.transposed,
            schema.layer,
            schema.orders,
        )


@dataclass(frozen=True, eq=False)
class Model:
    """A model holds k components of p variables, in their final order and signs. Its arrays are read-only."""

    recipe: Recipe
    inputs: Inputs
    preparation: Preparation
    eigenvalues: Floats  # k
    loadings: Floats  # p × k
    total_variance: float
    rank: int  # non-null components among those computed, which is the table's rank whenever `spectrum` is known
    route: str
    residual: float  # the largest ‖Sv − λv‖ / λ₁
    notices: tuple[Notice, ...]
    n_used: int | None  # observations, each row counted by its frequency; None for a matrix given without n
    n_dropped: int = 0
    n_effective: float | None = None  # (Σw)² / Σw² under weights, which is what the rows are worth; otherwise None
    spectrum: Floats | None = None  # every eigenvalue, if the route found them all
    matrix: Floats | None = None  # the analyzed matrix (p × p), if the route formed it
    rows: FittedRows | None = None  # None for a matrix or a loaded model
    limits: Limits | None = None  # for new rows; only a loaded model carries them, as it cannot work them out
    limit_table: LimitTable | None = None  # likewise
    recommended: int | None = None  # the number of components to keep, which a loaded model also carries
    rotation: RotatedAxes | None = None  # only in a model that was saved from a rotation
    aligned: bool = False  # True when the signs follow a reference, and not the sign rule
    cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False)  # see `caching.cached`

    def __post_init__(self) -> None:
        for array in (self.eigenvalues, self.loadings, self.spectrum, self.matrix):
            if array is not None:
                array.setflags(write=False)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The p variables that are analyzed, which are those of the inputs unless a step chose among them."""
        return self.preparation.variables_after(self.inputs.variables)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were fitted."""
        return self.rows.table.schema.paths if self.rows else self.inputs.paths

    @property
    def nominal(self) -> tuple[str, ...]:
        """The columns whose categories are among the variables."""
        return tuple(self.inputs.variables[j] for j in self.preparation.nominal)

    @property
    def descriptions(self) -> Mapping[str, str]:
        return self.inputs.descriptions

    @cached_property
    def components(self) -> tuple[str, ...]:
        return tuple(f"PC{i + 1}" for i in range(len(self.eigenvalues)))

    @property
    def proportion(self) -> Floats:
        return self.eigenvalues / self.total_variance

    @property
    def cumulative(self) -> Floats:
        return np.minimum(np.cumsum(self.proportion), 1.0)

    @property
    def scaled_loadings(self) -> Floats:
        return self.loadings * np.sqrt(self.eigenvalues)

    @property
    def scoring_loadings(self) -> Floats:
        """The loadings with 0 for a null component, whose scores would only be rounding errors."""
        return np.where(self.eigenvalues > 0, self.loadings, 0.0)

    @property
    def varying(self) -> Mask:
        """Which variables vary. A constant one has loadings of 0."""
        return self.preparation.varying

    @property
    def variances(self) -> Floats:
        """The diagonal of the analyzed matrix."""
        return self.preparation.variances

    @property
    def imputation(self) -> "Imputation | None":
        """The step that fills gaps, or None if incomplete rows are dropped."""
        steps = zip(self.recipe.steps, self.preparation.steps, strict=False)
        return next((cast("Imputation", step) for request, step in steps if request.imputes), None)

    @property
    def estimate(self) -> Estimate | None:
        """How the matrix was estimated, or None for a classical fit."""
        return estimate_among(self.preparation.steps)

    @property
    def entrywise(self) -> bool:
        """Whether the matrix was estimated entry by entry, so that no sums over the prepared rows give it."""
        return self.estimate is not None and self.estimate.moments is not None

    @cached_property
    def counted(self) -> Self:
        """The model with only the rows that its matrix is made of. Whatever judges the components starts from it."""
        if self.rows is None or (rows := self.rows.counted) is None:
            return self
        n_effective = rows.moments.effective if self.n_effective else None
        return replace(self, rows=rows, n_used=rows.moments.observations, n_effective=n_effective)

    @property
    def library(self) -> str:
        """The dataframe library that the caller uses."""
        return self.rows.table.schema.library if self.rows else "polars"

    def signed_like(self, loadings: Floats) -> Self:
        """Return the model with each of its first components pointing the way of that column of these loadings."""
        k = min(loadings.shape[1], len(self.eigenvalues))
        signs = np.ones(len(self.eigenvalues))
        signs[:k] = np.where(np.einsum("ij,ij->j", self.loadings[:, :k], loadings[:, :k]) < 0, -1, 1)
        if (rotation := self.rotation) is not None:  # The rotated components stay as they are.
            rotation = replace(rotation, matrix=rotation.matrix * signs[: len(rotation.matrix), None])
        signed = self.loadings * signs + 0.0  # Adding 0 turns −0 into 0.
        return replace(self, loadings=signed, rotation=rotation, aligned=True)
