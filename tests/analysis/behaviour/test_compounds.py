"""The names of compounds, and the part of each that is measured. Values are worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from forewarn.analysis.behaviour.event_freezing import freezing
from forewarn.analysis.behaviour.event_ratios import ratios
from forewarn.analysis.behaviour.ratios import trial_counts
from forewarn.analysis.behaviour.wording import cue_name
from forewarn.analysis.dataset.cue_names import spellings_of
from forewarn.analysis.dataset.planned_sessions import planned_log
from forewarn.core.errors import InputError
from forewarn.core.events import CountedTrial
from forewarn.core.plan import Allocation, SessionPlan, Stimulus, Trial
from forewarn.core.study.analysis import Counting
from forewarn.core.units import SECOND
from tests.analysis.made_logs import events, log

CUES = ["tone", "light", "noise"]
TYPES = {
    "serial": [("light", 0, 20), ("tone", 25, 10)],
    "reversed": [("tone", 0, 10), ("light", 10, 20)],
    "together": [("tone", 0, 10), ("light", 0, 20)],
    "three": [("noise", 0, 10), ("tone", 10, 10), ("light", 10, 10)],
    "all_three": [("noise", 0, 10), ("tone", 0, 10), ("light", 0, 10)],
    "pips": [("tone", 0, 1), ("tone", 2, 1)],
    "alone": [("tone", 0, 10)],
}


def planned(*types, roles=None, **others):
    """A session whose trials start at 100 s, 200 s and so on."""
    trials = []
    for n, name in enumerate(types, start=1):
        own = [Stimulus(c, (100 * n + at) * SECOND, s * SECOND) for c, at, s in TYPES[name]]
        trials.append(Trial.of_type(1, n, name, own))
    session = SessionPlan(1, "test", 1, "operant", 900 * SECOND, True, trials=tuple(trials))
    made = planned_log(Allocation("R1", "all", None, 1, {}, roles=roles or {}), session)
    return replace(made, events={**made.events, **{k: events(v) for k, v in others.items()}})


def counts(*logs, **counting):
    return trial_counts(logs, CUES, "lever", Counting(**counting), "shock")


def imported(cs=("tone", "light"), options=None, **cues):
    session = log(900, lever=[1], **cues)
    return ratios([session], cs, "lever", tell=lambda _: None, **options or {})


@pytest.mark.parametrize(
    ("types", "names"),
    [
        (["serial", "reversed", "together"], ["light->tone", "tone->light", "tone+light"]),
        (["serial", "together"], ["light->tone", "tone+light"]),
        (["serial", "alone", "pips"], ["tone+light", "tone", "tone"]),
        (["three", "all_three", "serial"], ["noise->tone+light", "tone+light+noise", "tone+light"]),
    ],
)
def test_only_a_compound_with_several_orders_is_named_by_its_order(types, names):
    assert counts(planned(*types))["cue"].tolist() == names


def test_orders_that_different_rats_get_are_kept_apart():
    table = counts(planned("serial"), planned("reversed"))
    assert table["cue"].tolist() == ["light->tone", "tone->light"]


def test_the_order_is_that_of_the_roles():
    one, other = {"A": "light", "B": "tone"}, {"A": "tone", "B": "light"}
    table = counts(planned("serial", roles=one), planned("reversed", roles=other))
    assert table["cue"].tolist() == ["A+B", "A+B"]
    table = counts(planned("serial", roles=one), planned("serial", roles=other))
    assert table["cue"].tolist() == ["A->B", "B->A"]
    assert table["stimulus"].tolist() == ["light->tone", "light->tone"]


def test_names_are_read_in_any_case_and_spacing_but_not_in_any_order():
    names = ["light->tone", "tone->light", "tone+light", "noise->tone+light"]
    assert spellings_of("Light -> Tone", names) == ["light->tone"]
    assert spellings_of("light+tone", names) == ["tone+light"]
    assert spellings_of("noise->light+tone", names) == ["noise->tone+light"]
    assert cue_name("CS+") == "the “CS+” cue"


# The light is on from 100 to 120 s, and the tone from 125 to 135 s. The tone is alone at 200 s.
PRESSES = [70, 85, 90, 94, 99, 100, 110, 118, 122, 127, 135, 191, 195, 204]


@pytest.mark.parametrize(
    ("counting", "pre", "cs", "seconds", "ratio", "latency"),
    [
        ({}, 5, 5, (35, 35), 5 / 10, 0),
        ({"target": "tone"}, 3, 1, (10, 10), 1 / 4, 2),
        ({"target": "light"}, 4, 3, (20, 20), 3 / 7, 0),
        ({"target": "tone", "pre": "20s"}, 4, 1, (20, 10), 1 / 3, 2),
        ({"target": "tone", "pre": "iti"}, 5, 1, (100, 10), 1 / 1.5, 2),
        ({"target": ["tone", "light"]}, 5, 5, (35, 35), 5 / 10, 0),
    ],
)
def test_a_target_is_set_against_the_time_before_the_trial(
    counting, pre, cs, seconds, ratio, latency
):
    session = planned("serial", "alone", lever=PRESSES, shock=[(134.5, 0.5)])
    serial, alone = counts(session, **counting).itertuples()
    assert (serial.pre_count, serial.cs_count, serial.us_count) == (pre, cs, 1)
    assert (serial.pre_seconds, serial.cs_seconds) == seconds
    assert (serial.ratio, serial.latency) == pytest.approx((ratio, latency))
    assert not isinstance(serial.flags, str)
    assert (alone.cs_count, alone.cs_seconds) == (1, 10)


def test_the_rest_of_a_trial_is_no_part_of_the_next_baseline():
    session = planned("reversed", "alone")  # its light lasts until 130 s
    assert counts(session, target="tone", pre="iti")["pre_seconds"].tolist() == [100, 70]
    assert counts(session, target="tone", pre="80s")["flags"].iloc[1] == "pre_holds_cue"


def test_a_target_may_be_a_role():
    rats = [planned("serial", roles={"X": line}) for line in ("tone", "light")]
    assert counts(*rats, target="X")["cs_seconds"].tolist() == [10, 20]
    with pytest.raises(InputError, match=r"no timed compound has noise.*X"):
        counts(*rats, target="noise")


def test_freezing_is_scored_on_the_target_too():
    session = planned("serial", freezing=[(92, 2), (100, 28)])
    (row,) = freezing([session], ["tone", "light"], target="tone").itertuples()
    assert (row.onset, row.pre_percent, row.cs_percent) == (125, 20, 30)


@pytest.mark.parametrize("gap", [-5, 0, 0.05, 5])
def test_another_labs_serial_compounds_are_found(gap):
    tone = [(120 + gap, 10), (300, 10), (500, 10), (700, 10)]
    table = imported(light=[(100, 20), (310 + gap, 20), (500, 10)], tone=tone)
    assert table["cue"].tolist() == ["light->tone", "tone->light", "tone+light", "tone"]
    assert table["cs_seconds"].tolist() == pytest.approx([30 + gap, 30 + gap, 10, 10])


@pytest.mark.parametrize("jitter", [0.001, 0.004, 0.01, 0.05])
def test_jitter_makes_no_order(jitter):
    light = [(100 + jitter, 10), (300 - jitter, 10), (500, 10)]
    table = imported(tone=[(100, 10), (300, 10), (500, 10)], light=light)
    assert table["cue"].tolist() == ["tone+light"] * 3


def test_cues_that_only_ever_come_in_one_sequence_stay_apart_unless_asked():
    cues = {"light": [(100, 20), (300, 20)], "tone": [(120, 10), (320, 10)]}
    assert imported(**cues)["cue"].tolist() == ["light", "tone"] * 2
    assert imported(options={"target": "tone"}, **cues)["onset"].tolist() == [120, 320]


def test_a_long_gap_must_be_given():
    cues = {"light": [(100, 20)], "tone": [(145, 10), (400, 10)]}
    assert imported(**cues)["cue"].tolist() == ["light", "tone", "tone"]
    assert imported(options={"gap": "25s"}, **cues)["cue"].tolist() == ["tone+light", "tone"]
    with pytest.raises(InputError, match="give that `gap`"):
        imported(options={"target": "tone"}, **cues)


@pytest.mark.parametrize(
    ("light", "tone"),
    [
        ([(10, 800)], [(100, 10), (300, 10), (850, 10)]),  # a house light
        ([(100, 60), (220, 60)], [(160, 60), (280, 60), (600, 60)]),  # a multiple schedule
        ([(100, 10), (160, 10)], [(118, 10), (140, 10)]),  # short ITIs of 8, 12 and 10 s
    ],
)
def test_cues_that_are_merely_close_are_no_compound(light, tone):
    assert len(imported(light=light, tone=tone)) == len(light) + len(tone)


def test_a_serial_compound_of_cues_with_no_logged_end_lasts_to_the_end_of_the_last():
    cues = {"light": [(100, None)], "tone": [(110, None), (300, None)]}
    assert imported(options={"cs_duration": "10s"}, **cues)["cs_seconds"].tolist() == [20, 10]


@pytest.mark.parametrize("cues", [["tone", "light"], ["tone", "tone+light", "light->tone"]])
def test_a_table_of_counts_keeps_the_orders_that_it_names(cues):
    names = ["tone", "tone+light", "light->tone"]
    session = replace(log(0), counted=tuple(CountedTrial(name, 3, 1) for name in names))
    table = trial_counts([session], cues, "lever")
    assert table["cue"].tolist() == names
    assert np.allclose(table["ratio"], 0.25)
