import shutil

import pytest

from forewarn.core.errors import InputError
from forewarn.core.record.study_history import load_history
from forewarn.core.units import SECOND
from tests.rig.day.made_labs import amend, column, edit_study, make_study, rehearse, rows_of


@pytest.fixture(scope="module")
def after_days(tmp_path_factory):
    """Paired rats get 4 shocks on each conditioning day, and the others none."""
    root = tmp_path_factory.mktemp("days")
    folder = make_study(root / "0", null=('"[0.5-0.25;4/24(4min)]"', "0-0"))
    for day in "12":
        folder = shutil.copytree(folder, root / day)
        rehearse(folder)
        rehearse(folder)
    return root


@pytest.fixture
def trained(after_days, tmp_path):
    return shutil.copytree(after_days / "1", tmp_path / "study")


@pytest.fixture
def shocked(after_days, tmp_path):
    return shutil.copytree(after_days / "2", tmp_path / "study")


def sessions(folder, rat):
    own = load_history(folder / "rehearsal").by_rat[rat]
    return [(s.facts.day, s.facts.phase, s.facts.session) for s in own]


def test_an_amendment_is_listed_with_who_and_why_and_edits_no_record(shocked, forewarn):
    before = {path: path.read_bytes() for path in shocked.rglob("*.record")}
    words = ["dead-lever", "a1", "--day", 1, "--from", "40s", "--who", "=me", "--why", "a wire"]
    forewarn("amend", shocked, *words, "--virtual")
    (row,) = rows_of(forewarn("amend", shocked, "--virtual").stdout)
    assert (row["who"], row["why"]) == ("'=me", "a wire")
    assert "rat-A1/day001-training.record from 40s" in row["what"]
    history = load_history(shocked / "rehearsal")
    assert [s.dead_lever for s in history.by_rat["A1"]] == [((40 * SECOND, 60 * SECOND),), ()]
    assert {path: path.read_bytes() for path in before} == before


def test_an_amendment_needs_a_reason(shocked, forewarn):
    done = forewarn("amend", shocked, "exclude", "A1", "--virtual", status=2, input="")
    assert "--why" in done.stderr


def test_status_welfare_log_and_budget_all_follow_a_swap(shocked):
    amend(shocked, "swap A1 B1")
    had = {"A1": 0, "A2": 4, "B1": 4, "B2": 0}
    assert column(shocked, "shocks") == had
    log = rows_of((shocked / "rehearsal/summaries/welfare.tsv").read_text(encoding="utf-8"))
    assert {row["rat"]: int(row["shocks_so_far"]) for row in log} == had
    edit_study(shocked, "shock_gap: 1s", "shock_gap: 1s, shocks_per_rat: 4")
    assert rehearse(shocked, rats=["A1"]).result.whole
    with pytest.raises(InputError, match="8 shocks in all"):
        rehearse(shocked, rats=["A2"])


def test_a_rat_whose_place_was_taken_still_gets_its_session(trained):
    rehearse(trained, rats=["A1"])
    amend(trained, "wrong-rat A1 B1", "yes")
    assert column(trained, "shocks") == {"A1": 0, "A2": 0, "B1": 4, "B2": 0}
    rehearse(trained, to_the_end=True)
    assert column(trained, "shocks") == {"A1": 8, "A2": 8, "B1": 4, "B2": 0}
    assert set(column(trained, "done").values()) == {4}


def test_an_excluded_rat_is_not_run_until_that_is_withdrawn(trained):
    amend(trained, "exclude A1")
    rehearse(trained, to_the_end=True)
    assert column(trained, "done") == {"A1": 1, "A2": 4, "B1": 4, "B2": 4}
    amend(trained, "withdraw 1", "yes")
    assert column(trained, "due") == {"A1": 3, "A2": 0, "B1": 0, "B2": 0}


def test_repeats_skips_and_moves_change_what_is_run(trained):
    amend(trained, "repeat A1")
    amend(trained, "skip A1", phase="conditioning")
    amend(trained, "move A1", squad=3, box=2)
    rehearse(trained, to_the_end=True)
    assert sessions(trained, "A1") == [(1, "training", "1"), (2, "training", "2"), (5, "test", "1")]
    assert load_history(trained / "rehearsal").by_rat["A1"][-1].facts.box == 2


def test_an_edit_of_the_study_reaches_started_rats_only_by_replan(shocked):
    amend(shocked, "skip B1")
    edit_study(shocked, "name: test,", "name: test, sessions: 2,")
    edit_study(shocked, "duration: 0.5s", "duration: 0.25s")
    assert "study.yaml has changed" in rehearse(shocked, rats=["A2"]).text
    amend(shocked, "replan")
    assert "study.yaml has changed" not in rehearse(shocked, to_the_end=True).text
    history = load_history(shocked / "rehearsal")
    seconds = {
        rat: [s.state.shock_time / SECOND for s in own] for rat, own in history.by_rat.items()
    }
    assert (seconds["A1"], seconds["A2"]) == ([0, 2, 1, 0, 0], [0, 2, 2, 0, 0])
    assert (3, "conditioning", "2") not in sessions(shocked, "B1")


def test_a_study_goes_on_without_a_damaged_record_only_once_that_is_recorded(shocked, forewarn):
    names = ["rat-A1/day002-conditioning.record", "rat-A2/day002-conditioning.record"]
    for name in names:
        (shocked / "rehearsal" / name).write_bytes(b"forewarn-record\t1\n")
    assert f"lost {names[0]}" in forewarn("status", shocked, "--virtual", status=2).stderr
    with pytest.raises(InputError, match="was changed"):
        rehearse(shocked)
    amend(shocked, f"lost {' '.join(names)}")
    rehearse(shocked, to_the_end=True)
    assert column(shocked, "shocks")["A1"] == 8


def test_an_edited_stored_plan_is_refused(trained):
    path = trained / "rehearsal/rat-A1/trials.json"
    path.write_bytes(path.read_bytes().replace(b":500000", b":900000"))
    with pytest.raises(InputError, match=r"trials\.json: this file was changed"):
        rehearse(trained)


@pytest.mark.parametrize(
    ("words", "details", "message"),
    [
        ("exlude A1", {}, "Did you mean exclude"),
        ("exclude A9", {}, "no such rat"),
        ("exclude A1", {"day": 9}, "no record of day 9"),
        ("exclude A1", {"record": "x"}, "no such record"),
        ("exclude A1", {"start": "4s"}, "--from: it does not go with exclude"),
        ("swap A1", {}, "too few or too many.*swap RAT RAT"),
        ("swap A1 a1", {}, "the same rat"),
        ("dead-lever A1", {}, "--from: it is needed"),
        ("dead-lever A1", {"start": "40min"}, "lasted only 2:00"),
        ("dead-lever A1", {"start": "9s", "end": "8s"}, "not after"),
        ("repeat A1", {}, "has shocks"),
        ("remainder A1", {}, "no interrupted session"),
        ("skip A1", {"phase": "training"}, "no such session to come"),
        ("move A1", {"box": 9}, "has no box 9"),
        ("replan", {}, "agree with study.yaml"),
        ("lost rat-A1/day001-training.record", {}, "no damaged or missing record"),
        ("withdraw 1", {}, "no amendment"),
    ],
)
def test_an_amendment_that_makes_no_sense_is_refused(after_days, words, details, message):
    with pytest.raises(InputError, match=message):
        amend(after_days / "2", words, **details)
    assert not load_history(after_days / "2" / "rehearsal").amendments


def test_two_rats_cannot_be_in_one_place(shocked):
    squads, boxes = column(shocked, "squad"), column(shocked, "box")
    mate = next(rat for rat in squads if rat != "A1" and squads[rat] == squads["A1"])
    with pytest.raises(InputError, match="use swap"):
        amend(shocked, f"wrong-rat A1 {mate}")
    with pytest.raises(InputError, match=f"{mate} has box"):
        amend(shocked, "move A1", box=boxes[mate])


def test_a_forgotten_virtual_is_pointed_out(tmp_path, forewarn):
    rehearse(folder := make_study(tmp_path))
    refusal = forewarn("amend", folder, "swap", "A1", "A2", "--why", "x", status=2).stderr
    assert "A1: it has had no session yet" in refusal and "add --virtual" in refusal
