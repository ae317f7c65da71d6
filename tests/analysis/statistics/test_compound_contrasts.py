"""Orders of a compound through a whole study, and what `check` says before `analyze` does."""

import pytest

from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.fitting.evidence import evidence_of
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.statistics.study_tests import statistics_tables, study_test
from forewarn.api import StudyTables, import_into
from forewarn.core.errors import InputError
from forewarn.core.study.load import load_study
from forewarn.lab.checking import check_study
from tests.analysis.made_protocols import run, write_study

STUDY = """\
groups: [a, b]
rats_per_group: 2
counterbalance: [{roles: [danger, other], over: [tone, light]}]
trial_types:
  forth: {other: 30s, danger: {at: 30s, for: 10s}, shock: {at: 40s}}
  back: {danger: 10s, other: {at: 10s, for: 30s}}
  both: {danger: 10s, other: 10s}
phases:
  - {name: training, food: CRF, timing: {iti: 2min}, each_session: {forth: 2}}
  - name: test
    food: CRF
    timing: {iti: 2min}
    each_session: [forth, back, both]
analysis:
"""
NAMES = ["other->danger", "danger->other", "danger+other"]


def dataset(folder):
    return load_dataset(folder, load_study(folder))


def test_contrasts_fits_and_power_keep_the_orders_apart(tmp_path):
    data = dataset(run(tmp_path, STUDY + "  contrasts: [other->danger - danger -> other, a - b]"))
    tables = statistics_tables(data)
    rats = tables["rats"].pivot(index="rat", columns="cue", values="ratio")
    assert set(rats) == set(NAMES)
    contrasts = tables["contrasts"]
    assert contrasts["estimate"][0] == pytest.approx((rats[NAMES[0]] - rats[NAMES[1]]).mean())
    assert sorted(contrasts["cue"][1:]) == sorted(NAMES)
    for evidence in (evidence_of(data), planned_study(data.study).evidence):
        assert evidence.trials["cue"].tolist() == [NAMES[0], NAMES[0], *NAMES] * 4
    assert "call back trials danger->other, and measure them as a whole" in check_study(tmp_path)


def test_a_compound_has_its_name_before_the_other_orders_are_given(tmp_path):
    run(tmp_path, STUDY.replace("[forth, back, both]", "[forth]"))
    assert set(StudyTables(tmp_path)["ratios"]["cue"]) == {"danger+other"}
    write_study(tmp_path, STUDY)
    assert set(StudyTables(tmp_path)["ratios"]["cue"]) == {"other->danger"}


@pytest.mark.parametrize(
    ("tested", "setting", "words"),
    [
        ("[forth, back]", "test: {cue: danger+other}", "danger->other.* other->danger"),
        ("[forth, back]", "contrasts: [danger+other - danger]", "Write danger->other or other"),
        ("[forth]", "contrasts: [other->danger - danger]", r"Write danger\+other\. A name"),
        ("[forth]", "counting: {target: tone}", "no timed compound has tone.*danger, other"),
    ],
)
def test_check_and_analysis_refuse_a_name_that_no_trial_has(tmp_path, tested, setting, words):
    run(tmp_path, STUDY.replace("[forth, back, both]", tested) + f"  {setting}\n")
    with pytest.raises(InputError, match=rf"study.yaml, line 15 .*{words}"):
        check_study(tmp_path)
    with pytest.raises(InputError, match=words):
        study_test(dataset(tmp_path))


def test_check_refuses_to_compare_groups_on_an_order_that_only_one_gets(tmp_path):
    text = STUDY.replace(
        "[forth, back, both]", "[forth]\n    by_group: {b: {each_session: [back]}}"
    )
    with pytest.raises(InputError, match="share no tested cue"):
        check_study(write_study(tmp_path, text + "  contrasts: [a - b]"))
    named = "  contrasts: ['a:other->danger - b:danger->other']"
    assert check_study(write_study(tmp_path, text + named))


def test_a_model_predicts_the_part_that_is_measured(tmp_path):
    def evidence(counting):
        return planned_study(load_study(write_study(tmp_path, STUDY + counting))).evidence

    model = load_model("rescorla_wagner")
    whole, first, last = (
        evidence(f"  counting: {{target: [{target}]}}").strength(model)({})[1, 0]
        for target in ("", "other", "danger")
    )
    # The two cues have gained alike from one pairing. Until the second starts, only one is there.
    assert whole > 0
    assert (first, last) == pytest.approx((whole / 2, whole))
    timed = evidence("  counting: {target: danger}").learner_input().for_model(load_model("td"))
    own = timed.trial == 0
    assert timed.onset[own] @ timed.weight[own] == pytest.approx(150e6)  # 30 s after the lead-in


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("contrasts: [a - c]", "there is no group c"),
        ("contrasts: [a - b, a - b]", "twice"),
        ("contrasts: [test - training]", "training is not a tested phase"),
        ("test: {phase: tset}", "Did you mean test"),
        ("test: {sessions: 2}", "no session 2"),
        ("test: {trials: 2}", "no session has 2 trials"),
        ("test: {cue: noise}", "no test trial has noise"),
        ("counting: {target: tone}", "no timed compound has tone"),
        ("cs: [tones]", "no event is named tones. Did you mean tone"),
        ("response: levre", "no event is named levre. Did you mean lever"),
        ("us: shok", "no event is named shok. Did you mean shock"),
    ],
)
def test_check_refuses_what_the_analysis_of_an_imported_study_would(tmp_path, setting, words):
    rows = ["subject,group,phase,session,onset,duration,trial_type"]
    for whose in (f"{g}{n},{g},{p},1" for g in "ab" for n in "12" for p in ("training", "test")):
        events = ("0,200,session", "95,0,lever", "100,10,tone", "110,1,shock")
        rows += [f"{whose},{row}" for row in events]
    (tmp_path / "events.csv").write_text("\n".join(rows), encoding="utf-8")
    folder = tmp_path / "study"
    import_into(folder, [tmp_path / "events.csv"], accept=True)
    assert check_study(write_study(folder, "analysis: {}")).endswith("tested cues are: tone.")
    write_study(folder, f"analysis:\n  {setting}\n")
    with pytest.raises(InputError, match=words):
        statistics_tables(dataset(folder))
    with pytest.raises(InputError, match=rf"study.yaml, line 2 .*{words}"):
        check_study(folder)
