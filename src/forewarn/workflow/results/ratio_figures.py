"""The figures of ratios, freezing and contrasts."""

from functools import partial
from pathlib import Path

import pandas as pd

from forewarn.analysis.behaviour.freezing import WHOLE
from forewarn.analysis.behaviour.measures import measure_of
from forewarn.analysis.behaviour.phase_course import phase_course
from forewarn.analysis.behaviour.selection import select_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.study_ratios import RAT, included
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.figures import behaviour
from forewarn.analysis.statistics.comparisons import study_contrasts
from forewarn.workflow.results.drawing import draw, draw_main
from forewarn.workflow.results.files import dataset, load_table


def save(folder: Path) -> None:
    data = dataset(folder)
    measure, margin = measure_of(data.study), data.study.analysis.equivalence
    _draw_rats(folder, data)
    draw(
        folder,
        data,
        "contrasts",
        lambda table, _: behaviour.contrast_intervals(table, margin),
        load_table(folder, "contrasts"),
    )
    every = measure.trials(data)
    course = phase_course(every, data.study)
    draw_main(folder, data, "phases", behaviour.course_through_phases, course)
    trials = included(select_test(every, data.study))
    trials = trials.loc[
        trials["cue"] != NO_CUE, [*RAT, "phase", "session", "trial", "cue", measure.column]
    ]
    place = trials.groupby(["rat", "phase", "cue"], dropna=False).cumcount()
    trials = trials.assign(test_trial=place + 1)
    draw(folder, data, "trials", behaviour.trial_ratios, trials)
    for name, table in (("sessions", "session_ratios"), ("freezing", "session_freezing")):
        draw(
            folder, data, name, behaviour.session_ratios, _by_phase(load_table(folder, table), data)
        )
    minutes = included(load_table(folder, "context_freezing"))
    minutes = minutes[minutes["minute"] != WHOLE].astype({"minute": int})
    draw(folder, data, "context", behaviour.context_minutes, minutes)
    draw(
        folder, data, "acquisition", behaviour.acquisition_trials, load_table(folder, "acquisition")
    )


def _by_phase(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """The rows in the order of the planned phases, which the first rat may not all have had."""
    place = {phase.name: number for number, phase in enumerate(data.study.phases)}
    return table.sort_values("phase", key=lambda phase: phase.map(place), kind="stable")


def _draw_rats(folder: Path, data: Dataset) -> None:
    """Each rat's test value, with the groups split by any factor that a contrast names."""
    kept, every = load_table(folder, "rats"), load_table(folder, "rats_all")
    left_out = every[~every["rat"].isin(kept["rat"])].assign(excluded="yes")
    table = pd.concat([kept, left_out], ignore_index=True)
    contrasts = study_contrasts(data.study, data)
    split_by = [name for name in data.factors if any(each.named(name) for each in contrasts)]
    levels = {name: table["rat"].map(data.factors[name]).fillna("unknown") for name in split_by}
    drawer = partial(behaviour.rat_ratios, split_by=split_by)
    draw_main(folder, data, "rats", drawer, table.assign(**levels))
