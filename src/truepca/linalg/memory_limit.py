"""How much memory this process may use."""

from contextlib import suppress
from functools import cache
from pathlib import Path

# Where versions 2 and 1 of Linux's control groups are mounted, and the file in which each keeps a group's limit.
CONTROL_GROUPS = {"": "memory.max", "memory": "memory.limit_in_bytes"}
MOUNT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


@cache
def memory_limit() -> float:
    """Return the machine's memory in bytes, or the limit of a container or batch job where that is less."""
    import psutil

    return float(min([psutil.virtual_memory().total, *control_group_limits(MOUNT, MEMBERSHIP)]))


def control_group_limits(mount: Path, membership: Path) -> list[int]:
    """Return the limits of this process's control groups and of their parents, which bind it too."""
    limits = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        for controller in CONTROL_GROUPS.keys() & controllers.split(","):
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                # A container sees only part of the tree, and a group without a limit says "max".
                with suppress(OSError, ValueError):
                    limits.append(int((mount / controller / folder / CONTROL_GROUPS[controller]).read_text()))
    return limits
