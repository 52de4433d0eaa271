"""Mistakes in finding the eigenvalues and their vectors."""

from dataclasses import replace

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.fitting import eigenvectors
from truepca.auditing.sources.spectrum import Spectrum
from truepca.auditing.trial import FIXED, LAST_RESORT, Mistake, Trial
from truepca.auditing.wording import number

SINGULAR_VALUES = Mistake(
    code="singular-values",
    title="Square roots were reported as eigenvalues",
    cause="These are singular values or standard deviations, not variances.",
    explanation="An SVD of the prepared table gives σ, and the eigenvalue is σ²/(n − 1). prcomp and princomp give "
    "sdev, which is √λ. Either is easily taken for the eigenvalue. "
    "To audit √λ as what it is, give it as sdev.",
    fix="Square the standard deviations, or square the singular values and divide by n − 1.",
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
    spectrum, vectors = trial.spectrum, _stray_vectors(trial)
    if vectors is None or (image := trial.sample.times(trial.preparation, vectors.value)) is None:
        return
    true, along = spectrum.values[: image.shape[1]], (vectors.value * image).sum(axis=0)
    slope = 2 * np.abs(image - vectors.value * along)
    slack = (slope * vectors.slack).sum(axis=0) + true.value[0] * np.square(vectors.slack).sum(axis=0) + true.slack
    # scikit-learn's randomized solver can fall further short, and reports less variance than its vectors catch.
    randomized = trial.claim.program == "scikit-learn"
    least = 0.5 if randomized else 0.9
    if np.any(along + slack < least * true.value):
        return
    short = f"The variance along them is up to {100 * np.max(1 - along / true.value):.2g}% below the eigenvalues."
    found = Spectrum(Bounded(along, slack).then(spectrum.values), vectors.value, spectrum.total, 0.0, False)
    made = trial.but(spectrum=replace(found, vector_slack=vectors.slack), note=f"{APPROXIMATE.cause} {short}")
    yield made
    if not randomized and trial.sample.p < max(50, 4 * len(along)):  # nobody runs such a solver on less
        return
    lower = Bounded((along + least * true.value) / 2, np.abs(along - least * true.value) / 2 + slack)
    found = replace(made.spectrum, values=lower.then(spectrum.values))
    yield made.but(spectrum=found, blur=6 * (1 - least) ** 0.5, surcharge=0.01 if randomized else FIXED)


def _stray_vectors(trial: Trial) -> Bounded | None:
    """The claimed loadings at unit length, if they are at right angles and more than one entry is off."""
    shown = trial.case.shown.get("loadings")
    if shown is None or not trial.sample.independent or _own_matrix(trial) or not shown.given.all():
        return None
    unit = Bounded(shown.values, shown.tolerance + 64 * trial.sample.epsilon).normalized()
    if shown.k < trial.case.k_vectors or not (unit.T @ unit).near(Bounded.of(np.eye(shown.k), 1e-9)).all():
        return None
    claimed = replace(shown, values=unit.value, tolerance=unit.slack)
    right = next(eigenvectors(trial.but(vector_order=np.arange(shown.k))))
    return unit if claimed.misfit(right * claimed.signs(right)[0]).n_off > 1 else None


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
