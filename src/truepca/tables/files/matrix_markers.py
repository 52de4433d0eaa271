"""Recognize the table in which SPSS or SAS saves a matrix, whose rows are statistics and not observations."""

from collections.abc import Sequence

from truepca import advice
from truepca.base import InputError

# In SPSS and in SAS: the column that says which statistic a row holds, and the one that names the row's variable.
MARKERS = (("ROWTYPE_", "VARNAME_"), ("ROWTYPE_", "FACTOR_"), ("_TYPE_", "_NAME_"))


def marker_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of the two columns that mark a saved matrix, or None for any other table."""
    capitals = [name.upper() for name in names]
    for statistic, variable in MARKERS:
        if statistic in capitals and variable in capitals:
            return capitals.index(statistic), capitals.index(variable)
    return None


def refuse_matrix(file_name: str, names: Sequence[str]) -> None:
    """Refuse a saved matrix where observations are expected."""
    if markers := marker_columns(names):
        remedy = advice.either(python="truepca.from_matrix", command_line="--matrix")
        raise InputError(
            f"{file_name} is a matrix file of SPSS or SAS: its column {names[markers[0]]} shows that the rows are "
            f"statistics, not observations. To analyze its correlations or covariances, give it to {remedy}."
        )
