"""Results go to standard output; progress and errors go to standard error."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import TextIO

from truepca.base import InputError
from truepca.present.terminal import cells, harmless, screen_width, shorten, wrap

CLOSED_PIPE = 141  # what a shell reports for a program ended by SIGPIPE
PATIENCE = 0.5  # seconds of work before a progress bar appears
BAR = 20

_SPELLINGS = {"█": "#", "▌": "", "…": "~", "–": "-", "−": "-", "×": "x", "·": "*", "√": "sqrt", "²": "^2", "ᵀ": "'"}
_SPELLINGS |= {"λ": "lambda", "χ": "chi", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "→": "->", "‖": "|"}
_SPELLINGS |= {"⋯": "..."}


def prepare_streams() -> None:
    """Where the terminal's encoding lacks a character, spell it out instead of failing."""
    codecs.register_error("truepca", _spell)
    # A stream that the shell has closed is None.
    sys.stdout, sys.stderr = (stream or Path(os.devnull).open("w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="truepca")


def _spell(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    spelled = _SPELLINGS.get(sign, unicodedata.normalize("NFKC", sign))
    return spelled.encode("ascii", "backslashreplace"), error.start + 1


def show(text: str) -> None:
    """Print a result."""
    with _writing(sys.stdout):
        print(text)


def send(data: bytes) -> None:
    """Print part of a table as it would be in a file, whatever the terminal's encoding."""
    with _writing(sys.stdout):
        while data:  # an unbuffered stream may take only a part
            data = data[sys.stdout.buffer.write(data) :]


def tell(message: str) -> None:
    """Print a remark that is no part of the result. In a log it is not wrapped, so that it can be searched for."""
    with _writing(sys.stderr):
        for line in map(harmless, message.split("\n")):
            long = sys.stderr.isatty() and cells(line) > screen_width()
            print("\n".join(wrap(line, screen_width())) if long else line, file=sys.stderr)


@contextmanager
def _writing(stream: TextIO) -> Iterator[None]:
    """If the stream's reader has gone, as `head` does, end quietly."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python flushes once more on its way out, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if isinstance(error, BrokenPipeError):
            raise SystemExit(CLOSED_PIPE) from None
        if stream is sys.stdout:
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from error


def complain(message: str) -> None:
    tell(f"Error: {message}")


class Status:
    """A bar on standard error. Call it with the fraction done, where that is known."""

    def __init__(self, task: str) -> None:
        self._done = Event()
        self._painter = Thread(target=self._paint, daemon=True)
        self.begin(task)

    def __call__(self, fraction: float) -> None:
        self.fraction = fraction

    def begin(self, task: str) -> None:
        self.task, self.fraction = task, 0.0

    def start(self) -> None:
        self._painter.start()

    def stop(self) -> None:
        self._done.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        if self._done.wait(PATIENCE):
            return
        width = screen_width() - 4  # leaves room for the terminal's echo of Ctrl-C
        for tick in count():
            line = f"{self._bar(tick)} {shorten(harmless(self.task), width - BAR - 8)}"
            print(f"\r{line}{' ' * (width - cells(line))}", end="", file=sys.stderr, flush=True)
            if self._done.wait(0.1):
                break
        print(f"\r{' ' * (width + 3)}", end="\r", file=sys.stderr, flush=True)

    def _bar(self, tick: int) -> str:
        """Outside a pass over a file no fraction is known, and a short bar travels to show that the work goes on."""
        if 0 < self.fraction < 1:
            return f"[{'█' * round(BAR * self.fraction):<{BAR}}] {self.fraction:4.0%}"
        return f"[{' ' * (tick % (BAR - 2)) + '███':<{BAR}}]"


@contextmanager
def progress(task: str) -> Iterator[Status]:
    """Show a bar during long work, if standard error is a terminal, and erase it afterwards."""
    status = Status(task)
    try:
        if sys.stderr.isatty():
            status.start()
        yield status
    finally:
        status.stop()
