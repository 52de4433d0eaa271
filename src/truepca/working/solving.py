"""Start from the most upstream piece that was given, and do all that follows from it."""

from collections.abc import Sequence
from itertools import combinations

from truepca.base import InputError, count, listing
from truepca.working import algebra, decomposing, preparing, projecting
from truepca.working.checking import checks
from truepca.working.notation import array, equation, vector
from truepca.working.problem import Given, Problem
from truepca.working.real import ONE, ZERO, Matrix, Vector, transposed
from truepca.working.solution import Line, Step, Working

_NOTHING = (
    "Nothing follows from what was given. Give data, a matrix, eigenvalues or loadings; "
    "scores and centered rows need loadings, and a raw row needs the means."
)
_SHOWN = [
    ("mean", "Means", "m"),
    ("sd", "Deviations", "s"),
    ("new_data", "Raw", "x"),
    ("centered", "Centered", "z"),
    ("scores", "Scores", "t"),
]


def solve(problem: Problem) -> Working:
    return _Solver(problem).solve()


class _Solver:
    """Each piece is taken from `unused` when a step needs it, so that what is left over can be named."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.names, self.unused = problem, problem.variables, dict(problem.pieces)
        self.scale = problem.scale
        self.steps: dict[str, Step] = {}
        self.notes = list(problem.notes)
        self.scored: Matrix | None = None
        self.slack = 0.0

    @property
    def symbol(self) -> str:
        return "R" if self.scale else "S"

    def add(self, step: Step) -> Matrix:
        self.steps[step.key] = step
        return step.result

    def solve(self) -> Working:
        if data := self.unused.pop("data", None):
            self.decompose(self.from_data(data), 0.0)
        elif matrix := self.unused.pop("matrix", None):
            analyzed = self.from_matrix(matrix)
            stretch = max(float(analyzed[j][j] / row[j]) if row[j] else 1.0 for j, row in enumerate(matrix.values))
            self.decompose(analyzed, matrix.slack * stretch)
        else:
            self.from_eigenpairs()
        self.project()
        self.apportion()
        if not self.steps:
            raise InputError(_NOTHING)
        closing = checks(self.steps, self.scored, self.symbol, self.slack)
        steps = [self.opening(), *self.steps.values(), closing]
        return Working(tuple(step for step in steps if step.lines or step.rows or step.notes))

    def from_data(self, data: Given) -> Matrix:
        if self.scale is None:
            self.scale = True
            self.notes.append("This is correlation PCA, the default. For the other, use --covariance or scale=False.")
        (mean,) = self.add(preparing.means(data, self.names))
        rows = self.add(preparing.centered(data, mean, self.names))
        if not self.scale:
            return self.add(preparing.covariance(rows, self.names))
        (sd,) = self.add(preparing.deviations(rows, self.names))
        self.add(preparing.standardized(self.steps["centered"], sd))
        return self.add(preparing.correlation(rows, sd, self.names))

    def from_matrix(self, given: Given) -> Matrix:
        matrix = _symmetric(given.values, self.names)
        if all(abs(float(row[j] - ONE)) < 1e-14 for j, row in enumerate(matrix)):
            if self.scale is False and "sd" in self.unused:
                return self.add(preparing.covariance_of(matrix, self.deviations(), self.names))
            self.scale = self.scale is not False
        elif self.scale:
            (sd,) = self.add(preparing.deviations_of(matrix, self.names))
            return self.add(preparing.correlation_of(matrix, sd, self.names))
        self.scale = bool(self.scale)
        return self.add(preparing.as_given(matrix, self.symbol, self.names))

    def decompose(self, matrix: Matrix, slack: float) -> None:
        given = self.problem.pieces.get("loadings")
        coefficients = algebra.characteristic(matrix)
        factors = algebra.factors(coefficients, matrix)
        roots = [root for factor in factors for root in algebra.closed_roots(factor)]
        spaces = algebra.eigenspaces(matrix, roots, given.values if given else ())
        if (lowest := float(spaces[-1].value)) < -slack * len(matrix):
            raise InputError(
                f"The matrix has the negative eigenvalue {lowest:.4g}, so no data has it as its covariances or "
                "correlations. Check its entries."
            )
        self.add(decomposing.polynomial(matrix, coefficients, self.symbol))
        self.add(decomposing.eigenvalues(factors, spaces))
        self.add(decomposing.eigenvectors(matrix, spaces, self.symbol, self.names, given is not None))

    def from_eigenpairs(self) -> None:
        if self.scale is None and "sd" in self.unused:
            self.scale = True
        if given := self.unused.pop("eigenvalues", None):
            if any(value < ZERO for value in given.values[0]):
                raise InputError("An eigenvalue is negative, but each is a variance.")
            if self.names and len(given.values[0]) > len(self.names):
                raise InputError(
                    f"There are {len(given.values[0])} eigenvalues for {count(len(self.names), 'variable')}."
                )
            self.add(decomposing.given_eigenvalues(given.values[0]))
        if loadings := self.unused.pop("loadings", None):
            self.slack = loadings.slack
            units = transposed(self.add(decomposing.given_loadings(loadings, self.names)))
            if given and len(given.values[0]) == len(units) == len(self.names):
                self.add(preparing.implied(given.values[0], units, self.symbol, self.names))

    def project(self) -> None:
        rows: list[tuple[Matrix, Sequence[str]]] = []
        if own := self.steps.get("standardized") or self.steps.get("centered"):
            rows.append((own.result, own.rows))
        if raw := self.unused.pop("new_data", None):
            if not (mean := self.means()):
                raise InputError("A raw row needs the means. Give --mean, or give the row as --centered.")
            sd = self.deviations() if self.scale else None
            rows.append((self.add(preparing.new_rows(raw, mean, sd, self.names)), raw.labels))
        if "loadings" not in self.steps:
            return
        loadings = self.steps["loadings"]
        if not raw and (centered := self.unused.pop("centered", None)):
            rows.append((centered.values, centered.labels))
        for key, (values, labels) in zip(("scores", "new_scores"), rows, strict=False):
            letter = "c" if own and values is own.result and not self.scale else "z"
            self.add(projecting.scores(key, values, labels, loadings.result, letter))
        if rows:
            self.scored = rows[0][0]
        elif scores := self.unused.pop("scores", None):
            mean = self.means()
            self.add(
                projecting.reconstruction(scores, loadings, mean, self.deviations() if mean and self.scale else None)
            )

    def apportion(self) -> None:
        if "eigenvalues" not in self.steps:
            return
        (values,) = self.steps["eigenvalues"].result
        if "polynomial" in self.steps:
            self.add(projecting.proportions(values, [row[j] for j, row in enumerate(self.steps["matrix"].result)]))
        elif not self.names:
            self.add(projecting.proportions(values, None, ["This takes the eigenvalues given to be all of them."]))
        elif len(values) == len(self.names):
            self.add(projecting.proportions(values, None))
        elif self.scale:
            self.add(projecting.proportions(values, [ONE] * len(self.names), ["Each standardized variable adds 1."]))
        else:
            self.notes.append(f"Proportions need all {len(self.names)} eigenvalues, unless this is correlation PCA.")

    def means(self) -> Vector | None:
        if "means" in self.steps:
            return self.steps["means"].result[0]
        return given.values[0] if (given := self.unused.pop("mean", None)) else None

    def deviations(self) -> Vector:
        if "sd" in self.steps:
            return self.steps["sd"].result[0]
        given = self.unused.pop("sd", None)
        if given is None or not all(s > ZERO for s in given.values[0]):
            raise InputError("Correlation PCA of a raw row needs --sd: one positive standard deviation per variable.")
        return given.values[0]

    def opening(self) -> Step:
        """What the working starts from, where no later step shows it."""
        if self.unused:
            names = listing(name.replace("_", " ") for name in self.unused)
            signs = ", but for the loadings' signs" * ("loadings" in self.unused)
            self.notes.append(f"Given and not used{signs}: {names}. To check your own results, use `truepca audit`.")
        used = {name: given for name, given in self.problem.pieces.items() if name not in self.unused}
        lines = [
            Line(label, equation(symbol, vector(given.values[0]) if len(given.values) == 1 else array(given.values)))
            for name, label, symbol in _SHOWN
            if (given := used.get(name))
        ]
        table = used.get("data") or (
            used.get("matrix") if self.steps.get("matrix") and self.steps["matrix"].formula else None
        )
        if table is None:
            return Step("given", "Given", "", lines, [], notes=self.notes)
        labels = table.labels if "data" in used else self.names
        return Step("given", "Given", "", lines, table.values, labels, self.names, self.notes)


def _symmetric(matrix: Matrix, names: Sequence[str]) -> Matrix:
    """The upper triangle mirrored, if the lower differs from it by no more than floating point explains."""
    for j, k in combinations(range(len(matrix)), 2):
        upper, lower = float(matrix[j][k]), float(matrix[k][j])
        if abs(upper - lower) > 1e-14 * abs(upper):
            raise InputError(
                f"The matrix is not symmetric: for {names[j]} and {names[k]} it has {upper:g} and {lower:g}."
            )
    return [[matrix[min(j, k)][max(j, k)] for k in range(len(matrix))] for j in range(len(matrix))]
