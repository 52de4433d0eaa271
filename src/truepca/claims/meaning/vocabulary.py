"""The labels and titles that programs and papers use are matched here with what they mean."""

import re
from collections.abc import Sequence
from itertools import takewhile

from truepca.claims.claim import PieceName
from truepca.tables.numerals import counts_up

# In each list the first pattern that matches decides. None is something known that no piece holds.
_Meanings = list[tuple[PieceName | None, str]]
_QUANTITIES: _Meanings = [
    (None, r"difference|singular|noise"),
    (PieceName.CUMULATIVE, r"cumul|cumsum|\bcum\b|rsquare"),
    (PieceName.PROPORTION, r"proportion|percent|% ?(of )?var|\(%\)|variance ratio|\bprop\b|^(%|ratio|explained|pve)$"),
    (PieceName.SDEV, r"standard dev|\bsdev|std[ .]*dev"),
    (PieceName.EIGENVALUES, r"eig(en)? ?val|\bevals\b|^variances?$|ss loadings|\btotal$|explained variance"),
    (PieceName.EIGENVALUES, r"\blatent$|\$(values|eig)$"),
]
_TITLES: _Meanings = [
    # A title may be the command that printed the table, and a command may have done arithmetic or taken a part.
    (PieceName.CUMULATIVE, r"cumsum\(.*(/ ?sum\(|ratio)|ratio ?\.cumsum"),
    (PieceName.PROPORTION, r"sdev ?\^ ?2 ?/ ?sum\([^)]*sdev ?\^ ?2\)$"),
    (PieceName.EIGENVALUES, r"^[\w.$]*sdev ?\^ ?2$"),
    (None, r"[*^/[]|(abs|sqrt|sum|mean|max|min|sort)\("),
    (None, r"supplementary|contrib|cos2|categor|score coef|transformation|^(pattern|structure) matrix|communalit"),
    (None, r"\bweights|residual|reproduced|anti.image|inverse|component (score )?co(rrel|vari)|\.sup\b"),
    (PieceName.LOADINGS, r"loadings|^rotation|\$rotation|component matrix|^variables|^species|eig(en)? ?vec"),
    (PieceName.LOADINGS, r"\.components\b|^components$|column (correlations|coordinates)|^coeff$|\bevecs\b"),
    (PieceName.LOADINGS, r"\$(c1|co|vectors|var\$(coord|cor))\b"),
    (PieceName.SCORES, r"^individuals|\bscores?\b|\$(x|li|l1|ind\$coord)\b|transform\(|row coordinates|\.factors"),
    (PieceName.MATRIX, r"(correlation|covariance) matrix|\b(lower)?co(r|rr|v|rrcoef)\(|^correlations$"),
]
_COMPONENT = re.compile(
    r"\b(?:[prt]c|pca|comp(?:onent)?|principal[ _]component|dim(?:ension)?|axis|ax(?:1:)?|cs|factor|prin)"
    r"[ ._]?(\d{1,6})\b(?: ?[(:].*)?",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"eigen ?values?|ss loadings|cumulative( .*)?|(%|percent(age)?|proportion)( of)?( total)? ?var(iance|\.)?( expl.*)?"
    r"|(variance explained|explained variance),? \(?%\)?",
    re.IGNORECASE,
)


def quantity_of(label: str) -> PieceName | None:
    """Return the piece in SPECTRUM that a row, column or title names."""
    return _first_match(_QUANTITIES, label)


def subject_of(title: str) -> PieceName | None:
    """Return the piece that a printed table's title announces, be it rounded or only its first columns."""
    unrounded = re.sub(r"^(?:np\.)?round\((.*), ?\d+\)$", r"\1", title)
    return _first_match(_TITLES + _QUANTITIES, re.sub(r"\[, ?1:\d+\]$", "", unrounded))


def _first_match(meanings: _Meanings, label: str) -> PieceName | None:
    text = label.lower().replace("_", " ").strip()
    return next((name for name, pattern in meanings if re.search(pattern, text)), None)


def count_footer_rows(labels: Sequence[str] | None) -> int:
    """Return how many last rows hold eigenvalues or proportions, as papers print them under the loadings."""
    return len(list(takewhile(_FOOTER.fullmatch, reversed((labels or ())[1:]))))


def says_percent(label: str) -> bool:
    return "%" in label or "percent" in label.lower()


def says_rotated(label: str) -> bool:
    return re.search(r"\b([RT]C\d|(?i:rotated|rotation sums))", label) is not None


def named_components(labels: Sequence[str] | None) -> dict[int, int]:
    """Return the component, counted from 0, at the position of each label such as PC2, Dim.2 or comp_1."""
    labels = labels or ()
    # Where every label holds such a name, they may say more, as in "Loading PC1".
    find = _COMPONENT.search if all(map(_COMPONENT.search, labels)) else _COMPONENT.fullmatch
    found = {j: int(match[1]) for j, label in enumerate(labels) if (match := find(label))}
    first = 0 if 0 in found.values() else 1
    return {j: number - first for j, number in found.items()}


def is_anonymous(labels: Sequence[str] | None) -> bool:
    """Return whether there are no labels, or ones that only count: 0, 1, 2, ..., or R's V1, V2, ..."""
    return not labels or counts_up([re.sub(r"^(V|X|x|column_)", "", label) for label in labels])
