"""Where study.yaml differs from the plans that started rats have."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from forewarn.core.errors import InputError
from forewarn.core.plan import Food, SessionPlan
from forewarn.core.record.stored_plans import Sessions
from forewarn.core.record.study_history import StudyHistory
from forewarn.core.units import DAY, format_duration
from forewarn.core.words import counted
from forewarn.lab.lab import Lab
from forewarn.lab.replanning import changed_plans, fresh_sessions, stale_rats
from forewarn.lab.upgrading import with_currents


def _each(values: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(values)) or "none"


def _span(lengths: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys(map(format_duration, (min(lengths), max(lengths)))))


def _food(food: Food) -> str:
    if food.intervals:
        mean = round(sum(food.intervals) / len(food.intervals), -5)
        return f"{food.kind} {format_duration(int(mean))}"
    return f"FR {food.ratio}" if food.kind == "FR" else food.kind


_ASPECTS: dict[str, Callable[[Sequence[SessionPlan]], object]] = {
    "sessions": len,
    "shocks": lambda own: sum(len(session.shocks) for session in own),
    "current": lambda own: _each(f"{s.current:g} mA" for s in own if s.current),
    "trial types": lambda own: _each(sorted(t.type for s in own for t in s.trials if t.type)),
    "shock duration": lambda own: _each(format_duration(d) for s in own for _, d in s.shocks),
    "CSs": lambda own: sum(bool(trial.cues) for session in own for trial in session.trials),
    "session length": lambda own: _span([session.duration for session in own]),
    "chamber": lambda own: _each(session.chamber for session in own),
    "food": lambda own: _each(_food(session.food) for session in own),
    "wait before it": lambda own: f"{(own[0].rest_days * DAY + own[0].after) / DAY:g} days",
    "lever": lambda own: _each("in" if session.lever else "out" for session in own),
}
"""What is compared, from a rat's sessions in one phase."""


def differences(lab: Lab, history: StudyHistory) -> list[str]:
    """Lines that say where the two differ and what to do about it, or none. They name no rat."""
    if lab.is_simulated or not stale_rats(lab, history):
        return []
    history = with_currents(lab, history)
    try:
        fresh = fresh_sessions(lab, history)
    except InputError as error:
        return [f"Started rats keep their stored plans, although {error}"]
    found = Counter(
        line
        for rat, sessions in fresh.items()
        for line in _compare(history.plans[rat].sessions, sessions)
    )
    if not found:
        return []
    if changed_plans(history, fresh):
        advice = f"To apply it to the sessions not yet begun: {lab.command('amend', 'replan')}"
    else:
        advice = lab.or_rehearse_again("This can change no session that is still to come.")
    return [
        "study.yaml has changed, and differs from the stored plans that started rats keep:",
        *(f"  {line} ({counted(count, 'rat')})" for line, count in found.items()),
        advice,
    ]


def _compare(stored: Sessions, fresh: Sessions) -> Iterator[str]:
    ours, theirs = _by_phase(stored), _by_phase(fresh)
    for phase in {**ours, **theirs}:
        if phase not in ours or phase not in theirs:
            yield f"{phase}: only in {'the stored plans' if phase in ours else 'study.yaml'}"
            continue
        values = {name: (of(ours[phase]), of(theirs[phase])) for name, of in _ASPECTS.items()}
        if any(trial.type for session in ours[phase] for trial in session.trials):
            del values["session length"]  # it follows from the times, and differs from rat to rat
        lines = [
            f"{phase}, {aspect}: {old} stored, {new} in study.yaml"
            for aspect, (old, new) in values.items()
            if old != new
        ]
        if not lines and _lists(ours[phase]) != _lists(theirs[phase]):
            lines = [f"{phase}: other cues, orders or times"]
        yield from lines
    if [phase for phase in ours if phase in theirs] != [phase for phase in theirs if phase in ours]:
        yield "the order of the phases"


def _by_phase(sessions: Sessions) -> dict[str, list[SessionPlan]]:
    phases: dict[str, list[SessionPlan]] = {}
    for session in sessions:
        phases.setdefault(session.phase, []).append(session)
    return phases


def _lists(sessions: Sequence[SessionPlan]) -> list[object]:
    return [(session.trials, session.food) for session in sessions]
