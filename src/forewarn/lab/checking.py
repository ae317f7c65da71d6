"""Everything that can be known to be wrong with a study before a rat is run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from forewarn.analysis.behaviour.compounds import CueNamer, check_target, order_of, order_of_roles
from forewarn.analysis.behaviour.default_test import LAST
from forewarn.analysis.behaviour.selection import (
    EVERY_CUE,
    chosen_test,
    select_test,
)
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.dataset.cue_names import CueOrder, spellings_of
from forewarn.analysis.dataset.factors import rat_factors
from forewarn.analysis.fitting.hypotheses import hypotheses_of
from forewarn.analysis.statistics.comparisons import check_tested, comparisons, study_contrasts
from forewarn.analysis.statistics.study_tests import study_test
from forewarn.analysis.statistics.terms import Term
from forewarn.analysis.virtual_rats.population import population_of
from forewarn.core.errors import InputError, choices
from forewarn.core.files.yaml_file import locate
from forewarn.core.folder import STUDY_FILE, find_records
from forewarn.core.plan import RatPlan, SessionPlan
from forewarn.core.record.study_history import load_history
from forewarn.core.study.load import study_file
from forewarn.core.study.model import Study
from forewarn.lab.approval import refuse_over_the_limit
from forewarn.lab.design_warnings import (
    LEVER_REMEDY,
    balance_warnings,
    blinding_warnings,
    lever_warnings,
    magnitude_warnings,
    missing_lever,
)
from forewarn.lab.differences import differences
from forewarn.lab.explanation import explain, shocks_so_far
from forewarn.lab.lab import open_lab
from forewarn.lab.planning import located
from forewarn.lab.stable_names import refuse_changed_names
from forewarn.lab.upgrading import with_currents
from forewarn.lab.verdict_warnings import verdict_warnings
from forewarn.lab.witnesses import refuse_forgetful_study
from forewarn.rig.day.progress import progress_of
from forewarn.rig.day.remainder import sessions_left
from forewarn.rig.deliverable import check_deliverable
from forewarn.schedules.budget import check_session
from forewarn.schedules.phases import PlanError
from forewarn.schedules.plans import plan_study


class CheckedStudy(NamedTuple):
    """A study in which no mistake was found."""

    folder: Path
    study: Study
    plans: Sequence[RatPlan]
    """Empty for a study that only holds imported sessions."""
    explanation: str
    """The design in plain words."""


def check_study(folder: Path | str) -> str:
    """A study's design in plain words, or an InputError for its first mistake."""
    return load_checked(folder).explanation


def load_checked(folder: Path | str) -> CheckedStudy:
    """The study in `folder` with its plans. Raises an InputError for the first mistake.

    Once rats have started, their shocks are those given and those left in their stored plans.
    """
    folder = Path(folder)
    lab = open_lab(folder)
    study = lab.study.rehearsed() if lab.virtual else lab.study
    hypotheses_of(study, folder)
    if not study.phases and (records := find_records(folder / study.records)):
        text = f"{study.title}: {len(records)} imported sessions, and none planned."
        return CheckedStudy(folder, study, [], "\n".join([text, *_check_imported(study, folder)]))
    history = None if lab.is_simulated else load_history(lab.records, thorough=False, trials=True)
    if history:
        refuse_forgetful_study(lab, history)
        refuse_changed_names(lab, history)
        history = with_currents(lab, history)
    stored, first_names = (history.plans, history.names.first) if history else ({}, {})
    with located(folder):
        plans = plan_study(study, stored, first_names)
    started = []
    if history and stored:
        everyone = progress_of(plans, history)
        refuse_over_the_limit(lab, everyone)
        for rat in everyone:
            for session in sessions_left(rat, lab.records):
                check_session(f"{rat.rat}'s stored plan", session, study.limits)
        started = [*differences(lab, history), *shocks_so_far(lab, everyone)]
    _check_deliverable(study, plans, folder)
    population_of(lab.study, lab.folder)
    with _located_analysis(folder), located(folder):
        check_target(study.analysis.counting.target, [], [], study)
        planned = _measured_trials(study, plans)
        _check_test_trials(study, planned)
        family = _check_contrasts(study, plans, planned)
    return CheckedStudy(folder, study, plans, explain(study, plans, started, family))


def _check_imported(study: Study, folder: Path) -> Iterator[str]:
    """Refuse what the analysis of these sessions would refuse, and say what it will test."""
    with _located_analysis(folder):
        cues = study_test(load_dataset(folder, study)).cues
    if cues:
        yield f"The tested cues are: {', '.join(cues)}."
    else:
        yield "No trial can be tested. Check `cs`, `measure` and `test` under `analysis`."


@contextmanager
def _located_analysis(folder: Path) -> Iterator[None]:
    """Give a mistake that the analysis finds in the study file its line there."""
    try:
        yield
    except InputError as error:
        setting, _, detail = error.where.removeprefix(f"{STUDY_FILE}, ").partition(", ")
        if not setting.startswith("analysis."):
            raise
        where = ", ".join(filter(None, [locate(study_file(folder), setting.split(".")), detail]))
        raise InputError(where, error.problem, error.remedy) from None


def _check_deliverable(study: Study, plans: Sequence[RatPlan], folder: Path) -> None:
    """Refuse trial types that come too fast for a board, before any rat is in its box."""
    for session in (session for plan in plans for session in plan.sessions):
        if any(trial.timed for trial in session.trials):
            try:
                check_deliverable(session, study.rig, session.phase)
            except InputError as error:
                where = locate(study_file(folder), ["trial_types"])
                raise InputError(
                    where, f"in {session.phase}, {error.problem}", error.remedy
                ) from None


def design_warnings(checked: CheckedStudy) -> list[str]:
    """Sentences on what a study allows, but its author may not have meant."""
    folder, study, plans, _ = checked
    if not plans:
        return []
    warnings = [
        *lever_warnings(study, plans),
        *verdict_warnings(study, plans),
        *balance_warnings(study, plans),
        *blinding_warnings(study),
        *magnitude_warnings(study, plans),
    ]
    if "models" in study.fits.model_fields_set and len(study.fits.models) > 1:
        warnings += _model_warnings(study, folder)
    return warnings


def _model_warnings(study: Study, folder: Path) -> list[str]:
    """A sentence for each pair of the study's models that its design could not tell apart."""
    from forewarn.analysis.fitting.power.separation import separation_warnings  # slow to import

    try:
        return separation_warnings(study, folder)
    except InputError:  # with no suppression to measure, there is nothing to simulate
        return []


def _check_test_trials(study: Study, planned: pd.DataFrame) -> None:
    """The planned analysis must name trials that will be given, and at which it can measure."""
    test = study.analysis.test
    named = {
        ("phase", "phase"): test.phases,
        ("sessions", "session"): [number for number in test.sessions or () if number != LAST],
        ("cue", "cue"): [test.cue] if test.cue and test.cue.casefold() != EVERY_CUE else [],
    }
    nothing = "no CS is given with a lever present"
    if study.analysis.measure == "freezing":
        nothing = "nothing is planned"
    for (key, column), wanted in named.items():
        known = sorted(planned[column].unique())
        if missing := [name for name in wanted if not spellings_of(name, known)]:
            problem = f"{nothing} under {key}: {missing[0]}"
            raise PlanError(("analysis", "test", key), problem, choices(missing[0], known))
        if key == "phase" and (phases := chosen_test(study).phases):
            planned = planned[planned["phase"].isin(phases)]
        elif key == "cue" and wanted:
            planned = Term({}, {"cue": wanted[0]}).rows(planned, {})
    if test.trials and len(planned):
        most = planned.groupby(["rat", "phase", "session", "cue"]).size().max()
        if max(test.trials) > most:
            problem = f"no tested session has {max(test.trials)} trials of one cue"
            raise PlanError(("analysis", "test", "trials"), problem, f"Choose from 1..{most}.")


def _check_contrasts(study: Study, plans: Sequence[RatPlan], planned: pd.DataFrame) -> list[str]:
    """Each term must be known, and each written contrast must have test trials to compare.

    Returns a sentence if those contrasts make more tests than their number, which costs power.
    """
    keys = ("analysis", "contrasts")
    contrasts = study_contrasts(study)
    check_tested(contrasts, study, planned)
    tested = select_test(planned, study)
    factors = rat_factors(study, allocations=[plan.allocation for plan in plans])
    tests = comparisons(contrasts, tested, study)
    if not study.analysis.contrasts:
        return []
    if tested.empty and (problem := missing_lever(study, plans)):
        raise PlanError(keys, problem, LEVER_REMEDY)
    if planned.empty:
        return []
    terms = {name: contrast.term(name) for contrast in contrasts for name in contrast.weights}
    if empty := [name for name, term in terms.items() if term.rows(tested, factors).empty]:
        remedy = "Name what the test gives, or choose other trials under analysis.test."
        raise PlanError(keys, f"no test trial is planned for {empty[0]}", remedy)
    for contrast in contrasts:
        own = [each.trials(tested) for each in tests if each.contrast is contrast]
        sides = [contrast.term(name) for name in contrast.weights]
        if not any(all(len(term.rows(trials, factors)) for term in sides) for trials in own):
            cues = ", ".join(sorted(tested["cue"].unique()))
            remedy = f"The tested cues are {cues}. Name one in each term, after a colon."
            raise PlanError(keys, f"the terms of {contrast.name} share no tested cue", remedy)
    if len(tests) <= len(contrasts):
        return []
    return [
        "A contrast that names no cue, or no phase, is tested on each apart. So Holm's correction "
        f"will be for {len(tests)} tests."
    ]


def _measured_trials(study: Study, plans: Sequence[RatPlan]) -> pd.DataFrame:
    """A row for each planned trial at which the study's measure can be taken."""
    is_freezing = study.analysis.measure == "freezing"
    orders = [[_orders(study, session) for session in plan.sessions] for plan in plans]
    given = (
        order_of_roles(order, plan.allocation.roles)
        for plan, own in zip(plans, orders, strict=True)
        for order in set().union(*own)
    )
    namer, rows = CueNamer.of(study.analysis.cs, given), []
    for plan, own in zip(plans, orders, strict=True):
        rat = plan.allocation
        role_of = {played_by: role for role, played_by in rat.roles.items()}
        names = {order: namer.names(order, rat.roles) for order in set().union(*own)}
        for session, cued in zip(plan.sessions, own, strict=True):
            if not is_freezing and not session.lever:
                continue
            chamber = role_of.get(session.chamber, session.chamber)
            whose = (rat.rat, rat.group, session.phase, str(session.session), chamber)
            if is_freezing and not any(trial.cues for trial in session.trials):
                rows.append((*whose, NO_CUE, NO_CUE))
            rows += [(*whose, *names[order]) for order in cued]
    columns = ["rat", "group", "phase", "session", "chamber", "cue", "stimulus"]
    return pd.DataFrame(rows, columns=columns)


def _orders(study: Study, session: SessionPlan) -> list[CueOrder]:
    """The order of lines in each of a session's trials that has any of the analysis's cues."""
    cues = {cue.casefold(): cue for cue in study.analysis.cs}
    orders = (
        order_of((each.onset, cues[each.line]) for each in trial.stimuli if each.line in cues)
        for trial in session.trials
        if trial.cues
    )
    return [order for order in orders if order]
