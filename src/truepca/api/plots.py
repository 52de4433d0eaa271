"""A fit's figures and its report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from truepca.model.result import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from truepca.present.plots.style import Components


@dataclass(frozen=True, repr=False)
class Plots:
    """Each figure is drawn on `ax`, or on a new pyplot figure, and returns its axes.

    components: numbered from 1, as in (1, 3).
    color: a column's name, or one value for each row.
    labels: True names every row and False none; by default the outliers are named, or every row of a short table.
    top: how many of the strongest variables to show.
    ordered: whether the variables lie along a scale, as in a spectrum; by default this is detected.
    note: False leaves out the line under the figure that says how to read it.
    """

    model: Model

    def scree(self, ax: Axes | None = None, *, top: int | None = None, note: bool = True) -> Axes:
        """The `top` components' proportions of variance, their running sum, and the level of parallel analysis."""
        return self._show("scree", ax, top=top, note=note)

    def scores(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        color: Any = None,
        ellipses: bool = True,
        labels: bool | None = None,
        note: bool = True,
    ) -> Axes:
        """The rows on two components, or on one against their number."""
        return self._show("scores", ax, components=components, color=color, ellipses=ellipses, labels=labels, note=note)

    def biplot(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        color: Any = None,
        ellipses: bool = True,
        labels: bool | None = None,
        top: int | None = None,
        scaled: bool = True,
        note: bool = True,
    ) -> Axes:
        """The scores, with arrows along the scaled loadings or, without `scaled`, along the unit loadings."""
        rows = {"components": components, "color": color, "ellipses": ellipses, "labels": labels}
        return self._show("biplot", ax, **rows, top=top, scaled=scaled, note=note)

    def circle(
        self, ax: Axes | None = None, *, components: Components = None, top: int | None = None, note: bool = True
    ) -> Axes:
        """The variables' correlations with two components."""
        return self._show("circle", ax, components=components, top=top, note=note)

    def loadings(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        intervals: bool = True,
        top: int | None = None,
        ordered: bool | None = None,
        note: bool = True,
    ) -> Axes:
        """Bars with 95% intervals, or lines for ordered variables."""
        variables = {"components": components, "top": top, "ordered": ordered}
        return self._show("loadings", ax, **variables, intervals=intervals, note=note)

    def heatmap(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        top: int | None = None,
        ordered: bool | None = None,
        note: bool = True,
    ) -> Axes:
        """The loadings as colored cells."""
        return self._show("heatmap", ax, components=components, top=top, ordered=ordered, note=note)

    def contributions(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        top: int | None = None,
        ordered: bool | None = None,
        note: bool = True,
    ) -> Axes:
        """Each variable's share of the variance of the first component, or of several together."""
        return self._show("contributions", ax, components=components, top=top, ordered=ordered, note=note)

    def outliers(
        self,
        ax: Axes | None = None,
        *,
        n_components: int | None = None,
        color: Any = None,
        labels: bool | None = None,
        note: bool = True,
    ) -> Axes:
        """Hotelling's T² against Q, with their limits."""
        return self._show("outliers", ax, n_components=n_components, color=color, labels=labels, note=note)

    def pairs(
        self,
        ax: Axes | None = None,
        *,
        components: Components = None,
        color: Any = None,
        ellipses: bool = True,
        note: bool = True,
    ) -> NDArray[Any]:
        """The scores on each pair of the leading components. The panels take the place of `ax`, and are returned."""
        import numpy as np

        return np.asarray(self._show("pairs", ax, components=components, color=color, ellipses=ellipses, note=note))

    def _show(self, kind: str, ax: Axes | None, **options: Any) -> Axes:
        from truepca.present.plots.figures import show

        return show(self.model, kind, ax, **options)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        from truepca.present.plots import KINDS

        return f"Figures of this fit: {', '.join(f'plot.{kind}()' for kind in KINDS)}"
