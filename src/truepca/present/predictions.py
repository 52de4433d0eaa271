"""A regression's outcome for new rows."""

from dataclasses import dataclass
from typing import Self

from truepca.base import Floats
from truepca.present.document import Heading, Part, matrix
from truepca.present.number_formats import significant
from truepca.tables import Table
from truepca.tables.names import label_texts


@dataclass(frozen=True)
class Predictions:
    """Predictions are a regression's outcome for each row of a table, with the rows' labels if they have any."""

    target: str
    label_name: str | None
    labels: list[str] | None
    values: Floats  # NaN for an incomplete row

    @classmethod
    def of(cls, table: Table, target: str, values: Floats) -> Self:
        """Return these values, labeled as the table's rows are."""
        labels = table.labels()
        return cls(target, table.schema.label_name, None if labels is None else label_texts(labels), values)

    def document(self) -> list[Part]:
        """Return the first predictions under a heading."""
        rows = self.labels or range(1, len(self.values) + 1)
        grid = matrix(self.values[:, None], rows, [self.target], corner="Row", noun="row", style=significant)
        return [Heading("Predictions"), grid]
