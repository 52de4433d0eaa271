"""The findings at the top of a fit's report, in sentences."""

from functools import singledispatch

from truepca.analysis.outliers import Outliers
from truepca.analysis.regression import Regression
from truepca.analysis.retention import components_to_keep, retention
from truepca.analysis.rotation import Rotation
from truepca.base import count, listing
from truepca.model.model import Model
from truepca.present import setting, summary
from truepca.present.geometry.coloring import Coloring, Grouping
from truepca.present.geometry.group_shapes import eta_squared
from truepca.present.geometry.row_points import LEADING, point_cloud, scores_on
from truepca.present.geometry.variable_choice import discussed_components
from truepca.present.number_formats import percent
from truepca.present.report.fit_results import FitResults

MOST_ROTATED, MOST_OUTLIERS = 12, 3  # that are named


def headline(model: Model) -> str:
    """Return the sentence that says how much of the variance the recommended components hold."""
    rows = f" in {count(model.n_used, setting.counted_noun(model))}" if model.n_used else ""
    table = f"{count(len(model.variables), 'variable')}{rows}"
    rules = retention(model, quick=True)
    if rules.recommended == 0:
        return f"No component of {table} stands out from noise."
    k = rules.recommended or components_to_keep(model)
    leading = "The first component holds" if k == 1 else f"The first {k:,} components hold"
    return f"{leading} {percent(rules.eigenvalues[:k].sum() / model.total_variance)} of the variance of {table}."


def sentences(results: FitResults, coloring: Coloring | None) -> list[str]:
    """Return the findings on the components, on the included results, on the groups and on the outliers."""
    found = summary.reading_sentences(results.overview)
    for result in results.included:
        found += _findings(result)
    if isinstance(coloring, Grouping) and len(coloring.levels) > 1:
        found.append(_on_groups(results.model, coloring))
    if results.outliers is not None:
        found.append(_on_outliers(results.outliers))
    return found


def _on_groups(model: Model, grouping: Grouping) -> str:
    components = tuple(range(min(discussed_components(model), LEADING)))
    cloud = point_cloud(model, scores_on(model, components), grouping)
    shares = eta_squared(cloud.points, grouping, cloud.masses)
    best = int(shares.argmax())
    share = percent(shares[best], 0)
    if len(components) == 1:
        return f"{share} of the variance of PC1 lies between the groups of {grouping.name}."
    return (
        f"Of {listing(model.components[j] for j in components)}, the groups of {grouping.name} differ most on "
        f"{model.components[best]}: {share} of its variance lies between them."
    )


def _on_outliers(outliers: Outliers) -> str:
    if not outliers.flagged.size:
        return "No row is unusually far from the others, by Hotelling's T² or by Q."
    n_flagged = len(outliers.flagged)
    names = [row.label for row in outliers.unusual[:MOST_OUTLIERS]]
    verb = "is" if n_flagged == 1 else "are"
    which = f", most of all {listing(names)}" if n_flagged > len(names) else f": {listing(names)}"
    sentence = f"{count(n_flagged, 'row')} {verb} unusually far from the others{which}."
    if outliers.notices:
        sentence += " So many may come from a shared error or a separate group."
    return sentence


@singledispatch
def _findings(result: object) -> list[str]:
    """Return what an included result adds to the findings. Most add only their tables."""
    return []


@_findings.register
def _on_regression(regression: Regression) -> list[str]:
    used = count(regression.n_components, "component")
    return [f"A regression on {used} accounts for {percent(regression.r2)} of the variance of {regression.target}."]


@_findings.register
def _on_rotation(rotation: Rotation) -> list[str]:
    return [f"After {rotation.method} rotation, {reading.sentence}" for reading in rotation.readings[:MOST_ROTATED]]
