"""Choosing a route, and falling back when one cannot keep the accuracy promise."""

import math
import os
from pathlib import Path

from truepca.linalg.careful import careful
from truepca.linalg.costs import Costs
from truepca.linalg.direct import direct
from truepca.linalg.iterative import iterative
from truepca.linalg.mixed import mixed
from truepca.linalg.problem import Pairs, Problem, UnresolvedError

SMALL = 100  # up to this size of square matrix, the direct route always wins
MOST_VECTORS = 50_000  # Lanczos gives up here even when nothing else would fit


class TooLargeError(MemoryError):
    """No route that fits in memory can do the job."""


def memory_limit() -> float:
    """Bytes: the machine's memory, or the container's where that is less."""
    limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf
    container = Path("/sys/fs/cgroup/memory.max")
    text = container.read_text().strip() if container.exists() else ""
    return min(limit, int(text)) if text.isdigit() else limit


def choose(costs: Costs, random_access: bool = True) -> dict[str, float]:
    """The routes that fit in memory, with their costs, in the order to try them."""
    if costs.size <= SMALL and costs.p < 1_000_000:
        return {"direct": 0, "careful": 0}
    fast = {"direct": costs.direct()}
    if random_access and 4 * costs.k < costs.size:
        fast["lanczos"] = costs.iterative()
        if costs.stored is None and costs.mixed() < fast["direct"]:
            fast["mixed"] = costs.mixed()
    ordered = dict(sorted(fast.items(), key=lambda item: item[1])) | {"careful": costs.careful()}
    limit = memory_limit()
    return {route: cost for route, cost in ordered.items() if costs.memory(route) < limit}


def solve(problem: Problem, plan: dict[str, float], costs: Costs) -> tuple[str, Pairs]:
    """The first route of the plan that succeeds, and its result."""
    ahead = dict(plan)
    while ahead:
        route = next(iter(ahead))
        del ahead[route]
        try:
            if route == "lanczos":
                pairs = iterative(problem, min(MOST_VECTORS, min(ahead.values(), default=math.inf) / costs.vector()))
            elif route == "mixed":
                pairs = mixed(problem)
            else:
                pairs = direct(problem) if route == "direct" else careful(problem)
        except UnresolvedError:
            ahead.pop("direct", None)
            ahead.pop("mixed", None)
            continue
        if pairs is not None:
            return {"direct": "gram" if problem.wide else "cross-products"}.get(route, route), pairs
    raise TooLargeError
