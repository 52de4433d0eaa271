"""Replay a slip: put its wrong numbers into a derivation, and carry them through the deductions that follow."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from truepca.tutoring.slips import WRONG_MATRIX, Slip
from truepca.working import quantities as q
from truepca.working.deduction import Derivation
from truepca.working.equations import Known, Uncertain, evaluate
from truepca.working.exact_eigen import decompose
from truepca.working.expressions import Entry
from truepca.working.formulation import bound_everywhere
from truepca.working.keeping_rules import basis_of, counts_of
from truepca.working.laws import Law
from truepca.working.solving import solve_under


def replay(slip: Slip, right: Derivation, goals: Sequence[Entry]) -> Known:
    """Return the numbers on the way to the goals, as someone who made the slip would have them."""
    exercise = right.system.exercise
    if slip is WRONG_MATRIX:
        other = replace(exercise, scale=not exercise.scale)
        return solve_under(right.system.premises, other).first.known if exercise.has_matrix else {}
    known = dict(right.known)
    trail = right.leading_to(basis_of(goals, right.system))
    on_the_way = {*goals, *(entry for deduction in trail for entry in (*deduction.found, *deduction.needs))}
    wrong = _wrong_numbers(slip, right, set(goals) if slip.is_final else on_the_way)
    if not wrong:
        return {}
    known |= wrong
    changed = set(wrong)
    matrix = right.system.entries(exercise.matrix)
    for deduction in trail:
        found = [entry for entry in deduction.found if entry not in wrong]
        sources = deduction.needs if deduction.relations else [entry for row in matrix for entry in row]
        if not found or changed.isdisjoint(sources):
            continue
        changed.update(found)
        for entry in found:
            del known[entry]
        if deduction.equation or not known.keys() >= set(sources):  # A slip is not carried through an unknown.
            continue
        if deduction.relations:
            with suppress(ArithmeticError):
                known[found[0]] = evaluate(deduction.relations[0].right, known)
        else:
            pairs = _eigenpairs(matrix, known)
            known |= {entry: pairs[entry] for entry in found}
    for count in q.COUNTS:
        known.pop(count.general, None)
    return {**known, **counts_of(replace(right, known=known)), **wrong}


def _wrong_numbers(slip: Slip, right: Derivation, wanted: set[Entry]) -> Known:
    """Return the wrong value of each wanted entry that a slip has a formula for, and that the formula can give."""
    sizes, wrong = frozenset(right.system.sizes.items()), {}
    quantities = {entry.quantity for entry in wanted}
    for left, formula in slip.formulas:
        for relation in bound_everywhere(Law("", left, formula), sizes) if left.quantity in quantities else ():
            if isinstance(relation.left, Entry) and relation.left in wanted:
                if not right.known.keys() >= relation.entries:
                    return {}
                with suppress(ArithmeticError):
                    wrong[relation.left] = evaluate(relation.right, right.known)
    return wrong


def _eigenpairs(matrix: Sequence[Sequence[Entry]], known: Known) -> Known:
    pairs = decompose([[known[entry].value for entry in row] for row in matrix], ())
    values = {q.EIGENVALUE[k]: value for k, value in enumerate(pairs.values)}
    values |= {q.LOADING[j, k]: value for k, vector in enumerate(pairs.vectors) for j, value in enumerate(vector)}
    return {entry: Uncertain(value) for entry, value in values.items()}
