"""Formulate an exercise as a system: the numbers that are known, those that are wanted, and the laws that apply."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

from truepca.base import UnavailableError, count
from truepca.working import laws
from truepca.working import quantities as q
from truepca.working.equations import Known, Uncertain
from truepca.working.exercise import Divisor, Exercise
from truepca.working.expressions import (
    Axis,
    Entry,
    Index,
    NamedQuantity,
    Node,
    Sizes,
    bound,
    entries_of,
    free_indices,
)
from truepca.working.laws import Law
from truepca.working.real import ONE, Real
from truepca.working.size_limits import MOST_ROWS


@dataclass(frozen=True, eq=False)
class Relation:
    """A relation is a law at one position, such as the unit length of PC2."""

    law: Law
    left: Node
    right: Node
    entries: frozenset[Entry]


@dataclass(frozen=True)
class Premises:
    """Premises are the ways to take an exercise that its givens leave open."""

    whole: bool  # A list of variances is all of them, unless the number of variables says otherwise.
    rounded: bool  # Decimals may have been rounded, so relations need hold only to their digits.
    eigenvectors: bool  # Given loadings are those of the matrix.


@dataclass(frozen=True)
class System:
    """A system is an exercise in the solver's terms."""

    exercise: Exercise
    premises: Premises
    sizes: Sizes
    known: Known
    wanted: Sequence[Entry]  # those that were given as ?
    signs: Mapping[Entry, int]  # of those that were given as +? or -?
    laws: Sequence[Law]

    @cached_property
    def relations(self) -> list[Relation]:
        lengths = frozenset(self.sizes.items())
        return [relation for law in self.laws for relation in bound_everywhere(law, lengths)]

    def entries(self, quantity: NamedQuantity) -> list[list[Entry]]:
        """Return a quantity's entries as a table. A list or a single number is one row."""
        if not quantity.indices:
            return [[quantity.general]]
        *down, across = (range(self.sizes[index.axis]) for index in quantity.indices)
        return [[quantity[*row, column] for column in across] for row in product(*down)]

    def labels(self, axis: Axis) -> Sequence[str]:
        """Return the names of the positions along an axis."""
        if axis is Axis.VARIABLE:
            return self.exercise.variables
        if axis not in (Axis.ROW, Axis.NEW_ROW):
            return [f"PC{position + 1}" for position in range(self.sizes[axis])]
        numbers = [str(position + 1) for position in range(self.sizes[axis])]
        named = (given.labels for quantity, given in self.exercise.givens.items() if _axes(quantity)[:1] == [axis])
        return next((labels for labels in named if len(labels) == len(numbers)), numbers)

    def place(self, entry: Entry) -> str:
        """Return where an entry stands, in words such as 'row 2, PC1'."""
        words = []
        for axis, position in zip(_axes(entry.quantity), entry.positions, strict=True):
            label = self.labels(axis)[position]
            words.append(f"row {label}" if axis in (Axis.ROW, Axis.NEW_ROW) else label)
        return ", ".join(words)

    def describe(self, entry: Entry) -> str:
        """Return an entry's name, such as 'score of row 2, PC1'."""
        return f"{entry.quantity.noun} of {self.place(entry)}" if entry.at else entry.quantity.noun

    def uses(self, quantity: NamedQuantity) -> bool:
        """Return whether any equality has this quantity."""
        return any(quantity in law.quantities for law in self.laws if not law.is_bound)


def formulate(exercise: Exercise, premises: Premises) -> System:
    """Return the system of an exercise, taken in one way."""
    p = number_of_variables(exercise)
    sizes = _sizes(exercise, p)
    if not p and premises.whole and sizes[Axis.COMPONENT] > 1:  # A single variance is not taken to be the total.
        p = sizes[Axis.COMPONENT]
    known: dict[Entry, Uncertain] = {}
    signs = {}
    for quantity, given in exercise.givens.items():
        for row, values in enumerate(given.values):
            for column, value in enumerate(values):
                entry = quantity[(row, column)[2 - len(quantity.indices) :]]
                if value is None:
                    signs[entry] = int(given.signs[row, column])
                else:
                    known[entry] = Uncertain(value, given.errors[row, column] if premises.rounded else 0.0)
    implied = {q.CORRELATION[j, j]: ONE for j in range(sizes[Axis.VARIABLE])}
    for entry, size in ((laws.N, sizes[Axis.ROW]), (laws.P, p)):
        if size:
            implied[entry] = Real.of(size)
    known |= {entry: Uncertain(value) for entry, value in implied.items()}
    wanted = [entry for entry in signs if entry not in known]
    stated_signs = {entry: sign for entry, sign in signs.items() if sign}
    system = System(exercise, premises, sizes, known, wanted, stated_signs, ())
    return replace(system, laws=_applicable(system, list(_all_laws(system, p))))


def number_of_variables(exercise: Exercise) -> int:
    """Return the number of variables, or 0 if it is not told. In correlation PCA, the total variance tells it."""
    total = exercise.scalar(q.TOTAL)
    if not exercise.variables and exercise.scale and total and total.denominator == 1 and total <= MOST_ROWS:
        return int(total)
    return len(exercise.variables)


def _axes(quantity: NamedQuantity) -> list[Axis]:
    return [index.axis for index in quantity.indices]


def _sizes(exercise: Exercise, p: int) -> Sizes:
    """Return the length of each axis, and refuse givens that have more components than there are."""
    sizes = dict.fromkeys(Axis, 0) | {Axis.VARIABLE: len(exercise.variables)}
    givens = exercise.givens
    for quantity, given in givens.items():
        for axis, length in zip(_axes(quantity)[::-1], (len(given.values[0]), len(given.values)), strict=False):
            sizes[axis] = max(sizes[axis], length)
    if p and sizes[Axis.COMPONENT] > p:
        raise UnavailableError(f"There are {sizes[Axis.COMPONENT]} eigenvalues for {count(p, 'variable')}.")
    if q.LOADING in givens:
        vectors = len(givens[q.LOADING].values[0])
    else:
        vectors = p if exercise.has_matrix else sizes[Axis.VECTOR]
    components = p or max(sizes[Axis.COMPONENT], vectors)
    asked = {"score": sizes[Axis.VECTOR], "coefficient": sizes[Axis.PREDICTOR], "component": exercise.n_kept or 0}
    has_variances = exercise.has_matrix or givens.keys() & set(q.SPECTRUM)
    for noun, number in asked.items():
        # The variance that some components keep can be found without their loadings.
        available = components if noun == "component" and has_variances else vectors or components
        if available and number > available:
            raise UnavailableError(
                f"The problem has {count(available, 'component')}, too few for {count(number, noun)}."
            )
    kept = len(givens[q.NEW_SCORE].values[0]) if exercise.has_scores_alone else vectors or sizes[Axis.COMPONENT]
    return sizes | {Axis.COMPONENT: components, Axis.VECTOR: vectors, Axis.KEPT: exercise.n_kept or kept}


def _all_laws(system: System, p: int) -> Iterator[Law]:
    """Yield every law of this kind of PCA, whether or not the exercise has its quantities."""
    exercise, sizes = system.exercise, system.sizes
    scale, all_vectors = exercise.scale, sizes[Axis.VECTOR] == sizes[Axis.VARIABLE]
    divisor = laws.N if exercise.divisor is Divisor.N else laws.N - laws.UNITY
    yield from laws.table_laws(scale, divisor)
    if exercise.scalar(q.N_ROWS) == sizes[Axis.NEW_ROW]:
        yield from (laws.SQUARED_ROWS, laws.SQUARED_SCORES, laws.CENTERED_SCORES)
    yield from laws.variance_laws(scale, divisor, whole=p > 0)
    if exercise.n_kept:
        yield from laws.keeping_laws()
    yield from laws.loading_laws()
    yield from laws.row_laws(scale, new_rows=sizes[Axis.NEW_ROW] > 0, all_vectors=all_vectors)
    if system.premises.eigenvectors:
        yield from laws.eigen_laws(exercise.matrix, divisor, sizes[Axis.VARIABLE], all_vectors=all_vectors)
    else:
        yield from laws.direction_laws(exercise.matrix)
    yield from laws.regression_laws(scale)
    yield from exercise.definitions


def _applicable(system: System, candidates: Sequence[Law]) -> list[Law]:
    """Return the laws whose quantities are all in play: given, or defined by others that are."""
    givens = system.exercise.givens
    in_play = set(givens) | {entry.quantity for entry in (laws.N, laws.P) if entry in system.known}
    if system.exercise.has_matrix or q.COMPONENT_CORRELATION in givens:
        in_play |= {q.EIGENVALUE, q.LOADING}
    if in_play & {*q.SPECTRUM, q.TOTAL_SQUARES} or laws.SQUARED_SCORES in candidates:
        in_play |= {q.EIGENVALUE, q.TOTAL}
    else:  # The total variance would lead nowhere.
        candidates = [law for law in candidates if q.TOTAL not in law.quantities]
    if system.sizes[Axis.KEPT] > system.sizes[Axis.VECTOR]:
        candidates = [law for law in candidates if law.quantities.isdisjoint(q.OF_KEPT_LOADINGS)]
    candidates = [law for law in candidates if all(system.sizes[index.axis] for index in _indices(law))]
    while True:
        defined = {law.defines for law in candidates if law.defines and law.quantities - {law.defines} <= in_play}
        if defined <= in_play:
            return [law for law in candidates if law.quantities <= in_play]
        in_play |= defined


def _indices(law: Law) -> set[Index]:
    return {index for entry in entries_of(law.left, law.right) for index in entry.at if isinstance(index, Index)}


@lru_cache(maxsize=128)  # The ways to take an exercise share most of their laws.
def bound_everywhere(law: Law, lengths: frozenset[tuple[Axis, int]]) -> list[Relation]:
    """Return a law at every position of its free indices, along axes of these lengths."""
    sizes = dict(lengths)
    if not all(sizes[index.axis] for index in _indices(law)):
        return []
    free = free_indices(law.left - law.right)
    relations = []
    for at in product(*(range(sizes[index.axis]) for index in free)):
        positions = dict(zip(free, at, strict=True))
        if law.rising and positions[law.rising[0]] >= positions[law.rising[1]]:
            continue
        if law.defines and law.defines.symmetric and at[0] > at[1]:
            continue
        left, right = bound(law.left, positions, sizes), bound(law.right, positions, sizes)
        relations.append(Relation(law, left, right, frozenset(entries_of(left, right))))
    return relations
