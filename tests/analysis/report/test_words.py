"""Each sentence is written from its own study, and the words of other kinds stay out."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from forewarn.analysis.behaviour.wording import spread
from forewarn.analysis.dataset.record_events import Remark
from forewarn.analysis.report.answer import answer, main_figure
from forewarn.analysis.report.claims import claim
from forewarn.analysis.report.findings import findings
from forewarn.analysis.report.flips import group_flips, rat_flips
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.quality import quality_flags
from forewarn.analysis.report.rats import remarks
from forewarn.api import StudyTables, import_into
from forewarn.core.record import amendments
from tests.analysis.made_studies import SMALL, amend, make_study


def report_input(folder, fits=None):
    tables = StudyTables(folder)
    return ReportInput(tables.data, tables, fits)


def appetitive_events():
    """Five numbered animals. Two cues each end in a pellet, and pokes rise from 2 to 6 or more."""
    for animal in range(1, 6):
        for session in (1, 2, 3):
            yield animal, session, 0, 700, "session"
            for trial in range(6):
                onset = 100 * (trial + 1)
                yield animal, session, onset, 10, ("tone", "click")[trial % 2]
                yield animal, session, onset + 10, 0.1, "pellet"
                for after in (-8, -4, *range(1, 7 + animal % 2)):
                    yield animal, session, onset + after, 0.1, "poke"


def test_an_appetitive_import_has_none_of_the_words_of_fear_or_of_the_paper(tmp_path, report):
    columns = ["subject", "session", "onset", "duration", "trial_type"]
    pd.DataFrame(appetitive_events(), columns=columns).to_csv(tmp_path / "log.csv", index=False)
    import_into(tmp_path / "study", tmp_path / "log.csv", tell=len, accept=True)
    amend(tmp_path / "study", amendments.ExcludeRat("5"))
    text = report(tmp_path / "study")
    # Two animals have 7/9, and two 6/8.
    assert "Animals responded more during the cues than just before (mean ratio 0.76, " in text
    assert "The analysis left out 1 animal: animal 5." in text
    assert "9 click trials with a pellet and 9 tone trials with a pellet" in text
    assert "There is one group" in text
    absent = (
        r"fear|safety|shock|suppress|freez|lever|current|partial|composite|condition under|lone US"
        r"|Granger|verdict|Welch|Holm|groups are|simulated|\brats?\b(?![_.]\w)|\bnan\b"
    )
    assert not re.findall(f"(?i){absent}", text)
    assert text.index("through the study") < text.index("What could change this")


def counts_study(folder, cs_counts, analysis):
    """Each rat presses 20 times before each cue, and these many times and one more during it."""
    rows = [
        (f"{group}{n}", group, cue, 20, count + (n + len(cue) * n // 2) % 2)
        for (group, cue), count in cs_counts.items()
        for n in range(4)
    ]
    table = pd.DataFrame(rows, columns=["rat", "group", "cue", "pre_count", "cs_count"])
    table.to_csv(folder / "counts.csv", index=False)
    import_into(folder / "study", folder / "counts.csv", tell=len)
    (folder / "study" / "study.yaml").write_text(f"analysis: {analysis}\n", encoding="utf-8")
    return report_input(folder / "study")


def test_each_form_of_contrast_is_put_into_words(tmp_path):
    counts = {("A", "tone"): 4, ("B", "tone"): 20, ("A", "light"): 40, ("B", "light"): 80}
    expected = {
        "A:tone - B:tone": "Animals in group A suppressed more during the tone (mean ratio 0.18) "
        "than animals in group B (0.51)",
        "B:tone - A:tone": "Animals in group B suppressed less during the tone (mean ratio 0.51) "
        "than animals in group A (0.18)",
        "A:light - B:light": "The ratio during the light was lower in group A (mean ratio 0.67) "
        "than in group B (0.80)",
        "B:tone - 0.5": "Animals in group B responded about as much during the tone as just before "
        "(mean ratio 0.51, where 0.5 is no change)",
        "A:tone - 0.3": "The ratio of animals in group A during the tone (mean ratio 0.18) was "
        "below 0.3",
        "(A:tone - A:light) - (B:tone - B:light)": "The contrast (A:tone − A:light) − (B:tone − "
        "B:light) was below zero (its means were A:tone 0.18, A:light 0.67, B:tone 0.51 and "
        "B:light 0.80)",
    }
    own = counts_study(tmp_path, counts, {"contrasts": list(expected)})
    found = findings(own.tables["contrasts"], own)
    assert {each.row.contrast: claim(each, own) for each in found} == expected


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    make_study(folder := tmp_path_factory.mktemp("small"))
    return report_input(folder)


def test_only_flips_that_clear_the_dead_band_are_told_for_rats_and_for_means(small):
    delta_p = {"R1": [0.3, 0.01, -0.4], "R2": [0.1, 0.1, 0.1], "R3": [0.006, -0.004, 0.001]}
    rows = [
        (rat, "A", "training", "tone", window, value)
        for rat, values in delta_p.items()
        for window, value in zip((10, 20, 40), values, strict=True)
    ]
    windows = pd.DataFrame(rows, columns=["rat", "group", "phase", "cue", "window", "delta_p"])
    own = replace(small, tables={"windows": windows})
    what = "The tone turns to signalling no shock"
    assert rat_flips(own).to_numpy().tolist() == [["training", "A", what, "10 s and 40 s", "R1"]]
    assert group_flips(own)["what"].tolist() == [f"{what} (Δp goes from 0.14 to −0.10)"]


def test_a_box_whose_clock_drifts_is_flagged_once_with_its_rats(small):
    boxes = {"R01": ("3", 0.005), "R02": ("3", 0.005), "R03": ("4", 0.001)}
    sessions = [
        replace(each, log=each.log.with_labels({"box": box}), drift=drift)
        for each in small.data.sessions
        for box, drift in [boxes.get(each.log.subject, ("1", None))]
    ]
    flags = quality_flags(replace(small, data=replace(small.data, sessions=sessions)))
    (flag,) = (each for each in flags if each not in quality_flags(small))
    assert flag.text.startswith("The clock of box 3 runs 0.50% slow, or 36 s in two hours.")
    assert list(flag.rats) == ["R01", "R02"]


@pytest.mark.parametrize(
    ("windows", "headline", "figure"),
    [("[1min, 2min]", "It is 2 min", "window_profile"), ("[]", "One is best", "comparison")],
)
def test_a_study_with_no_contrast_leads_with_what_the_models_say(
    tmp_path, windows, headline, figure
):
    fits = (
        f"fits: {{models: [ls_ln, contingency], windows: {windows}}}\nanalysis: {{contrasts: []}}"
    )
    make_study(tmp_path, SMALL.replace("fits: {models: []}", fits), days=1)
    told = {"headline": "One is best.", "window_statement": "It is 2 min. That is all."}
    found = answer(own := report_input(tmp_path, told))
    assert (found.headline, main_figure(own, found)) == (headline, f"fits/figures/{figure}")


def test_one_group_with_only_a_context_test_is_given_its_mean(tmp_path):
    rows = [(rat, 0, 100, "session") for rat in "AB"]
    rows += [("A", 10, 20, "freezing"), ("B", 10, 40, "freezing")]
    columns = ["subject", "onset", "duration", "trial_type"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "log.csv", index=False)
    import_into(tmp_path / "study", tmp_path / "log.csv", tell=len, accept=True)
    own = report_input(tmp_path / "study")
    assert answer(own).headline == "Animals froze 30% of the time with no cue"


@pytest.mark.parametrize(
    ("reason", "words", "flagged"),
    [("stop", "the session was stopped", False), ("late", "reached the board too late", True)],
)
def test_a_skipped_pellet_is_a_fault_unless_the_operator_stopped(small, reason, words, flagged):
    first, *others = small.data.sessions
    skipped = Remark(6_000_000, "skipped", "feeder", f"6100000 {reason}")
    data = replace(small.data, sessions=[replace(first, remarks=(skipped,)), *others])
    assert remarks(data)["text"].item().endswith(words)
    flags = quality_flags(replace(small, data=data))
    assert any("skipped: feeder" in flag.text for flag in flags) == flagged


def test_a_shock_logged_just_before_its_cue_is_not_at_minus_zero():
    assert spread([-0.001, 0.0]) == "0"
    assert spread([-0.5, 0.0]) == "-0.5 to 0"
