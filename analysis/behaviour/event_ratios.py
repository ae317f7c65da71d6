"""Suppression ratios from an event table."""

from collections.abc import Sequence

import pandas as pd

from forewarn.analysis.behaviour.pairings import found_traces
from forewarn.analysis.behaviour.ratios import (
    FLAGS,
    NO_END_REASON,
    TRIAL_COLUMNS,
    pool,
    silent_during_cs,
    trial_counts,
)
from forewarn.analysis.dataset import event_input
from forewarn.analysis.dataset.event_input import Source, Tell, listed
from forewarn.analysis.dataset.frames import with_first
from forewarn.analysis.dataset.serial_trials import with_serial_trials
from forewarn.core.errors import InputError
from forewarn.core.plan import SHOCK
from forewarn.core.study.analysis import Counting

_FIRST = ["trial", "onset", "pre_count", "cs_count", "ratio", "cue"]


def ratios(
    events: Source,
    cs: str | Sequence[str],
    response: str,
    *,
    us: str | None = None,
    by: str | Sequence[str] | None = None,
    tell: Tell = event_input.warn,
    **counting: str | Sequence[str] | None,
) -> pd.DataFrame:
    """The suppression ratio of each CS in an event table.

    `events` is a path or a DataFrame, and `cs`, `response` and `us` name its events. `by` names
    columns within which trials are pooled. `counting` takes the keys of
    ``analysis.counting``. Warnings about the data go to `tell`.
    """
    cues, settings = listed(cs), event_input.settings_from(Counting, counting)
    logs = event_input.read_logs(events, cues, [response, *([us] if us else [])], tell)
    logs = with_serial_trials(logs, cues, settings)
    labels = event_input.session_columns(logs, taken=TRIAL_COLUMNS)
    table = trial_counts(logs, cues, response, settings, us or SHOCK, labels)
    table = table.drop(columns=["stimulus", "type", "log"])
    if (table["undefined"] == NO_END_REASON).all():
        raise no_end_error(cues)
    if note := found_traces(logs, cues, us or SHOCK, settings.cs_duration):
        tell(note)
    if warning := silent_during_cs(table, response):
        tell(f"Warning: {warning}")
    tell_flags(table, tell)
    if by is not None:
        return pool(table, event_input.check_columns(listed(by), [*labels, "cue", "trial"]))
    return with_first(table, [*labels, *_FIRST])


def no_end_error(cues: Sequence[str]) -> InputError:
    """The error for cues of which the log has only onsets."""
    remedy = "Say how long it lasts, such as --cs-duration 10s."
    return InputError(" and ".join(cues), "the log does not say when the CS ends", remedy)


def tell_flags(trials: pd.DataFrame, tell: Tell) -> None:
    """Say how many of the trials have each flag."""
    for flag, count in trials["flags"].dropna().str.split().explode().value_counts().items():
        tell(f"In {count} of {len(trials)} trials, {FLAGS[str(flag)]}.")
