"""Importing into a study: what is written, what is refused, and how sessions are labelled."""

import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.fitting.evidence import evidence_of
from forewarn.analysis.importers import storing
from forewarn.analysis.importers.profile import Roles
from forewarn.api import StudyTables
from forewarn.core.errors import InputError
from forewarn.core.folder import find_records
from forewarn.core.record import read_record
from forewarn.core.record.ledger import read_ledger
from forewarn.core.study.load import load_study
from forewarn.workflow.importing import import_into
from tests.analysis.importers import made_files as made
from tests.analysis.importers.made_files import conditioning, medpc_file, medpc_text, packed


class Lab:
    def __init__(self, folder):
        self.folder, self.study, self.files = folder, folder / "my study", 0

    def file(self, events, subject="R1", day=1, **header):
        self.files += 1
        text = medpc_text(packed(events), subject, f"03/{day:02d}/25", **header)
        return medpc_file(self.folder / f"!file {self.files}", text)

    def add(self, *files, labels=None, events=made.EVENTS, **options):
        told, table = [], labels and self.folder / "groups.csv"
        if table:
            table.write_text(labels, encoding="utf-8")
        profile = made.packed_profile(events=events)
        import_into(self.study, files, profile, labels=table, tell=told.append, **options)
        return "\n".join(told)

    def sessions(self, *labels):
        logs = load_dataset(self.study, load_study(self.study)).logs
        return [tuple(map(log.label, labels)) for log in logs]

    def contents(self):
        return {path: path.read_bytes() for path in self.study.rglob("[!.]*") if path.is_file()}


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_a_new_study_is_drafted_and_gives_the_counts_in_the_file(lab):
    events = conditioning(1)
    (lab.folder / "empty").touch()
    told = lab.add(lab.file(events), lab.folder / "empty")
    analysis = load_study(lab.study).analysis
    assert (analysis.cs, analysis.us, analysis.response) == (("tone",), "shock", "lever")
    assert (analysis.direction, analysis.test.sessions) == ("aversive", ("last",))
    assert "Skipped as empty" in told
    assert "response: lever" in told
    presses = [tick for tick, code in events if code == made.PRESS]
    counts = [
        [sum(start <= tick < start + 3000 for tick in presses) for start in (onset - 3000, onset)]
        for onset in (30_000, 60_000, 90_000, 120_000)
    ]
    assert StudyTables(lab.study)["ratios"][["pre_count", "cs_count"]].values.tolist() == counts
    (record,) = map(read_record, find_records(lab.study))
    assert record.sealed
    assert record.header.source["file"] == "!file 1"


def test_a_session_imported_late_takes_its_place_and_no_record_changes(lab):
    lab.add(lab.file(conditioning(1, trials=2), day=9))
    before = lab.contents()
    lab.add(lab.file(conditioning(2, trials=3), subject="r1", day=2))
    assert all(path.read_bytes().startswith(content) for path, content in before.items())
    ratios = StudyTables(lab.study)["ratios"]
    assert ratios[["rat", "session"]].values.tolist() == [["R1", "1"]] * 3 + [["R1", "2"]] * 2


def test_a_session_imported_twice_counts_once(lab):
    first, copy = lab.file(conditioning(1)), lab.file(conditioning(1))
    assert "Skipped 1 duplicate" in lab.add(first, copy)
    before = lab.contents()
    assert "Imported 0 session" in lab.add(copy)
    assert lab.contents() == before


def test_a_changed_or_renamed_copy_is_refused_and_nothing_is_added(lab):
    lab.add(lab.file(conditioning(1)))
    before, good = lab.contents(), lab.file(conditioning(3), day=2)
    with pytest.raises(InputError, match="with other events"):
        lab.add(good, lab.file(conditioning(2)))
    with pytest.raises(InputError, match="imported twice"):
        lab.add(good, lab.file(conditioning(1), subject="R2"))
    assert lab.contents() == before


def test_a_false_start_is_part_of_the_session_that_follows_it(lab):
    files = [
        lab.file(conditioning(1), start="9:05:00"),
        lab.file([(100, made.PRESS), (900, made.PRESS)]),
        lab.file(conditioning(2), day=2),
    ]
    assert "false start" in lab.add(*files)
    assert lab.sessions("session", "part") == [("1", "1"), ("1", "2"), ("2", "1")]


def test_a_failure_while_writing_leaves_nothing(lab, monkeypatch):
    lab.add(lab.file(conditioning(1)))
    before, sync = lab.contents(), storing.RecordWriter.sync

    def fill_the_disk(writer):
        sync(writer)
        if b'"R3"' in writer.path.read_bytes():
            raise OSError("No space left on device")

    monkeypatch.setattr(storing.RecordWriter, "sync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        lab.add(*(lab.file(conditioning(n), f"R{n}") for n in (2, 3)))
    assert lab.contents() == before


def test_a_new_study_has_all_its_records_before_it_has_a_study_file(lab, monkeypatch):
    rename, seen = Path.rename, []

    def watch(draft, path):
        moved = rename(draft, path)
        seen.append((len(find_records(lab.study / "data")), (lab.study / "study.yaml").exists()))
        return moved

    monkeypatch.setattr(Path, "rename", watch)
    lab.add(*(lab.file(conditioning(n), f"R{n}") for n in (1, 2, 3)))
    assert seen == [(3, False), (3, True)]


def killed_while_importing(lab, files, moves):
    """Import in a process that dies, with no chance to tidy up, after this many moves."""
    code = f"""
import os, pathlib, sys
from forewarn.workflow.importing import import_into
from tests.analysis.importers.made_files import packed_profile

rename, done = pathlib.Path.rename, []
def rename_and_die(draft, path):
    done.append(rename(draft, path))
    if len(done) == {moves}:
        os._exit(9)
pathlib.Path.rename = rename_and_die
import_into(sys.argv[1], sys.argv[2:], packed_profile())
"""
    command = [sys.executable, "-c", code, lab.study, *files]
    assert subprocess.run(command, cwd=Path(__file__).parents[3]).returncode == 9


@pytest.mark.parametrize(("is_new", "moves"), [(True, 1), (False, 1), (False, 3)])
def test_a_killed_import_is_never_analysed_in_part_and_is_completed_by_running_it_again(
    lab, is_new, moves
):
    files = [lab.file(conditioning(n), f"R{n}") for n in (1, 2, 3, 4)]
    if not is_new:
        lab.add(files[0])
    killed_while_importing(lab, files, moves)
    if len(find_records(lab.study / "data")) < 4:
        with pytest.raises(InputError, match="record is missing, and 1 more"):
            lab.sessions()

    lab.add(*files)
    logs = load_dataset(lab.study, load_study(lab.study)).logs
    assert [log.subject for log in logs] == ["R1", "R2", "R3", "R4"]
    listed = read_ledger(lab.study / "data" / "ledger.log").files
    assert {name: file.sha256 for name, file in listed.items()} == {
        path.relative_to(lab.study / "data").as_posix(): sha256(path.read_bytes()).hexdigest()
        for path in find_records(lab.study / "data")
    }
    assert not list(lab.study.glob(".importing-*"))


def test_a_mistyped_profile_is_matched_to_the_files_beside_it(lab):
    (lab.folder / "motion.yaml.txt").touch()
    with pytest.raises(InputError, match=r"Did you mean \S+motion.yaml.txt\?"):
        import_into(lab.study, lab.file(conditioning(1)), lab.folder / "motion.yaml")


@pytest.mark.parametrize("is_new", [True, False])
def test_a_failure_to_write_the_ledger_leaves_nothing(lab, monkeypatch, is_new):
    if not is_new:
        lab.add(lab.file(conditioning(1)))
    before = lab.contents()

    def fill_the_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr("forewarn.workflow.importing.append_to_ledger", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        lab.add(lab.file(conditioning(2), "R2"))
    assert lab.contents() == before


@pytest.mark.parametrize(
    ("suppression", "changes", "message"),
    [
        (1, {}, "lever never occurs during any CS"),
        (0, {"tone": {"start": 51, "end": 60}}, "CS tone never occurs"),
        (0, {"tone": 50}, "CS tone never ends"),
        (0, {"lever": 11}, "response lever never occurs"),
    ],
)
def test_what_would_fake_a_result_is_refused_unless_accepted(lab, suppression, changes, message):
    file, events = lab.file(conditioning(1, suppression=suppression)), made.EVENTS | changes
    with pytest.raises(InputError, match=message):
        lab.add(file, events=events)
    assert not lab.study.exists()
    assert message in lab.add(file, events=events, accept=True)


def test_of_two_responses_neither_is_guessed(lab):
    file, events = lab.file(conditioning(1)), made.EVENTS | {"left_lever": 11}
    with pytest.raises(InputError, match="any of lever, left_lever could be the response"):
        lab.add(file, events=events)
    lab.add(file, events=events, given=Roles(response="Lever"))
    assert load_study(lab.study).analysis.response == "lever"


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("a a b b b b", "R2's label, b: it got shock 12 times"),
        ("0us 0us 0us 12us 12us 12us", "label 12us: its rats got shock 0 times"),
        ("unpaired unpaired unpaired none none none", "100% of its shock events came with a CS"),
    ],
)
def test_events_that_contradict_a_group_are_refused(lab, groups, message):
    files = [lab.file(conditioning(n, 12, shocks=12 * (n < 3)), f"R{n}") for n in range(6)]
    rows = "".join(f"R{n},{group}\n" for n, group in enumerate(groups.split()))
    with pytest.raises(InputError, match=message):
        lab.add(*files, labels=f"rat,group\n{rows}")
    assert "Groups: a (3), b (3)" in lab.add(
        *files, labels="rat,group\n0,a\n1,a\n2,a\n3,b\n4,b\n5,b"
    )


def test_labels_go_by_rat_and_by_session_and_an_edit_takes_effect(lab):
    files = [lab.file(conditioning([r, d]), f"_000{r}", d) for r in (1, 2) for d in (1, 2)]
    labels = "Rat;Session;Group;Phase;Exclude\n1;;PW\n2;;C\n;1;;Training\n;2;;Test\n"
    lab.add(*files, labels=labels)
    assert load_study(lab.study).analysis.test.phase == "Test"
    (lab.study / "labels.csv").write_text(f"{labels}2;1;;;ill\n", encoding="utf-8")
    assert lab.sessions("group", "phase", "excluded") == [
        ("PW", "Training", None),
        ("PW", "Test", None),
        ("C", "Training", "yes"),
        ("C", "Test", None),
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("rat,group\nR1,a", "R2 has no group"),
        ("rat,group\nR1,a\nR2,b\nR1,b", "line 4: the group is b here, but a on line 2"),
        ("rat,group\nx,a", "names none of the imported rats"),
        ("date,phase\n03/01/25,a", "more than one way"),
    ],
)
def test_labels_that_do_not_fit_are_refused(lab, labels, message):
    with pytest.raises(InputError, match=message):
        lab.add(*(lab.file(conditioning(n), f"R{n}") for n in (1, 2)), labels=labels)


def test_medpcs_group_line_is_used_only_while_each_rat_keeps_one(lab):
    lab.add(lab.file(conditioning(1), "R1", group="a"), lab.file(conditioning(2), "R2", group="b"))
    assert lab.sessions("group") == [("a",), ("b",)]
    lab.add(lab.file(conditioning(3), "R1", day=2, group="day 2"))
    assert set(lab.sessions("group")) == {("all",)}


def test_counts_become_ratios_in_the_order_of_their_sessions(lab):
    rows = "rat,day,pre,cs\n../a,10,8,2\n../a,9,3,1\n../a,9,0,0\n"
    (lab.folder / "counts.csv").write_text(rows, encoding="utf-8")
    records = import_into(lab.study, lab.folder / "counts.csv", tell=lambda text: None)
    assert {path.resolve().parents[1] for path in records} == {lab.study.resolve() / "data"}
    ratios = StudyTables(lab.study)["ratios"].fillna({"ratio": -1})
    assert ratios[["session", "ratio"]].values.tolist() == [["9", 0.25], ["9", -1], ["10", 0.2]]


def test_files_that_may_be_one_rats_sessions_are_not_taken_for_two_rats(lab):
    files = [lab.folder / f"R1_{letter}.csv" for letter in "ab"]
    for file in files:
        file.write_text("pre,cs\n4,2\n", encoding="utf-8")
    with pytest.raises(InputError, match="may be two sessions of R1"):
        import_into(lab.study, files, tell=len)
    profile = made.profile("counts", file_names="{subject}_{session}")
    import_into(lab.study, files, profile, tell=len)
    assert lab.sessions("subject", "session") == [("R1", "a"), ("R1", "b")]


def test_listed_rats_that_have_no_session_are_named(lab):
    files = [lab.file(conditioning(n), f"R{n}") for n in (1, 2)]
    told = lab.add(*files, labels="rat,group\nR1,a\nR2,b\nR3,a\nR4,b")
    assert "have no session yet: R3, R4." in told


def test_labels_can_be_given_after_the_sessions(lab):
    files = [lab.file(conditioning(n), f"R{n}") for n in (1, 2)]
    lab.add(*files)
    lab.add(*files, labels="rat,group\nR1,a\nR2,b")
    assert lab.sessions("group") == [("a",), ("b",)]


@pytest.mark.parametrize("name", ["shok", "zap"])
def test_a_us_under_an_unknown_name_is_not_left_out_in_silence(lab, name):
    events = {"tone": made.EVENTS["tone"], "lever": made.PRESS, name: made.SHOCK}
    file = lab.file(conditioning(1))
    with pytest.raises(InputError, match=f"{name} may be it.*--us {name}"):
        lab.add(file, events=events)
    lab.add(file, events=events, given=Roles(us=name))
    assert load_study(lab.study).analysis.us == name


def test_no_model_is_fitted_to_sessions_with_no_us(lab):
    lab.add(lab.file(conditioning(1, shocks=0)))
    assert evidence_of(load_dataset(lab.study, load_study(lab.study))) is None
    lab.add(lab.file(conditioning(2), day=2))
    assert len(evidence_of(load_dataset(lab.study, load_study(lab.study))).trials) == 8
