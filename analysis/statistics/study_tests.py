"""Every test that a study's report prints, from its trials."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from forewarn.analysis.behaviour.measures import RATIO, learning_lowers, measure_of
from forewarn.analysis.behaviour.selection import (
    chosen_test,
    compared_cues,
    select_test,
)
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.study_ratios import RAT, included, with_factors
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.cue_names import name_order
from forewarn.analysis.dataset.event_spelling import refuse_misspelt_events
from forewarn.analysis.statistics import anova, trial_model, verdicts
from forewarn.analysis.statistics.baseline import compare_baselines
from forewarn.analysis.statistics.comparisons import (
    Comparison,
    check_tested,
    comparisons,
    study_contrasts,
)
from forewarn.analysis.statistics.contrasts import family, holm
from forewarn.analysis.statistics.means import group_means
from forewarn.analysis.statistics.planned import PAPER_GROUPS, Contrast, parse_contrast
from forewarn.analysis.statistics.training import awaited_rats, mean_pairings, pairings_before

LIKENESS = "PW - PR"


class StudyTest(NamedTuple):
    """What the study file's ``analysis`` section picks out of the data."""

    trials: pd.DataFrame
    """All those of the study's measure."""
    contrasts: list[Contrast]
    test_trials: pd.DataFrame
    """With those that are excluded."""
    cues: list[str]
    """Those that are compared."""


def study_test(data: Dataset) -> StudyTest:
    """Raises an `InputError` where the ``analysis`` section does not fit the data."""
    study = data.study
    if not study.phases:
        refuse_misspelt_events(data.logs, study.analysis)
    trials, contrasts = measure_of(study).trials(data), study_contrasts(study, data)
    check_tested(contrasts, study, trials)
    test_trials = select_test(trials, study)
    return StudyTest(trials, contrasts, test_trials, compared_cues(test_trials, study))


def statistics_tables(data: Dataset) -> dict[str, pd.DataFrame]:
    """The tables of the rats' test values and of the tests, by name, on the study's measure.

    Those whose names end in ``_all`` ignore the exclusions.
    """
    study, groups, measure = data.study, data.groups, measure_of(data.study)
    trials, contrasts, everything, cues = study_test(data)
    test, tested = chosen_test(study, trials), included(everything)
    cells = ["phase", "cue"] if len(test.phases) > 1 else ["cue"]
    rats, rats_all = (measure.pool(table, [*RAT, *cells]) for table in (tested, everything))
    planned = comparisons(contrasts, everything, study)
    yoked = verdicts.yoked_contrasts(contrasts, verdicts.yoked_groups(study, groups))
    added = comparisons(yoked, everything, study)
    alike = [parse_contrast(LIKENESS, groups)] if set(PAPER_GROUPS) <= set(groups) else []
    likeness = _contrasts(tested, comparisons(alike, everything, study), data)
    awaited = len(awaited_rats(data, test))
    judged = _judged(tested, everything, planned, added, data, awaited)
    judged_all = judged
    if len(tested) < len(everything):
        judged_all = _judged(everything, everything, planned, added, data, awaited)
    return {
        "rats": with_factors(rats, data),
        "rats_all": with_factors(rats_all, data),
        "groups": group_means(rats, ["group", *cells], measure.column, groups),
        "contrasts": judged,
        "contrasts_all": judged_all,
        "likeness": likeness.drop(columns="p_adjusted"),
        "baseline_test": compare_baselines(measure.pool(tested[tested["cue"].isin(cues)], RAT)),
        "anova": _anova(included(trials), cues, test.phases, contrasts, data),
        "trial_model": _trial_model(tested, planned if measure is RATIO else []),
    }


def _contrasts(tested: pd.DataFrame, tests: Sequence[Comparison], data: Dataset) -> pd.DataFrame:
    """A row for each of the `tests`, which are one Holm family."""
    measure = measure_of(data.study)
    values = [(each.values(tested, measure, data.factors), each.contrast) for each in tests]
    table = family(values, data.study.analysis.equivalence, measure)
    labels = pd.DataFrame([each.labels for each in tests], columns=["cue", "phase"])
    table.insert(list(table.columns).index("note"), "cue", labels["cue"])
    return table.assign(phase=labels["phase"])


def _judged(
    tested: pd.DataFrame,
    everything: pd.DataFrame,
    planned: Sequence[Comparison],
    added: Sequence[Comparison],
    data: Dataset,
    awaited: int,
) -> pd.DataFrame:
    """The table of the `planned` contrasts, and of those `added` for a yoked group, with verdicts.

    `tested` are the trials to compare, and `everything` also has those that are excluded.
    """
    study, tests, measure = data.study, [*planned, *added], measure_of(data.study)
    table = _contrasts(tested, planned, data)
    if added:
        # An added contrast is corrected as one more of the family, and leaves the others alone.
        table = pd.concat([table, _contrasts(tested, tests, data).iloc[len(planned) :]])
    yoked = verdicts.yoked_groups(study, data.groups)
    imported = {session.log.subject for session in data.sessions if session.imported}
    alike = defaultdict(list)
    for row, each in enumerate(tests):
        alike[each.cue, each.phase].append(row)
    parts = []
    for (cue, _), rows in alike.items():
        contrasts, scope = [tests[row].contrast for row in rows], tests[rows[0]]
        # The paper predicts what a cue does, and says nothing of a context test.
        if cue in (None, NO_CUE) or not any(verdicts.prediction_of(c, yoked) for c in contrasts):
            parts.append(table.iloc[rows])
            continue
        rats = measure.pool(scope.trials(tested), RAT).dropna(subset=measure.column)
        given = pairings_before(data, _in_phase(everything, scope.phase))
        pairings = mean_pairings(given, rats, str(cue), imported)
        direction = "aversive" if learning_lowers(study) else "appetitive"
        parts.append(
            verdicts.with_verdicts(table.iloc[rows], contrasts, pairings, direction, yoked, awaited)
        )
    found = pd.concat(parts, ignore_index=True) if parts else table
    found = found.reindex(columns=[*table.columns.drop("phase"), *verdicts.COLUMNS, "phase"])
    return found.astype({"pairings": float, "pairings_c": float})


def _in_phase(trials: pd.DataFrame, phase: str | None) -> pd.DataFrame:
    return trials[trials["phase"] == phase] if phase else trials


def _anova(
    trials: pd.DataFrame,
    cues: Sequence[str],
    phases: Sequence[str],
    contrasts: Sequence[Contrast],
    data: Dataset,
) -> pd.DataFrame:
    """Group by session, over the whole of the tested phases.

    The cues that the contrasts set against each other are a factor. Otherwise the compared cues are
    pooled.
    """
    measure = measure_of(data.study)
    opposed = [each.named("cue") for each in contrasts if len(each.named("cue")) > 1]
    if phases:
        trials = trials[trials["phase"].isin(phases)]
    if opposed:
        named = [name_order(cue) for own in opposed for cue in own]
        cues = [cue for cue in trials["cue"].unique() if name_order(cue) in named]
    if set(cues) <= set(trials["cue"]):
        trials = trials[trials["cue"].isin(cues)]
    by_cue = ["cue"] if opposed else []
    cells = measure.pool(trials[trials["group"].notna()], [*RAT, "phase", "session", *by_cue])
    cells["session"] = cells.groupby(["phase", "session"], dropna=False).ngroup()
    return anova.repeated_measures(cells, measure.column, [*by_cue, "session"], "group")


def _trial_model(tested: pd.DataFrame, tests: Sequence[Comparison]) -> pd.DataFrame:
    """The count model's rows, for those of the `tests` that compare whole groups."""
    alike = defaultdict(list)
    for each in tests:
        if not each.contrast.terms:
            alike[each.cue, each.phase].append(each)
    columns = ["cue", *trial_model.COLUMNS, "phase"]
    parts = []
    for own in alike.values():
        rows = trial_model.trial_model(own[0].trials(tested), [each.contrast for each in own])
        parts.append(rows.assign(**own[0].labels)[columns])
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)
    return table.assign(p_adjusted=holm(table["p"]))
