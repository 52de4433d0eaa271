"""From the best accounts of a claim to findings: one for each root cause."""

from collections.abc import Iterator, Sequence

import numpy as np

from truepca.auditing.bounded import UNKNOWN
from truepca.auditing.case import component_names
from truepca.auditing.chain import PIECES
from truepca.auditing.outcome import Corrected, Evidence, Finding
from truepca.auditing.shown import Misfit
from truepca.auditing.trial import FITTED, SINGLE_ENTRY, UNEXPLAINED, Mistake, Move, Trial
from truepca.auditing.wording import named

_FROM_EIGENVALUES = ("sdev", "loadings", "proportion", "cumulative", "scores")
_FOLLOWERS = {
    "eigenvalues": _FROM_EIGENVALUES,
    "sdev": _FROM_EIGENVALUES,
    "loadings": ("scores",),
    "proportion": ("cumulative",),
}
_FOLLOWERS |= {"cumulative": (), "scores": (), "centered": ("scores",)}


_STEPS = {piece: piece for piece in PIECES} | {"mean": "means", "centered": "new_rows", "sdev": "eigenvalues"}
_STEPS |= {"proportion": "proportions", "cumulative": "proportions"}


def findings(accounts: Sequence[Trial], right: Trial) -> Iterator[Finding]:
    best = accounts[0]
    causes: dict[tuple[Mistake, str], list[Move]] = {}
    for move in best.moves:
        if isinstance(move.rule, Mistake):
            causes.setdefault((move.rule, move.piece * (move.rule.code == "single-entry")), []).append(move)
    spoiled = [
        p for p in best.matches if p not in right.matches or right.matches[p].misfit.n_far or best.matches[p].faulty
    ]
    owned = {move.piece for moves in causes.values() for move in moves}
    for (rule, _), moves in causes.items():
        own = {move.piece for move in moves}
        reach = set(PIECES) if "" in own else {p for piece in own for p in _FOLLOWERS.get(piece, PIECES)} - owned
        pieces = tuple(piece for piece in spoiled if piece in own | reach) or tuple(best.matches)
        yield _finding(rule, moves[0], pieces, accounts, right)


def _finding(rule: Mistake, move: Move, pieces: tuple[str, ...], accounts: Sequence[Trial], right: Trial) -> Finding:
    best = accounts[0]
    misfits = [right.matches[piece].misfit for piece in pieces if piece in right.matches]
    message = move.note or rule.cause
    if rule.code == "unexplained":
        message = f"Neither a right analysis nor any mistake that the audit can replay gives the {named(pieces)}."
    if not best.sample.independent:  # the nearest valid matrix or loadings are a yardstick, and no correction
        yardsticks = ("matrix", "loadings") if rule.code == "unexplained" else ("matrix",)
        misfits = [misfit for misfit in misfits if misfit.shown.name not in yardsticks]
    return Finding(
        code=rule.code,
        title=rule.title,
        message=message,
        fix=rule.fix,
        alternatives=_alternatives(rule, accounts),
        pieces=pieces,
        evidence=tuple(entry for misfit in misfits for entry in evidence(misfit, 3 if len(misfits) < 3 else 2)),
        working=tuple(line for working in rule.working for line in working(best, right)),
        corrected=(*map(_corrected, misfits), *_reshaped(pieces, best, right)),
        snippets=rule.snippets(right.scale, best.claim.program),
        step=_step(rule, pieces, right),
    )


def _step(rule: Mistake, pieces: Sequence[str], right: Trial) -> str:
    """The key of the first step of the worked solution that differs."""
    step = "new_scores" if pieces[0] == "scores" and _of_new_rows(right) else _STEPS[pieces[0]]
    if rule.step is not None and pieces[0] not in ("mean", "sd"):
        # A problem that starts from a matrix, or is not scaled, lacks those steps.
        there = right.sample.rows is not None and (right.scale or rule.step != "standardized")
        step = rule.step if there else "matrix"
    return "centered" if step == "standardized" and not right.scale else step


def _of_new_rows(trial: Trial) -> bool:
    rows = trial.case.subjects.get("scores")
    return rows is not None and rows.given_as is not None


def _alternatives(rule: Mistake, accounts: Sequence[Trial]) -> tuple[str, ...]:
    """The codes that take this one's place in an account that is otherwise the same."""
    rules = [{mistake for mistake, _ in account.mistakes} for account in accounts]
    rivals = [rival for other in rules if rules[0] - other == {rule} for rival in other - rules[0]]
    # A rule that fits almost anything is no rival to a replay that needed nothing from the claim.
    limit = SINGLE_ENTRY if rule.cost < FITTED else UNEXPLAINED
    return tuple(dict.fromkeys(rival.code for rival in rivals if rival.cost < limit and not rival.alone))[:2]


def evidence(misfit: Misfit, most: int) -> Iterator[Evidence]:
    shown = misfit.shown
    for index in sorted(misfit.worst(most)):
        if misfit.off[index]:
            claimed = float(shown.values[index]) if shown.given[index] else np.nan
            yield Evidence(
                shown.name, shown.place(index), claimed, float(misfit.expected.value[index]), misfit.decimals(index)
            )


def _corrected(misfit: Misfit) -> Corrected:
    shown = misfit.shown
    values = np.where(misfit.expected.slack < UNKNOWN, misfit.expected.value, np.nan)
    decimals = misfit.decimals(misfit.worst()[0])
    if values.ndim == 1:
        return Corrected(shown.name, ("",), tuple(shown.rows), values[None], decimals)
    return Corrected(shown.name, tuple(shown.rows), tuple(shown.columns), values, decimals)


def _reshaped(pieces: Sequence[str], wrong: Trial, right: Trial) -> Iterator[Corrected]:
    """Loadings of the wrong shape have no entries to correct, so give the right ones whole."""
    if "loadings" in pieces and "loadings" not in right.matches:
        vectors = right.spectrum.vectors[:, : wrong.case.k_vectors]
        yield Corrected("loadings", right.sample.variables, tuple(component_names(vectors.shape[1])), vectors, 4)
