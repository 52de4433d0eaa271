"""A plain sentence for each component, naming only the variables that its intervals support."""

from dataclasses import dataclass

import numpy as np

from truepca.analysis.full_spectrum import all_eigenvalues
from truepca.analysis.stability import Stability, close_names, too_close
from truepca.base import Floats, Mask, listing
from truepca.model.result import Model

MOSTLY = 0.75  # of a component's squared loadings
WORTH_NAMING = 0.3  # of its largest loading: in a long table even a trivial loading is clearly not 0
NEGLIGIBLE = 0.1  # of its squared loadings, on the side opposite to the variables named
MOST_NAMED = 5


@dataclass(frozen=True)
class Reading:
    component: str
    kind: str  # "size", "contrast", "single", "partial", "close" or "uncertain"
    sentence: str
    positive: tuple[str, ...]  # the variables named, strongest first
    negative: tuple[str, ...]
    close_to: tuple[str, ...]


def read(model: Model, stability: Stability) -> tuple[Reading, ...]:
    supported = (stability.lower > 0) | (stability.upper < 0)
    return tuple(_reading(model, j, supported[:, j], close) for j, close in enumerate(stability.close_to))


def read_at_face_value(model: Model, k: int) -> tuple[Reading, ...]:
    """Without rows there are no intervals. Closeness is then judged by normal theory, or without n by equality."""
    eigenvalues = all_eigenvalues(model)
    error = np.full((k, len(eigenvalues)), 2 / np.sqrt(model.n_used) if model.n_used else 0.0)
    rivals = close_names(too_close(eigenvalues, error))
    return tuple(_reading(model, j, model.varying & (not close), close) for j, close in enumerate(rivals))


def _reading(model: Model, j: int, supported: Mask, close_to: tuple[str, ...]) -> Reading:
    loadings = model.loadings[:, j]
    size = np.abs(loadings)
    named = supported & (size >= WORTH_NAMING * size.max())
    if size.max() ** 2 >= MOSTLY:
        named &= size == size.max()
    order = np.flatnonzero(named)[np.argsort(-size[named].round(9), kind="stable")]
    positive = tuple(model.variables[i] for i in order if loadings[i] > 0)
    negative = tuple(model.variables[i] for i in order if loadings[i] < 0)

    kind = "close" if close_to and not named.any() else _kind(loadings[model.varying], named[model.varying])
    up, down, rivals = listing(positive, MOST_NAMED), listing(negative, MOST_NAMED), listing(close_to, 3)
    axis = "an overall size axis" if 2 * named.sum() > model.varying.sum() else "a size axis of one group"
    phrase = {
        "close": f"is too close to {rivals} to tell apart, so it has no reading of its own",
        "uncertain": "has no loading that is clearly different from 0",
        "single": f"is mostly {up or down}",
        "contrast": f"contrasts {up} with {down}",
        "size": f"is {axis}: {up or down} rise together",
        "partial": f"{'rises' if up else 'falls'} with {up or down}; the rest is too small or uncertain to name",
    }[kind]
    sentence = f"{model.components[j]} ({model.proportion[j]:.1%} of the variance) {phrase}."
    if close_to and kind != "close":
        sentence += f" It is too close to {rivals} to tell apart with confidence."
    return Reading(model.components[j], kind, sentence, positive, negative, close_to)


def _kind(loadings: Floats, named: Mask) -> str:
    chosen = loadings[named]
    if not chosen.size:
        return "uncertain"
    if chosen.min() < 0 < chosen.max():
        return "contrast"
    if chosen.size == 1:
        return "single" if chosen[0] ** 2 >= MOSTLY else "partial"
    opposed = loadings[loadings * chosen[0] < 0]
    return "size" if opposed @ opposed < NEGLIGIBLE else "partial"
