"""Speeding up an iteration that creeps toward its fixed point."""

import numpy as np

from truepca.base import Floats


class Momentum:
    """Momentum is Nesterov's extrapolation, restarted whenever a step turns against it (O'Donoghue and Candès).

    An iteration that needs t steps by itself needs about √t with it.
    """

    def __init__(self, start: Floats) -> None:
        self.last, self.run = start, 0

    def ahead(self, before: Floats, after: Floats) -> Floats:
        """Return where to step from next, given that the iteration took `before` to `after`."""
        drift, self.last = after - self.last, after
        self.run = self.run + 1 if np.vdot(after - before, drift) > 0 else 1
        return after + drift * (self.run - 1) / (self.run + 2)
