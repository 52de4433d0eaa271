"""One pass over complete rows: their count, mean and centered cross-products, in a form that merges exactly."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, Mask
from truepca.linalg import products
from truepca.linalg.constancy import FEW_ULPS, values_differ
from truepca.linalg.dense_operator import Centering
from truepca.linalg.device_operator import DeviceOperator
from truepca.linalg.devices import DeviceCells
from truepca.linalg.threads import share
from truepca.linalg.tiles import ALL, TILE, Ranges, Shifter, by_columns, cuts, grid

EPSILON = float(np.finfo(np.float64).eps)

Products = Literal["double", "single", "none"]  # the precision in which cross-products are formed, if they are

FAR_SHIFT = 4  # deviations; removing a larger offset from the sums of squares would cancel over a digit
UNDERFLOW = 1e-290  # a variance below this may be made of squares that underflowed

# Each row's weight in the plain sum and in the fingerprint. The period is prime, so no regular shuffle hides in it.
_PERIOD = 8191
_PROBES = np.ones((2, _PERIOD + TILE))
_PROBES[1] = np.resize(0.5 + np.modf(np.arange(_PERIOD) ** 2 * 0.6180339887498949)[0], _PERIOD + TILE)


def probes(rows: slice) -> Floats:
    """Return a row of ones, and below it an irregular number near 1 for each position, for at most TILE rows."""
    first = rows.start % _PERIOD
    return _PROBES[:, first : first + rows.stop - rows.start]


def all_probes(n: int) -> Floats:
    """Return the probes of the first n rows."""
    return np.hstack([probes(rows) for rows in cuts(n, TILE)])


class NotFiniteError(ArithmeticError):
    """A sum met a gap or an infinity, or overflowed."""


@dataclass(slots=True)
class Moments:
    """The moments summarize some rows. The mean is kept in two parts, since one float near 1e9 resolves only 1e-7."""

    count: int
    weight: float  # Σw, which is the count without weights
    concentration: float  # Σ(w/Σw)², which is 1/count without weights
    shift: Floats
    offset: Floats  # mean − shift
    squares: Floats  # Σw(x − mean)², always formed in float64
    cross: Floats | None  # Σw(x − mean)(x − mean)ᵀ
    fingerprint: Floats  # Σ probe·√w·(x − mean): it changes when a value changes or moves
    extremes: Floats | None  # 2 × p, where a column may be constant, else ∓inf; None when no column may be
    frequencies: bool = False  # whether each weight is the number of times that its row counts
    strip_squares: Floats | None = None  # Σw(x − shift)² of each of `products.strips`, if there were several in float64
    ranges: Floats | None = None  # 2 × p: each column's least and greatest value, if they were asked for

    @property
    def mean(self) -> Floats:
        return self.shift + self.offset

    @property
    def divisor(self) -> float:
        """The divisor that makes the covariances unbiased: n − 1, or its counterpart under weights."""
        if self.frequencies or not self.weighted:
            return self.weight - 1.0
        return self.weight * (1 - self.concentration)

    @property
    def observations(self) -> int:
        """The number of rows, each counted by its frequency."""
        return round(self.weight) if self.frequencies else self.count

    @property
    def effective(self) -> float:
        """How many rows of equal weight would be as informative."""
        return 1 / self.concentration

    @property
    def weighted(self) -> bool:
        """Whether the weights are other than all 1."""
        return self.count != self.weight or abs(self.concentration * self.count - 1) > 1e-12

    def varying(self, epsilon: Floats | float) -> Mask:
        """Return the columns whose values differ by more than a few times the stored values' spacing."""
        if self.extremes is None:
            return np.ones(len(self.shift), dtype=bool)
        low, high = self.extremes
        varying: Mask = np.isinf(high) | values_differ(low, high, epsilon)
        return varying

    def merge(self, other: "Moments") -> "Moments":
        """Return the summary of both sets of rows (Chan's update)."""
        weight = self.weight + other.weight
        step = (other.shift - self.shift) + (other.offset - self.offset)
        mine, theirs = self.weight / weight, other.weight / weight
        pull = step * (self.weight * theirs)
        cross = extremes = None
        if self.cross is not None and other.cross is not None:
            cross = self.cross + other.cross
            products.add_outer(cross, pull, step)
        if self.extremes is not None and other.extremes is not None:
            extremes = np.sort(np.vstack([self.extremes, other.extremes]), axis=0)[[0, -1]]
        return Moments(
            self.count + other.count,
            weight,
            self.concentration * mine**2 + other.concentration * theirs**2,
            self.shift,
            self.offset + step * theirs,
            self.squares + other.squares + pull * step,
            cross,
            self.fingerprint + other.fingerprint,
            extremes,
        )


def moments(
    cells: Cells,
    weights: Floats | None = None,
    epsilon: Floats | float = EPSILON,
    form: Products = "double",
    *,
    ranged: bool = False,
) -> Moments:
    """Summarize at least one row. `epsilon` is the stored values' spacing; `form` says how to form `cross`.

    `ranged` asks for `ranges` too, which a table on a device does not give.
    """
    with np.errstate(all="ignore"):
        summary = _moments_about_shift(_rough_mean(cells), cells, weights, form, ranged)
        # A column whose variance is at the level of rounding may be constant, and its extremes must decide.
        rounding = 2 * FEW_ULPS * (epsilon + EPSILON) * summary.shift
        maybe_constant = summary.squares <= summary.weight * (rounding * rounding + UNDERFLOW)
        far = summary.offset**2 * (summary.weight / FAR_SHIFT**2) > summary.squares
        if np.count_nonzero(far & ~maybe_constant):
            summary = _moments_about_shift(summary.mean, cells, weights, form, ranged)
    if np.count_nonzero(maybe_constant):
        summary.extremes = _extremes(cells, maybe_constant)
    return summary


def weight_totals(n: int, weights: Floats | None) -> tuple[float, float]:
    """Return the total weight and its concentration."""
    if weights is None:
        return float(n), 1 / n
    shares = weights / (weight := float(weights.sum()))
    return weight, float(shares @ shares)


def _rough_mean(cells: Cells) -> Floats:
    """Return the mean of a small table, or of four short runs spread over a large one, which may be sorted."""
    n, p = cells.shape
    if n * p <= TILE:
        mean: Floats = np.dot(_PROBES[0, :n], cells[ALL, ALL]) / n
        return mean.astype(float, copy=False)
    run = max(1, min(16, n // 64))
    starts = [(n - run) * i // 3 for i in range(4)]
    return sum((cells[i : i + run, ALL].sum(axis=0, dtype=float) for i in starts), np.zeros(p)) / (4 * run)


def _moments_about_shift(shift: Floats, cells: Cells, weights: Floats | None, form: Products, ranged: bool) -> Moments:
    """Return the moments from sums over the rows less `shift`, which should be near their mean."""
    n, root = cells.shape[0], None if weights is None else np.sqrt(weights)
    if isinstance(cells, DeviceCells):
        sums, probe_sum, cross, strip_squares, ranges = _sums_on_device(shift, cells, root, form)
    else:
        sums, probe_sum, cross, strip_squares, ranges = _sums_about(shift, cells, root, form, ranged)
    weight, concentration = weight_totals(n, weights)
    offset = sums[0] / weight
    squares = (cross.diagonal() if form == "double" else sums[2]) - sums[0] * offset
    if form != "none":
        products.add_outer(cross, sums[0], -offset)
    fingerprint = sums[1] - probe_sum * offset
    summary = Moments(
        n, weight, concentration, shift, offset, squares, cross if cross.size else None, fingerprint, None
    )
    if len(strip_squares) > 1:
        summary.strip_squares = np.array(strip_squares)
    if ranges:
        summary.ranges = np.array([np.fmin.reduce(ranges)[0], np.fmax.reduce(ranges)[1]])
    return summary


class _Sums(NamedTuple):
    """These are sums over some rows z, each less the shift and times the root of its weight."""

    columns: Floats  # 3 × p: Σ√w·z, Σprobe·z and, unless `cross` is in float64 and so has it, Σz²
    probes: Floats  # Σprobe·√w
    cross: Floats  # Σzzᵀ, or empty
    strip_squares: list[Floats]
    ranges: list[Floats]  # of each worker, if they were asked for


def _sums_about(shift: Floats, cells: Cells, root: Floats | None, form: Products, ranged: bool) -> _Sums:
    n, p = cells.shape

    def work(strips: Iterator[tuple[slice, slice]]) -> _Sums:
        ranges = Ranges(p) if ranged else None
        shifted, cross = Shifter(cells, shift, ranges), products.CrossSum(0 if form == "none" else p)
        sums, probe_sum, strip_squares = np.zeros((3, p)), np.zeros(1), []

        def summed(rows: slice, columns: slice) -> Floats:
            """Add a tile to the sums, and return it shifted and weighted."""
            z, probe = shifted(rows, columns), probes(rows)
            if root is not None:
                z *= root[rows, None]
                probe = np.vstack([root[rows], probe[1]])
            partial = products.two_rows(probe, z)
            if not math.isfinite(np.add.reduce(partial[0])):
                raise NotFiniteError
            sums[:2, columns] += partial
            if not columns.start:
                probe_sum[0] += np.dot(probe[0], probe[1])
            if form != "double":
                sums[2, columns] += np.einsum("ij,ij->j", z, z)
            return z

        with np.errstate(all="ignore"):  # The setting is for each thread.
            for rows, columns in strips:
                if form == "none":
                    summed(rows, columns)
                elif form == "single":
                    cross.add(_in_float32(cells, rows, summed))
                else:
                    before = cross.total.diagonal().copy()
                    cross.add(summed(rows, ALL))
                    strip_squares.append(cross.total.diagonal() - before)
        return _Sums(sums, probe_sum, cross.result(), strip_squares, [] if ranges is None else [ranges.result()])

    if form == "none":
        parts = share(work, grid(cells), n * p)
    else:
        strips = products.strips(n, p, itemsize=8 if form == "double" else 4)
        parts = share(work, [(rows, ALL) for rows in strips], products.threaded_cells(n, p))
    return parts[0] if len(parts) == 1 else _Sums(*map(products.total, zip(*parts, strict=True)))


def _sums_on_device(shift: Floats, cells: DeviceCells, root: Floats | None, form: Products) -> _Sums:
    device, (n, p) = cells.device, cells.shape
    probe, squares = all_probes(n), device.send(np.zeros(p))
    if root is not None:
        probe[0] = root
    sums, cross = device.send(np.zeros((2, p))), device.send(np.zeros((0, 0) if form == "none" else (p, p)))
    for rows, z in DeviceOperator(cells, Centering(shift), np.ones(p), root).device_strips():
        sums += device.send(probe[:, rows]) @ z
        squares += device.xp.sum(z * z, axis=0)
        if form != "none":
            cross += z.T @ z
    columns = np.vstack([device.fetch(sums), device.fetch(squares)])
    if not np.isfinite(columns[0]).all():
        raise NotFiniteError
    return _Sums(columns, probe[:1] @ probe[1], device.fetch(cross).copy(), [], [])


def _in_float32(cells: Cells, rows: slice, read: Callable[[slice, slice], Floats]) -> NDArray[np.float32]:
    """Return a strip in float32. It is read a tile at a time, so that the float64 values never leave the cache."""
    height, p, columnwise = rows.stop - rows.start, cells.shape[1], by_columns(cells)
    strip = np.empty((height, p), np.float32, order="F" if columnwise else "C")
    if columnwise:
        for columns in cuts(p, TILE // height + 1):
            strip[:, columns] = read(rows, columns)
    else:
        for part in cuts(height, TILE // p + 1):
            strip[part] = read(slice(rows.start + part.start, rows.start + part.stop), ALL)
    return strip


def _extremes(cells: Cells, chosen: Mask) -> Floats:
    """Return the least and greatest value of each chosen column, and ∓inf for the others."""
    if isinstance(cells, DeviceCells):
        return np.where(chosen, cells.extremes(), [[-np.inf], [np.inf]])
    low, high = np.where(chosen, np.inf, -np.inf), np.where(chosen, -np.inf, np.inf)
    for rows, columns in grid(cells):
        if len(here := np.flatnonzero(chosen[columns])):
            x = cells[rows, columns.start + here[0] : columns.start + here[-1] + 1][:, here - here[0]]
            here += columns.start
            low[here], high[here] = np.minimum(low[here], x.min(axis=0)), np.maximum(high[here], x.max(axis=0))
    return np.vstack([low, high])
