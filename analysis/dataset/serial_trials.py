"""Serial compounds in other equipment's logs, where no plan says which cues share a trial."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forewarn.core.events import PLANNED_TRIAL, Events, SessionEvents
from forewarn.core.study.analysis import JITTER, LAG, Counting
from forewarn.core.units import SECOND

LONGEST_EVIDENT_GAP = 10 * SECOND
LEAST_ITI_IN_GAPS = 3


class _LoggedCue(NamedTuple):
    onset: int
    end: int
    name: str


def with_serial_trials(
    logs: Sequence[SessionEvents], cues: Sequence[str], counting: Counting
) -> list[SessionEvents]:
    """The logs, with a `PLANNED_TRIAL` over each run of different cues that follow one another.

    Cues that only ever come in one place of one sequence are left as trials of their own, since
    nothing is then pooled that differs. A ``target`` or a ``gap`` joins those too.
    """
    is_asked = bool(counting.target) or counting.gap is not None
    if sum(any(len(log[cue]) for log in logs) for cue in cues) < 2:
        return list(logs)
    logged = [_logged_cues(log, cues, counting.cs_duration or 0) for log in logs]
    gap = _evident_gap(logged) if counting.gap is None else counting.gap
    runs = [list(_runs(own, gap, is_asked)) for own in logged]
    if not is_asked and not _would_mislead([run for own in runs for run in own]):
        return list(logs)
    return [_marked(log, own) for log, own in zip(logs, runs, strict=True)]


def _logged_cues(log: SessionEvents, cues: Sequence[str], cs_duration: int) -> list[_LoggedCue]:
    """A session's cues in order, or none if its trials are known already."""
    if log.planned or log.trials or PLANNED_TRIAL in log.events:
        return []
    return sorted(
        _LoggedCue(onset, onset + (length if length > 0 else cs_duration), cue)
        for cue in cues
        for onset, length in zip(log[cue].onset.tolist(), log[cue].duration.tolist(), strict=True)
    )


def _evident_gap(sessions: Sequence[Sequence[_LoggedCue]]) -> int:
    """The longest gap within a compound, if such gaps stand well apart from ITIs. Otherwise 0."""
    gaps, itis = [0], []
    for before, after in (pair for own in sessions for pair in pairwise(own)):
        time = after.onset - before.end
        if time <= LONGEST_EVIDENT_GAP + LAG and after.name != before.name:
            gaps.append(time)
        else:
            itis.append(time)
    return max(gaps) if itis and min(itis) >= LEAST_ITI_IN_GAPS * max(gaps) else 0


def _runs(logged: list[_LoggedCue], gap: int, is_asked: bool) -> Iterator[list[_LoggedCue]]:
    """All of a session's cues, in runs that may each be a trial."""
    runs = [logged[:1]] if logged else []
    for place, cue in enumerate(logged[1:], start=1):
        before = logged[place - 1]
        follows = cue.onset <= before.end + gap + LAG
        # A cue that outlasts the next may be a background, such as a house light.
        holds_more = place + 1 < len(logged) and logged[place + 1].onset < before.end - LAG
        is_background = cue.end < before.end - LAG and (holds_more or not is_asked)
        if cue.onset - before.onset < LAG or (follows and not is_background):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    for run in runs:
        # Cues that take turns with no interval are a schedule, and not a trial.
        if len({cue.name for cue in run}) == len(run):
            yield run
        else:
            yield from ([cue] for cue in run)


def _would_mislead(runs: Sequence[Sequence[_LoggedCue]]) -> bool:
    """Whether, as trials of their own, cues would be pooled that came after different cues.

    It also misleads to split cues that start all but together.
    """
    comes_after = defaultdict(set)
    for run in runs:
        if JITTER <= run[-1].onset - run[0].onset < LAG:
            return True
        for cue in run:
            earlier = frozenset(each.name for each in run if each.onset <= cue.onset - JITTER)
            comes_after[cue.name].add(earlier)
    return any(len(each) > 1 for each in comes_after.values())


def _marked(log: SessionEvents, runs: Sequence[Sequence[_LoggedCue]]) -> SessionEvents:
    spans = [(run[0].onset, run[-1].onset - run[0].onset) for run in runs]
    if not (serial := [(onset, length) for onset, length in spans if length >= JITTER]):
        return log
    return replace(log, events={**log.events, PLANNED_TRIAL: Events(*np.array(serial, np.int64).T)})
