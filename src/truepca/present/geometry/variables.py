"""The variables in a figure: which to show, how long to draw their arrows, and whether they lie along a scale."""

import re
from math import floor, log10

import numpy as np

from truepca.analysis.common import ratio
from truepca.analysis.retention import kept
from truepca.base import Floats, Ints
from truepca.model.result import Model

MOST_DISCUSSED = 10
FEWEST_ORDERED = 50
SMOOTH = 0.8  # the correlation of neighboring loadings; among unordered variables it is 0 ± 1/√p
UNEVEN = 3  # a scale's longest step, beside its usual one: rounded wavenumbers are not quite even
NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*)")


def discussed(model: Model) -> int:
    """The first few of the components worth keeping, and at least the two that most figures show."""
    return min(max(kept(model), 2), MOST_DISCUSSED, len(model.eigenvalues), model.rank)


def strongest(values: Floats, most: int) -> Ints:
    """Variables (rows) taken in turns from each component's largest values, so that no component is left out."""
    turns = np.argsort(-np.abs(values), axis=0, kind="stable")[:most].ravel()
    return np.array(list(dict.fromkeys(turns))[:most], dtype=np.intp)


def longest(tips: Floats, most: int, ordered: bool, shortest: float) -> Ints:
    """The arrows to draw, longest first, down to a fraction `shortest` of the first.

    Neighbors on a scale say the same, so a stretch of it gets only one.
    """
    lengths = np.hypot(*tips.T)
    if len(tips) <= most:
        chosen = np.arange(len(tips))
    elif ordered:
        chosen = np.array([part[lengths[part].argmax()] for part in np.array_split(np.arange(len(tips)), most)])
        shortest = max(shortest, 1 / 3)
    else:
        long = np.flatnonzero(lengths >= min(lengths.max() / 2, np.sort(lengths)[-most]))
        chosen = long[strongest(tips[long], most)]
    chosen = chosen[lengths[chosen] > shortest * lengths.max()]
    return np.asarray(chosen[np.argsort(-lengths[chosen], kind="stable")])


def magnification(tips: Floats, points: Floats) -> float:
    """A factor of two digits that takes the longest arrow out to most points, and at least halfway to all."""
    radii = np.hypot(*points.T)
    reach = max(np.quantile(radii, 0.99), radii.max() / 2)
    length = np.hypot(*tips.T).max()
    if not reach or not length:
        return 1.0
    exact = float(0.9 * reach / length)
    return round(exact, 1 - floor(log10(exact)))


def scale_of(model: Model) -> Floats:
    """Each variable's place on a scale: the number in its name, as in '1100 nm', or else its position from 1."""
    matches = [found for name in model.variables if (found := NUMBERED.fullmatch(name))]
    if len(matches) == len(model.variables) and len({(found[1], found[3]) for found in matches}) == 1:
        numbers = np.array([float(found[2]) for found in matches])
        if abs(np.sign(np.diff(numbers)).sum()) == len(numbers) - 1:
            return numbers
    return np.arange(1.0, len(model.variables) + 1)


def is_ordered(model: Model) -> bool:
    """Whether many variables sample a curve: leading loadings vary smoothly, or the names are an even scale."""
    if model.varying.sum() < FEWEST_ORDERED:
        return False
    leading = model.loadings[model.varying, :3] * (model.eigenvalues[:3] > 0)
    leading = leading - leading.mean(axis=0)
    if ratio((leading[1:] * leading[:-1]).sum(axis=0), (leading**2).sum(axis=0) + 1e-12).max() > SMOOTH:
        return True
    places = scale_of(model)
    steps = np.abs(np.diff(places))
    return (
        model.variables[0][:1].isdigit() and places[0] not in (0, 1) and bool(steps.max() <= UNEVEN * np.median(steps))
    )
