"""What the default screen says about a fit: how many components to keep, how to read them, and what to beware of.

It may take a fifth of the time that reading and fitting took, or a moment on a small table. Costs are estimated
from the table's shape and never timed, so the same input gives the same screen on any machine.
"""

from dataclasses import dataclass

from truepca.analysis.common import remembered, sample_of
from truepca.analysis.influence import influence, unseen_influence
from truepca.analysis.reading import Reading, read, read_at_face_value
from truepca.analysis.resampling import width
from truepca.analysis.retention import Retention, kept, parallel, retention
from truepca.analysis.shape import shapes
from truepca.analysis.spectrum import is_truncated, size
from truepca.analysis.stability import MOST_GROUPS, RESAMPLES, intervals, stability
from truepca.base import InputError, Notice
from truepca.model.result import Model

MOMENT = 0.05  # seconds, as are all costs here
SHARE = 0.12
MOST_READ, MOST_READ_THOROUGHLY = 5, 50
FEWEST_RESAMPLES = 50
FEWEST_SAMPLED = 100


@dataclass(frozen=True, eq=False)
class Overview:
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
    try:
        work.count()
        k = min(work.suggested() if n_components is None else n_components, model.rank, len(model.eigenvalues))
        shown = min(k, MOST_READ_THOROUGHLY if thorough else MOST_READ)
        work.check(shown)
        work.read(shown)
        if work.readings and shown < k and not thorough:
            work.deferred.append(f"the reading of the components after PC{shown}")
    except InputError as refusal:
        work.caveats.append(str(refusal))
    return Overview(
        work.recommended, work.retention, work.readings, tuple(work.notices), tuple(work.caveats), tuple(work.deferred)
    )


class _Work:
    """The steps of an overview, each taken in the fullest form that the remaining time allows."""

    def __init__(self, model: Model, thorough: bool) -> None:
        self.model = model
        self.seconds = float("inf") if thorough else max(MOMENT, SHARE * _fitting(model))
        self.recommended: int | None = None
        self.retention: Retention | None = None
        self.readings: tuple[Reading, ...] = ()
        self.notices: list[Notice] = []
        self.caveats: list[str] = []
        self.deferred: list[str] = []

    def afford(self, seconds: float) -> bool:
        if seconds > self.seconds:
            return False
        self.seconds -= seconds
        return True

    def count(self) -> None:
        if self.afford(_all_eigenvalues(self.model)):
            self.retention = retention(self.model)
            self.recommended = self.retention.recommended
            if self.recommended is None:
                self.caveats += [notice.message for notice in self.retention.notices if notice.code != "no-elbow"]
            return
        self.recommended = parallel(self.model, self.model.eigenvalues)  # the fit's own often settle it
        if self.recommended is None:
            self.deferred.append("the number of components to keep")

    def suggested(self) -> int:
        return kept(self.model) if self.retention else 1

    def check(self, k: int) -> None:
        model = self.model
        if model.rows is None:
            return
        sample = sample_of(model) if _sampling(model) <= self.seconds else None
        if sample is None and self.seconds == float("inf"):
            sample = model.rows.sample()
        if sample is not None:
            self.notices += shapes(model, sample)
        else:
            self.deferred.append("the checks for skewness and curves")
        if self.afford(
            2 * _reading_rows(model, k) + _all_eigenvalues(model) * (self.retention is None) + _extending(model, k)
        ):
            self.notices += influence(model, k)
            return
        if sample is not None and len(sample.z) >= FEWEST_SAMPLED:
            self.notices += unseen_influence(model, k, sample)
        self.deferred.append("the search of every row for those that turn a component")

    def read(self, k: int) -> None:
        model = self.model
        if model.rows is None:
            self.readings = read_at_face_value(model, k)
            self.caveats.append("Without the rows there are no intervals, so the loadings are read at face value.")
            return
        each = _resampling(model, k)
        if self.afford(_extending(model, k) + _reading_rows(model, k) + RESAMPLES * each):
            self.readings = read(model, stability(model, k))
            return
        resamples = int(min(RESAMPLES, (self.seconds - _extending(model, k)) / each))
        sample = sample_of(model)
        if sample is None or resamples < FEWEST_RESAMPLES or len(sample.z) < min(FEWEST_SAMPLED, model.n_used or 0):
            self.deferred.append("the reading of the components")
        else:
            self.readings = read(model, intervals(model, k, [sample], len(sample.z), resamples))


def _cells(model: Model) -> float:
    return (model.n_used or 0) * len(model.variables)


def _loading(model: Model) -> float:
    """Reading a streamed table once, at the pace of the fastest format."""
    return 6e-9 * _cells(model) if model.rows and model.rows.whole is None else 0.0


def _fitting(model: Model) -> float:
    stored = getattr(model.rows.table.cells, "nnz", _cells(model)) if model.rows else 0
    return _loading(model) + stored * (1e-9 + 5e-12 * min(size(model), 1_000))


def _reading_rows(model: Model, k: int) -> float:
    return _loading(model) + _cells(model) * (8e-9 + 5e-11 * width(model, k))


def _sampling(model: Model) -> float:
    return 1e-9 * len(model.variables) * min(model.n_used or 0, 500)


def _all_eigenvalues(model: Model) -> float:
    if model.spectrum is not None:
        return 0.0
    return 4e-11 * size(model) ** 3 + 5e-8 * size(model) ** 2 + (_fitting(model) if model.matrix is None else 0)


def _extending(model: Model, k: int) -> float:
    """Finding the spare components that resampling needs."""
    m = width(model, k)
    return 0.0 if m == len(model.variables) or m <= len(model.eigenvalues) else _fitting(model) + 0.002


def _resampling(model: Model, k: int) -> float:
    """One resample."""
    p, m = len(model.variables), width(model, k)
    return 1e-5 + 1.2e-7 * m**2 * (1 if m == p else 2) + p * m * (1e-8 + 4e-11 * min(model.n_used or 0, MOST_GROUPS))
