import gzip
import tracemalloc

import numpy as np
import pytest
from inspecting import values
from numpy.testing import assert_array_equal
from scipy import io, sparse

import truepca
from truepca.base import InputError
from truepca.tables import ReadOptions, open_table
from truepca.tables.files import numpy_files

X = np.random.default_rng(0).normal(size=(3000, 3))


def test_a_large_npy_file_is_mapped_and_a_pickled_one_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAPPED", 0)
    np.save(tmp_path / "x.npy", X)
    table = open_table(tmp_path / "x.npy")
    assert isinstance(table.cells.base, np.memmap)
    assert_array_equal(values(table), X)
    assert np.isnan(values(open_table(tmp_path / "x.npy", options=ReadOptions(na=[X[0, 0]])))).sum() == 1
    np.save(tmp_path / "o.npy", np.array([[{}]]))
    with pytest.raises(InputError, match="pickled"):
        open_table(tmp_path / "o.npy")


def test_sparse_files_stay_sparse(tmp_path, saved):
    matrix = sparse.random_array((40, 30), density=0.1, format="csc", random_state=1)
    sparse.save_npz(tmp_path / "m.npz", matrix)
    io.mmwrite(tmp_path / "m.mtx", matrix)
    for path in (
        tmp_path / "m.npz",
        tmp_path / "m.mtx",
        saved(gzip.compress((tmp_path / "m.mtx").read_bytes()), "m.mtx.gz"),
    ):
        assert_array_equal(open_table(path).cells.toarray(), matrix.toarray())
    for ending in (b"1 1 2.5e", b"1 1 2\0\n", b"x\n"):
        with pytest.raises(InputError, match="damaged"):
            open_table(saved(b"%%MatrixMarket matrix coordinate real general\n2 2 2\n" + ending))
    np.savez(tmp_path / "bad.npz", format="csr", shape=(1, 2), data=[1.0], indices=[7], indptr=[0, 1])
    with pytest.raises(InputError, match="damaged"):
        open_table(tmp_path / "bad.npz")


def test_an_archive_of_arrays(tmp_path):
    np.savez(tmp_path / "one.npz", X=X, y=X[:, 0])
    assert_array_equal(values(open_table(tmp_path / "one.npz")), X)
    np.savez(tmp_path / "two.npz", train=X, test=X)
    with pytest.raises(InputError, match="'train' and 'test'"):
        open_table(tmp_path / "two.npz")


def test_a_mapped_file_that_is_saved_again_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAPPED", 0)
    np.save(path := tmp_path / "x.npy", X)
    fit = truepca.pca(path)
    np.save(path, X[:5])
    for use in (lambda: fit.scores, fit.outliers, fit.check):
        with pytest.raises(InputError, match=r"x\.npy has changed"):
            use()


def test_printing_a_long_table_holds_nothing_for_each_row():
    rows = np.random.default_rng(0).integers(-99, 99, (8_000_000, 2), dtype=np.int8)
    fit = truepca.pca(rows)
    tracemalloc.start()
    positions = fit.model.rows.sample().positions
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(rows)
    assert abs(positions.mean() / len(rows) - 0.5) < 0.01
