"""What each route costs, in nanoseconds on two current x86 cores. Only the ratios matter."""

from dataclasses import dataclass

from truepca.linalg.problem import Wanted
from truepca.linalg.products import WIDE

GUESS = 24  # components, until a fraction of the variance has shown how many it takes


def expected(wanted: Wanted) -> int:
    return wanted.most if wanted.variance is None else min(GUESS, wanted.most)


def block(wanted: Wanted, least: int) -> int:
    """Vectors per Lanczos step. A wider block is cheaper per vector, and needs more vectors in all."""
    k = expected(wanted)
    return max(least, 4 if k <= 3 else 8 if k <= 12 else 16)


def lanczos_vectors(k: int) -> float:
    """Products that Lanczos needs on a decaying spectrum."""
    return min(30 + 10 * k, 130 + 2.5 * k)


def all_eigenpairs(size: int) -> float:
    return 0.065 * size**3 + 45 * size**2


def _bookkeeping(size: int, k: int) -> float:
    """Per Lanczos vector: reorthogonalization and the projected eigenproblem."""
    return size * (30 + 0.35 * k) + 20_000 + 800 * k


def matrix_patience(size: int, wanted: Wanted) -> float:
    """How many Lanczos vectors cost as much as all eigenpairs of a formed matrix; 0 if too few to try."""
    if size < 120:
        return 0
    k = expected(wanted)
    vectors = all_eigenpairs(size) / (0.018 * size**2 + _bookkeeping(size, k))
    return vectors if vectors > 1.3 * lanczos_vectors(k) else 0


@dataclass(frozen=True)
class Costs:
    n: int
    p: int
    k: int
    stored: int | None = None  # entries, if sparse

    @property
    def size(self) -> int:
        return min(self.n, self.p)

    def _leading(self) -> float:
        by_iteration = 1.5 * lanczos_vectors(self.k) * (0.018 * self.size**2 + _bookkeeping(self.size, self.k))
        return min(all_eigenpairs(self.size), by_iteration)

    def _forming(self, per_product: float) -> float:
        dense = self.n * self.p * (0.3 + per_product * self.size + (1.8 if self.size >= WIDE else 0))
        return dense if self.stored is None else min(dense + self.n * self.p, self.size * self.product())

    def product(self) -> float:
        """One vector's share of a pass that applies ZᵀZ to a block."""
        if self.stored is None:
            return self.n * self.p * 0.034
        return 0.3 * self.stored + 5 * (self.n + self.p)

    def vector(self) -> float:
        return self.product() + 2 * _bookkeeping(self.size, self.k)

    def direct(self) -> float:
        return self._forming(0.0055) + self._leading()

    def mixed(self) -> float:
        return self._forming(0.0026) + self.n * self.p * (0.3 + 0.019 * (self.k + 8)) + 1.3 * self._leading() + 2e6

    def iterative(self) -> float:
        return (lanczos_vectors(self.k) + (75 if self.k <= 12 else 8)) * self.vector()

    def careful(self) -> float:
        return self._forming(0.0053) + 2 * all_eigenpairs(self.size) + self.n * self.p * self.size * 0.01

    def memory(self, route: str) -> float:
        """Bytes beyond the input."""
        result = 16.0 * self.p * self.k
        if route == "lanczos":
            return result + 12 * self.size * (4 * self.k + 320) + 400 * max(self.n, self.p)
        if route == "careful":
            return result + 48 * self.size**2 + 24 * self.p * self.size
        return result + 8 * self.size**2 * (2 if matrix_patience(self.size, Wanted(self.k)) else 5)
