"""From the words of a command line to an exit status."""

import os
import signal
from collections.abc import Sequence
from importlib import import_module

from truepca import __version__, advice
from truepca.base import InputError, listing
from truepca.cli.console import complain, show, tell
from truepca.cli.parsing import nearest, parse
from truepca.present.document import Facts, Heading, Paragraph
from truepca.present.terminal import render

# Each command is the function of its name in a module of this package, which is loaded only when it is asked for.
COMMANDS = {
    "run": ("run", "Analyze a table or a matrix, and explain the result."),
    "transform": ("transform", "Score new rows with a saved model."),
    "audit": ("audit", "Check a PCA that was made elsewhere."),
    "steps": ("steps", "Show the working of a small PCA."),
    "explain": ("audit", "Describe a mistake that an audit named."),
}


def status_of(words: Sequence[str]) -> int:
    try:
        with advice.spelled_for(advice.FrontEnd.COMMAND_LINE):
            return _dispatch(words) or 0
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except InputError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this. Ask for fewer components with -k, or fewer --columns.")
    except OSError as error:
        complain(f"{os.fsdecode(error.filename)}: {error.strerror}." if error.filename else f"{error}.")
    return 2


def _dispatch(words: Sequence[str]) -> int | None:
    match words:
        case []:
            tell(_help())
            return 2
        case ["-h" | "--help" | "help", *_]:
            show(_help())
        case ["--version", *_]:
            show(f"truepca {__version__}")
        case [name, *rest] if name in COMMANDS:
            command = getattr(import_module(f"truepca.cli.{COMMANDS[name][0]}"), name)
            status: int | None = command(**parse(name, command, rest))
            return status
        case [name, *_]:
            hint = f" Did you mean: truepca run {name}?" if "." in name else nearest(name, list(COMMANDS))
            raise InputError(f"There is no command {name!r}; the commands are {listing(COMMANDS)}.{hint}")
    return 0


def _help() -> str:
    return render(
        [
            Paragraph("usage: truepca COMMAND ..., truepca COMMAND --help, or truepca --version"),
            Heading("Commands:"),
            Facts([(name, summary) for name, (_, summary) in COMMANDS.items()]),
            Paragraph("To begin: truepca run data.csv"),
        ]
    )
