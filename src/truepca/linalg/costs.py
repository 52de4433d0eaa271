"""What each computation costs, in nanoseconds on two current x86 cores.

The coefficients were fitted to measured times, and the `grid` benchmark checks the choices of route. Choices are made
from these estimates and never from a clock, so that the same input gives the same result anywhere.
"""

from dataclasses import dataclass
from typing import Self

from truepca.linalg.problem import Wanted
from truepca.linalg.products import WIDE
from truepca.linalg.sparse import worth_compiling

MILLISECOND = 1e6
FLOAT64_PRODUCT, FLOAT32_PRODUCT = 0.0055, 0.0026  # for each cell of a table and column of its square matrix
READ_CELL = 6.0  # from a streamed file, at the pace of the fastest format
GUESSED_COMPONENTS = 24  # until a fraction of the variance has shown how many it takes
SMALLEST_ITERATED = 120  # all eigenpairs of a smaller matrix take less time than Lanczos's setup
FLAT_TAIL = 1.6  # times as many Lanczos vectors are needed by sparse counts, whose spectra level off early
MARGIN = 1.3  # Lanczos is tried only if it promises to win by this much, since it may have to give up
GREATEST_RISK = 10  # Even nearly all of the variance may lie in a few components, so Lanczos keeps some chance.
SMALLEST_PARTIAL, MOST_PARTIAL = 256, 0.75  # the size, and the share of the vectors, for which finding only some pays


def expected_components(wanted: Wanted) -> int:
    return wanted.most if wanted.variance is None else min(GUESSED_COMPONENTS, wanted.most)


def risk_of(fraction: float | None) -> float:
    """Return by how much Lanczos must promise to win, as a large fraction often takes far more than was guessed."""
    return 1.0 if fraction is None else 1 / max(1 - fraction, 1 / GREATEST_RISK)


def block_size(wanted: Wanted, least: int) -> int:
    """Return the vectors per Lanczos step. A wider block is cheaper per vector, and needs more vectors in all."""
    k = expected_components(wanted)
    if k <= 3:
        return max(least, 4)
    return max(least, 8 if k <= 12 else 16)


def lanczos_vectors(k: int) -> float:
    """Return the number of products that Lanczos needs on a decaying spectrum."""
    return min(30 + 10 * k, 130 + 2.5 * k)


def all_eigenpairs(size: int) -> float:
    return 0.065 * size**3 + 45 * size**2


def finds_some_vectors(size: int, k: int) -> bool:
    """Return whether to decompose a matrix only in part. That loads SciPy, which a small one would not repay."""
    return size >= SMALLEST_PARTIAL and k <= MOST_PARTIAL * size


def eigenvalues_only(size: int) -> float:
    """Return the cost of every eigenvalue of a formed matrix, without the vectors."""
    return 0.025 * size**3 + 20 * size**2


def _decomposing(size: int, k: int) -> float:
    """Return the cost of k eigenpairs of a formed matrix without iteration."""
    if not finds_some_vectors(size, k):
        return all_eigenpairs(size)
    return min(eigenvalues_only(size) + k * size * (100 + 0.05 * size), all_eigenpairs(size))


def _bookkeeping(size: int, k: int) -> float:
    """Return the cost per Lanczos vector of reorthogonalization and the projected eigenproblem."""
    return size * (30 + 0.35 * k) + 20_000 + 800 * k


def _matrix_vector(size: int, k: int) -> float:
    """Return the whole cost of one Lanczos vector on a formed matrix."""
    return 0.018 * size**2 + _bookkeeping(size, k)


def matrix_patience(size: int, k: int, fraction: float | None = None) -> float:
    """Return the patience for Lanczos on a formed matrix, or 0 if it should not be tried.

    It may use up to twice its patience before it gives up, and that much is to cost no more than decomposing would.
    """
    if size < SMALLEST_ITERATED:
        return 0
    vectors = _decomposing(size, k) / (_matrix_vector(size, k) * risk_of(fraction))
    return vectors / 2 if vectors > MARGIN * lanczos_vectors(k) else 0


@dataclass(frozen=True)
class Costs:
    """These are the costs of finding k components of an n × p table by each route."""

    n: int
    p: int
    k: int
    stored: int | None = None  # entries, if sparse
    fraction: float | None = None  # of the variance, if that is asked for, and k is only a guess

    @classmethod
    def of(cls, n: int, p: int, n_components: int | float | None, stored: int | None = None) -> Self:
        """Return the costs of a count of components, of a fraction of the variance, or with None of them all."""
        if isinstance(n_components, float):
            return cls(n, p, min(GUESSED_COMPONENTS, n, p), stored, n_components)
        return cls(n, p, min(n_components or p, n, p), stored)

    @property
    def size(self) -> int:
        """The side of the smaller square matrix."""
        return min(self.n, self.p)

    def _leading(self) -> float:
        """Return the cost of the leading eigenpairs of the formed matrix."""
        by_iteration = 1.5 * lanczos_vectors(self.k) * _matrix_vector(self.size, self.k) * risk_of(self.fraction)
        return min(_decomposing(self.size, self.k), by_iteration)

    def forming(self, per_product: float = FLOAT64_PRODUCT) -> float:
        """Return the cost of forming the matrix, given that of one multiplication."""
        dense = self.n * self.p * (0.3 + per_product * self.size + (1.8 if self.size >= WIDE else 0))
        if self.stored is None:
            return dense
        dense = 1.5 * dense + self.n * self.p  # Strips must be filled in, and so keep BLAS from its full rate.
        if not worth_compiling(self.stored):
            return min(dense, self.size * self.product())
        pairs = self.stored**2 / max(self.n, self.p) / 2
        in_panels = 0.021 * self.size * self.stored
        return min(dense, min(0.35 * pairs, in_panels) + (4 + self.size / 500) * self.stored)

    def product(self) -> float:
        """Return one vector's share of a pass that applies ZᵀZ to a block."""
        if self.stored is None:
            return self.n * self.p * 0.034
        vectors = block_size(Wanted(self.k), least=8)  # A compiled product takes the same time for any block.
        per_entry = 1.5 / vectors if worth_compiling(self.stored, vectors) else 0.3
        return per_entry * self.stored + 5 * (self.n + self.p)

    def vector(self) -> float:
        """Return the whole cost of one Lanczos vector on the table, with the risk that a guessed k is far too low."""
        return (self.product() + 2 * _bookkeeping(self.size, self.k)) * risk_of(self.fraction)

    def direct(self) -> float:
        return self.forming() + self._leading()

    def mixed(self) -> float:
        patching = self.n * self.p * (0.3 + 0.019 * (self.k + 8))
        return self.forming(FLOAT32_PRODUCT) + patching + 1.3 * self._leading() + 2e6

    def favors_float32(self) -> bool:
        """Return whether a matrix formed in float32, and used as it is, beats Lanczos on the table."""
        return self.n * self.p * (0.2 + FLOAT32_PRODUCT * self.size) + self._leading() < self.iterative()

    def iterative(self) -> float:
        vectors = lanczos_vectors(self.k) * (1 if self.stored is None else FLAT_TAIL)
        return (vectors + (75 if self.k <= 12 else 8)) * self.vector()

    def best(self) -> float:
        """Return the cost of a fit by whichever route is the cheapest."""
        return min(self.direct(), self.iterative())

    def careful(self) -> float:
        return self.forming() + 2 * all_eigenpairs(self.size) + self.n * self.p * self.size * 0.01

    def matrix_memory(self) -> float:
        """Return the bytes, beyond the input, that the direct and mixed routes need."""
        # Finding all eigenpairs needs workspace.
        copies = 2 if matrix_patience(self.size, self.k, self.fraction) else 5
        return self._result_memory() + 8 * self.size**2 * copies

    def lanczos_memory(self) -> float:
        return self._result_memory() + 12 * self.size * (4 * self.k + 320) + 400 * max(self.n, self.p)

    def careful_memory(self) -> float:
        return self._result_memory() + 48 * self.size**2 + 24 * self.p * self.size

    def _result_memory(self) -> float:
        return 16.0 * self.p * self.k


def scoring(cells: float, k: int) -> float:
    """Return the cost of preparing these cells and summing their products with k scores."""
    return cells * (5 + 0.05 * k)


def one_resample(p: int, m: int, groups: int) -> float:
    """Return the cost of m components from the groups' sums. Fewer than p take a second eigenproblem, to whiten."""
    eigenproblems = 1 if m == p else 2
    return 10_000 + m**2 * (60 + 0.15 * m) * eigenproblems + p * m * (10 + 0.03 * groups + 0.08 * m)


def entrywise_fit(n: int, p: int, categories: int) -> float:
    """Return the cost of a fit by pairwise deletion, or by polychoric correlations with so many categories in all."""
    cross_tables = categories * (n * (5 + 0.008 * categories) + 100 * categories)
    return 2 * MILLISECOND + n * p * (25 + 0.1 * p) + 4 * all_eigenpairs(p) + cross_tables


def one_random_table(cells: int, size: int) -> float:
    """Return the cost of drawing a table and finding its eigenvalues. The last term is for outgrowing the cache."""
    return 50 * size**2 + cells * (1.5 + 0.04 * size + 2e-5 * cells)
