"""Finding the one row or cell by which a table would have to differ to give a claim.

Such a difference changes the matrix of sums of squares by a term of rank 1 or 2. So all the candidates can be
decomposed at once and ranked by their distance from the claim. Only the best few are then replayed in full.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from truepca.auditing.bounded import TINY, Bounded
from truepca.auditing.layout.claim_layout import AuditInputs, lay_out
from truepca.auditing.sources.data_reference import DataReference
from truepca.base import Floats, Ints
from truepca.claims import SPECTRUM, PieceName

MOST_WORK = 6e6  # Candidates times p³. Beyond this, one round of decompositions takes over a tenth of a second.
MOST_ROW_WORK = 2e8  # The same for whole rows, which take one round where cells take a dozen.
SPARE_NUMBERS = 3  # The claim must hold this many more numbers than are fitted, or some candidate would fit by chance.
MOST_VECTORS = 3  # The leading loadings tell the candidates apart well enough.
LEAST_TOLERANCE = 1e-9  # of a unit vector's entry, or of a share
NEAR = 3.0  # A candidate is worth replaying if no number is off by more than this many tolerances.
MOST_CANDIDATES = 2
NEWTON_STEPS, STEPS_FOR_ALL, MOST_FOLLOWED = 12, 3, 40  # After a few steps, only the most promising cells go on.
DIFFERENCE_STEP = 1e-5  # in deviations


@dataclass(frozen=True)
class NearbyTables:
    """Nearby tables are those that differ from the data in one row or one cell."""

    mean: Floats
    centered: Floats
    scales: tuple[bool, ...]
    shares: Bounded  # the claimed variances over their own sum, which no convention changes
    vectors: Bounded  # the claimed loadings at unit length

    @classmethod
    def of(cls, inputs: AuditInputs, data: DataReference) -> NearbyTables | None:
        """Return the search for this claim, or None if the table is too large or the claim says too little."""
        n, p = len(data.rows), data.p
        if n <= 2 or n * p**3 > MOST_ROW_WORK or not data.sd.value.all():
            return None
        pieces = lay_out(inputs)[0].pieces
        shares, vectors = Bounded.of([]), Bounded.of(np.empty((p, 0)))
        if (listed := next((pieces[name] for name in SPECTRUM if name in pieces), None)) and listed.given.all():
            shares = listed.variances / listed.variances.sum()
        if (loadings := pieces.get(PieceName.LOADINGS)) is not None and loadings.given.all():
            vectors = loadings.bounded[:, :MOST_VECTORS].normalized()
        scales = data.scales if inputs.stated_scale is None else (inputs.stated_scale,)
        centered = data.rows.dense[data.rows.positions] - data.mean.value
        nearby = cls(
            data.mean.value, centered, scales, shares.widened(LEAST_TOLERANCE), vectors.widened(LEAST_TOLERANCE)
        )
        return nearby if nearby.n_numbers >= SPARE_NUMBERS else None

    @property
    def n_numbers(self) -> int:
        """Return how many independent numbers the claim is compared in."""
        p, k = self.vectors.value.shape
        return int(max(len(self.shares) - 1, 0) + k * p - k * (k + 1) // 2)

    def _residuals(self, changes: Floats, scale: bool) -> Floats:
        """Return, for each change to the sums of squares, how many tolerances each claimed number is off."""
        matrices = self.centered.T @ self.centered + changes
        if scale:
            lengths = np.sqrt(np.einsum("mii->mi", matrices).clip(TINY))
            matrices = matrices / lengths[:, :, None] / lengths[:, None, :]
        values, vectors = np.linalg.eigh(np.nan_to_num(matrices, posinf=0, neginf=0))
        values, vectors = values[:, ::-1][:, : len(self.shares)], vectors[:, :, ::-1][:, :, : len(self.vectors.T)]
        of_values = (values / values.sum(axis=1, keepdims=True) - self.shares.value) / self.shares.slack
        signs = np.sign((vectors * self.vectors.value).sum(axis=1, keepdims=True))
        of_vectors = (vectors * signs - self.vectors.value) / self.vectors.slack
        residuals: Floats = np.hstack([of_values, of_vectors.reshape(len(changes), -1)])
        return np.nan_to_num(residuals, nan=1 / LEAST_TOLERANCE)

    def _of_added(self, rows: Floats, count: int) -> Floats:
        """Return the change from adding each of these centered rows `count` times, where −1 takes it away."""
        n = len(self.centered)
        return np.asarray(count * n / (n + count) * rows[:, :, None] * rows[:, None, :])

    def rows_counted(self, times: int) -> Ints:
        """Return the ordinals of the rows that give the claim if they count this many times in place of once."""
        changes = self._of_added(self.centered, times - 1)
        return _nearest(np.min([np.abs(self._residuals(changes, scale)).max(axis=1) for scale in self.scales], axis=0))

    def _of_cells(self, rows: Ints, columns: Ints, shifts: Floats) -> Floats:
        moves = np.eye(len(self.mean))[columns] * shifts[:, None]
        half = moves[:, :, None] * (self.centered[rows] + moves * (1 - 1 / len(self.centered)) / 2)[:, None, :]
        return np.asarray(half + half.transpose(0, 2, 1))

    def changed_cells(self) -> Iterator[tuple[int, int, float]]:
        """Yield the row, the column and the value of each cell that would give the claim, by Gauss–Newton steps."""
        n, p = self.centered.shape
        if n * p**4 > MOST_WORK or self.n_numbers <= SPARE_NUMBERS:
            return
        for scale in self.scales:
            # The change is quadratic in the shift, so each cell starts on both sides of its value.
            rows, columns, sides = np.indices((n, p, 2)).reshape(3, -1)
            sd = self.centered.std(axis=0)[columns]
            shifts = sd * (2 * sides - 1)
            for step in range(NEWTON_STEPS):
                off = self._residuals(self._of_cells(rows, columns, shifts), scale)
                moved = self._residuals(self._of_cells(rows, columns, shifts + DIFFERENCE_STEP * sd), scale)
                slope = (moved - off) / DIFFERENCE_STEP
                steps = -(slope * off).sum(axis=1) / np.square(slope).sum(axis=1).clip(TINY)
                distances = np.abs(off + slope * steps[:, None]).max(axis=1)
                shifts = shifts + steps * sd
                if step == STEPS_FOR_ALL - 1:
                    best = np.argsort(distances)[:MOST_FOLLOWED]
                    rows, columns, shifts, sd = rows[best], columns[best], shifts[best], sd[best]
            for m in _nearest(distances)[:1].tolist():
                i, j = int(rows[m]), int(columns[m])
                yield i, j, float(self.mean[j] + self.centered[i, j] + shifts[m])

    def added_rows(self) -> Iterator[Floats]:
        """Yield a further row that would give the claim. Its mirror image about the mean would do as well."""
        p, sd = len(self.mean), self.centered.std(axis=0)
        if self.n_numbers < p + SPARE_NUMBERS or p**5 > MOST_WORK:
            return
        for scale in self.scales:

            def residuals(rows: Floats, scale: bool = scale) -> Floats:
                return self._residuals(self._of_added(rows * sd, 1), scale)

            rows = _gauss_newton(residuals, np.linalg.svd(self.centered / sd, full_matrices=False)[2])
            for m in _nearest(np.abs(residuals(rows)).max(axis=1))[:1].tolist():
                yield self.mean + rows[m] * sd


def _gauss_newton(residuals: Callable[[Floats], Floats], points: Floats) -> Floats:
    """Return where each of several starting points comes to rest. `residuals` takes them all at once."""
    for _ in range(NEWTON_STEPS):
        off = residuals(points)
        moved = [residuals(points + DIFFERENCE_STEP * direction) for direction in np.eye(points.shape[1])]
        slopes = (np.stack(moved, axis=2) - off[:, :, None]) / DIFFERENCE_STEP
        points = points - (np.linalg.pinv(slopes) @ off[:, :, None])[:, :, 0]
    return points


def _nearest(distances: Floats) -> Ints:
    best = np.argsort(distances, kind="stable")[:MOST_CANDIDATES]
    return best[distances[best] <= NEAR]
