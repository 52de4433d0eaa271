"""Mistakes in finding the eigenpairs, or in reading them off."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials, based
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.fitting import assigned, closest_columns, fitted_lengths, matching_rows, targets, unit_columns
from truepca.auditing.shown import Shown
from truepca.auditing.sources.spectrum import Spectrum
from truepca.auditing.trial import FITTED, LAST_RESORT, LOOSELY_FITTED, Mistake, Trial
from truepca.auditing.wording import number, vector
from truepca.base import Floats, Ints, listing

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


LOADINGS_TRANSPOSED = Mistake(
    code="loadings-transposed",
    title="The loadings are transposed",
    cause="The rows of the eigenvector matrix were read as components, but its columns are the components.",
    explanation="eigen, eigh and prcomp put each component in a column, while scikit-learn's components_ and the Vh "
    "of an SVD put it in a row. The matrix is square and orthogonal either way, so nothing looks amiss.",
    fix="Transpose the full matrix of loadings, then take the leading components.",
    check="eigenvectors",
    r="loadings <- svd(Z)$v[, 1:k]",
    python="loadings = pca.components_.T  # or Vh.T, or vectors[:, :k] from eigh",
)


def all_vectors(trial: Trial) -> Bounded | None:
    """The square matrix of eigenvectors, with those that are shown first."""
    spectrum, first = trial.spectrum, trial.basis.vectors
    p = trial.sample.p
    if spectrum.vectors.shape[1] < p or trial.basis.rotated:
        return None
    rest = spectrum.directions(np.setdiff1d(np.arange(p), trial.vector_order))
    return Bounded(np.hstack([first.value, rest.value]), np.hstack([first.slack, rest.slack]))


@LOADINGS_TRANSPOSED.at("layout of loadings")
def _loadings_transposed(trial: Trial) -> Trials:
    shown, vectors = trial.shown, all_vectors(trial)
    if vectors is None or not trial.sample.independent:
        return
    scaled = [vectors * (trial.spectrum.values * f).sqrt() for f in matrix_factors(trial) if f < 2]
    ascending = vectors[:, ::-1]  # as eigh leaves them; a mere reordering explains that better where it fits too
    for matrix in (vectors, *scaled, ascending):
        rows = matrix.T[:, : shown.k]
        # Each row had a component's sign, and each column may have been given one since.
        left, _, _ = np.linalg.svd(rows.value * shown.values, full_matrices=False)
        yield trial.but(directions=rows * np.where(left[:, :1] < 0, -1.0, 1.0), surcharge=0.2 * (matrix is ascending))


LOADINGS_ROWS_PERMUTED = Mistake(
    code="loadings-rows-permuted",
    title="The loadings sit beside the wrong variables",
    cause="Each component has the right entries, but they are attached to other variables.",
    explanation="This comes from labeling the rows with names in another order, such as sorted ones, or from "
    "writing V[order] for V[:, order], which reorders the variables and leaves the components unsorted.",
    fix="Keep the rows in the order of the table's columns, and reorder only the columns of the loadings.",
    check="eigenvectors",
    cost=FITTED + 0.08,
    r="vectors <- vectors[, o]; rownames(vectors) <- colnames(X)",
    python="vectors = vectors[:, order]  # not vectors[order]",
)


@LOADINGS_ROWS_PERMUTED.at("layout of loadings")
def _rows_permuted(trial: Trial) -> Trials:
    shown, k = trial.shown, trial.shown.k
    if not trial.sample.independent:
        return
    for vectors in _unpermuted(trial):
        orders = [np.arange(len(vectors))[::-1], *(_row_order(shown, target, vectors) for target in targets(trial))]
        for order in orders:
            if order is not None and len(moved := np.flatnonzero(order != np.arange(len(order)))):
                pairs = listing((f"{shown.rows[i]} has those of {shown.rows[order[i]]}" for i in moved), 4)
                yield trial.but(directions=vectors[order, :k], note=f"The entries are right, but {pairs}.")


def _unpermuted(trial: Trial) -> Iterator[Bounded]:
    """The right components, and those whose entries have the claimed sizes."""
    k, vectors = trial.shown.k, trial.spectrum.vectors
    yield trial.basis.vectors[:, :k]
    alike = closest_columns(*(np.sort(np.abs(table), axis=0) for table in (trial.shown.values, vectors)), 0.99)
    ascending = np.arange(vectors.shape[1])[::-1][:k] if vectors.shape[1] == len(vectors) else None
    for order in (ascending, alike):
        if order is not None and not np.array_equal(order, trial.vector_order[:k]):
            yield trial.spectrum.directions(order)


def _row_order(shown: Shown, target: Bounded, vectors: Bounded) -> Ints | None:
    unit, lengths = unit_columns(target.value)
    claimed = Shown(shown.name, unit, np.minimum(2 * target.slack / lengths, 2), shown.given, shown.rows)
    right, ranked = vectors.value, np.sort(unit, axis=0)
    plus, minus = (np.abs(ranked - np.sort(sign * right, axis=0)).max(axis=0) for sign in (1, -1))
    slack = vectors.slack.max(axis=0)
    room = claimed.leeway.max(axis=0) + slack
    if np.any(np.minimum(plus, minus) > room):
        return None
    signed = np.maximum(plus, minus) > room
    return matching_rows(
        claimed, right * np.where(plus <= minus, 1, -1), slack, signed | (signed.argmax() == np.arange(shown.k))
    )


NOT_UNIT_LENGTH = Mistake(
    code="not-unit-length",
    title="The loadings have the wrong length",
    cause="The directions are right, but their lengths are neither 1 nor the square roots of the eigenvalues.",
    explanation="Any multiple of an eigenvector solves Sv = λv, but scores have variance λ only if the squared "
    "loadings sum to 1. Solving by hand with one entry set to 1, dividing by the sum, or multiplying by λ instead "
    "of √λ leaves another length.",
    fix="Divide each vector by the square root of the sum of its squared entries.",
    check="eigenvectors",
    cost=LOOSELY_FITTED,
    r="V <- sweep(V, 2, sqrt(colSums(V^2)), '/')",
    python="V = V / np.linalg.norm(V, axis=0)",
)


@NOT_UNIT_LENGTH.at("length of loadings")
def _not_unit_length(trial: Trial) -> Trials:
    if not trial.basis.rotated and all(move.stage != "variances" for move in trial.moves):
        lengths = abs(fitted_lengths(trial.shown, trial.directions))
        note = f"The directions are right, but their lengths are {vector(lengths.value)} and should be 1."
        yield trial.but(guess=trial.directions * lengths, lengths=lengths, note=note)


SINGULAR_VALUES = Mistake(
    code="singular-values",
    title="Square roots were reported as eigenvalues",
    cause="These are singular values or standard deviations, not variances.",
    explanation="An SVD of the prepared table gives σ, and the eigenvalue is σ²/(n − 1). prcomp and princomp give "
    "sdev, which is √λ. Either is easily taken for the eigenvalue.",
    fix="Square the standard deviations, or square the singular values and divide by n − 1. To audit √λ, pass it as sdev.",
    check="eigenvectors",
    r="eigenvalues <- fit$sdev^2",
    python="eigenvalues = s**2 / (len(X) - 1)  # or pca.explained_variance_",
)


@SINGULAR_VALUES.at("divisor")
def _singular_values(trial: Trial) -> Trials:
    if trial.piece == "eigenvalues":
        for f in matrix_factors(trial):
            kind = "the components' standard deviations, √λ" if f < 2 else "the table's singular values, √((n − 1)λ)"
            yield trial.but(guess=(trial.guess * f).sqrt(), note=f"These are {kind}, and not the variances λ.")


APPROXIMATE = Mistake(
    code="approximate",
    title="The solver had not converged",
    cause="The vectors are orthonormal and catch nearly the right variance, but they are not the eigenvectors.",
    explanation="Randomized, incremental and power-iteration solvers stop after a fixed amount of work. Where "
    "eigenvalues lie close together they stop short: the variances come out a little low, and the directions can be "
    "far off. scikit-learn chooses its randomized solver by itself for a few components of a large table.",
    fix="Use an exact solver, or iterate until the residual is small.",
    check="eigenvectors",
    cost=LAST_RESORT - 0.03,
    alone=True,
    r="prcomp(X, scale. = {scale}, rank. = k)",
    python='PCA(k, svd_solver="arpack").fit({X})  # or "full"',
)


def _own_matrix(trial: Trial) -> bool:
    return any(move.stage == "decomposition" for move in trial.moves)


@APPROXIMATE.at("solver")
def _approximate(trial: Trial) -> Trials:
    """The claimed vectors, with the variance along each as its eigenvalue."""
    shown, spectrum = trial.case.shown.get("loadings"), trial.spectrum
    if shown is None or not trial.sample.independent or not shown.given.all() or _own_matrix(trial):
        return
    k, unit = shown.k, Bounded(shown.values, shown.tolerance + 64 * trial.sample.epsilon).normalized()
    if k < trial.case.k_vectors or not (unit.T @ unit).near(Bounded.of(np.eye(k), 1e-9)).all():
        return
    if (image := trial.sample.times(trial.preparation, unit.value)) is None:
        return
    true, along = spectrum.values[:k], (unit.value * image).sum(axis=0)
    slack = 2 * (np.abs(image - unit.value * along) * unit.slack).sum(axis=0) + true.value[0] * unit.slack.max() ** 2
    variances = Bounded(along, slack + true.slack)
    # scikit-learn's randomized solver can fall further short, and reports less variance than its vectors catch.
    least = 0.5 if trial.claim.program == "scikit-learn" else 0.9
    if np.any(along + variances.slack < least * true.value) or np.any(least * (along - variances.slack) > true.value):
        return
    exact = Shown(shown.name, unit.value, unit.slack, shown.given, shown.rows)
    vectors = next(based(trial.but(value_order=np.arange(k), vector_order=np.arange(k)))).basis.vectors
    if exact.misfit(vectors * exact.signs(vectors)[0]).n_off > 1:
        short = f"The variance along them is up to {100 * np.max(1 - along / true.value):.2g}% below the eigenvalues."
        for values, blur in ((variances, 0.0), (_at_most(variances, least * true.value), 6 * (1 - least) ** 0.5)):
            found = Spectrum(values.then(spectrum.values), unit.value, spectrum.total, 0.0, False, None, unit.slack)
            yield trial.but(spectrum=found, blur=blur, note=f"{APPROXIMATE.cause} {short}", surcharge=0.01 * bool(blur))


def _at_most(high: Bounded, low: Floats) -> Bounded:
    return Bounded((high.value + low) / 2, np.abs(high.value - low) / 2 + high.slack)


PRECISION_LOST = Mistake(
    code="precision-lost",
    title="Rounding swamped the variance",
    cause="The errors are of the size that removing the means after forming XᵀX would cause.",
    explanation="XᵀX − n·mmᵀ subtracts two nearly equal large numbers when the means dwarf the spread, as with "
    "timestamps or map coordinates, and the digits that hold the covariances are lost. scikit-learn's default "
    "solver for tall tables does this. The audit infers this cause from the size of the error; it cannot replay it.",
    fix="Subtract the means first, in float64, and run the PCA on the centered table.",
    check="centering",
    cost=LAST_RESORT,
    step="matrix",
    alone=True,
    r="prcomp(X, scale. = {scale})  # centers before any product",
    python="PCA().fit(X.astype('float64') - X.astype('float64').mean(axis=0))",
)


@PRECISION_LOST.at("solver")
@PRECISION_LOST.at("matrix")
def _precision_lost(trial: Trial) -> Trials:
    sample = trial.sample
    if not sample.independent or trial.preparation is not sample.plain[trial.scale] or _own_matrix(trial):
        return
    spectrum, noise = sample.spectrum(trial.preparation), sample.cancellation(trial.preparation)
    if spectrum is None or noise <= 2 * spectrum.noise:
        return
    size = (noise / 32 / sample.epsilon / float(spectrum.total.value)) ** 0.5
    note = f"{PRECISION_LOST.cause} The means are about {number(size)} times the spread."
    if trial.piece and spectrum.matrix is not None:
        yield trial.but(guess=Bounded.of(spectrum.matrix.value, noise), measure="variance", note=note)
    elif not trial.piece and _errs_by(trial, noise / 1e5):
        yield trial.but(spectrum=spectrum.with_noise(noise), note=note)


def _errs_by(trial: Trial, least: float) -> bool:
    """A far smaller error than cancellation leaves has another cause."""
    shown = trial.case.shown.get("eigenvalues")
    return shown is None or bool(np.abs(shown.values - trial.spectrum.values.value[: shown.k]).max() >= least)
