"""Whether the variables share enough to be worth reducing: Kaiser-Meyer-Olkin, and Bartlett's test of sphericity."""

from dataclasses import dataclass

import numpy as np

from truepca.analysis.full_spectrum import analyzed_matrix
from truepca.analysis.sample_size import effective_rows
from truepca.base import Floats, InputError, Notice, count, listing
from truepca.model.result import Model
from truepca.printing import Printable

MOST_VARIABLES = 5_000
SINGULAR = 1e-12  # of the largest eigenvalue: past this, the inverse has too few right digits
UNCORRELATED = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Adequacy(Printable):
    """Both describe the correlation matrix, whichever matrix was analyzed. `notices` explains any None."""

    variables: tuple[str, ...]  # those that vary
    kmo: float | None
    kmo_per_variable: Floats | None
    bartlett_chi2: float | None
    bartlett_df: int
    bartlett_p: float | None
    notices: tuple[Notice, ...]


def adequacy(model: Model) -> Adequacy:
    names = np.array(model.variables, dtype=object)
    variables, notices = names[model.varying], []
    correlations = _correlations(model)
    eigenvalues, vectors = np.linalg.eigh(correlations)
    if eigenvalues[0] <= SINGULAR * eigenvalues[-1]:
        involved = np.abs(vectors[:, 0]) > 1e-3 * np.abs(vectors[:, 0]).max()
        raise _undefined(f"is singular: one of {listing(variables[involved])} follows from the others. Leave one out")
    if not model.varying.all():
        notices.append(Notice("constant-left-out", f"Left out as constant: {listing(names[~model.varying])}."))

    p = len(variables)
    inverse = (vectors / eigenvalues) @ vectors.T
    plain, partial = _squares_off_diagonal(correlations), _squares_off_diagonal(_standardized(inverse))
    alone = plain < UNCORRELATED**2
    if alone.any():
        notices.append(Notice("no-kmo", f"KMO is 0/0 for {listing(variables[alone])}, correlated with nothing."))

    chi2, df = None, p * (p - 1) // 2
    if model.n_used is None:
        notices.append(Notice("no-n", "Bartlett's test needs the number of rows behind the matrix: give n (--n)."))
    elif (rows := effective_rows(model) - 1 - (2 * p + 5) / 6) <= 0:
        notices.append(Notice("few-rows", "The weights leave too few effective rows for Bartlett's test."))
    else:
        chi2 = max(-rows * float(np.log(eigenvalues).sum()), 0.0)
    return Adequacy(
        variables=tuple(variables),
        kmo=None if alone.all() else float(plain.sum() / (plain.sum() + partial.sum())),
        kmo_per_variable=None if alone.any() else plain / (plain + partial),
        bartlett_chi2=chi2,
        bartlett_df=df,
        bartlett_p=None if chi2 is None else _chi2_tail(chi2, df),
        notices=tuple(notices),
    )


def _correlations(model: Model) -> Floats:
    p = int(model.varying.sum())
    if p < 2:
        raise _undefined("needs at least two variables that vary")
    if model.n_used is not None and model.n_used <= p:
        raise _undefined(f"is singular: {count(p, 'variable')} need more than {count(model.n_used, 'row')}")
    if p > MOST_VARIABLES:
        raise InputError(f"KMO and Bartlett's test take at most {MOST_VARIABLES:,} variables, and there are {p:,}.")
    matrix = analyzed_matrix(model)
    if matrix is None:
        raise _undefined("cannot be rebuilt from a truncated saved model. Run the PCA on the table itself")
    return _standardized(matrix[np.ix_(model.varying, model.varying)])


def _undefined(reason: str) -> InputError:
    return InputError(f"KMO and Bartlett's test are not defined here, because the correlation matrix {reason}.")


def _standardized(matrix: Floats) -> Floats:
    sd = np.sqrt(np.diag(matrix))
    return np.asarray(matrix / sd / sd[:, None])


def _squares_off_diagonal(matrix: Floats) -> Floats:
    return np.asarray(((matrix - np.diag(np.diag(matrix))) ** 2).sum(axis=0))


def _chi2_tail(chi2: float, df: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, chi2))
