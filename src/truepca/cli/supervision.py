"""Running a command in a child process, so that a library that gives up for lack of memory cannot set the status.

Under a limit on memory, OpenBLAS ends the process with status 1, interrupts it, or asks again forever. Arrow and Polars
abort it. Python can catch none of that, and a script would read status 1 as the verdict that a result is wrong.
"""

import math
import os
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

from truepca.cli.exit_status import SIGNAL_BASE, ExitStatus
from truepca.cli.out_of_memory import MEGABYTE

BLAS_BUFFER = 33 * MEGABYTE  # OpenBLAS asks for 32 MB and a few pages at a time.
STALL_SECONDS = 3  # Real work does not look stalled for this long.
PR_SET_PDEATHSIG = 1  # This request to Linux's prctl names the signal that a child gets when its parent dies.


def supervised(command: Callable[[], int]) -> int:
    """Run the command in a child process on Linux, and return its status. Raise MemoryError if it was cut short."""
    stop_signals = {signal.SIGINT, signal.SIGTERM}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it were ignored, the child could not be waited for.
    usual_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, *stop_signals})
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual_mask)
        _die_with_parent()
        status = command()
        os.write(writer, bytes([status]))
        sys.exit(status)
    os.close(writer)
    exit_code, received = _wait_for(child, stop_signals)
    reported = os.read(reader, 1)
    if reported and reported[0] != ExitStatus.INTERRUPTED:
        return reported[0]
    if received is not None:
        return SIGNAL_BASE + received
    if exit_code < 0 and -exit_code not in (signal.SIGABRT, signal.SIGSEGV, signal.SIGINT, signal.SIGKILL):
        return SIGNAL_BASE - exit_code  # No lack of memory sends this signal.
    raise MemoryError


def _die_with_parent() -> None:
    """Make sure that killing the process that the user started also ends the work."""
    import ctypes

    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _wait_for(child: int, stop_signals: set[signal.Signals]) -> tuple[int, int | None]:
    """Pass signals on until the child ends. Return its exit code, and the last signal that asked for a stop."""
    received = None
    earlier = None
    while True:
        arrival = signal.sigtimedwait({signal.SIGCHLD, *stop_signals}, STALL_SECONDS)
        if arrival is None:
            usage = ProcessUsage.of(child)
            if earlier is not None and usage.is_stalled_since(earlier):
                os.kill(child, signal.SIGKILL)
            earlier = usage
        elif arrival.si_signo in stop_signals:
            received = arrival.si_signo
            if arrival.si_pid != 0:  # A terminal's Ctrl-C has no sender, and has reached the child already.
                os.kill(child, received)
        ended, wait_status = os.waitpid(child, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(wait_status), received


class ProcessUsage(NamedTuple):
    """A process's usage is what it has taken so far, by Linux's account in /proc."""

    spare_bytes: float  # before it meets a limit
    page_faults: int
    user_time: int
    kernel_time: int

    @classmethod
    def of(cls, process: int) -> Self:
        """Return the usage of a child, which has the same limits as this process."""
        # The fields are those of the manual page proc(5), counted from the one after the command's name.
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        pages = Path(f"/proc/{process}/statm").read_text().split()
        spare = math.inf
        for kind, used in ((resource.RLIMIT_AS, pages[0]), (resource.RLIMIT_DATA, pages[5])):
            limit, _ = resource.getrlimit(kind)
            if limit != resource.RLIM_INFINITY:
                spare = min(spare, limit - int(used) * resource.getpagesize())
        return cls(spare, page_faults=int(fields[7]), user_time=int(fields[11]), kernel_time=int(fields[12]))

    def is_stalled_since(self, earlier: Self) -> bool:
        """Return whether the process has done nothing since then but ask the kernel for a buffer that cannot fit."""
        mostly_in_kernel = self.kernel_time - earlier.kernel_time > self.user_time - earlier.user_time
        return self.spare_bytes < BLAS_BUFFER and self.page_faults == earlier.page_faults and mostly_in_kernel
