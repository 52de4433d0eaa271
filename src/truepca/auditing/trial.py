"""One account of how a claim was made, as far as it has been replayed, and the rules that extend it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from truepca.auditing.bounded import Bounded
from truepca.auditing.case import Case, Subjects
from truepca.auditing.shown import Misfit, Shown
from truepca.auditing.sources.sample import Preparation, Sample
from truepca.auditing.sources.spectrum import Spectrum
from truepca.base import Floats, Ints
from truepca.claims.claim import Claim

# What a rule adds to the cost of an account. The cheapest account wins, so this is the order of precedence.
CONVENTION = 0.002
RARE_CONVENTION = 0.02
ONE_LAST_DIGIT = 0.5
FIXED = 1.0  # a mistake that is replayed from the source alone
FITTED = 1.1  # a mistake whose replay takes an order or a sign from the claim
LAST_DIGITS = 1.25
LOOSELY_FITTED = 1.28  # ... or a length, or the vectors themselves
SINGLE_ENTRY = 1.33
LAST_RESORT = 1.4
UNEXPLAINED = 2.7

_R_PROGRAMS = {"prcomp", "princomp", "psych", "FactoMineR", "ade4", "vegan"}
_PYTHON_PROGRAMS = {"scikit-learn", "prince", "statsmodels", "NumPy"}
# What fills a snippet's blanks, for correlation PCA and for covariance PCA.
_BLANKS = {
    True: {
        "scale": "TRUE",
        "X": "StandardScaler().fit_transform(X)",
        "matrix": "cor",
        "method": "corr",
        "function": "corrcoef",
    },
    False: {"scale": "FALSE", "X": "X", "matrix": "cov", "method": "cov", "function": "cov"},
}


@dataclass(frozen=True, eq=False)
class Basis:
    """The components that the loadings and scores speak of."""

    vectors: Bounded  # p × k, of unit length
    weights: Bounded  # the scores are Z·weights; these are `vectors` unless rotated
    variances: Bounded
    values: Bounded  # the whole spectrum, in the order that the eigenvalues are shown
    rotated: bool = False


@dataclass(frozen=True, eq=False)
class Match:
    """How one piece was accounted for."""

    misfit: Misfit
    trial: Trial  # as it stood then
    faulty: bool  # a mistake was made in the piece itself

    @property
    def shown(self) -> Shown:
        return self.misfit.shown

    @property
    def replayed(self) -> bool:
        """Whether the numbers before rounding are known."""
        return not self.misfit.n_far


class Trial:
    """Each stage sets some of these and leaves the rest. A trial is never changed: `but` makes the next one."""

    claim: Claim
    suspects: Mapping[str, Ints]  # rows of large pieces that must be among those compared
    stated: bool | None  # the analysis that was meant
    columns_stated: bool  # whether the user chose the columns of the data
    sample: Sample
    reading: int  # which of the claim's layouts `case` is
    case: Case
    scale: bool
    preparation: Preparation
    spectrum: Spectrum
    value_order: Ints  # the component that each shown eigenvalue belongs to
    vector_order: Ints
    basis: Basis
    passed: Bounded | None = None  # a matrix that was taken for the data
    blur: float = 0.0  # how far an unconverged solver's scores may be from Z·V, per unit of √λ

    # The piece being replayed.
    piece: str = ""
    entry: Trial  # the trial before the piece
    guess: Bounded
    measure: str = ""  # how the guess depends on the divisors
    factor: float = 1.0  # by which the divisors have multiplied it
    whole: Bounded  # the spectrum that a list is the start of
    total: Bounded
    directions: Bounded  # unit loadings, or the weights of the scores
    variances: Bounded  # that the loadings or scores may be scaled by
    lengths: Bounded | None = None  # by which each column was scaled
    signs: Floats  # per component; 0 where either will do
    misfit: Misfit

    matches: Mapping[str, Match] = {}
    moves: tuple[Move, ...] = ()
    mistakes: frozenset[tuple[Mistake, str]] = frozenset()
    rules: frozenset[Rule] = frozenset()  # of all the moves
    cost: float = 0.0
    guessed: bool = False  # whether any move was a guess
    note: str = ""  # a replay's words for what it did
    surcharge: float = 0.0  # a replay's addition to its rule's cost

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def but(self, **changes: Any) -> Trial:
        made = object.__new__(Trial)
        made.__dict__ = self.__dict__ | changes
        return made

    @property
    def shown(self) -> Shown:
        return self.case.shown[self.piece]

    @property
    def subjects(self) -> Subjects | None:
        return self.case.subjects.get(self.piece)

    def prepared_rows(self, piece: str) -> Bounded | None:
        """Z for the rows that this piece speaks of."""
        rows = self.case.subjects.get(piece)
        if rows is None:
            return None
        return rows.raw if rows.prepared else self.preparation(rows.raw, rows.ordinals[rows.sampled])

    @property
    def plain(self) -> bool:
        """Whether the piece has been replayed in truepca's own way so far."""
        return len(self.moves) == len(self.entry.moves)

    def made(self, rule: Rule) -> bool:
        return rule in self.rules


Replay = Callable[[Trial], Iterable[Trial]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    """Something an analyst may have done, with the replays that do it again."""

    code: str
    cause: str  # what was done, in a sentence
    cost: float

    def at(
        self, stage: str, *, cost: float | None = None, delay: float = 0.0, slow: bool = False, guess: bool = False
    ) -> Callable[[Replay], Replay]:
        """Register a replay that may take the place of this stage's right step.

        It is tried as late as if it cost `delay` more. A `slow` one reads the data again. A `guess` is a step
        of which the claim shows nothing.
        """

        def register(replay: Replay) -> Replay:
            WAYS[stage].append(Way(self, replay, self.cost if cost is None else cost, delay, slow, guess))
            return replay

        return register


@dataclass(frozen=True, eq=False, kw_only=True)
class Custom(Rule):
    """A convention: right, though not truepca's way."""

    cost: float = CONVENTION
    programs: tuple[str, ...] = ()
    reported: bool = True
    portable: bool = True  # whether the corrected values are given in this convention too


@dataclass(frozen=True, eq=False, kw_only=True)
class Mistake(Rule):
    title: str
    explanation: str
    fix: str
    check: str | None  # the one of the five that it fails; None for that of the piece it is made in
    step: str | None = None  # of a worked solution, where it goes astray; None for that of the first piece it spoils
    cost: float = FIXED
    r: str = ""
    python: str = ""
    alone: bool = False  # so much of it is fitted that it is believed only as the sole mistake
    per_piece: bool = False  # made in two pieces, it is two mistakes
    working: list[Callable[[Trial, Trial], Iterable[str]]] = field(default_factory=list)

    def snippets(self, scale: bool = True, program: str | None = None) -> dict[str, str]:
        """The fix in the language of the program, or in both where that is not known."""
        lines = {"R": self.r * (program not in _PYTHON_PROGRAMS), "Python": self.python * (program not in _R_PROGRAMS)}
        return {language: line.format(**_BLANKS[scale]) for language, line in lines.items() if line}

    def shows(self, working: Callable[[Trial, Trial], Iterable[str]]) -> Callable[[Trial, Trial], Iterable[str]]:
        """Register sentences that show the cause, from the mistaken account and the right one."""
        self.working.append(working)
        return working


@dataclass(frozen=True)
class Way:
    rule: Rule
    replay: Replay
    cost: float
    delay: float
    slow: bool
    guess: bool


@dataclass(frozen=True)
class Move:
    """A rule applied."""

    way: Way
    stage: str
    piece: str
    note: str

    @property
    def rule(self) -> Rule:
        return self.way.rule


WAYS: defaultdict[str, list[Way]] = defaultdict(list)
