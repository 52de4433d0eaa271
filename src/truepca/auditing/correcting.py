"""The right values in the claim's own conventions: an account replayed once more, without its mistakes."""

from truepca.auditing.case import lay_out, without
from truepca.auditing.chain import Stage, stages
from truepca.auditing.search import apply
from truepca.auditing.trial import Custom, Mistake, Move, Trial
from truepca.base import InputError
from truepca.claims.claim import Claim


def without_mistakes(start: Trial, wrong: Trial) -> Trial:
    kept = {
        (move.stage, move.piece): move for move in wrong.moves if isinstance(move.rule, Custom) and move.rule.portable
    }
    stated = wrong.scale if start.stated is None else start.stated
    same_table = not any(move.stage == "table" and isinstance(move.rule, Mistake) for move in wrong.moves)
    sample = wrong.sample if same_table else start.sample
    trial = start.but(stated=stated if stated in sample.scales else None, sample=sample)
    for stage in stages(start.claim):
        if stage.name in ("columns", "table") and same_table:
            continue
        if stage.name == "layout":
            claim = _fitting_pieces(trial)
            cases = lay_out(claim, trial.sample, trial.suspects)
            trial = trial.but(claim=claim, case=cases[wrong.reading if wrong.reading < len(cases) else 0])
        elif stage.name != "verdict" and (not stage.piece or stage.piece in trial.case.shown):
            trial = _step(stage, trial, kept.get((stage.name, stage.piece)))
    return trial


def _step(stage: Stage, trial: Trial, move: Move | None) -> Trial:
    made = [] if move is None else list(apply(move.way, stage, trial))
    alike = [other for other in made if move is not None and other.moves[-1].note == move.note]
    return next(iter(alike or made or stage.step(trial)), trial)


def _fitting_pieces(trial: Trial) -> Claim:
    """A mistake such as an extra column leaves pieces of another shape than the right ones."""
    claim = trial.claim
    for name in trial.claim.pieces:
        others = set(claim.pieces) - {name, "new_data", "centered"}
        try:
            lay_out(without(claim, *others), trial.sample, trial.suspects)
        except InputError:
            claim = without(claim, name)
    return claim
