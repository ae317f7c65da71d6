"""Per cent freezing from an event table."""

from collections.abc import Sequence

import pandas as pd

from forewarn.analysis.behaviour.event_ratios import no_end_error, tell_flags
from forewarn.analysis.behaviour.freezing import (
    FREEZING_COLUMNS,
    is_scored,
    pool_freezing,
    trial_freezing,
)
from forewarn.analysis.dataset import event_input
from forewarn.analysis.dataset.event_input import Source, Tell, listed
from forewarn.analysis.dataset.frames import with_first
from forewarn.analysis.dataset.serial_trials import with_serial_trials
from forewarn.core.events import FREEZING
from forewarn.core.plan import SHOCK
from forewarn.core.study.analysis import Counting

_FIRST = ["trial", "onset", "pre_percent", "cs_percent", "cue"]


def freezing(
    events: Source,
    cs: str | Sequence[str],
    *,
    pre: str | None = None,
    cs_duration: str | None = None,
    target: str | Sequence[str] | None = None,
    gap: str | None = None,
    by: str | Sequence[str] | None = None,
    tell: Tell = event_input.warn,
) -> pd.DataFrame:
    """The per cent freezing before and during each CS in an event table.

    `events` is a path or a DataFrame, with rows named ``freezing``. `by` names columns within which
    trials are pooled, and warnings go to `tell`. The rest are keys of ``analysis.counting``.
    """
    cues = listed(cs)
    given = {"pre": pre, "cs_duration": cs_duration, "target": target, "gap": gap}
    settings = event_input.settings_from(Counting, given)
    logs = event_input.read_logs(events, [*cues, FREEZING], [], tell)
    if not cs_duration and not any((log[cue].duration > 0).any() for log in logs for cue in cues):
        raise no_end_error(cues)
    logs = with_serial_trials(logs, cues, settings)
    labels = event_input.session_columns(logs, taken=FREEZING_COLUMNS)
    table = trial_freezing(logs, cues, settings, SHOCK, labels)
    if unscored := {number for number in table["log"] if not is_scored(logs[number])}:
        tell(
            f"Warning: {len(unscored)} session(s) have no freezing row, and are taken as not "
            "scored. If an animal never froze, give it a freezing row of value 0."
        )
    tell_flags(table, tell)
    table = table.drop(columns=["stimulus", "type", "log"])
    if by is not None:
        columns = event_input.check_columns(listed(by), [*labels, "cue", "trial"])
        return pool_freezing(table, columns)
    whose = [name for name in labels if name in ("subject", "session")]
    return with_first(table, [*whose, *_FIRST])
