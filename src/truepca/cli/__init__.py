"""The command line. Status 0 is success, 1 a wrong result, and 2 bad input or nothing to check."""

import signal
import sys
from collections.abc import Sequence
from typing import NoReturn


def main() -> NoReturn:
    """Run a command, and end every failure with one message and no traceback."""
    # NumPy reports an interrupted import as a broken installation. There is nothing to clean up yet, so just end.
    on_interrupt = signal.getsignal(signal.SIGINT)
    if on_interrupt is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from truepca.cli.console import complain, prepare_streams
    from truepca.cli.invocation import status_of

    prepare_streams()
    signal.signal(signal.SIGINT, on_interrupt)
    # A request to terminate unwinds like Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(status_of(sys.argv[1:]))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(f"truepca itself failed ({type(error).__name__}: {error}). Set PYTHONDEVMODE=1 to see where.")
        sys.exit(3)  # Python's own status, 1, would say that an audited result is wrong


def invoke(words: Sequence[str]) -> int:
    """Run a command in this process and return its exit status."""
    from truepca.cli.invocation import status_of

    return status_of(words)
