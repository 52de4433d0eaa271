import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyarrow import feather, parquet

import truepca
from truepca import InputError
from truepca.tables import open_table, vectors

VALUES = np.random.default_rng(0).normal(size=(40, 6)).astype(np.float16)
BESIDE = {"id": [f"d{i}" for i in range(40)], "stars": np.arange(40) % 5 + 0.5, "topic": list("ab") * 20}


def arrow(rows=VALUES, kind=pa.list_(pa.float32())):  # noqa: B008
    lists = pa.array([None if row is None else list(map(float, row)) for row in rows], pa.list_(pa.float64()))
    return pa.table({**BESIDE, "v": lists.cast(kind)})


def values(table):
    return np.concatenate([block.cells[:, :] for block in table.blocks()])


@pytest.fixture
def streaming(monkeypatch):
    monkeypatch.setattr(vectors, "SMALL", 0)
    monkeypatch.setattr(vectors, "BATCH_CELLS", 42)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.float64()), pa.list_(pa.float16(), 6)])
@pytest.mark.parametrize("null", [False, True])
def test_vectors_are_the_variables_in_every_source(kind, null, tmp_path, streaming):
    expected = VALUES.astype(float)
    expected[9] = np.nan if null else expected[9]
    table = arrow([None if np.isnan(row[0]) else row for row in expected], kind)
    parquet.write_table(table, tmp_path / "a.parquet", row_group_size=16)
    feather.write_feather(table, tmp_path / "a.arrow")
    chunked = pa.concat_tables([table[:5], table[5:]])
    for data in (table, chunked, pl.from_arrow(table), table.to_pandas(), *tmp_path.iterdir()):
        opened = open_table(data)
        assert_array_equal(values(opened), expected)
        assert opened.variables == tuple(f"v_{j}" for j in range(6)) and opened.labels() == BESIDE["id"]
        assert opened.column("topic").tolist() == BESIDE["topic"]
        assert "left out 'stars'. To analyze those instead, use exclude=[\"v\"]" in opened.notices[0].message


def test_vectors_in_memory_are_not_copied():
    table = arrow()
    assert np.shares_memory(open_table(table).cells, table["v"].chunk(0).values.to_numpy())


def test_a_table_of_tensors_survives_pickling():
    table = pa.table({"v": pa.FixedShapeTensorArray.from_numpy_ndarray(VALUES.astype(float))})
    assert_array_equal(values(pickle.loads(pickle.dumps(open_table(table)))), VALUES)


def test_a_ragged_vector_is_refused_by_its_row(tmp_path, streaming):
    table = arrow([*VALUES[:30], VALUES[30, :5], *VALUES[31:]])
    parquet.write_table(table, tmp_path / "a.parquet")
    for data in (table, table.to_pandas(), tmp_path / "a.parquet"):
        with pytest.raises(InputError, match=r"Row 31 of the column 'v' .* has 5 values, but others have 6"):
            truepca.pca(data)
    with pytest.raises(InputError, match=r"Row 2 .* has 1 value,"):
        truepca.pca(pd.DataFrame({"v": [[1, 2], [1], [3, 4]]}))


def test_the_caller_chooses_among_vectors_and_plain_columns():
    table = arrow().append_column("w", arrow(-VALUES[:, :3])["v"])
    with pytest.raises(InputError, match=r'several columns of vectors.*columns=\["v"\]'):
        open_table(table)
    assert_array_equal(values(open_table(table, columns="w")), -VALUES[:, :3])
    assert open_table(table, columns=["w", "stars"]).variables == ("w_0", "w_1", "w_2", "stars")
    assert open_table(table, columns=["v_1", "v_3"]).variables == ("v_1", "v_3")
    assert open_table(table, exclude=["v", "w"]).variables == ("stars",)
    assert_array_equal(open_table(table, exclude="w", weights="stars").weights, BESIDE["stars"])


def test_tags_and_short_lists_do_not_displace_measurements():
    frame = pd.DataFrame(VALUES.astype(float), columns=list("abcdef"))
    frame = frame.assign(box=list(VALUES[:, :4].astype(float)), tags=[list(range(7 + i % 2)) for i in range(40)])
    assert open_table(frame).variables == tuple("abcdef")


def test_new_vectors_are_scored_and_must_have_the_models_length(tmp_path, streaming):
    parquet.write_table(arrow()[:25], tmp_path / "a.parquet")
    parquet.write_table(arrow()[25:], tmp_path / "b.parquet")
    fit, of_array = truepca.pca(tmp_path / "*.parquet"), truepca.pca(VALUES.astype(np.float32))
    for model in (fit, of_array):
        for new in (tmp_path / "*.parquet", arrow(), pl.from_arrow(arrow())["v"], VALUES):
            assert_allclose(model.transform(new), of_array.scores, atol=1e-9)
    with pytest.raises(InputError, match="have 12 entries, but the model was fitted to 6"):
        fit.transform(arrow(np.hstack([VALUES, VALUES])))


LONG = np.random.default_rng(1).normal(size=(40, 18)).round(9)
SPELLINGS = {
    "json": lambda row: str(row.tolist()),
    "pgvector": lambda row: str(row.tolist()).replace(" ", ""),
    "numpy": lambda row: np.array2string(row, precision=17, max_line_width=40),
}


def spelled(spelling="json"):
    return pd.DataFrame(BESIDE | {"v": list(map(SPELLINGS[spelling], LONG))})


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_vectors_that_are_written_as_text(spelling, tmp_path):
    frame, expected = spelled(spelling), LONG.copy()
    frame.loc[0, "v"], expected[0] = None, np.nan
    frame.to_csv(tmp_path / "a.csv")
    frame.to_csv(tmp_path / "a.txt", sep=";", index=False)
    for data in (frame, pl.from_pandas(frame), *tmp_path.iterdir()):
        fit = truepca.pca(data, scale=False)
        assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(expected[1:].T))[::-1])
        assert fit.variables == tuple(f"v_{j}" for j in range(18))
        assert "left out 'stars'" in fit.notices[0].message
        assert_allclose(fit.transform(data)[1:], fit.scores)
        assert_allclose(fit.transform(arrow(LONG, pa.list_(pa.float64())))[1:], fit.scores)
        assert open_table(data, exclude=["v"]).variables == open_table(data, columns=["stars"]).variables == ("stars",)


@pytest.mark.parametrize(
    ("cell", "message"), [("[0.1 0.2 ... 0.3]", "is no list of numbers"), ("[0.1, 0.2]", "has 2 values")]
)
def test_a_written_vector_that_is_cut_short_is_refused_by_its_row(cell, message, tmp_path):
    frame = spelled()
    frame.loc[30, "v"] = cell
    frame.to_csv(tmp_path / "a.csv", index=False)
    for data in (frame, tmp_path / "a.csv"):
        with pytest.raises(InputError, match=f"Row 31 of the column 'v' of .* {message}"):
            truepca.pca(data)


@pytest.mark.parametrize("gap", ["", " ", "NA"])
def test_a_gap_among_written_vectors_is_the_same_in_a_frame_and_a_file(gap, tmp_path):
    frame = spelled()
    frame.loc[9, "v"] = gap
    frame.to_csv(tmp_path / "a.csv", index=False)
    expected = np.linalg.eigvalsh(np.cov(np.delete(LONG, 9, 0).T))[::-1]
    for data in (frame, pl.from_pandas(frame), tmp_path / "a.csv"):
        assert_allclose(truepca.pca(data, scale=False).eigenvalues, expected)


def test_a_range_chooses_some_entries():
    for data in (spelled(), pd.DataFrame({"v": list(LONG)})):
        fit = truepca.pca(data, columns=["v_2:v_5"], scale=False)
        assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(LONG[:, 2:6].T))[::-1])
        assert_allclose(fit.transform(data), fit.scores)
