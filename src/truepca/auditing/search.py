"""The cheapest accounts of a claim: a best-first search over the ways to take each stage of the chain."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count

from numpy.linalg import LinAlgError

from truepca.auditing.chain import Stage, stages
from truepca.auditing.trial import FIXED, UNEXPLAINED, WAYS, Mistake, Move, Trial, Way
from truepca.base import InputError

MOST_MISTAKES = 3  # with more, a replay that fits is likelier to be a coincidence
RIVALRY = 0.45  # an account within this of the best one's cost may fit equally well
DOUBT = 1.28  # an account that needs both a guess and a slip comes after those that need only the slip
SLOW = 0.5  # on large data, a replay that reads it again waits until the quick ones of its rank have failed


def search(start: Trial) -> list[Trial]:
    """The best account, then those with as many mistakes that fit as well."""
    return _Search(stages(start.claim)).run(start)


def _key(way: Way, trial: Trial) -> tuple[Mistake, str] | None:
    return (way.rule, trial.piece * way.rule.per_piece) if isinstance(way.rule, Mistake) else None


def _price(way: Way, trial: Trial) -> float:
    """A habit is paid for once, however many pieces show it."""
    if way.cost < 0.1:
        return way.cost + DOUBT * (way.guess and bool(trial.mistakes))
    key = _key(way, trial)
    if key in trial.mistakes or (trial.made(way.rule) and any(move.way is way for move in trial.moves) and key is None):
        return 1e-4
    return way.cost + DOUBT * (trial.guessed and not trial.mistakes)


def apply(way: Way, stage: Stage, trial: Trial) -> Iterator[Trial]:
    try:
        replayed = list(way.replay(trial))
    except (InputError, LinAlgError):  # what it makes is no table, or has no eigenvalues
        return
    for made in replayed:
        key = _key(way, trial)
        yield made.but(
            moves=(*trial.moves, Move(way, stage.name, stage.piece, made.note)),
            rules=trial.rules | {way.rule},
            mistakes=trial.mistakes if key is None else trial.mistakes | {key},
            cost=trial.cost + _price(way, trial) + made.surcharge,
            guessed=trial.guessed or way.guess,
            note="",
            surcharge=0.0,
        )


class _Search:
    def __init__(self, chain: list[Stage]) -> None:
        self.chain = chain
        self.waiting: list[tuple[float, int, int, Trial, Way | None]] = []
        self.tickets = count()
        self.reached: set[object] = set()
        self.large = False

    def run(self, start: Trial) -> list[Trial]:
        self.large = start.sample.p > 100 or (start.sample.rows is not None and start.sample.rows.large)
        found: list[Trial] = []
        self._wait(0.0, 0, start, None)
        while self.waiting:
            priority, _, index, trial, way = heappop(self.waiting)
            if found and priority > found[0].cost + RIVALRY / len(found[0].mistakes):
                break
            for complete in self._resume(index, trial, way):
                if not found and not complete.mistakes:
                    return [complete]
                found.append(complete)
        found.sort(key=lambda trial: trial.cost)
        return [trial for trial in found if len(trial.mistakes) == len(found[0].mistakes)]

    def _wait(self, priority: float, index: int, trial: Trial, way: Way | None) -> None:
        heappush(self.waiting, (priority, next(self.tickets), index, trial, way))

    def _resume(self, index: int, trial: Trial, way: Way | None) -> Iterator[Trial]:
        if way is None:
            yield from self._advance(index, [trial])
            return
        paid = trial.cost + _price(way, trial)
        for made in apply(way, self.chain[index], trial):
            if made.cost > paid:
                self._wait(made.cost, index + 1, made, None)
            else:
                yield from self._advance(index + 1, [made])

    def _advance(self, index: int, trials: Iterable[Trial]) -> Iterator[Trial]:
        """Take the right step at every stage from here, and leave each other way waiting at its cost."""
        for trial in trials:
            if index == len(self.chain):
                yield trial
                continue
            stage = self.chain[index]
            if stage.name == "accept" and not self._is_new(index, trial):
                continue
            if stage.piece and stage.piece not in trial.case.shown:
                yield from self._advance(stage.after_piece, [trial])
                continue
            for way in WAYS[stage.name]:
                # Verdicts only look at the misfit, and seldom apply.
                if stage.name == "verdict" and way.cost < UNEXPLAINED:
                    for made in apply(way, stage, trial):
                        if _affordable(way, trial):
                            self._wait(made.cost, index + 1, made, None)
                elif _affordable(way, trial):
                    delay = way.delay + SLOW * (way.slow and self.large)
                    self._wait(trial.cost + _price(way, trial) + delay, index, trial, way)
            yield from self._advance(index + 1, stage.step(trial))

    def _is_new(self, index: int, trial: Trial) -> bool:
        """Of the accounts of a piece with the same mistakes only the cheapest goes on, and none if it needs none."""
        entry = trial.entry
        place = (index, trial.case, entry.preparation, vars(entry).get("basis"))
        if (place, trial.mistakes) in self.reached or (place, entry.mistakes) in self.reached:
            return False
        self.reached.add((place, trial.mistakes))
        return True


def _affordable(way: Way, trial: Trial) -> bool:
    """An account that leaves several pieces unexplained is believed only if it assumes nothing else of the source."""
    key = _key(way, trial)
    if key is None or key in trial.mistakes:
        return True
    randomized = trial.claim.program == "scikit-learn"  # its solvers stop short on a mistaken matrix too
    if any(rule.alone for rule, _ in trial.mistakes) or (key[0].alone and trial.mistakes and not randomized):
        return False
    unexplained = sum(rule.cost == UNEXPLAINED for rule, _ in trial.mistakes)
    if way.cost < UNEXPLAINED:
        numbers = sum(piece.values.size for piece in trial.claim.pieces.values())  # each can show only one mistake
        return len(trial.mistakes) < min(2 if unexplained else MOST_MISTAKES, numbers)
    named = len(trial.mistakes) - unexplained
    assumed = any(not move.piece and move.way.cost >= FIXED / 50 for move in trial.moves)
    return named <= 1 and not trial.guessed and not (unexplained and assumed)
