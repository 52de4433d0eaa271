"""An exercise says which quantities were given, and which kind of PCA they belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from numbers import Real as PythonReal
from typing import Any

import numpy as np

from truepca.advice import option
from truepca.base import InputError, UnavailableError
from truepca.claims import Mark
from truepca.linalg.matrices import has_unit_diagonal
from truepca.tables import ReadOptions
from truepca.working import quantities as q
from truepca.working.expressions import NamedQuantity
from truepca.working.given_matrix import valid_matrix
from truepca.working.givens import Given, read_givens
from truepca.working.laws import Law
from truepca.working.notation import decimal, is_rounded
from truepca.working.real import FLOAT_NOISE, ONE, Matrix, Partly, Real, Vector, as_floats, dot, unit

QUANTITY_OF_ARGUMENT = {
    "data": q.DATA,
    "mean": q.MEAN,
    "sd": q.SD,
    "matrix": q.COVARIANCE,
    "eigenvalues": q.EIGENVALUE,
    "sdev": q.SDEV,
    "sum_squares": q.SUM_SQUARES,
    "proportion": q.PROPORTION,
    "cumulative": q.CUMULATIVE,
    "total": q.TOTAL,
    "total_squares": q.TOTAL_SQUARES,
    "n": q.N_ROWS,
    "loadings": q.LOADING,
    "component_correlations": q.COMPONENT_CORRELATION,
    "new_data": q.NEW_DATA,
    "centered": q.PREPARED,
    "scores": q.NEW_SCORE,
    "coefficients": q.COEFFICIENT,
    "intercept": q.INTERCEPT,
}
_NEVER_NEGATIVE = (*q.SPECTRUM, q.SD, q.TOTAL, q.TOTAL_SQUARES)
_NEARLY_STANDARD = 0.01  # The divisors differ by twice this in the longest table that is worked.
_USUAL_SHARE = Fraction(4, 5)  # as in a fit's rules for keeping components


class Divisor(StrEnum):
    """A divisor turns a sum of squares into a variance."""

    N = "n"
    N_MINUS_1 = "n-1"


@dataclass(frozen=True)
class Exercise:
    """An exercise has its givens, the choices that go with them, and notes on how they were taken."""

    variables: Sequence[str]
    givens: Mapping[NamedQuantity, Given]
    scale: bool
    divisor: Divisor
    divisor_stated: bool
    scale_assumed: bool = False  # The rows could be standardized or not, and nothing that was given says which.
    n_kept: int | None = None  # how many components a row is rebuilt from
    share: Fraction = _USUAL_SHARE  # of the variance, for which the components are counted
    keeps_share: bool = False  # The share was asked for, so it settles `n_kept`.
    written_loadings: Partly = ()  # a row for each component, before any was normalized
    preferred: Matrix = ()  # vectors that lend their signs and bases to the eigenvectors that are worked out
    definitions: Sequence[Law] = ()  # of what only a request calls for, such as a sum over some components
    notes: Sequence[str] = ()

    @property
    def matrix(self) -> NamedQuantity:
        """Return the matrix that is analyzed."""
        return q.CORRELATION if self.scale else q.COVARIANCE

    @property
    def has_matrix(self) -> bool:
        """Return whether there is a table or a matrix to decompose."""
        return bool({q.DATA, q.COVARIANCE, q.CORRELATION} & self.givens.keys())

    @property
    def has_scores_alone(self) -> bool:
        """Return whether scores were given without their rows, which are then to be rebuilt."""
        return q.NEW_SCORE in self.givens and not {q.NEW_DATA, q.PREPARED} & self.givens.keys()

    @property
    def has_decimals(self) -> bool:
        """Return whether any given but the table is in decimals, which may have been rounded."""
        return any(given.errors.any() for given in self.givens.values())

    @cached_property
    def is_in_decimals(self) -> bool:
        """Return whether to work in decimals: there is no matrix to solve exactly, and no given such as 2/3 or √2."""
        # Normalizing puts a root into the loadings. It is worth showing for whole numbers, but not for decimals.
        tables = [
            self.written_loadings if quantity is q.LOADING and given.errors.any() else given.values
            for quantity, given in self.givens.items()
        ]
        values = (value for table in tables for row in table for value in row if value)
        return self.has_decimals and not self.has_matrix and not any(is_rounded(decimal(value)) for value in values)

    def title(self, quantity: NamedQuantity) -> str:
        """Return a quantity's title. Without a table, there is no need to call any rows new."""
        if quantity is q.PREPARED:
            done = "standardized" if self.scale else "centered"
            return f"New rows, {done}" if q.DATA in self.givens else f"{done.capitalize()} rows"
        return q.SCORE.title if quantity is q.NEW_SCORE and q.DATA not in self.givens else quantity.title

    def scalar(self, quantity: NamedQuantity) -> Fraction | None:
        """Return a single number, if it was given and is rational."""
        value = self.givens[quantity].values[0][0] if quantity in self.givens else None
        return None if value is None else value.rational


def read_exercise(
    sources: Mapping[str, Any],
    *,
    scale: bool | None,
    divisor: str | None = None,
    n_components: float | None = None,
    columns: Any = None,
    exclude: Any = None,
    options: ReadOptions | None = None,
) -> Exercise:
    """Return the exercise that the arguments of `truepca.steps` set."""
    by_argument, variables, notes = read_givens(sources, columns, exclude, options)
    givens = {QUANTITY_OF_ARGUMENT[argument]: _checked(argument, given) for argument, given in by_argument.items()}
    if {q.DATA, q.N_ROWS} <= givens.keys():
        raise InputError(f"The table tells its number of rows. Leave out {option('n')}, or use {option('divisor')}.")
    if q.COVARIANCE in givens:
        scale = _place_matrix(givens, variables, scale, notes)
    scale_assumed = scale is None and bool({q.DATA, q.COMPONENT_CORRELATION} & givens.keys()) and q.SD not in givens
    if scale is None:
        scale = scale_assumed or q.SD in givens
    written = givens[q.LOADING].values if q.LOADING in givens else ()
    if q.LOADING in givens:
        givens[q.LOADING] = _normalized(givens[q.LOADING]).transposed()
    if q.COMPONENT_CORRELATION in givens:
        givens[q.COMPONENT_CORRELATION] = givens[q.COMPONENT_CORRELATION].transposed()
    _sort_spectrum(givens, notes)
    exercise = Exercise(variables, givens, scale, _divisor(divisor, givens, scale), divisor is not None)
    exercise = replace(exercise, scale_assumed=scale_assumed, written_loadings=written, notes=notes)
    return with_components(_with_scores_placed(exercise), n_components)


def with_loadings_as_signs(exercise: Exercise) -> Exercise:
    """Return the exercise in which the loadings only lend their signs to the eigenvectors that are worked out."""
    givens = {quantity: given for quantity, given in exercise.givens.items() if quantity is not q.LOADING}
    return replace(exercise, givens=givens, written_loadings=(), preferred=complete_rows(exercise.written_loadings))


def complete_rows(table: Partly) -> list[Vector]:
    """Return the rows that have no unknown."""
    return [known for row in table if len(known := [value for value in row if value is not None]) == len(row)]


def _checked(argument: str, given: Given) -> Given:
    """Return a given with percentages as fractions, and refuse one that its quantity cannot have."""
    quantity, numbers = QUANTITY_OF_ARGUMENT[argument], as_floats(given.values)
    if quantity is q.DATA:
        if len(given.values) < 2:
            raise UnavailableError(
                "PCA needs at least 2 complete rows. Type a table with ; between its rows: 11 1; 12 3; 13 5."
            )
        return replace(given, marks=given.marks | {Mark.WHOLE})  # The data is taken as exact.
    if not quantity.indices and numbers.size > 1:
        raise InputError(f"{option(argument)} takes one number, and has {numbers.size}.")
    if quantity in _NEVER_NEGATIVE and (numbers < 0).any():
        raise UnavailableError(f"{option(argument)} has the negative number {np.nanmin(numbers):g}, which it cannot.")
    if quantity is q.N_ROWS and ((numbers < 2) | (numbers % 1 > 0)).any():
        raise InputError(f"{option('n')}, the number of rows, must be a whole number from 2.")
    if quantity.is_share and (Mark.PERCENT in given.marks or (numbers > 1).any()):
        values = [[None if value is None else value / Real.of(100) for value in given.values[0]]]
        return replace(given, values=values, tolerance=given.tolerance / 100, marks=given.marks - {Mark.WHOLE})
    return given


def _place_matrix(
    givens: dict[NamedQuantity, Given], variables: Sequence[str], scale: bool | None, notes: list[str]
) -> bool:
    """Decide whether the given matrix is S or R, and return whether the PCA is of correlations."""
    given = givens.pop(q.COVARIANCE)
    floats = as_floats(given.values)
    if (np.abs(floats - floats.T) > FLOAT_NOISE * np.abs(floats)).any():
        notes.append("The two triangles of the matrix differ within their rounding. The upper one is used.")
    has_ones = has_unit_diagonal(np.nan_to_num(floats, nan=1.0 if scale else 0.0))
    scale = has_ones if scale is None else scale
    is_correlation = has_ones and (scale or q.SD in givens)
    givens[q.CORRELATION if is_correlation else q.COVARIANCE] = valid_matrix(given, variables)
    return scale


def _normalized(loadings: Given) -> Given:
    """Return the loadings with each component at unit length, if it is further from that than rounding explains."""
    values, tolerance = list(loadings.values), loadings.errors.copy()
    for k, row in enumerate(loadings.values):
        for w in complete_rows([row]):
            if not any(w):
                raise UnavailableError(f"The loadings of PC{k + 1} are all 0.")
            length = dot(w, w).sqrt()
            if abs(float(length - ONE)) > np.linalg.norm(tolerance[k]) + FLOAT_NOISE:
                values[k] = unit(w)
                tolerance[k] /= float(length)
    return replace(loadings, values=values, tolerance=tolerance)


def _sort_spectrum(givens: dict[NamedQuantity, Given], notes: list[str]) -> None:
    """Put a list of variances in decreasing order, unless another given is paired with it by position."""
    paired = [quantity for quantity in givens if {q.k, q.c, q.predictor} & set(quantity.indices)]
    if len(paired) != 1 or paired[0] not in q.SPECTRUM or paired[0] is q.CUMULATIVE:
        return
    given = givens[paired[0]]
    for row in complete_rows(given.values):
        order = sorted(range(len(row)), key=lambda position: -row[position])
        if order != sorted(order):
            givens[paired[0]] = replace(given, values=[[row[k] for k in order]], tolerance=given.tolerance[:, order])
            notes.append("The variances have been put in decreasing order, since PC1 is the largest.")


def _with_scores_placed(exercise: Exercise) -> Exercise:
    """Return the exercise with given scores as those of the table, unless there are other rows to have them.

    One list is one row's scores, but a list of n that is too long for that is the scores of PC1.
    """
    givens = dict(exercise.givens)
    scores = givens.pop(q.NEW_SCORE, None)
    if scores is None:
        return exercise
    of_table = q.DATA in givens and not {q.NEW_DATA, q.PREPARED} & givens.keys()
    heights = [len(givens[rows].values) for rows in (q.NEW_DATA, q.PREPARED, q.DATA) if rows in givens]
    n = heights[0] if heights else exercise.scalar(q.N_ROWS)
    widest = len(exercise.written_loadings) or len(exercise.variables)
    if len(scores.values) == 1 and len(scores.values[0]) == n and n > widest:
        scores = scores.transposed()
    if heights and len(scores.values) > heights[0]:
        raise UnavailableError(f"There are scores for {len(scores.values)} rows, but only {heights[0]} to score.")
    return replace(exercise, givens=givens | {q.SCORE if of_table else q.NEW_SCORE: scores})


def _divisor(stated: str | None, givens: Mapping[NamedQuantity, Given], scale: bool) -> Divisor:
    """Return the divisor: n − 1 for a table, and n for sums of squares, as the books that give them have it.

    A table that was standardized with n keeps that divisor, since n − 1 would shrink the values that the question gave.
    """
    if stated is None:
        is_scaled_by_n = scale and q.DATA in givens and _is_standardized_by_n(givens[q.DATA])
        return Divisor.N if q.N_ROWS in givens or is_scaled_by_n else Divisor.N_MINUS_1
    spelled = str(stated).replace(" ", "").replace("−", "-")
    if spelled not in list(Divisor):
        raise InputError(f"{option('divisor')} is {stated!r}, but must be 'n' or 'n-1'.")
    return Divisor(spelled)


def _is_standardized_by_n(data: Given) -> bool:
    values = as_floats(data.values)
    return bool((np.abs([values.mean(axis=0), values.var(axis=0) - 1]) < _NEARLY_STANDARD).all())


def with_components(exercise: Exercise, n_components: Any) -> Exercise:
    """Return the exercise with the count of components to keep, or the share of the variance that they must reach."""
    if n_components is None:
        return exercise
    if isinstance(n_components, Integral):
        if int(n_components) > 0:
            return replace(exercise, n_kept=int(n_components))
    elif isinstance(n_components, PythonReal) and 0 < float(n_components) <= 1:
        return replace(exercise, share=Fraction(f"{float(n_components):.12g}"), keeps_share=True)
    raise InputError(f"{option('n_components')} is {n_components!r}. Give a count such as 2, or a share such as 0.9.")
