"""Power within rats, between sexes, over several phases and for freezing."""

import json

import numpy as np
import pytest
from statsmodels.stats.power import TTestIndPower, TTestPower

from forewarn.analysis.behaviour.measures import FREEZING
from forewarn.analysis.fitting.power.candidates import rank_candidates
from forewarn.analysis.fitting.power.contrasts import power_curves, rats_needed
from forewarn.analysis.fitting.power.group_values import GroupValues
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.fitting.power.planned_tests import planned_tests
from forewarn.analysis.fitting.power.separation import separations
from forewarn.analysis.fitting.power.spread import REAL_FREEZING_SD, pilot_of
from forewarn.analysis.fitting.power.tested_periods import periods_of
from forewarn.analysis.fitting.power.wording import about_rats, about_spread
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.errors import InputError
from forewarn.core.study.model import Study
from forewarn.lab.presets import init_study
from forewarn.workflow.power_request import simulate_power
from tests.analysis.made_studies import make_study

ALIKE = {"gain_sd": 0, "novelty": 0, "freezing_baseline": 0.4, "freezing_sd": 0.01}


def design(contrasts, phases="test", **sections):
    """One group gets a pairing, in a session with no empty window, and the other a lone cue."""
    tight = {"lead_in": "1s", "iti": "1s", "tail": "1s"}
    return Study.model_validate(
        {
            "groups": ["paired", "control"],
            "rats": [{"id": f"R{n}", "sex": "FM"[n % 2]} for n in range(8)],
            "counterbalance": {"roles": ["danger", "safety"], "over": ["tone", "light"]},
            "trial_types": {
                "pairing": {"danger": "20s", "shock": {"at": "19.5s"}},
                "probe": {"danger": "20s"},
                "safe": {"safety": "20s"},
            },
            "phases": [
                {
                    "name": "training",
                    "timing": tight,
                    "each_session": ["pairing"],
                    "by_group": {"control": {"each_session": ["probe"]}},
                },
                {"name": "context", "duration": "15s"},
                {"name": "test", "timing": tight, "each_session": ["probe", "safe"]},
            ],
            "analysis": {"measure": "freezing", "test": {"phase": phases}, "contrasts": contrasts},
            "fits": {"models": []},
            "virtual_rats": ALIKE,
            **sections,
        }
    )


def test_each_cue_and_context_test_has_the_effect_that_one_pairing_gives():
    """The cue gains 0.1 and the chamber 0.05, of which the first test trial takes 0.00375."""
    curves = power_curves(design(["paired - control"], ["context", "test"]), most_rats=4)
    table = rats_needed(curves, 4).set_index(["phase", "cue"])
    assert table["effect"].to_dict() == pytest.approx(
        {("context", "no_cue"): 5, ("test", "danger"): 15, ("test", "safety"): 4.625}, abs=0.05
    )
    assert set(table["sd"]) == {REAL_FREEZING_SD}
    assert "SD of 27" in about_spread(table, False, None, freezing=True)


def test_freezing_before_the_cue_is_that_to_the_chamber():
    plan = design(["paired:danger:cs - paired:danger:pre"])
    assert power_curves(plan, most_rats=4)["effect"][0] == pytest.approx(10, abs=0.05)


@pytest.mark.parametrize(
    ("contrast", "formula", "share"),
    [
        ("paired:danger - paired:safety", TTestPower(), 1),
        ("paired:F:danger - paired:F:safety", TTestPower(), 0.5),
        ("(paired:danger - paired:safety) - (control:danger - control:safety)", TTestIndPower(), 1),
    ],
)
def test_power_within_rats_agrees_with_the_t_tests_formulas(contrast, formula, share):
    """These rats' two values are independent, so their difference has √2 times the SD."""
    curve = power_curves(design([contrast]), most_rats=20, spread=12).set_index("rats_per_group")
    for rats in (10, 20):
        expected = formula.power((15 - 4.625) / (12 * 2**0.5), rats * share, 0.05)
        assert curve.loc[rats, "power"] == pytest.approx(expected, abs=0.04)


def test_a_rats_values_keep_their_spread_and_their_correlation():
    means, correlation = np.array([[0.3], [0.6]]), np.array([[[1, 0.7], [0.7, 1]]])
    values = GroupValues(means, means, 0 * means, correlation).draw(generator(0), 0.15, 2000, 5)
    by_cell = values.swapaxes(0, 1).reshape(2, -1)
    assert by_cell.mean(axis=1) == pytest.approx([0.3, 0.6], abs=0.01)
    assert by_cell.std(axis=1) == pytest.approx([0.15, 0.15], abs=0.01)
    assert np.corrcoef(by_cell)[0, 1] == pytest.approx(0.7, abs=0.03)


def test_a_larger_group_keeps_the_planned_share_of_each_sex():
    rats = [{"id": f"R{n}", "sex": sex, "group": "paired"} for n, sex in enumerate("FFFM")]
    plan = design(["paired:F - paired:M"], rats=[*rats, {"id": "C", "group": "control"}])
    planned = planned_study(plan)
    tests = planned_tests(plan, periods_of(planned, planned.population.model).table, 12)
    females = tests.tests[0].members["paired:F"]
    assert females[0].cumsum()[[3, 7, 11]].tolist() == [3, 6, 9] and not females[1].any()


def test_an_effect_that_virtual_rats_lack_is_not_blamed_on_too_few_rats():
    table = rats_needed(power_curves(design(["F:danger - M:danger"]), most_rats=6), 4)
    assert "almost no effect to find in F:danger - M:danger" in about_rats(table, 0.8, 6)


def test_models_are_separated_by_freezing_only_as_far_as_the_noise_allows():
    models = {"models": ["rescorla_wagner", "contiguity"]}
    clear, noisy = (
        separations(planned_study(design(None, fits=models, virtual_rats=ALIKE | noise)))
        for noise in ({"freezing_sd": 0.01}, {"freezing_sd": 0.5})
    )
    assert clear["separation"][0] > 10 > noisy["separation"][0]


def test_the_default_spread_of_freezing_is_that_of_the_real_rats(real_data):
    path = real_data / "freezing_rat_motion" / "expected.json"
    rats = json.loads(path.read_bytes())["percent_freezing"]["Retrieval"]
    groups = {"A": [], "B": []}
    for rat, scores in rats.items():
        groups["A" if int(rat[3:]) <= 11 else "B"].append(np.mean(scores["ours_cs"][:5]))
    squares = sum(len(own) * np.var(own) for own in groups.values())
    assert round(np.sqrt(squares / (14 - 2))) == REAL_FREEZING_SD


def test_a_spread_in_the_units_of_the_other_measure_is_refused(tmp_path):
    for preset, sd in (("trace", 0.25), ("renewal", 25)):
        init_study(tmp_path / preset, preset)
        with pytest.raises(InputError, match=r"--sd.*not a likely SD"):
            simulate_power(tmp_path / preset, sd=sd)
    (tmp_path / "pilot").mkdir()
    make_study(tmp_path / "pilot", days=0)
    with pytest.raises(InputError, match="this pilot has ratios"):
        pilot_of(tmp_path / "pilot", FREEZING)


def test_a_candidate_is_refused_where_no_list_of_windows_could_take_it():
    with pytest.raises(InputError, match=r"--candidate.*study file"):
        rank_candidates(planned_study(design(None)), ["[1-0;5/300(10h)]"])


@pytest.mark.parametrize("sd", [0.05, 0.18, 0.27, 0.4])
def test_a_group_near_the_floor_or_ceiling_gets_the_sd_that_is_printed(sd):
    means = np.array([[0.03, 0.5, 0.97]])
    values = GroupValues(means, means, 0 * means, np.ones((3, 1, 1)))
    drawn = values.draw(generator(0), sd, 4000, 8)
    assert drawn.mean(axis=(0, 3)) == pytest.approx(means, abs=0.01)
    assert drawn.std(axis=(0, 3)) == pytest.approx(np.full((1, 3), sd), rel=0.03)
