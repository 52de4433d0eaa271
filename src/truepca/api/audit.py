"""`truepca.audit`, its result, and a fit's audit of itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.auditing.outcome import Outcome
from truepca.base import InputError
from truepca.model.result import Model
from truepca.present.document import Part, Printable
from truepca.working.limits import MOST_ROWS, MOST_VARIABLES

if TYPE_CHECKING:
    from truepca.api.steps import Steps
    from truepca.claims.claim import Claim
    from truepca.tables import ReadOptions
    from truepca.tables.table import Table


@dataclass(frozen=True, repr=False)
class Audit(Printable, Outcome):
    """The result of an audit.

    `verdict` is "correct", "wrong" or "unchecked". `findings` has one entry per root cause, `conventions` the
    legitimate differences from truepca's own result, and `checks` the five checks with residual and tolerance.
    """

    _worked: Callable[[], Steps] | None = field(default=None, compare=False)

    def _document(self) -> Iterable[Part]:
        from truepca.present.audit import document

        return document(self)

    def steps(self) -> Steps:
        """The worked solution of a small problem, as far as the first step that differs."""
        if self._worked is None:
            raise InputError("A fit's own check has no steps. Pass its data to truepca.steps.")
        from truepca.working.solution import KEYS

        worked, keys = self._worked(), [finding.step for finding in self.findings if finding.step]
        return worked.up_to(min(keys, key=KEYS.index)) if keys else worked

    def report(self, path: str | PathLike[str]) -> Path:
        """Write the audit as one HTML file that works offline."""
        from truepca.present.report import write_audit

        return write_audit(self, path)


def audit(
    data: Any = None,
    *,
    columns: Any = None,
    exclude: Any = None,
    scale: bool | None = None,
    n: int | None = None,
    mean: Any = None,
    sd: Any = None,
    standardized: Any = None,
    matrix: Any = None,
    eigenvalues: Any = None,
    sdev: Any = None,
    proportion: Any = None,
    cumulative: Any = None,
    loadings: Any = None,
    scores: Any = None,
    new_data: Any = None,
    centered: Any = None,
    model: Any = None,
    printout: Any = None,
    options: ReadOptions | None = None,
) -> Audit:
    """Check a PCA that was made elsewhere, and name its mistakes.

    Give any of the pieces, each as numbers, a frame, a path or typed text such as "9 3; 3 4". The most upstream one
    is taken as true, and every other is checked against it to the digits that it shows.

    Args:
        data: The table that was analyzed. `columns` and `exclude` choose its variables.
        scale: True if correlation PCA was meant, False for covariance PCA, None to accept either.
        n: The number of rows, when the data is not given.
        mean, sd, standardized: The analyst's own preparation of the data.
        matrix: The covariance or correlation matrix.
        eigenvalues, sdev: The components' variances, or their square roots.
        proportion, cumulative: The shares of the total variance, as fractions or percentages.
        loadings: The eigenvectors, at unit length or scaled.
        scores: Those of `data`, or of `new_data` (raw rows), or of `centered` (rows already prepared).
        model: A fitted scikit-learn, prince or statsmodels object.
        printout: A program's printed output, or a file that holds it.
        options: How to read the files.
    """
    from truepca.auditing.auditor import audit_claim
    from truepca.auditing.request import read_request
    from truepca.claims import for_pieces, read_claim

    claim = read_claim(
        **{"mean": mean, "sd": sd, "standardized": standardized, "matrix": matrix},
        **{"eigenvalues": eigenvalues, "sdev": sdev, "proportion": proportion, "cumulative": cumulative},
        **{"loadings": loadings, "scores": scores, "new_data": new_data, "centered": centered},
        model=model,
        printout=printout,
        options=for_pieces(options, data),
    )
    request = read_request(data, columns, exclude, scale, n, options)
    outcome = audit_claim(claim, request)
    if not _is_small(request.table, claim):
        outcome = replace(outcome, findings=tuple(replace(finding, step=None) for finding in outcome.findings))
    scale = request.scale if outcome.analysis is None else outcome.analysis == "correlation"
    return Audit(**vars(outcome), _worked=partial(_worked, request.table, claim, scale))


def _is_small(table: Table | None, claim: Claim) -> bool:
    if table is not None:
        return len(table.variables) <= MOST_VARIABLES and table.n_rows <= MOST_ROWS
    return all(len(piece.values) <= MOST_VARIABLES for piece in (claim.matrix, claim.loadings) if piece is not None)


def _worked(table: Table | None, claim: Claim, scale: bool | None) -> Steps:
    """The right working, from what the audit took as true, in the claimed loadings' signs where they can be read."""
    from truepca.api.steps import steps

    given: dict[str, Any] = {"scale": scale, "new_data": claim.new_data, "centered": claim.centered}
    if table is None:
        given |= {"mean": claim.mean, "sd": claim.sd, "matrix": claim.matrix}
        given |= {"eigenvalues": claim.eigenvalues} if claim.matrix is None else {}
    try:
        return steps(table, loadings=claim.loadings, **given)
    except InputError:
        if claim.loadings is None or (table is None and claim.matrix is None):
            raise
        return steps(table, **given)


class Checking:
    model: Model

    def check(self) -> Audit:
        """Audit this fit: measure its defining equations again, from the data where the fit still has it."""
        from truepca.auditing.self_check import check_model

        return Audit(**vars(check_model(self.model)))
