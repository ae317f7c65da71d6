"""The designs that a search may choose from, and what they all keep of the study that it is given.

A design has one CS, one phase of conditioning and one test. Its groups differ only in conditioning.

It keeps the study's limits, boxes, rig, counterbalancing and virtual rats, and the phases without
trials that come before the test. It keeps the number and length of the sessions, and the number of
test trials. It uses the study's first cue and its shortest and weakest shock, and has no more rats.

The search chooses the number of groups, the length of the CS, and each group's `Regimen`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, get_args

from forewarn.analysis.behaviour.selection import chosen_test
from forewarn.analysis.fitting.power.designs import CS_DIVISORS
from forewarn.analysis.fitting.power.planned_study import PlannedStudy
from forewarn.analysis.fitting.window_profile import durations
from forewarn.core.errors import InputError, choices
from forewarn.core.folder import STUDY_FILE
from forewarn.core.plan import RatPlan, SessionPlan
from forewarn.core.study.design import Phase
from forewarn.core.study.model import Study
from forewarn.core.units import MINUTE, SECOND
from forewarn.schedules.plans import plan_study

Question = Literal["windows", "models"]
QUESTIONS: tuple[Question, ...] = get_args(Question)

MOST_WINDOWS, MOST_MODELS = 8, 6
"""The work grows with the square of each."""
LEAST_RATS = 4
"""In a group."""
MOST_GROUPS = 6
PAIRINGS = (2, 4, 8)
LONE_TRIALS = (0, 4, 16)
"""Lone CSs, or lone shocks. Like the pairings, they are counted for each session."""
_SHORTEST_CS = 10 * SECOND


@dataclass(frozen=True, order=True)
class Regimen:
    """What one group gets in each session of conditioning."""

    shock_at: int
    """From the onset of the CS to that of its shock."""
    pairings: int
    lone_cs: int
    lone_shocks: int

    @property
    def shocks(self) -> int:
        return self.pairings + self.lone_shocks


@dataclass(frozen=True)
class TrainingDesign:
    cs_duration: int
    regimens: tuple[Regimen, ...]
    """One for each group."""
    rats_per_group: int


@dataclass(frozen=True)
class DesignSpace:
    """All that is settled before the search starts."""

    planned: PlannedStudy
    question: Question
    windows: Sequence[int]
    """Those to tell apart. There are none if the question is about models."""
    phases: Sequence[Phase]
    """Those that are kept, as one group had them. Only `conditioning` and `test` have trials."""
    conditioning: Phase
    test: Phase
    test_trials: int
    """In each session."""
    planned_cs: int
    shock_duration: int
    current: float | None
    """With `shock_duration`, the least that the study plans."""
    most_shocks: int
    """Over all rats."""

    @property
    def study(self) -> Study:
        return self.planned.study

    @property
    def cue(self) -> str:
        """The study's first cue, or its role."""
        return self.planned.evidence.windowing.cues[0]

    @property
    def cs_durations(self) -> list[int]:
        """That of the planned test, and its half, quarter and eighth."""
        shorter = (self.planned_cs // part // SECOND * SECOND for part in CS_DIVISORS[1:])
        return [self.planned_cs, *(each for each in shorter if each >= _SHORTEST_CS)]

    @property
    def group_counts(self) -> range:
        return range(2, min(len(self.study.roster) // LEAST_RATS, MOST_GROUPS) + 1)

    def shock_times(self, cs_duration: int) -> list[int]:
        """Ending with the CS, and later: a little past each window, or at multiples of the CS."""
        times = [short + (long - short) // 3 for short, long in pairwise(self.windows)]
        if self.question == "models":
            times = [cs_duration * 3 // 2, cs_duration * 2, cs_duration * 4]
        whole_seconds = (-(-time // SECOND) * SECOND for time in times)
        return sorted({max(cs_duration - self.shock_duration, 0), *whole_seconds})

    def variants(self, regimen: Regimen, cs_duration: int) -> Iterator[Regimen]:
        """The regimens that differ from this one in at most one setting."""
        settings = {
            "shock_at": self.shock_times(cs_duration),
            "pairings": PAIRINGS,
            "lone_cs": LONE_TRIALS,
            "lone_shocks": LONE_TRIALS,
        }
        for name, values in settings.items():
            for value in values:
                yield replace(regimen, **{name: value})

    def shocks(self, design: TrainingDesign) -> int:
        """Over all rats and sessions."""
        each_session = sum(regimen.shocks for regimen in design.regimens)
        return each_session * self.conditioning.sessions * design.rats_per_group


def check_question(text: str) -> Question:
    if text not in QUESTIONS:
        raise InputError("--search", f"there is no search for {text}", choices(text, QUESTIONS))
    return text


def design_space(planned: PlannedStudy, question: str, most_shocks: int | None) -> DesignSpace:
    """The designs for a question. By default they may have as many shocks as the study plans."""
    study, question = planned.study, check_question(question)
    if len(study.roster) < 2 * LEAST_RATS:
        problem = f"{len(study.roster)} rats are too few to share among groups"
        raise InputError(f"{STUDY_FILE}: rats", problem, f"Plan {2 * LEAST_RATS} or more.")
    if question == "models":
        _check_count("models", len(planned.rivals), MOST_MODELS)
    plans = plan_study(study)
    plan, conditioning, test = _conditioned_and_tested(study, plans)
    shocked = [session for each in plans for session in each.sessions if session.shocks]
    planned_shocks = sum(len(session.shocks) for session in shocked)
    tested = next(session for session in plan.sessions if session.phase == test)
    cs_durations = [trial.cs_duration for trial in tested.trials if trial.cs_duration]
    phases = _kept_phases(study, plan, conditioning, test)
    return DesignSpace(
        planned=planned,
        question=question,
        windows=_windows(planned) if question == "windows" else (),
        phases=list(phases.values()),
        conditioning=phases[conditioning],
        test=phases[test],
        test_trials=len(cs_durations),
        planned_cs=max(cs_durations),
        shock_duration=min(length for session in shocked for _, length in session.shocks),
        current=min((session.current for session in shocked if session.current), default=None),
        most_shocks=planned_shocks if most_shocks is None else most_shocks,
    )


def _check_count(key: str, count: int, most: int) -> None:
    if not 2 <= count <= most:
        problem = f"a search tells 2 to {most} {key} apart, and there are {count} that it can use"
        raise InputError(f"{STUDY_FILE}: fits.{key}", problem, f"List the {key} there.")


def _windows(planned: PlannedStudy) -> list[int]:
    model = planned.population.model
    if not model.trial_level:
        problem = f"{model.name} has no trial window that can be estimated"
        raise InputError(f"{STUDY_FILE}: virtual_rats.model", problem, "Name a trial-level model.")
    windows = durations(planned.study.fits, planned.evidence)
    _check_count("windows", len(windows), MOST_WINDOWS)
    return windows


def _conditioned_and_tested(study: Study, plans: Sequence[RatPlan]) -> tuple[RatPlan, str, str]:
    """The first group's plan that has both, its phase with the most pairings, and its test."""
    tests = chosen_test(study).phases
    for plan in sorted(plans, key=lambda plan: study.groups.index(plan.allocation.group)):
        paired = [s.phase for s in plan.sessions for trial in s.trials if trial.kind == "pair"]
        if not paired:
            continue
        conditioning = max(paired, key=paired.count)
        last_day = max(session.day for session in plan.sessions if session.phase == conditioning)
        for session in plan.sessions:
            if session.day > last_day and session.phase in tests and _opens_a_test(session):
                return plan, conditioning, session.phase
    raise InputError(
        f"{STUDY_FILE}: phases",
        "a search needs a phase with pairings and, after it, a test with a CS",
        "Add them, and name the test under analysis.test.phase.",
    )


def _opens_a_test(session: SessionPlan) -> bool:
    return session.session == 1 and any(trial.cues for trial in session.trials)


def _kept_phases(study: Study, plan: RatPlan, conditioning: str, test: str) -> dict[str, Phase]:
    """Up to the test, by name. Those two get a `duration`, and others with trials are left out."""
    kept = {}
    for phase in filter(None, (each.for_group(plan.allocation.group) for each in study.phases)):
        sessions = [session for session in plan.sessions if session.phase == phase.name]
        if phase.name in (conditioning, test):
            minutes = -(-max(session.duration for session in sessions) // MINUTE)
            kept[phase.name] = phase.model_copy(update={"duration": minutes * MINUTE})
        elif not any(session.stimuli for session in sessions):
            kept[phase.name] = phase.model_copy(update={"duration": sessions[0].duration})
        if phase.name == test:
            break
    return kept
