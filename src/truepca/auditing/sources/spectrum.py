"""The eigenpairs of a replayed matrix, and how far rounding lets them move."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.base import Floats, Ints
from truepca.linalg.bases import descending_eigh
from truepca.model.settling import apply_sign_rule

ACCURACY = 1e-12  # relative: direct solvers agree this well, apart from the matrix's own noise
PAIRWISE = 30  # variables; up to this, the bound uses the symmetry of the rounding errors
ENTRYWISE = 300  # variables; beyond this, a rounded matrix's error is bounded by its norm alone


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading eigenpairs, largest first, in truepca's signs."""

    values: Bounded
    vectors: Floats  # p × at most len(values); components without a vector are null
    total: Bounded
    noise: float  # how far floating-point arithmetic may have moved the matrix, in norm
    complete: bool = True  # `values` holds every eigenvalue that is not 0
    matrix: Bounded | None = None
    vector_slack: Floats | None = None  # for vectors that are taken from the claim

    @classmethod
    def of(cls, matrix: Bounded, noise: float) -> Spectrum:
        values, vectors = descending_eigh(matrix.value)
        apply_sign_rule(vectors)
        moved = np.zeros(len(values))
        if matrix.slack.any():
            size, norm = np.abs(vectors), matrix.slack.sum(axis=1).max()
            first_order = (size * (matrix.slack @ size)).sum(axis=0)
            gap = np.minimum(-np.diff(values, prepend=np.inf), -np.diff(values, append=-np.inf))
            # Weyl's bound holds for any gap. The quadratic one is sharper where an eigenvalue stands apart.
            moved = np.minimum(norm, first_order + norm**2 / np.maximum(gap - 2 * norm, 1e-300))
        slack = moved + ACCURACY * np.abs(values) + noise
        total = Bounded.of(values.sum(), matrix.slack.trace() + noise)
        return cls(Bounded(values, slack), vectors, total, noise, matrix=matrix)

    def with_noise(self, noise: float) -> Spectrum:
        """The same pairs, as coarser arithmetic would find them."""
        values, total = (Bounded(part.value, part.slack + noise) for part in (self.values, self.total))
        return Spectrum(values, self.vectors, total, self.noise + noise, self.complete, self.matrix)

    @cached_property
    def groups(self) -> Ints:
        """A number for each component, shared by those whose eigenvalues cannot be told apart."""
        if self.vector_slack is not None:
            return np.arange(len(self.values))
        values, slack = self.values.value, self.values.slack
        return np.cumsum([0, *(values[:-1] - values[1:] > slack[:-1] + slack[1:])])

    def directions(self, chosen: Ints) -> Bounded:
        """These eigenvectors, with how far each may lean out of its group: to first order, (λ − M)⁺·E·v."""
        vectors = self.vectors[:, chosen]
        if self.vector_slack is not None:
            return Bounded(vectors, self.vector_slack[:, chosen])
        p, known = self.vectors.shape
        values, groups = self.values.value, self.groups
        apart = groups[:known, None] != groups[chosen]
        inverse = apart / np.where(apart, values[chosen] - values[:known, None], 1.0)
        error, rounding = self.noise, None if self.matrix is None else self.matrix.slack
        slack = np.full(vectors.shape, ACCURACY)
        if rounding is not None and rounding.any():
            if p > ENTRYWISE:
                error += rounding.sum(axis=1).max()
            else:
                for j in range(len(chosen)):
                    slack[:, j] += 1.5 * _lean(self.vectors * inverse[:, j] @ self.vectors.T, rounding, vectors[:, j])
        slack += error * np.sqrt(self.vectors**2 @ inverse**2)
        if known < p:
            slack += error / np.maximum(values[chosen] - (0 if self.complete else values[-1]), error)
        return Bounded(vectors, np.minimum(slack, 2.0))


def _lean(inverse: Floats, rounding: Floats, v: Floats) -> Floats:
    """The most that each entry of inverse·E·v can be, for a symmetric E within the rounding."""
    if len(v) > PAIRWISE:
        return np.abs(inverse) @ (rounding @ np.abs(v))
    effect = inverse[:, :, None] * v
    return np.asarray((np.abs(effect + effect.transpose(0, 2, 1)) * rounding).sum(axis=(1, 2)) / 2)
