"""The command line. Status 0 is success, 1 a wrong result, and 2 bad input or nothing to check."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from truepca import __version__
from truepca.base import InputError
from truepca.cli.console import complain, prepare_streams, show

# Each command is the function of its name in a module of this package.
COMMANDS = {"run": "run", "transform": "transform", "audit": "audit", "steps": "steps", "explain": "audit"}


def main() -> NoReturn:
    """Run a command, and end every failure with one message and no traceback."""
    prepare_streams()
    # A request to terminate unwinds like Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(invoke(sys.argv[1:]))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(f"truepca itself failed ({type(error).__name__}: {error}). Set PYTHONDEVMODE=1 to see where.")
        sys.exit(3)  # Python's own status, 1, would say that an audited result is wrong


def invoke(arguments: Sequence[str]) -> int:
    """Run a command in this process and return its exit status. Its context's `obj` holds the arguments."""
    try:
        _application(arguments)(list(arguments), prog_name="truepca", obj=arguments)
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


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that was asked for is loaded, which shortens every start."""
    application = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    application.callback(context_settings={"help_option_names": ["-h", "--help"]})(_truepca)
    for name in [word for word in arguments[:1] if word in COMMANDS] or COMMANDS:
        application.command(name)(getattr(import_module(f"truepca.cli.{COMMANDS[name]}"), name))
    return application


def _version(asked: bool) -> None:
    if asked:
        show(f"truepca {__version__}")
        raise typer.Exit


def _truepca(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Run and explain a principal component analysis, audit one made elsewhere, or show the working."""
