"""What the rats had been given by their test, which a verdict must take into account."""

from collections.abc import Collection

import pandas as pd

from forewarn.analysis.behaviour.default_test import LAST
from forewarn.analysis.behaviour.ratios import trial_counts
from forewarn.analysis.behaviour.selection import EVERY_CUE
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.cue_names import name_parts
from forewarn.core.study.analysis import Selection

_TRIAL = ["rat", "phase", "session", "trial"]


def pairings_before(data: Dataset, tested: pd.DataFrame) -> pd.DataFrame:
    """The ``rat``, ``group`` and ``cue`` of each pairing delivered up to a rat's last test trial.

    `tested` are the test trials. Their table cannot give the pairings, since it lacks the sessions
    with no measure. An excluded session counts: the rat still had it.
    """
    settings = data.study.analysis
    labels = ("rat", "group", "phase", "session")
    trials = trial_counts(
        data.logs, data.cues, settings.response, settings.counting, settings.us, labels
    )
    trials["trial"] = trials.groupby(_TRIAL[:-1], dropna=False).cumcount() + 1
    is_test = _trial_keys(trials).isin(set(_trial_keys(tested)))
    test_to_come = is_test[::-1].groupby(trials["rat"]).cummax()[::-1].astype(bool)
    return trials.loc[test_to_come & (trials["us_count"] > 0), ["rat", "group", "cue"]]


def mean_pairings(
    pairings: pd.DataFrame, rats: pd.DataFrame, cue: str, imported: Collection[str]
) -> dict[str, float]:
    """Each group's mean number of `pairings` of a cue, over the `rats` that are compared on it.

    An `imported` rat with no pairing of any cue is left out, since its files may be of the test
    alone. So is a group that has only such rats.
    """
    rats = rats[rats["rat"].isin(pairings["rat"]) | ~rats["rat"].isin(imported)]
    alike = [name for name in pairings["cue"].unique() if shares_a_cue(name, cue)]
    counts = pairings.loc[pairings["cue"].isin(alike), "rat"].value_counts()
    means = rats["rat"].map(counts).fillna(0).groupby(rats["group"]).mean()
    return {str(group): float(mean) for group, mean in means.items()}


def shares_a_cue(trained: str, tested: str) -> bool:
    """Whether a pairing of the cue or compound `trained` counts towards a test of `tested`."""
    return tested == EVERY_CUE or bool(name_parts(trained) & name_parts(tested))


def awaited_rats(data: Dataset, test: Selection) -> list[str]:
    """The planned rats, not excluded, that have yet to finish the sessions of the `test`."""
    phases = [each for each in data.study.phases if each.name in test.phases]
    if not phases or not data.sessions_planned:
        return []
    logs, awaited = data.by_rat(), []
    for rat in dict.fromkeys([*data.sessions_planned, *(rat.id for rat in data.study.roster)]):
        own = logs.get(rat, [])
        ended = {
            (log.label("phase"), log.session) for log in own if log.label("state") != "running"
        }
        phase = phases[-1]
        if own:
            phase = phase.for_group(own[0].labels.get("group", "")) or phase
        wanted = test.sessions or [LAST]
        last = max(int(number) if number.isdecimal() else phase.sessions for number in wanted)
        # A session that was skipped is no longer in the rat's plan.
        due = rat not in data.sessions_planned or len(ended) < data.sessions_planned[rat]
        if due and (phase.name, str(last)) not in ended and rat not in data.excluded_rats:
            awaited.append(rat)
    return awaited


def _trial_keys(trials: pd.DataFrame) -> "pd.Series[str]":
    names = trials[_TRIAL].astype(object).fillna("").to_numpy().tolist()
    return pd.Series([repr(name) for name in names], trials.index, dtype=str)
