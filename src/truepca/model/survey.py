"""The first pass over a table: the moments of its usable rows, and the refusals that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from truepca.base import Floats, InputError, Ints, Mask, count, listing
from truepca.linalg.gaps import InfinityError
from truepca.linalg.moments import Moments, NotFiniteError, Products, moments
from truepca.linalg.sparse import Sparse, sparse_moments
from truepca.linalg.tiles import ALL, cuts
from truepca.model.fitted_rows import Usable, refuse_infinity, usable
from truepca.model.sampling import RowSample
from truepca.tables.table import Block, Table

T = TypeVar("T")

SMALLEST, LARGEST = 1e-280, 1e280  # variances: beyond these, float64 loses digits in sums and eigenvalues


@dataclass(slots=True)
class Survey:
    moments: Moments | None  # None without a usable row
    incomplete: int
    gaps: Ints | None  # per column; None if there are none
    whole: Usable | None = None  # only for a table with random access
    sample: RowSample | None = None  # only for one that streams

    def merge(self, other: "Survey") -> "Survey":
        with np.errstate(all="ignore"):  # overflow is refused afterward, with the column's name
            summary = _either_or_both(self.moments, other.moments, Moments.merge)
        gaps, sample = (
            _either_or_both(self.gaps, other.gaps, np.add),
            _either_or_both(self.sample, other.sample, RowSample.merge),
        )
        return Survey(summary, self.incomplete + other.incomplete, gaps, None, sample)


def _either_or_both(a: T | None, b: T | None, merge: Callable[[T, T], T]) -> T | None:
    return b if a is None else a if b is None else merge(a, b)


def refuse_a_matrix(table: Table) -> None:
    """A symmetric square table is nearly always a covariance or correlation matrix, passed by mistake."""
    cells: Any = table.cells
    if cells is None or (n := cells.shape[0]) != cells.shape[1] or n < 2:
        return
    if hasattr(cells, "nnz"):
        symmetric = not (cells != cells.T).nnz
    else:
        pairs = ((cells[rows, ALL], cells[ALL, rows].T) for rows in (slice(0, 1), *cuts(n, 256)))
        symmetric = all(np.allclose(a, b, rtol=1e-5, atol=0) for a, b in pairs)
    if symmetric:
        raise InputError(
            f"The {n:,} × {n:,} values in {table.name} are symmetric, as in a covariance or correlation matrix. "
            "Analyze them with from_matrix (--matrix). If the rows really are observations, pass observations=True "
            "(--observations)."
        )


def survey(table: Table, form: Products) -> Survey:
    try:
        if table.cells is None:
            return table.fold(partial(_survey_streamed, sample=not table.remote), Survey.merge)
        return _survey_block(Block(0, table.cells, table.weights), table.epsilon, form)
    except InfinityError as error:
        raise refuse_infinity(table, error) from None
    except NotFiniteError:
        raise InputError(
            f"Some values in {table.name} are so large that their sum overflows. Express them in a larger unit."
        ) from None


def _survey_streamed(block: Block, sample: bool) -> Survey:
    # Column types may be revised during the pass, so any column may yet prove to be stored in float32.
    found = _survey_block(block, np.full(block.cells.shape[1], float(np.finfo(np.float32).eps)), "double")
    if found.moments and found.whole and sample:
        found.sample = found.whole.sample(block.start)
    found.whole = None
    return found


def _survey_block(block: Block, epsilon: Floats, form: Products, look: bool = False) -> Survey:
    rows = usable(block, look)
    if not rows.cells.shape[0]:
        return Survey(None, rows.incomplete, rows.gaps, rows)
    try:
        if isinstance(rows.cells, Sparse):
            summary = sparse_moments(rows.cells, rows.weights, epsilon)
        else:
            summary = moments(rows.cells, rows.weights, epsilon, form)
    except NotFiniteError:
        if look:
            raise
    else:
        return Survey(summary, rows.incomplete, rows.gaps, rows)
    return _survey_block(block, epsilon, form, look=True)


def enough_rows(table: Table, found: Survey) -> Moments:
    if found.moments is not None and found.moments.count > 1:
        if not 1e-250 < found.moments.weight < 1e250:
            raise InputError(
                f"The weights add up to {found.moments.weight:.0e}. Rescale them: only their ratios matter."
            )
        if found.moments.divisor > 1e-8 * found.moments.weight:
            return found.moments
        raise InputError(
            f"One row of {table.name} has nearly all the weight, which leaves no variance. Check the weights."
        )
    n = found.moments.count if found.moments else 0
    advice = ""
    if found.gaps is not None and found.incomplete:
        advice = (
            f" The gaps are in {gap_listing(table, found.gaps)}. Leave out the emptiest columns, or impute the gaps."
        )
    raise InputError(f"PCA needs at least two complete rows, and {table.name} has {n} of {table.n_rows:,}.{advice}")


def gap_listing(table: Table, gaps: Ints) -> str:
    """'Ozone (37 gaps) and Solar.R (7 gaps)', the emptiest first."""
    order = np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]
    return listing(f"{table.variables[j]} ({count(int(gaps[j]), 'gap')})" for j in order)


def variances(table: Table, summary: Moments) -> tuple[Mask, Floats]:
    """Which columns vary, and their variances, with 1 for the others."""
    variance = summary.squares / summary.divisor
    varying = summary.varying(table.epsilon)
    if summary.extremes is not None:
        variance[~varying] = 1
        if not varying.any():
            raise InputError(
                f"No column of {table.name} varies over its complete rows, so there is nothing to analyze."
            )
    least = SMALLEST / min(1, summary.weight)
    if not least < np.minimum.reduce(variance) <= np.maximum.reduce(variance) < LARGEST:
        j = int(np.argmin((variance > least) & (variance < LARGEST)))
        size, unit = ("little", "smaller") if variance[j] <= least else ("much", "larger")
        raise InputError(
            f"Column {table.variables[j]!r} of {table.name} varies too {size} for float64 to hold its squares "
            f"(deviations must lie between 1e-140 and 1e140). Express it in a {unit} unit."
        )
    return varying, variance
