"""`truepca.steps` works a PCA exactly, one step at a time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.printing import Printable
from truepca.tables import ReadOptions
from truepca.working.size_limits import refuse_large_source

if TYPE_CHECKING:
    from truepca.present.document import Part
    from truepca.working.solution import Step, Working


@dataclass(frozen=True, repr=False)
class Steps(Printable):
    """This is a worked solution. Iterate over its steps, or take one by key: `result["eigenvalues"].exact`."""

    working: Working

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.working.steps

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, key: str) -> Step:
        return self.working[key]

    def up_to(self, key: str) -> Steps:
        """Return the working as far as one step, such as "eigenvalues"."""
        return Steps(self.working.up_to(key))

    def markdown(self) -> str:
        """Return Markdown, with the mathematics in LaTeX between dollar signs."""
        from truepca.present.steps import markdown

        return markdown(self.working)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write one HTML file that needs no network."""
        from truepca.present.report import write_steps

        return write_steps(list(self._document()), path)

    def _document(self) -> Iterable[Part]:
        from truepca.present.steps import document

        return document(self.working)

    def _repr_html_(self) -> str:
        from truepca.present.steps import html

        return html(self.working)

    _repr_markdown_ = markdown


def steps(
    data: Any = None,
    *,
    scale: bool | None = None,
    mean: Any = None,
    sd: Any = None,
    matrix: Any = None,
    eigenvalues: Any = None,
    loadings: Any = None,
    scores: Any = None,
    new_data: Any = None,
    centered: Any = None,
    columns: Any = None,
    exclude: Any = None,
    options: ReadOptions | None = None,
) -> Steps:
    """Work a small PCA exactly, from whatever is given to all that follows.

    Each piece is numbers, a frame, a path or typed text such as "9 3; 3 4" or "1/√5, 2/√5". `new_data` holds raw rows,
    and `centered` rows that are already centered, and scaled if need be. Unless `scale` says otherwise, data is
    standardized and a matrix is analyzed as it is. The limit is 8 variables and 50 rows.
    """
    from truepca.claims import PieceName

    given = {
        PieceName.DATA: data,
        PieceName.MATRIX: matrix,
        PieceName.EIGENVALUES: eigenvalues,
        PieceName.LOADINGS: loadings,
        PieceName.SCORES: scores,
        PieceName.MEAN: mean,
        PieceName.SD: sd,
        PieceName.NEW_DATA: new_data,
        PieceName.CENTERED: centered,
    }
    sources = {name: source for name, source in given.items() if source is not None}
    for name, source in sources.items():
        refuse_large_source(name.phrase, source)
    # These load SymPy, which a problem that is too large need not wait for.
    from truepca.working.exercise import read_exercise
    from truepca.working.exercise_solver import solve

    return Steps(solve(read_exercise(sources, scale, columns, exclude, options)))
