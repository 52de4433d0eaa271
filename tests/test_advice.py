"""Advice is spelled as its reader would type it."""

import pytest

from truepca.advice import FrontEnd, option, spelled_for


@pytest.mark.parametrize(
    ("arguments", "python", "shell"),
    [
        (("exclude",), "exclude=", "--exclude"),
        (("exclude", ["year", "id"]), 'exclude=["year", "id"]', "--exclude year,id"),
        (("columns", ["a, b", "c"]), 'columns=["a, b", "c"]', "--columns '\"a, b\",c'"),
        (("scale", False), "scale=False", "--covariance"),
        (("n_components", 3), "n_components=3", "-k 3"),
        (("prepare", ["log", "sqrt"]), 'prepare=["log", "sqrt"]', "--prepare log --prepare sqrt"),
        (("sep", ";"), 'options=ReadOptions(sep=";")', "--sep ';'"),
        (("keep_codes", True), "options=ReadOptions(keep_codes=True)", "--keep-codes"),
    ],
)
def test_both_spellings(arguments, python, shell):
    with spelled_for(FrontEnd.COMMAND_LINE):
        assert option(*arguments) == shell
    assert option(*arguments) == python
