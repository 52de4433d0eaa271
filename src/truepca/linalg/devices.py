"""Arrays of PyTorch, CuPy and the other libraries of the array API standard, which may live on a GPU."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, InputError, Ints, Mask
from truepca.linalg.tiles import TILE, cuts

STRIP_CELLS = 2**24  # enough to keep a GPU busy, and only 134 MB of its memory in float64


@dataclass(frozen=True, eq=False)
class Device:
    """A device is an array library with the place where it keeps an array. The host is NumPy's."""

    specimen: Any  # an empty array there, which unlike the library's module can be pickled

    @classmethod
    def of(cls, data: Any) -> Self | None:
        """Return the device of another library's array, or None for anything else."""
        if isinstance(data, np.ndarray) or not hasattr(data, "__dlpack__"):
            return None
        import array_api_compat as compat

        if not compat.is_array_api_obj(data):
            return None
        return cls(compat.array_namespace(data).empty(0, device=compat.device(data)))

    @property
    def xp(self) -> Any:
        """The library's functions, under their standard names."""
        from array_api_compat import array_namespace

        return array_namespace(self.specimen)

    @property
    def has_float64(self) -> bool:
        return "float64" in self.xp.__array_namespace_info__().dtypes(device=self.specimen.device)

    @property
    def shares_host_memory(self) -> bool:
        return "cpu" in str(self.specimen.device).lower()

    def send(self, values: NDArray[Any]) -> Any:
        """Return a NumPy array on the device, in float32 if it has no float64."""
        narrowed = values.dtype == np.float64 and not self.has_float64
        # The copy is writable and has no negative strides, which PyTorch requires.
        return self.xp.asarray(np.array(values, np.float32 if narrowed else None), device=self.specimen.device)

    def fetch(self, array: Any) -> NDArray[Any]:
        """Return an array of the device as a NumPy array, without a copy where their memory is the same."""
        import array_api_compat as compat

        if array.dtype == getattr(self.xp, "bfloat16", None):  # NumPy has no such type.
            array = self.xp.astype(array, self.xp.float32)
        if compat.is_torch_array(array) or compat.is_cupy_array(array):
            return np.asarray(compat.to_device(_detached(array), "cpu"))
        return np.asarray(array) if self.shares_host_memory else np.from_dlpack(array, device="cpu")

    def cells(self, array: Any) -> Any:
        """Return an array as cells. It stays on a device that can multiply in float64, and is otherwise NumPy's."""
        if getattr(array, "layout", None) != getattr(self.specimen, "layout", None):
            raise InputError("The data is a sparse tensor. Give a SciPy sparse array, or use to_dense().")
        if self.shares_host_memory or not self.has_float64 or array.ndim != 2 or 0 in array.shape:
            return self.fetch(array)
        return DeviceCells(_detached(array), self)


def on_host(data: Any) -> Any:
    """Return an array of any device as a NumPy array, and anything else as it is."""
    device = Device.of(data)
    return data if device is None else device.fetch(data)


def _detached(array: Any) -> Any:
    """Return a tensor without its record for gradients, which would otherwise grow with every product."""
    return array.detach() if getattr(array, "requires_grad", False) else array


@dataclass(frozen=True, eq=False)
class DeviceCells:
    """These cells are an array on a device. Indexing fetches a tile, and everything else is computed there."""

    array: Any
    device: Device
    ndim = 2

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return self[:1, :1].dtype

    def __getitem__(self, key: tuple[slice, Any], /) -> NDArray[Any]:
        rows, columns = key
        if not isinstance(columns, slice):
            return self.take(columns, axis=1)[rows, :]
        # The standard does not allow a slice to run past the end.
        inside = (slice(*part.indices(length)) for part, length in zip(key, self.shape, strict=True))
        return self.device.fetch(self.array[tuple(inside)])

    def take(self, positions: Any, axis: int) -> "DeviceCells":
        """Return a copy of some rows or columns, on the device."""
        index = self.device.send(np.asarray(positions, dtype=np.int64))
        return DeviceCells(self.device.xp.take(self.array, index, axis=axis), self.device)

    def spans(self, axis: int = 0) -> list[slice]:
        """Return the spans of rows, or of columns, that are worked on at a time."""
        return cuts(self.shape[axis], min(STRIP_CELLS // self.shape[1 - axis] + 1, TILE))

    def in_float64(self, rows: slice, columns: slice) -> Any:
        """Return a strip on the device. It may be a view of the caller's array."""
        xp = self.device.xp
        return xp.astype(self.array[rows, columns], xp.float64, copy=False)

    def not_finite(self) -> tuple[Ints, Ints, Mask]:
        """Return the rows and columns of such cells, and which of them are infinite."""
        xp, fetch = self.device.xp, self.device.fetch
        marked = ~xp.isfinite(self.array)
        rows, columns = map(fetch, xp.nonzero(marked))
        return rows, columns, fetch(xp.isinf(self.array[marked]))

    def extremes(self) -> Floats:
        """Return the least and the greatest value of each column."""
        xp, strips = self.device.xp, (self.in_float64(rows, slice(None)) for rows in self.spans())
        found = np.array([self.device.fetch(xp.stack([xp.min(x, axis=0), xp.max(x, axis=0)])) for x in strips])
        return np.vstack([found[:, 0].min(axis=0), found[:, 1].max(axis=0)])
