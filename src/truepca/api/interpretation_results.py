"""The results of `Fit`'s interpreting methods: those of `truepca.analysis`, made to print well."""

from dataclasses import fields
from typing import Any, Self

from truepca.analysis import (
    adequacy,
    outliers,
    overview,
    regression,
    retention,
    rotation,
    scaling,
    stability,
    supplementary,
)
from truepca.base import Floats
from truepca.present.document import Part, Printable, notices
from truepca.present.interpretation import document
from truepca.tables import ReadOptions, open_like


class Shown(Printable):
    """Comes first among a class's bases, so that its `repr` is the one used."""

    @classmethod
    def of(cls, result: Any) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def _document(self) -> list[Part]:
        return document(self)


class Overview(Shown, overview.Overview):
    def _document(self) -> list[Part]:
        return [*document(self), *notices(self.notices)]


class Retention(Shown, retention.Retention): ...


class Stability(Shown, stability.Stability): ...


class Adequacy(Shown, adequacy.Adequacy): ...


class Outliers(Shown, outliers.Outliers): ...


class Scaling(Shown, scaling.Scaling): ...


class Supplementary(Shown, supplementary.Supplementary): ...


class Rotation(Shown, rotation.Rotation): ...


class Regression(Shown, regression.Regression):
    def predict(self, new: Any, *, options: ReadOptions | None = None) -> Floats:
        """The outcome for new rows. Columns are matched by name; an incomplete row keeps its place and gets NaN."""
        return regression.predict(self, open_like(new, self.variables, named=self._model.named, options=options))
