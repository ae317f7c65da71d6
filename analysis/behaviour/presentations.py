"""A session's CS trials.

The cues of one planned trial are one CS. Where no plan says so, cues that start together are.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from forewarn.core.events import PLANNED_TRIAL, SessionEvents, Times
from forewarn.core.study.analysis import JITTER

UNPLANNED = -1


@dataclass(frozen=True)
class Presentations:
    """A session's trials. Each array has a row for each trial."""

    onset: Times
    end: Times
    """When a planned trial's last cue ends, or another's first.

    If no end is known, it is that cue's onset.
    """
    timed: NDArray[np.bool_]
    """Whether an end is known."""
    present: NDArray[np.bool_]
    """A column for each cue."""
    cue_onset: Times
    """A column for each cue: when it first starts, where it is `present`."""
    planned: Times
    """Its place in the session's `trials`, or `UNPLANNED`."""
    end_order: Times | None = None
    onset_order: Times | None = None
    """The places of the two edges in the source, if those are known. See `Events.order`."""

    def __len__(self) -> int:
        return len(self.onset)

    def names(self, cues: Sequence[str]) -> list[str]:
        """Each trial's lines joined by ``+``. The results' names come from `trial_names`."""
        rows = self.present.tolist()
        return ["+".join(cue for cue, on in zip(cues, row, strict=True) if on) for row in rows]

    def ends(self, cs_duration: int | None) -> Times:
        """`end`, with this length for a cue whose end is not known."""
        return np.where(self.timed, self.end, self.end + (cs_duration or 0))

    def types(self, log: SessionEvents) -> list[str | None]:
        """Each trial's planned type, or None if it has none."""
        return [None if n == UNPLANNED else log.trials[n].type for n in self.planned.tolist()]


_FOUND = WeakKeyDictionary[SessionEvents, dict[tuple[tuple[str, ...], ...], Presentations]]()
"""By session and cues. Counting, pairing and each length of window all ask for the same trials."""


def presentations(
    log: SessionEvents, cues: Sequence[str], target: Sequence[str] = ()
) -> Presentations:
    """The trials that one session delivered, in order of onset. Do not change their arrays.

    A trial that has a cue or role of the `target` takes its onset and end from those cues alone.
    """
    found, key = _FOUND.setdefault(log, {}), (tuple(cues), tuple(target))
    if key not in found:
        found[key] = _find(log, cues, {name.casefold() for name in target})
    return found[key]


def _find(log: SessionEvents, cues: Sequence[str], target: set[str]) -> Presentations:
    each_cue = [log[cue] for cue in cues]
    cue = np.repeat(np.arange(len(cues)), [len(events) for events in each_cue])
    if not len(cue):
        none = np.zeros((0, len(cues)), np.int64)
        return Presentations(cue, cue, np.zeros(0, bool), none.astype(bool), none, cue)
    onset = np.concatenate([events.onset for events in each_cue])
    order = np.argsort(onset, kind="stable")
    cue, onset = cue[order], onset[order]
    duration = np.concatenate([events.duration for events in each_cue])[order]
    marks = log[PLANNED_TRIAL]
    mark = place_among(marks.onset, marks.end, onset)
    same_mark = (mark[1:] == mark[:-1]) & (mark[1:] != UNPLANNED)
    starts_trial = np.concatenate([[True], (onset[1:] - onset[:-1] >= JITTER) & ~same_mark])
    first_cue, trial = np.flatnonzero(starts_trial), np.cumsum(starts_trial) - 1
    present = np.zeros((len(first_cue), len(cues)), bool)
    present[trial, cue] = True
    cue_onset = np.full(present.shape, onset[-1])
    np.minimum.at(cue_onset, (trial, cue), onset)

    opening, is_other = first_cue, np.zeros(len(cue), bool)
    if target:
        is_other = np.array([log.role_of(name).casefold() not in target for name in cues])[cue]
        opening = np.lexsort((is_other, trial))[first_cue]
    ends = onset + np.maximum(duration, 0)
    preference = np.where(mark == UNPLANNED, ends, -ends)
    closing = np.lexsort((preference, duration <= 0, is_other, trial))[first_cue]
    timed = duration[closing] > 0
    bounds = np.array([(each.onset, each.end) for each in log.trials], np.int64).reshape(-1, 2)
    planned = place_among(bounds[:, 0], bounds[:, 1], onset[first_cue])
    found = Presentations(onset[opening], ends[closing], timed, present, cue_onset, planned)
    orders = [events.order for events in each_cue if events.order is not None and len(events)]
    if sum(map(len, orders)) < len(cue):
        return found
    onset_order, end_order = np.concatenate(orders)[order].T
    return replace(found, end_order=end_order[closing], onset_order=onset_order[opening])


def place_among(opens: Times, closes: Times, times: Times) -> Times:
    """For each time, the place of the stretch that holds it within the jitter, or `UNPLANNED`."""
    if not len(opens):
        return np.full(len(times), UNPLANNED)
    last = opens.searchsorted(times + JITTER, "right") - 1
    return np.where((last >= 0) & (times <= closes[last] + JITTER), last, UNPLANNED)
