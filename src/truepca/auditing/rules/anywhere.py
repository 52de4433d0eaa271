"""What is left when no other replay fits."""

import numpy as np

from truepca.auditing.chain import Trials
from truepca.auditing.conventions.divisors import UNKNOWN_N
from truepca.auditing.rules import matrix
from truepca.auditing.trial import CONVENTION, FIXED, SINGLE_ENTRY, UNEXPLAINED, Mistake, Trial
from truepca.auditing.wording import named

ONE_NUMBER = Mistake(
    code="single-entry",
    title="One number is wrong",
    cause="One number is wrong, and the rest are right.",
    explanation="A slip in copying, or a lost minus sign. A component may be flipped as a whole, but one loading or "
    "one score cannot change sign by itself.",
    fix="Correct that number.",
    check=None,
    cost=SINGLE_ENTRY,
    per_piece=True,
)


def _also_mistaken(trial: Trial) -> bool:
    return any(move.piece == trial.piece and isinstance(move.rule, Mistake) for move in trial.moves)


@ONE_NUMBER.at("verdict")
def _single_entry(trial: Trial) -> Trials:
    misfit, shown = trial.misfit, trial.shown
    copies = 2 if trial.piece == "matrix" and np.array_equal(misfit.far, misfit.far.T) and not misfit.far.trace() else 1
    if misfit.n_far != copies or any(move.rule is UNKNOWN_N and move.piece == trial.piece for move in trial.moves):
        return  # a factor that was fitted to a slip would correct it to a wrong value
    # The rest must be enough to show that the replay is the right one.
    rest = shown.size - copies
    others = sum(piece.size for piece in trial.case.shown.values()) - shown.size
    if rest < 3 * _also_mistaken(trial) or rest + others < (3 if trial.mistakes else 1):
        return
    index = tuple(map(int, np.argwhere(misfit.far)[0]))
    claimed, expected, decimals = shown.values[index], misfit.expected.value[index], misfit.decimals(index)
    kind = "has the wrong sign" if abs(claimed + expected) <= misfit.allowed[index] else "is wrong"
    written = f"{claimed:z.{decimals}f}" if shown.given[index] else "blank"
    entry = f"In the {named([trial.piece])}, {shown.place(index)}"
    note = f"{entry} {kind}: it is {written} and should be {expected:z.{decimals}f}."
    yield trial.but(note=note, surcharge=FIXED * (misfit.n_off > copies))


NO_REPLAY = Mistake(
    code="unexplained",
    title="The numbers do not follow, and no known mistake gives them",
    cause="A check fails, and none of the mistakes that the audit can replay gives these numbers.",
    explanation="The result may come from other rows or columns than those given, from transformed or weighted "
    "data, from another method such as factor analysis or an oblique rotation, or from several slips at once.",
    fix="Make sure that the rows and columns are those that were analyzed, then run the PCA again.",
    check=None,
    cost=UNEXPLAINED,
    per_piece=True,
)
NO_REPLAY.shows(matrix.eigenvector_equation)


@NO_REPLAY.at("verdict")
def _unexplained(trial: Trial) -> Trials:
    """Of the right replays, the nearest is kept, so that the corrected values are in the claim's own units."""
    misfit = trial.misfit
    if misfit.n_off and not _also_mistaken(trial):
        given = trial.shown.given
        distance = np.linalg.norm(misfit.error[given]) / (
            np.linalg.norm(misfit.expected.value[given]) + np.linalg.norm(trial.shown.values)
        )
        yield trial.but(surcharge=8 * CONVENTION * float(np.nan_to_num(distance, nan=1.0)))
