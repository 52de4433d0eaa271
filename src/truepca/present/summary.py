"""One screen about a fitted PCA: what was analyzed, the variance, the loadings and the notices."""

import re
from collections.abc import Sequence
from functools import partial
from math import floor, log10
from typing import Any

import numpy as np

from truepca.analysis.overview import Overview
from truepca.base import Notice, count, listing
from truepca.model.result import Model
from truepca.present.document import Bar, Facts, Grid, Heading, Items, Part, matrix, notices
from truepca.present.geometry.variables import strongest
from truepca.present.number_formats import aligned, fixed, percent, significant
from truepca.present.plain_text import display_width
from truepca.present.short_names import shorten_all

MOST_COMPONENTS = 8
MOST_LOADING_COLUMNS = 6
MOST_VARIABLES = 15
STRONGEST = 12  # variables shown when there are more than the most
LONGEST_NAME = 36
MOST_LISTED_ROWS = 100_000


def document(
    model: Model,
    overview: Overview | None = None,
    *,
    more_facts: Sequence[tuple[str, str]] = (),
    reading: Sequence[Part] = (),
    more_notices: Sequence[Notice] = (),
    whole: bool = False,
    rest: str = "table('loadings')",
) -> list[Part]:
    """The screen, cut to size unless `whole`. `rest` says where to see what was cut."""
    if overview is not None:
        reading, more_notices = overview_reading(overview), overview.notices
    sentences = [*reading, *notices([*model.notices, *more_notices])]
    return [
        *_setting(model, more_facts),
        Heading("Variance"),
        variance(model, len(model.components) if whole else MOST_COMPONENTS),
        Heading("Loadings (unit eigenvectors; the largest entry of each is positive)"),
        _loadings(model, whole, rest),
        *(sentences if whole else _with_short_names(sentences, model.variables)),
    ]


def overview_reading(found: Overview) -> list[Part]:
    """Without its notices, which belong with those of the fit."""
    texts = [reading.sentence for reading in found.readings]
    if len(close := [reading.component for reading in found.readings if reading.kind == "close"]) > 1:
        texts = [reading.sentence for reading in found.readings if reading.kind != "close"]
        texts.append(f"{listing(close)} are each too close to a neighbor to tell apart, so they are not named.")
    if found.recommended is not None:
        texts.insert(0, _recommendation(found.recommended))
    texts += found.caveats
    if found.deferred:
        texts.append(f"Left for --interpret, to keep this quick: {listing(found.deferred)}.")
    return [Heading("Reading"), Items(texts)]


def _recommendation(k: int) -> str:
    if not k:
        return "Parallel analysis recommends 0 components: unrelated variables would give ones as large."
    return f"Parallel analysis recommends keeping {count(k, 'component')}."


def fields(model: Model) -> dict[str, Any]:
    """The attributes that go into JSON. The scores never do."""
    names = ["scale", "variables", "components", "n_used", "n_dropped", "rank", "total_variance", "eigenvalues"]
    names += ["proportion", "cumulative", "loadings", "scaled_loadings", "mean", "sd", "route", "residual", "notices"]
    names += ["n_effective", "imputation"]
    return {name: getattr(model, name) for name in names} | per_row(model, model.rows, rows_used="used")


def per_row(model: Model, result: object, **attributes: str) -> dict[str, Any]:
    """A result's values for each row, or null for a table so long that they would swamp the JSON."""
    listed = model.rows and (model.n_used or 0) <= MOST_LISTED_ROWS
    return {key: getattr(result, name) if listed else None for key, name in attributes.items()}


def _with_short_names(parts: list[Part], variables: Sequence[str]) -> list[Part]:
    """A sentence that lists several very long names would fill the screen."""
    lists = [part for part in parts if isinstance(part, Items)]
    said = "\n".join(text for part in lists for text in part.texts)
    long = sorted((name for name in variables if display_width(name) > LONGEST_NAME and name in said), key=len)[::-1]
    short = dict(zip(long, shorten_all(long, LONGEST_NAME), strict=True))
    if not short:
        return parts
    cut = partial(re.compile("|".join(map(re.escape, short))).sub, lambda found: short[found[0]])
    return [Items(list(map(cut, part.texts))) if isinstance(part, Items) else part for part in parts]


def _setting(model: Model, more: Sequence[tuple[str, str]]) -> list[Part]:
    kind = "Correlation" if model.scale else "Covariance"
    source = f" of {model.rows.table.name}" if model.rows else ""
    preparation = "centered and scaled to unit variance" if model.scale else "centered, in their own units"
    facts = [
        ("Rows", _rows(model)),
        (
            "Variables",
            f"{len(model.variables):,}, {preparation}"
            + (" (divisor n − 1)" if model.rows and not model.n_effective else ""),
        ),
    ]
    return [Heading(f"{kind} PCA{source}"), Facts([*facts, *more])]


def _rows(model: Model) -> str:
    if model.n_used is None:
        return "not known: the matrix was given without their number"
    dropped = f"{model.n_dropped:,} dropped as incomplete" if model.n_dropped else "none dropped"
    label = model.rows.table.schema.label_name if model.rows else None
    clauses = [f"{model.n_used:,} used, {dropped}" if model.rows or model.n_dropped else f"{model.n_used:,}"]
    if model.imputation:
        clauses.append(f"{count(model.imputation.cells, 'cell')} imputed")
    if model.n_effective:
        clauses.append(f"weighted, worth {model.n_effective:,.1f} equal rows")
    if label:
        clauses.append(f"labeled by {label}")
    return "; ".join(clauses)


def variance(model: Model, most: int) -> Grid:
    """The variance table, with a bar for each component as its scree plot."""
    total = len(model.components)
    shown = total if total <= most + 1 else most
    sizes = aligned(model.eigenvalues[:shown].tolist())
    rows: list[list[str | Bar]] = [
        [name, size, percent(share), percent(so_far), Bar(share / model.proportion[0])]
        for name, size, share, so_far in zip(model.components, sizes, model.proportion, model.cumulative, strict=False)
    ]
    note = f"Total variance {significant(model.total_variance)}"
    if shown < total:
        note += f". Not shown: PC{shown + 1} to PC{total}, with {percent(model.proportion[shown:].sum())}"
    if (left := 1 - model.cumulative[-1]) > 1e-12:
        note += f". Not kept: {percent(left)}"
    return Grid(["", "Eigenvalue", "Proportion", "Cumulative", "Scree"], rows, note + ".")


def _loadings(model: Model, whole: bool, rest: str) -> Grid:
    p, k = model.loadings.shape
    many = p > MOST_VARIABLES and not whole
    # Each further component leaves fewer places for the strongest variables of the leading ones.
    shown = model.loadings[:, : k if whole or k <= MOST_LOADING_COLUMNS else 4 if many else MOST_LOADING_COLUMNS]
    chosen = np.sort(strongest(shown, STRONGEST)) if many else np.arange(p)
    # The loadings of very many variables are all small, and need more decimals.
    decimals = max(3, 1 - floor(log10(np.abs(shown).max())))
    names = [model.variables[i] for i in chosen]
    grid = matrix(
        shown[chosen], names, model.components[: shown.shape[1]], style=partial(fixed, decimals=decimals), most=p
    )
    cuts = [f"the strongest {len(chosen)} of {p:,} variables"] * (len(chosen) < p)
    cuts += [f"{shown.shape[1]} of {k:,} components"] * (shown.shape[1] < k)
    return Grid(grid.header, grid.rows, f"Only {' and '.join(cuts)}: see {rest}." if cuts else "")
