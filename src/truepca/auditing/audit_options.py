"""What an audit is told besides the claim."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from truepca.advice import option
from truepca.auditing.bounded import Bounded
from truepca.base import InputError
from truepca.claims import Claim, PieceName, is_typed, read_piece
from truepca.model.recipe import Recipe
from truepca.preparation import ColumnScaling, FittedStep
from truepca.preparation.chaining import apply_steps, fit_steps
from truepca.tables import ReadOptions, open_like, open_table
from truepca.tables.table import Table


@dataclass(frozen=True)
class AuditOptions:
    """The options of an audit are the data, and what the user says of the analysis that was meant."""

    scaling: ColumnScaling | None
    n: int | None
    total: Bounded | None  # the total variance, where the eigenvalues shown are not all of them
    raw_table: Table | None = None
    table: Table | None = None  # after the steps
    steps: Sequence[FittedStep] = ()
    columns_stated: bool = False  # If they are not, the claim's labels may choose the columns.
    weights_stated: bool = False
    open_with_codes: Callable[[], Table] | None = None  # opens the data again, with codes such as -999 as numbers

    @property
    def scale(self) -> bool | None:
        """Return whether the columns were meant to be scaled, or None if that was not said."""
        return None if self.scaling is None else self.scaling is not ColumnScaling.NONE

    def with_prepared_new_rows(self, claim: Claim) -> Claim:
        """Return the claim with its new rows taken through the same steps as the data."""
        piece, raw = claim.new_data, self.raw_table
        if piece is None or raw is None or self.table is None or not self.steps:
            return claim
        rows = piece.values if piece.columns is None else dict(zip(piece.columns, piece.values.T, strict=True))
        table = apply_steps(open_like(rows, raw.variables, named=raw.schema.named), self.steps)
        values = np.array(next(table.blocks()).cells[:, :], dtype=np.float64)
        piece = replace(piece, values=values, precision=np.zeros(values.shape), columns=table.variables, cells=None)
        return replace(claim, new_data=piece)


def read_audit_options(
    data: Any, of_table: Mapping[str, Any], scale: Any, n: Any, total: Any, options: ReadOptions | None
) -> AuditOptions:
    """Check the arguments of `truepca.audit` that are not pieces, and open the data.

    `of_table` holds the arguments that say what was done with the data.
    """
    if n is not None and not (isinstance(n, Real) and float(n).is_integer() and float(n) >= 2):
        raise InputError(f"n, the number of rows, must be a whole number from 2; got {n!r}.")
    scaling = None if scale is None else ColumnScaling.of(scale)
    stated = AuditOptions(scaling, None if n is None else int(float(n)), _total(total))
    choices = dict(of_table)
    requests = Recipe.of(prepare=choices.pop("prepare")).steps
    if data is None:
        needing = [option(name) for name, value in choices.items() if value is not None and value is not False]
        if requests:
            needing.append(option("prepare"))
        if scaling is ColumnScaling.PARETO:
            needing.append(option("scale", scale))
        if needing:
            raise InputError(f"{needing[0]} applies only to the data. Give the data too, or leave it out.")
        return stated
    if is_typed(data):
        piece = read_piece(PieceName.DATA, data, options)
        data = piece.values if piece.columns is None else dict(zip(piece.columns, piece.values.T, strict=True))
    reopen = partial(open_table, data, **choices)
    raw = reopen(options=options)
    if requests:
        raw.settle()
    table, steps, _ = fit_steps(raw, requests)
    return replace(
        stated,
        raw_table=raw,
        table=table,
        steps=steps,
        columns_stated=choices["columns"] is not None,
        weights_stated=choices["weights"] is not None or choices["frequencies"] is not None,
        open_with_codes=None if steps else partial(reopen, options=replace(options or ReadOptions(), keep_codes=True)),
    )


def _total(total: Any) -> Bounded | None:
    if total is None:
        return None
    piece = read_piece(PieceName.EIGENVALUES, total if isinstance(total, str) else [total], None)
    if piece.values.size != 1 or not piece.values.item() > 0:
        raise InputError(f"{option('total')}, the total variance, must be one positive number; got {total!r}.")
    value = float(piece.values.item())
    return Bounded.of(value, 0.0 if value.is_integer() else float(piece.tolerance.item()))
