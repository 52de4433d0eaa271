"""Everything that the options ask about a fit, and its two forms: a document and JSON."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from truepca.analysis.overview import overview
from truepca.api.fit import Fit
from truepca.base import listing
from truepca.cli.console import Status
from truepca.cli.options import names
from truepca.cli.run.request import Request
from truepca.present import interpretation, summary
from truepca.present.document import Part
from truepca.tables import open_like

MOST_UNASKED_ENTRIES = 100_000  # in each of the variables' tables that JSON holds without --tables


class Results:
    def __init__(self, fit: Fit, request: Request, status: Status) -> None:
        self.fit, self.request = fit, request
        # What -k asks for is also what is read, rotated and regressed on, less any null components.
        self.k = None if request.k is None else min(len(fit.components), fit.rank)
        status.begin("Reading the components")
        self.overview = overview(fit.model, n_components=self.k, thorough=request.interpret)
        self.notices = (*fit.model.notices, *self.overview.notices)
        self.topics: dict[str, Any] = {}
        for name, (asked, work) in self._offered().items():
            if asked:
                status.begin(f"Working out the {name}")
                self.topics[name] = work()

    def _offered(self) -> dict[str, tuple[object, Callable[[], Any]]]:
        """By its key in JSON: whether a topic was asked for, and how to work it out."""
        fit, request, k = self.fit, self.request, self.k
        return {
            "retention": (request.retention, fit.retention),
            "stability": (request.stability, fit.stability),
            "adequacy": (request.adequacy, fit.adequacy),
            "outliers": (request.outliers, lambda: fit.outliers(k)),
            "scaling": (request.scaling, fit.scaling),
            "tables": (request.tables, self._tables),
            "supplementary": (
                request.supplementary or request.categories or request.supplementary_rows,
                self._supplementary,
            ),
            "rotation": (request.rotate, lambda: fit.rotate(str(request.rotate), k)),
            "regression": (request.target, lambda: fit.regress(request.target, k)),
            "predictions": (request.predict, self._predictions),
        }

    def _tables(self) -> Any:
        from truepca.analysis.contributions import quality

        return quality(self.fit.model)

    def _supplementary(self) -> Any:
        request = self.request
        categories = names(request.categories) or []
        columns = list(dict.fromkeys([*(names(request.supplementary) or []), *categories]))
        return self.fit.supplementary(
            columns, categories=categories, rows=request.supplementary_rows, options=request.read_options
        )

    def _predictions(self) -> Any:
        from truepca.present.predictions import Predictions

        model, regression = self.fit.model, self.topics["regression"]
        rows = open_like(self.request.predict, model.variables, named=model.named, options=self.request.read_options)
        return Predictions.of(rows, regression.target, regression.predict(rows))

    def topic_parts(self) -> list[Part]:
        return [
            part
            for name, result in self.topics.items()
            for part in (result.document() if name == "predictions" else interpretation.document(result))
        ]

    def document(self) -> list[Part]:
        roles = self.request.reserved | ({self.request.weights: "weights"} if self.request.weights else {})
        screen = summary.document(
            self.fit.model,
            more_facts=[("Set aside", listing(f"{name} ({role})" for name, role in roles.items()))] if roles else [],
            reading=interpretation.document(self.overview),
            more_notices=self.overview.notices,
            whole=self.request.all,
            rest="--all",
        )
        return screen + self.topic_parts()

    def json(self) -> str:
        from truepca.present.json import dumps, plain

        fit, model = self.fit, self.fit.model
        fields = summary.fields(model) | plain(self.overview) | {"notices": self.notices}
        small = fit.loadings.size <= MOST_UNASKED_ENTRIES
        fields |= {name: getattr(fit, name) if small else None for name in ("correlations", "contributions", "cos2")}
        topics = plain(self.topics)
        if "outliers" in topics:
            topics["outliers"] |= summary.per_row(model, self.topics["outliers"], t2="t2", q="q")
        # The tables are attributes of the fit itself, so they go at the top level.
        return dumps(fields | topics.pop("tables", {}) | topics)
