"""From a table to a model."""

from collections.abc import Iterator

import numpy as np

from truepca.base import InputError, Notice, count
from truepca.linalg import routes
from truepca.linalg.costs import GUESS, Costs
from truepca.linalg.moments import Products
from truepca.linalg.problem import Problem, Wanted
from truepca.linalg.threads import without_spinning
from truepca.model import notices
from truepca.model.fitted_rows import FittedRows
from truepca.model.result import Model
from truepca.model.settling import read_request, settle, wanted
from truepca.model.survey import Survey, enough_rows, gap_listing, survey, variances
from truepca.tables.table import Table


def fit_table(
    table: Table, *, scale: bool = True, n_components: float | None = None, route: str | None = None
) -> Model:
    """PCA of the table's complete rows. `route` overrides the first choice, for tests and benchmarks."""
    request = read_request(n_components)
    costs = _costs(table, request)
    plan = routes.choose(costs, random_access=table.cells is not None)
    try:
        if not plan:
            raise routes.TooLargeError
        with without_spinning(costs.n * costs.p, costs.size):
            return _fit(table, scale, request, costs, plan if route is None else {route: 0.0, "careful": np.inf})
    except MemoryError:
        raise _too_large(table, costs) from None


def _costs(table: Table, request: float | None) -> Costs:
    p = len(table.variables) if table.cells is None else table.cells.shape[1]
    n = 2 * p if table.cells is None else table.cells.shape[0]  # a table streams only if it is tall
    k = GUESS if isinstance(request, float) else int(request or p)
    return Costs(n, p, min(k, n, p), getattr(table.cells, "nnz", None))


def _fit(table: Table, scale: bool, request: float | None, costs: Costs, plan: dict[str, float]) -> Model:
    # On a tall table, the pass that finds the means forms the matrix too.
    first = next(iter(plan))
    form: Products = "none" if first == "lanczos" or costs.n < costs.p else "single" if first == "mixed" else "double"
    found = survey(table, form)
    summary = enough_rows(table, found)
    varying, variance = variances(table, summary)
    rows = FittedRows(table, summary, found.whole, varying, np.sqrt(variance), scale, found.sample)
    n, p = summary.count, int(np.count_nonzero(varying))
    total = float(p if scale else np.add.reduce(variance * varying))
    problem = _pose(rows, wanted(request, n, p, total), single=form == "single")
    if "mixed" in plan and not 1e-25 < variance.min() <= variance.max() < 1e25:  # beyond float32's range
        plan = {name: cost for name, cost in plan.items() if name != "mixed"}
    name, pairs = routes.solve(problem, plan, costs)
    solved = settle(problem, pairs)
    remarks = [*table.notices, *_about_rows(table, found, n), *notices.about_solution(table.variables, problem, solved)]
    if n > 3 and solved.rank < p:
        remarks += notices.about_duplicates(table.variables, summary, problem, solved)
    return Model(
        variables=table.variables,
        named=table.named,
        scale=scale,
        eigenvalues=solved.eigenvalues,
        loadings=solved.loadings,
        total_variance=total,
        varying=varying,
        mean=summary.mean,
        sd=rows.sd * varying,
        n_used=n,
        n_dropped=found.incomplete,
        rank=solved.rank,
        route=name,
        residual=pairs.residual,
        notices=tuple(remarks),
        spectrum=solved.spectrum,
        matrix=problem.matrix,
        rows=rows,
        n_effective=summary.effective if summary.weighted else None,
    )


def _pose(rows: FittedRows, asked: Wanted, single: bool) -> Problem:
    """The problem takes over any cross-products, and turns them into R or S in place."""
    summary, varying, sd, n = rows.moments, rows.varying, rows.sd, rows.moments.count
    # Half an ulp of the offset, and a few roundings of the spread. Few rows, or many columns, let noise line up.
    lining_up = 0.5 + (1 + 0.5 * len(sd) ** 0.5) / n**0.5
    noise = rows.table.epsilon * (np.abs(summary.shift) / sd + 4) * (varying * lining_up)
    matrix, summary.cross = summary.cross, None
    problem = Problem(n, varying, sd, rows.scale, asked, noise, rows.operator, wide=matrix is None and n < len(sd))
    if matrix is not None:
        factor = varying / sd if rows.scale else varying
        with np.errstate(invalid="ignore"):  # float32 products may have overflowed, and then go unused
            matrix *= factor / summary.divisor
            matrix *= factor[:, None]
        matrix.flat[:: len(matrix) + 1] = varying if rows.scale else varying * summary.squares / summary.divisor
        problem.matrix, problem.rough = (None, matrix) if single else (matrix, None)
    return problem


def _about_rows(table: Table, found: Survey, n: int) -> Iterator[Notice]:
    if found.incomplete and found.gaps is not None:
        heavy = " That is much of the table, and the rest may not be typical: consider imputing the gaps."
        yield Notice(
            "dropped-rows",
            f"Dropped {found.incomplete:,} of {count(table.n_rows, 'row')} for missing values in "
            f"{gap_listing(table, found.gaps)}.{heavy if found.incomplete > table.n_rows / 5 else ''}",
        )
    if weightless := table.n_rows - found.incomplete - n:
        yield Notice("zero-weights", f"Left out {count(weightless, 'row')} with weight 0.")


def _too_large(table: Table, costs: Costs) -> InputError:
    limit = routes.memory_limit()
    fits = [k for k in (1000, 200, 50, 10, 2) if k < min(costs.k, costs.size / 4) and table.cells is not None]
    fits = [k for k in fits if Costs(costs.n, costs.p, k).memory("lanczos") < limit / 2]
    advice = (
        f"Ask for at most {fits[0]:,} components" if fits else f"Choose at most {int((limit / 100) ** 0.5):,} columns"
    )
    return InputError(
        f"Finding {count(costs.k, 'component')} of the {count(costs.p, 'column')} in {table.name} needs about "
        f"{costs.memory('careful') / 1e9:,.1f} GB, more than is free of the {limit / 1e9:,.1f} GB here. {advice}."
    )
