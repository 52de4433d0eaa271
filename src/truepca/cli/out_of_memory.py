"""Recognizing a failure that came from a lack of memory, and saying so.

This imports only the standard library, since loading NumPy is one of the things that can fail.
"""

import errno
import mmap
import sys

if sys.platform == "linux":  # Other systems lack its limits on memory, or do not enforce them.
    import resource

MEGABYTE = 2**20
# Loading a library, or starting its threads, asks for up to a few hundred megabytes of addresses at once.
HEADROOM = 512 * MEGABYTE


def process_limit() -> int | None:
    """Return the bytes that `ulimit -v` or `ulimit -d` allows this process, or None if neither is set."""
    if sys.platform != "linux":
        return None
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def _memory_is_short() -> bool:
    """Return whether the process is so near its limit that a library could fail for that reason alone."""
    try:
        mmap.mmap(-1, HEADROOM, access=mmap.ACCESS_COPY).close()  # This reserves addresses, and touches none.
    except (OSError, MemoryError):
        return True
    return False


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an unexpected error comes from a lack of memory.

    Few libraries raise MemoryError when they cannot load or start a thread. They raise ImportError, RuntimeError or
    even NameError, so the state of the process is asked as well as the error.
    """
    if isinstance(error, OSError) and error.errno is not None:
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or _memory_is_short()


def out_of_memory_message() -> str:
    """Return the message for a command that ran out of memory."""
    message = "There is not enough memory for this."
    if (limit := process_limit()) is not None:
        message += f" The process is limited to {limit // MEGABYTE:,} MB: raise that limit (ulimit) if you can."
    return f"{message} For a wide table, truepca run needs less with fewer components (-k) or fewer --columns."
