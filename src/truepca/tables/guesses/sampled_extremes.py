"""Extremes from a sample of a long frame's rows, to be checked against the variances that its fit works out anyway.

Finding every column's extremes takes a pass, which would add a quarter to the time of a fit. Whole numbers get that
pass, since a code may lie close to them. A code or a total among fractions lies far from them, so if the sample misses
it, it still inflates the column's variance beyond the sample's.
"""

import numpy as np

from truepca.base import Cells, Floats, Ints
from truepca.tables.guesses.extremes import Extremes, extremes_of
from truepca.tables.memory import apart

FEWEST_SAMPLED = 2**16  # rows. The sample of a shorter frame would say too little, and the pass is over in no time
ONE_IN = 32  # rows is sampled
RUNS = 8  # of adjacent rows, which are much faster to read than scattered ones
SURPRISING = 1.5  # standard errors by which a variance must exceed the sample's. A false alarm costs only a look


class SampledExtremes:
    """Sampled extremes are exact for whole numbers, and for every column if the sample has a gap or a likely code."""

    def __init__(self) -> None:
        self._limits: Floats | None = None  # the largest variance that is no surprise; None if nothing was sampled

    def __call__(self, cells: Cells, whole: Ints) -> Extremes:
        n_rows, width = cells.shape
        if n_rows < FEWEST_SAMPLED or len(whole) > width / 2:
            return extremes_of(cells)
        length = n_rows // (ONE_IN * RUNS)
        starts = np.linspace(0, n_rows - length, RUNS).astype(int).tolist()
        # A run stays in the cache for all that is worked out from it.
        found, center, sums = None, None, np.zeros((2, width))
        with np.errstate(all="ignore"):
            for run in (cells[start : start + length, :] for start in starts):
                found = extremes_of(run, found)
                center = run[0].astype(float) if center is None else center
                shifted = run - center
                sums += np.ones(length) @ shifted, np.einsum("ij,ij->j", shifted, shifted)
            means, squares = sums / (RUNS * length)
            variances = squares - means**2
        assert found is not None
        if len(whole):
            exact = extremes_of(apart(cells, whole.tolist()))
            found.low[whole], found.high[whole] = exact.low, exact.high
        if found.outlying or (len(whole) and exact.outlying) or not np.isfinite(variances).all():
            return extremes_of(cells)
        self._limits = variances * (1 + SURPRISING * np.sqrt(2 / (RUNS * length)))
        return found

    @property
    def exact(self) -> bool:
        """Whether every row was looked at after all."""
        return self._limits is None

    def suspects(self, columns: list[int], variances: Floats) -> list[int]:
        """Return those of the columns whose variance over all rows is more than the sample can explain."""
        if self._limits is None:
            return []
        return [columns[k] for k in np.flatnonzero(~(variances <= self._limits[columns])).tolist()]
