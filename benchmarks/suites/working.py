"""The slowest kinds of problem that `truepca.steps` accepts, worked and printed."""

import numpy as np
import sympy

import truepca
from benchmarks.measure import race, show
from truepca.working import MOST_ROWS, MOST_VARIABLES


def typed(entry, rows, *, triangle=False):
    """A table, or a lower triangle with a unit diagonal, whose entries `entry` makes up."""
    widths = range(rows) if triangle else [MOST_VARIABLES] * rows
    return ";".join(" ".join([entry() for _ in range(width)] + ["1"] * triangle) for width in widths)


def problems():
    rng, primes = np.random.default_rng(0), iter(sympy.primerange(10**4))

    def roots():
        return "({}+{}√2+{}√3+{}√6)/997".format(*rng.integers(1, 9, 4))

    yield "2 × 2 matrix", {"matrix": "9 3; 3 4"}
    yield "whole numbers", {"data": rng.integers(100, size=(MOST_ROWS, MOST_VARIABLES))}
    yield "17-digit decimals", {"data": rng.normal(size=(MOST_ROWS, MOST_VARIABLES))}
    yield "17-digit decimals, 3 rows", {"data": rng.normal(size=(3, MOST_VARIABLES))}
    yield "matrix of different roots", {"matrix": typed(lambda: f"√{next(primes)}/90", MOST_VARIABLES, triangle=True)}
    yield "matrix of sums of roots", {"matrix": typed(roots, MOST_VARIABLES, triangle=True)}
    yield "fractions over different primes", {"data": typed(lambda: f"1000/{next(primes)}", MOST_ROWS)}
    yield "table of sums of roots", {"data": typed(roots, MOST_ROWS)}


def main():
    rows = ([name, *race(lambda given=given: repr(truepca.steps(**given)), rounds=1)] for name, given in problems())
    show(["steps, at the limit", "seconds"], rows)


if __name__ == "__main__":
    main()
