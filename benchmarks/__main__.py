"""Run truepca and its peers side by side: python -m benchmarks [SUITE ...]"""

import pkgutil
import subprocess
import sys
from pathlib import Path

import numpy  # noqa: F401  It loads its BLAS.
from threadpoolctl import threadpool_info

SUITES = sorted(module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "suites")]))

if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"No suite named {', '.join(unknown)}. Choose from: {', '.join(SUITES)}.")
# The environment may hold OpenBLAS to older kernels than the processor has, so the record names those in use.
print("BLAS:", ", ".join(f"{one['internal_api']} for {one.get('architecture')}" for one in threadpool_info()))
for suite in sys.argv[1:] or SUITES:
    print(f"\n## {suite}", flush=True)
    # A process each, so that one suite's memory and thread pools do not touch the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.suites.{suite}"], check=True)
