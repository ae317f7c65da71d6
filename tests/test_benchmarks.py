"""The benchmarks are too slow to run here, but a change to the code must not stop one starting."""

import subprocess
import sys

import pytest

from forewarn import ROOT


@pytest.mark.posix
def test_every_benchmark_can_be_imported():
    modules = [f"benchmarks.{path.stem}" for path in sorted((ROOT / "benchmarks").glob("*.py"))]
    assert "benchmarks.daily_loop" in modules
    subprocess.run([sys.executable, "-c", f"import {', '.join(modules)}"], check=True, cwd=ROOT)
