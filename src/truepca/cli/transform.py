"""`truepca transform`: score new rows with a saved model, a block at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np

from truepca.api.storage import load
from truepca.base import InputError, count
from truepca.cli import options
from truepca.cli.console import progress, tell
from truepca.cli.parsing import Argument, Option
from truepca.cli.tables import check_destination, deliver
from truepca.model.result import Limits
from truepca.present.batches import new_scores
from truepca.present.numbers import significant
from truepca.tables import open_like
from truepca.tables.writing.formats import Batch


def transform(
    model: Annotated[str, Argument("MODEL", "A model from truepca run --save.")],
    files: Annotated[list[str], Argument("FILE", "The new rows: a table, several alike, or - for standard input.")],
    output: Annotated[str, Option("A .csv, .tsv, .parquet or .xlsx file.", "OUT", flags=("-o", "--output"))] = "-",
    outliers: Annotated[bool, Option("Add T2 and Q, and flag rows beyond the saved limits.")] = False,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    header: options.Header = None,
    na: options.Na = None,
    sheet: options.Sheet = None,
) -> None:
    """Score new rows with a saved model. Columns are matched by name, and every row keeps its place."""
    inputs = [model, *files]
    check_destination(output, inputs)
    saved = load(model).model
    if outliers and saved.limits is None:
        raise InputError(
            f"{model} has no limits for T² and Q: it was fitted to too few rows, or to a matrix without --n. "
            "Leave out --outliers."
        )
    limits = saved.limits if outliers else None
    reading = options.read_options(sep, decimal, encoding, header, na, sheet)
    tally: Counter[str] = Counter()
    with progress(f"Reading {files[0]}") as status:
        table = open_like(options.source(files), saved.variables, named=saved.named, options=reading, progress=status)
        deliver(_counted(new_scores(saved, table, limits), tally), output, inputs, status)
    for notice in table.notices:
        tell(notice.message)
    tell(" ".join(_outcome(tally, output, limits)))


def _counted(batches: Iterable[Batch], tally: Counter[str]) -> Iterator[Batch]:
    for batch in batches:
        tally["rows"] += len(batch["PC1"])
        tally["incomplete"] += int(np.isnan(batch["PC1"]).sum())
        if isinstance(flagged := batch.get("flagged"), np.ma.MaskedArray):
            tally["flagged"] += int(flagged.filled(False).sum())
        yield batch


def _outcome(tally: Counter[str], output: str, limits: Limits | None) -> Iterator[str]:
    yield f"Wrote {count(tally['rows'], 'row')}" + ("." if output == "-" else f" to {output}.")
    if tally["incomplete"]:
        yield f"Left without scores: {count(tally['incomplete'], 'incomplete row')}."
    if limits:
        q = "" if limits.q is None else f" or Q {significant(limits.q)}"
        components = count(limits.n_components, "component")
        yield f"Flagged {tally['flagged']:,}, beyond T² {significant(limits.t2)}{q} with {components}."
