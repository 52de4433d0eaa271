"""Printing: results go to standard output, and remarks and errors to standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from truepca.base import InputError
from truepca.cli.exit_status import ExitStatus
from truepca.present.plain_text import display_width, harmless, wrap
from truepca.present.spelling import spelled_out
from truepca.present.terminal import screen_width


def replace_closed_streams() -> None:
    """Send nowhere what is printed to a stream that the shell has closed, which Python sets to None."""
    sys.stdout, sys.stderr = (stream or Path(os.devnull).open("w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115


def show(text: str) -> None:
    """Print a result."""
    with _writing(sys.stdout):
        print(spelled_out(text, sys.stdout))


def send(data: bytes) -> None:
    """Print part of a table as it would be in a file, whatever the terminal's encoding."""
    with _writing(sys.stdout):
        while data:  # An unbuffered stream may take only a part.
            data = data[sys.stdout.buffer.write(data) :]


def tell(message: str) -> None:
    """Print a remark that is no part of the result. In a log it is not wrapped, so that it can be searched for."""
    with _writing(sys.stderr):
        for line in map(harmless, spelled_out(message, sys.stderr).split("\n")):
            if sys.stderr.isatty() and display_width(line) > screen_width():
                line = "\n".join(wrap(line, screen_width()))
            print(line, file=sys.stderr)


@contextmanager
def _writing(stream: TextIO) -> Iterator[None]:
    """Flush the stream after the block. If its reader has gone, as `head` does, end the program quietly."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python flushes once more on its way out, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if isinstance(error, BrokenPipeError):
            raise SystemExit(ExitStatus.CLOSED_PIPE) from None
        if stream is sys.stdout:
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def complain(message: str) -> None:
    """Print the error that ends a command."""
    tell(f"Error: {message}")
