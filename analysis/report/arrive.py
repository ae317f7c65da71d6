"""The ARRIVE 2.0 Essential 10: what the study's files say of each item, and what they cannot."""

import pandas as pd

from forewarn.analysis.behaviour.wording import joined, spread
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.methods import subjects
from forewarn.core.words import counted


def arrive_items(report: ReportInput) -> pd.DataFrame:
    """A row for each ``item``, with what is ``known`` and what is ``missing``."""
    data, measure, animal = report.data, report.measure, report.words.animal
    study, rats = data.study, data.by_rat()
    excluded = sum(log.excluded for log in data.logs)
    weights = [each.header.weight for each in data.sessions if each.header.weight is not None]
    sexes = sum("sex" in logs[0].labels for logs in rats.values())
    animals = "Sex is not recorded."
    if sexes:
        animals = f"Sex is recorded for {sexes} of {counted(len(rats), animal)}."
    if weights:
        animals += f" Weights were {spread(weights)} g."
    analysed = report.tables["rats"].dropna(subset=measure.column)["rat"].nunique()
    counting, to_add = " Responses were counted by machine.", ""
    if not report.of_ratios:
        is_known = all(session.bout_rule for session in data.sessions)
        counting, to_add = "", "" if is_known else " How freezing was scored."
    design = f"The groups are {joined(data.groups, 100)}"
    control = "Which group is the control"
    if len(data.groups) == 1:
        design, control = "There is one group", "What serves as the control, if anything"
    left_out = "Nothing was excluded."
    if excluded or data.excluded_rats:
        whole = counted(len(data.excluded_rats), animal)
        left_out = f"The analysis leaves out {whole}, and {counted(excluded, 'session')} in all."
    items = [
        (
            "Study design",
            f"{design}. The unit is the {animal}.",
            f"{control}, and why.",
        ),
        ("Sample size", subjects(report), "How it was decided."),
        (
            "Inclusion and exclusion",
            f"{left_out} {analysed} of {counted(len(rats), animal)} have a test {measure.noun}.",
            "The criteria, and whether they were set beforehand.",
        ),
        ("Randomisation", _randomisation(data), "The order of cages and of running."),
        (
            "Blinding",
            f"The study file {'hides' if study.blind else 'does not hide'} the groups from the "
            f"operator.{counting}"
            if study.phases
            else "Not known.",
            "Who knew the groups at each stage.",
        ),
        (
            "Outcome measures",
            f"Each {animal}'s {measure.noun} over {report.tested}.",
            f"Whether that was chosen beforehand.{to_add}",
        ),
        ("Statistical methods", "See Methods.", "Any analysis made elsewhere."),
        ("Experimental animals", animals, "Species, strain, age, source and health."),
        (
            "Experimental procedures",
            "See Methods.",
            "Housing, any food restriction, the stimuli's intensities, and ethical approval.",
        ),
        ("Results", "Means, effect sizes and intervals are under Statistics.", ""),
    ]
    rows = [
        (f"{place}. {name}", known, missing)
        for place, (name, known, missing) in enumerate(items, 1)
    ]
    return pd.DataFrame(rows, columns=["item", "known", "missing"])


def _randomisation(data: Dataset) -> str:
    study = data.study
    if not any(session.plan for session in data.sessions):
        return "Not known."
    given = sum(rat.group is not None for rat in study.roster)
    drawn = len(study.roster) - given
    groups = f"Groups were drawn at random for {counted(drawn, 'rat')}"
    if given:
        groups += f", and given in the study file for {given}"
    if len(study.groups) == 1:
        groups = "There is one group"
    lists = [phase.each_session for _, phase in study.group_phases]
    is_shuffled = any(phase.trials for _, phase in study.group_phases) or any(
        isinstance(own, dict) and sum(map(bool, own.values())) > 1 for own in lists
    )
    orders = ""
    if is_shuffled:
        listed = any(isinstance(own, tuple) for own in lists)
        orders = f" Trial orders were shuffled{' unless given as a list' if listed else ''}."
    return f"{groups}.{orders} {_seeds(data)}"


def _seeds(data: Dataset) -> str:
    """By the records, since the study file may have been edited after they were made."""
    recorded = {session.seed for session in data.sessions if session.seed is not None}
    seeds = sorted(recorded) or [data.study.seed]
    if len(seeds) == 1:
        return f"The seed is {seeds[0]}."
    return f"The seed was changed during the study: the records have {joined(map(str, seeds))}."
