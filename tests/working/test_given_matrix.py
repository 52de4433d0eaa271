import pytest

import truepca
from truepca.advice import FrontEnd, spelled_for
from truepca.base import UnavailableError

VALID = ["9 3; 3 4", "1 2; 2 4", "1 .71 .71; .71 1 .00; .71 .00 1", "1 0.333; 0.3333 1", "1 1/√2; 1/√2 1"]
INVALID = ["1 0.5; 0.51 1", "1 .8 .2; .8 1 .8; .2 .8 1", "1 2; 2 1", "-1 0; 0 1", "1e6 40; 40 1.00e-3", "9 3; 4 4"]


@pytest.mark.parametrize("matrix", VALID)
def test_a_valid_matrix_has_the_eigenvalues_of_from_matrix(matrix):
    worked = truepca.steps(matrix=matrix)["eigenvalues"].values
    assert worked[0] == pytest.approx(truepca.from_matrix(matrix).eigenvalues[0], rel=1e-3)


@pytest.mark.parametrize("matrix", INVALID)
def test_both_refuse_an_invalid_matrix(matrix):
    with pytest.raises(UnavailableError, match=r"symmetric|no data has it"):
        truepca.steps(matrix=matrix)
    with pytest.raises(truepca.InputError):
        truepca.from_matrix(matrix)


def test_triangles_that_differ_within_rounding_are_not_averaged():
    worked = truepca.steps(matrix="1 0.333; 0.3333 1")
    assert str(worked["eigenvalues"].exact[0]) == "1333/1000"
    assert "upper one is used" in worked["given"].notes[0]


def test_advice_is_spelled_for_the_caller():
    assert truepca.steps("1 2; 3 1")["given"].notes[0].endswith("use scale=False.")
    with spelled_for(FrontEnd.COMMAND_LINE):
        assert truepca.steps("1 2; 3 1")["given"].notes[0].endswith("use --covariance.")
