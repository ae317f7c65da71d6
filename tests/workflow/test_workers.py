import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

import psutil
import pytest

from forewarn import ROOT
from tests.rig.day.made_labs import SHOCKS_ONLY, make_study

STUCK_MODEL = """\
import multiprocessing, os, pathlib, time
from forewarn.analysis.models.rules.contiguity import model

if multiprocessing.parent_process():
    pathlib.Path(f"worker-{os.getpid()}").touch()
    time.sleep(600)
"""


@pytest.mark.parametrize("how", ["killed", pytest.param("interrupted", marks=pytest.mark.posix)])
def test_no_worker_outlives_a_snakemake_that_is_stopped(tmp_path, how):
    make_study(tmp_path, SHOCKS_ONLY + "simulated: true\nvirtual_rats: {model: stuck.py}\n")
    (tmp_path / "stuck.py").write_text(STUCK_MODEL, encoding="utf-8")
    command = [sys.executable, "-m", "forewarn", "analyze", tmp_path, "--cores", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as forewarn:
        while not (marks := list(tmp_path.glob("worker-*"))):
            assert forewarn.poll() is None, forewarn.stderr.read()
            time.sleep(0.1)
        worker = psutil.Process(int(marks[0].name.removeprefix("worker-")))
        commands = [parent.cmdline() for parent in worker.parents()]
        is_in_a_second_snakemake = any("--target-jobs" in command for command in commands)
        environment = worker.environ()
        if how == "killed":
            next(each for each in worker.parents() if "--snakefile" in each.cmdline()).kill()
        else:
            os.killpg(forewarn.pid, signal.SIGINT)
        # The worker shares this pipe, so it ends only when the worker has.
        _, errors = forewarn.communicate(timeout=120)
    assert forewarn.returncode
    assert not is_in_a_second_snakemake
    assert environment["OPENBLAS_NUM_THREADS"] == "1"  # from its start, before NumPy reads it
    assert b"Traceback" not in errors
    assert not list(tmp_path.glob("results/*.tsv"))


@pytest.mark.posix
def test_a_temporary_folder_with_a_long_name_does_not_stop_the_workers(tmp_path):
    make_study(tmp_path, SHOCKS_ONLY)
    (scratch := tmp_path / ("x" * 100)).mkdir()
    command = [sys.executable, "-m", "forewarn", "analyze", tmp_path, "schedules"]
    subprocess.run(command, check=True, env=os.environ | {"TMPDIR": str(scratch)})
    assert list(tmp_path.glob("schedules/**/*.tsv"))


@pytest.mark.posix
def test_a_file_of_the_study_is_not_imported_in_place_of_a_library(tmp_path):
    make_study(tmp_path, SHOCKS_ONLY)
    (tmp_path / "matplotlib.py").write_text("raise SystemExit('mine')", encoding="utf-8")
    snakemake = shutil.which("snakemake", path=sysconfig.get_path("scripts"))
    command = [snakemake, "--snakefile", ROOT / "Snakefile", "--cores", "1", "schedules"]
    subprocess.run(command, check=True, cwd=tmp_path)
    assert list(tmp_path.glob("schedules/**/*.tsv"))


def test_a_mistake_in_a_step_is_one_message(forewarn, tmp_path):
    make_study(tmp_path, SHOCKS_ONLY + "simulated: true\nvirtual_rats: {model: absent.py}\n")
    errors = forewarn("analyze", tmp_path, status=2).stderr
    assert errors.count("absent.py") == 1
    assert "Traceback" not in errors


PLUGIN_WITH_PANDAS = """\
import pathlib

import pandas
from snakemake_interface_report_plugins.reporter import ReporterBase as Reporter

pathlib.Path(__file__).with_name("loaded").touch()
"""


def test_a_snakemake_plugin_may_use_pandas_as_that_for_slurm_does(tmp_path, forewarn):
    make_study(tmp_path, SHOCKS_ONLY)
    (plugin := tmp_path / "site" / "snakemake_report_plugin_mine").mkdir(parents=True)
    (plugin / "__init__.py").write_text(PLUGIN_WITH_PANDAS, encoding="utf-8")
    forewarn("analyze", tmp_path, "schedules", env=os.environ | {"PYTHONPATH": str(plugin.parent)})
    assert (plugin / "loaded").exists()
    assert list(tmp_path.glob("schedules/**/*.tsv"))
