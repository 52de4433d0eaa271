"""Mistakes in centering, in scaling and in the matrix itself."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials, analyzed, based, decomposed
from truepca.auditing.conventions.divisors import matrix_factors
from truepca.auditing.fitting import unit_columns
from truepca.auditing.sources.matrices import defect
from truepca.auditing.trial import FIXED, SINGLE_ENTRY, Mistake, Trial
from truepca.auditing.wording import number, table, vector
from truepca.base import Floats, Ints

_NAMES = {True: "correlation", False: "covariance"}

NOT_CENTERED = Mistake(
    code="not-centered",
    title="The columns were not centered",
    cause="The means were left in the table, so the matrix measures distance from zero and not spread.",
    explanation="PCA decomposes ZᵀZ/(n − 1), where each column of Z has mean 0. With the means m left in, the matrix "
    "gains n/(n − 1)·mmᵀ. The first component then points at the mean and seems to explain nearly everything. "
    "A plain SVD of the table, TruncatedSVD and prcomp(center = FALSE) all do this.",
    fix="Subtract each column's mean before forming the matrix or taking the SVD.",
    check="centering",
    step="centered",
    r="prcomp(X, center = TRUE, scale. = {scale})",
    python="PCA().fit({X})",
)


@NOT_CENTERED.at("preparation", slow=True)
def _not_centered(trial: Trial) -> Trials:
    sample = trial.sample
    if sample.mean is None or sample.n is None or not sample.independent:
        return
    plain = replace(trial.preparation, center=Bounded.of(np.zeros(sample.p)))
    yield trial.but(preparation=plain)
    if trial.scale and sample.sd is not None:
        root_mean_square = (sample.sd * sample.sd + sample.mean * sample.mean * sample.c).sqrt()
        note = f"{NOT_CENTERED.cause} Each column was then divided by its root mean square, as R's scale() does."
        yield trial.but(preparation=replace(plain, unit=Bounded.of(root_mean_square.value)), note=note)


@NOT_CENTERED.at("solver")
def _variance_along_uncentered_axes(trial: Trial) -> Trials:
    """TruncatedSVD's explained_variance_ is each score's variance about its own mean."""
    offset, spectrum = trial.sample.offset(trial.preparation), trial.spectrum
    if trial.made(NOT_CENTERED) and offset is not None:
        along = Bounded.of(trial.sample.c * (offset.value @ spectrum.vectors) ** 2).padded(len(spectrum.values), 0)
        slack = spectrum.directions(np.arange(spectrum.vectors.shape[1])).slack
        total = spectrum.total - offset.squares() * trial.sample.c
        yield trial.but(spectrum=replace(spectrum, values=spectrum.values - along, total=total, vector_slack=slack))


@NOT_CENTERED.shows
def _gained_term(wrong: Trial, right: Trial) -> Iterator[str]:
    sample, offset = wrong.sample, wrong.sample.offset(wrong.preparation)
    if offset is None or sample.n is None:
        return
    m, ratio = offset.value, f"{sample.n}/{sample.n - 1}"
    means = "means in units of the deviations" if wrong.scale else "means"
    yield f"The matrix gained n/(n − 1)·mmᵀ, where m = {vector(m)} holds the {means}."
    if sample.p <= 3 and (matrix := sample.matrix(wrong.preparation)) is not None:
        term = np.outer(m, m)
        yield f"{table(matrix.value)} = {table(matrix.value - sample.c * term)} + ({ratio})·{table(term)}"
    else:
        total = number(float(right.spectrum.total.value))
        yield f"That term adds ({ratio})·{number(float(m @ m))} to a total variance of {total}."


WRONG_CENTER = Mistake(
    code="wrong-center",
    title="Something other than the column means was subtracted",
    cause="The table was centered on something other than each column's own mean.",
    explanation="Each column must lose its own mean. NumPy's X - X.mean() subtracts one grand mean, axis=1 subtracts "
    "each row's mean, and R's X - colMeans(X) recycles the means down the columns instead of across them. "
    "None of these leaves the columns with mean 0.",
    fix="Subtract from each column its own mean.",
    check="centering",
    step="centered",
    r="Z <- scale(X, center = TRUE, scale = {scale})",
    python="centered = X - X.mean(axis=0)",
)


@WRONG_CENTER.at("preparation", slow=True)
def _grand_mean(trial: Trial) -> Trials:
    sample = trial.sample
    if sample.mean is not None and sample.n is not None and sample.independent:
        grand = Bounded.of(np.full(sample.p, sample.mean.value.mean()), sample.mean.slack.mean())
        note = f"One grand mean, {number(grand.value[0])}, was subtracted from every cell."
        yield trial.but(preparation=replace(trial.preparation, center=grand), note=note)


@WRONG_CENTER.at("preparation", slow=True)
def _other_centers(trial: Trial) -> Trials:
    sample, unit = trial.sample, trial.preparation.unit
    if sample.rows is None or sample.mean is None or unit is None:
        return
    mean, factor, n = sample.mean.value, unit.reciprocal().value, len(sample.rows)

    def by_rows(raw: Floats, _: Ints) -> Floats:
        return np.asarray((raw - raw.mean(axis=1, keepdims=True)) * factor)

    def recycled(raw: Floats, ordinals: Ints) -> Floats:
        p = len(mean)
        return (raw - mean[(ordinals[:, None] + n * np.arange(p)) % p]) * factor

    for custom, note in (
        (by_rows, "Each row's mean was subtracted, in place of each column's."),
        (
            recycled,
            "The means were recycled down the columns, as R's X - m does, so most cells lost another column's mean.",
        ),
    ):
        yield trial.but(preparation=replace(trial.preparation, custom=custom), note=note)


WRONG_MATRIX = Mistake(
    code="wrong-matrix",
    title="The other matrix was analyzed",
    cause="This is covariance PCA where correlation PCA was meant, or the reverse.",
    explanation="Correlation PCA divides each centered column by its standard deviation; covariance PCA does not, so "
    "variables with large units dominate it. The two have different eigenvectors, and one cannot be converted into "
    "the other. prcomp, princomp and scikit-learn use covariances unless told otherwise; FactoMineR, psych and SPSS "
    "use correlations.",
    fix="Standardize the columns for correlation PCA, or only center them for covariance PCA, and decompose again.",
    check="scaling",
    step="standardized",
    r="prcomp(X, scale. = {scale})",
    python="PCA().fit({X})",
)


@WRONG_MATRIX.at("analysis")
def _wrong_matrix(trial: Trial) -> Trials:
    if trial.stated is not None and (not trial.stated) in trial.sample.scales:
        note = f"These are the results of {_NAMES[not trial.stated]} PCA, but {_NAMES[trial.stated]} PCA was meant."
        yield analyzed(trial, not trial.stated).but(note=note)


@WRONG_MATRIX.at("table", cost=SINGLE_ENTRY + 0.02)
def _unknown_deviations(trial: Trial) -> Trials:
    """Beside a 2 × 2 R alone: (a, b) leads S = DRD when the deviations' ratio t has t − 1/t = r(a² − b²)/ab."""
    sample, loadings = trial.sample, trial.claim.loadings
    if (
        sample.p != 2
        or sample.sd is not None
        or sample.covariance is None
        or loadings is None
        or len(loadings.values) != 2
    ):
        return
    (a, b), r = loadings.values[:, 0], sample.covariance.value[0, 1]
    if a * b * r > 0 and trial.claim.pieces.keys() == {"loadings"}:
        half = r * (a * a - b * b) / (2 * a * b)
        t = half + (half * half + 1) ** 0.5
        note = f"These are the loadings of covariance PCA if the deviations are as {t:.3g} to 1. Give sd to confirm it."
        yield trial.but(sample=replace(sample, sd=Bounded.of([t, 1]), scales=(False,)), stated=False, note=note)


@WRONG_MATRIX.shows
def eigenvector_equation(wrong: Trial, right: Trial) -> Iterator[str]:
    """The first claimed vector that the right matrix does not merely stretch."""
    match = right.matches.get("loadings")
    if match is None or not match.misfit.n_far or right.basis.rotated or not match.shown.given.all():
        return
    j = int(match.misfit.far.any(axis=0).argmax())
    v = unit_columns(match.shown.values)[0][:, [j]]
    if (image := right.sample.times(right.preparation, v)) is not None:
        letter, stretched = "R" if right.scale else "S", v * float((v * image).sum())
        if np.linalg.norm(image - stretched) > 0.01 * np.linalg.norm(image):
            yield (
                f"With the {_NAMES[right.scale]} matrix {letter} and {match.shown.columns[j]}'s v = {vector(v[:, 0])}, "
                f"{letter}v = {vector(image[:, 0])}, which is not a multiple of v."
            )


MIXED_MATRICES = Mistake(
    code="mixed-matrices",
    title="Pieces of two different analyses were mixed",
    cause="Some pieces come from covariance PCA and others from correlation PCA.",
    explanation="Each piece is right for one of the two analyses, but they do not belong together. This happens when "
    "a script is run again with other scaling and only some of its output is copied.",
    fix="Choose one matrix, and take every piece from that one run.",
    check="scaling",
    cost=FIXED + 0.08,
    r="fit <- prcomp(X, scale. = {scale})  # then use only fit$sdev, fit$rotation and fit$x",
    python="fit = PCA().fit({X})  # then take every piece from fit",
)


@MIXED_MATRICES.at("kind of matrix")
def _mixed_matrices(trial: Trial) -> Trials:
    sample = trial.sample
    if (not trial.scale) not in sample.scales or trial.preparation is not sample.plain[trial.scale]:
        return
    others = [match.trial.scale for name, match in trial.matches.items() if name not in ("mean", "sd")]
    last = all(name in trial.matches or name == trial.piece for name in trial.case.shown)
    if last and trial.scale not in others:  # every piece from the other matrix is `wrong-matrix`
        return
    other = analyzed(trial, not trial.scale)
    if trial.piece in ("standardized", "matrix"):
        yield other
        return
    for paired in decomposed(other):
        if len(paired.spectrum.values) == len(trial.spectrum.values):
            tied = any(0 in one.spectrum.groups[1:] for one in (trial, paired))  # then any vectors fit
            yield from based(paired.but(surcharge=0.2 * tied))


@MIXED_MATRICES.shows
def _which_is_which(wrong: Trial, right: Trial) -> Iterator[str]:
    for scale, name in _NAMES.items():
        pieces = [
            piece
            for piece, match in wrong.matches.items()
            if match.trial.scale == scale and piece not in ("mean", "sd")
        ]
        yield f"From the {name} matrix: {', '.join(pieces)}."


SCALED_BY_VARIANCE = Mistake(
    code="scaled-by-variance",
    title="The columns were divided by their variances",
    cause="Each centered column was divided by s², not by s.",
    explanation="Standardizing divides by the standard deviation, which gives every column variance 1. Dividing by "
    "the variance leaves a column with variance 1/s², so the variables with the least spread dominate.",
    fix="Divide by the standard deviation, the square root of the variance.",
    check="scaling",
    step="standardized",
    r="Z <- scale(X)",
    python="Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)",
)


@SCALED_BY_VARIANCE.at("preparation", slow=True)
def _scaled_by_variance(trial: Trial) -> Trials:
    sd = trial.sample.sd
    if sd is not None and trial.sample.independent and (trial.scale or trial.stated is False):
        yield trial.but(preparation=replace(trial.preparation, unit=sd * sd, power=2))


INVALID_MATRIX = Mistake(
    code="invalid-matrix",
    title="No data has this matrix",
    cause="The matrix cannot be one of covariances or correlations.",
    explanation="A covariance or correlation matrix is symmetric and has no negative eigenvalue, and a correlation "
    "matrix has 1 all along its diagonal. A matrix that breaks these was mistyped, edited, put together from "
    "several sources, or has communalities on its diagonal, as in factor analysis.",
    fix="Compute the matrix again from one table of complete rows, or correct the entry against its source.",
    check="scaling",
    cost=FIXED + 0.06,
    r="M <- {matrix}(X, use = 'complete.obs')",
    python="M = X.dropna().{method}()",
)


@INVALID_MATRIX.at("verdict")
def _invalid_matrix(trial: Trial) -> Trials:
    if trial.piece != "matrix" or not trial.misfit.n_off or trial.factor != 1:
        return
    shown = trial.shown
    only_diagonal = np.count_nonzero(trial.misfit.far.diagonal()) == trial.misfit.n_far
    diagonal = Bounded(shown.values.diagonal(), shown.tolerance.diagonal())
    by_divisors = any(diagonal.near(f).all() for f in matrix_factors(trial))
    if reason := defect(shown, trial.scale and (bool(trial.stated) or only_diagonal) and not by_divisors):
        yield trial.but(note=f"{INVALID_MATRIX.cause} {reason}")
