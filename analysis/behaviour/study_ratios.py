"""A study's ratios by trial, session and phase."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from forewarn.analysis.behaviour.acquisition import trials_to_acquisition
from forewarn.analysis.behaviour.ratios import can_respond, pool, trial_counts
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.frames import with_first

RAT = ("rat", "group")
"""The columns that say whose a row is."""
LABELS = (*RAT, "phase", "session", "part", "excluded")
_FIRST = [*RAT, "phase", "session", "trial", "cue", "pre_count", "cs_count", "ratio"]
_TRIALS = WeakKeyDictionary[Dataset, pd.DataFrame]()
"""Most tables and figures start from these."""


def trial_table(data: Dataset) -> pd.DataFrame:
    """A row for every CS at which the rat could respond. ``log`` indexes the dataset's logs."""
    if data not in _TRIALS:
        _TRIALS[data] = _count_trials(data)
    return _TRIALS[data].copy()


def _count_trials(data: Dataset) -> pd.DataFrame:
    settings = data.study.analysis
    trials = trial_counts(
        data.logs, data.cues, settings.response, settings.counting, settings.us, LABELS, data.study
    )
    measured = [n for n, log in enumerate(data.logs) if can_respond(log, settings.response)]
    return with_first(in_study(trials[trials["log"].isin(measured)], data), _FIRST)


def in_study(trials: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """A table of the dataset's trials, numbered, and with each one's ``chamber`` or its role."""
    chambers = [log.role_of(log.labels.get("chamber", "")) or None for log in data.logs]
    return trials.assign(
        # A session that was interrupted and taken up again numbers its trials through both parts.
        trial=trials.groupby(["rat", "phase", "session"], dropna=False).cumcount() + 1,
        chamber=np.array(chambers, object)[trials["log"].to_numpy(int)],
    ).reset_index(drop=True)


def with_factors(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The table, which has a ``rat`` column, with a column for each of the rats' factors."""
    return table.assign(**{name: table["rat"].map(own) for name, own in data.factors.items()})


def included(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table of trials or sessions that are not excluded."""
    return table[table["excluded"].isna()]


def ratio_tables(data: Dataset) -> dict[str, pd.DataFrame]:
    """The tables of ratios, by name. ``ratios`` marks excluded trials, and the rest omit them."""
    trials, settings = trial_table(data), data.study.analysis
    kept = included(trials)
    return {
        "ratios": trials.drop(columns="log"),
        "session_ratios": with_factors(pool(kept, [*RAT, "phase", "session", "cue"]), data),
        "phase_ratios": with_factors(pool(kept, [*RAT, "phase", "cue"]), data),
        "acquisition": trials_to_acquisition(kept, settings.direction, settings.acquisition.margin),
    }
