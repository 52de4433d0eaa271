"""The methods of `Fit` that say what it means. Each imports its work on first use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from truepca.base import Floats
from truepca.model.result import Model
from truepca.tables import ReadOptions, open_like

if TYPE_CHECKING:
    from truepca.api import interpretation_results as results


class Interpreting:
    model: Model

    def interpret(self, n_components: int | None = None) -> results.Overview:
        """The number of components to keep, a sentence on each, and notices on outlying rows, curves and skewness."""
        from truepca.analysis.common import component_count
        from truepca.analysis.overview import overview
        from truepca.api.interpretation_results import Overview

        k = None if n_components is None else component_count(self.model, n_components)
        return Overview.of(overview(self.model, n_components=k, thorough=True))

    def retention(self, *, threshold: float = 0.8, seed: int = 0) -> results.Retention:
        """How many components to keep by each of five rules. `threshold` is the variance for the cumulative rule."""
        from truepca.analysis.retention import retention
        from truepca.api.interpretation_results import Retention

        return Retention.of(retention(self.model, threshold=threshold, seed=seed))

    def stability(self, n_components: int | None = None, *, resamples: int = 200, seed: int = 0) -> results.Stability:
        """95% intervals for the loadings, eigenvalues and proportions of all components, or of the first few."""
        from truepca.analysis.stability import stability
        from truepca.api.interpretation_results import Stability

        return Stability.of(stability(self.model, n_components, resamples=resamples, seed=seed))

    def adequacy(self) -> results.Adequacy:
        """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity."""
        from truepca.analysis.adequacy import adequacy
        from truepca.api.interpretation_results import Adequacy

        return Adequacy.of(adequacy(self.model))

    def outliers(self, n_components: int | None = None) -> results.Outliers:
        """Rows beyond the limits of T² or Q: by default, with a truncated fit's components or those recommended."""
        from truepca.analysis.outliers import outliers
        from truepca.api.interpretation_results import Outliers

        return Outliers.of(outliers(self.model, n_components))

    def scaling(self) -> results.Scaling:
        """For covariance PCA: each variable's share of the total variance, and what correlation PCA would change."""
        from truepca.analysis.scaling import scaling
        from truepca.api.interpretation_results import Scaling

        return Scaling.of(scaling(self.model))

    def rotate(self, method: str = "varimax", n_components: int | None = None) -> results.Rotation:
        """The leading components rotated by "varimax", "promax" or "oblimin"."""
        from truepca.analysis.rotation import rotate
        from truepca.api.interpretation_results import Rotation

        return Rotation.of(rotate(self.model, method, n_components))

    def regress(self, y: Any, n_components: int | None = None, *, seed: int = 0) -> results.Regression:
        """Regress `y`, a column's name or a value for each row, on components: by default, as many as predict best."""
        from truepca.analysis.regression import regress
        from truepca.api.interpretation_results import Regression

        return Regression.of(regress(self.model, y, n_components, seed=seed))

    def supplementary(
        self,
        columns: str | Sequence[str] | Mapping[str, Any] = (),
        *,
        categories: str | Sequence[str] = (),
        rows: Any = None,
        options: ReadOptions | None = None,
    ) -> results.Supplementary:
        """Place other columns, or new `rows`, on the components.

        `columns` names columns of the data, or maps names to one value per row. A column of text is read as
        categories, and so is any that `categories` names.
        """
        from truepca.analysis.supplementary import supplementary
        from truepca.api.interpretation_results import Supplementary

        model = self.model
        table = None if rows is None else open_like(rows, model.variables, named=model.named, options=options)
        return Supplementary.of(supplementary(model, rows=table, columns=columns, categories=categories))

    @property
    def correlations(self) -> Floats:
        """Each variable's correlation with each component (p × k)."""
        from truepca.analysis.contributions import correlations

        return correlations(self.model)

    @property
    def contributions(self) -> Floats:
        """Each variable's fraction of each component (p × k)."""
        from truepca.analysis.contributions import contributions

        return contributions(self.model)

    @property
    def cos2(self) -> Floats:
        """The fraction of each variable's variance that each component holds (p × k)."""
        from truepca.analysis.contributions import cos2

        return cos2(self.model)

    @property
    def row_contributions(self) -> Floats:
        """Each row's fraction of each component's variance (n_used × k)."""
        from truepca.analysis.contributions import row_contributions

        return row_contributions(self.model)

    @property
    def row_cos2(self) -> Floats:
        """The fraction of each row's squared distance from the center that each component holds (n_used × k)."""
        from truepca.analysis.contributions import row_cos2

        return row_cos2(self.model)
