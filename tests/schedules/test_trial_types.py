from collections import Counter
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forewarn.analysis.exporters.medpc_schedule import write_schedules
from forewarn.core.errors import InputError
from forewarn.core.study.model import Study
from forewarn.core.units import DAY, MINUTE, SECOND
from forewarn.lab.checking import check_study, design_warnings, load_checked
from forewarn.schedules.plans import plan_study
from forewarn.workflow.schedules import save_schedules
from tests.rig.day.made_labs import rows_of
from tests.schedules.designs import planned, protocol, sessions_of

S = SECOND


def intervals(session):
    return [b.onset - a.onset - a.duration for a, b in pairwise(session.trials)]


def test_fixed_onsets_give_each_group_its_own_stimuli(tmp_path):
    _, plans = planned(tmp_path, protocol("delay-and-trace"))
    session = sessions_of(plans, "conditioning", "trace_laser")[0]
    assert [trial.type for trial in session.trials] == ["alone"] * 2 + ["trace_laser"] * 3
    assert [(s.line, s.onset / S, s.end / S, s.is_cue) for s in session.trials[2].stimuli] == [
        ("laser", 498, 522, False),
        ("tone", 500, 520, True),
        ("shock", 540, 541, False),
    ]
    assert (session.duration, session.current) == ((820 + 41 + 60) * S, 0.7)
    assert sessions_of(plans, "conditioning", "delay")[0].shocks[0] == (519 * S, S)


def test_a_squad_that_shares_a_room_shares_its_times(tmp_path):
    _, plans = planned(tmp_path, protocol("delay-and-trace"))
    times = {(p.allocation.squad, tuple(t.onset for t in p.sessions[2].trials)) for p in plans}
    assert len(times) == len({onsets for _, onsets in times}) == 3


def test_trials_of_unequal_length_still_start_together_in_a_shared_room(tmp_path):
    shuffled = "timing: {lead_in: 1min, iti: 60s..90s, same_for: squad}\n    each_session: {alone: 2, delay: 3}"  # noqa: E501
    text = protocol("delay-and-trace")
    fixed = text[text.index("timing: {onsets") : text.index("     # a list")]
    swaps = [
        (f"[alone, alone, {t}, {t}, {t}]", f"{{alone: 2, {t}: 3}}")
        for t in ("trace", "trace_laser")
    ]
    _, plans = planned(tmp_path, text, (fixed, shuffled), *swaps)
    squad = [plan for plan in plans if plan.allocation.squad == 1]
    assert len({plan.allocation.group for plan in squad}) == 3
    tones = {tuple((t.cs_onset, t.kind) for t in plan.sessions[0].trials) for plan in squad}
    assert len(tones) == 1
    assert min(gap for plan in squad for gap in intervals(plan.sessions[0])) >= 60 * S


def test_a_range_of_intervals_is_uniform_and_runs_are_limited(tmp_path):
    _, plans = planned(tmp_path, protocol("discrimination"))
    sessions = sessions_of(plans, "discrimination")
    gaps = [gap / S for session in sessions for gap in intervals(session)]
    assert 150 <= min(gaps) < 151 and 209 < max(gaps) <= 210
    # 720 draws from a range of 60 s have a mean with a standard error of 0.65 s.
    assert sum(gaps) / len(gaps) == pytest.approx(180, abs=2)
    for session in sessions:
        types = [trial.type for trial in session.trials]
        assert sorted(Counter(types).values()) == [2, 4, 4, 6]
        assert max(len(list(run)) for _, run in groupby(types)) <= 2
        last = session.trials[-1]
        assert session.trials[0].onset == 5 * MINUTE
        assert session.duration == last.onset + last.duration + MINUTE


@settings(max_examples=150)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=3), st.integers(1, 3), st.integers(0, 99))
def test_a_limit_on_runs_is_kept_whenever_any_order_keeps_it(counts, longest, seed):
    each = {f"t{n}": count for n, count in enumerate(counts)}
    timing = {"iti": "1s", "longest_run": longest}
    study = Study.model_validate(
        {"seed": seed, "groups": "G", "rats_per_group": 1}
        | {"trial_types": {name: {"tone": "1s"} for name in each}}
        | {"phases": [{"name": "p", "each_session": each, "timing": timing}]}
    )
    # The commonest type needs one other trial between each two of its runs.
    if -(-max(counts) // longest) - 1 > sum(counts) - max(counts):
        with pytest.raises(InputError, match="in a row"):
            plan_study(study)
        return
    types = [trial.type for trial in plan_study(study)[0].sessions[0].trials]
    assert Counter(types) == each
    assert max(len(list(run)) for _, run in groupby(types)) <= longest


def test_a_list_of_intervals_is_used_without_replacement(tmp_path):
    _, plans = planned(tmp_path, protocol("renewal"))
    orders = {tuple(intervals(session)) for session in sessions_of(plans, "acquisition")}
    assert len(orders) == 6
    assert {tuple(sorted(order)) for order in orders} == {(14 * MINUTE, 17 * MINUTE, 20 * MINUTE)}


def test_adding_days_changes_no_earlier_day(tmp_path):
    _, before = planned(tmp_path, protocol("discrimination"))
    _, after = planned(tmp_path, protocol("discrimination"), ("sessions: 8", "sessions: 11"))
    assert [plan.sessions for plan in before] == [plan.sessions[:-3] for plan in after]


def test_roles_form_a_latin_square_within_each_sex(tmp_path):
    _, plans = planned(tmp_path, protocol("discrimination"))
    assert len({tuple(plan.allocation.roles.items()) for plan in plans}) == 6
    parts = Counter((p.allocation.sex, *part) for p in plans for part in p.allocation.roles.items())
    assert (len(parts), set(parts.values())) == (2 * 3 * 3, {1})
    for plan in plans:
        shocked = {t.cues for s in plan.sessions for t in s.trials if t.type == "danger_shock"}
        assert shocked == {(plan.allocation.roles["danger"],)}


def test_chambers_follow_their_roles_and_a_resting_group_stays_in_step(tmp_path):
    _, plans = planned(tmp_path, protocol("renewal"))
    assert set(Counter((p.allocation.group, p.allocation.roles["A"]) for p in plans).values()) == {
        2
    }
    for plan in plans:
        a, b = plan.allocation.roles["A"], plan.allocation.roles["B"]
        middle = {"ABA": [b] * 3, "AAA": [a] * 3, "no_extinction": []}[plan.allocation.group]
        assert [session.chamber for session in plan.sessions] == [a] * 4 + middle + [a]
        test = plan.sessions[-1]
        assert (test.day, test.rest_days, test.after) == (8, 3 - len(middle), 7 * DAY)
    for day in range(1, 9):
        places = [
            (plan.allocation.squad, plan.allocation.boxes[session.chamber])
            for plan in plans
            for session in plan.sessions
            if session.day == day
        ]
        assert len(places) == len(set(places))


def test_the_papers_notation_can_be_counterbalanced_with_one_line(tmp_path):
    text = """\
groups: [PR]
rats_per_group: 4
phases: [{name: conditioning, trials: {PR: "[0.5-0;4/20(40min)]"}}]
"""
    _, plain = planned(tmp_path, text)
    _, plans = planned(tmp_path, text + "counterbalance: [{roles: [tone], over: [tone, light]}]")
    cues = [{t.cues for t in plan.sessions[0].trials if t.cues} for plan in plans]
    assert sorted(map(sorted, cues)) == [[("light",)]] * 2 + [[("tone",)]] * 2
    assert [p.sessions[0].shocks for p in plans] == [p.sessions[0].shocks for p in plain]


def test_a_group_can_have_its_own_shock_and_sessions(tmp_path):
    text = """\
groups: [weak, strong]
rats_per_group: 1
shock: {duration: 0.5s, current: 0.3mA}
phases:
  - name: conditioning
    duration: 10min
    window: 1min
    shock: {duration: 0.2s}
    trials: {all: {pairs: {tone: 4}}}
    by_group: {strong: {sessions: 2, shock: {current: 0.9mA}}}
  - {name: test, duration: 1min}
"""
    _, plans = planned(tmp_path, text)
    days = {
        plan.allocation.group: [
            (s.day, len(s.shocks), s.current, s.rest_days) for s in plan.sessions
        ]
        for plan in plans
    }
    assert days == {
        "weak": [(1, 4, 0.3, 0), (3, 0, None, 1)],
        "strong": [(1, 2, 0.9, 0), (2, 2, 0.9, 0), (3, 0, None, 0)],
    }
    assert {length for s in sessions_of(plans, "conditioning") for _, length in s.shocks} == {
        S // 5
    }


def test_other_columns_are_factors_that_the_groups_share_evenly(tmp_path):
    rows = "".join(f"R{n},{n % 2 + 1}\n" for n in range(8))
    (tmp_path / "rats.csv").write_text(f"rat,Cohort\n{rows}", encoding="utf-8")
    text = "groups: [A, B]\nrats: rats.csv\nphases: [{name: p, duration: 1min}]\n"
    study, plans = planned(tmp_path, text)
    cohort = {rat.id: rat.factors["Cohort"] for rat in study.rats}
    assert set(Counter((p.allocation.group, cohort[p.allocation.rat]) for p in plans).values()) == {
        2
    }


@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("discrimination", "{safety: 10s}", "{safty: 10s}", r"line 25 .*Did you mean safety"),
        ("discrimination", "over: [low, high, noise]", "over: [low, high]", "line 19 .*no line"),
        ("discrimination", "high, noise]", "high, tone]", "line 19 .*tone is not a cue with a pin"),
        ("discrimination", "{safety: 10s}", "{safety: 10s, danger: 2s}", "line 25 .*at once.*D5"),
        ("discrimination", "{safety: 10s}", "{noise: 10s}", "line 25 .*plays the role"),
        ("discrimination", "longest_run: 2", "longest_run: 2, onsets: [1s]", "does not go with"),
        ("discrimination", "safety_alone: 4}", "safety_alone: 40}", "line 31 .*2 in a row"),
        ("discrimination", "150s..210s", "210s..150s", "line 31 .*runs backwards"),
        ("discrimination", "150s..210s", "150s..2h", "line 31 .*longer than 24h"),
        ("discrimination", "sessions: 8", "sessions: 40", "240 shocks in all is over the limit"),
        ("discrimination", "safety_alone: 4}", "safe: 4}", "line 32 .*safe, is not defined"),
        ("discrimination", "{id: F1, sex: F}", "{id: F1, grop: F}", "Did you mean group"),
        ("delay-and-trace", "[180s, 330s,", "[180s, 190s,", "line 19 .*before one of alone has"),
        ("delay-and-trace", "500s, 640s, 820s]", "500s]", "line 19 .*3 onsets for 5 trials"),
        ("delay-and-trace", "shock: {at: 19s}", "shock: 19s", r"line 13 .*shock: \{at: 19s\}"),
        ("delay-and-trace", "{at: 19s}", "[{at: 17s}, {at: 19s}]", "closer than the limit"),
        ("delay-and-trace", "{at: -2s, for: 24s}", "{at: -2s}", "line 15 .*no duration"),
        ("delay-and-trace", "      trace: {each", "      tracee: {each", "line 22 .*Did you mean"),
        ("delay-and-trace", "0.7mA", "1.5mA", "1.5 mA is over the limit"),
        ("renewal", "ABA: {chamber: B}", "ABA: {chamber: C}", "line 25 .*C, is not defined"),
        ("delay-and-trace", "    chamber: grey\n", "", "names no chamber.*one of: grey"),
        ("renewal", "ABA: {chamber: B}", "ABA: {name: B}", "line 25 .*unknown key `name`"),
        ("renewal", "    timing: {lead_in: 5min, iti: 5min, tail: 2min}\n", "", "when the trials"),
        ("serial-compound", "[first, second]", "[forward, second]", "line 7 .*name of a line"),
    ],
)
def test_a_design_that_cannot_be_run_is_refused_with_its_place(tmp_path, name, old, new, told):
    with pytest.raises(InputError, match=told):
        planned(tmp_path, protocol(name), (old, new))


def test_intervals_that_could_bring_two_shocks_too_close_are_refused_for_every_seed(tmp_path):
    swaps = (
        ("{first: 10s, shock: {at: 10s}}", "{first: 1s, shock: {at: 1s}}"),
        ("4min..8min", "1s..8min"),
    )
    with pytest.raises(InputError, match=r"timing\.iti.*could be 2s apart"):
        planned(tmp_path, protocol("serial-compound"), *swaps)


def test_check_draws_each_type_and_says_who_rests(tmp_path):
    planned(tmp_path, protocol("renewal"))
    text = check_study(tmp_path)
    assert f"paired  tone   {'#' * 40}  0s to 60s" in text
    assert f"shock  {'.' * 39}!  59.5s to 60s" in text
    assert "no_extinction: not run" in text
    assert "at least 14 days on the calendar" in text  # extinction ends on day 7, and then 7d
    assert "do not measure freezing" not in text
    assert "A is mint for 6 rats, almond for 6 rats" in text
    assert design_warnings(load_checked(tmp_path)) == []


def test_check_warns_of_uneven_roles_and_of_groups_that_a_blind_operator_can_tell(tmp_path):
    planned(tmp_path, protocol("renewal"), ("rats_per_group: 4", "rats_per_group: 3\nblind: true"))
    uneven, told = design_warnings(load_checked(tmp_path))
    assert "unbalanced in ABA, AAA, no_extinction" in uneven
    assert "in extinction the operator can tell groups apart by which rats are run, the ch" in told


@pytest.mark.parametrize(
    ("larger", "unit"), [("current: 0.8mA", "current: 0.4mA"), ("duration: 1s", "duration: 0.5s")]
)
def test_check_warns_of_unequal_shocks_that_the_models_would_take_as_equal(tmp_path, larger, unit):
    def warnings(settings):
        text = (
            "groups: [same, larger]\nrats_per_group: 1\nshock: {current: 0.4mA}\n"
            "trial_types: {paired: {tone: 10s, shock: {at: 10s}}}\n"
            "phases:\n- name: test\n  food: CRF\n  timing: {iti: 2min}\n"
            f"  each_session: {{paired: 2}}\n  by_group: {{larger: {{shock: {{{larger}}}}}}}\n"
        )
        planned(tmp_path, text + settings)
        return design_warnings(load_checked(tmp_path))

    given = f"magnitude: {{{unit}}}"
    (warning,) = warnings("")
    assert warning.endswith(f"put `{given}` under fits and virtual_rats.")
    (warning,) = warnings(f"fits: {{{given}}}")
    assert warning.endswith("under virtual_rats.")
    assert warnings(f"fits: {{{given}}}\nvirtual_rats: {{{given}}}") == []
    assert warnings(f"fits: {{models: []}}\nvirtual_rats: {{{given}}}") == []


def test_check_says_that_freezing_must_be_filmed_and_scored(tmp_path):
    planned(tmp_path, protocol("renewal") + "analysis: {measure: freezing}\n")
    assert "The boxes do not measure freezing. Film" in check_study(tmp_path)


def test_the_lists_for_people_give_each_stimulus_and_role(tmp_path):
    _, plans = planned(tmp_path, protocol("serial-compound"))
    save_schedules(tmp_path)
    rat = next(plan.allocation for plan in plans if plan.allocation.group == "forward")
    listed = rows_of((tmp_path / "schedules/allocation.tsv").read_text(encoding="utf-8"))
    assert next(row for row in listed if row["rat"] == rat.rat)["role_first"] == rat.roles["first"]
    trials = rows_of((tmp_path / f"schedules/rat-{rat.rat}.tsv").read_text(encoding="utf-8"))
    serial = next(row for row in trials if row["type"] == "serial")
    assert serial["stimuli"] == f"{rat.roles['second']} 300-330, {rat.roles['first']} 330-340"


def test_trials_that_medpcs_lists_cannot_hold_are_not_exported_as_others(tmp_path):
    _, plans = planned(tmp_path, protocol("serial-compound"))
    with pytest.raises(InputError, match="has trial types"):
        write_schedules(plans, tmp_path)


def test_check_refuses_a_pause_that_a_board_cannot_time(tmp_path):
    twice = "{tone: [1s, {at: 1.0001s, for: 1s}]}"
    planned(tmp_path, protocol("renewal"), ("alone: {tone: 60s}", f"alone: {twice}"))
    with pytest.raises(InputError, match=r"line 9 .*in extinction, .*less than"):
        check_study(tmp_path)


def test_a_range_written_with_a_dash_is_shown_its_form(tmp_path):
    with pytest.raises(InputError, match=r"write it as 2min\.\.4min"):
        planned(tmp_path, protocol("renewal"), ("4min..6min", "4-6min"))
