"""Results go to standard output; progress and errors go to standard error."""

import codecs
import io
import os
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from truepca.base import InputError
from truepca.present.terminal import harmless, screen_width, shorten, wrap

CLOSED_PIPE = 141  # what a shell reports for a program ended by SIGPIPE
PATIENCE = 0.5  # seconds of work before a progress bar appears

_SPELLINGS = {"█": "#", "▌": "", "…": "~", "–": "-", "−": "-", "×": "x", "·": "*", "√": "sqrt", "²": "^2", "ᵀ": "'"}
_SPELLINGS |= {"λ": "lambda", "χ": "chi", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "→": "->", "‖": "|"}


def prepare_streams() -> None:
    """Where the terminal's encoding lacks a character, spell it out instead of failing."""
    codecs.register_error("truepca", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="truepca")


def _spell(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    spelled = _SPELLINGS.get(sign, unicodedata.normalize("NFKC", sign))
    return spelled.encode("ascii", "backslashreplace"), error.start + 1


def show(text: str, end: str = "\n") -> None:
    """Print a result. If its reader has gone, as `head` does, end quietly."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        # Python flushes once more on its way out, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise SystemExit(CLOSED_PIPE) from None
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def tell(message: str) -> None:
    """Print a remark that is no part of the result. In a log it stays on one line, to be searched for."""
    for line in message.split("\n"):
        lines = wrap(line, screen_width()) if sys.stderr.isatty() else [harmless(line)]
        print(*lines, sep="\n", file=sys.stderr)


def complain(message: str) -> None:
    tell(f"Error: {message}")


@contextmanager
def progress(task: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the fraction done. A bar appears only for long work, on a terminal."""
    start = time.monotonic()
    drawn = ""

    def update(fraction: float) -> None:
        nonlocal drawn
        if time.monotonic() - start > PATIENCE and sys.stderr.isatty():
            line = f"{shorten(harmless(task), screen_width() - 30)} [{'█' * round(20 * fraction):<20}] {fraction:4.0%}"
            if line != drawn:
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            drawn = line

    try:
        yield update
    finally:
        if drawn:
            print("\r" + " " * (screen_width() - 1), end="\r", file=sys.stderr, flush=True)
