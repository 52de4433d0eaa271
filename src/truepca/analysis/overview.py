"""What the default screen says about a fit: how many components to keep, how to read them, and what to beware of.

It may take a fifth of the time that reading and fitting took, or a moment on a small table.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from truepca.analysis import time_budget
from truepca.analysis.common import remembered
from truepca.analysis.component_readings import Reading, read, read_at_face_value
from truepca.analysis.full_spectrum import is_truncated
from truepca.analysis.influence import influence, sampled_influence
from truepca.analysis.retention import Retention, components_to_keep, parallel_analysis, retention
from truepca.analysis.shapes import shapes
from truepca.analysis.stability import RESAMPLES, intervals, stability
from truepca.analysis.used_rows import row_sample
from truepca.base import InputError, Notice
from truepca.model.result import Model
from truepca.printing import Printable

MOST_READ, MOST_READ_THOROUGHLY = 5, 50
FEWEST_RESAMPLES, MOST_RESAMPLES = 50, 100  # when the rows are only sampled


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Printable):
    recommended: int | None  # by parallel analysis
    retention: Retention | None
    readings: tuple[Reading, ...]
    notices: tuple[Notice, ...]  # beyond those of the fit itself
    caveats: tuple[str, ...]  # sentences on what could not be done at any cost
    deferred: tuple[str, ...]  # what `thorough` would add


def overview(model: Model, *, n_components: int | None = None, thorough: bool = False) -> Overview:
    """Reads `n_components` if given, or else all of a truncated fit, or else those recommended. Never refuses."""
    return _overview(model, n_components or (len(model.eigenvalues) if is_truncated(model) else None), thorough)


@remembered
def _overview(model: Model, n_components: int | None, thorough: bool) -> Overview:
    work = _Work(model, thorough)
    work.attempt(work.count)
    k = n_components or (components_to_keep(model) if work.retention else 1)
    k = min(k, model.rank, len(model.eigenvalues))
    shown = min(k, MOST_READ_THOROUGHLY if thorough else MOST_READ)
    work.attempt(work.read, shown)
    if work.readings and shown < k and not thorough:
        work.deferred.append(f"the reading of the components after PC{shown}")
    work.attempt(work.check, shown)
    return Overview(
        work.recommended, work.retention, work.readings, tuple(work.notices), tuple(work.caveats), tuple(work.deferred)
    )


class _Work:
    """The steps of an overview, each taken in the fullest form that the remaining time allows."""

    def __init__(self, model: Model, thorough: bool) -> None:
        self.model, self.thorough = model, thorough
        self.seconds = time_budget.allowance(model)
        self.recommended: int | None = None
        self.retention: Retention | None = None
        self.readings: tuple[Reading, ...] = ()
        self.notices: list[Notice] = []
        self.caveats: list[str] = []
        self.deferred: list[str] = []

    def attempt(self, step: Callable[..., None], *arguments: int) -> None:
        """A step that must refuse becomes a caveat, and the others go on."""
        try:
            step(*arguments)
        except InputError as refusal:
            if str(refusal) not in self.caveats:
                self.caveats.append(str(refusal))

    def afford(self, seconds: float) -> bool:
        if seconds > self.seconds:
            return self.thorough
        self.seconds -= seconds
        return True

    def count(self) -> None:
        self.recommended = parallel_analysis(
            self.model, self.model.eigenvalues
        )  # the fit's own eigenvalues often settle it
        cost = time_budget.all_eigenvalues(self.model)
        if (self.thorough or not cost or self.recommended is None) and self.afford(cost):
            self.retention = retention(self.model)
            self.recommended = self.retention.recommended
            if self.recommended is None:
                self.caveats += [notice.message for notice in self.retention.notices if notice.code != "no-elbow"]
        elif self.recommended is None:
            self.deferred.append("the number of components to keep")

    def read(self, k: int) -> None:
        model = self.model
        if model.rows is None:
            self.readings = read_at_face_value(model, k)
            self.caveats.append("Without the rows there are no intervals, so the loadings are read at face value.")
            return
        spare, each = time_budget.spare_components(model, k), time_budget.one_resample(model, k)
        if self.afford(spare + time_budget.one_pass(model, k) + RESAMPLES * each):
            self.readings = read(model, stability(model, k))
            return
        sample, resamples = row_sample(model), int(np.clip((self.seconds - spare) / each, 0, MOST_RESAMPLES))
        if sample is None or resamples < FEWEST_RESAMPLES:
            self.deferred.append("the reading of the components")
        else:
            self.seconds -= spare + resamples * each
            self.readings = read(model, intervals(model, k, sample, resamples))

    def check(self, k: int) -> None:
        model = self.model
        if model.rows is None:
            return
        sample = row_sample(model) or (model.rows.sample() if self.thorough else None)
        cost = time_budget.one_pass(model, k) + time_budget.spare_components(model, k)
        cost += 0 if self.retention else time_budget.all_eigenvalues(model)
        if cost < time_budget.MOMENT / 10 or self.afford(cost):
            self.notices += influence(model, k)
        else:
            self.notices += [] if sample is None else sampled_influence(model, k, sample)
            self.deferred.append("the search for rows that turn a component")
        if sample is None:
            self.deferred.append("the checks for skewness and curves")
        else:
            self.notices += shapes(model, sample)
