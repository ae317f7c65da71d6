import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from forewarn.core.errors import InputError
from forewarn.core.record import read_record
from forewarn.core.record.study_history import load_history
from forewarn.lab import bookkeeping, rehearsal, running
from forewarn.lab.lab import open_lab
from forewarn.lab.running import RunOptions, run
from forewarn.rig.day.lineup import Wanted
from tests.rig.day.made_labs import (
    SHOCKS_ONLY,
    Script,
    edit_study,
    make_study,
    rehearse,
    rows_of,
    shock,
    write_record,
)


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory, forewarn):
    folder = make_study(tmp_path_factory.mktemp("étude") / "a study")
    done = forewarn("run", folder, "--virtual", "--yes", "--no-console", "--all", input="")
    return folder, rows_of(done.stdout)


def test_a_script_can_rehearse_a_whole_study_and_only_rehearsal_is_written(rehearsed):
    folder, rows = rehearsed
    assert [row["outcome"] for row in rows] == ["complete"] * 16
    assert sorted(path.name for path in folder.iterdir()) == ["rehearsal", "study.yaml"]


def test_the_welfare_log_has_each_rat_s_shocks_on_a_calendar_of_one_session_a_day(rehearsed):
    rows = rows_of((rehearsed[0] / "rehearsal/summaries/welfare.tsv").read_text(encoding="utf-8"))
    # [1-0;8/24] has 8 shocks, and [0.5-0.25;4/24] has 4 + 0.25 × 16.
    assert {row["rat"]: row["shocks_so_far"] for row in rows} == dict.fromkeys(
        ("A1", "A2", "B1", "B2"), "8"
    )
    own = [row for row in rows if row["rat"] == "A1"]
    assert [row["shock_seconds"] for row in own] == ["0", "2", "2", "0"]
    assert len({row["started"][:10] for row in own}) == 4


def test_each_day_has_a_page_with_a_cumulative_record_for_each_rat(rehearsed):
    pages = sorted((rehearsed[0] / "rehearsal/summaries").glob("*.html"))
    texts = [page.read_text(encoding="utf-8") for page in pages]
    assert [text.count("Cumulative record") for text in texts] == [4, 4, 4, 4]
    assert "simulated" in texts[0]


def test_a_session_is_never_run_twice(rehearsed, forewarn):
    done = forewarn("run", rehearsed[0], "--virtual", "--yes", "--rat", "a1", status=2)
    assert "already been run" in done.stderr
    assert f"delete the folder {rehearsed[0] / 'rehearsal'}" in done.stderr


def test_status_keeps_a_rehearsal_apart_from_the_real_study(rehearsed, forewarn):
    def counts(*options):
        rows = rows_of(forewarn("status", rehearsed[0], *options).stdout)
        return {(row["done"], row["due"], row["criterion"], row["state"]) for row in rows}

    assert counts("--virtual") == {("4", "0", "met", "finished")}
    assert counts() == {("0", "4", "n/a", "due")}


def test_a_rehearsal_gives_the_same_sessions_in_one_go_as_squad_by_squad(rehearsed, tmp_path):
    def sessions(folder):
        attempts = load_history(folder / "rehearsal").attempts
        starts = {a.record: datetime.fromisoformat(a.facts.started) for a in attempts}
        first = min(starts.values())
        return {
            name: (start - first, read_record(folder / "rehearsal" / name).body)
            for name, start in starts.items()
        }

    folder = make_study(tmp_path)
    for _ in range(8):
        rehearse(folder)
    assert sessions(folder) == sessions(rehearsed[0])


def test_a_whole_rehearsal_reads_the_study_no_more_often_for_having_more_days(
    tmp_path, monkeypatch
):
    def readings(days):
        counted = Mock(wraps=load_history)
        monkeypatch.setattr(bookkeeping, "load_history", counted)
        text = (
            f"groups: [G]\nrats: [R1, R2]\nphases: [{{name: p, sessions: {days}, duration: 1min}}]"
        )
        made = rehearse(make_study(tmp_path / str(days), text), to_the_end=True).result.made
        assert len(made) == 2 * days
        return counted.call_count

    assert readings(4) == readings(1)


def test_a_rehearsal_is_exported_apart_from_the_real_study(rehearsed, tmp_path, forewarn):
    folder = shutil.copytree(rehearsed[0], tmp_path / "study")
    out = forewarn("export", folder, "--format", "bids", "--virtual").stdout.strip()
    assert out == str(folder / "exports" / "rehearsal-bids")
    assert len(list(Path(out).rglob("*_events.tsv"))) == 16


def test_a_forgotten_virtual_is_pointed_out(rehearsed, tmp_path, forewarn):
    folder = shutil.copytree(rehearsed[0], tmp_path / "study")
    assert "add --virtual" in forewarn("analyze", folder, "schedules").stderr
    assert "withdraw 1" in forewarn("amend", folder, "exclude", "A1", "--why", "x").stderr


def test_a_rehearsal_that_never_began_is_not_analysed(tmp_path, forewarn):
    (make_study(tmp_path) / "rehearsal").mkdir()
    assert "nothing was rehearsed" in forewarn("analyze", tmp_path, "--virtual", status=2).stderr


def test_a_rehearsal_on_two_cores_gives_the_same_events(rehearsed, tmp_path, monkeypatch):
    monkeypatch.setattr(rehearsal, "WORTH_SHARING", 0)
    monkeypatch.setattr(running, "run_boxes", None)  # nothing is to run in this process
    options = RunOptions("me", Wanted(), False, yes=True, speed=None, to_the_end=True, cores=2)
    made = run(open_lab(make_study(tmp_path), virtual=True), options, Script().dialogue).made
    assert len(made) == 16
    for attempt in made:
        ours, theirs = (
            folder / "rehearsal" / attempt.record for folder in (tmp_path, rehearsed[0])
        )
        assert read_record(ours).body == read_record(theirs).body


def test_a_real_runner_loads_no_analysis_library_and_no_console():
    modules = "forewarn.cli.main, forewarn.lab.running, forewarn.rig.day.summary"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numba", "matplotlib", "textual", "wasmtime"} & set(loaded)


def test_yes_is_for_virtual_boxes_alone(tmp_path, forewarn):
    done = forewarn("run", make_study(tmp_path), "--yes", "--no-console", status=2)
    assert "virtual boxes alone" in done.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("answers", [["", "", "no"], ["", "", "", "y"], []])
def test_nothing_starts_without_a_yes(tmp_path, answers):
    with pytest.raises(InputError):
        rehearse(make_study(tmp_path), *answers, yes=False)
    assert not list(tmp_path.rglob("rat-*"))


def test_weights_are_kept_and_a_surprising_one_is_queried(tmp_path):
    folder = make_study(tmp_path, SHOCKS_ONLY, two=("food: VI 5s", "sessions: 2"))
    rehearse(folder, "heavy", "3000", "300,5 g", "", "yes", yes=False)
    talk = rehearse(folder, "200", "no", "290", "410", "yes", yes=False)
    assert "-33%" in talk.text
    weights = [(a.facts.box, a.facts.weight) for a in load_history(folder / "rehearsal").attempts]
    assert sorted(weights[:2], key=str) + sorted(weights[2:]) == [
        *((1, 300.5), (2, None)),
        *((1, 290), (2, 410)),
    ]


def test_a_blind_study_names_no_group_to_the_operator(tmp_path, forewarn):
    folder = make_study(tmp_path, blind=("title: Small", "title: <Small>\nblind: true"))
    seen = "".join(rehearse(folder, "", "", "yes", yes=False).text for _ in range(3))
    seen += forewarn("status", folder, "--virtual").stdout
    seen += "".join(p.read_text(encoding="utf-8") for p in folder.glob("rehearsal/summaries/*"))
    assert "A1" in seen
    assert "&lt;Small&gt;" in seen
    assert "paired" not in seen.lower()


def test_a_second_runner_is_refused(tmp_path, forewarn):
    with open_lab(make_study(tmp_path), virtual=True).in_charge():
        done = forewarn("run", tmp_path, "--virtual", "--yes", status=2)
    assert "already at work" in done.stderr


def test_a_rehearsal_copied_into_data_does_not_count_as_sessions_run(rehearsed, tmp_path):
    shutil.copytree(rehearsed[0] / "rehearsal", make_study(tmp_path) / "data")
    with pytest.raises(InputError, match="this record is of a virtual rat"):
        run(open_lab(tmp_path), RunOptions("me", Wanted(), console=False), Script().dialogue)


def test_too_little_disk_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5_000_000))
    with pytest.raises(InputError, match="5 MB free"):
        rehearse(make_study(tmp_path))


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("shocks_per_rat: 7", "8 shocks in all"),
        ("shocks_per_session: 3", "4 shocks in a session"),
        ("shock_duration: 0.2s", "a shock of 0.5s"),
        ("current: 0.4mA", "0.5 mA is over"),
    ],
)
def test_a_tighter_limit_applies_at_once_to_started_rats(tmp_path, limit, message):
    folder = make_study(tmp_path)
    for _ in range(4):
        rehearse(folder)
    edit_study(folder, "shock_gap: 1s", f"shock_gap: 1s, {limit}")
    with pytest.raises(InputError, match=message):
        rehearse(folder)
    assert len(load_history(folder / "rehearsal").attempts) == 8


def test_a_second_session_on_one_date_needs_again_and_must_fit_the_daily_budget(
    tmp_path, monkeypatch
):
    folder = make_study(tmp_path, limit=("shock_gap: 1s", "shock_gap: 1s, shocks_per_day: 5"))
    noon, evening = "2026-03-02T12:00:00+00:00", "2026-03-02T18:00:00+00:00"
    monkeypatch.setattr("forewarn.lab.lab.read_clock", lambda: datetime.fromisoformat(evening))
    write_record(folder / "data", "A1", [], started=noon)
    entries = [*shock(5), *shock(15, confirmed=False)]
    write_record(folder / "data", "A1", entries, day=2, phase="conditioning", started=noon)

    def refusal(again):
        options = RunOptions("me", Wanted(rats=["A1"], again=again), console=False)
        with pytest.raises(InputError) as refused:
            run(open_lab(folder), options, Script().dialogue)
        return refused.value.problem

    assert "already been run" in refusal(again=False)
    assert "6 shocks in a day" in refusal(again=True)


def test_a_rat_that_would_leave_training_short_of_its_criterion_is_pointed_out(tmp_path):
    folder = make_study(tmp_path, hard=("presses: 5", "presses: 5000"))
    texts = [rehearse(folder).text for _ in range(3)]
    assert ["of 5000 presses" in text for text in texts] == [False, False, True]
