"""Analyzing only some of the table's columns."""

from truepca.auditing.chain import Trials
from truepca.auditing.naming import look_up
from truepca.auditing.sources.data import changed
from truepca.auditing.trial import RARE_CONVENTION, Custom, Trial
from truepca.base import listing

NAMED_COLUMNS = Custom(
    code="some-columns", cause="Only the variables that the result names were analyzed.", cost=RARE_CONVENTION / 4
)


@NAMED_COLUMNS.at("columns")
def _named_columns(trial: Trial) -> Trials:
    sample, claim = trial.sample, trial.claim
    labels = claim.loadings.rows if claim.loadings is not None else None
    labels = labels or next(
        (piece.columns for piece in (claim.matrix, claim.mean, claim.sd) if piece is not None), None
    )
    if trial.columns_stated or labels is None or sample.rows is None or not sample.named or not sample.rows.copyable:
        return
    places = sorted(place for place in look_up(labels, sample.variables) if place is not None)
    if 1 < len(places) < sample.p and len(places) >= len(labels) - 1:
        names = [sample.variables[j] for j in places]
        note = (
            f"{NAMED_COLUMNS.cause} That leaves out {listing(name for name in sample.variables if name not in names)}."
        )
        yield trial.but(sample=changed(sample, claim, sample.rows.dense[:, places], names), note=note)
