"""The old name of `results.document`, until its users have moved."""

from truepca.analysis.overview import Overview
from truepca.present import summary
from truepca.present.document import Heading, Items, Part


def document(result: object) -> list[Part]:
    if isinstance(result, Overview):
        return [Heading("Reading"), Items(summary.reading_sentences(result))]
    from truepca.present import results

    return results.document(result)
