"""Work a small PCA exactly, one step at a time.

`exercise` reads what is given as exact numbers, and `exercise_solver` chooses the steps that follow from it. The files
named `*_steps` write each step out, in the terms of `notation`. Givens that were read, but cannot be worked, are
refused with `UnavailableError`, so that an audit of them still stands. The names here do not load SymPy.
"""

from truepca.working.size_limits import MOST_ROWS, MOST_VARIABLES

__all__ = ["MOST_ROWS", "MOST_VARIABLES"]
