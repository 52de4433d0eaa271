"""How far a number may be from the one it stands for, judging by how it was written."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats


@dataclass(frozen=True, eq=False)
class Rounding:
    """The decimals and significant digits shown. Both broadcast against the values; inf means exact."""

    decimals: Floats
    digits: Floats
    epsilon: float = float(np.finfo(np.float64).eps)  # the relative spacing of the stored type

    def of(self, values: NDArray[Any]) -> Floats:
        """Half a unit of the last decimal or of the last significant digit, whichever is looser."""
        size = np.abs(values, dtype=np.float64)
        with np.errstate(divide="ignore"):
            last_digit = np.floor(np.log10(size)) + 1 - self.digits
        half_unit: Floats = 0.5 * 10.0 ** np.fmax(-self.decimals, last_digit)
        return np.fmax(half_unit, self.epsilon * size)
