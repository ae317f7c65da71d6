"""Published kinds of design, from records with known effects to the report."""

import re

import pytest
from scipy import stats

from forewarn.analysis.report.gaps import gaps
from forewarn.api import StudyTables
from forewarn.core.errors import InputError
from forewarn.core.study.load import load_study
from forewarn.lab.checking import check_study
from forewarn.workflow.results.files import dataset
from tests.analysis.made_protocols import protocol, run, write_study
from tests.analysis.made_studies import SMALL

PAPERS_WORDS = r"partial|composite|Granger|verdict|\bP[RW]\b"
CODE_WORDS = r"no_cue|\bnan\b|cs_|us_|\[|\{"


@pytest.mark.parametrize(
    ("name", "headline", "methods", "absent"),
    [
        (
            "delay-and-trace",
            r"Rats in group delay froze more during the tone \(80% .* group trace \(20%\)",
            "the laser for 24 s starting 2 s before the CS, the tone for 20 s and the shock",
            r"lever|\bratios?\b|press|respon",
        ),
        (
            "discrimination",
            r"Rats suppressed more during the “danger” cue \(.*\) than during the “safety”",
            "“danger” was “high” for 2 rats, “low” for 2 rats and “noise” for 2 rats",
            "freez",
        ),
        (
            "renewal",
            r"Rats in group ABA suppressed more during the tone \(.*\) than rats in group AAA",
            "In group no_extinction, it began 10 days after each rat's last session",
            "The plan asked|shorter than the plan",
        ),
        (
            "serial-compound",
            r"Rats in group forward suppressed more during the “second” cue .* group unpaired",
            "“serial” had the “second” cue for 30 s and the “first” cue for 10 s starting at 30 s",
            "holds another cue",
        ),
    ],
    ids=["delay-and-trace", "discrimination", "renewal", "serial-compound"],
)
def test_the_headline_is_the_planned_contrast(tmp_path, report, name, headline, methods, absent):
    text = report(run(tmp_path, protocol(name)))
    assert re.search(f"measured trials {headline}", text)
    assert methods in text
    current = re.search(r"current: ([0-9.]+)mA", protocol(name))
    assert (f"set to {current[1]} mA" if current else "do not give the shock's current") in text
    assert not re.findall(f"(?i){absent}|{PAPERS_WORDS}|pellet|{CODE_WORDS}", text)


COUNTERBALANCED_COMPOUND = """
groups: [only]
rats_per_group: 4
counterbalance: [{roles: [added, first], over: [tone, light]}]
phases:
  - name: test
    duration: 20min
    window: 2min
    food: VI 60s
    trials: {all: {pairs: {added+first: 2}, cs_alone: {added: 1}}}
"""


def test_a_counterbalanced_compound_has_one_name_for_all_rats(tmp_path, report):
    text = report(run(tmp_path, COUNTERBALANCED_COMPOUND))
    assert set(re.findall(r"\w+\+\w+", text)) == {"added+first"}


def test_terms_pick_their_rats_and_trials_by_todays_study_file(tmp_path):
    text = protocol("discrimination").replace("sessions: 8", "sessions: 1")
    text = text.replace("sessions: [7, 8]", "trials: 2..3")
    text = text.replace("F:danger - M:danger", "(F:danger - F:safety) - (M:danger - M:safety)")
    run(tmp_path, text)
    tables = StudyTables(write_study(tmp_path, text.replace("F3, sex: F", "F3, sex: M")))
    trials = tables["ratios"].groupby(["rat", "cue"]).nth([1, 2])
    sums = trials.groupby(["rat", "cue"])[["pre_count", "cs_count"]].sum()
    ratios = (sums["cs_count"] / (sums["cs_count"] + sums["pre_count"] / 2)).unstack()
    gain = ratios["danger"] - ratios["safety"]
    expected = [
        stats.ttest_1samp(gain, 0).pvalue,
        stats.ttest_rel(ratios["danger"], ratios["uncertain"]).pvalue,
        stats.ttest_ind(gain[:2], gain[2:], equal_var=False).pvalue,
    ]
    assert tables["contrasts"]["p"].tolist() == pytest.approx(expected)
    assert set(tables["rats"].query("rat == 'F3'")["sex"]) == {"M"}
    events = tables["events"].query("role == 'danger' and subject == 'F1'")
    assert set(events["trial_type"]) == set(
        trials.query("rat == 'F1' and cue == 'danger'").stimulus
    )


def test_several_phases_and_a_context_test_are_compared(tmp_path, report):
    text = protocol("delay-and-trace").split("  contrasts:")[0] + (
        "  test: {phase: [context, test]}\n"
        "  contrasts: [delay - trace, 'delay:test:tone - delay:context:no_cue', cs - pre]\n"
    )
    assert (
        "Rats in group delay froze more during the tone in the test phase (80% of the time) than "
        "with no cue in the context phase (20%)."
    ) in report(run(tmp_path, text))
    table = StudyTables(tmp_path)["contrasts"].set_index(["contrast", "phase"])["estimate"]
    assert table.to_dict() == pytest.approx(
        {
            ("delay - trace", "context"): 0,
            ("delay - trace", "test"): 60,
            ("delay:test:tone - delay:context:no_cue", "test, context"): 60,
            ("cs - pre", "test"): 20,
        },
        abs=2,
    )


def test_more_freezing_supports_the_partial_warning_prediction(tmp_path, report):
    text = report(run(tmp_path, SMALL + "analysis: {measure: freezing}\n"))
    assert "The partial-warning prediction is supported" in text
    assert "(PW) rats froze more during the tone (80% of the time) than composite (C) rats" in text
    assert "The report also shows the ratio" in text


def test_a_role_with_a_lines_name_is_not_told_as_that_line(tmp_path, report):
    text = report(run(tmp_path, SMALL + "counterbalance: [{roles: [tone], over: [tone, light]}]\n"))
    assert "(PW) rats suppressed more during the “tone” cue (tone or light)" in text
    assert "during the tone" not in text
    assert "The cue called “tone” was “light” for 8 rats and “tone” for 8 rats." in text
    assert "The light (CS, as “tone”) lasted 120 s." in text


def test_methods_says_how_a_serial_compound_was_timed(tmp_path, report):
    text = report(run(tmp_path, protocol("serial-compound")))
    assert "one CS, from the first cue's onset to the last's end" in text
    assert "Different orders of the same cues were kept apart" in text


def test_the_report_says_which_part_of_a_compound_was_measured(tmp_path, report):
    text = protocol("serial-compound").split("analysis:")[0] + (
        "analysis:\n  test: {phase: second_order}\n  counting: {target: second}\n"
        "  contrasts: ['forward:second->first - unpaired:second']\n"
    )
    text = report(run(tmp_path, text))
    assert "during the “second” cue of the second->first compound" in text
    assert "the CS was the “second” cue alone, and the pre-CS period came just before the" in text
    assert "from the first cue's onset to the last's end" not in text


def test_a_gap_that_is_too_long_or_too_short_is_found(tmp_path):
    run(tmp_path, protocol("renewal"), wait=lambda session: 3 if session.day == 2 else 1)
    own = [gap for gap in gaps(dataset(tmp_path)) if gap.session.log.subject == "R01"]
    assert [gap.session.header.day for gap in own if gap.days > gap.planned_days] == [2]
    assert [gap.session.header.phase for gap in own if gap.is_short] == ["test"]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("discrimination", "danger - safety", "danger - safe", "no group safe,.*mean safety"),
        ("renewal", "ABA - AAA", "test - extinction", r"Write `phase: \[test, extinction\]`"),
        ("renewal", "trials: 1..2", "trials: 5", "no tested session has 5 trials"),
        ("renewal", "phase: test,", "phase: extinction,", "planned for no_extinction"),
        ("serial-compound", "forward - unpaired", "first - second", "planned for first"),
        ("serial-compound", "cue: second", "cue: tone", "Choose from: second"),
        ("delay-and-trace", "measure: freezing", "equivalence: 10", "no margin for a ratio"),
        ("delay-and-trace", "analysis:", "analysis:\n  equivalence: 0.1", "percentage points"),
        ("delay-and-trace", "analysis:", "analysis:\n  cs: [tone, laser]", "laser is a signal"),
    ],
)
def test_check_refuses_an_analysis_that_cannot_be_made(tmp_path, name, old, new, words):
    assert check_study(write_study(tmp_path, protocol(name)))
    with pytest.raises(InputError, match=rf"(?s)study.yaml.*{words}"):
        check_study(write_study(tmp_path, protocol(name).replace(old, new)))


def test_the_cues_are_the_rigs_or_the_lines_of_the_roles_named(tmp_path):
    text = protocol("discrimination")
    assert set(load_study(write_study(tmp_path, text)).analysis.cs) == {
        "light",
        "low",
        "high",
        "noise",
    }
    assert load_study(write_study(tmp_path, text + "  cs: danger\n")).analysis.cs == (
        "low",
        "high",
        "noise",
    )
