"""How a rule joins the search: by functions that replay it at a stage, and that show its cause in numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from truepca.auditing.engine.account import Account, ReplayedPCA
from truepca.auditing.engine.precedence import Rank
from truepca.auditing.engine.rule import Mistake, Rule
from truepca.auditing.engine.stages import After, Before, Stage
from truepca.auditing.sources.reference import AuditSource

State = TypeVar("State")


@dataclass(frozen=True)
class Noted(Generic[State]):
    """A replay yields a noted state in place of a bare one to say what it did, or that this result is less likely."""

    state: State
    note: str = ""
    surcharge: float = 0.0  # one of those in `precedence`


Results = Iterator[State | Noted[State]]


@dataclass(frozen=True, eq=False)
class Replay:
    """A replay takes one stage in a rule's way. The decorator `replays` makes it, and explains the fields."""

    rule: Rule
    stage: Stage[Any, Any]
    function: Callable[[Any, Account], Iterable[Any]]
    rank: Rank
    needs: type[AuditSource]
    slow: bool
    unseen: bool
    delay: float


ReplaysByStage = Mapping[Stage[Any, Any], Sequence[Replay]]


def replays(
    rule: Rule,
    stage: Stage[Before, After],
    *,
    rank: Rank | None = None,
    needs: type[AuditSource] = AuditSource,
    slow: bool = False,
    unseen: bool = False,
    delay: float = 0.0,
) -> Callable[[Callable[[Before, Account], Results[After]]], Replay]:
    """Make a function into a replay, which the search may take in place of the stage's right step.

    The function is given the state before the stage and the account so far. It yields each state that the rule could
    lead to, and nothing where the rule does not apply.

    Args:
        rank: The rank of this replay, where it is not the rule's own.
        needs: The kind of source that the audit must start from for it to be tried.
        slow: Whether it reads the data again.
        unseen: Whether it assumes a step of which the claim shows nothing.
        delay: It is tried as late as if it cost this much more.
    """
    return lambda function: Replay(rule, stage, function, rank or rule.rank, needs, slow, unseen, delay)


CauseFunction = Callable[[ReplayedPCA, ReplayedPCA], Iterable[str]]


@dataclass(frozen=True, eq=False)
class Demonstration:
    """A demonstration shows the cause of some mistakes in the user's own numbers."""

    mistakes: tuple[Mistake, ...]
    sentences: CauseFunction


def demonstrates(*mistakes: Mistake) -> Callable[[CauseFunction], Demonstration]:
    """Make a function into a demonstration. It is given the mistaken PCA and the right one, and yields sentences."""
    return lambda function: Demonstration(mistakes, function)
