"""`truepca.steps`: a PCA worked exactly, one step at a time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.present.document import Part, Printable
from truepca.tables import ReadOptions
from truepca.working.limits import refuse_large

if TYPE_CHECKING:
    from truepca.working.solution import Step, Working


@dataclass(frozen=True, repr=False)
class Steps(Printable):
    """A worked solution. Iterate over its steps, or take one by key: `result["eigenvalues"].exact`."""

    working: Working

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.working.steps

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, key: str) -> Step:
        return self.working[key]

    def up_to(self, key: str) -> Steps:
        """The working as far as one step, such as "eigenvalues"."""
        return Steps(self.working.up_to(key))

    def markdown(self) -> str:
        """Markdown, with the mathematics in LaTeX between dollar signs."""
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
    given = {
        **{"data": data, "matrix": matrix, "eigenvalues": eigenvalues, "loadings": loadings, "scores": scores},
        **{"mean": mean, "sd": sd, "new_data": new_data, "centered": centered},
    }
    sources = {name: source for name, source in given.items() if source is not None}
    for name, source in sources.items():
        refuse_large(name, source)
    from truepca.working.problem import read_problem
    from truepca.working.solving import solve

    return Steps(solve(read_problem(sources, scale, columns, exclude, options)))
