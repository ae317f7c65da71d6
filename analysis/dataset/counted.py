"""Sessions of which a lab kept only each trial's counts, and no times."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewarn.analysis.dataset.cue_names import name_order, spellings_of
from forewarn.core.events import CountedTrial, Events, SessionEvents
from forewarn.core.plan import THEN
from forewarn.core.units import SECOND


def counted_trials(log: SessionEvents, cues: Sequence[str]) -> list[CountedTrial]:
    """The trials that have any of the cues, with each compound spelled as `cues` spell it."""
    spelled = {name: _spelled(name, cues) for name in {trial.cue for trial in log.counted}}
    return [trial._replace(cue=spelled[trial.cue]) for trial in log.counted if spelled[trial.cue]]


def _spelled(name: str, cues: Sequence[str]) -> str:
    """A cue or compound with only those of its parts that are `cues`, unless it is one itself."""
    if whole := spellings_of(name, cues):
        return whole[0]
    steps = ("+".join(cue for cue in cues if cue.casefold() in step) for step in name_order(name))
    return THEN.join(filter(None, steps))


def counted_columns(log: SessionEvents, cues: Sequence[str]) -> dict[str, NDArray[Any]]:
    """A session's counted trials, in the columns that timed trials have in `trial_counts`.

    Where a period's length is not given, it is taken as the other's or, with neither, as 1 s.
    """
    trials = counted_trials(log, cues)
    seen = np.array([None not in (trial.pre_count, trial.cs_count) for trial in trials], bool)
    pre = np.array([trial.pre_duration or trial.cs_duration or SECOND for trial in trials])
    cs = np.array([trial.cs_duration or trial.pre_duration or SECOND for trial in trials])
    return {
        "trial": np.arange(1, len(trials) + 1),
        "onset": np.full(len(trials), np.nan),
        "pre_count": np.array([trial.pre_count or 0 for trial in trials], np.int64),
        "cs_count": np.array([trial.cs_count or 0 for trial in trials], np.int64),
        "pre_seconds": pre * seen / SECOND,
        "cs_seconds": cs * seen / SECOND,
        "latency": np.full(len(trials), np.nan),
    }


def one_window_each(
    log: SessionEvents, cues: Sequence[str], us: str, window: int, shift: int
) -> SessionEvents:
    """Counted trials as made-up events, which only a learner should be given.

    Each trial fills one window, after an empty one for its pre-CS period. The first window starts
    at `shift`.
    """
    trials = counted_trials(log, cues)
    onset = shift + window * (1 + 2 * np.arange(len(trials)))

    def events(present: list[bool], delay: int, duration: int) -> Events:
        return Events(onset[np.array(present, bool)] + delay, np.full(sum(present), duration))

    made_up = {cue: events([_has(t.cue, cue) for t in trials], 0, window) for cue in cues}
    made_up[us] = events([bool(trial.us) for trial in trials], window // 2, 0)
    return replace(log, start=0, end=shift + 2 * len(trials) * window, events=made_up, counted=())


def _has(compound: str, cue: str) -> bool:
    return cue == compound or f"+{cue}+" in f"+{compound.replace(THEN, '+')}+"
