"""The bar that shows on a terminal during long work."""

import sys
from itertools import count
from threading import Event, Thread
from typing import Self

from truepca.present.plain_text import display_width, harmless
from truepca.present.short_names import shorten
from truepca.present.spelling import spelled_out
from truepca.present.terminal import screen_width

DELAY_SECONDS = 0.5  # Shorter work feels immediate, and a bar would only flicker.
FRAME_SECONDS = 0.1  # This is often enough to look like movement.
BAR_WIDTH = 20
SLIDING_BLOCK = "███"
ECHO_WIDTH = 3  # The terminal's echo of Ctrl-C must fit on the line, to be erased with it.


class ProgressBar:
    """A progress bar is drawn on standard error during a `with` block, if that is a terminal, and erased afterwards.

    Call it with the fraction of the current task that is done, where that is known.
    """

    def __init__(self, task: str) -> None:
        self._stopped = Event()
        self._painter = Thread(target=self._paint, daemon=True)
        self.begin(task)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __call__(self, fraction: float) -> None:
        self._fraction = fraction

    def begin(self, task: str) -> None:
        """Go on to the next task, which is named beside the bar."""
        self._task = task
        self._fraction = 0.0

    def stop(self) -> None:
        """Erase the bar, and draw it no more."""
        self._stopped.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        if self._stopped.wait(DELAY_SECONDS):
            return
        width = screen_width() - ECHO_WIDTH - 1  # Writing in the last column can start a new line.
        for frame in count():
            line = spelled_out(f"{self._bar(frame)} {harmless(self._task)}", sys.stderr)
            line = spelled_out(shorten(line, width), sys.stderr)  # Shortening adds an ellipsis.
            print(f"\r{line}{' ' * (width - display_width(line))}", end="", file=sys.stderr, flush=True)
            if self._stopped.wait(FRAME_SECONDS):
                break
        print(f"\r{' ' * (width + ECHO_WIDTH)}", end="\r", file=sys.stderr, flush=True)

    def _bar(self, frame: int) -> str:
        """Return a bar filled to the fraction done. Where none is known, a block moves along it instead."""
        if 0 < self._fraction < 1:
            return f"[{'█' * round(BAR_WIDTH * self._fraction):<{BAR_WIDTH}}] {self._fraction:4.0%}"
        offset = frame % (BAR_WIDTH - len(SLIDING_BLOCK) + 1)
        return f"[{' ' * offset + SLIDING_BLOCK:<{BAR_WIDTH}}]"
