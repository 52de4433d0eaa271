"""The five checks, as read from the best account of a claim and from the right one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from truepca.auditing.fitting import unit_columns
from truepca.auditing.outcome import Check, Finding
from truepca.auditing.rules import RULES
from truepca.auditing.shown import Misfit
from truepca.auditing.trial import Match, Trial
from truepca.base import listing

TITLES = {
    "centering": "Centering",
    "scaling": "Scaling and choice of matrix",
    "eigenvectors": "Eigenvector equation",
    "scores": "Scores and reconstruction",
    "proportions": "Proportions",
}
_OWN_PIECES = {
    "centering": ("mean", "standardized", "centered"),
    "scaling": ("sd", "matrix"),
    "eigenvectors": ("eigenvalues", "sdev", "loadings"),
    "scores": ("scores",),
    "proportions": ("proportion", "cumulative"),
}
_NEEDS = {
    "centering": "Needs the data, or new rows with the means, beside a piece that follows from them.",
    "scaling": "Needs the data or a matrix, beside a piece that follows from it.",
    "eigenvectors": "Needs eigenvalues or loadings, beside the data or a matrix.",
    "scores": "Needs scores, beside their rows and the loadings or the data.",
    "proportions": "Needs proportions, beside the eigenvalues, a matrix or the data.",
}


def check_of(piece: str) -> str:
    return next(name for name, pieces in _OWN_PIECES.items() if piece in pieces)


def unchecked(name: str, reason: str | None = None) -> Check:
    return Check(name, TITLES[name], "unchecked", reason or _NEEDS[name])


def five_checks(found: Trial, right: Trial, findings: Sequence[Finding], checked: Collection[str]) -> Iterator[Check]:
    for name, own in _OWN_PIECES.items():
        causes = [f for f in findings if RULES[f.code].check == name or set(f.pieces) & set(own)]
        if causes:
            pieces = [piece for f in causes for piece in f.pieces if piece in own] or list(causes[0].pieces)
            misfits = [right.matches[piece].misfit for piece in pieces if piece in right.matches]
            detail = f"See {listing(dict.fromkeys(f.code for f in causes))}."
            yield _measured(name, misfits, detail, failed=True)
        elif matches := _witnesses(name, found, checked):
            yield _measured(
                name, [match.misfit for match in matches.values()], _passed(name, found, matches), failed=False
            )
        elif findings and checked and name in ("centering", "scaling") and _testable(name, found):
            yield unchecked(name, "Cannot be told from numbers that no replay gives.")
        elif name == "eigenvectors" and "loadings" in found.matches:
            yield unchecked(name, "The loadings are orthonormal, but Sv = λv needs the data or a matrix.")
        else:
            yield unchecked(name)


def _testable(name: str, found: Trial) -> bool:
    if name == "centering":
        return found.sample.rows is not None
    return found.sample.independent


def _witnesses(name: str, found: Trial, checked: Collection[str]) -> dict[str, Match]:
    """The pieces that show a check to hold. Centering and scaling show in all that follows from them."""
    matches = {piece: match for piece, match in found.matches.items() if piece in checked and match.misfit.n_far <= 1}
    own = {piece: match for piece, match in matches.items() if piece in _OWN_PIECES[name]}
    if name not in ("centering", "scaling"):
        return own
    if _testable(name, found):
        return own or {
            piece: match for piece, match in matches.items() if piece not in ("mean", "sd") and match.replayed
        }
    rows = found.case.subjects.get("scores")
    return own | (
        {"scores": matches["scores"]} if "scores" in matches and rows is not None and not rows.prepared else {}
    )


def _measured(name: str, misfits: list[Misfit], detail: str, *, failed: bool) -> Check:
    status: Literal["failed", "passed"] = "failed" if failed else "passed"
    if not misfits:
        return Check(name, TITLES[name], status, detail)
    worst = max(misfits, key=lambda misfit: misfit.excess.max())
    index = worst.worst()[0]
    allowed = (
        worst.allowed[index] if failed or not worst.off[index] else max(worst.shown.leeway[index], worst.allowed[index])
    )
    if not failed and worst.far[index]:  # the one wrong entry has its own finding, under another check
        index = tuple(map(int, np.unravel_index(np.where(worst.far, 0, worst.excess).argmax(), worst.far.shape)))
        allowed = worst.allowed[index]
    detail += f" Worst entry: {worst.shown.name}, {worst.shown.place(index)}."
    return Check(name, TITLES[name], status, detail, float(worst.error[index]), float(allowed))


def _passed(name: str, found: Trial, matches: Mapping[str, Match]) -> str:
    kind = "correlation" if found.scale else "covariance"
    match name:
        case "centering":
            return "Each column's own mean was subtracted."
        case "scaling":
            return f"This is {kind} PCA."
        case "eigenvectors" if found.basis.rotated:
            return "The loadings are a rotation of the leading eigenvectors."
        case "eigenvectors" if "loadings" not in matches:
            return "These are the largest eigenvalues, in order."
        case "eigenvectors":
            return (
                f"The vectors are orthogonal, of the right length and in order{_equation(found, matches['loadings'])}."
            )
        case "scores":
            return f"They are the prepared rows times the loadings{_reconstruction(matches['scores'])}."
    return "They are the eigenvalues over the total variance."


def _equation(found: Trial, match: Match) -> str:
    """Sv − λv for the vectors as they are written."""
    matrix, shown, lengths = found.spectrum.matrix, match.shown, match.trial.lengths
    if matrix is None or not shown.given.all() or (lengths is not None and lengths.value.ndim > 1):
        return ""
    values = found.basis.variances.value[: shown.k]
    vectors = unit_columns(shown.values)[0]
    return f", and ‖Sv − λv‖ ≤ {np.linalg.norm(matrix.value @ vectors - vectors * values, axis=0).max():.2g}"


def _reconstruction(match: Match) -> str:
    """How much of the prepared rows the claimed scores give back."""
    trial, shown = match.trial, match.shown
    z = trial.prepared_rows("scores")
    if z is None or trial.basis.rotated or not shown.given.all() or not z.value.any():
        return ""
    lengths = (1.0 if trial.lengths is None else trial.lengths.reciprocal().value) / trial.factor
    missed = z.value - (shown.values * lengths * trial.signs) @ trial.directions.value.T
    if shown.k == trial.sample.p:
        return f", and rebuild those rows to within {np.abs(missed).max():.2g}"
    return f", and rebuild {1 - np.square(missed).sum() / np.square(z.value).sum():.1%} of those rows' sum of squares"
