"""The pieces that cannot be checked without the data, each with the reason."""

from collections.abc import Iterator

from truepca.auditing.case import Case, lay_out
from truepca.auditing.sources.given import Source, is_complete, may_be_correlations
from truepca.claims.claim import Claim


def uncheckable(claim: Claim, source: Source) -> Iterator[tuple[str, str]]:
    sample = source.sample
    scores = claim.scores
    if (
        scores is not None
        and "rotated" in scores.marks
        and claim.loadings is None
        and len(scores.values) < scores.values.shape[1] + 2
    ):
        yield "scores", "So few rows of rotated scores need their loadings beside them."
    if sample.rows is not None:
        return
    case = lay_out(claim, sample, {})[0]
    loadings = case.shown.get("loadings")
    if loadings is not None and not sample.independent and not source.scale and may_be_correlations(loadings):
        loadings = None
        yield (
            "loadings",
            "Their columns are not at right angles, so they are rotated, rescaled or wrong. Give the data.",
        )
    if claim.scores is None:
        return
    if "scores" in case.subjects:
        if claim.new_data is not None and source.scale is None and _may_be_standardized(case):
            yield (
                "scores",
                "The eigenvalues add up as those of correlation PCA do. Give the deviations, or the analysis.",
            )
        elif not sample.independent and (loadings is None or not loadings.given.all()):
            yield "scores", "Needs all of the loadings, or a matrix to find them from."
    elif claim.new_data is not None:
        yield "scores", "Needs the means, and for correlation PCA the deviations, to prepare the new rows."
    elif not is_complete(claim.scores) or "rotated" in claim.scores.marks:
        yield "scores", "Needs the rows that they belong to: the data, new rows with the means, or centered rows."
    elif not sample.independent and claim.eigenvalues is None and claim.sdev is None:
        yield "scores", "Needs their rows, or the eigenvalues."


def _may_be_standardized(case: Case) -> bool:
    pairs = case.sample.pairs
    return pairs is not None and pairs.complete and not case.textbook and bool(pairs.total.near(case.sample.p))
