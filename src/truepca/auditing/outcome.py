"""What an audit finds, as data. Every presentation renders these same objects."""

from dataclasses import dataclass, field
from typing import Literal

from truepca.base import Floats, Notice

Verdict = Literal["correct", "wrong", "unchecked"]


@dataclass(frozen=True)
class Check:
    """One of the five checks. The residual and tolerance are those of its worst entry."""

    name: str  # centering, scaling, eigenvectors, scores or proportions
    title: str
    status: Literal["passed", "failed", "unchecked"]
    detail: str  # what was compared, or why nothing could be
    residual: float | None = None
    tolerance: float | None = None


@dataclass(frozen=True)
class Evidence:
    """One of the user's numbers beside the right one."""

    piece: str
    place: str  # such as "Murder, PC2"
    claimed: float
    expected: float
    decimals: int  # enough to show both


@dataclass(frozen=True, eq=False)
class Corrected:
    """The right values of a spoiled piece, in the user's own signs and conventions."""

    piece: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats  # rows × columns
    decimals: int


@dataclass(frozen=True)
class Finding:
    """One root cause, however many pieces it spoils."""

    code: str
    title: str
    message: str
    fix: str
    alternatives: tuple[str, ...] = ()  # at most two other codes that fit equally well
    pieces: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    working: tuple[str, ...] = ()  # sentences that show the cause in the user's numbers
    corrected: tuple[Corrected, ...] = ()
    snippets: dict[str, str] = field(default_factory=dict)  # the fix as a line of code, by language
    step: str | None = None  # in a small problem, the first step of the worked solution that differs


@dataclass(frozen=True)
class Convention:
    """A legitimate way in which the result differs from truepca's."""

    code: str
    message: str
    programs: tuple[str, ...] = ()  # those it is typical of


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    summary: str  # the verdict as a sentence
    analysis: Literal["correlation", "covariance"] | None  # the one checked against, where that is known
    findings: tuple[Finding, ...]
    conventions: tuple[Convention, ...]
    checks: tuple[Check, ...]  # always all five
    notices: tuple[Notice, ...]
    source: str  # what was taken as true
    checked: tuple[str, ...]  # names of pieces
    unchecked: dict[str, str]  # each piece that was given and could not be checked, with the reason
    read: tuple[str, ...] = ()  # the tables of a printout or model that were read
    unread: tuple[str, ...] = ()
