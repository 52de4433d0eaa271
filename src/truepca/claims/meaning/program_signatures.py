"""Recognize the program behind a printout, and what it says of its own scaling."""

import re

from truepca.claims.claim import Program

_GAP = r"[\s\S]{0,600}"  # a few lines; the bound keeps the search linear in a long printout
# The first pattern that matches decides.
_SIGNATURES = {
    Program.FACTOMINER: r"PCA\(X =|\bDim\.1\b|cumulative percentage of variance",
    Program.PSYCH: rf"principal\(r =|\bRC1\b|Proportion Var\b{_GAP}Proportion Explained",
    Program.PRINCOMP: r"\bComp\.1\b",
    Program.ADE4: r"dudi\.pca|\bCS1\b",
    Program.VEGAN: rf"\brda\(|Eigenvalue\b{_GAP}Proportion Explained",
    Program.PRCOMP: rf"Rotation \(n x k\)|Standard deviation\b{_GAP}Proportion of Variance",
    Program.SPSS: r"Total Variance Explained|Component Matrix",
    Program.PRINCE: r"eigenvalues_summary|column_correlations",
    Program.STATSMODELS: r"\bcomp_0+\b|\beigenvals\b",
    Program.SCIKIT_LEARN: r"explained_variance_|\.components_",
    Program.STATA: r"Principal components/co",
    Program.SAS: r"\bPrin1\b|PRINCOMP Procedure",
}
_CORRELATION = r"based upon correlation|Partitioning of correlations|components/correlation"
_COVARIANCE = r"based upon covariance|Partitioning of variance|components/covariance"


def recognize_program(text: str) -> Program | None:
    """Return the program that these labels or this printout are typical of."""
    return next((program for program, pattern in _SIGNATURES.items() if re.search(pattern, text)), None)


def stated_scale(text: str) -> bool | None:
    """Return True if a printout says correlation PCA, False if covariance PCA, and None if neither or both."""
    correlation, covariance = bool(re.search(_CORRELATION, text)), bool(re.search(_COVARIANCE, text))
    return None if correlation == covariance else correlation


def is_oblique(text: str) -> bool:
    """Return whether a printout shows correlations between its components, as only an oblique rotation has."""
    return re.search(r"With component correlations|Component Correlation Matrix", text) is not None
