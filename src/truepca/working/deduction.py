"""The solver deduces all that follows from a system, and records the relations behind each number.

It takes the simplest move that it can, again and again: a definition, a relation with one unknown, the eigenproblem of
a complete matrix, or several relations together. Each move finds a number, so the solver always ends. A quadratic
equation splits the derivation in two.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from truepca.working import quantities as q
from truepca.working.equations import Equation, Known, Uncertain, evaluate
from truepca.working.exact_eigen import ExactEigenpairs, decompose
from truepca.working.expressions import Axis, Entry, NamedQuantity, entries_of
from truepca.working.formulation import Relation, System
from truepca.working.real import ZERO

_MOST_SOLUTIONS = 8  # Each open sign doubles their number, and nobody reads more.
_MANY_RELATIONS = 500  # A system of this size takes too long to work out more than twice.
_MOST_WORK = 20_000  # terms of polynomials, each of which takes about 0.1 ms


@dataclass(frozen=True, eq=False)
class Deduction:
    """A deduction finds one entry from some relations, or finds eigenvalues or eigenvectors from the matrix."""

    found: Sequence[Entry]
    needs: Sequence[Entry]
    relations: Sequence[Relation] = ()
    equation: Equation | None = None  # what the relations come to, unless one simply defines the entry
    roots: Sequence[Uncertain] = ()
    objections: Sequence[str] = ()  # the names of the laws that rule out the other root

    @property
    def quantity(self) -> NamedQuantity:
        return self.found[0].quantity


@dataclass
class Derivation:
    """A derivation is one solution of a system, as far as it has been worked out."""

    system: System
    known: dict[Entry, Uncertain]
    trail: list[Deduction] = field(default_factory=list)
    eigenpairs: ExactEigenpairs | None = None
    dead_end: Deduction | None = None  # an equation that has no real root
    objections: int = 0  # how many the roots that it took have met
    cut_short: bool = False  # The solver reached one of its limits.

    @property
    def open(self) -> list[Entry]:
        """Return the wanted entries that have not been found."""
        return [entry for entry in self.system.wanted if entry not in self.known]

    def leading_to(self, goals: Iterable[Entry]) -> list[Deduction]:
        """Return the deductions that the goals rest on, in the order in which they were made."""
        needed, found = set(goals), []
        for deduction in reversed(self.trail):
            if not needed.isdisjoint(deduction.found):
                needed.update(deduction.needs)
                found.append(deduction)
        return found[::-1]

    def failures(self) -> list[Relation]:
        """Return the relations that the numbers found do not satisfy."""
        used = {deduction.relations[0] for deduction in self.trail if deduction.relations and not deduction.equation}
        return broken((relation for relation in self.system.relations if relation not in used), self.known)


def broken(relations: Iterable[Relation], known: Known) -> list[Relation]:
    """Return those of the relations whose entries are all known and that do not hold."""
    return [relation for relation in relations if known.keys() >= relation.entries and not _holds(relation, known)]


def _holds(relation: Relation, known: Known) -> bool:
    try:
        left, right = evaluate(relation.left, known), evaluate(relation.right, known)
    except ArithmeticError:  # A side has no value, so the relation says nothing.
        return True
    difference = left - right
    return difference.may_be_zero or (relation.law.is_bound and difference.value > ZERO)


def derivations(system: System) -> list[Derivation]:
    """Return the solutions that break the fewest relations. Those with larger roots come first."""
    found = _Solver(system).solve()
    if len(found) == 1:
        return found
    misfits = [(solution.dead_end is not None, len(solution.failures())) for solution in found]
    return [solution for solution, misfit in zip(found, misfits, strict=True) if misfit == min(misfits)]


class _Solver:
    """The solver holds what all the derivations of a system share: its equalities, and a limit on the work."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.equalities = [relation for relation in system.relations if not relation.law.is_bound]
        self.work_left = _MOST_WORK
        self.waiting = [Derivation(system, dict(system.known))]

    def solve(self) -> list[Derivation]:
        finished: list[Derivation] = []
        most = _MOST_SOLUTIONS if len(self.equalities) < _MANY_RELATIONS else 2
        while self.waiting and len(finished) < most:
            # The most promising goes first, so that a wrong root does not use up the work that is allowed.
            self.waiting.sort(key=lambda state: -state.objections)
            state = self.waiting.pop()
            deduction = self.next_equation(state)
            if deduction and deduction.roots:
                self.waiting += reversed(self.branches(state, deduction))
                continue
            finished.append(replace(state, dead_end=deduction))
            if self.waiting and not deduction and not state.failures():
                self.waiting = [other for other in self.waiting if other.objections <= state.objections]
        return [replace(state, cut_short=bool(self.waiting) or self.work_left <= 0) for state in finished]

    def next_equation(self, state: Derivation) -> Deduction | None:
        """Make the moves that have just one result, and return the next equation to solve, if there is any."""
        self.apply_definitions(state)
        if deduction := self.single(state.known, state.open):
            return deduction
        if self.solve_eigenproblem(state):
            self.apply_definitions(state)
        return self.single(state.known, None) or (self.simultaneous(state) if state.open else None)

    def apply_definitions(self, state: Derivation) -> None:
        """Work out each entry whose definition has only known numbers, until there are no more."""
        known, before = state.known, -1
        while len(known) > before:
            before = len(known)
            for relation in self.equalities:
                entry = relation.left
                if isinstance(entry, Entry) and entry not in known and len(relation.entries.difference(known)) == 1:
                    try:
                        known[entry] = evaluate(relation.right, known)
                    except ArithmeticError:
                        continue
                    state.trail.append(Deduction([entry], entries_of(relation.right), [relation]))

    def single(self, known: Known, among: Sequence[Entry] | None) -> Deduction | None:
        """Return the best way to solve for the first entry that is some relation's only unknown, and is among these.

        The best is the one that rounding moves least, and after that a linear one, which has no second root.
        """
        ways: list[Deduction] = []
        for relation in self.equalities:
            unknowns = relation.entries.difference(known)
            if len(unknowns) == 1 and (among is None or not unknowns.isdisjoint(among)):
                equation = self.equation_of(relation, known)
                if equation and _is_solvable(equation):
                    ways.append(_solving(equation, [relation], known))
                    among = equation.unknowns
        return min(ways, key=lambda way: (sum(root.error for root in way.roots[:1]), len(way.roots)), default=None)

    def simultaneous(self, state: Derivation) -> Deduction | None:
        """Return an equation in one unknown, by substituting each linear relation into the others in turn."""
        known, wanted = state.known, set(state.open)
        unsolved = (relation for relation in self.equalities if relation.entries.difference(known))
        rows = [(equation, [relation]) for relation in unsolved if (equation := self.equation_of(relation, known))]
        while linear := [row for row in rows if row[0].degree == 1 and row[0].leading]:
            # The shortest equation about the most wanted entries is the one that a person would start from.
            pivot = min(linear, key=lambda row: (len(set(row[0].unknowns) - wanted), len(row[0].terms)))
            rows.remove(pivot)
            equation, sources = pivot
            unknown = max(equation.leading, key=lambda entry: (entry not in wanted, equation.terms[entry,].size))
            equal = equation.isolated(unknown)
            for position, (other, relations) in enumerate(rows):
                if unknown in other.unknowns:
                    self.work_left -= len(other.terms) * len(equal.terms) ** other.degree
                    if self.work_left <= 0:
                        return None
                    rows[position] = other.substituted(unknown, equal), list(dict.fromkeys([*sources, *relations]))
                    if _is_solvable(rows[position][0]):
                        return _solving(*rows[position], known)
        return None

    def equation_of(self, relation: Relation, known: Known) -> Equation | None:
        """Return a relation as a polynomial, unless it is none or the limit on the work has been reached."""
        self.work_left -= len(relation.entries)
        try:
            return Equation.between(relation.left, relation.right, known) if self.work_left > 0 else None
        except ArithmeticError:
            return None

    def branches(self, state: Derivation, deduction: Deduction) -> list[Derivation]:
        """Return a derivation for each root, but not for one that breaks more laws than the other."""
        (entry,) = deduction.found
        objections = [list(self.objections({entry: root}, state.known)) for root in deduction.roots]
        fewest = min(objections, key=len)
        against = [name for names in objections if len(names) > len(fewest) for name in names]
        deduction = replace(deduction, objections=list(dict.fromkeys(against)))
        fitting = (root for root, names in zip(deduction.roots, objections, strict=True) if len(names) == len(fewest))
        state = replace(state, objections=state.objections + len(fewest))
        return [replace(state, known=state.known | {entry: root}, trail=[*state.trail, deduction]) for root in fitting]

    def objections(self, values: Known, known: Known) -> Iterator[str]:
        """Yield the name of each law or stated sign that these values would break."""
        for entry, value in values.items():
            if self.system.signs.get(entry, 0) * float(value.value) < 0:
                yield "the sign given"
        touched = (relation for relation in self.system.relations if not relation.entries.isdisjoint(values))
        yield from (repr(relation.law.name) for relation in broken(touched, {**known, **values}))

    def solve_eigenproblem(self, state: Derivation) -> bool:
        """Find the eigenpairs once the matrix is complete, and fill in those that were not given. Return if it was."""
        system, known = self.system, state.known
        matrix = system.entries(system.exercise.matrix)
        needs = [entry for row in matrix for entry in row]
        if state.eigenpairs or not system.exercise.has_matrix or not known.keys() >= set(needs):
            return False
        values = [[known[entry].value for entry in row] for row in matrix]
        state.eigenpairs = decompose(values, system.exercise.preferred)
        moved = max(sum(known[entry].error for entry in row) for row in matrix)  # No eigenvalue can move further.
        found = {q.EIGENVALUE[k]: Uncertain(value, moved) for k, value in enumerate(state.eigenpairs.values)}
        _record(state, found, needs)
        columns = [[q.LOADING[j, k] for j in range(len(matrix))] for k in range(system.sizes[Axis.VECTOR])]
        if not any(entry in known for column in columns for entry in column):
            choices = []
            for column, vector, gap in zip(columns, state.eigenpairs.vectors, state.eigenpairs.gaps, strict=False):
                # A vector turns by about the change in the matrix over the gap to the nearest other eigenvalue.
                ours = {entry: Uncertain(value, moved / gap) for entry, value in zip(column, vector, strict=True)}
                choices.append(self.directions(ours, state))
            signings = [{x: value for vector in chosen for x, value in vector.items()} for chosen in product(*choices)]
            states = [state, *(replace(state, known=dict(known), trail=list(state.trail)) for _ in signings[1:])]
            for signed, loadings in zip(states, signings, strict=True):
                _record(signed, loadings, [q.EIGENVALUE[k] for k in range(len(matrix))])
            self.waiting += reversed(states[1:])
        return True

    def directions(self, ours: Known, state: Derivation) -> list[Known]:
        """Return the signs of an eigenvector to go on with: both, if a given depends on it through an unknown."""
        system, component = self.system, next(iter(ours)).positions[-1]
        given = any(x.quantity in q.SIGNED and x.positions[-1] == component for x in system.known)
        if not (given or system.signs):
            return [ours]
        both = [ours, {entry: -value for entry, value in ours.items()}]
        first, second = (len(list(self.objections(values, state.known))) for values in both)
        if first == second and given and state.open and not system.exercise.has_scores_alone:
            return both
        return both[:1] if first <= second else both[1:]


def _record(state: Derivation, values: Known, needs: Sequence[Entry]) -> None:
    """Add those of the values that are not known yet, as one deduction."""
    if new := {entry: value for entry, value in values.items() if entry not in state.known}:
        state.known |= new
        state.trail.append(Deduction(list(new), needs))


def _is_solvable(equation: Equation) -> bool:
    return len(equation.unknowns) == 1 and equation.degree <= 2 and bool(equation.leading)


def _solving(equation: Equation, relations: Sequence[Relation], known: Known) -> Deduction:
    """Return the deduction that solves an equation in one unknown."""
    needs = [entry for relation in relations for entry in entries_of(relation.left, relation.right) if entry in known]
    return Deduction(equation.unknowns, needs, relations, equation, equation.roots())
