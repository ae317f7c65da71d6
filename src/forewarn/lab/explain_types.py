"""Trial types, their timing and their roles in plain words, with a small timeline of each type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from forewarn.analysis.behaviour.compounds import type_names
from forewarn.analysis.dataset.cue_names import is_compound, name_parts
from forewarn.core.plan import SHOCK, RatPlan, Stimulus
from forewarn.core.study.design import Phase
from forewarn.core.study.model import Study
from forewarn.core.study.trial_types import TimeRange, TrialTiming
from forewarn.core.units import format_duration, format_seconds
from forewarn.core.words import counted, first_few
from forewarn.schedules.session_lists import SessionList, session_list
from forewarn.schedules.stimuli import stimuli_of

TIMELINE_WIDTH = 40


def draw_trial_types(study: Study) -> Iterator[str]:
    """A timeline for each type, with a row for each of its lines. All have one scale."""
    types = {name: stimuli_of(study, name, study.shock.duration) for name in study.trial_types}
    if not types:
        return
    every = [stimulus for stimuli in types.values() for stimulus in stimuli]
    start, end = min(0, *(s.onset for s in every)), max(s.end for s in every)
    name_width, line_width = max(map(len, types)), max(len(s.line) for s in every)
    yield f"Trial types, each drawn from {_seconds(start)} to {_seconds(end)}:"
    for name, stimuli in types.items():
        for row, line in enumerate(dict.fromkeys(stimulus.line for stimulus in stimuli)):
            own = [stimulus for stimulus in stimuli if stimulus.line == line]
            label = f"{name if row == 0 else '':<{name_width}}  {line:<{line_width}}"
            yield f"  {label}  {_timeline(own, start, end)}  {_times(own)}"
    yield from _compounds(study)
    yield ""


def _compounds(study: Study) -> Iterator[str]:
    """What the results call each compound, and which part of it they measure."""
    for name, cue in type_names(study).items():
        if is_compound(cue):
            target = [t for t in study.analysis.counting.target if t.casefold() in name_parts(cue)]
            part = f"during {' and '.join(target)}" if target else "as a whole"
            yield f"The results call {name} trials {cue}, and measure them {part}."


def _timeline(stimuli: Sequence[Stimulus], start: int, end: int) -> str:
    marks = ["."] * TIMELINE_WIDTH
    for stimulus in stimuli:
        first = (stimulus.onset - start) * TIMELINE_WIDTH // (end - start)
        last = ceil((stimulus.end - start) * TIMELINE_WIDTH / (end - start))
        marks[first:last] = _mark(stimulus) * (last - first)
    return "".join(marks)


def _mark(stimulus: Stimulus) -> str:
    if stimulus.line == SHOCK:
        return "!"
    return "#" if stimulus.is_cue else "="


def _times(stimuli: Sequence[Stimulus]) -> str:
    text = ", ".join(f"{_seconds(s.onset)} to {_seconds(s.end)}" for s in stimuli)
    return text if stimuli[0].is_cue or stimuli[0].line == SHOCK else f"{text}, not a cue"


def _seconds(time: int) -> str:
    return f"{format_seconds(time)}s"


def describe_list(study: Study, phase: Phase, group: str) -> Iterator[str]:
    """Lines on the trials of each session, their timing and their shocks."""
    own = session_list(study, phase, group)
    if not own.names:
        yield "no trials."
        return
    if own.is_shuffled:
        counts = ", ".join(f"{count} × {name}" for name, count in Counter(own.names).items())
        yield f"in each session, {counts}{_order(own)}."
    else:
        runs = [(name, len(list(run))) for name, run in groupby(own.names)]
        yield f"in each session, {', then '.join(f'{count} × {name}' for name, count in runs)}."
    yield _timing(own.timing, len(own.names), phase.duration)
    if shocks := [shock for name in own.names for shock in own.shocks(name)]:
        lengths = " or ".join(dict.fromkeys(format_duration(shock.duration) for shock in shocks))
        current = study.shock_in(phase).current
        strength = f" at {current:g} mA" if current else ""
        yield f"That is {counted(len(shocks), 'shock')} of {lengths}{strength} in each session."


def _order(own: SessionList) -> str:
    if len(own.stimuli) == 1:
        return ""
    most = own.timing.longest_run
    return f", shuffled with at most {most} of one type in a row" if most else ", shuffled"


def _timing(timing: TrialTiming, count: int, duration: int | None) -> str:
    if timing.onsets:
        text = f"Trials start at {_listed(timing.onsets)}"
    else:
        text = f"The first trial starts after {format_duration(timing.lead_in)}"
        if count > 1 and isinstance(timing.iti, TimeRange):
            span = dict.fromkeys(map(format_duration, timing.iti_limits))
            text += f", with {' to '.join(span)} between trials"
        elif count > 1 and isinstance(timing.iti, tuple):
            text += f", with {_listed(timing.iti)} between trials, in any order"
    tail = format_duration(timing.tail)
    if duration:
        text += f". The session lasts {format_duration(duration)}, "
        text += f"or until {tail} after the last trial if that is later."
    else:
        text += f". The session goes on for {tail} after the last."
    return f"{text} A squad's rats share their times." if timing.same_for == "squad" else text


def _listed(times: Sequence[int]) -> str:
    return first_few(map(format_duration, times))


def describe_roles(study: Study, plans: Sequence[RatPlan]) -> Iterator[str]:
    """For how many rats each cue or chamber plays each role."""
    if not study.roles:
        return
    yield "Counterbalanced within each group, and then within each sex:"
    for role, players in study.roles.items():
        counts = Counter(plan.allocation.roles.get(role) for plan in plans)
        shares = (f"{player} for {counted(counts[player], 'rat')}" for player in players)
        yield f"  {role} is {', '.join(shares)}."
    yield ""
