"""Responses before and during each CS, and the suppression ratios that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from forewarn.analysis.behaviour.compounds import check_target, trial_names
from forewarn.analysis.behaviour.pairings import pairings
from forewarn.analysis.behaviour.presentations import Presentations, presentations
from forewarn.analysis.behaviour.responses import Edges, count_responses, outside, overlap
from forewarn.analysis.dataset.counted import counted_columns
from forewarn.analysis.dataset.frames import with_first
from forewarn.core.events import PLANNED_TRIAL, UNRECORDED, Events, SessionEvents, Times
from forewarn.core.study.analysis import JITTER, LAG, Counting
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND

FLAGS = {
    "pre_before_start": "the pre-CS period runs past the start of the session",
    "pre_holds_cue": "the pre-CS period holds another cue",
    "pre_holds_us": "the pre-CS period holds a US",
    "pre_unrecorded": "responses could not be seen for some of the pre-CS period",
    "cs_unrecorded": "responses could not be seen for some of the CS",
    "cs_cut_off": "the session ended during the CS",
}
NO_END_REASON = "the CS has no end"
SUMS = ["pre_count", "cs_count", "pre_seconds", "cs_seconds"]
"""The columns that are added up when trials are pooled."""
TRIAL_COLUMNS = (
    *("trial", "cue", "onset", "pre_count", "cs_count", "ratio", "difference_ratio"),
    *("pre_seconds", "cs_seconds", "latency", "us_count", "undefined", "flags"),
    *("stimulus", "type", "log"),
)
_STOPPING = SECOND
"""How long before the end of an interrupted session its outputs may have been turned off."""
_TOO_MANY_FOR_CHANCE = 5


@dataclass(frozen=True)
class Periods:
    """Each trial's pre-CS period is [opens, begins), and its CS is measured in [onset, closes).

    The CS is the whole trial, from when it `begins`, unless the trial has a ``target``.
    """

    trials: Presentations
    """The whole of each."""
    measured: Presentations
    """The part of each that is its CS."""
    opens: Times
    begins: Times
    onset: Times
    closes: Times
    finishes: Times
    """When the whole trial's CS ends."""
    early: NDArray[np.bool_]
    """Whether the pre-CS period would have opened before the session."""
    cut_off: NDArray[np.bool_]
    """Whether the session ended during the CS."""


def periods(
    log: SessionEvents, cues: Sequence[str], counting: Counting, us: str | None = None
) -> Periods:
    """The two periods of each of a session's trials, kept within the session.

    `us` matters only to ``pre: iti``, for which a trial lasts until its US has ended.
    """
    trials, measured = presentations(log, cues), presentations(log, cues, counting.target)
    end = measured.ends(counting.cs_duration)
    edges = (trials.onset, measured.onset, end, trials.ends(counting.cs_duration))
    begins, onset, closes, finishes = np.clip(edges, log.start, log.end)
    if counting.pre == "iti":
        opens = np.minimum(_ends_of_earlier_trials(log, trials, finishes, log[us or ""]), begins)
    else:
        opens = begins - (counting.pre or closes - onset)
    stopped = log.labels.get("state", "complete") != "complete"
    cut_off = end > log.end + (-_STOPPING if stopped else JITTER)
    early = opens < log.start - JITTER
    opens = np.maximum(opens, log.start)
    return Periods(trials, measured, opens, begins, onset, closes, finishes, early, cut_off)


def _ends_of_earlier_trials(
    log: SessionEvents, trials: Presentations, closes: Times, us: Events
) -> Times:
    """For each trial, when the one before it ended, or else the start of the session."""
    ends = closes
    marks = log[PLANNED_TRIAL]
    if len(us):
        last_onsets = closes
        if len(marks):
            mark = marks.onset.searchsorted(trials.onset + JITTER, "right") - 1
            last_onsets = np.where(mark >= 0, np.maximum(marks.end[mark], closes), closes)
        last_us = us.onset.searchsorted(last_onsets + LAG, "right") - 1
        ends = np.where(last_us >= 0, np.maximum(us.end[last_us], closes), closes)
    planned_ends = np.array([log.start, *(trial.end for trial in log.trials)])
    by_plan = planned_ends[np.maximum(trials.planned, 0)]
    return np.asarray(np.maximum(np.append(log.start, ends)[:-1], by_plan), np.int64)


def can_respond(log: SessionEvents, response: str) -> bool:
    """Whether the response was possible. With no lever, a count of 0 is no observation."""
    return not (response == "lever" and log.has_lever is False)


def observed(trials: pd.DataFrame) -> "pd.Series[bool]":
    """For each trial, whether responses could be seen for some of both periods."""
    return (trials["pre_seconds"] > 0) & (trials["cs_seconds"] > 0)


def suppression_ratio(
    pre_count: ArrayLike, cs_count: ArrayLike, pre_seconds: ArrayLike, cs_seconds: ArrayLike
) -> NDArray[np.float64]:
    """cs / (cs + pre), comparing rates where the periods differ in length. 0/0 is NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        stretch = np.divide(cs_seconds, pre_seconds)
        stretch = np.where(np.isfinite(stretch) & (stretch > 0), stretch, np.nan)
        return np.asarray(np.divide(cs_count, cs_count + np.multiply(pre_count, stretch)), float)


def trial_counts(
    logs: Sequence[SessionEvents],
    cues: Sequence[str],
    response: str,
    counting: Counting | None = None,
    us: str | None = None,
    by: Sequence[str] = ("subject", "session"),
    study: Study | None = None,
) -> pd.DataFrame:
    """A row for every CS, in the order of `logs` and then of onset, after the labels `by`.

    ``log`` is the session's place in `logs`. ``pre_seconds`` and ``cs_seconds`` are the time for
    which responses could be seen, which is 0 in a chamber with no lever. ``us_count`` is from
    `pairings`, and is 0 if no `us` is named. `study` is for `trial_names`.
    """
    counting = counting or Counting()
    table = trial_frame(
        logs,
        cues,
        counting,
        us,
        by,
        study,
        lambda log: _session_columns(log, cues, response, counting, us),
    )
    ratio = suppression_ratio(**{name: table[name].to_numpy() for name in SUMS})
    undefined = np.full(len(ratio), None, object)
    # Of several reasons, the last stands.
    undefined[np.isnan(ratio)] = "no response in either period"
    undefined[~observed(table)] = "a period went unobserved"
    undefined[table["untimed"]] = NO_END_REASON
    table = table.assign(
        ratio=ratio,
        difference_ratio=1 - 2 * ratio,
        undefined=undefined,
        flags=flag_texts(table),
    )
    return table[[*by, *TRIAL_COLUMNS]]


def trial_frame(
    logs: Sequence[SessionEvents],
    cues: Sequence[str],
    counting: Counting,
    us: str | None,
    by: Sequence[str],
    study: Study | None,
    columns_of: Callable[[SessionEvents], dict[str, NDArray[Any]]],
) -> pd.DataFrame:
    """A row for every CS: the labels `by`, the `columns_of` its log, and these.

    ``cue`` is the role where there is one, and ``stimulus`` the line. ``us_count`` and ``log`` are
    as in `trial_counts`.
    """
    if logs:
        check_target(counting.target, logs, cues, study)
    found = {
        number: columns_of(log)
        for number, log in enumerate(logs)
        if log.counted or any(len(log[cue]) for cue in cues)
    }
    found = {number: own for number, own in found.items() if len(own["trial"])}
    sizes = [len(session["trial"]) for session in found.values()]
    # An empty session gives each column its type.
    sessions = list(found.values()) or [columns_of(SessionEvents("", "", 0, 0, {}))]
    columns = {name: np.concatenate([each[name] for each in sessions]) for name in sessions[0]}
    names = trial_names(logs, cues, study)
    columns["cue"] = np.array([name for n in found for name in names[n].cue], object)
    columns["stimulus"] = np.array([name for n in found for name in names[n].stimulus], object)
    columns["us_count"] = np.zeros(sum(sizes), np.int64)
    if us and found:
        paired = pairings(logs, cues, us, counting.cs_duration)
        columns["us_count"] = np.concatenate([paired[number].us_count for number in found])
    columns["log"] = np.repeat(np.array(list(found), np.int64), sizes)
    labels = {
        name: np.repeat(np.array([logs[number].label(name) for number in found], object), sizes)
        for name in by
    }
    return pd.DataFrame(labels | columns)


def trial_places(log: SessionEvents, when: Periods) -> dict[str, NDArray[Any]]:
    """Each trial's number in its session, the ``onset`` of what is measured, and its ``type``."""
    return {
        "trial": np.arange(1, len(when.trials) + 1),
        "onset": when.measured.onset / SECOND,
        "type": np.array(when.trials.types(log), object),
    }


def pool(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """One ratio from the summed counts of each set of trials that agree in the columns `by`.

    A trial with a period that went wholly unseen adds nothing.
    """
    seen = observed(trials)
    pre, cs = trials["pre_count"], trials["cs_count"]
    # Each trial's counts are scaled to its shorter period. Summing counts and times apart would
    # mistake a change in baseline between trials for an effect of the CS.
    shared = np.minimum(trials["pre_seconds"], trials["cs_seconds"])
    table = trials[list(by)].assign(
        **{name: trials[name].where(seen, 0) for name in SUMS},
        trials=seen,
        zero_trials=seen & (pre + cs == 0),
        matched_pre=(pre * (shared / trials["pre_seconds"])).where(seen, 0),
        matched_cs=(cs * (shared / trials["cs_seconds"])).where(seen, 0),
    )
    sums = table.groupby(list(by), sort=False, dropna=False).sum().reset_index()
    ratio = suppression_ratio(sums.pop("matched_pre"), sums.pop("matched_cs"), 1, 1)
    sums = sums.assign(ratio=ratio, difference_ratio=1 - 2 * ratio)
    return with_first(sums, [*by, "pre_count", "cs_count", "ratio", "difference_ratio"])


def silent_during_cs(trials: pd.DataFrame, response: str) -> str | None:
    """A warning if the response is seen before CSs and never in one, as when a code is missed."""
    before = int(trials["pre_count"].sum())
    if before < _TOO_MANY_FOR_CHANCE or trials["cs_count"].any():
        return None
    return (
        f"{response} occurs {before} times before a CS and never during one. Unless suppression "
        "was complete, responses during the CS are logged under another code, and these ratios "
        "are false."
    )


def _session_columns(
    log: SessionEvents, cues: Sequence[str], response: str, counting: Counting, us: str | None
) -> dict[str, NDArray[Any]]:
    """One session's trials, with a boolean column for each of the `FLAGS` and ``untimed``."""
    if log.counted:
        columns = counted_columns(log, cues)
        columns["type"] = np.full(len(columns["trial"]), None)
        columns |= dict.fromkeys(("untimed", *FLAGS), np.zeros(len(columns["trial"]), bool))
        if len(log[UNRECORDED]):
            columns |= dict.fromkeys(SUMS, np.zeros_like(columns["trial"]))
        return columns
    when = periods(log, cues, counting, us)
    cs, presses = when.measured, log[response]
    opens, begins = Edges(when.opens), Edges(when.begins, when.trials.onset_order)
    onset, closes = Edges(when.onset, cs.onset_order), Edges(when.closes, cs.end_order)
    pre_gap = overlap(log[UNRECORDED], when.opens, when.begins)
    cs_gap = overlap(log[UNRECORDED], when.onset, when.closes)
    seen = can_respond(log, response)
    first_press = np.append(presses.onset, log.end)[presses.onset.searchsorted(when.onset)]
    responses = outside(presses, log[UNRECORDED])
    return {
        **trial_places(log, when),
        "pre_count": count_responses(responses, opens, begins, counting.under_way),
        "cs_count": count_responses(responses, onset, closes, counting.under_way),
        "pre_seconds": (when.begins - when.opens - pre_gap) * seen / SECOND,
        "cs_seconds": (when.closes - when.onset - cs_gap) * seen / SECOND,
        "latency": np.where(
            (first_press < when.closes) & (cs_gap == 0), (first_press - when.onset) / SECOND, np.nan
        ),
        "untimed": ~cs.timed & (counting.cs_duration is None),
        **period_flags(log, cues, when, us),
        "pre_unrecorded": pre_gap > 0,
        "cs_unrecorded": cs_gap > 0,
    }


def period_flags(
    log: SessionEvents, cues: Sequence[str], when: Periods, us: str | None
) -> dict[str, NDArray[np.bool_]]:
    """For each of the `FLAGS` that does not depend on the measure, which trials have it."""
    shocks = log[us or ""].onset
    return {
        "pre_before_start": when.early,
        "pre_holds_cue": _follows_a_cue(log, cues, when),
        "pre_holds_us": shocks.searchsorted(when.begins) > shocks.searchsorted(when.opens),
        "cs_cut_off": when.cut_off,
    }


def flag_texts(table: pd.DataFrame) -> NDArray[np.object_]:
    """The ``flags`` column, from a table with a boolean column for some of the `FLAGS`."""
    bits = [table[name].to_numpy(int) << bit for bit, name in enumerate(FLAGS) if name in table]
    return np.asarray(_FLAGS_BY_BITS[sum(bits)])


def _follows_a_cue(log: SessionEvents, cues: Sequence[str], when: Periods) -> NDArray[np.bool_]:
    """Whether an earlier trial or cue lasted into each trial's pre-CS period."""
    latest = np.concatenate([[log.start], when.finishes])[:-1]
    for events in (log[cue] for cue in cues if len(log[cue])):
        reach = np.concatenate([[log.start], np.maximum.accumulate(events.end)])
        latest = np.maximum(latest, reach[events.onset.searchsorted(when.trials.onset)])
    return latest >= when.opens + JITTER


_FLAGS_BY_BITS = np.array(
    [
        " ".join(name for bit, name in enumerate(FLAGS) if bits >> bit & 1) or None
        for bits in range(1 << len(FLAGS))
    ],
    object,
)
"""The text of the ``flags`` column for every set of flags, which saves joining it in each row."""
