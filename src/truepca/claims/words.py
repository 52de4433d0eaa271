"""What the labels and titles of other programs mean."""

import re
from collections.abc import Sequence
from itertools import takewhile

from truepca.claims.printed.cells import is_counting

SPECTRUM = ("eigenvalues", "sdev", "proportion", "cumulative")

# In each list the first pattern that matches decides. None is something known that no piece holds.
_QUANTITIES = [
    (None, r"difference|singular|noise"),
    ("cumulative", r"cumul|cumsum|\bcum\b|rsquare"),
    ("proportion", r"proportion|percent|% ?(of )?var|\(%\)|variance ratio|\bprop\b|^(%|ratio|explained|pve)$"),
    ("sdev", r"standard dev|\bsdev|std[ .]*dev"),
    (
        "eigenvalues",
        r"eig(en)? ?val|\bevals\b|^variances?$|ss loadings|\btotal$|explained variance|\blatent$|\$(values|eig)$",
    ),
]
_TITLES = [
    # A title may be the command that printed the table, and a command may have done arithmetic or taken a part.
    ("cumulative", r"cumsum\(.*(/ ?sum\(|ratio)|ratio ?\.cumsum"),
    ("proportion", r"sdev ?\^ ?2 ?/ ?sum\([^)]*sdev ?\^ ?2\)$"),
    ("eigenvalues", r"^[\w.$]*sdev ?\^ ?2$"),
    (None, r"[*^/[]|(abs|sqrt|sum|mean|max|min|sort)\("),
    (None, r"supplementary|contrib|cos2|categor|score coef|transformation|^(pattern|structure) matrix|communalit"),
    (None, r"\bweights|residual|reproduced|anti.image|inverse|component (score )?co(rrel|vari)|\.sup\b"),
    (
        "loadings",
        r"loadings|^rotation|\$rotation|component matrix|^variables|^species|\.components\b|^components$|eig(en)? ?vec",
    ),
    ("loadings", r"\$(c1|co|vectors|var\$(coord|cor))\b|column (correlations|coordinates)|^coeff$|\bevecs\b"),
    ("scores", r"^individuals|\bscores?\b|\$(x|li|l1|ind\$coord)\b|transform\(|row coordinates|\.factors"),
    ("matrix", r"(correlation|covariance) matrix|\b(lower)?co(r|rr|v|rrcoef)\(|^correlations$"),
]
_PROGRAMS = [
    ("FactoMineR", r"PCA\(X =|\bDim\.1\b|cumulative percentage of variance"),
    ("psych", r"principal\(r =|\bRC1\b|Proportion Var\b.*Proportion Explained"),
    ("princomp", r"\bComp\.1\b"),
    ("ade4", r"dudi\.pca|\bCS1\b"),
    ("vegan", r"\brda\(|Eigenvalue\b.*Proportion Explained"),
    ("prcomp", r"Rotation \(n x k\)|Standard deviation\b.*Proportion of Variance"),
    ("SPSS", r"Total Variance Explained|Component Matrix"),
    ("prince", r"eigenvalues_summary|column_correlations"),
    ("statsmodels", r"\bcomp_0+\b|\beigenvals\b"),
    ("scikit-learn", r"explained_variance_|\.components_"),
    ("Stata", r"Principal components/co"),
    ("SAS", r"\bPrin1\b|PRINCOMP Procedure"),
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
_CORRELATION = r"based upon correlation|Partitioning of correlations|components/correlation"
_COVARIANCE = r"based upon covariance|Partitioning of variance|components/covariance"


def quantity(label: str) -> str | None:
    """Which of SPECTRUM a row, column or title names."""
    return _first(_QUANTITIES, label)


def subject(title: str) -> str | None:
    """The piece that a printed table's title announces, be it rounded or only its first columns."""
    unrounded = re.sub(r"^(?:np\.)?round\((.*), ?\d+\)$", r"\1", title)
    return _first(_TITLES + _QUANTITIES, re.sub(r"\[, ?1:\d+\]$", "", unrounded))


def _first(patterns: Sequence[tuple[str | None, str]], label: str) -> str | None:
    text = label.lower().replace("_", " ").strip()
    return next((name for name, pattern in patterns if re.search(pattern, text)), None)


def footer_rows(labels: Sequence[str] | None) -> int:
    """How many last rows hold eigenvalues or proportions, as papers print them under the loadings."""
    return len(list(takewhile(_FOOTER.fullmatch, reversed((labels or ())[1:]))))


def is_percent(label: str) -> bool:
    return "%" in label or "percent" in label.lower()


def is_rotated(label: str) -> bool:
    return re.search(r"\b([RT]C\d|(?i:rotated|rotation sums))", label) is not None


def named_components(labels: Sequence[str] | None) -> dict[int, int]:
    """For each label such as PC2, Dim.2 or comp_1: its position, and its component counted from 0."""
    labels = labels or ()
    # Where every label holds such a name, they may say more, as in "Loading PC1".
    find = _COMPONENT.search if all(map(_COMPONENT.search, labels)) else _COMPONENT.fullmatch
    found = {j: int(match[1]) for j, label in enumerate(labels) if (match := find(label))}
    first = 0 if 0 in found.values() else 1
    return {j: number - first for j, number in found.items()}


def is_anonymous(labels: Sequence[str] | None) -> bool:
    """Whether the labels only count: none, 0, 1, 2, ..., or R's V1, V2, ..."""
    return not labels or is_counting([re.sub(r"^(V|X|x|column_)", "", label) for label in labels])


def program(text: str) -> str | None:
    """The program that these labels or this printout are typical of."""
    # Bounded gaps keep the search linear in a long printout.
    return next((name for name, sign in _PROGRAMS if re.search(sign.replace(".*", r"[\s\S]{0,600}"), text)), None)


def stated_scale(text: str) -> bool | None:
    said = {scale for scale, sign in ((True, _CORRELATION), (False, _COVARIANCE)) if re.search(sign, text)}
    return said.pop() if len(said) == 1 else None
