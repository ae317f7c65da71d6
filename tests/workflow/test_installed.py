"""The workflow, run from a wheel installed outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from forewarn import ROOT

STUDY = """\
simulated: true
groups: [paired, 'lone "&{shocks}/é %OS%']
rats_per_group: 2
phases:
  - name: conditioning
    trials:
      paired: "[1-0;4/20(10min)]"
      'lone "&{shocks}/é %OS%': {us_alone: 4}
  - name: test
    duration: 5min
    food: VI 30s
    window: 30s
    trials: {all: {cs_alone: {tone: 3}}}
analysis:
  windows: [30s]
fits:
  models: [rescorla_wagner]
  windows: []
"""


class Installation:
    def __init__(self, folder):
        self.site, self.study = folder / "site packages", folder / "l'étude $1"
        with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(folder)))) as wheel:
            wheel.extractall(self.site)
        variables = {"PYTHONPATH": str(self.site), "PYTHONUTF8": "1"}  # for Snakemake's own log
        self.options = {"cwd": folder, "env": os.environ | variables}
        self.study.mkdir()
        (self.study / "study.yaml").write_text(STUDY, encoding="utf-8")

    def due(self, *where):
        """The rules that Snakemake would run."""
        command = [sys.executable, "-m", "snakemake", "-s", self.site / "forewarn" / "Snakefile"]
        done = subprocess.run(
            [*command, "--dry-run", *(where or ("-d", self.study))],
            capture_output=True,
            encoding="utf-8",
            check=True,
            **self.options,
        )
        return set(re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.M)) - {"all"}

    def due_after(self, path, old, new):
        before = path.read_bytes()
        assert old.encode() in before
        path.write_bytes(before.replace(old.encode(), new.encode()))
        try:
            return self.due()
        finally:
            path.write_bytes(before)


@pytest.fixture(scope="module")
def built(tmp_path_factory, forewarn):
    installed = Installation(tmp_path_factory.mktemp("wheel"))
    installed.first = forewarn("demo", installed.study, **installed.options)
    return installed


def test_the_demo_shows_progress_and_ends_with_its_report(built):
    report = built.study / "results" / "report.html"
    assert built.first.stdout.strip() == str(report)
    assert "virtual rat 2 of 2" in built.first.stderr
    assert "simulated" in report.read_text(encoding="utf-8").lower()
    assert len(list((built.study / "simulated").rglob("*.record"))) == 4 * 2
    assert not (built.study / "data").exists()


def test_an_unchanged_study_reruns_nothing(built, forewarn):
    assert "Nothing to be done" in forewarn("analyze", built.study, **built.options).stderr


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("analysis:", "# a remark\nanalysis:", set()),
        ("[30s]", "[30s, 1min]", {"windows", "report"}),
        (
            "[rescorla_wagner]",
            "[rescorla_wagner, ls_ln]",
            {"fit_model", "compare_models", "report"},
        ),
    ],
)
def test_a_changed_setting_reruns_what_depends_on_it_and_no_more(built, old, new, rules):
    assert built.due_after(built.study / "study.yaml", old, new) == rules


def test_the_gap_that_joins_cues_into_trials_reaches_the_table_of_sessions(built):
    with_gap = "analysis:\n  counting: {gap: 5s}"
    assert "sessions" in built.due_after(built.study / "study.yaml", "analysis:", with_gap)


def test_another_seed_makes_the_simulated_records_again(built):
    due = built.due_after(built.study / "study.yaml", "analysis:", "seed: 2\nanalysis:")
    assert due >= {"schedules", "virtual_rats", "ratios", "fit_model", "report"}


def test_a_changed_library_file_reruns_what_imports_it_and_no_more(built):
    anova = built.site / "forewarn" / "analysis" / "statistics" / "anova.py"
    assert built.due_after(anova, "def ", "def  ") == {"statistics", "ratio_figures", "report"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".cache" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_altered_results_are_made_again_and_a_users_files_are_left(built, forewarn, tmp_path):
    study = shutil.copytree(built.study, tmp_path / "copy")
    results = study / "results"
    for name in ("notes.txt", "figures/mine.svg", "fits/figures/mine.svg"):
        (results / name).write_text("mine", encoding="utf-8")
    right = contents(results)
    ratios, dates = results / "ratios.tsv", (results / "ratios.tsv").stat()
    ratios.write_bytes(b"".join(right["ratios.tsv"].splitlines(keepends=True)[:-3]))
    os.utime(ratios, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    (results / "figures" / "raster.pdf").unlink()
    (results / "fits" / "figures" / "comparison.svg").write_bytes(b"")
    altered = contents(results)
    for option in ("--dry-run", "--summary"):
        assert (
            "raster.pdf has been changed or removed, as have 2 more"
            in forewarn("analyze", study, option, **built.options).stderr
        )
        assert contents(results) == altered
    forewarn("analyze", study, **built.options)
    assert contents(results) == right


def test_results_that_nothing_asks_for_go_when_they_are_stale(built, forewarn, tmp_path):
    study = shutil.copytree(built.study, tmp_path / "copy")
    asked = ["results/events.tsv", "results/power/curves.tsv"]
    forewarn("analyze", study, *asked, **built.options)

    def left_after(old, new):
        (study / "study.yaml").write_text(STUDY.replace(old, new), encoding="utf-8")
        snakefile = built.site / "forewarn" / "Snakefile"
        command = [sys.executable, "-m", "snakemake", "schedules", "-c1", "-s", snakefile]
        subprocess.run([*command, "-d", study], capture_output=True, check=True, **built.options)
        return {path.name for path in (study / "results").glob("[!.]*")}

    assert left_after("[30s]", "[1min]") >= {"events.tsv", "power", "fits", "ratios.tsv"}
    left = left_after("[rescorla_wagner]", "[]")
    assert (left >= {"events.tsv", "ratios.tsv"}, left & {"fits", "report.html"}) == (True, set())
    assert left_after("analysis:", "seed: 2\nanalysis:") == set()


def test_the_wheel_has_the_profile_that_keeps_jobs_in_one_snakemake(built):
    assert (built.site / "forewarn/profiles/default/config.yaml").is_file()


def test_snakemake_alone_starts_the_configured_demo(built, tmp_path):
    assert built.due("-d", tmp_path) >= {"virtual_rats", "report"}
    preset = ROOT / "config" / "presets" / "demo.yaml"
    assert (tmp_path / "demo" / "study.yaml").read_bytes() == preset.read_bytes()


def test_a_replaced_record_is_noticed_whatever_its_date_and_never_touched(
    built, forewarn, tmp_path
):
    shutil.copytree(built.study / "simulated", tmp_path / "data")
    real = STUDY.replace("simulated: true\n", "")
    (tmp_path / "study.yaml").write_text(real, encoding="utf-8")
    command = ("analyze", tmp_path, "results/sessions.tsv")
    forewarn(*command, **built.options)
    record = next((tmp_path / "data").rglob("day002*"))
    stat = record.stat()
    record.write_bytes(record.read_bytes().replace(b"\ton\tlever", b"\ton\tlevel", 1))
    # Windows gives Python no time of the last change, so there the date must at least be another.
    older = 10**9 if sys.platform == "win32" else 0
    os.utime(record, ns=(stat.st_atime_ns, stat.st_mtime_ns - older))
    kept = {path: path.read_bytes() for path in (tmp_path / "data").rglob("*.*")}
    error = forewarn(*command, status=2, **built.options).stderr
    assert record.name in error
    assert error.count("\n") == 1
    forewarn("analyze", tmp_path, "--delete-all-output", **built.options)
    assert {path: path.read_bytes() for path in kept} == kept


def test_the_demo_leaves_a_real_study_alone(forewarn, tmp_path):
    forewarn("init", tmp_path)
    assert "real rats" in forewarn("demo", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


@pytest.mark.parametrize("word", ["--no-such-option", "no-such-target"])
def test_what_snakemake_refuses_is_one_message(forewarn, tmp_path, word):
    forewarn("init", tmp_path)
    (message,) = forewarn("analyze", tmp_path, word, status=2).stderr.splitlines()
    assert word in message
