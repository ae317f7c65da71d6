"""A study's freezing by trial, session and phase, and in its context tests."""

from collections.abc import Callable

import pandas as pd

from forewarn.analysis.behaviour.freezing import (
    WHOLE,
    context_freezing,
    is_scored,
    pool_freezing,
    trial_freezing,
)
from forewarn.analysis.behaviour.study_ratios import LABELS, RAT, in_study, included, with_factors
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.frames import with_first

NO_CUE = "no_cue"
"""The ``cue`` of a context test, where the whole session stands in for a CS."""
_FIRST = [*RAT, "phase", "session", "trial", "cue", "pre_percent", "cs_percent"]


def freezing_trials(data: Dataset) -> pd.DataFrame:
    """A row for every CS, or none if no session was scored. ``log`` indexes the dataset's logs.

    A session that has scores in no part has no rows. A part that has none keeps its rows, so that
    the trials of the other part keep their places.
    """
    settings = data.study.analysis
    scored = {_whole_session(log.label) for log in data.logs if is_scored(log)}
    logs = data.logs if scored else []
    trials = trial_freezing(logs, data.cues, settings.counting, settings.us, LABELS, data.study)
    measured = [n for n, log in enumerate(logs) if _whole_session(log.label) in scored]
    return with_first(in_study(trials[trials["log"].isin(measured)], data), _FIRST)


def _whole_session(label: Callable[[str], str | None]) -> tuple[str | None, ...]:
    return label("rat"), label("phase"), label("session")


def context_tests(data: Dataset) -> pd.DataFrame:
    """The `context_freezing` of the sessions that neither had a cue nor were to have one."""
    table = context_freezing(data.logs, data.cues, LABELS)
    cued = [n for n, each in enumerate(data.sessions) if each.plan and each.plan.cs_count]
    return table[~table["log"].isin(cued)]


def scored_periods(data: Dataset) -> pd.DataFrame:
    """`freezing_trials`, with each context test among them as one trial of the cue `NO_CUE`."""
    trials, context = freezing_trials(data), context_tests(data)
    whole = context[context["minute"] == WHOLE]
    if whole.empty:
        return trials
    whole = in_study(whole, data).rename(columns={"percent": "cs_percent", "seconds": "cs_seconds"})
    whole = whole.drop(columns="minute").assign(
        trial=1, cue=NO_CUE, stimulus=NO_CUE, pre_seconds=0.0, us_count=0
    )
    both = pd.concat([trials, whole]) if len(trials) else whole.reindex(columns=trials.columns)
    return both.sort_values("log", kind="stable", ignore_index=True)


def freezing_tables(data: Dataset) -> dict[str, pd.DataFrame]:
    """The tables of freezing, by name. The two pooled ones omit excluded trials."""
    periods = scored_periods(data)
    kept = included(periods)
    by_session = pool_freezing(kept, [*RAT, "phase", "session", "cue"])
    context = context_tests(data).drop(columns="log")
    return {
        "freezing": periods[periods["cue"] != NO_CUE].drop(columns="log").reset_index(drop=True),
        "session_freezing": with_factors(by_session, data),
        "phase_freezing": with_factors(pool_freezing(kept, [*RAT, "phase", "cue"]), data),
        "context_freezing": with_first(context, [*RAT, "phase", "session", "minute", "percent"]),
    }
