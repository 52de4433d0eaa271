"""Keeping incomplete rows, where truepca drops them."""

from dataclasses import replace

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.chain import Trials
from truepca.auditing.sources.data import changed
from truepca.auditing.sources.matrices import pairwise
from truepca.auditing.sources.sample import Sample
from truepca.auditing.trial import RARE_CONVENTION, Custom, Trial
from truepca.base import Floats, Notice, count

MEAN_FILLED = Custom(
    code="mean-filled",
    cause="Empty cells are filled with their column's mean.",
    programs=("FactoMineR", "scikit-learn's SimpleImputer"),
    cost=RARE_CONVENTION / 2,
)
PAIRWISE = Custom(
    code="pairwise-deletion",
    cause="Each covariance or correlation uses the rows that have both of its variables.",
    programs=("pandas", "psych", "SPSS with MISSING=PAIRWISE"),
    cost=RARE_CONVENTION / 2,
)


def with_gaps(trial: Trial) -> Floats | None:
    """The whole table, if it has gaps."""
    rows = trial.sample.rows
    return rows.dense if rows is not None and len(rows) < rows.table.n_rows and rows.copyable else None


def _filled(trial: Trial, raw: Floats) -> Sample:
    return changed(trial.sample, trial.claim, np.where(np.isnan(raw), np.nanmean(raw, axis=0), raw))


@MEAN_FILLED.at("table", slow=True)
def _mean_filled(trial: Trial) -> Trials:
    if (raw := with_gaps(trial)) is None:
        return
    sample = _filled(trial, raw)
    note = (
        f"{count(int(np.isnan(raw).sum()), 'empty cell')} took the column's mean, where truepca drops incomplete rows. "
        "That keeps every row, but shrinks the variances and weakens the correlations."
    )
    yield trial.but(sample=sample, note=note)
    if (covariance := sample.matrix(sample.plain[False])) is not None:
        # Standardizing first and then filling with 0 leaves the deviations of the observed values.
        unscaled = replace(sample, covariance=covariance, standardized=False, scales=(True,))
        # Each column has its own count, so dividing by it is more than one common factor.
        for sd in (np.nanstd(raw, axis=0, ddof=1), np.nanstd(raw, axis=0) * sample.c**0.5):
            yield trial.but(sample=replace(unscaled, sd=Bounded.of(sd)), note=note)


@PAIRWISE.at("table", slow=True)
def _pairwise(trial: Trial) -> Trials:
    if (raw := with_gaps(trial)) is None or trial.sample.covariance is None:
        return
    note = (
        f"{PAIRWISE.cause} That uses more of the data, but the entries rest on different rows and may not fit together."
    )
    filled, sd = _filled(trial, raw), Bounded.of(np.nanstd(raw, axis=0, ddof=1))
    covariances, correlations = np.nan_to_num(pairwise(raw))
    for matrix, scales in ((correlations, (True,)), (covariances, (False, True))):
        notices = filled.notices
        if (least := np.linalg.eigvalsh(matrix)[0]) < -1e-9 * matrix.trace():
            message = f"Pairwise deletion left the matrix with the negative eigenvalue {least:.3g}, which no table has."
            notices += (Notice("indefinite-matrix", message),)
        sample = replace(
            filled, covariance=Bounded.of(matrix), standardized=scales[0], sd=sd, scales=scales, notices=notices
        )
        yield trial.but(sample=sample, note=note)
        if "scores" in trial.claim.pieces:  # of the complete rows only
            yield trial.but(sample=replace(sample, rows=trial.sample.rows), note=note)
