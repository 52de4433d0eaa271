"""A table on a device as an operator. Its products are formed there in float64, and only their results are fetched."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from truepca.base import Floats
from truepca.linalg.dense_operator import DenseOperator
from truepca.linalg.devices import DeviceCells
from truepca.linalg.tiles import ALL


@dataclass(frozen=True)
class DeviceOperator(DenseOperator):
    """This operator gives the dense one's products, from cells that stay on their device."""

    cells: DeviceCells

    def device_strips(self) -> Iterator[tuple[slice, Any]]:
        """Yield strips of A's rows on the device, each with its span."""
        send = self.cells.device.send
        mean, factors = send(self.centering.mean), send(self.factors)
        for span in self.cells.spans(axis=1 if self.transposed else 0):
            rows, columns = (ALL, span) if self.transposed else (span, ALL)
            z = self.cells.in_float64(rows, columns) - mean[columns]
            if self.centering.remainder is not None:
                z -= send(self.centering.remainder[columns].astype(float))
            z *= factors[columns]
            if self.root is not None:
                z *= send(self.root[rows, None])
            yield span, z.T if self.transposed else z

    def times_on_device(self, vectors: Floats) -> Any:
        """Return A·V as an array of the device."""
        v = self.cells.device.send(vectors)
        return self.cells.device.xp.concat([z @ v for _, z in self.device_strips()])

    def times(self, vectors: Floats) -> Floats:
        return self._fetched(self.times_on_device(vectors))

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        xp, v = self.cells.device.xp, self.cells.device.send(vectors)
        images = ((z, z @ v) for _, z in self.device_strips())
        return self._fetched(sum(xp.concat([z.T @ y, y.T @ y]) if inner else z.T @ y for z, y in images))

    def cross(self, single: bool = False) -> Floats:
        # A GPU's float32 products may be set to keep only 10 bits, so float64 is used even where less would do.
        return self._fetched(sum(z.T @ z for _, z in self.device_strips()))

    def _fetched(self, product: Any) -> Floats:
        return self.cells.device.fetch(product).copy()  # The solvers write into what they are given.
