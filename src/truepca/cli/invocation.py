"""Running one command, and turning each expected failure into a message and an exit status."""

import os
from collections.abc import Sequence

import click

from truepca import advice
from truepca.base import InputError
from truepca.cli.console import complain, tell
from truepca.cli.exit_status import ExitStatus
from truepca.cli.out_of_memory import is_out_of_memory, out_of_memory_message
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
        complain(_refusal_message(error))
    except MemoryError:
        complain(out_of_memory_message())
    except OSError as error:
        complain(_system_message(error))
    return ExitStatus.REFUSED


def _usage_message(error: click.UsageError) -> str:
    """Return Click's complaint as one line that ends by pointing to the help."""
    message = error.format_message()
    if not message.endswith((".", "?", "?)")):
        message += "."
    return f"{message} See {error.ctx.command_path if error.ctx else ROOT.name} --help."


def _refusal_message(error: InputError) -> str:
    """Return the refusal. If a library failed while memory was short, the input may not be at fault, so say that."""
    cause = error.__cause__
    if cause is not None and not isinstance(cause, InputError) and is_out_of_memory(cause):
        return f"{out_of_memory_message()} If memory is not the cause: {error}"
    return str(error)


def _system_message(error: OSError) -> str:
    """Return the operating system's complaint, with the file that it is about."""
    if is_out_of_memory(error):
        return out_of_memory_message()
    return f"{os.fsdecode(error.filename)}: {error.strerror}." if error.filename else f"{error}."
