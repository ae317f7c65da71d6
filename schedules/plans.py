"""Every rat's whole plan, from a study."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from forewarn.core.errors import InputError
from forewarn.core.fingerprint import digest
from forewarn.core.plan import Allocation, Named, RatPlan, SessionPlan, Trial
from forewarn.core.study.design import Phase
from forewarn.core.study.model import Study
from forewarn.schedules.allocation import allocate
from forewarn.schedules.budget import check_plan
from forewarn.schedules.food import food_schedule
from forewarn.schedules.order import stream
from forewarn.schedules.phases import PlanError, blame, has_lever, layout_of, session_duration
from forewarn.schedules.roles import played_by
from forewarn.schedules.session_lists import session_list
from forewarn.schedules.stimuli import check_trial_types
from forewarn.schedules.trials import draw
from forewarn.schedules.typed_sessions import draw_session
from forewarn.schedules.yoking import yoke

MOST_TRIALS = 5_000_000


def outline_study(study: Study, started: Mapping[str, RatPlan] = {}) -> list[RatPlan]:
    """Each rat's allocation and sessions, quickly: with no trials, and one order of intervals.

    Rats that have `started` keep their plans.
    """
    outlines = _outlines(study)
    rats = allocate(study, {rat: plan.allocation for rat, plan in started.items()})
    return [
        started.get(rat.rat) or RatPlan(rat, _in_own_chambers(study, rat, outlines)) for rat in rats
    ]


def plan_study(
    study: Study,
    started: Mapping[str, RatPlan] = {},
    first_names: Mapping[tuple[Named, str], str] = {},
    afresh: Collection[str] = (),
) -> list[RatPlan]:
    """Each rat's plan, within the study's limits.

    Rats that have `started` keep theirs, but those named in `afresh` keep only their allocation.
    Whatever was renamed has its name in `first_names`, which still seeds its trial orders.
    """
    outlines = _outlines(study)
    rats = allocate(study, {rat: plan.allocation for rat, plan in started.items()})
    kept = {rat: plan for rat, plan in started.items() if rat not in afresh}
    planner = _Planner(study, {rat.rat: rat for rat in rats}, kept, first_names)
    return [
        kept.get(rat.rat) or planner.plan(rat, _in_own_chambers(study, rat, outlines))
        for rat in rats
    ]


def design_hash(study: Study) -> str:
    """A hash of the settings that decide the sessions of a rat in a given group."""
    sections = {"seed", "phases", "shock", "trial_types", "counterbalance"}
    settings = study.model_dump_json(include=sections, exclude_unset=True)
    return digest([settings.encode(), str(study.limits.shock_gap).encode()])


def _outlines(study: Study) -> dict[str, list[SessionPlan]]:
    """Each group's sessions, with no trials. A chamber may be a role, and a length unknown (0)."""
    if not study.phases:
        raise PlanError(("phases",), "the study plans no sessions", "Add `phases` to it.")
    outlines: dict[str, list[SessionPlan]] = {group: [] for group in study.groups}
    first_day = 1
    for shared in study.phases:
        own = {group: phase for group in study.groups if (phase := shared.for_group(group))}
        for group, phase in own.items():
            last_day = outlines[group][-1].day if outlines[group] else 0
            first, *others = _outline_phase(study, phase, group, first_day)
            first = replace(first, rest_days=first_day - last_day - 1, after=phase.after)
            outlines[group] += [first, *others]
        first_day += max((phase.sessions for phase in own.values()), default=0)
    return outlines


def _outline_phase(study: Study, phase: Phase, group: str, first_day: int) -> list[SessionPlan]:
    lever = has_lever(phase)
    typed = phase.each_session is not None
    duration = (phase.duration or 0) if typed else session_duration(study, phase)
    with blame(study, phase, group):
        food = food_schedule(phase.food, stream(study.seed))
        if food.kind in ("FR", "VI") and not lever:
            raise InputError("lever", f"{phase.food} needs a lever", "Leave out `lever`.")
        if phase.timing and not typed:
            remedy = "Add `each_session`, or leave `timing` out."
            if any(own.each_session for _, own in study.group_phases if own.name == phase.name):
                remedy = "To give it no trials, write `each_session: {}` for it under `by_group`."
            raise InputError("timing", f"the group {group} has no trial types to time", remedy)
    return [
        SessionPlan(first_day + n, phase.name, n + 1, phase.chamber, duration, lever, food)
        for n in range(phase.sessions)
    ]


def _in_own_chambers(
    study: Study, rat: Allocation, outlines: Mapping[str, Sequence[SessionPlan]]
) -> tuple[SessionPlan, ...]:
    if not study.chamber_roles:
        return tuple(outlines[rat.group])
    return tuple(
        replace(session, chamber=played_by(study, rat, session.chamber))
        for session in outlines[rat.group]
    )


class _Planner:
    """Fills outlines in with each rat's own trials and food intervals."""

    def __init__(
        self,
        study: Study,
        rats: Mapping[str, Allocation],
        kept: Mapping[str, RatPlan],
        first_names: Mapping[tuple[Named, str], str],
    ) -> None:
        self._study, self._rats, self._kept, self._first_names = study, rats, kept, first_names
        self._design = design_hash(study)
        self._layouts = {
            (phase.name, group): layout_of(study, phase, group)
            for phase in study.phases
            for group in study.groups
        }
        check_trial_types(study)
        self._lists = {
            (phase.name, group): session_list(study, phase, group)
            for group, phase in study.group_phases
            if phase.each_session is not None
        }
        trials = sum(layout.mix.total for layout in self._layouts.values() if layout)
        trials += sum(len(own.names) * own.sessions for own in self._lists.values())
        if trials * len(rats) > MOST_TRIALS * len(study.groups):
            problem = f"it has over {MOST_TRIALS:,} windows or trials"
            raise PlanError(("phases",), problem, "Split the study.")

    def plan(self, rat: Allocation, outline: Sequence[SessionPlan]) -> RatPlan:
        sessions = []
        for phase in filter(None, (own.for_group(rat.group) for own in self._study.phases)):
            windows: dict[int, list[Trial]] = defaultdict(list)
            for trial in self._trials(rat, phase):
                windows[trial.session].append(trial)
            for session in (s for s in outline if s.phase == phase.name):
                if phase.each_session is None:
                    session = replace(session, trials=tuple(windows[session.session]))
                else:
                    session = self._with_typed_trials(rat, phase, session)
                food = food_schedule(phase.food, self._stream("food", rat, phase, session.session))
                current = self._study.shock_in(phase).current if session.shocks else None
                sessions.append(replace(session, food=food, current=current))
        plan = RatPlan(rat, tuple(sessions), self._design)
        try:
            check_plan("limits", plan, self._study.limits)
        except InputError as error:
            problem = f"in the group {rat.group}, {error.problem}"
            raise PlanError(("limits",), problem, error.remedy) from None
        return plan

    def _with_typed_trials(
        self, rat: Allocation, phase: Phase, session: SessionPlan
    ) -> SessionPlan:
        own = self._lists[phase.name, rat.group]
        if own.timing.same_for == "squad":
            name = self._first_names.get(("phase", phase.name), phase.name)
            rng = partial(stream, self._study.seed, "squad", rat.squad, name, session.session)
            lists = (other for (of, _), other in self._lists.items() if of == phase.name)
            beside = [other for other in lists if other.timing == own.timing]
        else:
            rng, beside = partial(self._stream, "typed trials", rat, phase, session.session), [own]
        line_of = partial(played_by, self._study, rat)
        trials, length = draw_session(own, beside, session.session, line_of, rng)
        return replace(session, trials=trials, duration=max(length, session.duration))

    def _trials(self, rat: Allocation, phase: Phase, as_leader: bool = False) -> list[Trial]:
        if rat.rat in self._kept:
            sessions = self._kept[rat.rat].sessions
            return [trial for s in sessions if s.phase == phase.name for trial in s.trials]
        own = next(p for p in self._study.phases if p.name == phase.name).for_group(rat.group)
        layout, condition = self._layouts[phase.name, rat.group], own and own.condition(rat.group)
        if not layout or not condition:
            return []
        rng = self._stream("trials", rat, phase)
        if self._study.cue_roles:
            layout = layout.with_cues(partial(played_by, self._study, rat))
        if not condition.yoked_to:
            return draw(layout, rng)
        with blame(self._study, phase, rat.group):
            if as_leader or not rat.partner:
                raise InputError(
                    "yoked_to", "a yoked group cannot lead another", "Yoke both to the same group."
                )
            return yoke(layout, self._trials(self._rats[rat.partner], phase, as_leader=True), rng)

    def _stream(self, purpose: str, rat: Allocation, phase: Phase, *more: object) -> Random:
        rat_name = self._first_names.get(("rat", rat.rat), rat.rat)
        phase_name = self._first_names.get(("phase", phase.name), phase.name)
        return stream(self._study.seed, purpose, rat_name, phase_name, *more)
