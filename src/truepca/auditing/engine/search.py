"""The search for the cheapest accounts of a claim. It is a uniform-cost search over the ways to take each stage."""

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from truepca.auditing.engine import precedence, stages
from truepca.auditing.engine.account import Account, AppliedRule, Fault, ReplayedPCA, fault_of
from truepca.auditing.engine.chain import chain_for, setting_of
from truepca.auditing.engine.precedence import RuleKind
from truepca.auditing.engine.replays import Noted, Replay, ReplaysByStage
from truepca.auditing.engine.state import Comparison, Solution
from truepca.auditing.layout.claim_layout import Inputs
from truepca.auditing.sources.data_reference import DataReference
from truepca.base import UnavailableError
from truepca.claims import PieceName

MOST_QUICK_VARIABLES = 100  # With more, decomposing another matrix takes longer than all the quick replays.


def search(inputs: Inputs, replays: ReplaysByStage) -> list[ReplayedPCA]:
    """Return the cheapest replay of the whole claim, and then those with as many mistakes that fit as well."""
    return _Search(inputs, replays).run()


def apply(replay: Replay, state: Any, account: Account, piece: PieceName | None) -> Iterator[tuple[Any, Account]]:
    """Yield each state that a replay leads to, with the account that has paid for it."""
    try:
        results = list(replay.function(state, account))
    except UnavailableError:
        return
    for result in results:
        noted = result if isinstance(result, Noted) else Noted(result)
        applied = AppliedRule(replay.rule, replay.rank, replay.stage, piece, replay.unseen, noted.note)
        yield noted.state, account.with_rule(applied, account.cost + price(replay, account, piece) + noted.surcharge)


def price(replay: Replay, account: Account, piece: PieceName | None) -> float:
    """Return what a replay adds to the cost of an account."""
    cost = replay.rank.cost
    if replay.rank.kind in (RuleKind.HABIT, RuleKind.ASSUMPTION):
        joins_guess_and_mistake = replay.unseen and bool(account.faults)
    elif _is_paid_for(replay, account, piece):
        return precedence.REPEAT_COST
    else:
        joins_guess_and_mistake = account.rests_on_unseen and not account.faults
    return cost + precedence.GUESS_AND_MISTAKE if joins_guess_and_mistake else cost


def _is_paid_for(replay: Replay, account: Account, piece: PieceName | None) -> bool:
    """Return whether the account already holds this mistake or allowance."""
    if (fault := fault_of(replay.rule, piece)) is not None:
        return fault in account.faults
    return any(applied.rule is replay.rule and applied.rank is replay.rank for applied in account.applied)


class _Node(NamedTuple):
    """A node is a state that waits at a link of the chain."""

    position: int
    state: Any
    account: Account
    replay: Replay | None = None  # the way in which it is to take the link, or None for every way


class _Search:
    """One search keeps a queue of nodes, and always goes on with the cheapest."""

    def __init__(self, inputs: Inputs, replays: ReplaysByStage) -> None:
        self.inputs = inputs
        source = inputs.source
        self.chain = chain_for(inputs.claim)
        # A rule may change the source, but never its kind, so the replays that it rules out can be dropped now.
        self.replays = [
            [replay for replay in replays.get(link.stage, ()) if isinstance(source, replay.needs)]
            for link in self.chain
        ]
        self.is_large = source.p > MOST_QUICK_VARIABLES or (isinstance(source, DataReference) and source.rows.is_large)
        self.n_numbers = sum(piece.values.size for piece in inputs.claim.pieces.values())
        self.queue: list[tuple[float, int, _Node]] = []
        self.arrivals = count()  # Nodes of equal cost go on in the order that they came.
        self.finished: set[tuple[Hashable, frozenset[Fault]]] = set()

    def run(self) -> list[ReplayedPCA]:
        found: list[ReplayedPCA] = []
        self._wait(0.0, _Node(0, self.inputs, Account()))
        while self.queue:
            priority, _, node = heappop(self.queue)
            if found and priority > found[0].account.cost + precedence.RIVALRY / len(found[0].account.faults):
                break
            for replayed in self._resume(node):
                if not found and not replayed.account.faults:
                    return [replayed]
                found.append(replayed)
        found.sort(key=lambda replayed: replayed.account.cost)
        return [replayed for replayed in found if len(replayed.account.faults) == len(found[0].account.faults)]

    def _wait(self, priority: float, node: _Node) -> None:
        heappush(self.queue, (priority, next(self.arrivals), node))

    def _resume(self, node: _Node) -> Iterator[ReplayedPCA]:
        if node.replay is None:
            yield from self._advance(node.position, node.state, node.account)
            return
        piece = self.chain[node.position].piece
        paid = node.account.cost + price(node.replay, node.account, piece)
        for state, account in apply(node.replay, node.state, node.account, piece):
            if account.cost > paid:  # It has a surcharge, so its turn has not come.
                self._wait(account.cost, _Node(node.position + 1, state, account))
            else:
                yield from self._advance(node.position + 1, state, account)

    def _advance(self, position: int, state: Any, account: Account) -> Iterator[ReplayedPCA]:
        """Take the right step at every link from here, and leave each replay waiting at its cost."""
        position = self._skip_absent_pieces(position, state)
        if position == len(self.chain):
            yield ReplayedPCA(state, account)
            return
        link = self.chain[position]
        if link.stage is stages.FINISH:
            if not self._is_first_to_finish(position, state, account):
                return
            account = account.with_match(state)
        for replay in self.replays[position]:
            if self._is_credible(replay, account, link.piece):
                self._queue(_Node(position, state, account), replay)
        for following in link.right_step(state, account):
            yield from self._advance(position + 1, following, account)

    def _skip_absent_pieces(self, position: int, state: Any) -> int:
        """Return the next position that is not in a piece which the layout left out for lack of its rows."""
        if position < len(self.chain) and self.chain[position].stage is stages.START:
            present = (None, *setting_of(state).pieces)
            while position < len(self.chain) and self.chain[position].piece not in present:
                position += 1
        return position

    def _queue(self, node: _Node, replay: Replay) -> None:
        piece = self.chain[node.position].piece
        if replay.stage is stages.VERDICT and replay.rank.kind is not RuleKind.UNEXPLAINED:
            # These only look at the misfit and seldom apply, so trying them now keeps the queue short.
            for state, account in apply(replay, node.state, node.account, piece):
                self._wait(account.cost, _Node(node.position + 1, state, account))
            return
        delay = replay.delay + (precedence.SLOW_DELAY if replay.slow and self.is_large else 0.0)
        priority = node.account.cost + price(replay, node.account, piece) + delay
        self._wait(priority, _Node(node.position, node.state, node.account, replay))

    def _is_first_to_finish(self, position: int, comparison: Comparison, account: Account) -> bool:
        """Record an account of a piece, and return whether it is worth going on with.

        It is not if a cheaper account gave the piece from the same state with the same mistakes, or with none in it.
        """
        shared = comparison.replay.shared
        setting = setting_of(shared)
        start = (position, setting.layout, setting.preparation, shared if isinstance(shared, Solution) else None)
        earlier_faults = account.faults_outside(comparison.replay.name)
        if (start, account.faults) in self.finished or (start, earlier_faults) in self.finished:
            return False
        self.finished.add((start, account.faults))
        return True

    def _is_credible(self, replay: Replay, account: Account, piece: PieceName | None) -> bool:
        """Return whether an account could still be believed with this replay added."""
        fault = fault_of(replay.rule, piece)
        if fault is None or fault in account.faults:
            return True
        kinds = [other.mistake.kind for other in account.faults]
        if RuleKind.INFERRED in kinds:
            return False
        # A solver that is known to stop short does so on a mistaken matrix too.
        if fault.mistake.kind is RuleKind.INFERRED and kinds and not self.inputs.approximate_solver:
            return False
        n_unexplained = kinds.count(RuleKind.UNEXPLAINED)
        if fault.mistake.kind is not RuleKind.UNEXPLAINED:
            most = precedence.MOST_BESIDE_UNEXPLAINED + 1 if n_unexplained else precedence.MOST_MISTAKES
            return len(kinds) < min(most, self.n_numbers)  # Each number can show only one mistake.
        if len(kinds) - n_unexplained > precedence.MOST_BESIDE_UNEXPLAINED or account.rests_on_unseen:
            return False
        # Several unexplained pieces are no evidence for anything that the account assumes of the source.
        return not n_unexplained or all(
            applied.rank.kind is RuleKind.HABIT for applied in account.applied if applied.piece is None
        )
