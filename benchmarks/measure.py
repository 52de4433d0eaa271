"""Timing, memory and table printing, shared by every suite."""

import os
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence


def race(*calls: Callable[[], object], seconds: float = 2.0, rounds: int = 3) -> list[float]:
    """Each call's best time. Calls take turns, so that a slow spell of the machine hits all alike."""
    best = [float("inf")] * len(calls)
    for turn in range(rounds):
        for i, call in enumerate(calls):
            if turn and best[i] > 4 * seconds:
                continue
            _let_threads_settle()
            stop = time.perf_counter() + seconds / rounds / len(calls)
            while True:
                start = time.perf_counter()
                call()
                best[i] = min(best[i], time.perf_counter() - start)
                if time.perf_counter() > stop:
                    break
    return best


def _let_threads_settle() -> None:
    """The previous contender's BLAS threads spin for a while after it ends."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.008)
        if time.process_time() - before < 0.001:
            return


def peak_megabytes(call: Callable[[], object]) -> float:
    """The most memory that the call holds at once, as Python and NumPy report it."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def process(command: Sequence[object]) -> tuple[float, float]:
    """Seconds and peak resident megabytes of a whole process, which is at least the caller's own size."""
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e3


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is ready."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True)
