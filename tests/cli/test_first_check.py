"""`run` checks a study before its first session, and never again."""

import subprocess
import sys

import pytest

from tests.rig.day.made_labs import edit_study, make_study, rehearse

NO_LEVER = ("test, duration: 1min, food: VI 5s,", "test, duration: 1min,")
MISSPELT = ("{windows: [10s]}", "{windows: [10s], contrasts: [Paired - Unpared]}")


@pytest.mark.parametrize("options", [[], ["--virtual"]])
def test_a_test_that_can_measure_nothing_is_named_before_the_first_session(
    tmp_path, forewarn, options
):
    make_study(tmp_path, lever=NO_LEVER)
    # It goes on to look for boxes, of which this port is none, or to ask for weights.
    ports = [] if options else ["--port", tmp_path / "no-port"]
    done = forewarn("run", tmp_path, "--no-console", *options, *ports, input="", status=2)
    assert "Warning: no cue in test is given with a lever present" in done.stderr


def test_a_mistake_that_check_finds_stops_the_first_session(tmp_path, forewarn):
    make_study(tmp_path, contrast=MISSPELT)
    done = forewarn("run", tmp_path, "--virtual", input="\n\nyes\n", status=2)
    assert "Unpared" in done.stderr
    assert done.stderr == forewarn("check", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_the_same_mistake_does_not_hold_up_rats_that_have_started(tmp_path, forewarn):
    rehearse(make_study(tmp_path))
    edit_study(tmp_path, *MISSPELT)
    forewarn("run", tmp_path, "--virtual", input="\n\nyes\n")
    assert len(list(tmp_path.glob("rehearsal/rat-*"))) == 4


def test_the_check_leaves_no_analysis_library_in_the_runner(tmp_path):
    code = (
        "import sys, pathlib; from forewarn.lab import first_check, lab;"
        "found = first_check.check_if_unstarted(lab.open_lab(pathlib.Path(sys.argv[1])));"
        "print(found, 'pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", code, make_study(tmp_path, lever=NO_LEVER)]
    printed = subprocess.check_output(command, text=True)
    assert "lever" in printed
    assert printed.split()[-1] == "False"
