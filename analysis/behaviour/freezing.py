"""The per cent of time spent freezing: before and during each CS, and in sessions with no cue."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forewarn.analysis.behaviour.ratios import (
    flag_texts,
    period_flags,
    periods,
    trial_frame,
    trial_places,
)
from forewarn.core.arrays import Floats
from forewarn.core.events import (
    FREEZING,
    NO_EVENTS,
    UNRECORDED,
    UNSCORED,
    Events,
    SessionEvents,
    Times,
)
from forewarn.core.study.analysis import Counting
from forewarn.core.study.model import Study
from forewarn.core.units import MINUTE, SECOND

FREEZING_COLUMNS = (
    *("trial", "cue", "onset", "pre_percent", "cs_percent", "pre_seconds", "cs_seconds"),
    *("stimulus", "type", "us_count", "flags", "log"),
)
CONTEXT_COLUMNS = ("minute", "percent", "seconds", "log")
WHOLE = "all"
"""The ``minute`` of the row for a whole session."""
_DIGITS = 8
"""Running sums leave smaller errors than this, which would keep 0 and 100 from being exact."""


def is_scored(log: SessionEvents) -> bool:
    """Whether freezing was scored in any of the session."""
    return len(log[FREEZING]) > 0


def percent_freezing(log: SessionEvents, opens: Times, closes: Times) -> tuple[Floats, Floats]:
    """For each half-open period, the per cent of its scored time spent freezing, and that time.

    The time is in seconds. A period with none has NaN per cent. Where scores overlap, their values
    add up to at most 1, so no instant counts twice.
    """
    if not is_scored(log):
        return np.full(len(opens), np.nan), np.zeros(len(opens))
    # In Forewarn's own boxes, unrecorded time is a fault of the inputs, and not of the video.
    only_inputs = log.planned and not log.excluded
    scores, gaps = log[FREEZING], (NO_EVENTS if only_inputs else log[UNRECORDED], log[UNSCORED])
    times = [opens, closes, *(edge for each in (scores, *gaps) for edge in (each.onset, each.end))]
    edges = np.unique(np.concatenate(times))
    in_gap = _level(gaps[0], edges) + _level(gaps[1], edges) > 0
    scored = np.where(in_gap, 0, np.diff(edges))
    frozen = scored * np.minimum(_level(scores, edges), 1)
    first, last = edges.searchsorted(opens), edges.searchsorted(closes)

    def in_each_period(amounts: NDArray[Any]) -> Floats:
        so_far = np.concatenate([[0.0], np.cumsum(amounts)])
        return np.asarray(so_far[last] - so_far[first], float)

    time = in_each_period(scored)
    share = in_each_period(frozen) / np.where(time > 0, time, np.nan)
    return (100 * share).round(_DIGITS).clip(0, 100), time / SECOND


def _level(events: Events, edges: Times) -> Floats:
    """The summed values of the events under way between each of the `edges` and the next."""
    starts, ends = (
        np.bincount(edges.searchsorted(times), events.value_or_ones, len(edges))
        for times in (events.onset, events.end)
    )
    return np.cumsum(starts - ends, dtype=float)[:-1]


def trial_freezing(
    logs: Sequence[SessionEvents],
    cues: Sequence[str],
    counting: Counting | None = None,
    us: str | None = None,
    by: Sequence[str] = ("subject", "session"),
    study: Study | None = None,
) -> pd.DataFrame:
    """A row for every timed CS, in the order of `logs` and then of onset, after the labels `by`.

    ``pre_seconds`` and ``cs_seconds`` are the time that was scored, which is 0 in a session with no
    scores. The other columns are as in `trial_counts`.
    """
    counting = counting or Counting()

    def columns_of(log: SessionEvents) -> dict[str, NDArray[Any]]:
        when = periods(log, cues, counting, us)
        count = len(when.trials)
        percent, seconds = percent_freezing(
            log, np.append(when.opens, when.onset), np.append(when.begins, when.closes)
        )
        return {
            **trial_places(log, when),
            "pre_percent": percent[:count],
            "cs_percent": percent[count:],
            "pre_seconds": seconds[:count],
            "cs_seconds": seconds[count:],
            **period_flags(log, cues, when, us),
        }

    table = trial_frame(logs, cues, counting, us, by, study, columns_of)
    return table.assign(flags=flag_texts(table))[[*by, *FREEZING_COLUMNS]]


def context_freezing(
    logs: Sequence[SessionEvents], cues: Sequence[str], by: Sequence[str] = ("subject", "session")
) -> pd.DataFrame:
    """For each scored session with no cue, a row for the `WHOLE` of it and one for each minute.

    ``seconds`` is the time that was scored, and ``log`` the session's place in `logs`.
    """
    rows = []
    for number, log in enumerate(logs):
        if not is_scored(log) or any(len(log[cue]) for cue in cues):
            continue
        starts = np.arange(log.start, log.end, MINUTE)
        opens = np.append(log.start, starts)
        closes = np.append(log.end, np.minimum(starts + MINUTE, log.end))
        minutes = [WHOLE, *map(str, range(1, len(starts) + 1))]
        whose = [log.label(name) for name in by]
        scores = zip(minutes, *percent_freezing(log, opens, closes), strict=True)
        rows += [(*whose, *score, number) for score in scores]
    table = pd.DataFrame(rows, columns=[*by, *CONTEXT_COLUMNS])
    return table.astype({"percent": float, "seconds": float, "log": int})


def pool_freezing(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The per cent of all the scored time of each set of trials that agree in the columns `by`.

    ``trials`` counts those whose CS was scored.
    """
    table = trials[[*by, "pre_seconds", "cs_seconds"]].assign(
        pre_percent=trials["pre_percent"] * trials["pre_seconds"],
        cs_percent=trials["cs_percent"] * trials["cs_seconds"],
        trials=trials["cs_seconds"] > 0,
    )
    sums = table.groupby(list(by), sort=False, dropna=False).sum().reset_index()
    for period in ("pre", "cs"):
        seconds = sums[f"{period}_seconds"]
        sums[f"{period}_percent"] /= seconds.where(seconds > 0)
    return sums[[*by, "pre_percent", "cs_percent", "pre_seconds", "cs_seconds", "trials"]]
