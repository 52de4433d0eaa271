"""Mistakes in projecting rows on the loadings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.case import Subjects
from truepca.auditing.chain import Trials, analyzed, loading_signs
from truepca.auditing.fitting import matching_rows
from truepca.auditing.rules.loadings import all_vectors
from truepca.auditing.sources.data import data_sample
from truepca.auditing.trial import FITTED, Mistake, Trial
from truepca.auditing.verifying import all_scores
from truepca.auditing.wording import vector
from truepca.base import Floats, listing

SCORES_TRANSPOSED = Mistake(
    code="scores-transposed",
    title="The scores use the transposed loadings",
    cause="Each row z was multiplied as Vz, where its scores are Vᵀz.",
    explanation="A score is the dot product of a row with one column of the loadings. Multiplying by V instead uses "
    "V's rows, and is the way back from scores to variables. With all components kept the shapes agree, so no error "
    "is raised.",
    fix="Multiply the prepared rows by the matrix that has the components in its columns.",
    check="scores",
    r="scores <- Z %*% fit$rotation",
    python="scores = Z @ pca.components_.T  # or Z @ V with V from eigh",
)


@SCORES_TRANSPOSED.at("weights")
def _scores_transposed(trial: Trial) -> Trials:
    k, z, vectors = trial.shown.k, trial.prepared_rows("scores"), all_vectors(trial)
    if z is None or vectors is None:
        return
    known = loading_signs(trial, len(vectors)).value
    # Turning over the loadings that are shown settles the scores' signs.
    fixed = np.full(k, float(known.any()))
    for signs in _hidden_signs(z.value, vectors.value[:k], trial.shown.values, known):
        yield trial.but(directions=(vectors * signs).T[:, :k], signs=fixed)
    match = trial.matches.get("loadings")
    if match is not None and match.shown.k == len(vectors):
        yield trial.but(directions=match.shown.as_written.T[:, :k], signs=np.ones(k))


def _hidden_signs(z: Floats, rows: Floats, scores: Floats, known: Floats) -> Iterator[Floats]:
    """Vz depends on the sign of every component, shown or not: fit those, or with few rows try them all."""
    hidden = np.flatnonzero(known == 0)
    if len(z) >= len(known):
        fitted = (np.linalg.lstsq(z, scores)[0] * rows.T * np.abs(rows.T)).sum(axis=1)
        yield np.where(known == 0, np.copysign(1, fitted), known)
    elif z.size * len(rows) < 1e6:
        fitted = np.linalg.lstsq((z[:, None] * rows).reshape(-1, len(known)), scores.ravel())[0]
        yield np.where(known == 0, np.copysign(1, fitted), known)
    if len(hidden) <= 5:
        for choice in product((1.0, -1.0), repeat=len(hidden)):
            signs = known.copy()
            signs[hidden] = choice
            yield signs


def _raw_rows(trial: Trial) -> Subjects | None:
    rows = trial.subjects
    return rows if rows is not None and not rows.prepared else None


SCORES_NOT_CENTERED = Mistake(
    code="scores-not-centered",
    title="The rows were projected without centering",
    cause="The rows were multiplied by the loadings with the means left in, which shifts each component by a constant.",
    explanation="Scores are measured from the mean, so each component's scores average 0. Spark ML's PCA.transform "
    "leaves the mean in by design: its loadings are right, and its scores are shifted. Distances between rows are "
    "unharmed, but signs, distances from the center and T² are not.",
    fix="Subtract the fitted means from each row first. Spark leaves them in by design, so center before transform.",
    check="scores",
    r="scores <- predict(fit, X)",
    python="scores = pca.transform({X})",
)


@SCORES_NOT_CENTERED.at("center")
def _scores_not_centered(trial: Trial) -> Trials:
    if _raw_rows(trial) is not None:
        yield trial.but(
            preparation=replace(trial.preparation, center=Bounded.of(np.zeros(trial.sample.p)), custom=None)
        )


@SCORES_NOT_CENTERED.shows
def _shift(wrong: Trial, right: Trial) -> Iterator[str]:
    if "scores" in wrong.matches and "scores" in right.matches:
        shift = wrong.matches["scores"].misfit.expected.value - right.matches["scores"].misfit.expected.value
        if np.allclose(shift, shift[0]):
            yield f"Every row is shifted by {vector(shift[0])}, the projection of the mean."


SCORES_NOT_SCALED = Mistake(
    code="scores-not-scaled",
    title="The rows were projected without scaling",
    cause="The loadings are those of correlation PCA, but the rows were not divided by the standard deviations.",
    explanation="The loadings of correlation PCA apply to standardized variables. On rows in their own units, the "
    "variable with the largest unit decides every score, and the components are no longer uncorrelated.",
    fix="Divide each centered column by its standard deviation before multiplying by the loadings.",
    check="scores",
    r="scores <- scale(X, fit$center, fit$scale) %*% fit$rotation",
    python="scores = pca.transform(scaler.transform(X))",
)


@SCORES_NOT_SCALED.at("unit")
def _scores_not_scaled(trial: Trial) -> Trials:
    if _raw_rows(trial) is not None and trial.preparation.power and trial.preparation.custom is None:
        yield trial.but(preparation=replace(trial.preparation, unit=trial.sample.plain[False].unit))


SIGN_MISMATCH = Mistake(
    code="sign-mismatch",
    title="The scores and the loadings disagree in sign",
    cause="A component was flipped in its scores or in its loadings, but not in both.",
    explanation="A component's sign is arbitrary, and flipping its loadings and its scores together changes nothing. "
    "Flipping only one reverses the reading: rows that are high on a variable seem low. It also happens when the "
    "two come from different programs.",
    fix="Flip the component in both its loadings and its scores, or in neither.",
    check="scores",
    cost=FITTED,
    r="fit$rotation[, j] <- -fit$rotation[, j]; fit$x[, j] <- -fit$x[, j]",
    python="loadings[:, j] *= -1; scores[:, j] *= -1",
)


@SIGN_MISMATCH.at("signs of scores")
def _sign_mismatch(trial: Trial) -> Trials:
    signs, sure = trial.shown.signs(trial.guess)
    if len(flipped := np.flatnonzero(sure & (signs * trial.signs < 0))):
        names = listing(trial.shown.columns[j] for j in flipped.tolist())
        note = f"The scores of {names} have the opposite sign to what the loadings give. Either sign is right, in both."
        yield trial.but(guess=trial.guess * signs, signs=signs, note=note)


SCORES_ROWS_PERMUTED = Mistake(
    code="scores-rows-permuted",
    title="The scores sit beside the wrong rows",
    cause="These are the right scores, but they are attached to other observations.",
    explanation="The table was sorted, shuffled or had rows dropped between the PCA and the labeling, and the scores "
    "were joined back by position.",
    fix="Carry the row labels through the PCA, and join by label.",
    check="scores",
    cost=FITTED + 0.08,
    r="scores <- fit$x[rownames(X), ]",
    python="scores = pd.DataFrame(pca.transform(X), index=X.index)",
)


@SCORES_ROWS_PERMUTED.at("order of rows", slow=True)
def _scores_rows_permuted(trial: Trial) -> Trials:
    rows, shown = trial.subjects, trial.shown
    if rows is None or len(shown.values) < 2 or not _plausible_spread(trial):
        return
    scores, slack = all_scores(trial), trial.guess.slack.max(axis=0)
    order = matching_rows(shown, scores * np.where(trial.signs == 0, 1, trial.signs), slack, trial.signs != 0)
    if order is None:
        return
    moved = np.flatnonzero(np.any(np.abs(scores[order] - trial.guess.value) > shown.leeway + slack, axis=1))
    if len(moved) > 1:
        position = int(rows.rows.used[order[moved[0]]])
        owner = str(position + 1) if rows.rows.labels is None else rows.rows.labels[position]
        owner = f"row {owner}" if owner.isdecimal() else owner
        note = f"{SCORES_ROWS_PERMUTED.cause} For one, {shown.rows[moved[0]]} has the scores of {owner}."
        yield trial.but(guess=Bounded.of(scores[order], slack), note=note)


def _plausible_spread(trial: Trial) -> bool:
    """Many rows have about the same spread in any order. That spares a pass over the data for most guesses."""
    if len(trial.guess) < 100:
        return True
    claimed, replayed = (np.abs(values).mean(axis=0) for values in (trial.shown.values, trial.guess.value))
    return bool(0.5 * replayed[0] <= claimed[0] + trial.shown.tolerance[0, 0] and claimed[0] <= 2 * replayed[0])


NEW_ROWS_OWN_MEAN = Mistake(
    code="new-rows-own-mean",
    title="New rows were centered on their own mean",
    cause="The new rows were centered on their own means, not on those of the fitted data.",
    explanation="The fitted means and deviations are part of the model. Centering a new batch on itself hides any "
    "shift between it and the fitted data, and makes a row's scores depend on the rows that came with it.",
    fix="Center and scale new rows by the means and deviations of the data that the PCA was fitted on.",
    check="scores",
    r="predict(fit, newdata)",
    python="pca.transform(scaler.transform(new))  # transform, not fit_transform",
)


def _new_rows(trial: Trial) -> Subjects | None:
    rows = _raw_rows(trial)
    return rows if rows is not None and rows.given_as is not None and len(rows.rows) > 1 else None


@NEW_ROWS_OWN_MEAN.at("center")
def _own_mean(trial: Trial) -> Trials:
    if (new := _new_rows(trial)) is None:
        return
    raw = new.rows.dense[new.rows.used]
    centered = replace(
        trial.preparation, center=Bounded.of(raw.mean(axis=0), 1e-12 * np.abs(raw).max(axis=0)), custom=None
    )
    yield trial.but(preparation=centered)
    for ddof in (1, 0) if trial.scale else ():
        note = (
            "The new rows were centered and scaled by their own means and deviations, not by those of the fitted data."
        )
        yield trial.but(preparation=replace(centered, unit=Bounded.of(raw.std(axis=0, ddof=ddof))), note=note)


NEW_ROWS_REFITTED = Mistake(
    code="new-rows-refitted",
    title="New rows were given a PCA of their own",
    cause="The new rows were scored with their own means, deviations and loadings.",
    explanation="A second PCA has other axes, so its scores cannot be compared with the first one's or fed to a "
    "model trained on them. In scikit-learn this is fit_transform on the test set.",
    fix="Fit once, and only transform the new rows.",
    check="scores",
    r="predict(fit, newdata)",
    python="pca.transform(new)  # not fit_transform",
)


@NEW_ROWS_REFITTED.at("weights")
def _refitted(trial: Trial) -> Trials:
    if (new := _new_rows(trial)) is None:
        return
    own = analyzed(trial.but(sample=data_sample(new.rows.table, trial.claim, trial.scale)), trial.scale)
    spectrum, k = own.sample.spectrum(own.preparation), trial.shown.k
    if spectrum is not None and k <= spectrum.vectors.shape[1]:
        basis = replace(trial.basis, variances=spectrum.values[:k])
        yield own.but(spectrum=spectrum, basis=basis, directions=spectrum.directions(np.arange(k)), signs=np.zeros(k))
