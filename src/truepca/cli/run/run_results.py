"""Everything that `truepca run` was asked about a fit, and its two forms: a document and JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from truepca.analysis.overview import overview
from truepca.api.fit import Fit
from truepca.api.pca import load
from truepca.base import Notice, listing
from truepca.cli.progress_bar import ProgressBar
from truepca.cli.run.run_options import RunOptions
from truepca.model.scoring import open_new_rows
from truepca.present import summary
from truepca.present.document import Part

if TYPE_CHECKING:
    from truepca.analysis.contributions import ContributionTables
    from truepca.analysis.outliers import Outliers
    from truepca.analysis.regression import Regression
    from truepca.analysis.rotation import Rotation
    from truepca.analysis.supplementary import Supplementary
    from truepca.present.paper_table import PaperTable
    from truepca.present.predictions import Predictions

# Without --tables, JSON holds each table about the variables only up to this size, which is about 2 MB of text.
MOST_UNASKED_ENTRIES = 100_000

Topic = TypeVar("Topic")


class RunResults:
    """The run's results are a fit, its overview, and the topics that were asked for.

    `topics` holds each topic under its key in JSON, in the order of the screen. Those that an output needs are also
    attributes, which are None if they were not asked for.
    """

    tables: ContributionTables | None = None
    outliers: Outliers | None = None
    rotation: Rotation | None = None
    predictions: Predictions | None = None
    prediction_notices: Sequence[Notice] = ()  # about how the rows of --predict were read

    def __init__(self, fit: Fit, options: RunOptions, progress: ProgressBar) -> None:
        self._reference = None if options.align_to is None else load(options.align_to)
        self.fit = fit = fit if self._reference is None else fit.aligned_to(self._reference)
        self.options, self.layout = options, options.layout
        self._progress = progress
        # What -k asks for is also what is read, rotated and regressed on, less any null components.
        self.n_components = None if options.n_components is None else min(len(fit.components), fit.rank)
        progress.begin("Reading the components")
        self.overview = overview(fit.model, n_components=self.n_components, thorough=options.interpret)
        self.notices = (*fit.model.notices, *self.overview.notices)
        self.topics: dict[str, object] = {}
        if options.shows_component_matrix and options.rotate is None:  # A rotation shows its own.
            self._add("component_matrix", self._component_matrix)
        self._add_topics()

    def _add_topics(self) -> None:
        fit, options, n_components = self.fit, self.options, self.n_components
        if options.retention:
            self._add("retention", fit.retention)
        if options.stability:
            self._add("stability", lambda: fit.stability(n_components))
        if options.adequacy:
            self._add("adequacy", fit.adequacy)
        if options.outliers:
            self.outliers = self._add("outliers", lambda: fit.outliers(n_components))
        if reference := self._reference:
            self._add("comparison", lambda: fit.compare(reference))
        if options.scaling:
            self._add("scaling", fit.scaling)
        if options.tables:
            self.tables = self._add_tables()
        if options.supplementary_columns or options.supplementary_rows:
            self._add("supplementary", self._supplementary)
        if method := options.rotate:
            self.rotation = self._add("rotation", lambda: self._rotation(method))
        if options.target:
            regression = self._add("regression", lambda: fit.regress(options.target, n_components))
            if options.predict:
                self.predictions = self._predict(regression)

    def _add(self, key: str, work_out: Callable[[], Topic]) -> Topic:
        """Work out a topic, keep it under its key in JSON, and return it."""
        self._progress.begin(f"Working out the {key.replace('_', ' ')}")
        self.topics[key] = topic = work_out()
        return topic

    def _add_tables(self) -> ContributionTables:
        from truepca.analysis.contributions import contribution_tables

        if mixed := self.fit.mixed:
            self.topics["mixed"] = mixed
        return self._add("tables", lambda: contribution_tables(self.fit.model))

    def _rotation(self, method: str) -> Rotation:
        rotation = self.fit.rotate(method, self.n_components, normalize=self.options.kaiser_normalization)
        return replace(rotation, _layout=self.layout)

    def _component_matrix(self) -> PaperTable:
        from truepca.present.result_tables import component_matrix

        return component_matrix(self.rotation or self.fit.model, self.layout, self.n_components)

    def _supplementary(self) -> Supplementary:
        options = self.options
        return self.fit.supplementary(
            options.supplementary_columns,
            categories=options.categories or [],
            rows=options.supplementary_rows,
            options=options.read_options,
        )

    def _predict(self, regression: Regression) -> Predictions:
        from truepca.present.predictions import Predictions

        self._progress.begin("Working out the predictions")
        rows = open_new_rows(self.fit.model, self.options.predict, self.options.read_options)
        predictions = Predictions.of(rows, regression.target, regression.predict(rows))
        self.prediction_notices = rows.notices
        return predictions

    def document(self) -> list[Part]:
        """Return the screen: the fit's summary, and then each topic."""
        parts = summary.document(
            self.fit.model, self.overview, more_facts=self._set_aside(), whole=self.options.all, rest="--all"
        )
        if self.topics:
            from truepca.present import results  # It loads every analysis, which a plain run does not need.

            for topic in self.topics.values():
                parts += results.document(topic)
        if self.predictions is not None:
            parts += self.predictions.document()
        return parts

    def _set_aside(self) -> list[tuple[str, str]]:
        """Return the screen's line about the columns that options kept out of the fit, if there are any."""
        uses = self.options.reserved
        if self.options.weights is not None:
            uses[self.options.weights] = "weights"
        if self.options.frequencies is not None:
            uses[self.options.frequencies] = "frequencies"
        if not uses:
            return []
        return [("Set aside", listing(f"{column} ({use})" for column, use in uses.items()))]

    def json(self) -> str:
        """Return the results as one JSON object, whose keys are the attribute names in Python."""
        from truepca.present.json_output import dumps, plain

        fit = self.fit
        fields = summary.fields(fit.model) | plain(self.overview) | {"notices": self.notices}
        for name in ("correlations", "contributions", "cos2"):
            fields[name] = getattr(fit, name) if fit.loadings.size <= MOST_UNASKED_ENTRIES else None
        fields |= {"communalities": fit.communalities, "uniquenesses": fit.uniquenesses}
        # In Python the tables are attributes of the fit itself, so they go at the top level.
        if self.tables is not None:
            fields |= plain(self.tables)
        fields |= {key: plain(topic) for key, topic in self.topics.items() if topic is not self.tables}
        if self.rotation is not None and self.options.shows_component_matrix:  # The screen has it within the rotation.
            fields["component_matrix"] = self._component_matrix()
        if self.outliers is not None:
            fields["outliers"] |= summary.per_row(fit.model, self.outliers, t2="t2", q="q")
        if self.predictions is not None:
            fields["predictions"] = self.predictions
        return dumps(fields)
