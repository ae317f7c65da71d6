"""Methods' sentences on trial types, timing and counterbalancing, from what was delivered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from forewarn.analysis.behaviour.wording import (
    capitalised,
    counted_range,
    cue_name,
    joined,
    plain,
    spread,
)
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.record_events import PlanSummary
from forewarn.analysis.dataset.recorded_session import RecordedSession
from forewarn.analysis.report.delivery import NO_GROUP
from forewarn.analysis.report.inputs import ReportInput
from forewarn.core.events import PlannedTrial, SessionEvents
from forewarn.core.plan import CUES, SHOCK
from forewarn.core.study.analysis import JITTER
from forewarn.core.study.lines import Line
from forewarn.core.study.model import Study
from forewarn.core.units import MILLISECOND, SECOND
from forewarn.core.words import counted

_STEADY = "switched by a steady level"


class _Delivered(NamedTuple):
    """In seconds, to the hundredth. `at` counts from the onset of the trial's CS."""

    at: float
    duration: float
    name: str


def counterbalancing(data: Dataset) -> str:
    """Which cues and chambers played each role, and for how many rats. Empty if none did."""
    rats = [logs[0].roles for logs in data.by_rat().values()]
    roles = dict.fromkeys(role for own in rats for role in own)
    parts = []
    for role in roles:
        counts = Counter(own[role] for own in rats if role in own)
        kind = "chamber" if role in data.study.chamber_roles else "cue"
        shares = joined(f"“{name}” for {counted(n, 'rat')}" for name, n in sorted(counts.items()))
        parts.append(f"The {kind} called “{role}” was {shares}.")
    return " ".join(parts)


def timetable_note(data: Dataset) -> str:
    """A sentence on the events that came from a timetable. Empty if none did."""
    if not (names := sorted({name for each in data.sessions for name in each.timetabled})):
        return ""
    return f"The times of {joined(names, 50)} came from a timetable, and were not recorded."


def lines_used(sessions: Sequence[RecordedSession]) -> Iterator[str]:
    """A sentence on each cue or signal that the records show to have been a sound or a train."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    # A session that was taken up again has a record for each part, and counts once.
    given = dict.fromkeys(
        (each.log.subject, each.log.labels.get("phase"), each.log.session, line)
        for each in sessions
        for line in each.lines
    )
    for *_, line in given:
        forms[line.name][_form_of(line)] += 1
    for name, own in forms.items():
        if len(own) > 1:
            parts = (f"{form} in {counted(count, 'session')}" for form, count in own.items())
            yield f"The stimulus “{name}” was changed during the study. It was {'; '.join(parts)}."
        elif _STEADY not in own:
            yield f"The stimulus “{name}” was {next(iter(own))}."


def _form_of(line: Line) -> str:
    traits = [f"a square wave of {line.frequency / 1000:g} kHz"] if line.frequency else []
    if line.pulses:
        on, off = (plain(time / MILLISECOND) for time in line.pulses)
        traits.append(f"pulsed ({on} ms on, {off} ms off)")
    if not line.is_cue:
        traits.append("and was not treated as a cue" if traits else "not treated as a cue")
    return ", ".join(traits) or _STEADY


def place(sessions: Sequence[RecordedSession], report: ReportInput) -> str:
    """Where these sessions were, and with what lever and food, to follow ``5 sessions``."""
    text = ""
    logs = [session.log for session in sessions if "chamber" in session.log.labels]
    if chambers := joined(sorted(log.role_of(log.labels["chamber"]) for log in logs)):
        by_role = any(log.labels["chamber"] in log.roles.values() for log in logs)
        text += f" in chamber {chambers}" if by_role else f" in the {chambers} chamber"
    if plan := next((session.plan for session in sessions if session.plan), None):
        if report.of_ratios or any(log.has_lever for log in report.data.logs):
            text += f", with {'a' if plan.has_lever else 'no'} lever and {_food(plan)}"
        elif plan.food_schedule != "none":
            text += f", with {_food(plan)}"
    return text


def _food(plan: PlanSummary) -> str:
    if plan.food_schedule == "none":
        return "no food"
    if plan.food_schedule == "FR":
        return f"food on an FR {plan.food_ratio} schedule"
    seconds = plain(round(plan.mean_food_interval / SECOND, 1))
    return f"food on a {plan.food_schedule} {seconds} s schedule"


def trial_types(study: Study, logs: Sequence[SessionEvents]) -> Iterator[str]:
    """A sentence on each named type of trial in these sessions, as it was mostly delivered."""
    forms: dict[str, Counter[tuple[_Delivered, ...]]] = defaultdict(Counter)
    for _, trial, stimuli in _delivered_trials(study, logs):
        forms[trial.type][stimuli] += 1
    cues = [*study.rig.cues, *study.cue_roles]
    return (_described(name, forms[name], cues) for name in _in_order(study, forms))


def _in_order(study: Study, types: Iterable[str]) -> list[str]:
    given = dict.fromkeys(types)
    return sorted(given, key=[*study.trial_types, *given].index)


def _delivered_trials(
    study: Study, logs: Sequence[SessionEvents]
) -> Iterator[tuple[SessionEvents, PlannedTrial, tuple[_Delivered, ...]]]:
    lines = list(dict.fromkeys([*CUES, *study.rig.stimulus_lines, SHOCK]))
    for log in logs:
        for trial in log.trials:
            if stimuli := _delivered(log, trial, lines):
                yield log, trial, stimuli


def typed_trials(study: Study, sessions: Sequence[RecordedSession]) -> Iterator[str]:
    """The sentences on one phase's trials of named types: what they were, how many, and when."""
    logs = [session.log for session in sessions if session.log.trials]
    given: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for log, trial, _ in _delivered_trials(study, logs):
        given[log.labels.get("group", NO_GROUP)][log.subject][trial.type] += 1
    if not given:
        return
    yield from trial_types(study, logs)
    names = _in_order(
        study, (name for rats in given.values() for own in rats.values() for name in own)
    )
    groups = sorted(given, key=[*study.groups, *given].index)
    totals = {group: _totals(list(given[group].values()), names) for group in groups}
    everyone = {session.log.labels.get("group", NO_GROUP) for session in sessions}
    yield from by_group(totals, everyone, "each got {} in all")
    whole = [log for log in logs if _ran_whole(log)]
    timing = {
        group: _timing(own)
        for group in groups
        if (own := [log for log in whole if log.labels.get("group", NO_GROUP) == group])
    }
    if len(set(timing.values())) > 1 and _one_timing(study, logs[0].labels.get("phase")):
        timing = dict.fromkeys(timing, _timing(whole))
    yield from by_group(timing, everyone, "{}")
    yield from _order(whole)


def by_group(texts: Mapping[str, str], everyone: set[str], form: str) -> Iterator[str]:
    """One sentence if all the groups have one text, and otherwise one for each text."""
    for text in dict.fromkeys(texts.values()):
        groups = [group for group, own in texts.items() if own == text]
        clause = form.format(text)
        if set(groups) == everyone:
            yield f"{capitalised(clause)}."
        else:
            yield f"In {'groups' if len(groups) > 1 else 'group'} {joined(groups, 100)}, {clause}."


def _delivered(
    log: SessionEvents, trial: PlannedTrial, lines: Sequence[str]
) -> tuple[_Delivered, ...]:
    zero = trial.onset if trial.cs_onset is None else trial.cs_onset
    found = []
    for line in lines:
        events = log[line]
        own = slice(*events.onset.searchsorted([trial.onset - JITTER, trial.end - JITTER]))
        for onset, duration in zip(events.onset[own], events.duration[own], strict=True):
            at, length = (round(int(time) / SECOND, 2) for time in (onset - zero, duration))
            found.append(_Delivered(at, length, log.role_of(line)))
    return tuple(sorted(found))


def _described(name: str, forms: Counter[tuple[_Delivered, ...]], cues: Sequence[str]) -> str:
    ((usual, count),) = forms.most_common(1)
    parts = []
    for at, duration, line in usual:
        when = (
            f" starting {plain(-at)} s before the CS" if at < 0 else f" starting at {plain(at)} s"
        )
        what = cue_name(line) if line in cues else f"the {line}"
        parts.append(f"{what} for {plain(duration)} s{when if at else ''}")
    text = f"Trials of type “{name}” had {joined(parts, 30)}"
    if others := forms.total() - count:
        text += f" ({others:,} of {forms.total():,} differed from this, or were cut short)"
    return f"{text}."


def _totals(rats: Sequence[Counter[str]], names: Sequence[str]) -> str:
    counts = {name: [own[name] for own in rats] for name in names}
    return joined(
        (counted_range(n, f"“{name}” trial") for name, n in counts.items() if any(n)), 100
    )


def _ran_whole(log: SessionEvents) -> bool:
    return log.labels.get("state") == "complete" and log.labels.get("part") == "1"


def _one_timing(study: Study, name: str | None) -> bool:
    """Whether the groups of a phase share one rule of timing, and so differ only by chance."""
    timings = [phase.timing for _, phase in study.group_phases if phase.name == name]
    return all(timing == timings[0] for timing in timings)


def _timing(logs: Sequence[SessionEvents]) -> str:
    def seconds(times: Sequence[int]) -> str:
        return spread(round(time / SECOND, 1) for time in times)

    onsets = [
        each.onset if each.cs_onset is None else each.cs_onset
        for log in logs
        for each in log.trials[:1]
    ]
    text = f"the first trial began {seconds(onsets)} s into the session"
    if gaps := [after.onset - before.end for log in logs for before, after in pairwise(log.trials)]:
        text += f", intertrial intervals lasted {seconds(gaps)} s"
        if min(gaps) < max(gaps):
            text += f" (mean {seconds([sum(gaps) // len(gaps)])} s)"
        text += ","
    tails = seconds([log.end - log.trials[-1].end for log in logs])
    return f"{text} and the session ended {tails} s after the last trial"


def _order(logs: Sequence[SessionEvents]) -> Iterator[str]:
    orders = defaultdict(set)
    for log in logs:
        types = tuple(trial.type for trial in log.trials)
        if len(set(types)) > 1:
            orders[log.labels.get("group")].add(types)
    if not orders:
        return
    if all(len(own) == 1 for own in orders.values()):
        fixed = {str(group): ", ".join(min(own)) for group, own in orders.items()}
        yield from by_group(dict(sorted(fixed.items())), set(fixed), "the order was always {}")
        return
    runs = (len(list(run)) for own in orders.values() for each in own for _, run in groupby(each))
    yield f"The order varied, with at most {counted(max(runs), 'trial')} of one type in a row."
