"""What an audit finds, as data. Every presentation renders these same objects."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeVar

from truepca.base import Floats, Notice
from truepca.printing import Printable

Verdict = Literal["correct", "wrong", "unchecked"]
CheckStatus = Literal["passed", "failed", "unchecked"]


class CheckName(StrEnum):
    """These are the five checks, in the order that they are shown."""

    CENTERING = "centering"
    SCALING = "scaling"
    EIGENVECTORS = "eigenvectors"
    SCORES = "scores"
    PROPORTIONS = "proportions"


_TITLES = {
    CheckName.CENTERING: "Centering",
    CheckName.SCALING: "Scaling and choice of matrix",
    CheckName.EIGENVECTORS: "Eigenvector equation",
    CheckName.SCORES: "Scores and reconstruction",
    CheckName.PROPORTIONS: "Proportions",
}


@dataclass(frozen=True)
class Check:
    """A check is one of the five things that every audit reports on, with the residual of its worst entry."""

    name: str  # the value of a CheckName
    title: str
    status: CheckStatus
    detail: str  # what was compared, or why nothing could be
    residual: float | None = None
    tolerance: float | None = None

    @classmethod
    def of(
        cls,
        name: CheckName,
        status: CheckStatus,
        detail: str,
        residual: float | None = None,
        tolerance: float | None = None,
    ) -> Check:
        """Return the check of this name, with its title."""
        return cls(name.value, _TITLES[name], status, detail, residual, tolerance)


@dataclass(frozen=True)
class Evidence:
    """Evidence is one of the user's numbers beside the right one."""

    piece: str
    place: str  # such as "Murder, PC2"
    claimed: float
    expected: float
    decimals: int  # enough to show both


@dataclass(frozen=True, eq=False)
class Corrected:
    """A corrected piece holds the right values of a spoiled one, in the user's own signs and conventions."""

    piece: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats  # rows × columns
    decimals: int


@dataclass(frozen=True)
class Finding:
    """A finding is one root cause, however many pieces it spoils."""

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
    """A convention is a legitimate way in which the result differs from truepca's."""

    code: str
    message: str
    programs: tuple[str, ...] = ()  # those that it is typical of


@dataclass(frozen=True, repr=False)
class Outcome(Printable):
    """An outcome holds all that an audit has found."""

    verdict: Verdict
    summary: str  # the verdict as a sentence
    analysis: str | None  # "correlation" or "covariance", where it is known. A fit's own check may name another.
    findings: tuple[Finding, ...]
    conventions: tuple[Convention, ...]
    checks: tuple[Check, ...]  # always all five
    notices: tuple[Notice, ...]
    source: str  # what was taken as true
    checked: tuple[str, ...]  # the names of pieces
    unchecked: dict[str, str]  # each piece that was given and could not be checked, with the reason
    read: tuple[str, ...] = ()  # the tables of a printout or model that were read
    unread: tuple[str, ...] = ()


# The public result is a subclass with methods that need higher layers, so an audit is told which class to return.
Result = TypeVar("Result", bound=Outcome)
