"""Joining a cluster that is already running."""

from collections.abc import Iterator
from contextlib import contextmanager

from truepca.advice import option
from truepca.base import InputError, optional

PATIENCE = 10  # seconds to wait for a scheduler, which answers at once if it is there


@contextmanager
def connect(address: str, timeout: float = PATIENCE) -> Iterator[None]:
    """Send Dask's work within the block to the scheduler at this address."""
    distributed = optional("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=timeout)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that `dask scheduler` prints, "
            f"such as tcp://host:8786, or leave out {option('scheduler')} to work on this machine."
        ) from None
    with client:
        try:
            yield
        except distributed.KilledWorker:
            raise InputError(
                "Workers died repeatedly on one part of the table. Give them more memory, or use smaller files."
            ) from None
        except distributed.CancelledError:
            raise InputError(f"The scheduler at {address} stopped or canceled the work. Run it again.") from None
