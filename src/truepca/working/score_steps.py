"""These steps follow from the eigenvalues and loadings: scores, rows rebuilt from scores, and proportions."""

from collections.abc import Sequence
from itertools import accumulate

from truepca.base import UnavailableError, count
from truepca.step_keys import StepKey
from truepca.working.eigen_steps import component_labels
from truepca.working.exercise import Given
from truepca.working.notation import (
    Quotient,
    Term,
    equation,
    forms,
    indexed,
    number,
    operand,
    percent,
    products,
    summed,
)
from truepca.working.real import ZERO, Matrix, Vector, product, total, transposed
from truepca.working.solution import Calculation, Step

_MOST_WORKED = 8  # scores written out in full; the table has them all


def scores(key: StepKey, rows: Matrix, labels: Sequence[str], loadings: Matrix, letter: str) -> Step:
    """Return the step that projects prepared rows on the loadings. `letter` stands for a row in its formula."""
    values, vectors = product(rows, loadings), transposed(loadings)
    lines = [
        Calculation(f"Row {labels[i]}", equation(indexed("t", k), products(rows[i], v), *forms(values[i][k])))
        for i in range(min(len(rows), _MOST_WORKED // len(vectors)))
        for k, v in enumerate(vectors)
    ]
    title, notes = "Scores of the new rows", []
    if key is StepKey.SCORES:
        title = "Scores"
        notes.append("Reversing an eigenvector's sign reverses its scores too, and leaves their variance unchanged.")
    return Step(key, title, f"tₖ = {letter}·vₖ", lines, values, labels, component_labels(len(vectors)), notes)


def reconstruction(given: Given, loadings: Step, mean: Vector | None, sd: Vector | None) -> Step:
    """Return the step that rebuilds rows from their scores, in the variables' own units if the means are known."""
    width = len(given.values[0])
    if width > len(loadings.columns):
        raise UnavailableError(
            f"Each row has {count(width, 'score')}, but the loadings have {count(len(loadings.columns), 'component')}."
        )
    kept = [row[:width] for row in loadings.result]
    rows = product(given.values, transposed(kept))
    lines = [
        Calculation(name, equation(indexed("z", j), products(given.values[0], kept[j]), *forms(rows[0][j])))
        for j, name in enumerate(loadings.rows)
    ]
    formula = "z = Σₖ tₖvₖ"
    if mean:
        formula += ",  xⱼ = mⱼ + sⱼzⱼ" if sd else ",  xⱼ = mⱼ + zⱼ"
        offsets: list[Term] = [operand(z) for z in rows[0]]
        if sd:
            offsets = [(operand(s), "·", z) for s, z in zip(sd, offsets, strict=True)]
            rows = [[s * z for s, z in zip(sd, row, strict=True)] for row in rows]
        rows = [[m + offset for m, offset in zip(mean, row, strict=True)] for row in rows]
        for j, name in enumerate(loadings.rows):
            math = equation(indexed("x", j), (number(mean[j]), " + ", offsets[j]), *forms(rows[0][j]))
            lines.append(Calculation(name, math))
    notes = []
    if width < len(kept):
        notes.append(f"With {width} of {len(kept)} components, this is the nearest point that they can reach.")
    return Step(
        StepKey.RECONSTRUCTION, "Rows from their scores", formula, lines, rows, given.labels, loadings.rows, notes
    )


def proportions(values: Vector, variances: Vector, notes: Sequence[str] = ()) -> Step:
    """Return the step that divides each eigenvalue by the sum of `variances`: the diagonal, or all the eigenvalues."""
    whole = total(variances)
    if not whole > ZERO:
        raise UnavailableError("The total variance is 0, so there are no components to find.")
    shares = [value / whole for value in values]
    lines = [Calculation("Total variance", equation(summed(variances), *forms(whole)))]
    for k, (value, share) in enumerate(zip(values, shares, strict=True), 1):
        math = equation(Quotient(number(value), number(whole)), *forms(share), percent(share))
        lines.append(Calculation(f"PC{k}", math))
    for k, running in enumerate(accumulate(shares), 1):
        if k > 1:
            math = equation(summed(shares[:k]), *forms(running), percent(running))
            lines.append(Calculation(f"Cumulative to PC{k}", math))
    formula = Quotient("λₖ", "λ₁ + λ₂ + ⋯")
    return Step(StepKey.PROPORTIONS, "Proportions of variance", formula, lines, [shares], notes=notes)
