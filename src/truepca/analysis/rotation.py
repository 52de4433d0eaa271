"""Rotated components: the same space as the leading components, on axes that are easier to name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from truepca.analysis.retention import components_to_keep
from truepca.analysis.used_rows import require_rows
from truepca.base import Floats, InputError
from truepca.linalg.nesterov import Momentum
from truepca.linalg.threads import one_blas_thread
from truepca.model.result import Model
from truepca.printing import Printable

MOST_COMPONENTS = 100
MOST_STEPS = 3_000
PLAIN_STEPS = 100  # as other programs take them, so that among several maxima we head for the same one
PROMAX_POWER = 4


@dataclass(frozen=True, eq=False, repr=False)
class Rotation(Printable):
    """These are not principal components: their variances are not eigenvalues, and oblique ones are correlated."""

    method: str
    variables: tuple[str, ...]
    components: tuple[str, ...]  # RC1, RC2, ...
    scaled_loadings: Floats  # p × k; for promax and oblimin, the pattern matrix
    structure: Floats  # p × k; the variables' covariances with the scores
    correlations: Floats  # k × k, between the rotated components
    variance: Floats  # k; sums to the variance of the components that were rotated
    proportion: Floats
    matrix: Floats  # k × k; the unrotated scaled loadings times this are `scaled_loadings`
    score_weights: Floats  # p × k; prepared rows times this are `scores`
    _model: Model = field(repr=False)

    @cached_property
    def scores(self) -> Floats:
        """n_used × k, each of variance 1."""
        return require_rows(self._model, "Scores need").project(self.score_weights)


def rotate(model: Model, method: str = "varimax", n_components: int | None = None) -> Rotation:
    if method not in METHODS:
        raise InputError(f"There is no rotation named {method!r}. Choose from: {', '.join(METHODS)}.")
    k = components_to_keep(model, n_components)
    if n_components is None:
        k = min(max(k, 2), len(model.eigenvalues), model.rank)  # one component has nowhere to turn
    if k > MOST_COMPONENTS:
        raise InputError(f"At most {MOST_COMPONENTS} components can be rotated, not {k:,}. Set n_components (-k).")
    unrotated = model.scaled_loadings[:, :k]
    try:
        with one_blas_thread():  # thousands of small products, on which its threads would only spin
            matrix = METHODS[method](unrotated / np.sqrt(model.eigenvalues[0])) if k > 1 else np.eye(1)
        inverse = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        raise _unconverged(method) from None
    variance = np.diag(inverse * model.eigenvalues[:k] @ matrix)
    order = np.argsort(-(variance / variance.max()).round(9), kind="stable")
    pattern = unrotated @ matrix[:, order]
    largest = np.argmax(np.abs(pattern) >= np.abs(pattern).max(axis=0) * (1 - 1e-9), axis=0)
    signs = np.sign(pattern[largest, np.arange(k)])
    matrix, inverse = matrix[:, order] * signs, inverse[order] * signs[:, None]
    return Rotation(
        method=method,
        variables=model.variables,
        components=tuple(f"RC{j + 1}" for j in range(k)),
        scaled_loadings=pattern * signs,
        structure=unrotated @ inverse.T,
        correlations=inverse @ inverse.T,
        variance=variance[order],
        proportion=variance[order] / model.total_variance,
        matrix=matrix,
        score_weights=model.loadings[:, :k] / np.sqrt(model.eigenvalues[:k]) @ inverse.T,
        _model=model,
    )


def varimax(loadings: Floats) -> Floats:
    """The orthogonal matrix that maximizes the variance of the squared loadings, with rows scaled to length 1."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    present = lengths[:, 0] > 1e-14 * lengths.max()
    normalized, matrix = loadings[present] / lengths[present], np.eye(loadings.shape[1])
    start, momentum = matrix, Momentum(matrix)
    for step in range(MOST_STEPS):
        rotated = normalized @ start
        squares = rotated * rotated
        left, _, right = np.linalg.svd(normalized.T @ (rotated * (squares - squares.mean(axis=0))))
        matrix = left @ right
        if np.abs(matrix - start).max() < 1e-12:
            break
        start = momentum.ahead(start, matrix) if step >= PLAIN_STEPS else matrix
    return matrix @ _by_pairs(normalized @ matrix)


def _by_pairs(normalized: Floats) -> Floats:
    """Turn each pair of columns by its best angle until none moves (Kaiser, 1958).

    Gradient steps are much faster, but can swing for ever, or stall at a symmetric start such as two variables give.
    """
    p, k = normalized.shape
    columns = np.hstack([normalized.T, np.eye(k)])  # the matrix turns with the loadings
    for _ in range(MOST_STEPS):
        settled = True
        for i, j in combinations(range(k), 2):
            pair = columns[i] + 1j * columns[j]
            squares = pair[:p] ** 2
            moment = squares @ squares - squares.sum() ** 2 / p
            if abs(moment.imag) > 1e-11 * p or moment.real < -1e-11 * p:
                pair *= np.exp(-1j * np.angle(moment) / 4)
                columns[i], columns[j], settled = pair.real, pair.imag, False
        if settled:
            return columns[:, p:].T
    raise _unconverged("varimax")


def promax(loadings: Floats) -> Floats:
    """The oblique matrix that comes nearest to the varimax loadings raised to the fourth power, signs kept."""
    start = varimax(loadings)
    rotated = loadings @ start
    largest = np.abs(rotated).max(axis=0)
    relative = rotated / largest
    fitted = np.linalg.lstsq(relative, relative * np.abs(relative) ** (PROMAX_POWER - 1))[0] / largest[:, None]
    return np.asarray(start @ fitted * np.linalg.norm(np.linalg.inv(fitted), axis=1))


def oblimin(loadings: Floats) -> Floats:
    """Direct oblimin with δ = 0 (quartimin), without normalization: it minimizes Σ squared loadings' cross-products."""
    from scipy.optimize import minimize

    k = loadings.shape[1]
    loadings = loadings / np.sum(np.sum(loadings**2, axis=1) ** 2) ** 0.25

    def criterion(flat: Floats) -> tuple[float, Floats]:
        lengths = np.linalg.norm(flat.reshape(k, k), axis=0)
        axes = flat.reshape(k, k) / lengths
        inverse = np.linalg.inv(axes)
        pattern = loadings @ inverse.T
        others = pattern**2 @ (1 - np.eye(k))
        gradient = -(pattern.T @ (pattern * others) @ inverse).T
        gradient -= axes * (axes * gradient).sum(axis=0)
        return float(np.vdot(pattern**2, others) / 4), (gradient / lengths).ravel()

    options: Any = {"ftol": 0.0, "gtol": 1e-12, "maxiter": 20_000, "maxfun": 50_000, "maxcor": 30}
    found = minimize(criterion, varimax(loadings).ravel(), jac=True, method="L-BFGS-B", options=options)
    if np.abs(found.jac).max() > 1e-6:
        raise _unconverged("oblimin")
    axes = found.x.reshape(k, k)
    return np.asarray(np.linalg.inv(axes / np.linalg.norm(axes, axis=0)).T)


def _unconverged(method: str) -> InputError:
    return InputError(f"The {method} rotation did not converge: these components have no simple structure. Try fewer.")


METHODS: dict[str, Callable[[Floats], Floats]] = {"varimax": varimax, "promax": promax, "oblimin": oblimin}
