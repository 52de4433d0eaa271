"""Running one command, and turning each expected failure into a message and an exit status."""

import os
from collections.abc import Sequence

import click

from truepca import advice
from truepca.base import InputError
from truepca.cli.console import complain, tell
from truepca.cli.exit_status import ExitStatus
from truepca.cli.root_command import ROOT


def status_of(words: Sequence[str]) -> int:
    """Run the command that the words spell, and return its exit status."""
    # Click's own `main` is not used, because it ends with status 1 on an interruption or a closed pipe.
    try:
        with advice.spelled_for(advice.FrontEnd.COMMAND_LINE), ROOT.make_context(ROOT.name, list(words)) as context:
            return ROOT.invoke(context) or ExitStatus.SUCCESS
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except SystemExit as stop:
        return int(stop.code or ExitStatus.SUCCESS)
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        tell(error.format_message())
    except click.UsageError as error:
        complain(_usage_message(error))
    except InputError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this. Ask for fewer components with -k, or fewer --columns.")
    except OSError as error:
        complain(f"{os.fsdecode(error.filename)}: {error.strerror}." if error.filename else f"{error}.")
    return ExitStatus.REFUSED


def _usage_message(error: click.UsageError) -> str:
    """Return Click's complaint as one line that ends by pointing to the help."""
    message = error.format_message()
    if not message.endswith((".", "?", "?)")):
        message += "."
    return f"{message} See {error.ctx.command_path if error.ctx else ROOT.name} --help."
