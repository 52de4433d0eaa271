"""A table on a device as an operator. Its products are formed there in float64, and only their results are fetched."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from truepca.base import Floats
from truepca.linalg.dense_operator import DenseOperator
from truepca.linalg.devices import Device, DeviceCells
from truepca.linalg.tiles import ALL, cuts

PANEL_STEP = 128  # columns; a GPU multiplies in tiles of this width
MOST_PANELS = 6


@dataclass(frozen=True)
class DeviceOperator(DenseOperator):
    """This operator gives the dense one's products, from cells that stay on their device."""

    cells: DeviceCells

    def device_strips(self, *, scaled: bool) -> Iterator[tuple[slice, Any]]:
        """Yield strips of A's rows on the device, each with its span. Unless `scaled`, they lack the factors."""
        send, remainder = self.cells.device.send, self.centering.remainder
        mean, factors = send(self.centering.mean), send(self.factors) if scaled else None
        for span in self.cells.spans(axis=1 if self.transposed else 0):
            rows, columns = (ALL, span) if self.transposed else (span, ALL)
            z = self.cells.in_floats(rows, columns) - mean[columns]  # The mean makes this float64.
            if remainder is not None:
                z -= send(remainder[columns].astype(float))
            if factors is not None:
                z *= factors[columns]
            if self.root is not None:
                z *= send(self.root[rows, None])
            yield span, z.T if self.transposed else z

    def _images(self, vectors: Floats) -> Iterator[tuple[Any, Any]]:
        """Yield each strip with its part of A·V. The factors go to the vectors where they can, which saves a pass."""
        v = self.cells.device.send(self._with_factors(vectors))
        return ((z, z @ v) for _, z in self.device_strips(scaled=self.transposed))

    def times_on_device(self, vectors: Floats, dtype: str = "float64") -> Any:
        """Return A·V as an array of the device."""
        xp = self.cells.device.xp
        return xp.concat([xp.astype(y, getattr(xp, dtype), copy=False) for _, y in self._images(vectors)])

    def times(self, vectors: Floats) -> Floats:
        return self.cells.device.fetch_writable(self.times_on_device(vectors))

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        device = self.cells.device
        parts = (device.xp.concat([z.T @ y, y.T @ y]) if inner else z.T @ y for z, y in self._images(vectors))
        out = device.fetch_writable(sum(parts))
        if not self.transposed:
            out[: len(vectors)] *= self.factors[:, None]
        return out

    def cross(self, single: bool = False) -> Floats:
        # A GPU's float32 products may be set to keep only 10 bits, so float64 is used even where less would do.
        total = DeviceCrossSum(self.cells.device, self.shape[1])
        for _, z in self.device_strips(scaled=True):
            total.add(z)
        return total.result()


class DeviceCrossSum:
    """This sum of zᵀz is formed in panels of its upper triangle, as the array API has no symmetric product."""

    def __init__(self, device: Device, width: int) -> None:
        self.device, self.width = device, width
        self.spans = cuts(width, PANEL_STEP * (width // (MOST_PANELS * PANEL_STEP + 1) + 1))
        self.panels: list[Any] = [0.0] * len(self.spans)

    def add(self, z: Any) -> None:
        for i, span in enumerate(self.spans):
            self.panels[i] += z[:, span].T @ z[:, span.start :]

    def result(self) -> Floats:
        if not self.spans:
            return np.empty((0, 0))
        xp, place = self.device.xp, self.device.specimen.device
        gaps = (xp.zeros((span.stop - span.start, span.start), dtype=xp.float64, device=place) for span in self.spans)
        upper = xp.concat([xp.concat(parts, axis=1) for parts in zip(gaps, self.panels, strict=True)])
        return self.device.fetch_writable(xp.triu(upper) + xp.triu(upper, k=1).T)
