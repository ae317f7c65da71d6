"""One session of a study: its events, and what its record and the study's history say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from forewarn.analysis.dataset.history_summary import AttemptSummary
from forewarn.analysis.dataset.ordering import natural_order
from forewarn.analysis.dataset.planned_sessions import planned_gap
from forewarn.analysis.dataset.record_cache import ParsedFolder
from forewarn.analysis.dataset.record_events import PlanSummary, Remark, is_imported
from forewarn.core.events import SessionEvents
from forewarn.core.record import Header
from forewarn.core.study.lines import Line
from forewarn.core.study.model import Study

ONE_GROUP = "all"
"""The group of every rat in a study that names none."""


@dataclass(frozen=True)
class RecordedSession:
    """A session or, if it was interrupted and taken up again, one part of it."""

    log: SessionEvents
    """Its events and labels, as amended."""
    attempt: AttemptSummary
    header: Header
    """As it was written. Take the rat, group and phase from `log`, which has the corrections."""
    sha256: str
    """Of the record's file."""
    plan: PlanSummary | None
    intended_group: str | None
    """The group whose trials were run. It is not the rat's own if rats were mixed up."""
    current: float | None
    """The shocker's setting, in mA."""
    remarks: tuple[Remark, ...]
    drift: float | None = None
    """Of the board's clock, as in `core.drift`, if its record shows it."""
    bout_rule: tuple[float, str] | None = None
    timetabled: tuple[str, ...] = ()
    lines: tuple[Line, ...] = ()
    seed: int | None = None
    """These four are as in `RecordSummary`."""

    @property
    def imported(self) -> bool:
        """Whether it came from other equipment's files."""
        return is_imported(self.header)

    @property
    def started(self) -> datetime | None:
        """When it started by the lab's own clock, if that is known."""
        return datetime.fromisoformat(self.header.started) if self.header.started else None


def recorded_sessions(parsed: ParsedFolder, study: Study) -> list[RecordedSession]:
    """A session for each readable record, rat by rat."""
    planned = parsed.history.rats
    listed = {rat.id: rat for rat in study.rats}
    sexes = {name: rat.sex for name, rat in planned.items()}
    sexes |= {name: rat.sex for name, rat in listed.items() if rat.sex}
    attempts = [attempt for attempt in parsed.history.attempts if attempt.readable]
    order = {rat: natural_order(rat) for rat in {attempt.rat for attempt in attempts}}
    sessions = []
    for attempt in sorted(attempts, key=lambda attempt: order[attempt.rat]):
        contents = parsed.contents[attempt.record]
        summary, header = contents.summary, contents.summary.header
        rat = planned.get(attempt.rat) or listed.get(attempt.rat)
        intended = planned.get(attempt.intended_rat)
        labels = {
            "phase": attempt.phase,
            "chamber": header.chamber,
            "box": header.box,
            "day": header.day,
            "part": header.part,
            "group": rat.group if rat and rat.group else header.group,
            "sex": sexes.get(attempt.rat),
            "state": attempt.outcome,
        }
        log = replace(
            contents.as_log(),
            subject=attempt.rat,
            labels={name: str(value) for name, value in labels.items() if value is not None},
            excluded=attempt.excluded,
            roles=planned[attempt.rat].roles if attempt.rat in planned else {},
            current=summary.current,
        )
        sessions.append(
            RecordedSession(
                log=log.with_unrecorded(attempt.dead_lever) if attempt.dead_lever else log,
                attempt=attempt,
                header=header,
                sha256=parsed.hashes[attempt.record],
                plan=summary.plan,
                intended_group=intended.group if intended else header.group,
                current=summary.current,
                remarks=summary.remarks,
                drift=summary.drift,
                bout_rule=summary.bout_rule,
                timetabled=summary.timetabled,
                lines=summary.lines,
                seed=summary.seed,
            )
        )
    return sessions


def with_gaps(sessions: Sequence[RecordedSession]) -> list[RecordedSession]:
    """Sessions in the order run, each with the time since its rat's previous one."""
    latest: dict[str, RecordedSession] = {}
    found = []
    for session in sessions:
        previous, latest[session.log.subject] = latest.get(session.log.subject), session
        gap = _gap(previous, session) if previous else None
        found.append(replace(session, log=replace(session.log, gap=gap)))
    return found


def _gap(previous: RecordedSession, session: RecordedSession) -> int | None:
    """By the lab's clock or else, as in a rehearsal that runs days in seconds, by the plan."""
    first, second = previous.started, session.started
    if first and second and not session.header.simulated:
        if None in (first.tzinfo, second.tzinfo):
            first, second = first.replace(tzinfo=None), second.replace(tzinfo=None)
        gap = (second - first) // timedelta(microseconds=1) - previous.log.length
        if gap > 0:
            return gap
    return planned_gap(session.plan.rest_days, session.plan.after) if session.plan else None
