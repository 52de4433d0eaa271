"""The audit of one of truepca's own fits: its defining equations, measured afresh from the rows where it has them.

A fit has one set of conventions and no rounding, so there is nothing to search for. What matters here is not to
trust the solver: the products with the table are formed again, and no p × p matrix is needed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from truepca.auditing.checks import TITLES, unchecked
from truepca.auditing.outcome import Check, Finding, Outcome
from truepca.auditing.rules import RULES
from truepca.base import Floats, count, listing
from truepca.linalg.bases import orthonormal, random_vectors
from truepca.linalg.threads import one_blas_thread
from truepca.model import scoring
from truepca.model.result import Model
from truepca.model.rows import Rows

PROMISE = 1e-8  # the relative accuracy that every fit promises
KRYLOV_STEPS = 4


@dataclass(frozen=True)
class _Measured:
    """What one pass over the prepared rows gives."""

    mean: Floats
    variances: Floats
    image: Floats  # S·V
    scores: Floats  # the covariances of the scores
    left_over: float  # the variance that the components do not rebuild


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
    if failed:
        verdict, summary = "wrong", f"Wrong: {message[0].lower()}{message[1:]}"
    elif checks["eigenvectors"].status == "unchecked":
        verdict, source, checked = "unchecked", "nothing", ("proportion",)
        summary = (
            "Not checked: the fit agrees with itself, but keeps neither rows nor a matrix. Audit it beside its data."
        )
    else:
        verdict, summary = "correct", f"Correct: the fit satisfies its defining equations on {source}."
    return Outcome(
        verdict=verdict,  # type: ignore[arg-type]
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
        yield _eigenvectors(model, matrix @ model.loadings * real, matrix.__matmul__, float(matrix.trace()))
        yield _proportions(model, float(matrix.trace()))
    else:
        alone = _judged("eigenvectors", "The loadings are orthonormal and the eigenvalues in order.", _shape(model))
        yield (
            alone if alone.status == "failed" else unchecked("eigenvectors", f"{alone.detail} Sv = λv needs the data.")
        )
        yield _proportions(model, float(model.variances.sum()))


def _against_rows(model: Model, rows: Rows) -> Iterator[Check]:
    found, values = _measure(model, rows), model.eigenvalues
    spread = np.sqrt(np.where(model.varying, model.variances, np.inf))
    yield _judged(
        "centering",
        "The prepared columns have mean 0, in units of their deviations.",
        np.max(np.abs(found.mean) / spread),
    )
    target = "1" if model.scale else "that of its variable"
    yield _judged(
        "scaling", f"Each prepared column's variance is {target}.", _relative(found.variances, model.variances)
    )
    total = float(found.variances.sum())
    yield _eigenvectors(model, found.image, rows.operator(model.scale, False).square, total)
    residual = max(
        np.abs(found.scores - np.diag(values)).max() / values[0], abs(found.left_over + values.sum() - total) / total
    )
    detail = "The scores are uncorrelated, have the eigenvalues as variances, and rebuild the rows but for the rest."
    yield _judged("scores", detail, residual)
    yield _proportions(model, total)


def _measure(model: Model, rows: Rows) -> _Measured:
    vectors, k = model.loadings, len(model.eigenvalues)
    scores = scoring.scores(model)
    sums, squares = np.zeros(len(vectors)), np.zeros(len(vectors))
    image, covariances, done = np.zeros(vectors.shape), np.zeros((k, k)), 0
    with one_blas_thread():  # more threads only spin on pieces this small
        for piece in rows.blocks():
            own = scores[done : done + len(piece.z)]
            weighted = piece.z if piece.weights is None else piece.z * piece.weights[:, None]
            sums += np.ones(len(own)) @ weighted
            squares += np.einsum("ij,ij->j", weighted, piece.z)
            image += weighted.T @ own
            covariances += own.T @ (own if piece.weights is None else own * piece.weights[:, None])
            done += len(own)
    divisor = rows.moments.divisor
    # ‖Z − TVᵀ‖² = ‖Z‖² − 2·tr(VᵀZᵀT) + tr(TᵀT·VᵀV), so the rows need not be rebuilt one by one.
    left_over = squares.sum() - 2 * np.vdot(vectors, image) + np.vdot(covariances, vectors.T @ vectors)
    return _Measured(
        sums / rows.moments.weight, squares / divisor, image / divisor, covariances / divisor, left_over / divisor
    )


def _relative(found: Floats, right: Floats) -> float:
    return float(np.max(np.abs(found - right) / np.where(right > 0, right, 1)))


def _shape(model: Model) -> float:
    """How far the loadings are from orthonormal, and the eigenvalues from decreasing."""
    vectors, values = model.loadings, model.eigenvalues
    return float(max(np.abs(vectors.T @ vectors - np.eye(len(values))).max(), np.diff([*values, 0]).max() / values[0]))


def _eigenvectors(model: Model, image: Floats, times: Callable[[Floats], Floats], total: float) -> Check:
    vectors, values = model.loadings, model.eigenvalues
    equation = np.linalg.norm(image - vectors * values, axis=0).max() / values[0]
    # A small residual shows an eigenpair, and not that it is a leading one.
    missed = (
        0.0 if total - values.sum() <= values[-1] + PROMISE * total else _largest_beyond(times, vectors) - values[-1]
    )
    detail = "‖Sv − λv‖/λ₁ is small, the vectors are orthonormal and in order, and no larger component was found."
    return _judged("eigenvectors", detail, max(equation, _shape(model), missed / values[0]))


def _largest_beyond(times: Callable[[Floats], Floats], vectors: Floats) -> float:
    """A lower bound on the largest variance at right angles to the vectors, from a few Krylov steps."""
    p, k = vectors.shape
    basis, images = vectors, []
    block = random_vectors(p, min(4, p - k), seed=1)
    while len(images) < KRYLOV_STEPS and basis.shape[1] < p:
        block = orthonormal(block[:, : p - basis.shape[1]], basis)
        basis, block = np.hstack([basis, block]), times(block)
        images.append(block)
    return float(np.linalg.eigvalsh(basis[:, k:].T @ np.hstack(images))[-1]) if images else 0.0


def _proportions(model: Model, total: float) -> Check:
    residual = np.abs(model.proportion - model.eigenvalues / total).max()
    return _judged("proportions", "They are the eigenvalues over the sum of the variances.", residual)
