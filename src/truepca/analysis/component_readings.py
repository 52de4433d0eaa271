"""A plain sentence on each component, which names only the variables that its intervals support."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from truepca.analysis.close_components import close_names, normal_gap_errors, too_close
from truepca.analysis.full_spectrum import all_eigenvalues
from truepca.analysis.stability import Stability
from truepca.base import Floats, Mask, listing
from truepca.model.model import Model

MOSTLY = 0.75  # A variable with this share of the squared loadings is the component.
WORTH_NAMING = 0.3  # This is a share of the largest loading. In a long table even a trivial one is clearly not 0.
NEGLIGIBLE = 0.1  # A size axis has less than this share of its squared loadings on the opposite side.
MOST_NAMED, MOST_RIVALS_NAMED = 5, 3  # A longer list does not read as a sentence.
TIED_DECIMALS = 9  # Loadings that agree this far keep the variables' order.


class ReadingKind(StrEnum):
    """A reading's kind is the pattern of the component's loadings."""

    SIZE = "size"  # The variables named have one sign.
    CONTRAST = "contrast"  # Some rise as others fall.
    SINGLE = "single"  # One variable makes the component.
    PARTIAL = "partial"  # Only one side is sure enough to name.
    CLOSE = "close"  # It cannot be told apart from a neighbor.
    UNCERTAIN = "uncertain"  # Every loading's interval holds 0.


@dataclass(frozen=True)
class Reading:
    """A reading says in words what one component measures."""

    component: str
    kind: ReadingKind
    sentence: str
    positive: tuple[str, ...]  # the variables named, strongest first
    negative: tuple[str, ...]
    close_to: tuple[str, ...]


def read_components(model: Model, intervals: Stability) -> tuple[Reading, ...]:
    """Return a reading of each component that has intervals."""
    supported = (intervals.lower > 0) | (intervals.upper < 0)
    return tuple(_read(model, j, supported[:, j], rivals) for j, rivals in enumerate(intervals.close_to))


def read_at_face_value(model: Model, k: int) -> tuple[Reading, ...]:
    """Return k readings without intervals. Closeness is then judged by normal theory, or without n by equality."""
    eigenvalues = all_eigenvalues(model)
    errors = normal_gap_errors(model.n_used or np.inf, k, len(eigenvalues))
    nothing = np.zeros_like(model.varying)
    return tuple(
        _read(model, j, nothing if rivals else model.varying, rivals)
        for j, rivals in enumerate(close_names(too_close(eigenvalues, errors)))
    )


def _read(model: Model, j: int, supported: Mask, close_to: tuple[str, ...]) -> Reading:
    loadings = model.loadings[:, j]
    sizes = np.abs(loadings)
    named = supported & (sizes >= WORTH_NAMING * sizes.max())
    if sizes.max() ** 2 >= MOSTLY:
        named &= sizes == sizes.max()
    order = np.flatnonzero(named)[np.argsort(-sizes[named].round(TIED_DECIMALS), kind="stable")]
    positive = tuple(model.variables[i] for i in order if loadings[i] > 0)
    negative = tuple(model.variables[i] for i in order if loadings[i] < 0)

    kind = ReadingKind.CLOSE if close_to and not named.any() else _kind(loadings, named)
    up, down, rivals = (
        listing(positive, MOST_NAMED),
        listing(negative, MOST_NAMED),
        listing(close_to, MOST_RIVALS_NAMED),
    )
    axis = "an overall size axis" if 2 * named.sum() > model.varying.sum() else "a size axis of one group"
    moves = "rises" if positive else "falls"
    phrase = {
        ReadingKind.CLOSE: f"is too close to {rivals} to tell apart, so it has no reading of its own",
        ReadingKind.UNCERTAIN: "has no loading that is clearly different from 0",
        ReadingKind.SINGLE: f"is mostly {up or down}",
        ReadingKind.CONTRAST: f"contrasts {up} with {down}",
        ReadingKind.SIZE: f"is {axis}: {up or down} rise together",
        ReadingKind.PARTIAL: f"{moves} with {up or down}; the rest is too small or uncertain to name",
    }[kind]
    sentence = f"{model.components[j]} ({model.proportion[j]:.1%} of the variance) {phrase}."
    if close_to and kind is not ReadingKind.CLOSE:
        sentence += f" It is too close to {rivals} to tell apart with confidence."
    return Reading(model.components[j], kind, sentence, positive, negative, close_to)


def _kind(loadings: Floats, named: Mask) -> ReadingKind:
    chosen = loadings[named]
    if not chosen.size:
        return ReadingKind.UNCERTAIN
    if chosen.min() < 0 < chosen.max():
        return ReadingKind.CONTRAST
    if chosen.size == 1:
        return ReadingKind.SINGLE if chosen[0] ** 2 >= MOSTLY else ReadingKind.PARTIAL
    opposed = loadings[loadings * chosen[0] < 0]
    return ReadingKind.SIZE if opposed @ opposed < NEGLIGIBLE else ReadingKind.PARTIAL
