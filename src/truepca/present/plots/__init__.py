"""Figures of a fit. Importing this package does not load Matplotlib; its modules do."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from truepca.base import InputError, Notice, listing
from truepca.model.result import Model
from truepca.tables.writing import Place, atomic

KINDS = ("scree", "scores", "biplot", "circle", "loadings", "heatmap", "contributions", "outliers", "pairs")
SUFFIXES = (".png", ".svg", ".pdf")


def check_plot(kind: str, path: Place) -> None:
    """Refuse a kind of figure or of file that does not exist."""
    if kind not in KINDS:
        raise InputError(f"There is no plot called {kind!r}. The kinds are {listing(KINDS, len(KINDS))}.")
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to write to {path}. End its name with one of {listing(SUFFIXES)}.")


def write_plot(
    model: Model,
    kind: str,
    path: Place,
    *,
    color: str | None = None,
    components: Sequence[int] | None = None,
    inputs: Iterable[Place] = (),
) -> tuple[Notice, ...]:
    """Draw a figure to a file, without a display. An option that this kind does not have is passed over."""
    check_plot(kind, path)
    from truepca.present.plots.figures import export

    with atomic(path, inputs=inputs) as temporary:
        return export(model, kind, temporary, color=color, components=components)
