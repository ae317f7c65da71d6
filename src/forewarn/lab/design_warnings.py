"""What is allowed in a design, but may not be meant."""

from collections import Counter
from collections.abc import Iterator, Sequence

from forewarn.analysis.behaviour.selection import chosen_test
from forewarn.core.plan import RatPlan
from forewarn.core.study.design import Phase
from forewarn.core.study.model import Study
from forewarn.core.units import format_duration

LEVER_REMEDY = "Give the test `food`, or put `measure: freezing` under `analysis`."


def missing_lever(study: Study, plans: Sequence[RatPlan]) -> str | None:
    """The problem with a study of ratios whose test has cues, but none with a lever."""
    if study.analysis.measure == "freezing":
        return None
    phases = chosen_test(study).phases
    sessions = (session for plan in plans for session in plan.sessions)
    tested = (session for session in sessions if session.phase in phases or not phases)
    cued = [session for session in tested if any(trial.cues for trial in session.trials)]
    if not cued or any(session.lever for session in cued):
        return None
    where = f" in {' or '.join(phases)}" if phases else ""
    return f"no cue{where} is given with a lever present, so no ratio can be measured"


def lever_warnings(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    """A sentence if the study would give its shocks, and then measure nothing."""
    if problem := missing_lever(study, plans):
        yield f"{problem}. {LEVER_REMEDY}"


def balance_warnings(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    """A sentence for each set of roles that some groups cannot share out evenly."""
    for each in study.counterbalance:
        players = study.roles[each.roles[0]]
        uneven = [
            group
            for group in study.groups
            if not all(_is_even(plans, group, role, players) for role in each.roles)
        ]
        if uneven:
            yield (
                f"the counterbalancing of {', '.join(each.roles)} is unbalanced in "
                f"{', '.join(uneven)}: {', '.join(players)} do not play each role equally often. "
                f"Give each group a multiple of {len(players)} rats."
            )


def _is_even(plans: Sequence[RatPlan], group: str, role: str, players: Sequence[str]) -> bool:
    own = (plan.allocation for plan in plans if plan.allocation.group == group)
    counts = Counter(rat.roles.get(role) for rat in own)
    return len({counts[player] for player in players}) == 1


def magnitude_warnings(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    """A sentence if the shocks differ in a way that the fits or the virtual rats would ignore."""
    shocked = [session for plan in plans for session in plan.sessions if session.shocks]
    sizes = {
        "current": {f"{session.current:g}mA" for session in shocked if session.current},
        "duration": {format_duration(length) for each in shocked for _, length in each.shocks},
    }
    units = {"fits": study.fits.magnitude} if study.fits.models else {}
    units["virtual_rats"] = study.virtual_rats.magnitude
    for key, values in sizes.items():
        ignoring = [name for name, unit in units.items() if not (unit and getattr(unit, key))]
        if len(values) > 1 and ignoring:
            yield (
                f"the shocks differ in {key}, but the learning models will take them as equal. "
                f"To tell them apart, put `magnitude: {{{key}: {min(values)}}}` under "
                f"{' and '.join(ignoring)}."
            )


def blinding_warnings(study: Study) -> Iterator[str]:
    """A sentence for each phase in which a blind operator must treat the groups differently."""
    for phase in study.phases if study.blind else ():
        own = [each for group in study.groups if (each := phase.for_group(group))]
        visible: dict[str, Sequence[object]] = {
            "which rats are run": [len(own), len(study.groups)],
            "the number of sessions": [each.sessions for each in own],
            "the wait": [each.after for each in own],
            "the chamber": [each.chamber for each in own],
            "the current": [study.shock_in(each).current for each in own],
            "the food or the lever": [(each.food, each.lever) for each in own],
            "the session's length": [_what_sets_the_length(each) for each in own],
        }
        if told := [what for what, values in visible.items() if len(set(values)) > 1]:
            yield (
                f"the study is blind, but in {phase.name} the operator can tell groups apart by "
                f"{', '.join(told)}."
            )


def _what_sets_the_length(phase: Phase) -> object:
    if phase.duration or (phase.timing and phase.timing.same_for == "squad"):
        return phase.duration, phase.timing
    return str(phase.each_session), phase.timing
