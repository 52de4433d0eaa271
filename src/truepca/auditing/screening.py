"""Quick tests that spare the search a guess that cannot fit."""

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.fitting import fitted_lengths, unit_columns
from truepca.auditing.shown import Shown
from truepca.auditing.sources.data import FEW_VARIABLES
from truepca.auditing.trial import Trial
from truepca.linalg.bases import random_vectors


def points_along(shown: Shown, columns: Bounded) -> bool:
    """Whether the claimed columns are multiples of these, but for one among several."""
    lengths = fitted_lengths(shown, columns)
    allowed = 2 * (shown.leeway + columns.slack * np.abs(lengths.value) + np.abs(columns.value) * lengths.slack)
    astray = (np.abs(shown.values - columns.value * lengths.value) > allowed).any(axis=0)
    return int(np.count_nonzero(astray)) <= (shown.k > 1)


def worth_decomposing(trial: Trial) -> bool:
    """With many variables, a mistaken matrix is first tried by a product or two."""
    sample, shown = trial.sample, trial.case.shown
    if sample.p <= FEW_VARIABLES or trial.preparation is sample.plain[trial.scale]:
        return True
    if "loadings" in shown:
        return _stretches_a_vector(trial, shown["loadings"])
    return "eigenvalues" not in shown or _could_lead(trial, float(shown["eigenvalues"].values.max()))


def _stretches_a_vector(trial: Trial, loadings: Shown) -> bool:
    vectors, lengths = unit_columns(loadings.values[:, :4])
    if (image := trial.sample.times(trial.preparation, vectors)) is None:
        return False
    angles = np.linalg.norm(unit_columns(image)[0] - vectors, axis=0)
    return bool(np.any(angles <= 1e-3 + 2 * np.linalg.norm(loadings.tolerance[:, :4], axis=0) / lengths))


def _could_lead(trial: Trial, claimed: float) -> bool:
    """No unit vector is stretched by more than the largest eigenvalue."""
    vectors = random_vectors(trial.sample.p, 2)
    for _ in range(2):
        if (image := trial.sample.times(trial.preparation, unit_columns(vectors)[0])) is None:
            return False
        vectors = image
    return bool(np.linalg.norm(vectors, axis=0).max() <= 1.2 * claimed)
