"""The report says what the records say, whatever has been done to the study file since."""

import os
import shutil
from pathlib import Path

import pytest

from forewarn.analysis.report.arrive import arrive_items
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.methods import methods
from forewarn.analysis.report.procedure import lines_used
from forewarn.api import StudyTables
from forewarn.core.errors import InputError
from tests.analysis.made_protocols import write_study
from tests.rig.day.made_labs import rehearse

STUDY = """\
seed: 3
groups: [G]
rats_per_group: 2
boxes: {operant: [1, 2]}
rig:
  tone: 3kHz
  pins:
    light: {pin: D6, pulses: {on: 250ms, off: 750ms}}
    laser: {pin: A0, cue: false}
    buzzer: {pin: A1, frequency: 1kHz}
trial_types: {all: {tone: 10s, light: 10s, laser: 10s}}
phases: [{name: test, sessions: 2, food: VI 60s, timing: {iti: 1min}, each_session: {all: 2}}]
fits: {models: []}
"""
EDITED = STUDY.replace("seed: 3", "seed: 4").replace("3kHz", "8kHz").replace("750ms", "500ms")


def said(records):
    tables = StudyTables(records)
    report = ReportInput(tables.data, tables)
    return " ".join([*(text for _, text in methods(report)), *arrive_items(report)["known"]])


def test_an_edit_after_the_last_session_changes_nothing(tmp_path):
    rehearse(write_study(tmp_path, STUDY), to_the_end=True)
    write_study(tmp_path, EDITED)
    text = said(tmp_path / "rehearsal")
    assert "“tone” was a square wave of 3 kHz." in text
    assert "“light” was pulsed (250 ms on, 750 ms off)." in text
    assert "“laser” was not treated as a cue." in text
    assert "“buzzer”" not in text  # it was never given
    assert "The seed is 3." in text


@pytest.mark.parametrize(
    ("tone", "later"), [("8kHz", "a square wave of 8 kHz"), ("gate", "switched by a steady level")]
)
def test_an_edit_between_two_days_is_told(tmp_path, tone, later):
    rehearse(write_study(tmp_path, STUDY))
    rehearse(write_study(tmp_path, EDITED.replace("8kHz", tone)))
    text = said(tmp_path / "rehearsal")
    assert (
        "“tone” was changed during the study. It was a square wave of 3 kHz in 2 sessions; "
        f"{later} in 2 sessions."
    ) in text
    assert "The seed was changed during the study: the records have 3 and 4." in text


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("buzzer", "beeper", "buzzer"),
        ("laser", "opto", "laser"),
        ("{pin: D6, pulses: {on: 250ms, off: 750ms}}", "none", "light"),
    ],
)
def test_a_line_that_was_given_cannot_lose_its_name(tmp_path, old, new, name):
    study = STUDY.replace("{tone: 10s,", "{buzzer: 10s,")
    rehearse(write_study(tmp_path, study))
    write_study(tmp_path, study.replace(old, new))
    with pytest.raises(InputError, match=rf"rig.pins.*no {name},.*Put {name} back") as raised:
        said(tmp_path / "rehearsal")
    assert f"{tmp_path.name}{os.sep}study.yaml, line 7" in str(raised.value)
    write_study(tmp_path, study)
    assert "The cues (CSs) were light and buzzer." in said(tmp_path / "rehearsal")


def test_a_session_in_two_parts_counts_once(tmp_path):
    rehearse(write_study(tmp_path, STUDY))
    rehearse(write_study(tmp_path, EDITED))
    first, *others = StudyTables(tmp_path / "rehearsal").data.sessions
    assert "3 kHz in 2 sessions;" in next(lines_used([first, first, *others]))


def test_the_usual_light_is_still_analysed_once_it_has_no_pin(tmp_path):
    study = STUDY.replace("    buzzer: {pin: A1, frequency: 1kHz}\n", "")
    rehearse(write_study(tmp_path, study))
    write_study(tmp_path, study.replace("{pin: D6, pulses: {on: 250ms, off: 750ms}}", "none"))
    assert set(StudyTables(tmp_path / "rehearsal")["ratios"]["cue"]) == {"tone+light"}
    assert "the light for 10 s" in said(tmp_path / "rehearsal")


def test_records_of_format_1_give_their_own_tone(tmp_path):
    stored = Path(__file__).parents[2] / "formats" / "v1" / "run"
    folder = shutil.copytree(stored, tmp_path / "run")
    study = (folder / "study.yaml").read_text(encoding="utf-8")
    assert "3kHz" in study
    write_study(folder, study.replace("3kHz", "8kHz"))
    assert "“tone” was a square wave of 3 kHz." in said(folder)
