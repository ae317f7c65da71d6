"""A record's entries as events, and a summary of the rest of it."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from forewarn.analysis.dataset.edges import pair_edges
from forewarn.analysis.dataset.planned_sessions import trial_marks, typed_trials
from forewarn.core.drift import drift_of
from forewarn.core.errors import InputError
from forewarn.core.events import (
    NO_END,
    PLANNED_TRIAL,
    SESSION,
    UNRECORDED,
    CountedTrial,
    Events,
    PlannedTrial,
    SessionEvents,
    Times,
)
from forewarn.core.plan import CUES, SessionPlan
from forewarn.core.record import Header, Record, read_record
from forewarn.core.record.entries import RESTORE, parse_entries
from forewarn.core.record.outcome import outcome_of
from forewarn.core.record.reasons import in_words, reason_for_skip
from forewarn.core.record.scores import read_scores, read_source
from forewarn.core.study.hardware import Hardware, Line

_VALUE = " value="
_REMARKS = ("fault", "skipped", "note")
_LAST_TO_THE_END = (*CUES, UNRECORDED)
"""Left on, these and any planned cue last until the session ends. Others have no known end."""


class Remark(NamedTuple):
    """An entry for a fault, a skipped output or a note."""

    time: int
    kind: str
    name: str
    text: str

    @property
    def wording(self) -> str:
        """Its text or, for a skipped output, the reason in words."""
        return in_words(reason_for_skip(self.text)) if self.kind == "skipped" else self.text

    @property
    def is_fault(self) -> bool:
        """What was still to come when the operator stopped the session is skipped by no fault."""
        is_stopped = self.kind == "skipped" and reason_for_skip(self.text) == "stop"
        return self.kind != "note" and not is_stopped


@dataclass(frozen=True)
class PlanSummary:
    """What a session was to give. Times are microseconds."""

    has_lever: bool
    window: int | None
    """The length of its trial windows, if it has trials in the paper's notation."""
    cs_count: int
    us_count: int
    food_schedule: str
    food_ratio: int
    mean_food_interval: int
    timing_error: int | None
    """The furthest that a delivered CS or US started from a planned one."""
    trials: tuple[PlannedTrial, ...]
    """Those of named types that were due before the session ended."""
    rest_days: int
    after: int
    """The wait before the session, as in `SessionPlan`."""


@dataclass(frozen=True)
class RecordSummary:
    """All that the analysis takes from a record but its events. Times are microseconds."""

    header: Header
    start: int
    end: int
    counted: tuple[CountedTrial, ...]
    current: float | None
    remarks: tuple[Remark, ...]
    plan: PlanSummary | None
    drift: float | None
    bout_rule: tuple[float, str] | None = None
    """The threshold and shortest bout by which its freezing was scored from a motion trace."""
    timetabled: tuple[str, ...] = ()
    """The events whose times were typed in a profile's timetable, and not logged."""
    lines: tuple[Line, ...] = ()
    """The cues and signals that a box gave, as they were set on that day."""
    seed: int | None = None
    """The study file's on that day, if the record has it."""


@dataclass(frozen=True)
class RecordContents:
    events: dict[str, Events]
    summary: RecordSummary

    def as_log(self) -> SessionEvents:
        """The session under the names in its header, with no labels and no amendments."""
        summary = self.summary
        return SessionEvents(
            summary.header.rat,
            summary.header.session,
            summary.start,
            summary.end,
            self.events,
            counted=summary.counted,
            has_lever=summary.plan.has_lever if summary.plan else None,
            planned=summary.plan is not None,
            trials=summary.plan.trials if summary.plan else (),
        )


def is_imported(header: Header) -> bool:
    """Whether a record was made from other equipment's files."""
    return header.source is not None


def event_detail(duration: int, value: float | None = None, order: Sequence[int] = ()) -> str:
    """The detail of a record's ``event`` entry, such as ``1000000 value=0.25``.

    `order` is the places of its two edges, and is given for all events of a name or for none. A
    `value` that is None or NaN is not written, and reads as 1.
    """
    times = " ".join(map(str, (duration, *order)))
    return times if value is None or isnan(value) else f"{times}{_VALUE}{float(value)!r}"


def read_contents(path: Path) -> RecordContents:
    """The events and summary of the record at `path`."""
    return contents_of(read_record(path))


def contents_of(record: Record) -> RecordContents:
    """The events and summary of a record, which must have its header."""
    if record.header is None:
        raise InputError(record.path, "it is cut off before its header", RESTORE)
    entries = parse_entries(record.body, record.path)
    times = np.fromiter(entries.times, np.int64, len(entries.times))
    lines_of: dict[tuple[str, str], list[int]] = defaultdict(list)
    for line, kind_and_name in enumerate(zip(entries.kinds, entries.names, strict=True)):
        lines_of[kind_and_name].append(line)

    def lines_with(*kinds: str) -> list[int]:
        return sorted(n for (kind, _), lines in lines_of.items() if kind in kinds for n in lines)

    ends = lines_with("end")
    start, end = 0, entries.times[ends[0]] if ends else outcome_of(record).length
    trials = record.plan.trials if record.plan else ()
    lasting = {*_LAST_TO_THE_END, *(cue for trial in trials for cue in trial.cues)}
    events = {}
    for (kind, name), lines in lines_of.items():
        if kind == "on":
            lasts_until = end if name in lasting else None
            events[name] = _from_edges(times, lines, lines_of.get(("off", name), []), lasts_until)
        elif kind == "event":
            events[name] = _from_details(times[lines], [entries.details[n] for n in lines])
    if session := events.pop(SESSION, None):
        start, end = int(session.onset[0]), int(session.end[0])
    if record.plan and len(marks := trial_marks(record.plan, end)):
        events[PLANNED_TRIAL] = marks
    counted = [_counted_trial(entries.names[n], entries.details[n]) for n in lines_with("trial")]
    remarks = [
        Remark(entries.times[n], entries.kinds[n], entries.names[n], entries.details[n])
        for n in lines_with(*_REMARKS)
    ]
    clock = [(entries.times[n], int(entries.details[n])) for n in lines_with("clock")]
    summary = RecordSummary(
        header=record.header,
        start=start,
        end=end,
        counted=tuple(counted),
        current=record.settings.get("current", record.plan.current if record.plan else None),
        remarks=tuple(sorted(remarks)),
        plan=_summarise_plan(record.plan, events, end) if record.plan else None,
        drift=drift_of(clock),
        bout_rule=_bout_rule(record.settings),
        timetabled=tuple(name for name in _in_timetables(record.settings) if name in events),
        lines=tuple(line for line in _stimulus_lines(record.settings) if line.name in events),
        seed=record.settings.get("seed"),
    )
    return RecordContents(events, summary)


def with_scores(contents: RecordContents, path: Path) -> RecordContents:
    """A record's contents, with the scores in this file in place of a virtual rat's own."""
    summary = replace(contents.summary, bout_rule=_bout_rule(read_source(path)))
    return RecordContents(contents.events | read_scores(path), summary)


def _bout_rule(settings: Mapping[str, Any]) -> tuple[float, str] | None:
    """From the settings under which a file was imported."""
    rule = (settings.get("profile") or {}).get("freezing")
    return (rule["threshold"], rule["shortest"]) if rule else None


def _in_timetables(settings: Mapping[str, Any]) -> list[str]:
    profile = settings.get("profile") or {}
    timetables = [profile.get("timetable", {}), *profile.get("phase_timetables", {}).values()]
    return sorted({name for timetable in timetables for name in timetable})


def _stimulus_lines(settings: Mapping[str, Any]) -> tuple[Line, ...]:
    return _lines_of_rig(json.dumps(settings["rig"])) if "rig" in settings else ()


@cache
def _lines_of_rig(rig: str) -> tuple[Line, ...]:
    """From JSON, which is the same in most of a study's records, and so is checked once."""
    hardware = Hardware.model_validate(json.loads(rig))
    return tuple(hardware.lines[name] for name in hardware.stimulus_lines)


def _from_edges(
    times: Times, on_lines: Sequence[int], off_lines: Sequence[int], lasts_until: int | None
) -> Events:
    """An event for each ``on``. One that is left on at the end stops at `lasts_until`, if given."""
    on, off = np.array(on_lines, np.int64), np.array(off_lines, np.int64)
    onset, duration = times[on], np.full(len(on), NO_END)
    if lasts_until is not None:
        duration[-1] = max(lasts_until - onset[-1], 0)
    starts, ends = pair_edges(on, off)
    duration[starts] = times[off[ends]] - onset[starts]
    return Events(onset, duration)


def _from_details(onset: Times, details: Sequence[str]) -> Events:
    """Whole events, each from a detail that `event_detail` wrote."""
    shares = None
    if any(_VALUE in detail for detail in details):
        parts = [detail.partition(_VALUE) for detail in details]
        details = [times for times, _, _ in parts]
        shares = np.array([float(value or 1) for _, _, value in parts])
    words = " ".join(detail or str(NO_END) for detail in details).split()
    numbers = np.fromiter(map(int, words), np.int64, len(words)).reshape(len(onset), -1)
    duration, order = numbers[:, 0], numbers[:, 1:]
    return Events(onset, duration, order if order.size else None, shares)


def _counted_trial(cue: str, detail: str) -> CountedTrial:
    pre_count, cs_count, us, pre_duration, cs_duration = (
        None if value < 0 else value for value in map(int, detail.split())
    )
    had_us = None if us is None else bool(us)
    return CountedTrial(cue, pre_count, cs_count, had_us, pre_duration, cs_duration)


def _summarise_plan(plan: SessionPlan, events: dict[str, Events], end: int) -> PlanSummary:
    planned = defaultdict(list)
    for stimulus in plan.stimuli:
        planned[stimulus.line].append(stimulus.onset)
    errors = [
        abs(events[name].onset - nearest(np.sort(onsets), events[name].onset)).max()
        for name, onsets in planned.items()
        if name in events
    ]
    intervals = plan.food.intervals
    return PlanSummary(
        has_lever=plan.lever,
        window=next((trial.duration for trial in plan.trials if trial.type is None), None),
        cs_count=sum(bool(trial.cues) for trial in plan.trials),
        us_count=len(plan.shocks),
        food_schedule=plan.food.kind,
        food_ratio=plan.food.ratio,
        mean_food_interval=sum(intervals) // len(intervals) if intervals else 0,
        timing_error=int(max(errors)) if errors else None,
        trials=typed_trials(plan, end),
        rest_days=plan.rest_days,
        after=plan.after,
    )


def nearest(targets: Times, times: Times) -> Times:
    """For each of the `times`, the nearest of some `targets`, which are in order."""
    after = np.minimum(targets.searchsorted(times), len(targets) - 1)
    before = np.maximum(after - 1, 0)
    is_before = abs(times - targets[before]) < abs(times - targets[after])
    found: Times = np.where(is_before, targets[before], targets[after])
    return found
