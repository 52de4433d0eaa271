"""Start from the earliest quantity that was given, and do every step that follows from it."""

from truepca.advice import option
from truepca.base import UnavailableError, count, listing
from truepca.claims import PieceName
from truepca.linalg.matrices import has_unit_diagonal
from truepca.step_keys import StepKey
from truepca.working import eigen_steps, exact_eigen, matrix_steps, score_steps
from truepca.working.closing_checks import closing_checks, name_of_audit
from truepca.working.exercise import Exercise, Given
from truepca.working.given_matrix import triangles_differ, valid_matrix
from truepca.working.notation import MatrixSymbol, array, equation, vector
from truepca.working.real import ONE, ZERO, Matrix, Vector, as_floats, diagonal, transposed
from truepca.working.solution import Calculation, Step, Working

_NOTHING_FOLLOWS = (
    "Nothing follows from what was given. Give data, a matrix, eigenvalues or loadings; "
    "scores and centered rows need loadings, and a raw row needs the means."
)
# No later step shows these givens, so the first one does, each with a label and a symbol.
_LISTED_GIVENS = {
    PieceName.MEAN: ("Means", "m"),
    PieceName.SD: ("Deviations", "s"),
    PieceName.NEW_DATA: ("Raw", "x"),
    PieceName.CENTERED: ("Centered", "z"),
    PieceName.SCORES: ("Scores", "t"),
}


def solve(exercise: Exercise) -> Working:
    """Return the working of all that follows from an exercise's givens."""
    return _ExerciseSolver(exercise).solve()


class _ExerciseSolver:
    """The solver takes each given out of `unused` when a step needs it, so that what is left over can be named."""

    def __init__(self, exercise: Exercise) -> None:
        self.givens, self.unused = exercise.givens, dict(exercise.givens)
        self.names = exercise.variables
        self.scale = exercise.scale
        self.steps: dict[StepKey, Step] = {}
        self.notes = list(exercise.notes)
        self.scored_rows: Matrix | None = None
        self.loadings_slack = 0.0  # not 0 only where rounded loadings were given and used

    @property
    def symbol(self) -> MatrixSymbol:
        return MatrixSymbol.CORRELATION if self.scale else MatrixSymbol.COVARIANCE

    def take(self, name: PieceName) -> Given | None:
        """Return a given that has not been used yet, and count it as used."""
        return self.unused.pop(name, None)

    def add(self, step: Step) -> Matrix:
        """Record a step, and return its result."""
        self.steps[step.key] = step
        return step.result

    def solve(self) -> Working:
        if data := self.take(PieceName.DATA):
            self.decompose(self.matrix_of_data(data))
        elif matrix := self.take(PieceName.MATRIX):
            self.decompose(self.matrix_to_analyze(matrix))
        else:
            self.start_from_eigenpairs()
        new_rows = self.prepare_new_rows()
        if StepKey.LOADINGS in self.steps:
            self.score(new_rows)
            if self.scored_rows is None:
                self.rebuild_rows()
        if StepKey.EIGENVALUES in self.steps:
            self.find_proportions()
        if not self.steps:
            raise UnavailableError(_NOTHING_FOLLOWS)
        checks = closing_checks(self.steps, self.scored_rows, self.symbol, self.loadings_slack)
        steps = [self.opening(), *self.steps.values(), checks]
        return Working(tuple(step for step in steps if step.lines or step.rows or step.notes))

    def matrix_of_data(self, data: Given) -> Matrix:
        """Do the steps from a table to S or R, and return that matrix."""
        if self.scale is None:
            self.scale = True
            self.notes.append(f"This is correlation PCA, the default. For the other, use {option('scale', False)}.")
        (mean,) = self.add(matrix_steps.means(data, self.names))
        rows = self.add(matrix_steps.centered(data, mean, self.names))
        if not self.scale:
            return self.add(matrix_steps.covariance(rows, self.names))
        (sd,) = self.add(matrix_steps.deviations(rows, self.names))
        self.add(matrix_steps.standardized(self.steps[StepKey.CENTERED], sd))
        return self.add(matrix_steps.correlation(rows, sd, self.names))

    def matrix_to_analyze(self, given: Given) -> Matrix:
        """Return the given matrix, after any steps that convert S to R or R to S."""
        matrix = valid_matrix(given, self.names)
        if triangles_differ(given):
            self.notes.append("The two triangles of the matrix differ within their rounding. The upper one is used.")
        is_correlation = has_unit_diagonal(as_floats(matrix))
        if self.scale is None:
            self.scale = is_correlation
        if self.scale and not is_correlation:
            (sd,) = self.add(matrix_steps.deviations_from_covariance(matrix, self.names))
            return self.add(matrix_steps.correlation_from_covariance(matrix, sd, self.names))
        if is_correlation and not self.scale and PieceName.SD in self.unused:
            return self.add(matrix_steps.covariance_from_correlation(matrix, self.deviations(), self.names))
        return self.add(matrix_steps.as_given(matrix, self.symbol, self.names))

    def decompose(self, matrix: Matrix) -> None:
        """Do the steps from a matrix to its eigenvectors. Given loadings lend them only their signs."""
        given = self.givens.get(PieceName.LOADINGS)
        polynomial = exact_eigen.characteristic_polynomial(matrix)
        factors = exact_eigen.factorize(polynomial, matrix)
        roots = [root for factor in factors for root in exact_eigen.closed_form_roots(factor)]
        spaces = exact_eigen.eigenspaces(matrix, roots, given.values if given else ())
        self.add(eigen_steps.polynomial(matrix, polynomial, self.symbol))
        self.add(eigen_steps.eigenvalues(factors, spaces))
        self.add(eigen_steps.eigenvectors(matrix, spaces, self.symbol, self.names, signs_given=given is not None))

    def start_from_eigenpairs(self) -> None:
        """Take given eigenvalues and loadings as they are, and work out the matrix if there are all of both."""
        if self.scale is None and PieceName.SD in self.unused:
            self.scale = True
        values: Vector = ()
        if eigenvalues := self.take(PieceName.EIGENVALUES):
            (values,) = eigenvalues.values
            if any(value < ZERO for value in values):
                raise UnavailableError("An eigenvalue is negative, but each is a variance.")
            if self.names and len(values) > len(self.names):
                raise UnavailableError(f"There are {len(values)} eigenvalues for {count(len(self.names), 'variable')}.")
            self.add(eigen_steps.given_eigenvalues(values))
        if loadings := self.take(PieceName.LOADINGS):
            self.loadings_slack = loadings.slack
            vectors = transposed(self.add(eigen_steps.given_loadings(loadings, self.names)))
            if len(values) == len(vectors) == len(self.names):
                self.add(matrix_steps.from_eigenpairs(values, vectors, self.symbol, self.names))

    def prepare_new_rows(self) -> Step | None:
        """Return the step that centers and scales raw new rows, if there are any."""
        raw = self.take(PieceName.NEW_DATA)
        if raw is None:
            return None
        mean = self.means()
        if mean is None:
            raise UnavailableError(
                f"A raw row needs the means. Give {option('mean')}, or give the row as {option('centered')}."
            )
        self.add(matrix_steps.new_rows(raw, mean, self.deviations() if self.scale else None, self.names))
        return self.steps[StepKey.NEW_ROWS]

    def score(self, new_rows: Step | None) -> None:
        """Score the data's own rows, and then the new rows or else the rows that were given centered."""
        tables = []  # each with its labels, and the letter that stands for a row in the formula
        if own := self.steps.get(StepKey.STANDARDIZED) or self.steps.get(StepKey.CENTERED):
            tables.append((own.result, own.rows, "z" if self.scale else "c"))
        if new_rows:
            tables.append((new_rows.result, new_rows.rows, "z"))
        elif centered := self.take(PieceName.CENTERED):
            tables.append((centered.values, centered.labels, "z"))
        for key, (rows, labels, letter) in zip((StepKey.SCORES, StepKey.NEW_SCORES), tables, strict=False):
            self.add(score_steps.scores(key, rows, labels, self.steps[StepKey.LOADINGS].result, letter))
        if tables:
            self.scored_rows = tables[0][0]

    def rebuild_rows(self) -> None:
        """Turn any given scores back into rows."""
        if scores := self.take(PieceName.SCORES):
            mean = self.means()
            sd = self.deviations() if mean and self.scale else None
            self.add(score_steps.reconstruction(scores, self.steps[StepKey.LOADINGS], mean, sd))

    def find_proportions(self) -> None:
        """Divide the eigenvalues by the total variance, where that can be known."""
        (values,) = self.steps[StepKey.EIGENVALUES].result
        if StepKey.POLYNOMIAL in self.steps:
            self.add(score_steps.proportions(values, diagonal(self.steps[StepKey.MATRIX].result)))
        elif not self.names:
            self.add(score_steps.proportions(values, values, ["This takes the eigenvalues given to be all of them."]))
        elif len(values) == len(self.names):
            self.add(score_steps.proportions(values, values))
        elif self.scale:
            self.add(score_steps.proportions(values, [ONE] * len(self.names), ["Each standardized variable adds 1."]))
        else:
            self.notes.append(f"Proportions need all {len(self.names)} eigenvalues, unless this is correlation PCA.")

    def means(self) -> Vector | None:
        """Return the means that were worked out, or else those that were given, if any."""
        if StepKey.MEANS in self.steps:
            return self.steps[StepKey.MEANS].result[0]
        given = self.take(PieceName.MEAN)
        return given.values[0] if given else None

    def deviations(self) -> Vector:
        """Return the standard deviations that were worked out, or else those that were given, or refuse."""
        if StepKey.SD in self.steps:
            return self.steps[StepKey.SD].result[0]
        given = self.take(PieceName.SD)
        if given is None or not all(sd > ZERO for sd in given.values[0]):
            raise UnavailableError(
                f"Correlation PCA of a raw row needs {option('sd')}: one positive standard deviation per variable."
            )
        return given.values[0]

    def opening(self) -> Step:
        """Return the first step, which has the notes and those givens that no later step shows."""
        notes = [*self.notes, self.note_on_unused()] if self.unused else self.notes
        used = {name: given for name, given in self.givens.items() if name not in self.unused}
        lines = []
        for name, (label, symbol) in _LISTED_GIVENS.items():
            if name in used:
                rows = used[name].values
                lines.append(Calculation(label, equation(symbol, vector(rows[0]) if len(rows) == 1 else array(rows))))
        if data := used.get(PieceName.DATA):
            return Step(StepKey.GIVEN, "Given", "", lines, data.values, data.labels, self.names, notes)
        if (matrix := used.get(PieceName.MATRIX)) and self.steps[StepKey.MATRIX].formula:  # it was converted
            return Step(StepKey.GIVEN, "Given", "", lines, matrix.values, self.names, self.names, notes)
        return Step(StepKey.GIVEN, "Given", "", lines, [], notes=notes)

    def note_on_unused(self) -> str:
        names = listing(name.phrase for name in self.unused)
        exception = ", but for the loadings' signs" if PieceName.LOADINGS in self.unused else ""
        return f"Given and not used{exception}: {names}. To check your own results, use {name_of_audit()}."
