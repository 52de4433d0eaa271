"""The audit of one of truepca's own fits: its defining equations, measured afresh from the rows where it has them.

A fit has one set of conventions and no rounding, so there is nothing to search for. What matters here is not to
trust the solver: the products with the table are formed again, and no p × p matrix is needed.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from truepca.auditing.checks import TITLES, unchecked
from truepca.auditing.outcome import Check, Finding, Outcome, Verdict
from truepca.auditing.rules import RULES
from truepca.base import Floats, count, listing
from truepca.linalg.bases import orthonormal, random_vectors
from truepca.linalg.moments import moments
from truepca.model.fitted_rows import FittedRows
from truepca.model.result import Model
from truepca.model.survey import enough_rows, survey

PROMISE = 1e-8  # the relative accuracy that every fit promises
KRYLOV_STEPS = 4


def check_model(model: Model) -> Outcome:
    checks = {check.name: check for check in _checks(model)}
    ordered = tuple(checks.get(name) or unchecked(name, "This fit keeps no rows.") for name in TITLES)
    failed = [check.title.lower() for check in ordered if check.status == "failed"]
    rule = RULES["unexplained"]
    message = f"The fit fails its own check of {listing(failed)}."
    fix = "Fit again from the data. If that fails too, please report it as a fault in truepca."
    source = (
        "the fit's matrix" if model.rows is None else f"{model.rows.table.name} ({count(model.n_used or 0, 'row')})"
    )
    checked = ("eigenvalues", "loadings", "proportion", *["mean", "sd", "scores"] * (model.rows is not None))
    verdict: Verdict
    if failed:
        verdict, summary = "wrong", f"Wrong: {message[0].lower()}{message[1:]}"
    elif checks["eigenvectors"].status == "unchecked":
        verdict, source, checked = "correct", "the eigenvalues and loadings", ("proportion",)
        summary = "Correct as far as can be told without the data or a matrix: the fit agrees with itself."
    else:
        verdict, summary = "correct", f"Correct: the fit satisfies its defining equations on {source}."
    return Outcome(
        verdict=verdict,
        summary=summary,
        analysis="correlation" if model.scale else "covariance",
        findings=(Finding(rule.code, rule.title, message, fix),) * bool(failed),
        conventions=(),
        checks=ordered,
        notices=model.notices,
        source=source,
        checked=checked,
        unchecked={},
    )


def _judged(name: str, detail: str, residual: float, tolerance: float = PROMISE) -> Check:
    return Check(
        name, TITLES[name], "passed" if residual <= tolerance else "failed", detail, float(residual), tolerance
    )


def _checks(model: Model) -> Iterator[Check]:
    if model.rows is not None:
        yield from _against_rows(model, model.rows)
    elif (matrix := model.matrix) is not None:
        yield _judged(
            "scaling", "The matrix has the variances that it should.", _relative(matrix.diagonal(), model.variances)
        )
        # Rounding can leave a typed matrix negative eigenvalues, which the fit shows as 0.
        real = model.eigenvalues > 0
        yield _eigenvectors(model, matrix @ model.loadings * real, partial(np.matmul, matrix), float(matrix.trace()))
        yield _proportions(model, float(matrix.trace()))
    else:
        alone = _judged("eigenvectors", "The loadings are orthonormal and the eigenvalues in order.", _shape(model))
        yield (
            alone if alone.status == "failed" else unchecked("eigenvectors", f"{alone.detail} Sv = λv needs the data.")
        )
        yield _proportions(model, float(model.variances.sum()))


def _against_rows(model: Model, rows: FittedRows) -> Iterator[Check]:
    # Every component enters the last probe, so a few columns of scores speak for all of them.
    k = len(model.eigenvalues)
    probes = np.column_stack([np.eye(k, min(k, 2)), random_vectors(k, 1) / k**0.5])
    scores = rows.project(model.loadings @ probes)
    fresh = enough_rows(rows.table, survey(rows.table, "none" if model.matrix is None else "double"))
    factor = model.varying / model.unit
    variances = fresh.squares * factor**2 / fresh.divisor
    total, first = float(variances.sum()), float(model.eigenvalues[0])
    times = rows.operator(model.scale, False).square
    if fresh.cross is not None:
        times = partial(np.matmul, fresh.cross * factor * factor[:, None] / fresh.divisor)
    summary = moments(scores, _weights(rows))
    assert summary.cross is not None and model.mean is not None and model.sd is not None
    drift = np.abs(fresh.mean - model.mean)[model.varying] / model.sd[model.varying]
    detail = "The means are the columns' own, and the scores average 0."
    yield _judged("centering", detail, max(drift.max(), np.abs(summary.mean).max() / first**0.5))
    detail = f"Each prepared column's variance is {'1' if model.scale else 'that of its variable'}."
    yield _judged("scaling", detail, _relative(variances, model.variances))
    yield _eigenvectors(model, times(model.loadings), times, total)
    covariances = summary.cross / summary.divisor - probes.T * model.eigenvalues @ probes
    rebuilt = f"and so rebuild {min(model.eigenvalues.sum() / total, 1):.1%} of the variance"
    detail = f"The scores are uncorrelated, have the eigenvalues as their variances, {rebuilt}."
    yield _judged("scores", detail, np.abs(covariances).max() / first)
    yield _proportions(model, total)


def _weights(rows: FittedRows) -> Floats | None:
    """Of the used rows."""
    if not rows.moments.weighted:
        return None
    return np.concatenate([block.weights for block in rows.table.blocks() if block.weights is not None])[rows.used]


def _relative(found: Floats, right: Floats) -> float:
    return float(np.max(np.abs(found - right) / np.where(right > 0, right, 1)))


def _shape(model: Model) -> float:
    """How far the loadings are from orthonormal, and the eigenvalues from decreasing."""
    vectors, values = model.loadings, model.eigenvalues
    return float(max(np.abs(vectors.T @ vectors - np.eye(len(values))).max(), np.diff([*values, 0]).max() / values[0]))


def _eigenvectors(model: Model, image: Floats, times: Callable[[Floats], Floats], total: float) -> Check:
    vectors, values = model.loadings, model.eigenvalues
    equation = np.linalg.norm((image - vectors * values) / values[0], axis=0).max()
    # A small residual shows an eigenpair, and not that it is a leading one.
    missed = (
        0.0
        if total - values.sum() <= values[-1] + PROMISE * total
        else _largest_beyond(times, vectors, total) - values[-1]
    )
    detail = "‖Sv − λv‖/λ₁ is small, the vectors are orthonormal and in order, and no larger component was found."
    return _judged("eigenvectors", detail, max(equation, _shape(model), missed / values[0]))


def _largest_beyond(times: Callable[[Floats], Floats], vectors: Floats, unit: float) -> float:
    """A lower bound on the largest variance at right angles to the vectors, from a few Krylov steps."""
    p, k = vectors.shape
    basis = vectors
    images: list[Floats] = []
    block = random_vectors(p, min(4, p - k), seed=1)
    while len(images) < KRYLOV_STEPS and basis.shape[1] < p:
        block = orthonormal(block[:, : p - basis.shape[1]], basis)
        basis, block = np.hstack([basis, block]), times(block) / unit
        images.append(block)
    return unit * float(np.linalg.eigvalsh(basis[:, k:].T @ np.hstack(images))[-1]) if images else 0.0


def _proportions(model: Model, total: float) -> Check:
    residual = np.abs(model.proportion - model.eigenvalues / total).max()
    return _judged("proportions", "They are the eigenvalues over the sum of the variances.", residual)
