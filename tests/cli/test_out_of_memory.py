"""Running out of memory ends with status 2 and says so, whichever library meets the limit."""

import subprocess
import sys

import pytest
from references import data_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
resource = pytest.importorskip("resource")

ARRESTS = data_path("usarrests")
AMPLE = 2**20  # megabytes
NO_MEMORY = "Error: There is not enough memory"


def python(*words, megabytes, kind=None, cwd=None):
    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if megabytes:
            resource.setrlimit(kind or resource.RLIMIT_AS, (megabytes * 2**20, megabytes * 2**20))

    return subprocess.run(
        [sys.executable, *words], preexec_fn=limit, capture_output=True, text=True, timeout=120, cwd=cwd
    )


def with_work(statement, megabytes):
    """Runs the program with this statement in place of a command's work."""
    program = f"""
import mmap, os, signal
import truepca.cli

def work():
    {statement}

truepca.cli._load_and_run = work
truepca.cli.main()
"""
    return python("-c", program, megabytes=megabytes)


@pytest.mark.parametrize("megabytes", [40, 100, 200, 300, 500])
def test_a_real_limit_ends_in_success_or_a_refusal(megabytes, tmp_path):
    words = ["run", ARRESTS, "--adequacy", "--scores", "s.parquet"]
    ran = python("-m", "truepca", *words, megabytes=megabytes, cwd=tmp_path)
    assert "Traceback" not in ran.stderr
    if ran.returncode != 0 or megabytes == 40:
        assert (ran.returncode, "memory" in ran.stderr.splitlines()[-1]) == (2, True), ran.stderr


def test_a_limit_on_data_counts_too():
    ran = python("-m", "truepca", "run", ARRESTS, megabytes=25, kind=resource.RLIMIT_DATA)
    assert (ran.returncode, "limited to 25 MB" in ran.stderr) == (2, True)


@pytest.mark.parametrize("statement", ["os._exit(1)", "os.abort()", "signal.raise_signal(signal.SIGINT)"])
def test_a_library_that_gives_up_does_not_set_the_status(statement):
    ran = with_work(f"signal.signal(signal.SIGINT, signal.SIG_DFL); {statement}", AMPLE)
    assert (ran.returncode, ran.stderr.startswith(NO_MEMORY)) == (2, True), ran.stderr


def test_a_wrong_result_keeps_its_status_under_a_limit():
    ran = python("-m", "truepca", "audit", "--eigenvalues", "5 3 2", "--proportion", "5", megabytes=AMPLE)
    assert (ran.returncode, ran.stdout.startswith("Wrong"), ran.stderr) == (1, True, "")


@pytest.mark.parametrize("megabytes", [None, AMPLE])
def test_a_fault_is_not_blamed_on_memory_while_there_is_plenty(megabytes):
    ran = with_work("raise RuntimeError('a bug')", megabytes)
    assert (ran.returncode, "truepca itself failed: RuntimeError('a bug')" in ran.stderr) == (3, True)


def test_any_error_near_the_limit_is_blamed_on_memory():
    used = "int(open('/proc/self/statm').read().split()[0]) * mmap.PAGESIZE"
    leave_256_mb = f"kept = mmap.mmap(-1, ({AMPLE} - 256) * 2**20 - {used}, mmap.MAP_PRIVATE, prot=0)"
    ran = with_work(f"{leave_256_mb}; raise RuntimeError('cannot start a thread')", AMPLE)
    assert (ran.returncode, ran.stderr.startswith(NO_MEMORY)) == (2, True), ran.stderr


def test_only_endless_requests_at_the_limit_are_a_stall():
    from truepca.cli.supervision import ProcessUsage

    earlier = ProcessUsage(spare_bytes=2**20, page_faults=500, user_time=100, kernel_time=10)
    retrying = earlier._replace(user_time=130, kernel_time=280)
    assert retrying.is_stalled_since(earlier)
    assert not retrying._replace(spare_bytes=2**30).is_stalled_since(earlier)
    assert not retrying._replace(page_faults=501).is_stalled_since(earlier)
    assert not retrying._replace(user_time=400).is_stalled_since(earlier)
    assert not earlier.is_stalled_since(earlier)  # as while it waits for its input
