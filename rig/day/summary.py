"""After a session: a page for the day, with a table of all rats and each one's session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from itertools import cycle
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from forewarn.core.drift import describe_drift, is_out_of_line, recorded_drift
from forewarn.core.record import Entry, read_record
from forewarn.core.record.reasons import in_words, reason_for_skip
from forewarn.core.record.study_history import Attempt, StudyHistory
from forewarn.core.study.model import Study
from forewarn.core.units import MINUTE
from forewarn.rig.day.blinding import AS_PLANNED, shocks_in_words
from forewarn.rig.day.cumulative_record import (
    HEIGHT,
    PEN_TRAVEL,
    WIDTH,
    CumulativeRecord,
    draw_record,
)
from forewarn.rig.day.progress import date_of, in_box_order, start_of
from forewarn.rig.day.watch import clock

CUE_COLOURS = ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#0072b2", "#999999")


@dataclass(frozen=True)
class _ShownSession:
    """One attempt, as the page shows it."""

    attempt: Attempt
    start: datetime | None
    planned_shocks: int | None
    """None if its record is lost."""
    shocks_in_words: str
    had_lever: bool
    presses_a_minute: float
    remarks: Sequence[str]
    drawing: CumulativeRecord


def save_day(path: Path, study: Study, history: StudyHistory, day: date) -> None:
    """Write the page of the sessions that started on one date."""
    attempts = [attempt for attempt in history.attempts if date_of(attempt) == day]
    colours = dict(zip(study.rig.cues, cycle(CUE_COLOURS)))
    sessions = [_shown(a, history.records, colours, study.blind) for a in in_box_order(attempts)]
    ran = {attempt.rat for attempt in attempts}
    plans = history.plans
    planned = [session for plan in plans.values() for session in plan.sessions]
    page = _template().render(
        title=study.title,
        day=day,
        simulated=any(attempt.facts.simulated for attempt in history.attempts),
        blind=study.blind,
        groups={} if study.blind else {rat: plan.allocation.group for rat, plan in plans.items()},
        uses_lever=any(session.lever for session in planned),
        uses_food=any(session.food.kind != "none" for session in planned),
        sessions=sessions,
        not_run=[rat.id for rat in study.roster if rat.id not in ran],
        cues={band.cue: band.colour for each in sessions for band in each.drawing.cues},
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")


@cache
def _template() -> Template:
    loader = FileSystemLoader(Path(__file__).parent)
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    pages.globals.update(
        width=WIDTH, height=HEIGHT, pen_travel=PEN_TRAVEL, as_planned=AS_PLANNED, MINUTE=MINUTE
    )
    pages.filters["in_words"] = in_words
    return pages.get_template("summary.html.jinja")


def _shown(
    attempt: Attempt, records: Path, colours: Mapping[str, str], blind: bool
) -> _ShownSession:
    record = None if attempt.lost else read_record(records / attempt.record)
    entries = list(record.entries()) if record else []
    plan, state = record.plan if record else None, attempt.state
    return _ShownSession(
        attempt,
        start=start_of(attempt),
        planned_shocks=len(plan.shocks) if plan else None,
        shocks_in_words=shocks_in_words([attempt]),
        had_lever=plan is None or plan.lever,
        presses_a_minute=state.presses * MINUTE / max(state.length, 1),
        remarks=_remarks(attempt, entries),
        drawing=draw_record(entries, state.length, colours, blind),
    )


def _remark(entry: Entry) -> str | None:
    match entry.kind:
        case "note":
            return f"{entry.name}: {entry.detail}"
        case "fault":
            return f"fault: {entry.detail}"
        case "skipped":
            return f"a {entry.name} was skipped: {in_words(reason_for_skip(entry.detail))}"
        case "disarmed":
            return in_words(f"disarmed: {entry.detail}")
    return None


def _remarks(attempt: Attempt, entries: Sequence[Entry]) -> list[str]:
    remarks = [f"{clock(entry.time)} {text}" for entry in entries if (text := _remark(entry))]
    if attempt.rat != attempt.facts.rat:
        remarks.append(f"This session was meant for {attempt.facts.rat}.")
    remarks += [
        f"The lever was dead from {clock(on)} to {clock(off)}." for on, off in attempt.dead_lever
    ]
    drift = recorded_drift(entries)
    if drift is not None and is_out_of_line(drift):
        remarks.append(f"The board’s clock {describe_drift(drift)}.")
    if attempt.lost:
        remarks.append("Its record is lost.")
    if attempt.excluded:
        remarks.append("Excluded from the analysis.")
    return remarks
