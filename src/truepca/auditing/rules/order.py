"""Mistakes in the order of the components."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.chain import Trials, based
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.fitting import assigned, closest_columns, targets
from truepca.auditing.trial import FITTED, Mistake, Trial
from truepca.base import Ints, listing

UNSORTED = Mistake(
    code="unsorted",
    title="The components are not the largest, in order",
    cause="These are true components, but not the leading ones in decreasing order of variance.",
    explanation="PC1 is by definition the component of largest variance. np.linalg.eigh and MATLAB's eig return "
    "the smallest first, and np.linalg.eig promises no order, so the first columns are not the leading components.",
    fix="Sort the eigenvalues from largest to smallest, and put the columns of the loadings in the same order.",
    check="eigenvectors",
    cost=FITTED,
    r="e <- eigen(M, symmetric = TRUE)  # already largest first",
    python="order = np.argsort(values)[::-1]; values, vectors = values[order], vectors[:, order]",
)
PAIRS_MISMATCHED = Mistake(
    code="pairs-mismatched",
    title="The eigenvalues and the vectors are out of step",
    cause="Each eigenvalue and each vector is a true one, but they are not paired rightly.",
    explanation="An eigenvalue is the variance along its own vector. Sorting one of the two and not the other gives "
    "each component another's variance.",
    fix="Reorder the eigenvalues and the columns of the loadings together.",
    check="eigenvectors",
    cost=FITTED + 0.06,
    r="o <- order(values, decreasing = TRUE); values <- values[o]; vectors <- vectors[, o]",
    python=UNSORTED.python,
)


def _value_orders(trial: Trial) -> Iterator[Ints | None]:
    values, shown = trial.spectrum.values, trial.case.shown
    name = next((name for name in ("eigenvalues", "sdev", "proportion", "cumulative") if name in shown), None)
    if name is None or len(values) * shown[name].k > 1e6:
        return
    if name in ("proportion", "cumulative"):
        factors = [unit / float(trial.spectrum.total.value) for unit in (1, 100)]
    else:
        factors = list(matrix_factors(trial))
    for factor in factors:
        yield assigned(shown[name].variances[:, None].near(values * factor))


def _vector_orders(trial: Trial) -> Iterator[Ints | None]:
    vectors, shown = trial.spectrum.vectors, trial.case.shown
    if "loadings" in shown:
        kept = shown["loadings"].given.any(axis=1)
        yield from (closest_columns(target.value[kept], vectors[kept], 0.8) for target in targets(trial))
    elif (z := trial.prepared_rows("scores")) is not None and len(z) > 1:
        yield closest_columns(shown["scores"].values, z.value @ vectors, 0.95)


def _permutations(trial: Trial, orders: Iterator[Ints | None]) -> list[Ints]:
    """Those that are not the right order, each completed by the components that it leaves out."""
    size = len(trial.spectrum.values)
    found = {tuple(order.tolist()) for order in orders if order is not None and np.any(order != np.arange(len(order)))}
    whole = {(*order, *sorted(set(range(size)).difference(order))) for order in found}
    if found and trial.spectrum.complete:
        whole.add(tuple(range(size))[::-1])
    return [np.array(order) for order in sorted(whole)]


def _names(order: Ints) -> str:
    return listing(f"PC{j + 1}" for j in order)


@UNSORTED.at("order")
def _unsorted(trial: Trial) -> Trials:
    for order in _permutations(trial, iter([*_vector_orders(trial), *_value_orders(trial)])):
        note = f"The components shown are really {_names(order[: trial.case.k])}, in that order."
        yield trial.but(value_order=order, vector_order=order[: trial.case.k_vectors], note=note)


@PAIRS_MISMATCHED.at("order")
def _pairs_mismatched(trial: Trial) -> Trials:
    k, right = trial.case.k_vectors, np.arange(len(trial.spectrum.values))
    if not k or not trial.case.shown.keys() & {"eigenvalues", "sdev", "proportion", "cumulative", "loadings"}:
        return
    by_vectors = _permutations(trial, _vector_orders(trial))
    for values in [right, *_permutations(trial, _value_orders(trial))]:
        for vectors in [right, *by_vectors]:
            if not np.array_equal(values[:k], vectors[:k]):
                at = np.flatnonzero(values[:k] != vectors[:k])
                note = f"The eigenvalues of {_names(values[at])} stand beside the vectors of {_names(vectors[at])}."
                yield trial.but(value_order=values, vector_order=vectors[:k], note=note)


@PAIRS_MISMATCHED.at("values")
def _sorted_after_all(trial: Trial) -> Trials:
    """The proportions may have been worked out in the vectors' order."""
    if trial.made(PAIRS_MISMATCHED) and trial.matches.keys() & {"eigenvalues", "sdev"}:
        whole = trial.basis.variances.then(trial.spectrum.values)
        yield trial.but(whole=whole, total=trial.spectrum.total, guess=whole, measure="variance")


@PAIRS_MISMATCHED.at("weights")
def _scores_in_another_order(trial: Trial) -> Trials:
    z, k = trial.prepared_rows("scores"), trial.shown.k
    if z is None or len(z) < 3 or "loadings" not in trial.matches or trial.basis.rotated:
        return
    order = closest_columns(trial.shown.values, z.value @ trial.spectrum.vectors, 0.95)
    if order is not None and not np.array_equal(order, trial.vector_order[:k]):
        note = f"The scores are those of {_names(order)}, but the loadings those of {_names(trial.vector_order[:k])}."
        for other in based(trial.but(vector_order=order)):
            yield other.but(directions=other.basis.weights, signs=np.zeros(k), note=note)
