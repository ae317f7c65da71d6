"""Which USs belong to which CS trials. Everything that counts pairings asks `pairings`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from forewarn.analysis.behaviour.presentations import presentations
from forewarn.analysis.behaviour.trace_intervals import (
    TOLERANCE,
    Stimuli,
    gaps_after_cs,
    trace_intervals,
)
from forewarn.analysis.dataset.counted import counted_trials
from forewarn.core.events import PLANNED_TRIAL, SessionEvents, Times
from forewarn.core.study.analysis import JITTER, LAG
from forewarn.core.units import SECOND


@dataclass(frozen=True)
class Pairings:
    """One session's CS trials, in order, and the USs that belong to them."""

    cue: list[str]
    """Each trial's cue or compound."""
    us_count: Times
    """For each trial, how many USs belong to it. A pairing is a trial with at least one."""
    trace: Times
    """For each trial whose first US came after the CS had ended, the time between the two."""
    delay: Times
    """For the same trials, the time from the CS's onset to that US."""
    us_at: Times
    """For every timed pairing, the time from the CS's onset to its first US."""

    @property
    def count(self) -> int:
        """How many of the trials are pairings."""
        return int(np.count_nonzero(self.us_count))


def pairings(
    logs: Sequence[SessionEvents],
    cues: Sequence[str],
    us: str | None,
    cs_duration: int | None = None,
) -> list[Pairings]:
    """The pairings of each of the `logs`. `cs_duration` is that of a CS with no logged end.

    A US belongs to a CS if it starts during it, or as it ends. So does a later one that was planned
    in the same trial. Where no plan is known, a later one belongs to the last CS if it comes after
    one of that rat's `trace_intervals`, so give all of a rat's sessions together.
    """
    sessions = [_stimuli(log, cues, us or "", cs_duration or 0) for log in logs]
    unplanned = defaultdict(list)
    for log, (_, stimuli) in zip(logs, sessions, strict=True):
        if not log.planned:
            unplanned[log.subject].append(stimuli)
    intervals = {rat: trace_intervals(own) for rat, own in unplanned.items()}
    return [
        _counted(log, cues)
        if log.counted
        else _timed(log, *session, intervals.get(log.subject, []))
        for log, session in zip(logs, sessions, strict=True)
    ]


def distinct_traces(found: Iterable[Pairings]) -> list[int]:
    """The trace intervals that occur, shortest first, with a clock's jitter taken out."""
    traces = np.sort(np.concatenate([np.zeros(0, np.int64), *(each.trace for each in found)]))
    alike = np.split(traces, np.flatnonzero(np.diff(traces) > TOLERANCE) + 1)
    return [int(np.median(each)) for each in alike if len(each)]


def found_traces(
    logs: Sequence[SessionEvents],
    cues: Sequence[str],
    us: str | None,
    cs_duration: int | None = None,
) -> str | None:
    """A sentence on the trace pairings that `pairings` finds, or None if it finds none."""
    # Most logs have no US outside a CS, and that takes far less time to see.
    if not us or not any(_has_us_outside(log, cues, us) for log in logs):
        return None
    found = pairings(logs, cues, us, cs_duration)
    if not (traces := distinct_traces(found)):
        return None
    seconds = " or ".join(f"{round(trace / SECOND, 2):g}" for trace in traces)
    late, every = sum(len(each.trace) for each in found), sum(each.count for each in found)
    return (
        f"Trace conditioning: {us} comes {seconds} s after the CS ends in {late:,} trial(s). "
        f"These count as pairings, of which there are {every:,} in all."
    )


def _has_us_outside(log: SessionEvents, cues: Sequence[str], us: str) -> bool:
    outside = log[us].onset
    for cs in (log[cue] for cue in cues if len(log[cue])):
        last = cs.onset.searchsorted(outside, "right") - 1
        outside = outside[(last < 0) | (outside > cs.end[last] + LAG)]
    return bool(len(outside))


def window_reaching_us(found: Iterable[Pairings]) -> int | None:
    """The fewest whole seconds from a CS's onset that hold the US of every trace pairing.

    It is in microseconds, or None if there is no trace pairing.
    """
    delays = [int(each.delay.max()) for each in found if len(each.delay)]
    return ((max(delays) + TOLERANCE) // SECOND + 1) * SECOND if delays else None


def _stimuli(
    log: SessionEvents, cues: Sequence[str], us: str, cs_duration: int
) -> tuple[list[str], Stimuli]:
    """The names of a session's timed trials, and its stimuli."""
    trials, given = presentations(log, cues), log[us]
    end = trials.ends(cs_duration)
    times = (each - log.start for each in (trials.onset, end, given.onset, given.end))
    cs_onset, cs_end, us_onset, us_end = times
    return trials.names(cues), Stimuli(cs_onset, cs_end, us_onset, us_end, log.length)


def _counted(log: SessionEvents, cues: Sequence[str]) -> Pairings:
    trials, no_times = counted_trials(log, cues), np.zeros(0, np.int64)
    us_count = np.array([bool(trial.us) for trial in trials], np.int64)
    return Pairings([trial.cue for trial in trials], us_count, no_times, no_times, no_times)


def _timed(
    log: SessionEvents, names: list[str], session: Stimuli, intervals: Sequence[int]
) -> Pairings:
    opens, closes = session.cs_onset, session.cs_end
    if log.planned:
        opens, closes = _widened_by_plan(log, opens, closes)
    first = session.us_onset.searchsorted(opens)
    us_count = session.us_onset.searchsorted(closes + LAG, "right") - first
    if intervals and not log.planned:
        last_cs, gap = gaps_after_cs(session)
        recurs = (abs(gap[:, None] - np.array(intervals)) <= TOLERANCE).any(axis=1)
        later = np.flatnonzero(recurs & (gap > LAG))
        trials, place = np.unique(last_cs[later], return_index=True)
        first[trials] = np.where(us_count[trials] > 0, first[trials], later[place])
        us_count += np.bincount(last_cs[later], minlength=len(us_count))
    paired = us_count > 0
    onset = session.us_onset[first[paired]]
    trace, delay = onset - session.cs_end[paired], onset - session.cs_onset[paired]
    return Pairings(names, us_count, trace[trace > LAG], delay[trace > LAG], delay)


def _widened_by_plan(log: SessionEvents, onset: Times, end: Times) -> tuple[Times, Times]:
    """The bounds of each CS or, if it starts in a `PLANNED_TRIAL`, those of that trial."""
    trials = log[PLANNED_TRIAL]
    if not len(trials):
        return onset, end
    opens, closes = trials.onset - log.start, trials.end - log.start
    own = opens.searchsorted(onset + LAG, "right") - 1
    within = (own >= 0) & (onset <= closes[own] + JITTER)
    return (
        np.where(within, np.minimum(opens[own] - JITTER, onset), onset),
        np.where(within, np.maximum(closes[own], end), end),
    )
