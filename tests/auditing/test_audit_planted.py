"""Seeded results with known conventions and mistakes, on real and synthetic tables."""

import numpy as np
import pytest
from planting import CODES, draw_case, draw_pair, synthetic_table

import truepca
from truepca.auditing.catalog import MISTAKES


def named(found):
    return [{finding.code, *finding.alternatives} for finding in found.findings]


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_conventions_and_rounding_is_accepted(seed, tmp_path):
    pieces, habits = draw_case(seed, [], tmp_path)
    found = truepca.audit(**pieces)
    assert (found.verdict, found.findings) == ("correct", ()), habits
    assert all(check.residual <= check.tolerance for check in found.checks if check.status == "passed")


@pytest.mark.parametrize("kind", ["plain", "tied", "null", "wide"])
@pytest.mark.parametrize("p", [2, 40, 200])
def test_ties_and_null_components_at_any_size(p, kind, tmp_path):
    pieces, habits = draw_case(p, [], tmp_path, synthetic_table(np.random.default_rng(p), p, kind))
    assert truepca.audit(**pieces).verdict == "correct", habits


@pytest.mark.parametrize("seed", range(30))
def test_a_right_result_is_not_accused_for_lack_of_its_data(seed, tmp_path):
    pieces, habits = draw_case(seed, [], tmp_path)
    if habits.gaps != "pairwise" and habits.own != "matrix":  # only the data can show those
        pieces["data"] = None
    assert truepca.audit(**pieces).findings == (), habits


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("code", CODES)
def test_each_mistake_is_named(code, seed, tmp_path):
    pieces, habits = draw_case(seed, [code], tmp_path)
    found = truepca.audit(**pieces)
    assert found.verdict == "wrong"
    assert [code in codes for codes in named(found)] == [True], habits
    assert found.findings[0].pieces
    assert "failed" in [check.status for check in found.checks]


@pytest.mark.parametrize("seed", range(10))
def test_two_mistakes_are_two_findings(seed, tmp_path):
    planted = draw_pair(seed)
    pieces, habits = draw_case(seed, planted, tmp_path)
    found = named(truepca.audit(**pieces))
    assert [sum(code in codes for codes in found) for code in planted] == [1, 1], habits
    assert len(found) == 2


@pytest.mark.parametrize("code", ["not-centered", "wrong-matrix", "unsorted", "sign-mismatch", "proportion-from-sd"])
def test_the_corrected_values_pass(code, tmp_path):
    pieces, _ = draw_case(5, [code], tmp_path)
    (finding,) = truepca.audit(**pieces).findings
    assert {table.piece for table in finding.corrected} == set(finding.pieces)
    for table in finding.corrected:
        lines = [",".join(["", *table.columns])]
        lines += [
            ",".join([row.removeprefix("row "), *map(str, values)])
            for row, values in zip(table.rows, table.values, strict=True)
        ]
        pieces[table.piece].write_text("\n".join(lines), encoding="utf-8")
    assert truepca.audit(**pieces).verdict == "correct"


def test_every_code_is_planted():
    assert set(MISTAKES) - set(CODES) == {"precision-lost"}  # which needs a real solver, and has its own test
