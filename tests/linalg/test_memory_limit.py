"""The memory limit is found under both versions of Linux's control groups, and without them."""

import pytest

from truepca.linalg.memory_limit import control_group_limits


@pytest.mark.parametrize(
    ("membership", "files", "limits"),
    [
        ("0::/\n", {"memory.max": "2000\n"}, [2000]),
        ("0::/job/step\n", {"job/step/memory.max": "max\n", "job/memory.max": "3000\n"}, [3000]),
        ("5:cpu,cpuacct:/\n4:memory:/docker/a1\n", {"memory/memory.limit_in_bytes": "4000\n"}, [4000]),
        ("4:memory:/slurm/7\n", {"memory/slurm/7/memory.limit_in_bytes": "5000\n"}, [5000]),
        (None, {}, []),
    ],
)
def test_control_groups(membership, files, limits, tmp_path):
    for name, text in (files | ({"cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert control_group_limits(tmp_path, tmp_path / "cgroup") == limits
