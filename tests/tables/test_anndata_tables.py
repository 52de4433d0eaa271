import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import truepca
from truepca import InputError
from truepca.tables import anndata_tables, is_sparse, open_table

anndata = pytest.importorskip("anndata")

COUNTS = np.random.default_rng(0).poisson(1, (60, 8)).astype(np.float32)
GENES, CELLS = [f"g{j}" for j in range(8)], [f"c{i}" for i in range(60)]
STORAGES = [np.asarray, sparse.csr_matrix, sparse.csc_matrix]


def annotated(store=np.asarray):
    obs = pd.DataFrame({"cluster": pd.Categorical([0, 1, 2] * 20), "depth": COUNTS.sum(axis=1) + 1}, CELLS)
    return anndata.AnnData(store(COUNTS), obs, pd.DataFrame(index=GENES), layers={"roots": store(np.sqrt(COUNTS))})


def eigenvalues(values):
    return np.linalg.eigvalsh(np.cov(values, rowvar=False))[::-1]


@pytest.mark.parametrize("store", STORAGES)
def test_an_object_and_its_file_give_names_metadata_and_layers(store, tmp_path):
    adata = annotated(store)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    for data in (adata, adata[:, :], tmp_path / "cells.h5ad", anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")):
        table = open_table(data, weights="depth")
        assert (list(table.variables), list(table.labels()), table.sparse) == (GENES, CELLS, store is not np.asarray)
        assert table.column("cluster")[:2].tolist() == ["0", "1"]
        assert_array_equal(table.weights, adata.obs.depth)
        assert_allclose(truepca.pca(data, scale=False).eigenvalues, eigenvalues(COUNTS))
        assert_allclose(truepca.pca(data, scale=False, layer="roots").eigenvalues, eigenvalues(np.sqrt(COUNTS)))


@pytest.mark.parametrize("store", STORAGES[:2])
def test_a_file_larger_than_memory_streams(store, tmp_path, monkeypatch):
    annotated(store).write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.setattr(anndata_tables, "memory_limit", lambda: 100)
    monkeypatch.setattr(anndata_tables, "BLOCK_ENTRIES", 100)
    blocks = list(open_table(tmp_path / "cells.h5ad").blocks(labels=True))
    assert len(blocks) > 2 and is_sparse(blocks[0].cells) == (store is not np.asarray)
    assert [label for block in blocks for label in block.labels] == CELLS
    fit = truepca.pca(tmp_path / "cells.h5ad", scale=False, prepare="sqrt", exclude="g0")
    assert_allclose(fit.eigenvalues, eigenvalues(np.sqrt(COUNTS[:, 1:].astype(float))))


def test_a_fit_is_written_as_scanpy_writes_it(tmp_path):
    adata = annotated(sparse.csr_matrix)
    fit = truepca.pca(adata, scale=False, layer="roots", prepare="top:5", n_components=3)
    other = truepca.load(fit.save(tmp_path / "model.json")).to_anndata(adata[::-1, ::-1].copy())
    roots = np.sqrt(COUNTS)[::-1, ::-1].astype(float)
    assert_allclose(other.obsm["X_pca"], (roots - roots.mean(axis=0)) @ other.varm["PCs"], atol=1e-12)
    assert np.count_nonzero(other.varm["PCs"].any(axis=1)) == 5
    assert_allclose(other.uns["pca"]["variance"], other.obsm["X_pca"].var(axis=0, ddof=1))
    other.write_h5ad(tmp_path / "with_pca.h5ad")


def test_refusals_name_the_layers_and_the_file(tmp_path):
    with pytest.raises(InputError, match="It has 'X' and 'roots'"):
        truepca.pca(annotated(), layer="counts")
    with pytest.raises(InputError, match="Only an AnnData has layers"):
        truepca.pca(COUNTS, layer="counts")
    (tmp_path / "cut.h5ad").write_bytes(b"\x89HDF\r\n\x1a\n")
    with pytest.raises(InputError, match=r"cut\.h5ad cannot be read as an AnnData file"):
        truepca.pca(tmp_path / "cut.h5ad")
