"""Writing a fit into an AnnData, under the names that scanpy gives to its own PCA."""

from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.model import scoring
from truepca.model.model import Model
from truepca.tables.names import as_text, unique


def write_to_anndata(model: Model, adata: Any) -> None:
    """Write the scores of the AnnData's own rows, the loadings and the variances."""
    if not hasattr(adata, "obsm"):
        raise InputError(f"to_anndata needs an AnnData to write into; got a {type(adata).__name__}.")
    table = scoring.open_new_rows(model, adata)
    scores = scoring.transform(model, table)
    # The table has the model's inputs in their order, but under the AnnData's own names.
    own_name = dict(zip(model.inputs.variables, table.variables, strict=True))
    loadings_of = {own_name[name]: row for name, row in zip(model.variables, model.loadings, strict=True)}
    # A variable that was not analyzed has loadings of 0, as in scanpy.
    unused = np.zeros(len(model.components))
    names = unique(list(map(as_text, adata.var_names)))[0]
    adata.obsm["X_pca"] = scores
    adata.varm["PCs"] = np.array([loadings_of.get(name, unused) for name in names]).reshape(len(names), len(unused))
    adata.uns["pca"] = {
        "params": {"zero_center": True, "use_highly_variable": False},
        "variance": model.eigenvalues.copy(),
        "variance_ratio": model.proportion,
    }
