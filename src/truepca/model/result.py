"""The numbers of a fitted PCA, and what follows from them by arithmetic alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from truepca.base import Floats, Mask, Notice

if TYPE_CHECKING:
    from truepca.linalg.filling import Imputer
    from truepca.model.fitted_rows import FittedRows


@dataclass(frozen=True)
class Limits:
    """How large Hotelling's T² and the residual Q of an ordinary row can be."""

    n_components: int
    t2: float
    q: float | None  # None when the components leave no variance over


@dataclass(frozen=True, eq=False)
class Imputation:
    """How the gaps were filled."""

    cells: int
    rank: int  # components used for filling, whatever the number kept; 0 fills with the means
    ridge: float  # the multiple of the noise that was taken off each of their eigenvalues
    iterations: int
    converged: bool
    imputer: Imputer = field(repr=False)


@dataclass(frozen=True, eq=False)
class Model:
    """k components of p variables. Order, sign and rank are settled; the arrays are read-only."""

    variables: tuple[str, ...]
    named: bool  # False when the names are made up, so that new columns are matched by position
    scale: bool  # True for correlation PCA
    eigenvalues: Floats  # k
    loadings: Floats  # p × k
    total_variance: float
    varying: Mask  # p; False for a constant column, whose loadings are 0
    mean: Floats | None  # p; None for a matrix given without it
    sd: Floats | None  # p; None for a correlation matrix given without it; 0 for a constant column
    n_used: int | None  # None for a matrix given without n
    n_dropped: int
    rank: int  # non-null components among those computed: the table's rank whenever `spectrum` is known
    route: str
    residual: float  # the largest ‖Sv − λv‖ / λ₁
    notices: tuple[Notice, ...]
    spectrum: Floats | None = None  # every eigenvalue, when the route found them all
    matrix: Floats | None = None  # R or S (p × p), when the route formed it
    rows: FittedRows | None = None  # None for a matrix or a loaded model
    n_effective: float | None = None  # (Σw)² / Σw², the rows of equal weight that the table is worth; None unweighted
    imputation: Imputation | None = None  # None when incomplete rows are dropped
    limits: Limits | None = None  # for new rows; only a loaded model carries them, as it cannot work them out

    def __post_init__(self) -> None:
        for array in (self.eigenvalues, self.loadings, self.varying, self.mean, self.sd, self.spectrum, self.matrix):
            if array is not None:
                array.setflags(write=False)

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
    def library(self) -> str:
        """The dataframe library that the caller uses."""
        return self.rows.table.library if self.rows else "polars"

    @property
    def unit(self) -> Floats:
        """What each centered variable is divided by: its deviation for correlation PCA, otherwise 1."""
        if self.scale and self.sd is not None:
            return np.where(self.varying, self.sd, 1.0)
        return np.ones(len(self.variables))

    @property
    def variances(self) -> Floats:
        """The diagonal of the analyzed matrix."""
        return self.varying.astype(float) if self.scale or self.sd is None else self.sd**2
