"""Orthogonal rotations of the leading components."""

from collections.abc import Iterator

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.conventions.rotation_fitting import (
    FittedRotation,
    fit_rotation,
    fit_rotation_of_scores,
    is_varimax,
)
from truepca.auditing.engine import stages
from truepca.auditing.engine.account import Account
from truepca.auditing.engine.matching import loading_divisors, rotated
from truepca.auditing.engine.precedence import Rank
from truepca.auditing.engine.replays import Noted, Results, replays
from truepca.auditing.engine.rule import ConventionRule
from truepca.auditing.engine.state import ComponentState, Decomposition, ListReplay, Setting, Solution
from truepca.auditing.layout.aligned import FLOAT64_ARITHMETIC, AlignedPiece
from truepca.auditing.premises.uncheckable import SPARE_ROWS
from truepca.auditing.sources.reference import NoReference
from truepca.claims import Mark, PieceName

_NOT_PRINCIPAL = "They are rotated components, not principal ones: they share the same variance out differently."
VARIMAX = ConventionRule(
    code="varimax",
    cause=f"The leading components are rotated by varimax. {_NOT_PRINCIPAL}",
    programs=("psych", "SPSS", "PSPP", "Stata"),
    rank=Rank.VARIMAX,
)
ROTATION = ConventionRule(
    code="rotation",
    cause=f"The leading components are rotated, by a method other than varimax. {_NOT_PRINCIPAL}",
    rank=Rank.ANY_ROTATION,
)
ROTATED_VARIANCES = ConventionRule(
    code="rotated-variances", cause="The variances of the rotated components.", reported=False
)


@replays(VARIMAX, stages.BASIS)
def _varimax(decomposition: Decomposition, _: Account) -> Results[Solution]:
    for solution, by_varimax in _rotations(decomposition, of_unit_loadings=False):
        if by_varimax:
            yield solution
    for solution, by_varimax in _rotations(decomposition, of_unit_loadings=True):
        if by_varimax:
            yield Noted(solution, f"The unit loadings are rotated by varimax, as in Stata. {_NOT_PRINCIPAL}")


@replays(ROTATION, stages.BASIS)
def _other_rotation(decomposition: Decomposition, _: Account) -> Results[Solution]:
    pieces = decomposition.setting.pieces
    # Any loadings are a rotation of something, so a claim on its own must say that they are, or say of what.
    says_so = PieceName.EIGENVALUES in pieces or any(Mark.ROTATED in piece.marks for piece in pieces.values())
    if isinstance(decomposition.setting.source, NoReference) and not says_so:
        return
    for solution, by_varimax in _rotations(decomposition, of_unit_loadings=False):
        if not by_varimax:
            yield solution


@replays(ROTATED_VARIANCES, stages.EIGENVALUES)
def _rotated_variances(state: ComponentState, _: Account) -> Results[ListReplay]:
    if state.solution.rotated:
        yield state.from_eigenvalues(state.solution.variances)


@replays(ROTATION, stages.EIGENVALUES, rank=Rank.VARIMAX)
def _variances_without_loadings(state: ComponentState, _: Account) -> Results[ListReplay]:
    """Accept rotated variances that the eigenvalues majorize. By the Schur–Horn theorem, some rotation gives them."""
    piece, eigenvalues = state.piece, state.solution.spectrum.values
    if Mark.ROTATED in piece.marks and not state.solution.rotated and 2 <= piece.k <= len(eigenvalues):
        leading = eigenvalues[: piece.k]
        variances = piece.variances / piece.variances.sum() * leading.sum()
        room = leading.cumsum() - variances[np.argsort(-variances.value)].cumsum()
        if np.all(room.value >= -room.slack):
            note = f"The variances are those of rotated components. {_NOT_PRINCIPAL}"
            yield Noted(state.from_eigenvalues(variances), note)


def _rotations(decomposition: Decomposition, *, of_unit_loadings: bool) -> Iterator[tuple[Solution, bool]]:
    """Yield the rotations of the scaled or the unit loadings that come near the claim, and whether each is varimax."""
    setting = decomposition.setting
    piece = setting.pieces.get(PieceName.LOADINGS) or setting.pieces.get(PieceName.SCORES)
    k = setting.layout.k_vectors
    if piece is None or piece.k != k or k < 2 or np.any(decomposition.vector_order != np.arange(k)):
        return
    if of_unit_loadings and piece.name is PieceName.LOADINGS and not piece.is_orthonormal:
        return
    if (pairs := _unrotated_pairs(decomposition, piece, of_unit_loadings)) is None:
        return
    vectors, eigenvalues = pairs
    roots = eigenvalues[:k].sqrt()
    loadings, weights = (vectors, vectors) if of_unit_loadings else (vectors * roots, vectors / roots)
    for rotation, doubt in filter(None, _fits(setting, piece, loadings, weights)):
        new_loadings, new_weights = rotated(loadings, rotation, doubt), rotated(weights, rotation, doubt)
        variances = rotated(Bounded(np.diag(roots.value), np.diag(roots.slack)), rotation, doubt).squared_lengths()
        lengths = Bounded.of(np.ones(k) if of_unit_loadings else variances.sqrt().value)
        solution = Solution(
            decomposition, new_loadings / lengths, new_weights * lengths, variances, eigenvalues, rotated=True
        )
        yield solution, is_varimax(new_loadings.value, float(doubt.max()))


def _fits(setting: Setting, piece: AlignedPiece, loadings: Bounded, weights: Bounded) -> list[FittedRotation | None]:
    """Return the attempts to rotate the true loadings, or the true scores, into the claimed piece."""
    if piece.name is PieceName.LOADINGS:
        candidates = [loadings / divisors[:, None] for divisors in loading_divisors(setting)]
        return [fit_rotation(candidate.value, piece, piece.bounded) for candidate in candidates]
    z = setting.prepared_rows(PieceName.SCORES)
    if z is None or len(z) < piece.k + SPARE_ROWS:
        return []
    return [fit_rotation_of_scores(z.value @ weights.value, piece)]


def _unrotated_pairs(
    decomposition: Decomposition, piece: AlignedPiece, of_unit_loadings: bool
) -> tuple[Bounded, Bounded] | None:
    """Return the leading vectors and all the eigenvalues. Without a reference, an SVD undoes the claimed rotation."""
    spectrum = decomposition.spectrum
    if not isinstance(decomposition.setting.source, NoReference):
        return (spectrum.directions(np.arange(piece.k)), spectrum.values) if piece.k <= spectrum.n_vectors else None
    if of_unit_loadings or piece.name is not PieceName.LOADINGS or piece.bounded.squared_lengths().overlaps(1).all():
        return None
    vectors, lengths, _ = np.linalg.svd(piece.values, full_matrices=False)
    roots = Bounded.of(lengths, min(float(np.linalg.norm(piece.tolerance)), lengths[0]))
    return Bounded.of(vectors, FLOAT64_ARITHMETIC), (roots * roots).continued_by(spectrum.values)
