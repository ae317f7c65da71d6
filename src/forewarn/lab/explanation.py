"""A study's design in plain words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill

from forewarn.core.dose import describe_dose, shock_count
from forewarn.core.plan import RatPlan
from forewarn.core.study.design import Phase
from forewarn.core.study.model import Study
from forewarn.core.units import DAY, HOUR, MINUTE, format_duration
from forewarn.core.words import counted
from forewarn.lab.approval import shocks_of
from forewarn.lab.explain_types import describe_list, describe_roles, draw_trial_types
from forewarn.lab.explain_windows import describe_delivery, describe_windows
from forewarn.lab.lab import Lab
from forewarn.rig.day.progress import Progress
from forewarn.schedules.phases import has_lever, layout_of


def explain(
    study: Study, plans: Sequence[RatPlan], started: Sequence[str] = (), tests: Sequence[str] = ()
) -> str:
    """The whole text.

    `started` is what to say of the shocks once rats have stored plans, and `tests` of the analysis.
    """
    lines = [*_rats(study, plans), ""]
    if started:
        lines += [*started, "", "The design in study.yaml:"]
    lines += [*describe_roles(study, plans), *draw_trial_types(study)]
    day = 1
    for phase in study.phases:
        own = {group: each for group in study.groups if (each := phase.for_group(group))}
        lines += _phase(study, phase, own, plans, day)
        day += max(each.sessions for each in own.values())
    if not started:
        lines += ["", *_shocks(study, plans)]
    lines += ["", _work(plans), *_calendar(plans), *tests]
    if study.analysis.measure == "freezing" and not study.simulated:
        lines.append(
            "The boxes do not measure freezing. Film the sessions, score the videos, and add the "
            "scores with `forewarn import`. Only a rehearsal makes up its own."
        )
    return "\n".join(map(_wrap, lines))


def shocks_so_far(lab: Lab, everyone: Sequence[Progress]) -> Iterator[str]:
    """Lines on the shocks given and still to come, by the stored plans. They name no rat."""
    yield f"The study has started. {_shocks_heading(lab.study)}"
    alike = Counter((rat.plan.allocation.group, shocks_of(lab, rat)) for rat in everyone)
    for (group, shocks), count in sorted(alike.items(), key=lambda item: item[0][0]):
        to_come = f"{shock_count(shocks.to_come)} to come"
        if shocks.to_come:
            to_come += f" ({describe_dose(shocks.to_come)})"
        rats = counted(count, "rat")
        yield f"  {group}, {rats}: {shocks.given} given, {to_come}, {shocks.in_all} in all."
    total = sum(shocks.in_all * count for (_, shocks), count in alike.items())
    yield f"  The whole study gives {counted(total, 'shock')}."


def _shocks_heading(study: Study) -> str:
    limits = f"{study.limits.shocks_per_day} a day, {study.limits.shocks_per_rat} in all"
    return f"Shocks for each rat (limits: {limits}):"


def _wrap(line: str) -> str:
    if len(line) <= 100:  # a timeline's spaces must stay as they are
        return line
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return fill(line, 100, subsequent_indent=indent, break_on_hyphens=False)


def _rats(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    sizes = Counter(plan.allocation.group for plan in plans)
    groups = ", ".join(f"{group} {sizes[group]}" for group in study.groups)
    rats = counted(len(plans), "virtual rat" if study.simulated else "rat")
    yield f"{study.title}: {rats} in {counted(len(study.groups), 'group')} ({groups})."


def _phase(
    study: Study, phase: Phase, own: Mapping[str, Phase], plans: Sequence[RatPlan], day: int
) -> Iterator[str]:
    """`own` is the phase as each group that does not rest has it."""
    length = max(each.sessions for each in own.values())
    days = f"Days {day}-{day + length - 1}" if length > 1 else f"Day {day}"
    sessions = {
        group: [
            s
            for p in plans
            if p.allocation.group == group
            for s in p.sessions
            if s.phase == phase.name
        ]
        for group in own
    }
    lengths = [s.duration for each in sessions.values() for s in each]
    settings = {group: _setting(study, each, length) for group, each in own.items()}
    shared = len(set(settings.values())) == 1
    heading = f"{days}, {phase.name}: {_length(lengths)}"
    yield f"{heading} {next(iter(settings.values()))}." if shared else f"{heading}."
    alike: dict[tuple[str, ...], list[str]] = {}
    for group, each in own.items():
        lines: list[str] = []
        if each.each_session is not None:
            lines += describe_list(study, each, group)
        elif (layout := layout_of(study, phase, group)) and (condition := each.condition(group)):
            lines += describe_windows(layout)
            lines += [f"Yoked to {condition.yoked_to}."] if condition.yoked_to else []
        if not shared:
            lines[:1] = [
                "; ".join([settings[group], *lines[:1]]) if lines else f"{settings[group]}."
            ]
        if lines:
            alike.setdefault(tuple(lines), []).append(group)
    for (first, *rest), groups in alike.items():
        names = "Every group" if len(groups) == len(study.groups) > 1 else ", ".join(groups)
        yield f"  {names}: {first}"
        rest += describe_delivery([s for group in groups for s in sessions[group]])
        yield from (f"      {line}" for line in rest)
    if resting := [group for group in study.groups if group not in own]:
        yield f"  {', '.join(resting)}: not run, and at home for these days."


def _length(lengths: Sequence[int]) -> str:
    if not lengths:
        return "no rats"
    if min(lengths) == max(lengths):
        return format_duration(lengths[0])
    return (
        " to ".join(dict.fromkeys(f"{t / MINUTE:.3g}" for t in (min(lengths), max(lengths))))
        + "min"
    )


def _setting(study: Study, phase: Phase, days: int) -> str:
    """Where and how a group's sessions are run, in a phase that takes so many `days` in all."""
    is_role = phase.chamber in study.chamber_roles
    parts = [
        f"in each rat's chamber {phase.chamber}" if is_role else f"in the {phase.chamber} chamber"
    ]
    parts.append("no food" if phase.food.lower() == "none" else f"food on {phase.food}")
    if not has_lever(phase):
        parts.append("no lever")
    if phase.sessions < days:
        parts.append(f"for the first {counted(phase.sessions, 'day')} only")
    if phase.after:
        wait = (
            format_duration(phase.after)
            if phase.after % DAY
            else counted(phase.after // DAY, "day")
        )
        parts.append(f"at least {wait} after the last session")
    return ", ".join(parts)


def _shocks(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    yield _shocks_heading(study)
    daily = [(plan.allocation.group, [len(s.shocks) for s in plan.sessions]) for plan in plans]
    for group in study.groups:
        own = [days for name, days in daily if name == group]
        if most := max(map(sum, own), default=0):
            yield f"  {group}: at most {max(map(max, own))} a day, {most} in all."
        else:
            yield f"  {group}: none."
    yield f"  The whole study gives {counted(sum(sum(days) for _, days in daily), 'shock')}."


def _calendar(plans: Sequence[RatPlan]) -> Iterator[str]:
    """A line on the study's length, if waits between sessions add to it."""
    waits = [sum(max(0, s.after // DAY - 1) for s in plan.sessions[1:]) for plan in plans]
    if any(waits):
        days = max(
            p.sessions[-1].day + own for p, own in zip(plans, waits, strict=True) if p.sessions
        )
        yield f"With its waits, the study takes at least {days} days on the calendar."


def _work(plans: Sequence[RatPlan]) -> str:
    """A squad is in its boxes for as long as its longest session."""
    longest: dict[tuple[int, int], int] = defaultdict(int)
    for plan in plans:
        for session in plan.sessions:
            key = session.day, plan.allocation.squad
            longest[key] = max(longest[key], session.duration)
    by_day: Counter[int] = Counter()
    for (day, _), length in longest.items():
        by_day[day] += length
    squads = len({plan.allocation.squad for plan in plans})
    return (
        f"Work: {counted(len(by_day), 'day')}, with {counted(squads, 'squad')} a day. "
        f"The boxes run for {round(by_day.total() / HOUR, 1):g} hours in all, and "
        f"{round(max(by_day.values(), default=0) / HOUR, 1):g} on the longest day."
    )
