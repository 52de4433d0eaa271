"""`truepca transform` scores new rows with a saved model, a block at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import click
import numpy as np

from truepca.api.storage import load_model
from truepca.base import InputError, count
from truepca.cli.console import tell
from truepca.cli.grouped_command import GroupedCommand
from truepca.cli.option_groups import OptionGroup, SingleOption, Switch
from truepca.cli.progress_bar import ProgressBar
from truepca.cli.shared_options import READING, table_source
from truepca.cli.table_output import STANDARD_OUTPUT, check_table_destination, deliver_table
from truepca.model.model import Limits
from truepca.model.scoring import open_new_rows
from truepca.present.number_formats import significant
from truepca.present.score_batches import new_scores
from truepca.tables import ReadOptions
from truepca.tables.writing.table_files import Batch

OUTPUT = OptionGroup(
    "Output",
    [
        SingleOption("-o --output", "OUT", "A .csv, .tsv, .parquet or .xlsx file. Without it, CSV is printed."),
        Switch("--outliers", "Add T2 and Q, and flag rows beyond the saved limits."),
    ],
)


@click.command(cls=GroupedCommand, groups=[OUTPUT, READING], examples=["model.json new.csv -o scores.csv"])
@click.argument("model_file", metavar="MODEL")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
def transform(
    model_file: str, files: tuple[str, ...], output: str | None, outliers: bool, read_options: ReadOptions
) -> None:
    """Score new rows with a saved model.

    MODEL comes from truepca run --save. FILE is a table, several with the same columns, or - for standard input.
    Columns are matched by name, and every row keeps its place.
    """
    output = output or STANDARD_OUTPUT
    inputs = [model_file, *files]
    check_table_destination(output, inputs)
    model = load_model(model_file)
    if outliers and model.limits is None:
        raise InputError(
            f"{model_file} has no limits for T² and Q: it was fitted to too few rows, or to a matrix alone. "
            "Leave out --outliers, or give a matrix's number of rows with truepca run --n."
        )
    limits = model.limits if outliers else None
    counts = WrittenRows()
    with ProgressBar(f"Reading {files[0]}") as progress:
        table = open_new_rows(model, table_source(files), read_options, progress)
        deliver_table(counts.counting(new_scores(model, table, limits)), output, inputs, progress)
    for notice in table.notices:
        tell(notice.message)
    tell(counts.summary(output, limits, model.preparation.rows_lost))


@dataclass
class WrittenRows:
    """The written rows are counted as they stream past: all of them, those without scores, and those flagged."""

    total: int = 0
    incomplete: int = 0
    flagged: int = 0

    def counting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Yield the batches unchanged, and count their rows."""
        for batch in batches:
            self.total += len(batch["PC1"])
            self.incomplete += int(np.isnan(batch["PC1"]).sum())
            if isinstance(flags := batch.get("flagged"), np.ma.MaskedArray):
                self.flagged += int(flags.filled(False).sum())
            yield batch

    def summary(self, output: str, limits: Limits | None, lost: int) -> str:
        """Return the remark that says what was written. `lost` rows have no scores because of differencing."""
        destination = "" if output == STANDARD_OUTPUT else f" to {output}"
        sentences = [f"Wrote {count(self.total, 'row')}{destination}."]
        if lost:
            sentences.append(f"There is no difference to score for the earliest {count(lost, 'row')}.")
        if self.incomplete > lost:
            sentences.append(f"Left without scores: {count(self.incomplete - lost, 'incomplete row')}.")
        if limits is not None:
            q_limit = "" if limits.q is None else f" or Q {significant(limits.q)}"
            components = count(limits.n_components, "component")
            sentences.append(
                f"Flagged {self.flagged:,}, beyond T² {significant(limits.t2)}{q_limit} with {components}."
            )
        return " ".join(sentences)
