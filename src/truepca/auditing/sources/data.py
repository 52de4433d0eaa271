"""The data as the source. With many variables no p × p matrix is formed: replays use products with the table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.sources.rows import Rows
from truepca.auditing.sources.sample import Preparation, Sample
from truepca.auditing.sources.spectrum import ACCURACY, Spectrum
from truepca.base import Floats
from truepca.claims.claim import Claim
from truepca.claims.printed.precision import DOUBLE, SINGLE
from truepca.linalg.bases import random_vectors
from truepca.linalg.lanczos import lanczos
from truepca.linalg.problem import Wanted
from truepca.model.result import Model
from truepca.model.settling import apply_sign_rule
from truepca.model.table_fit import fit_table
from truepca.tables import open_table
from truepca.tables.table import Table

FEW_VARIABLES = 300
BLOCK = 16  # vectors per product with the table
SPARE = 3  # components found beyond those claimed, to see a tie or a skipped one
ITERATED = 1e-8  # of λ₁: the residual at which an iteration counts as converged
Labels = Callable[[], Sequence[object] | None]


def data_sample(
    table: Table, claim: Claim, scale: bool | None, names: Sequence[str] | None = None, labels: Labels | None = None
) -> Sample:
    """`scale` is the analysis to fit first. `names` and `labels` stand in for the table's own."""
    n, p = table.cells.shape if table.cells is not None else (np.inf, len(table.variables))
    k = components_shown(claim, p)
    explicit = p <= FEW_VARIABLES or claim.matrix is not None or (p <= n and 4 * k > p)
    model = fit_table(table) if explicit else _fit_leading(table, scale is not False, k + SPARE)
    assert model.rows is not None and model.mean is not None and model.sd is not None
    # Any program's mean is off by a few roundings of the values, and so are its centered rows.
    epsilon = max(claim_epsilon(claim), float(table.epsilon.max()))
    mean = Bounded(model.mean, (16 + (model.n_used or 0) ** 0.5) * epsilon * (np.abs(model.mean) + model.sd))
    sample = partial(
        Sample if explicit else partial(LargeSample, fits={model.scale: model}, k=k),
        variables=tuple(names or table.variables),
        named=table.named or names is not None,
        n=model.n_used,
        mean=mean,
        sd=Bounded.of(model.sd),
        rows=Rows(table, model.rows.used, labels or table.labels),
        epsilon=epsilon,
        notices=model.notices,
    )
    if not explicit:
        return sample(covariance=None, standardized=True)
    matrix = model.scaled_loadings @ model.scaled_loadings.T if model.matrix is None else model.matrix
    return sample(covariance=Bounded.of(matrix), standardized=True)


def changed(sample: Sample, claim: Claim, values: Floats, names: Sequence[str] | None = None) -> Sample:
    """The same rows with other numbers in them, or more columns."""
    assert sample.rows is not None
    names = names or (sample.variables if sample.named else None)
    other = data_sample(open_table(values), claim, None, names, sample.rows.read_labels)
    return replace(other, epsilon=sample.epsilon, notices=sample.rows.table.notices)


def components_shown(claim: Claim, p: int) -> int:
    lists = (claim.eigenvalues, claim.sdev, claim.proportion, claim.cumulative)
    counts = [piece.values.size for piece in lists if piece is not None]
    counts += [min(piece.values.shape) for piece in (claim.loadings, claim.scores) if piece is not None]
    counts += [max(piece.components) + 1 for piece in claim.pieces.values() if piece.components]
    if claim.scores is not None and claim.scores.values.shape[1] <= p and len(claim.scores.values) < 20:
        counts.append(claim.scores.values.shape[1])
    return max(counts, default=1)


def claim_epsilon(claim: Claim) -> float:
    """The spacing of the coarsest floating-point type that the claim was stored in."""
    return SINGLE if any("single" in piece.marks for piece in claim.pieces.values()) else DOUBLE


def _fit_leading(table: Table, scale: bool, k: int) -> Model:
    """The k leading components, or all of them where k is most, or cuts through a tie."""
    most = len(table.variables) if table.cells is None else min(table.cells.shape)
    if 2 * k < most:
        model = fit_table(table, scale=scale, n_components=k)
        last, spare = model.eigenvalues[-SPARE - 1], model.eigenvalues[-1]
        if not 0 < last < spare + 4 * ITERATED * model.eigenvalues[0]:
            return model
    return fit_table(table, scale=scale)


@dataclass(eq=False, kw_only=True)
class LargeSample(Sample):
    fits: dict[bool, Model] = field(default_factory=dict)
    k: int

    def _decompose(self, preparation: Preparation) -> Spectrum | None:
        assert self.rows is not None
        scale = bool(preparation.power)
        if preparation is not self.plain[scale]:
            return self._iterate(preparation)
        if scale not in self.fits:
            self.fits[scale] = _fit_leading(self.rows.table, scale, self.k + SPARE)
        fit = self.fits[scale]
        values = fit.eigenvalues if fit.spectrum is None else fit.spectrum
        complete = fit.spectrum is not None or values[-1] == 0
        return self._leading(values, fit.loadings[:, : fit.rank], fit.total_variance, complete, preparation)

    def _iterate(self, preparation: Preparation) -> Spectrum | None:
        total = self._trace(preparation)
        if total is None:
            return None
        wanted = Wanted(min(self.k + SPARE, self.p, self.n or 1))
        pairs = lanczos(
            partial(self._times, preparation), random_vectors(self.p, BLOCK), wanted, 40 * BLOCK + 8 * self.k
        )
        if pairs is None:
            return None
        apply_sign_rule(pairs.vectors)
        return self._leading(pairs.values, pairs.vectors, total, False, preparation)

    def _leading(self, values: Floats, vectors: Floats, total: float, complete: bool, how: Preparation) -> Spectrum:
        noise = self.noise(float(np.linalg.norm(values)), how)
        bounded = Bounded(values, (ACCURACY + ITERATED) * values + noise).padded(self.k, noise + 1e-6 * values[0])
        return Spectrum(bounded, vectors, Bounded.of(total, noise), noise + ITERATED * values[0] / 4, complete)

    def _trace(self, preparation: Preparation) -> float | None:
        assert self.rows is not None and self.sd is not None and preparation.unit is not None
        if preparation.custom is None:
            offset = self.offset(preparation)
            spread = float((self.sd / preparation.unit).squares().value)
            return spread if offset is None else spread + self.c * float(offset.squares().value)
        if not self.rows.copyable:
            return None
        squares = sum(np.square(preparation.custom(raw, ordinals)).sum() for ordinals, raw in self.rows.chunks())
        return float(squares) / (len(self.rows) - 1)

    def times(self, preparation: Preparation, vectors: Floats) -> Floats | None:
        assert self.rows is not None
        return self._times(preparation, vectors) if preparation.custom is None or self.rows.copyable else None

    def _times(self, preparation: Preparation, vectors: Floats) -> Floats:
        fitted = next(iter(self.fits.values())).rows
        assert self.rows is not None and fitted is not None
        if preparation.custom is not None:
            prepared = (preparation.custom(raw, ordinals) for ordinals, raw in self.rows.chunks())
            return np.asarray(sum(z.T @ (z @ vectors) for z in prepared) / (len(self.rows) - 1))
        rescaling, offset = self.rescaling(preparation), self.offset(preparation)
        factor = 1.0 if rescaling is None else rescaling.value[:, None]
        image: Floats = factor * fitted.operator(True, False).square(factor * vectors)
        return image if offset is None else image + self.c * np.outer(offset.value, offset.value @ vectors)
