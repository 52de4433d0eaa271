"""`truepca compare` says how alike two saved models are, and can give the first the signs of the second."""

import click

from truepca.analysis import comparison
from truepca.api.storage import load_model, save
from truepca.cli.console import show, tell
from truepca.cli.grouped_command import GroupedCommand
from truepca.cli.option_groups import OptionGroup, SingleOption
from truepca.cli.shared_options import JSON
from truepca.present.json_output import dumps
from truepca.present.monitoring_screens import comparison_parts
from truepca.present.terminal import render

OPTIONS = OptionGroup(
    "Options",
    [
        SingleOption("-k --components n_components", "N", "Compare the first N components.", type=int),
        SingleOption("--save aligned", "OUT", "Write MODEL again, with signs that follow REFERENCE."),
        JSON,
    ],
)


@click.command(cls=GroupedCommand, groups=[OPTIONS], examples=["2025.json 2024.json"])
@click.argument("model_file", metavar="MODEL")
@click.argument("reference_file", metavar="REFERENCE")
def compare(model_file: str, reference_file: str, n_components: int | None, aligned: str | None, json: bool) -> None:
    """Compare the components of two saved models.

    Both come from truepca run --save. Variables are matched by name.
    """
    model, reference = load_model(model_file), load_model(reference_file)
    found = comparison.compare(model, reference, n_components)
    if aligned is not None:
        save(comparison.aligned_to(model, reference), aligned, inputs=[model_file, reference_file])
    show(dumps(found) if json else render(comparison_parts(found)))
    if aligned is not None:
        tell(f"Wrote {aligned}.")
