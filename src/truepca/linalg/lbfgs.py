"""Minimizing a function of a matrix by limited-memory BFGS, from an approximate Hessian and in relative steps.

SciPy's L-BFGS-B can use neither, and so takes many times as many steps to rotate components.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from truepca.base import Floats

MOST_STEPS = 20_000
REMEMBERED_STEPS = 100  # Closely correlated components take ten times the steps with a short memory.
LONGEST_STEP = 0.25  # A longer one could leap past the nearest minimum.
CONVERGED = 1e-11  # The step that remains is then a little above its own rounding.
ROUNDING = 1e-14  # of the value; near the minimum it cannot show a gain, and the gradient alone leads
MOST_IDLE_STEPS = 30  # After so many in a row without a gain, the gradient too is only rounding.


class Point(NamedTuple):
    """A point is a matrix with the function's value there, and its derivatives with respect to a step from there."""

    matrix: Floats
    value: float
    gradient: Floats
    solve: Callable[[Floats], Floats]  # applies the inverse of a positive definite approximation to the Hessian


def minimize(evaluate: Callable[[Floats], Point], move: Callable[[Floats, Floats], Floats], start: Floats) -> Point:
    """Return the local minimum that lies downhill from the start, or raise NumPy's LinAlgError.

    `move` takes a matrix and a step to the next matrix.
    """
    point, memory = evaluate(start), _Memory(start.size)
    least, idle = point.value, 0
    for _ in range(MOST_STEPS):
        step = memory.step_from(point)
        length = float(np.abs(step).max())
        while length > CONVERGED:
            if length <= LONGEST_STEP:
                after = evaluate(move(point.matrix, step))
                if after.value <= point.value + ROUNDING * abs(point.value):
                    break
            step, length = step / 2, length / 2
        else:
            return point
        memory.add(step.ravel(), (after.gradient - point.gradient).ravel())
        point = after
        least, idle = (point.value, 0) if point.value < least - ROUNDING * abs(least) else (least, idle + 1)
        if idle == MOST_IDLE_STEPS:
            return point
    raise np.linalg.LinAlgError


class _Memory:
    """The memory holds the latest steps and the gradient's changes, in Byrd, Nocedal and Schnabel's compact form."""

    def __init__(self, size: int) -> None:
        self.steps = self.changes = np.empty((0, size))
        self.inverse = np.empty((0, 0))  # of the upper triangle of steps @ changes.T

    def add(self, step: Floats, change: Floats) -> None:
        """Remember a step, unless the function curves downward along it."""
        if (curvature := step @ change) <= 0:
            return
        inverse = np.zeros((len(self.steps) + 1, len(self.steps) + 1))
        inverse[:-1, :-1] = self.inverse
        inverse[:-1, -1] = self.inverse @ (self.steps @ change) / -curvature
        inverse[-1, -1] = 1 / curvature
        kept = slice(-REMEMBERED_STEPS, None)
        self.steps, self.changes = (
            np.concatenate([self.steps, [step]])[kept],
            np.concatenate([self.changes, [change]])[kept],
        )
        self.inverse = inverse[kept, kept]

    def step_from(self, point: Point) -> Floats:
        """Return the quasi-Newton step."""
        shape, downhill = point.gradient.shape, -point.gradient.ravel()
        shares = self.inverse @ (self.steps @ downhill)
        step = point.solve((downhill - shares @ self.changes).reshape(shape)).ravel()
        step += (shares / self.inverse.diagonal() - self.changes @ step) @ self.inverse @ self.steps
        return step.reshape(shape)
