"""Whole screens, as a user sees them. After a deliberate change, review the output of `pytest --snapshot-update`.

The `cli` fixture fixes the terminal's width, and every random method is seeded. The numbers themselves are checked
against outside references elsewhere.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from truepca.cli.root_command import COMMANDS

EXAMPLES = Path(__file__).parents[2] / "examples"

SCREENS = {
    "table": "run usarrests.csv",
    "table with notices": "run decathlon.csv --covariance",
    "matrix": "run --matrix '1; .62 1; .41 .55 1' --n 120",
    "retention": "run usarrests.csv -k 2 --retention",
    "stability": "run usarrests.csv -k 2 --stability",
    "adequacy": "run usarrests.csv -k 2 --adequacy",
    "outliers": "run iris.csv -k 2 --outliers",
    "scaling": "run usarrests.csv -k 2 --covariance --scaling",
    "tables": "run usarrests.csv -k 2 --tables",
    "supplementary": "run iris.csv -k 2 --supplementary Petal.Width,Species --supplementary-rows flowers.csv",
    "rotation": "run usarrests.csv -k 2 --rotate promax",
    "regression": "run iris.csv -k 2 --target Petal.Width --predict flowers.csv",
    "list of codes": "explain",
    "one code": "explain not-centered",
    "help": "--help",
} | {f"help of {command}": f"{command} --help" for command in COMMANDS}


@pytest.fixture
def screen(cli):
    """Runs a command line among the example files, and returns all that it printed."""
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    Path("flowers.csv").write_text(
        "Name,Sepal.Length,Sepal.Width,Petal.Length,Petal.Width\n"
        "small,5.0,3.4,1.5,0.2\nwilted,6.1,,4.7,1.4\nodd,4.4,4.2,6.5,0.3\n"
    )

    def screen(line):
        ran = cli(*shlex.split(line))
        assert ran.status == 0, ran.err
        return f"$ truepca {line}\n{ran.out}{ran.err}"

    return screen


@pytest.mark.parametrize("name", SCREENS)
def test_screen(screen, snapshot, name):
    assert screen(SCREENS[name]) == snapshot


def test_transform(screen, snapshot):
    screen("run iris.csv -k 2 --save model.json")
    printed = screen("transform model.json flowers.csv --outliers")
    # The last digits of a score depend on the machine.
    assert re.sub(r"\d+\.\d{7,}", lambda number: f"{float(number[0]):.6f}", printed) == snapshot
