"""The steps of `prepare=` on the arrays that the estimator is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from truepca.base import InputError
from truepca.preparation import FittedStep, StepRequest
from truepca.preparation.chaining import apply_steps, fit_steps
from truepca.preparation.sparse_blocks import gathered
from truepca.preparation.step_registry import STEPS
from truepca.sklearn.attributes import refuse_gaps
from truepca.tables import Table, is_sparse, open_table
from truepca.tables.choices import keys


def fit(x: Any, names: tuple[str, ...], prepare: Any) -> tuple[tuple[FittedStep, ...], Any]:
    """Return the steps fitted to these rows, and the rows after them."""
    requests = [StepRequest.parse(text) for text in keys(prepare)]
    if any(request.step_class.rows_lost for request in requests):
        raise InputError(
            "diff leaves the first row without scores, and needs the rows in order, which a pipeline does not allow "
            "for. Take the differences of X first, or use truepca.pca."
        )
    with _opened(x, names, refuses_negatives(prepare)) as table:
        prepared, steps, _ = fit_steps(table, requests)
        return steps, _values(prepared)


def apply(x: Any, names: tuple[str, ...], steps: Sequence[FittedStep]) -> Any:
    """Return new rows after fitted steps."""
    with _opened(x, names, not steps[0].takes_negatives) as table:
        return _values(apply_steps(table, steps))


def refuses_negatives(prepare: Any) -> bool:
    """Return whether the first step is meant for values from 0."""
    return any(not step_class.takes_negatives for step_class in _known_classes(prepare)[:1])


def require_batchwise(prepare: Any) -> bool:
    """Return True, or raise AttributeError if a step must see all the rows at once, which hides `partial_fit`."""
    if any(step_class.learns for step_class in _known_classes(prepare)):
        raise AttributeError("partial_fit cannot be used with top or msc, which learn from all the rows. Use fit.")
    return True


def _known_classes(prepare: Any) -> list[type[FittedStep]]:
    """Return the steps' classes. Anything else is passed over, since only `fit` may refuse a parameter."""
    names = (str(text).partition(":")[0].strip().lower() for text in keys(prepare))
    return [StepRequest(name).step_class for name in names if name in STEPS]


@contextmanager
def _opened(x: Any, names: tuple[str, ...], positive_only: bool) -> Iterator[Table]:
    """Yield the rows as a table. A refusal gets the words by which scikit-learn's callers know its kind."""
    refuse_gaps(x)
    table = open_table(x)
    table.schema = replace(table.schema, name="X", variables=names)
    try:
        yield table
    except InputError as error:
        kind = "Negative values in data passed to PCA. " if positive_only and x.min() < 0 else ""
        raise InputError(f"{kind}{error} X has n_samples={x.shape[0]} and n_features={x.shape[1]}.") from None


def _values(table: Table) -> Any:
    cells: Any = (gathered(table) if table.cells is None else table).cells
    return cells if is_sparse(cells) else cells[:, :]
