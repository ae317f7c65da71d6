"""Each rat's measure through the phases of its study, by session or by trial."""

from math import ceil

import pandas as pd

from forewarn.analysis.behaviour.measures import measure_of
from forewarn.analysis.behaviour.selection import EVERY_CUE, select_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.study_ratios import RAT, included
from forewarn.analysis.dataset.cue_names import spellings_of
from forewarn.core.study.model import Study

_FEWEST_SESSIONS = 3
"""A phase with fewer is followed by trial."""
_MOST_STEPS = 15
_KEYS = [*RAT, "excluded", "phase", "cue", "unit", "step"]


def phase_course(trials: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A row for each rat, phase, cue and ``step``, from the trials of the study's measure.

    ``unit`` says what a phase's steps are: sessions, trials or blocks of trials. ``tested`` marks
    the steps that hold a test trial. ``in_mean`` marks the values that make up a group's mean: a
    step has none unless half of the group has a value there.
    """
    measure = measure_of(study)
    columns = [*_KEYS, measure.column, "tested", "in_mean"]
    if trials.empty:
        return pd.DataFrame(columns=columns)
    trials = trials.assign(tested=_is_tested(trials, study), phase=trials["phase"].fillna(""))
    phases = dict(list(trials.groupby("phase", sort=False)))
    order = dict.fromkeys([*(phase.name for phase in study.phases), *phases])
    stepped = pd.concat(_with_steps(phases[name]) for name in order if name in phases)
    tested = stepped.groupby(_KEYS, sort=False, dropna=False)["tested"].any()
    course = measure.pool(stepped, _KEYS).assign(tested=tested.to_numpy())
    kept = included(course).dropna(subset=measure.column)
    panel = ["group", "phase", "cue"]
    here, in_all = (
        kept.groupby(keys, dropna=False)["rat"].transform("nunique")
        for keys in ([*panel, "step"], panel)
    )
    return course.assign(in_mean=course.index.isin(kept.index[2 * here >= in_all]))[columns]


def spans_phases(course: pd.DataFrame) -> bool:
    """Whether a `phase_course` runs through several phases, or from training into its test."""
    has_training = (course["unit"] == "Session").any() and not course["tested"].all()
    return bool(course["phase"].nunique() > 1 or has_training)


def session_places(table: pd.DataFrame) -> "pd.Series[int]":
    """For each row of one phase, which is in the order run, its session's place from 1."""
    is_new = ~table.duplicated(["rat", "session"])
    place = is_new.astype(int).groupby(table["rat"]).cumsum()
    if table["session"].nunique() != place.max():
        return place
    # The rats share their sessions, and one may have missed some.
    fullest = table.loc[table["rat"] == table["rat"].iloc[place.argmax()], "session"].unique()
    return table["session"].map({session: n for n, session in enumerate(fullest, 1)})


def _is_tested(trials: pd.DataFrame, study: Study) -> "pd.Series[bool]":
    tested, cue = select_test(trials, study), study.analysis.test.cue
    if cue and cue.casefold() != EVERY_CUE:
        tested = tested[tested["cue"].isin(spellings_of(cue, tested["cue"].unique()))]
    return pd.Series(trials.index.isin(tested.index), trials.index)


def _with_steps(trials: pd.DataFrame) -> pd.DataFrame:
    sessions = session_places(trials)
    if sessions.max() >= _FEWEST_SESSIONS or (trials["cue"] == NO_CUE).all():
        return trials.assign(unit="Session", step=sessions)
    place = trials.groupby(["rat", "cue"]).cumcount()
    size = ceil((place.max() + 1) / _MOST_STEPS)
    unit = "Trial" if size == 1 else f"Block of {size} trials"
    return trials.assign(unit=unit, step=place // size + 1)
