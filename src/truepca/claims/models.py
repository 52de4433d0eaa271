"""The claim that a fitted scikit-learn, prince or statsmodels object makes, read from its attributes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.claims.claim import Claim, Piece
from truepca.claims.printed.precision import DOUBLE, SINGLE, Rounding


def read_model(model: Any) -> Claim:
    """A claim whose pieces are all in `repeats`."""
    if hasattr(model, "steps"):
        claim = _pipeline(model)
    elif hasattr(type(model), "column_correlations") or hasattr(model, "column_coordinates_"):
        claim = _prince(model)
    elif hasattr(model, "eigenvals") and hasattr(model, "loadings"):
        claim = _statsmodels(model)
    else:
        claim = _scikit_learn(model, _names(model))
    return replace(claim, read=tuple(f"{piece.origin}: {piece.name}" for piece in claim.repeats))


def _scikit_learn(model: Any, names: Sequence[str] | None) -> Claim:
    kind = type(model).__name__
    if not hasattr(model, "components_") or not hasattr(model, "explained_variance_"):
        raise InputError(
            f"This {kind} is not a fitted PCA. The model may be scikit-learn's PCA, IncrementalPCA or TruncatedSVD, "
            "a Pipeline with one of those, or the PCA of prince or statsmodels."
        )
    pieces = [_piece("loadings", model.components_.T, "components_", "oriented", "in-rows", rows=names)]
    if not hasattr(model, "mean_"):
        # TruncatedSVD does not center, so its explained_variance_ is not the spectrum of what it decomposed.
        pieces.append(_piece("eigenvalues", model.singular_values_**2, "singular_values_ squared"))
        return Claim(repeats=tuple(pieces), program="scikit-learn", unread=("explained_variance_ and its ratio",))
    pieces += [
        _piece("eigenvalues", model.explained_variance_, "explained_variance_"),
        _piece("proportion", model.explained_variance_ratio_, "explained_variance_ratio_"),
    ]
    if hasattr(model, "batch_size"):  # IncrementalPCA may have worked in float32, and stores float64 either way
        pieces = [replace(piece, marks=piece.marks | {"single"}) for piece in pieces]
    n = getattr(model, "n_samples_", None) or getattr(model, "n_samples_seen_", None)
    scale = getattr(model, "scale", None) or None  # truepca's own estimator can standardize
    return Claim(repeats=tuple(pieces), program="scikit-learn", scale=scale, n=None if n is None else int(n))


def _pipeline(pipeline: Any) -> Claim:
    """The first PCA of a pipeline, after steps that at most standardize the columns or fill their gaps."""
    scale, names = False, _names(pipeline)
    pieces: list[Piece] = []
    for label, step in pipeline.steps:
        if hasattr(step, "components_") or hasattr(step, "n_components"):
            claim = _scikit_learn(step, names)
            return replace(claim, repeats=(*pieces, *claim.repeats), scale=scale or bool(claim.scale))
        if hasattr(step, "with_std"):
            scale = scale or step.with_std
            if not pieces and getattr(step, "scale_", None) is not None:
                pieces.append(_piece("sd", step.scale_ * (step.var_ > 0), f"{label}.scale_", columns=names))
        elif step not in (None, "passthrough") and getattr(step, "strategy", None) != "mean":
            raise InputError(
                f"The pipeline's step {label!r} ({type(step).__name__}) changes the data in a way that is not a part "
                "of PCA. Give the PCA step as the model, and as the data what the steps before it produce."
            )
    raise InputError("The pipeline has no PCA step.")


def _prince(model: Any) -> Claim:
    if not hasattr(model, "svd_") or type(model).__name__ != "PCA":
        raise InputError(f"This {type(model).__name__} is not a fitted PCA.")
    # The active variables only: the model lists any supplementary columns after them.
    names = _names(model)
    loadings = model.column_coordinates_.iloc[: model.svd_.V.shape[1]]
    pieces = (
        _piece("eigenvalues", model.eigenvalues_, "eigenvalues_"),
        _piece("proportion", model.percentage_of_variance_, "percentage_of_variance_", "percent"),
        _piece("loadings", loadings, "column_coordinates_", "oriented", rows=names),
    )
    return Claim(repeats=pieces, program="prince", scale=bool(model.rescale_with_std))


def _statsmodels(model: Any) -> Claim:
    names = tuple(map(str, model.loadings.index)) if hasattr(model.loadings, "index") else None
    rows = getattr(model.scores, "index", None)
    labels = None if rows is None or rows.dtype.kind == "i" else tuple(map(str, rows))
    pieces = (
        _piece("eigenvalues", model.eigenvals, "eigenvals"),
        _piece("loadings", model.loadings, "loadings", "oriented", rows=names),
        _piece("scores", model.scores, "scores", "oriented", rows=labels),
    )
    return Claim(repeats=pieces, program="statsmodels", scale=getattr(model, "_standardize", None))


def _names(model: Any) -> tuple[str, ...] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def _piece(
    name: str,
    numbers: Any,
    origin: str,
    *marks: str,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> Piece:
    """A model's numbers are never rounded, so they are as good as their type."""
    values = np.atleast_2d(np.asarray(numbers))
    if name != "scores" and not np.isfinite(values).all():
        raise InputError(f"The model's {origin} hold NaN, so its fit failed. A constant column is the usual cause.")
    single = values.dtype == np.float32
    exact = np.full((1, 1), np.inf)
    precision = Rounding(exact, exact, SINGLE if single else DOUBLE)
    flags = frozenset([*marks, "single"] if single else marks)
    return Piece(
        name, values if name == "scores" else values.astype(np.float64), precision, rows, columns, None, flags, origin
    )
