"""A fit's arrays as labeled frames."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any

from truepca.base import InputError, listing
from truepca.model.result import Model
from truepca.model.scoring import fitted_rows
from truepca.tables.frames import make_frame

VARIANCE = ("eigenvalues", "proportion", "cumulative")
# What each table's rows are. A two-dimensional one has a column per component.
ROWS = {
    **dict.fromkeys(("variance", *VARIANCE), "component"),
    **dict.fromkeys(("loadings", "scaled_loadings", "correlations", "contributions", "cos2", "mean", "sd"), "variable"),
    **dict.fromkeys(("scores", "row_contributions", "row_cos2", "rows_used"), "row"),
}


def labeled(model: Model, name: str, attribute: Callable[[str], Any]) -> Any:
    if name not in ROWS:
        choices = get_close_matches(str(name), ROWS, n=1) or list(ROWS)
        raise InputError(f"There is no table named {name!r}. Try {listing(choices, most=len(ROWS))}.")
    if name == "variance":
        columns = {part: attribute(part) for part in VARIANCE}
    elif (values := attribute(name)) is None:
        raise InputError(f"This fit has no {name}: its matrix was given without it.")
    else:
        columns = {name: values} if values.ndim == 1 else dict(zip(model.components, values.T, strict=True))
    if ROWS[name] == "row":
        labels, heading = _row_labels(model)
    else:
        labels, heading = list(model.components if ROWS[name] == "component" else model.variables), ROWS[name]
    return make_frame(model.library, columns, labels, heading)


def _row_labels(model: Model) -> tuple[Sequence[Any], str]:
    """The table's own labels, or else the rows' positions."""
    rows = fitted_rows(model)
    labels: Any = rows.table.labels()
    if labels is None:
        labels, heading = rows.used, "row"
        return labels, heading
    chosen = labels.take(rows.used) if hasattr(labels, "take") else [labels[i] for i in rows.used]
    return chosen, rows.table.label_name or ""
