"""What only a real process shows: signals, pipes, terminals and a disk that fills."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from references import data_path

import truepca

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

ARRESTS = data_path("usarrests")


@pytest.fixture
def start(tmp_path):
    """Starts a command in a folder that holds only big.npy and is also its place for temporary files."""
    np.save(tmp_path / "big.npy", np.random.default_rng(0).normal(size=(30_000, 8)))

    def start(*words, env=(), **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path} | settings
        # Under a limit on file sizes, Python would leave bytecode cut short, and later imports would fail on it.
        env = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"} | dict(env)
        return subprocess.Popen([sys.executable, "-m", "truepca", *words], env=env, **settings)

    return start


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_version(start):
    assert start("--version").communicate() == (f"truepca {truepca.__version__}\n".encode(), b"")


def test_nothing_slow_loads_before_an_interruption_can_be_met():
    code = "import sys, truepca.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_small_run_loads_no_heavy_library(start):
    _, log = start("run", ARRESTS, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    loaded = {line.split()[-1].partition(".")[0] for line in log.decode().splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "pandas", "polars", "pyarrow", "sympy", "matplotlib", "jinja2", "rich"}


def test_standard_input_serves_the_fit_and_the_scores(start, tmp_path):
    out, _ = start("run", "-", "--json", "--scores", "s.csv", stdin=subprocess.PIPE).communicate(ARRESTS.read_bytes())
    assert json.loads(out)["n_used"] == 50
    assert (tmp_path / "s.csv").read_text().splitlines()[-1].startswith("Wyoming,")


def test_a_file_redirected_to_standard_input_is_not_overwritten(start, tmp_path):
    (tmp_path / "t.csv").write_bytes(ARRESTS.read_bytes())
    with (tmp_path / "t.csv").open() as file:
        assert b"is an input" in start("run", "-", "--scores", "t.csv", stdin=file).communicate()[1]


@pytest.mark.parametrize("limited", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_is_quiet_and_leaves_nothing(start, tmp_path, number, limited):
    def prepare():
        signal.signal(number, signal.SIG_DFL)
        if limited:  # The work is then done in a child process.
            resource.setrlimit(resource.RLIMIT_AS, (2**40, 2**40))

    (tmp_path / "s.xlsx").write_text("old")
    child = start("run", "big.npy", "--scores", "s.xlsx", preexec_fn=prepare)
    while not list(tmp_path.glob("tmp*/*")):  # until rows are being written
        assert child.poll() is None
        time.sleep(0.01)
    child.send_signal(number)
    assert child.communicate() == (b"", b"")
    assert child.returncode == 128 + number
    assert files(tmp_path) == ["big.npy", "s.xlsx"]
    assert (tmp_path / "s.xlsx").read_text() == "old"


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", [["--json"], ["--scores", "-"]])
def test_a_closed_pipe_is_quiet(start, words, unbuffered):
    child = start("run", "big.npy", *words, env={"PYTHONUNBUFFERED": unbuffered})
    child.stdout.read(10)
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == (b"", 141)


@pytest.mark.parametrize("name", ["s.csv", "s.parquet", "s.xlsx", "s.pdf"])
def test_a_full_disk_is_a_message_and_leaves_nothing(start, tmp_path, name):
    import matplotlib.font_manager  # noqa: F401 - so that the child has no font cache to write

    output = ["--plot", f"scree:{name}"] if name.endswith("pdf") else ["--scores", name]
    child = start("run", ARRESTS, *output, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    out, err = child.communicate()
    assert (child.returncode, out, err.count(b"\n")) == (2, b"", 1), err
    assert err.startswith(f"Error: Cannot write {name}: ".encode())
    assert files(tmp_path) == ["big.npy"]


def test_an_ascii_terminal_gets_the_same_screen(start):
    out, err = start("run", ARRESTS, "--outliers", env={"PYTHONIOENCODING": "ascii"}).communicate()
    assert err == b""
    assert all(text in out.decode("ascii") for text in ["62.0%  " + "#" * 24, "n - 1", "T^2"])


def test_long_work_shows_a_bar_on_a_terminal(start):
    screen, terminal = os.openpty()
    child = start("run", "-", "--json", stdin=subprocess.PIPE, stderr=terminal)
    drawn = os.read(screen, 1000)  # the work lasts for as long as its input is held back
    out, _ = child.communicate(ARRESTS.read_bytes())
    os.close(screen)
    os.close(terminal)
    assert drawn.startswith(b"\r[")
    assert json.loads(out)["n_used"] == 50
