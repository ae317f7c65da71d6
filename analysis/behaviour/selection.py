"""The test trials: those that study.yaml says to pool into each rat's value."""

from collections.abc import Sequence

import pandas as pd

from forewarn.analysis.behaviour.default_test import LAST, default_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.dataset.cue_names import name_parts, spellings_of
from forewarn.core.errors import InputError, choices
from forewarn.core.plan import SHOCK
from forewarn.core.study.analysis import Selection
from forewarn.core.study.model import Study
from forewarn.schedules.phases import has_lever, layout_of

EVERY_CUE = "all"


def chosen_test(study: Study, trials: pd.DataFrame | None = None) -> Selection:
    """``analysis.test``, with its phase settled. That is None only where no trial has a phase.

    `trials` is the table of trials, from which an imported study's phases are known. A planned
    study goes by its plan, so that the choice does not change as it runs.
    """
    test = study.analysis.test
    recorded = [] if trials is None else trials["phase"].dropna().unique().tolist()
    phases = {name.casefold(): name for name in (*recorded, *(p.name for p in study.phases))}
    if unknown := [name for name in test.phases if phases and name.casefold() not in phases]:
        remedy = choices(unknown[0], phases.values())
        raise InputError("study.yaml, analysis.test.phase", f"no trial is in {unknown[0]}", remedy)
    if test.phases or "test" in phases:
        return test.in_phases(phases.get(name.casefold(), name) for name in test.phases or ["test"])
    if study.phases or trials is None:
        with_cs, paired = _planned_phases(study)
    else:
        with_cs = recorded
        paired = [p for p in recorded if trials.loc[trials["phase"] == p, "us_count"].any()]
    if len(with_cs) < 2:
        return test.in_phases(with_cs)
    default = default_test(with_cs, paired, study.analysis.measure == "freezing")
    sessions = test.sessions or default.sessions
    return test.model_copy(update={"phase": default.phase, "sessions": sessions})


def select_test(trials: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The test rows of a table of trials in order. With ``cue: all``, every cue is renamed so."""
    wanted = chosen_test(study, trials)
    if wanted.phases:
        if len(trials) and not study.phases and trials["phase"].isna().all():
            remedy = "Give the sessions' phases in a `labels` table, or remove this line."
            raise InputError("study.yaml, analysis.test.phase", "no session has a phase", remedy)
        trials = trials[trials["phase"].isin(wanted.phases)]
    if wanted.sessions:
        trials = trials[_in_sessions(trials, wanted.sessions, study, wanted.phases)]
    if wanted.trials:
        trials = trials[_in_places(trials, wanted.trials, study)]
    if wanted.cue and wanted.cue.casefold() == EVERY_CUE:
        return trials.assign(cue=EVERY_CUE)
    return trials


def compared_cues(trials: pd.DataFrame, study: Study) -> list[str]:
    """The cue that the study names or, if it names none, each cue of the test trials."""
    order = {cue: place for place, cue in enumerate([*study.cue_roles, *study.analysis.cs])}
    found = sorted(set(trials["cue"]), key=lambda cue: (order.get(cue, len(order)), cue))
    if not (wanted := study.analysis.test.cue):
        return found
    same = spellings_of(wanted, found)
    # In a running study, a cue may be planned and not yet tested.
    planned = study.phases and name_parts(wanted) <= {cue.casefold() for cue in (*order, NO_CUE)}
    if found and not same and not planned:
        remedy = choices(wanted, [*found, EVERY_CUE])
        raise InputError("study.yaml, analysis.test.cue", f"no test trial has {wanted}", remedy)
    return same


def _planned_phases(study: Study) -> tuple[list[str], list[str]]:
    """The phases in which the measure can be taken, and those of them that have pairings.

    A ratio needs a CS and a lever. Freezing needs neither.
    """
    is_freezing = study.analysis.measure == "freezing"
    cues = {name.casefold() for name in (*study.rig.cues, *study.cue_roles)}
    measured: dict[str, None] = {}
    paired: dict[str, None] = {}
    for group, phase in study.group_phases:
        if not is_freezing and not has_lever(phase):
            continue
        layout = layout_of(study, phase, group)
        given = phase.each_session or ()
        names = [name for name, n in given.items() if n] if isinstance(given, dict) else given
        types = [{line.casefold() for line in study.trial_types[name]} for name in names]
        cued = [lines for lines in types if lines & cues]
        if is_freezing or cued or (layout and layout.mix.cs_count):
            measured[phase.name] = None
        if any(SHOCK in lines for lines in cued) or (layout and layout.mix.counts.pairs):
            paired[phase.name] = None
    return list(measured), list(paired)


def _in_places(trials: pd.DataFrame, wanted: Sequence[int], study: Study) -> "pd.Series[bool]":
    """Whether each trial has a `wanted` place among those of its cue in its session."""
    place = trials.groupby(["rat", "phase", "session", "cue"], dropna=False).cumcount() + 1
    # In a running study, a trial may be planned and not yet given.
    if len(trials) and not study.phases and max(wanted) > place.max():
        problem = f"no session has {max(wanted)} trials of one cue"
        remedy = f"Choose from 1..{place.max()}."
        raise InputError("study.yaml, analysis.test.trials", problem, remedy)
    return place.isin(wanted) | (trials["cue"] == NO_CUE)


def _in_sessions(
    trials: pd.DataFrame, wanted: Sequence[str], study: Study, phases: Sequence[str]
) -> "pd.Series[bool]":
    """Whether each trial is in one of the `wanted` sessions, which may include a rat's `LAST`."""
    planned = [*study.phases, *(own for _, own in study.group_phases)]
    most = max((p.sessions for p in planned if not phases or p.name in phases), default=0)
    known = dict.fromkeys([*map(str, range(1, most + 1)), *trials["session"], LAST])
    for session in wanted:
        if session not in known and len(known) > 1:
            where, remedy = "study.yaml, analysis.test.sessions", choices(session, known)
            raise InputError(where, f"there is no session {session} with trials", remedy)
    chosen = trials["session"].isin(wanted)
    if LAST in wanted:
        number = trials.groupby(["phase", "session"], dropna=False).ngroup()
        in_phase = number.groupby([trials["rat"], trials["phase"]], dropna=False)
        chosen |= number == in_phase.transform("last")
    return chosen
