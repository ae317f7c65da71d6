"""Responding in time, on the test trials: the course within the CS, latencies and records."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forewarn.analysis.behaviour.ratios import observed, periods, pool
from forewarn.analysis.behaviour.responses import outside, overlap
from forewarn.analysis.behaviour.selection import compared_cues, select_test
from forewarn.analysis.behaviour.study_ratios import RAT, included, trial_table
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.table_columns import Positions, positions_by_key
from forewarn.core.events import UNRECORDED, SessionEvents
from forewarn.core.units import MINUTE, SECOND

BINS = 10
_RASTER_ROWS = 64
"""In each panel: more could not be told apart."""
_RECORD_RATS = 16
_RECORD_POINTS = 150


def timing_tables(data: Dataset) -> dict[str, pd.DataFrame]:
    """The tables ``course``, ``latency``, ``raster`` and ``cumulative``."""
    trials = _timed_test_trials(data)
    return {
        "course": _course(data, trials),
        "latency": _latency(trials),
        "raster": _raster(data, trials),
        "cumulative": _cumulative(data, trials),
    }


def _timed_test_trials(data: Dataset) -> pd.DataFrame:
    """The observed test trials that have times.

    The pre-CS period ``opens``, and the CS ``starts`` and ``closes``, at these microseconds.
    """
    trials = trial_table(data)
    if data.study.analysis.measure == "freezing":  # its test need not have a lever
        return trials.iloc[:0].assign(place=0, opens=0, starts=0, closes=0)
    trials = select_test(trials.assign(place=trials.groupby("log").cumcount()), data.study)
    trials = included(trials[trials["cue"].isin(compared_cues(trials, data.study))])
    trials = trials[observed(trials) & trials["onset"].notna()]
    opens, starts, closes = np.zeros((3, len(trials)), np.int64)
    for log, rows in _rows_by_log(data, trials):
        when = periods(log, data.cues, data.study.analysis.counting, data.study.analysis.us)
        places = trials["place"].to_numpy()[rows]
        opens[rows] = when.opens[places]
        starts[rows] = when.onset[places]
        closes[rows] = when.closes[places]
    return trials.assign(opens=opens, starts=starts, closes=closes)


def _rows_by_log(data: Dataset, trials: pd.DataFrame) -> Iterator[tuple[SessionEvents, Positions]]:
    indices = trials["log"].to_numpy()
    for rows in positions_by_key(indices):
        yield data.logs[indices[rows[0]]], rows


def _course(data: Dataset, trials: pd.DataFrame) -> pd.DataFrame:
    """Each rat's responses in each tenth of the CS, against its pre-CS rate."""
    start, stop = (trials[name].to_numpy()[:, None] for name in ("starts", "closes"))
    edges = start + (stop - start) * np.arange(BINS + 1) // BINS
    counts, seen = np.zeros((len(trials), BINS), np.int64), np.diff(edges)
    for log, rows in _rows_by_log(data, trials):
        responses = outside(log[data.study.analysis.response], log[UNRECORDED])
        counts[rows] = np.diff(responses.onset.searchsorted(edges[rows]))
        seen[rows] -= overlap(log[UNRECORDED], edges[rows, :-1], edges[rows, 1:])
    bins = trials.iloc[np.repeat(np.arange(len(trials)), BINS)].reset_index(drop=True)
    bins = bins.assign(
        tenth=np.tile(np.arange(1, BINS + 1), len(trials)),
        cs_count=counts.ravel(),
        cs_seconds=seen.ravel() / SECOND,
    )
    keys = [*RAT, "cue", "tenth"]
    return pool(bins, keys)[[*keys, "pre_count", "cs_count", "ratio", "pre_seconds", "cs_seconds"]]


def _latency(trials: pd.DataFrame) -> pd.DataFrame:
    """Each rat's median latency. A trial with no response counts as the whole CS."""
    # A CS that was cut off, or partly unrecorded, has no true latency.
    trials = trials[~trials["flags"].fillna("").astype(str).str.contains("cs_")]
    waits = trials.assign(
        wait=trials["latency"].fillna(trials["cs_seconds"]), none=trials["latency"].isna()
    )
    return (
        waits.groupby([*RAT, "cue"], sort=False, dropna=False)
        .agg(
            median_latency=("wait", "median"), trials=("wait", "size"), no_response=("none", "sum")
        )
        .reset_index()
    )


def _raster(data: Dataset, trials: pd.DataFrame) -> pd.DataFrame:
    """The responses in each rat's first test trials of each cue. With none, the time is NaN."""
    by_group = trials.groupby("group", dropna=False)
    room = _RASTER_ROWS // by_group["cue"].transform("nunique")
    per_rat = np.maximum(room // by_group["rat"].transform("nunique"), 1)
    shown = trials[trials.groupby(["rat", "cue"]).cumcount() < per_rat]
    shown = shown.groupby(["group", "cue"], dropna=False).head(_RASTER_ROWS)
    labels = [*RAT, "phase", "session", "trial", "cue"]
    rows = []
    for trial in shown.to_dict("records"):
        onsets = data.logs[trial["log"]][data.study.analysis.response].onset
        lengths = np.diff([trial["opens"], trial["starts"], trial["closes"]]) / SECOND
        first, last = onsets.searchsorted([trial["opens"], trial["closes"]])
        times = (onsets[first:last] - trial["starts"]) / SECOND
        whose = (*(trial[name] for name in labels), *lengths)
        rows += [(*whose, time) for time in times.tolist() or [np.nan]]
    return pd.DataFrame(rows, columns=[*labels, "pre_seconds", "cs_seconds", "time"])


def _cumulative(data: Dataset, trials: pd.DataFrame) -> pd.DataFrame:
    """Each rat's first test session, sampled evenly and at each edge of a CS."""
    first = trials.drop_duplicates("rat").groupby("group", dropna=False).head(_RECORD_RATS)
    rows = []
    for number in first["log"]:
        log = data.logs[number]
        when = periods(log, data.cues, data.study.analysis.counting)
        even = np.linspace(log.start, log.end, _RECORD_POINTS + 1).astype(np.int64)
        times = np.unique(np.concatenate([even, when.onset, when.closes]))
        begun = when.onset.searchsorted(times, "right")
        in_cs = begun > np.sort(when.closes).searchsorted(times, "right")
        so_far = log[data.study.analysis.response].onset.searchsorted(times)
        whose = tuple(map(log.label, (*RAT, "phase", "session")))
        points = zip((times - log.start) / MINUTE, so_far, in_cs.astype(int), strict=True)
        rows += [(*whose, *point) for point in points]
    return pd.DataFrame(rows, columns=[*RAT, "phase", "session", "minute", "responses", "cs_on"])
