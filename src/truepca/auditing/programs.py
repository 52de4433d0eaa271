"""What the audit knows of the program that made a claim, where a printout or a model names it."""

from enum import StrEnum

from truepca.claims import Program


class Language(StrEnum):
    """A fix is shown as a line of code in these languages."""

    R = "R"
    PYTHON = "Python"


_LANGUAGES = {
    Program.PRCOMP: Language.R,
    Program.PRINCOMP: Language.R,
    Program.PSYCH: Language.R,
    Program.FACTOMINER: Language.R,
    Program.ADE4: Language.R,
    Program.VEGAN: Language.R,
    Program.SCIKIT_LEARN: Language.PYTHON,
    Program.PRINCE: Language.PYTHON,
    Program.STATSMODELS: Language.PYTHON,
}


def languages_for(program: Program | None) -> tuple[Language, ...]:
    """Return the language that the program is called from, or every language where that is not known."""
    if program is not None and program in _LANGUAGES:
        return (_LANGUAGES[program],)
    return tuple(Language)


def has_approximate_solver(program: Program | None) -> bool:
    """Return whether the program may choose a solver that stops before it has converged."""
    return program is Program.SCIKIT_LEARN
