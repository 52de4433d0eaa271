"""The sentences of a fit's report: its findings, its methods, and the code that repeats it."""

from typing import Any

import numpy as np

from truepca import __version__
from truepca.analysis.outliers import Outliers
from truepca.analysis.regression import Regression
from truepca.analysis.retention import Retention, kept
from truepca.analysis.rotation import Rotation
from truepca.analysis.spectrum import is_truncated
from truepca.analysis.stability import Stability
from truepca.base import count, listing
from truepca.model.result import Model
from truepca.present.geometry.coloring import Coloring, Groups
from truepca.present.geometry.rows import LEADING, coordinates, row_weights, separation
from truepca.present.geometry.variables import discussed
from truepca.present.number_formats import percent, significant

MOST_NAMED = 12
ROTATIONS = {
    "varimax": "varimax rotation with Kaiser normalization",
    "promax": "promax rotation with power 4",
    "oblimin": "direct oblimin rotation with δ = 0",
}
LEVELS = {"permutation": "permutations of each variable", "simulation": "simulated normal tables"}


def headline(model: Model) -> str:
    k = min(max(kept(model), discussed(model)), max(len(model.variables) - 1, 1))
    leading = "The first component holds" if k == 1 else f"The first {k:,} components hold"
    rows = f" in {count(model.n_used, 'row')}" if model.n_used else ""
    variables = count(len(model.variables), "variable")
    return f"{leading} {percent(model.cumulative[k - 1])} of the variance of {variables}{rows}."


def grouping(model: Model, color: Coloring) -> list[str]:
    if not isinstance(color, Groups) or len(color.levels) < 2:
        return []
    components = tuple(range(min(discussed(model), LEADING)))
    shares = separation(coordinates(model, components), color, row_weights(model))
    best = int(shares.argmax())
    return [
        f"Of {listing(model.components[j] for j in components)}, the groups of {color.name} differ most on "
        f"{model.components[best]}: {percent(shares[best], 0)} of its variance lies between them."
        if len(components) > 1
        else f"{percent(shares[0], 0)} of the variance of PC1 lies between the groups of {color.name}."
    ]


def unusual_rows(found: Outliers | None) -> list[str]:
    if found is None:
        return []
    if not found.unusual:
        return ["No row is unusually far from the others, by Hotelling's T² or by Q."]
    n, names = len(found.flagged), [row.label for row in found.unusual[:3]]
    which = f", most of all {listing(names)}" if n > len(names) else f": {listing(names)}"
    sentence = f"{count(n, 'row')} {'is' if n == 1 else 'are'} unusually far from the others{which}."
    return [sentence + " So many suggests heavy tails or a separate group, and not errors." * bool(found.notices)]


def of_result(found: Any) -> tuple[list[str], str]:
    """What a further result adds to the findings, and to the methods."""
    if isinstance(found, Rotation):
        k = len(found.components)
        findings = [_rotated(found, j) for j in range(min(k, MOST_NAMED))]
        return findings, f"The first {count(k, 'component')} underwent {ROTATIONS[found.method]}."
    if isinstance(found, Regression):
        used = count(found.n_components, "component")
        chosen = "" if found.cv_rmse is None else ", their number chosen by cross-validation with the PCA refitted"
        findings = [f"A regression on {used} accounts for {percent(found.r2)} of the variance of {found.target}."]
        return findings, f"{found.target} was regressed on the first {used}{chosen}."
    return [], ""


def _rotated(found: Rotation, j: int) -> str:
    """Each variable goes with the component on which it loads most, if that loading is not small beside the others."""
    sizes = np.abs(found.scaled_loadings)
    own = np.flatnonzero((sizes.argmax(axis=1) == j) & (sizes[:, j] >= sizes[:, j].max() / 2))
    own = own[np.argsort(-sizes[own, j], kind="stable")]
    names = [found.variables[i] + " (−)" * bool(found.scaled_loadings[i, j] < 0) for i in own]
    what = f"gathers {listing(names, 6)}" if names else "has no variable of its own"
    return f"After {found.method} rotation, {found.components[j]} ({percent(found.proportion[j])}) {what}."


def methods(model: Model, retention: Retention, stability: Stability | None, outliers: Outliers | None) -> str:
    """A paragraph for a paper, saying only what was done to this fit."""
    p, shown = len(model.variables), min(discussed(model), 3)
    names = f" ({listing(model.variables, p)})" if model.named and p <= MOST_NAMED else ""
    rows = f" in {count(model.n_used, 'observation')}" if model.n_used else ""
    sizes = (
        f"{percent(model.proportion[j])} (eigenvalue {significant(model.eigenvalues[j], 3)})" for j in range(shown)
    )
    texts = [
        f"Principal component analysis was performed on the {'correlation' if model.scale else 'covariance'} matrix "
        f"of {count(p, 'variable')}{names}{rows}, using truepca {__version__}.",
        *_preparation(model),
        "Loadings are unit eigenvectors, each signed so that its largest entry is positive.",
        f"{listing(model.components[:shown])} accounted for {listing(sizes)} of the total variance.",
        *_retention(model, retention),
    ]
    if stability:
        units = (
            "the observations"
            if stability.groups == model.n_used
            else f"{stability.groups} random groups of observations"
        )
        texts.append(f"95% intervals are based on {stability.resamples:,} bootstrap resamples of {units}.")
    if outliers:
        flagged = (
            f"{len(outliers.flagged):,} exceeded a limit and stayed in the analysis"
            if outliers.unusual
            else "none exceeded a limit"
        )
        texts.append(
            f"Observations were screened with Hotelling's T² and the residual Q on "
            f"{count(outliers.n_components, 'component')}, at a family-wise level of 5%: {flagged}."
        )
    return " ".join(texts)


def _preparation(model: Model) -> list[str]:
    texts = []
    if model.rows:
        texts.append(f"Variables were centered {'and scaled to unit variance' if model.scale else 'but not scaled'}.")
    if constant := int((~model.varying).sum()):
        texts.append(f"{count(constant, 'variable')} did not vary and took no part.")
    if model.n_dropped:
        texts.append(f"Incomplete observations ({model.n_dropped:,}) were excluded.")
    if model.imputation:
        rank = model.imputation.rank
        how = f"regularized iterative PCA with {count(rank, 'component')}" if rank else "the variables' means"
        texts.append(f"Missing values ({model.imputation.cells:,}) were imputed by {how}.")
    if model.n_effective:
        texts.append(f"Observations were weighted (effective sample size {model.n_effective:,.1f}).")
    return texts


def _retention(model: Model, found: Retention) -> list[str]:
    texts = [f"The analysis was limited to {count(len(model.eigenvalues), 'component')}."] * is_truncated(model)
    if found.recommended is not None:
        source = f"{found.draws:,} {LEVELS[found.method]}" if found.method in LEVELS else "random matrix theory"
        held = found.eigenvalues[: found.recommended].sum() / model.total_variance
        share = f", holding {percent(held)} of the variance" if found.recommended else ""
        texts.append(f"Parallel analysis, based on {source}, supported {count(found.recommended, 'component')}{share}.")
    return texts


def python(model: Model) -> str:
    """The call that gives this fit, for when there was no command line."""
    arguments = [f"scale={model.scale}", *[f"n_components={len(model.eigenvalues)}"] * is_truncated(model)]
    if model.rows is None:
        needed, call = ["matrix: the matrix that was analyzed"], "from_matrix(matrix"
        arguments += [f"n={model.n_used}"] * bool(model.n_used)
    else:
        table = model.rows.table
        needed, call = ["data: the table that was analyzed"], "pca(data"
        if [path.name for path in table.paths] == [table.name]:
            needed, call = ["Add options= if the file was read with any."], f"pca({table.name!r}"
        if table.others and len(table.variables) <= max(MOST_NAMED, len(table.others)):
            arguments.append(f"columns={list(table.variables)!r}")
        elif table.others:
            arguments.append(f"exclude={list(table.others)!r}")
        if model.n_effective:
            needed.append("weights: the rows' weights, or the name of their column")
            arguments.append("weights=weights")
        arguments += ['missing="impute"'] * bool(model.imputation)
    lines = [*(f"# {line}" for line in needed), f"fit = truepca.{call}, {', '.join(arguments)})"]
    return "\n".join(["import truepca", "", *lines, 'fit.report("report.html")'])
