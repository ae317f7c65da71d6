"""A protocol that no preset has, with a student's first mistakes, from `check` to the report."""

import re

import pandas as pd
import pytest
from scipy import stats

from forewarn.analysis.behaviour.within_cs import timing_tables
from forewarn.analysis.figures import behaviour
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.methods import methods
from forewarn.api import StudyTables
from forewarn.core.errors import InputError
from forewarn.lab.checking import check_study, design_warnings, load_checked
from forewarn.workflow.results.files import dataset
from tests.analysis.made_protocols import run, write_study
from tests.rig.day.made_labs import rehearse

STUDY = """\
groups: [serial, together]
rats_per_group: 4
counterbalance: [{roles: [danger, other], over: [tone, light]}]
trial_types:
  paired: {danger: 30s, shock: {at: 29.5s}}
  alone: {danger: 30s}
  in_turn: {other: 30s, danger: {at: 35s, for: 30s}}
  at_once: {other: 30s, danger: 30s}
phases:
  - {name: training, food: CRF, timing: {iti: 2min}, each_session: {paired: 2}}
  - name: test
    food: VI 60s
    duration: 20min
    timing: {iti: 2min}
    by_group:
      serial: {each_session: {alone: 2, in_turn: 2}}
      together: {each_session: {alone: 2, at_once: 2}}
fits: {models: []}
analysis:
  counting: {target: danger}
"""
NO_LEVER = STUDY.replace("    food: VI 60s\n", "")
LEVER = "no cue in test is given with a lever present.*Give the test `food`"


def test_a_test_with_no_lever_is_found_before_any_shock_and_named_after(tmp_path, report):
    assert not re.search(LEVER, str(design_warnings(load_checked(write_study(tmp_path, STUDY)))))
    assert re.search(LEVER, design_warnings(load_checked(write_study(tmp_path, NO_LEVER)))[0])
    with pytest.raises(InputError, match=LEVER):
        check_study(write_study(tmp_path, NO_LEVER + "  contrasts: [serial - together]"))
    assert "The test was run with no lever" in report(run(tmp_path, NO_LEVER))


def test_a_group_with_no_trials_is_named_and_the_remedy_works(tmp_path):
    own = "      together: {each_session: {alone: 2, at_once: 2}}\n"
    with pytest.raises(InputError, match=r"group together has no trial types.*each_session: \{\}"):
        check_study(write_study(tmp_path, STUDY.replace(own, "")))
    text = STUDY.replace(own, "      together: {each_session: {}}\n")
    assert "no trials." in check_study(write_study(tmp_path, text))


def test_check_gives_the_length_of_a_session_that_has_one(tmp_path):
    text = " ".join(check_study(write_study(tmp_path, STUDY)).split())
    assert text.count("The session lasts 20min, or until 1min after the last trial") == 2
    assert text.count("The session goes on for 1min after the last") == 1


def test_the_headline_passes_over_comparisons_that_could_not_be_tested(tmp_path, report):
    contrasts = "  contrasts: [serial - together, danger - other->danger]"
    text = report(run(tmp_path, STUDY + contrasts))
    assert len(StudyTables(tmp_path)["contrasts"]) == 4  # no compound is given to both groups
    assert "The difference, serial − together, is" in text
    assert "only p is corrected for 4 comparisons" in text  # Holm's method counts them all
    assert re.search(r"In group serial, [^.]* “danger” cue", text)


def test_rats_are_compared_by_the_cue_that_plays_a_role(tmp_path):
    settings = "  test: {cue: danger}\n  contrasts: [danger=tone - danger=light]"
    assert check_study(write_study(tmp_path, STUDY + settings))
    tables = StudyTables(run(tmp_path, STUDY + settings))
    trials = tables["ratios"].query("phase == 'test' and cue == 'danger'")
    sums = trials.groupby(["stimulus", "rat"])[["pre_count", "cs_count"]].sum()
    ratios = sums["cs_count"] / sums.sum(axis=1)
    expected = stats.ttest_ind(ratios["tone"], ratios["light"], equal_var=False)
    assert tables["contrasts"]["t"].item() == pytest.approx(expected.statistic)
    assert set(tables["rats"].query("danger == 'tone'")["rat"]) == set(ratios["tone"].index)


def test_the_anova_says_when_it_has_other_trials_than_the_contrasts(tmp_path, report):
    text = STUDY.replace("    duration: 20min\n", "    sessions: 2\n")
    assert "not the same ones as the comparisons" not in report(run(tmp_path, text))
    write_study(tmp_path, text + "  test: {trials: 1}")
    assert "not the same ones as the comparisons" in report(tmp_path)


def test_the_raster_gives_each_kind_of_trial_its_own_panel_and_times(tmp_path):
    data = dataset(run(tmp_path, STUDY))
    figure = behaviour.raster(timing_tables(data)["raster"], data.groups)
    assert {axes.get_title("left"): axes.get_xlim() for axes in figure.axes} == {
        "serial: danger": (-30, 30),
        "serial: other->danger": (-65, 30),
        "together: danger": (-30, 30),
        "together: danger+other": (-30, 30),
    }


def test_the_test_trials_of_two_phases_are_not_joined_by_a_line():
    table = pd.DataFrame({"phase": ["retrieval", "extinction"]})
    table = table.assign(rat="R1", group="a", cue="tone", test_trial=1, ratio=0.2)
    titles = [axes.get_title("left") for axes in behaviour.trial_ratios(table, ["a"]).axes]
    assert titles == ["retrieval: tone", "extinction: tone"]


def test_check_says_when_contrasts_make_more_tests_than_their_number(tmp_path):
    def said(contrast):
        text = check_study(write_study(tmp_path, STUDY + f'  contrasts: ["{contrast}"]'))
        return " ".join(text.split())

    # danger, other->danger and other+danger
    assert "Holm's correction will be for 3 tests." in said("serial - together")
    assert "Holm" not in said("serial:danger - together:danger")


def test_methods_gives_the_tone_and_the_time_of_the_shock_in_a_contingency_design(tmp_path):
    study = """\
groups: [G]
rats_per_group: 2
boxes: {operant: [1, 2]}
rig: {tone: 3kHz}
shock: {placement: 10s}
phases: [{name: test, food: VI 60s, trials: {G: "[1-0;2/10(20min)]"}}]
fits: {models: []}
"""
    rehearse(write_study(tmp_path, study))
    tables = StudyTables(tmp_path / "rehearsal")
    text = " ".join(text for _, text in methods(ReportInput(tables.data, tables)))
    assert "“tone” was a square wave of 3 kHz" in text
    assert "A paired US began 10 s after the CS's onset." in text


def test_a_session_with_no_cue_is_not_counted_as_a_trial(tmp_path, report):
    study = """\
groups: [G]
rats_per_group: 2
trial_types: {paired: {tone: 20s, shock: {at: 19s}}}
phases:
  - {name: habituation, duration: 5min}
  - {name: test, timing: {iti: 1min}, each_session: {paired: 3}}
analysis: {measure: freezing}
fits: {models: []}
"""
    assert "4 sessions · 6 measured trials" in report(run(tmp_path, study))
