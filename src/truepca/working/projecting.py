"""What follows from the eigenvalues and loadings: scores, rows rebuilt from scores, and proportions."""

from collections.abc import Sequence
from itertools import accumulate

from truepca.base import InputError, count
from truepca.working.decomposing import components
from truepca.working.notation import Quotient, equation, forms, indexed, number, operand, percent, products, summed
from truepca.working.problem import Given
from truepca.working.real import ONE, ZERO, Matrix, Vector, product, total, transposed
from truepca.working.solution import Line, Step

_MOST_WORKED = 8  # scores written out in full; the table has them all


def scores(key: str, rows: Matrix, labels: Sequence[str], loadings: Matrix, letter: str = "z") -> Step:
    values, vectors = product(rows, loadings), transposed(loadings)
    lines = [
        Line(f"Row {labels[i]}", equation(indexed("t", k), products(rows[i], v), *forms(values[i][k])))
        for i in range(min(len(rows), _MOST_WORKED // len(vectors)))
        for k, v in enumerate(vectors)
    ]
    notes = ["Reversing an eigenvector's sign reverses its scores too, and leaves their variance unchanged."]
    title = "Scores" if key == "scores" else "Scores of the new rows"
    return Step(key, title, f"tₖ = {letter}·vₖ", lines, values, labels, components(vectors), notes[: key == "scores"])


def reconstruction(given: Given, loadings: Step, mean: Vector | None, sd: Vector | None) -> Step:
    """Rows from their scores, in the variables' own units where the means are known."""
    width = len(given.values[0])
    if width > len(loadings.columns):
        raise InputError(
            f"Each row has {count(width, 'score')}, but the loadings have {count(len(loadings.columns), 'component')}."
        )
    kept = [row[:width] for row in loadings.result]
    rows = product(given.values, transposed(kept))
    lines = [
        Line(name, equation(indexed("z", j), products(given.values[0], kept[j]), *forms(rows[0][j])))
        for j, name in enumerate(loadings.rows)
    ]
    formula = "z = Σₖ tₖvₖ"
    if mean:
        units, first = sd or [ONE] * len(mean), rows[0]
        rows = [[m + s * z for m, s, z in zip(mean, units, row, strict=True)] for row in rows]
        formula += ",  xⱼ = mⱼ + sⱼzⱼ" if sd else ",  xⱼ = mⱼ + zⱼ"
        for j, name in enumerate(loadings.rows):
            put_in = (number(mean[j]), " + ", (operand(sd[j]), "·") if sd else "", operand(first[j]))
            lines.append(Line(name, equation(indexed("x", j), put_in, *forms(rows[0][j]))))
    partial = f"With {width} of {len(kept)} components, this is the nearest point that they can reach."
    notes = [partial] if width < len(kept) else []
    return Step("reconstruction", "Rows from their scores", formula, lines, rows, given.labels, loadings.rows, notes)


def proportions(values: Vector, diagonal: Vector | None, notes: Sequence[str] = ()) -> Step:
    """Over the trace where the matrix's diagonal is known, and otherwise over the sum of the eigenvalues."""
    whole = total(diagonal or values)
    if not whole > ZERO:
        raise InputError("The total variance is 0, so there are no components to find.")
    shares = [value / whole for value in values]
    lines = [Line("Total variance", equation(summed(diagonal or values), *forms(whole)))]
    for k, (value, share) in enumerate(zip(values, shares, strict=True)):
        lines.append(
            Line(f"PC{k + 1}", equation(Quotient(number(value), number(whole)), *forms(share), percent(share)))
        )
    for k, running in enumerate(accumulate(shares)):
        if k:
            lines.append(
                Line(f"Cumulative to PC{k + 1}", equation(summed(shares[: k + 1]), *forms(running), percent(running)))
            )
    formula = Quotient("λₖ", "λ₁ + λ₂ + ⋯")
    return Step("proportions", "Proportions of variance", formula, lines, [shares], notes=notes)
