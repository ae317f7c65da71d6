"""Virtual boxes and virtual rats, in place of a lab's."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from forewarn.core.plan import SHOCK
from forewarn.core.processes import process_pool
from forewarn.core.record import read_record
from forewarn.core.record.ledger import list_files
from forewarn.core.record.outcome import entries_named
from forewarn.core.record.study_history import Attempt, StudyHistory
from forewarn.core.units import HOUR
from forewarn.lab.lab import Lab
from forewarn.rig.board import Board
from forewarn.rig.day.lineup import Slot
from forewarn.rig.day.operators import Terminal
from forewarn.rig.day.progress import Progress, progress_of
from forewarn.rig.day.runner import run_boxes
from forewarn.rig.day.start import Start, start_box

if TYPE_CHECKING:
    from forewarn.analysis.virtual_rats.virtual_rat import VirtualRat

WORTH_SHARING = 20 * HOUR
"""Of sessions. Fewer take less time than starting more processes does."""
MOST_WORKERS = 8


def virtual_board(lab: Lab, slot: Slot, speed: float | None) -> Board:
    """With its rat in it. A `speed` of None is as fast as the computer goes."""
    # A real session loads neither.
    from forewarn.analysis.virtual_rats.virtual_rat import virtual_rat
    from forewarn.rig.virtual.board import VirtualBoard

    rat = virtual_rat(lab.study, lab.folder, slot.rat, slot.progress.plan.allocation.roles)
    for attempt in slot.progress.attempts:
        _relive(rat, lab, attempt)
    board = VirtualBoard(slot.box, speed, lab.study.rig, few_heartbeats=speed is None)
    rat.expect(slot.plan)
    board.admit(rat, slot.plan)
    return board


def _relive(rat: "VirtualRat", lab: Lab, attempt: Attempt) -> None:
    """A virtual rat's memory is its records: it is shown again the cues and shocks in them."""
    record = None if attempt.lost else read_record(lab.records / attempt.record)
    if record and record.header:
        if record.plan:
            rat.expect(record.plan)
        rat.enter(record.header.chamber or "", has_lever=False)
        sensed = entries_named(record, *lab.study.rig.cues, SHOCK)
        edges = [e for e in sensed if e.kind in ("on", "off")]
        for edge in sorted(edges, key=lambda edge: edge.time):
            rat.sense(edge.time, edge.name, edge.kind == "on")
        rat.leave(attempt.state.length)


def after_squad(
    history: StudyHistory, everyone: Sequence[Progress], squad: Sequence[Slot]
) -> tuple[StudyHistory, list[Progress]]:
    """The history and each rat's progress, once a squad has completed its sessions.

    Only the squad's own records are read. To read the whole study again after each squad would
    make a rehearsal's time grow with the square of its size.
    """
    attempts, files = list(history.attempts), dict(history.ledger.files)
    for file in list_files(history.records, (slot.path for slot in squad)):
        assert file.info and file.outcome
        files[file.name] = file
        attempts.append(Attempt(file.name, file.info.rat, file.info, file.outcome, file.info, True))
    later = replace(history, attempts=attempts, ledger=history.ledger._replace(files=files))
    plans = {slot.rat: slot.progress.plan for slot in squad}
    vars(later)["plans"] = history.plans | plans  # a cached property, which would read them all
    moved_on = {rat.rat: rat for rat in progress_of(plans.values(), later)}
    return later, [moved_on.get(rat.rat, rat) for rat in everyone]


@contextmanager
def workers(cores: int) -> Iterator[Executor]:
    """Processes that die with this one: once its lock has gone, nothing may write a record."""
    pool = process_pool(min(cores, MOST_WORKERS))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def run_apart(pool: Executor, lab: Lab, starts: Sequence[Start]) -> tuple[bool, list[str]]:
    """Each box in a process. Returns whether all completed, and the alarms of any that did not."""
    results = list(pool.map(partial(_run_alone, lab), starts))
    alarms = [alarm for whole, own in results if not whole for alarm in own]
    return all(whole for whole, _ in results), alarms


def _run_alone(lab: Lab, start: Start) -> tuple[bool, list[str]]:
    box = start_box(lab.study, start, virtual_board(lab, start.slot, None), flat_out=True)
    with closing(Terminal(lambda _: None)) as nobody:
        return run_boxes([box], nobody, 0), list(box.alarms_raised)
