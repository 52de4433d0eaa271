"""What goes into the report of a fit. A part that the fit does not allow is left out."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from truepca.analysis import contributions as quality
from truepca.analysis.adequacy import adequacy
from truepca.analysis.outliers import outliers
from truepca.analysis.overview import overview
from truepca.analysis.retention import retention
from truepca.analysis.stability import stability
from truepca.auditing.self_check import check_model
from truepca.base import Floats, InputError
from truepca.model.result import Model
from truepca.present import audit, interpretation, summary
from truepca.present.document import Facts, Grid, Heading, Items, Part, matrix
from truepca.present.geometry.variables import discussed, strongest
from truepca.present.number_formats import fixed, percent
from truepca.present.report import prose
from truepca.present.report.explorer import colorings, explorer, hoverable
from truepca.present.report.pictures import pictures

MOST_VARIABLES, MOST_COLUMNS = 60, 13
MOST_VARIANCES = 24
MOST_FOR_ADEQUACY = 500

T = TypeVar("T")


def contents(
    model: Model, color: Any, command: str | None, results: Sequence[Any], title: str | None
) -> dict[str, Any]:
    extra = [part for result in results for part in interpretation.document(result)]
    told = [prose.of_result(result) for result in results]
    colors = colorings(model, color)
    k = discussed(model)
    reading = overview(model, n_components=k, thorough=True)
    intervals = _allowed(stability, model, k)
    unusual, rules = _allowed(outliers, model), retention(model)
    adequate = _allowed(adequacy, model) if len(model.variables) <= MOST_FOR_ADEQUACY else None
    further = [interpretation.document(result) for result in (rules, intervals, adequate, unusual) if result]
    screen, shown = summary.document(model), hoverable(model)
    return {
        "title": title or _first(Heading, screen).text.removesuffix(" of the data"),
        "setting": _first(Facts, screen),
        "headline": prose.headline(model),
        "findings": [
            *_first(Items, interpretation.document(reading)).texts,
            *(sentence for findings, _ in told for sentence in findings),
            *(sentence for found in colors[:1] for sentence in prose.grouping(model, found)),
            *prose.unusual_rows(unusual),
        ],
        "pictures": pictures(model, colors[0] if colors else None, shown),
        "rows": explorer(model, colors, shown) if model.rows else None,
        "n_used": model.n_used,
        "embedded": [found.name for found in colors],
        "tables": [
            *(Heading("Variance"), summary.variance(model, MOST_VARIANCES)),
            *_of_variables(model),
            *(part for parts in further if parts[0] not in extra for part in parts),
            *extra,
        ],
        "notices": [*model.notices, *reading.notices],
        "outcome": check_model(model),
        "audit": audit,
        "methods": " ".join([prose.methods(model, rules, intervals, unusual), *(how for _, how in told if how)]),
        "command": command or prose.python(model),
    }


def _allowed(analysis: Callable[..., T], *arguments: Any) -> T | None:
    try:
        return analysis(*arguments)
    except InputError:
        return None


def _first(kind: type[T], parts: Sequence[Part]) -> T:
    return next(part for part in parts if isinstance(part, kind))


def _of_variables(model: Model) -> list[Part]:
    p, k = model.loadings.shape
    shown = min(k if p <= MOST_VARIABLES else discussed(model), MOST_COLUMNS)
    picked = np.sort(strongest(model.loadings[:, :shown], MOST_VARIABLES))
    cuts = [f"the {len(picked)} strongest of {p:,} variables"] * (len(picked) < p)
    cuts += [f"{shown} of {k:,} components"] * (shown < k)

    def table(title: str, values: Floats, style: Callable[[float], str]) -> list[Part]:
        names = [model.variables[i] for i in picked]
        grid = matrix(values[picked, :shown], names, model.components[:shown], style=style, most=p)
        return [Heading(title), Grid(grid.header, grid.rows, f"Showing {' and '.join(cuts)}." if cuts else "")]

    return [
        *table("Loadings (unit eigenvectors)", model.loadings, partial(fixed, decimals=3 + (p > 1_000))),
        *table("Correlations of the variables with the components", quality.correlations(model), fixed),
        *table(
            "Contributions of the variables", quality.contributions(model), partial(percent, decimals=1 + (p > 100))
        ),
    ]
