"""Read the claim that a fitted scikit-learn, prince or statsmodels object makes, without importing its library."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.claims.claim import Mark, PartialClaim, Piece, PieceName, Program
from truepca.claims.numbers.precision import FLOAT32_EPSILON, FLOAT64_EPSILON, Rounding
from truepca.linalg.devices import on_host


def read_model(model: Any) -> PartialClaim:
    """Return the pieces in a model's attributes, by which its library is also recognized."""
    if hasattr(model, "steps"):
        found = _read_pipeline(model)
    elif hasattr(type(model), "column_correlations") or hasattr(model, "column_coordinates_"):
        found = _read_prince(model)
    elif hasattr(model, "eigenvals") and hasattr(model, "loadings"):
        found = _read_statsmodels(model)
    else:
        found = _read_scikit_learn(model, _feature_names(model))
    return replace(found, read=[f"{piece.origin}: {piece.name}" for piece in found.pieces])


def _read_scikit_learn(model: Any, names: Sequence[str] | None) -> PartialClaim:
    if not hasattr(model, "components_") or not hasattr(model, "explained_variance_"):
        raise InputError(
            f"This {type(model).__name__} is not a fitted PCA. The model may be scikit-learn's PCA, IncrementalPCA or "
            "TruncatedSVD, a Pipeline with one of those, or the PCA of prince or statsmodels."
        )
    if names is not None and len(names) != model.components_.shape[1]:  # truepca's own estimator may choose columns.
        names = None
    loadings = _piece(PieceName.LOADINGS, model.components_.T, "components_", Mark.ORIENTED, Mark.IN_ROWS, rows=names)
    if not hasattr(model, "mean_"):
        # TruncatedSVD does not center, so its explained_variance_ is not the spectrum of what it decomposed.
        squares = _piece(PieceName.EIGENVALUES, model.singular_values_**2, "singular_values_ squared")
        unread = ["explained_variance_ and its ratio"]
        return PartialClaim([loadings, squares], unread=unread, program=Program.SCIKIT_LEARN)
    pieces = [
        loadings,
        _piece(PieceName.EIGENVALUES, model.explained_variance_, "explained_variance_"),
        _piece(PieceName.PROPORTION, model.explained_variance_ratio_, "explained_variance_ratio_"),
    ]
    if hasattr(model, "batch_size"):  # IncrementalPCA may have worked in float32, and stores float64 either way
        pieces = [piece.marked(Mark.FLOAT32) for piece in pieces]
    n = getattr(model, "n_samples_", None) or getattr(model, "n_samples_seen_", None)
    scale = getattr(model, "scale", None) or None  # truepca's own estimator can standardize
    return PartialClaim(pieces, program=Program.SCIKIT_LEARN, scale=scale, n=None if n is None else int(n))


def _read_pipeline(pipeline: Any) -> PartialClaim:
    """Return the claim of a pipeline's first PCA, after steps that at most standardize columns or fill their gaps."""
    scale, names = False, _feature_names(pipeline)
    deviations: list[Piece] = []
    for label, step in pipeline.steps:
        if hasattr(step, "components_") or hasattr(step, "n_components"):
            found = _read_scikit_learn(step, names)
            return replace(found, pieces=[*deviations, *found.pieces], scale=scale or bool(found.scale))
        if hasattr(step, "with_std"):
            scale = scale or step.with_std
            if not deviations and getattr(step, "scale_", None) is not None:
                sd = np.where(step.var_ > 0, step.scale_, 0)  # the scaler stores 1 for a constant column
                deviations.append(_piece(PieceName.SD, sd, f"{label}.scale_", columns=names))
        elif step not in (None, "passthrough") and getattr(step, "strategy", None) != "mean":
            raise InputError(
                f"The pipeline's step {label!r} ({type(step).__name__}) changes the data in a way that is not a part "
                "of PCA. Give the PCA step as the model, and as the data what the steps before it produce."
            )
    raise InputError("The pipeline has no PCA step.")


def _read_prince(model: Any) -> PartialClaim:
    if not hasattr(model, "svd_") or type(model).__name__ != "PCA":
        raise InputError(f"This {type(model).__name__} is not a fitted PCA.")
    # The model lists any supplementary columns after the active ones.
    loadings = model.column_coordinates_.iloc[: model.svd_.V.shape[1]]
    pieces = [
        _piece(PieceName.EIGENVALUES, model.eigenvalues_, "eigenvalues_"),
        _piece(PieceName.PROPORTION, model.percentage_of_variance_, "percentage_of_variance_", Mark.PERCENT),
        _piece(PieceName.LOADINGS, loadings, "column_coordinates_", Mark.ORIENTED, rows=_feature_names(model)),
    ]
    return PartialClaim(pieces, program=Program.PRINCE, scale=bool(model.rescale_with_std))


def _read_statsmodels(model: Any) -> PartialClaim:
    names = tuple(map(str, model.loadings.index)) if hasattr(model.loadings, "index") else None
    index = getattr(model.scores, "index", None)
    labels = None if index is None or index.dtype.kind == "i" else tuple(map(str, index))
    pieces = [
        _piece(PieceName.EIGENVALUES, model.eigenvals, "eigenvals"),
        _piece(PieceName.LOADINGS, model.loadings, "loadings", Mark.ORIENTED, rows=names),
        _piece(PieceName.SCORES, model.scores, "scores", Mark.ORIENTED, rows=labels),
    ]
    return PartialClaim(pieces, program=Program.STATSMODELS, scale=getattr(model, "_standardize", None))


def _feature_names(model: Any) -> tuple[str, ...] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def _piece(
    name: PieceName,
    numbers: Any,
    origin: str,
    *marks: Mark,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> Piece:
    """Return an attribute as a piece. A model's numbers are never rounded, so they are as good as their type."""
    values, epsilon = np.atleast_2d(np.asarray(on_host(numbers))), FLOAT64_EPSILON
    if values.dtype == np.float32:
        marks, epsilon = (*marks, Mark.FLOAT32), FLOAT32_EPSILON
    if name is not PieceName.SCORES:  # scores may be too many to copy, and a dropped row's are NaN
        if not np.isfinite(values).all():
            raise InputError(f"The model's {origin} hold NaN, so its fit failed. A constant column is the usual cause.")
        values = values.astype(np.float64)
    return Piece(name, values, Rounding.exact(epsilon), rows, columns, marks=frozenset(marks), origin=origin)
