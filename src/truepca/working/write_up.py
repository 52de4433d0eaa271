"""Write up a solved exercise as steps: what was given, each quantity in its turn, any other roots, and the checks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from truepca.base import UnavailableError, listing
from truepca.step_keys import StepKey
from truepca.working import eigen_steps
from truepca.working import quantities as q
from truepca.working.deduction import Deduction
from truepca.working.exercise import complete_rows
from truepca.working.expressions import Axis, Entry, NamedQuantity
from truepca.working.given_remarks import checks_step, remarks_on_givens
from truepca.working.goals import plainly_asked, results_named
from truepca.working.keeping_rules import basis_of, is_whole_scree, keeping_step, kept_counts
from truepca.working.notation import array, equation, joined
from truepca.working.real import Partly, transposed
from truepca.working.size_limits import MOST_VARIABLES
from truepca.working.solution import Calculation, Step, Working
from truepca.working.solving import SolvedExercise
from truepca.working.worked_lines import LineWriter, formula_of, given_line

WIDEST_INLINE_MATRIX = 2  # a larger one is shown as a table

_MOST_WORKED = 6  # entries of a table that are written out, unless its first row has more; the table has them all
_MOST_CHANGED = 12  # lines that are shown of each other solution
_NOTHING_FOLLOWS = (
    "Nothing follows from what was given. Give data, a matrix, eigenvalues or loadings; "
    "scores and centered rows need loadings, and a raw row needs the means."
)


def write_up(solved: SolvedExercise, goals: Sequence[Entry] = ()) -> Working:
    """Return the working of all that follows, or of only what leads to the goals."""
    return _WriteUp(solved, goals).working()


def result_step(solved: SolvedExercise, goals: Sequence[Entry]) -> Step | None:
    """Return the step that states the goals, or else what the givens plainly ask for, unless that is a whole table."""
    system, known = solved.first.system, solved.first.known
    asked = next(iter(results_named(plainly_asked(system), system)), [])
    found = [entry for entry in goals or asked if entry in known]
    # What was given is left out, unless it is all that is asked of its quantity.
    worked = {entry.quantity for entry in found if entry not in system.known}
    entries = [entry for entry in found if entry not in system.known or entry.quantity not in worked]
    if not 0 < len(entries) <= MOST_VARIABLES:
        return None
    lines = []
    for entry in entries:
        roots = dict.fromkeys(LineWriter(x).stated(entry).math for x in solved.derivations if entry in x.known)
        name = system.describe(entry)
        lines.append(Calculation(name[0].upper() + name[1:], joined(",  or ", roots)))
    return Step(StepKey.RESULT, "Result", "", lines, [[known[entry].value for entry in entries]])


class _WriteUp:
    """A write-up orders the deductions of the first derivation, and makes a step of each run of them."""

    def __init__(self, solved: SolvedExercise, goals: Sequence[Entry]) -> None:
        self.solved, self.goals = solved, goals
        self.derivation = solved.first
        self.system = self.derivation.system
        self.exercise = self.system.exercise
        self.writer = LineWriter(self.derivation)
        # These have a step of their own when they are given in full, as they do when they are worked out.
        self.listed = [
            quantity
            for quantity in (self.exercise.matrix, q.EIGENVALUE, q.LOADING)
            if (given := self.exercise.givens.get(quantity)) and len(complete_rows(given.values)) == len(given.values)
        ]
        self.deductions = self.ordered()
        self.shown = {*self.system.known, *self.system.wanted, *(x for found in self.deductions for x in found.found)}

    def working(self) -> Working:
        if not self.deductions and not self.system.wanted and not self.goals:
            raise UnavailableError(_NOTHING_FOLLOWS)
        runs = groupby(self.deductions, key=lambda deduction: (deduction.quantity.key, not deduction.relations))
        steps = [step for _, run in runs for step in self.steps_of(list(run))]
        counts = [kept for kept in kept_counts(self.derivation) if self.is_asked(kept.rule)]
        if counts or (self.exercise.keeps_share and not self.goals):
            after = (i for i, step in enumerate(steps, 1) if step.key in (StepKey.PROPORTIONS, StepKey.CUMULATIVE))
            steps.insert(max(after, default=len(steps)), keeping_step(self.derivation, counts))
        checks = checks_step(self.solved, set() if self.goals else self.shown)
        steps = [self.opening(), *steps, self.other_roots(), checks]
        return Working(tuple(step for step in steps if step.lines or step.rows or step.notes))

    def is_asked(self, rule: NamedQuantity) -> bool:
        """Return whether to show a rule's count. Unasked, it is shown only if there is a real choice."""
        if self.goals:
            return rule.general in self.goals
        if rule is q.ELBOW and not is_whole_scree(self.derivation):
            return False
        return self.exercise.keeps_share or self.system.sizes[Axis.COMPONENT] > 2

    def ordered(self) -> list[Deduction]:
        """Return the deductions in the usual order of the steps, but each after those that it needs."""
        listings = [Deduction([x for x in self.system.known if x.quantity is of], ()) for of in self.listed]
        trail = self.derivation.leading_to(basis_of(self.goals, self.system) or self.results())
        if self.goals:
            needed = {*self.goals, *(entry for deduction in trail for entry in deduction.needs)}
            if q.ELBOW.general in self.goals:  # Without a total, it is read off the eigenvalues themselves.
                needed.update(*self.system.entries(q.EIGENVALUE))
            listings = [deduction for deduction in listings if not needed.isdisjoint(deduction.found)]
        deductions = sorted([*listings, *trail], key=lambda deduction: deduction.quantity.key.position)
        source = {entry: deduction for deduction in deductions for entry in deduction.found}
        ordered: dict[Deduction, None] = {}

        def add(entries: Iterable[Entry]) -> None:
            for entry in entries:
                if (deduction := source.get(entry)) and deduction not in ordered:
                    add(deduction.needs)
                    ordered[deduction] = None

        add(source)
        return list(ordered)

    def results(self) -> list[Entry]:
        """Return the entries that are worth showing when nothing in particular is asked for."""
        exercise, unasked = self.exercise, {q.TOTAL_SQUARES, q.COVERED, q.SHARE_LOST}
        if not (exercise.n_kept or exercise.has_scores_alone or q.COMPONENT_CORRELATION in exercise.givens):
            unasked.update(q.OF_KEPT)
        by_the_way = {deduction.found[0] for deduction in self.derivation.trail if len(deduction.relations) > 1}
        entries = [x for x in self.derivation.known if x.quantity not in unasked and x not in by_the_way]
        lists = exercise.givens.keys() & {*q.SPECTRUM, q.COMPONENT_CORRELATION}
        lengths = [len(exercise.givens[quantity].values[0]) for quantity in lists]
        if lengths and not exercise.has_matrix and not exercise.keeps_share:  # A partial list stays one.
            entries = [x for x in entries if x.quantity not in q.SPECTRUM or x.positions[0] < max(lengths)]
        return [*entries, *self.system.wanted]

    def table(self, quantity: NamedQuantity) -> Partly:
        """Return a quantity's numbers, as far as the last row and column that the working has."""
        known, table = self.derivation.known, self.system.entries(quantity)
        shown = [(i, j) for i, row in enumerate(table) for j, entry in enumerate(row) if entry in self.shown]
        height, width = (max(positions) + 1 for positions in zip(*shown, strict=True))
        return [
            [known[entry].value if entry in known and entry in self.shown else None for entry in row[:width]]
            for row in table[:height]
        ]

    def steps_of(self, run: Sequence[Deduction]) -> Iterator[Step]:
        """Yield the steps for consecutive deductions that have one key. The last one's quantity is their result."""
        quantity = run[-1].quantity
        pairs, names, symbol = self.derivation.eigenpairs, self.exercise.variables, self.exercise.matrix.symbol.upper()
        if run[0].relations or quantity is self.exercise.matrix:
            yield self.step_from_relations(quantity, [deduction for deduction in run if deduction.relations])
            return
        for deduction in run:
            if quantity is q.LOADING:
                vectors = transposed(complete_rows(self.table(quantity)))
                if pairs and deduction.needs:
                    yield eigen_steps.eigenvectors(pairs, vectors, symbol, names)
                else:
                    yield eigen_steps.listed_loadings(complete_rows(self.exercise.written_loadings), vectors, names)
            elif pairs and deduction.needs:
                yield eigen_steps.polynomial(pairs, symbol)
                yield eigen_steps.eigenvalues(pairs)
            else:
                yield eigen_steps.listed_eigenvalues([self.derivation.known[x].value for x in deduction.found])

    def step_from_relations(self, quantity: NamedQuantity, run: Sequence[Deduction]) -> Step:
        """Return the step that shows each relation used, and the quantity as a table."""
        result = self.table(quantity)
        rows: Sequence[str] = ()
        columns: Sequence[str] = ()
        if len(quantity.indices) == 2:
            down, across = (self.system.labels(index.axis) for index in quantity.indices)
            rows, columns = down[: len(result)], across[: len(result[0])]
        shown = [
            deduction
            for _, of_one_quantity in groupby(run, key=lambda deduction: deduction.quantity)
            for position, deduction in enumerate(of_one_quantity)
            if self.is_written_out(deduction, position)
        ]
        lines = [line for deduction in shown for line in self.writer.lines(deduction)]
        if quantity.symmetric and len(complete_rows(result)) == len(self.exercise.variables) <= WIDEST_INLINE_MATRIX:
            lines.append(Calculation("", equation(quantity.symbol.upper(), array(result))))
        notes = [note for deduction in shown for note in self.notes_on_roots(deduction)]
        if quantity.note and not self.goals:
            notes.append(quantity.note)
        are_only_scores = quantity is q.NEW_SCORE and q.DATA not in self.exercise.givens
        key = StepKey.SCORES if are_only_scores else quantity.key
        formula = formula_of(relation.law for deduction in run for relation in deduction.relations)
        return Step(key, self.exercise.title(quantity), formula, lines, result, rows, columns, notes)

    def is_written_out(self, deduction: Deduction, position: int) -> bool:
        """Return whether to show a deduction's lines. Those of a table's later rows would only repeat the first's."""
        indices = deduction.quantity.indices
        if len(indices) < 2 or deduction.equation or deduction.found[0] in (*self.system.wanted, *self.goals):
            return True
        width = self.system.sizes[indices[1].axis]
        return position < max(_MOST_WORKED // width, 1) * width

    def notes_on_roots(self, deduction: Deduction) -> Iterator[str]:
        """Yield why one of two roots was taken."""
        if len(deduction.roots) < 2:
            return
        (entry,) = deduction.found
        symbol, value = self.writer.symbol(entry), self.derivation.known[entry].value
        if deduction.objections:
            yield f"The other root of {symbol} is ruled out by {listing(deduction.objections)}."
        elif any(deduction in x.trail and not x.known[entry].value.equals(value) for x in self.solved.derivations):
            yield f"Both roots of {symbol} fit what was given. The working goes on with one, and the other is below."
        elif not self.derivation.cut_short:
            yield f"The other root of {symbol} does not fit the rest of what was given."

    def opening(self) -> Step:
        """Return the first step, which has the remarks and those givens that no later step lists."""
        givens = [quantity for quantity in self.exercise.givens if quantity not in self.listed]
        in_table = next((x for x in (q.DATA, q.COVARIANCE, q.CORRELATION) if x in givens), None)
        lines = [given_line(self.exercise, quantity) for quantity in givens if quantity is not in_table]
        remarks, notes = remarks_on_givens(self.solved, self.goals)
        if in_table is None:
            return Step(StepKey.GIVEN, "Given", "", [*lines, *remarks], [], notes=notes)
        rows, columns = (self.system.labels(index.axis) for index in in_table.indices)
        table = self.exercise.givens[in_table].values
        return Step(StepKey.GIVEN, "Given", "", [*lines, *remarks], table, rows, columns, notes)

    def other_roots(self) -> Step:
        """Return the step that shows what each other choice of roots changes."""
        _, *others = self.solved.derivations
        lines, known = [], self.derivation.known
        for number, other in enumerate(others, 2):
            writer = LineWriter(other)
            defined = {x.found[0]: x for x in other.trail if x.relations and not x.equation}
            entries = (entry for deduction in self.deductions for entry in deduction.found if entry in other.known)
            changed = [entry for entry in entries if not other.known[entry].value.equals(known[entry].value)]
            for entry in changed[:_MOST_CHANGED]:
                (line,) = writer.lines(defined[entry]) if entry in defined else [writer.stated(entry)]
                lines.append(line if len(others) == 1 else replace(line, label=f"Solution {number}, {line.label}"))
        title = "With the other root" if len(others) == 1 else "With the other roots"
        notes = ["If the question states a sign, give the unknown as +? or as -?."] if lines else []
        return Step(StepKey.OTHER_ROOTS, title, "", lines, [], notes=notes)
