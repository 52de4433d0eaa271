"""A regression's outcome for new rows."""

from dataclasses import dataclass
from typing import Self

from truepca.base import Floats
from truepca.present.document import Heading, Part, matrix
from truepca.present.number_formats import significant
from truepca.tables import Table


@dataclass(frozen=True)
class Predictions:
    target: str
    label_name: str | None
    labels: list[str] | None
    values: Floats  # NaN for an incomplete row

    @classmethod
    def of(cls, rows: Table, target: str, values: Floats) -> Self:
        labels = rows.labels()
        return cls(target, rows.schema.label_name, None if labels is None else list(map(str, labels)), values)

    def document(self) -> list[Part]:
        rows = self.labels or range(1, len(self.values) + 1)
        table = matrix(self.values[:, None], rows, [self.target], corner="Row", noun="row", style=significant)
        return [Heading("Predictions"), table]
