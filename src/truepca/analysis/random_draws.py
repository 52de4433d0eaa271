"""random_draws."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import TypeVar

import numpy as np
from numpy.random import Generator, default_rng

from truepca.base import InputError
from truepca.linalg.threads import share

T = TypeVar("T")
BATCH_CELLS = 400_000


def in_batches(work: Callable[[Iterator[slice]], T], n: int, cells: int) -> list[T]:
    """Share n small matrices, of so many cells each, among the cores in batches. One result for each worker."""
    step = int(np.clip(BATCH_CELLS // cells, 2, -(-n // 4)))
    spans = [slice(start, min(start + step, n)) for start in range(0, n, step)]
    return share(work, spans, 20 * n * cells)  # a cell of an eigenproblem costs as much as reading twenty


def seeded_generator(seed: int, stream: int = 0) -> Generator:
    """Salted, or data simulated with default_rng(seed) would share its draws with our groups and folds."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r}, but must be a whole number, 0 or more.")
    return default_rng([0x9E3779B9, stream, seed])
