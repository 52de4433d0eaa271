"""Some headings mark a column that holds no component: the row labels, or a statistic printed beside the loadings."""

import re

_INDEX_HEADING = re.compile(
    r"|component|comp|pc|factor|axis|dim(ension)?|ncomp|variables?|features?|items?|measures?"
    r"|id|index|obs|row(name)?s?|no|number|#|unnamed: 0|\.\.\.1",
    re.IGNORECASE,
)
_STATISTIC_HEADING = re.compile(
    r"communalit\w+|[hu]\^?[2²]|com|uniqueness(es)?|complexity|unexplained|extraction", re.IGNORECASE
)


def is_index_heading(heading: str) -> bool:
    """Return whether 1, 2, 3, ... under this heading, which may be empty, are labels and not values."""
    return _INDEX_HEADING.fullmatch(heading.rstrip(".")) is not None


def is_statistic_heading(heading: str) -> bool:
    """Return whether this heads a statistic of each variable, such as its communality."""
    words = heading.split()
    return bool(words) and _STATISTIC_HEADING.fullmatch(words[-1].strip("()")) is not None
