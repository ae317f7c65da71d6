"""A Methods text, written from the delivered events."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from forewarn.analysis.behaviour.pairings import Pairings, distinct_traces
from forewarn.analysis.behaviour.wording import SEXES, counted_range, joined, plain, spread
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.recorded_session import RecordedSession
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.report.analysis_methods import analysis_methods
from forewarn.analysis.report.delivery import NO_GROUP, delivered_by_rat, durations
from forewarn.analysis.report.gaps import Gap, gaps
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.procedure import (
    by_group,
    counterbalancing,
    lines_used,
    place,
    timetable_note,
    typed_trials,
)
from forewarn.analysis.report.session_flags import got_another_groups_trials
from forewarn.core.study.model import Study
from forewarn.core.units import MINUTE, SECOND
from forewarn.core.words import counted


def methods(report: ReportInput) -> list[tuple[str, str]]:
    """The heading and text of each paragraph."""
    data = report.data
    if not data.logs:
        return []
    by_rat = delivered_by_rat(data, report.tables["sessions"])
    phases = [
        (f"Phase: {name!s}" if name else "Procedure", " ".join(_phase(report, str(name), rats)))
        for name, rats in by_rat.groupby("phase", sort=False)
    ]
    paragraphs = [
        ("Subjects", subjects(report)),
        ("Apparatus", " ".join(_apparatus(report))),
        ("Counterbalancing", counterbalancing(data)),
        *phases,
        *analysis_methods(report),
    ]
    return [(heading, text) for heading, text in paragraphs if text]


def subjects(report: ReportInput) -> str:
    """Sentences on how many animals there are, of which sexes and groups, and which are out."""
    data, animal = report.data, report.words.animal
    rats = [logs[0].labels for logs in data.by_rat().values()]
    sizes, sexes = (Counter(rat[key] for rat in rats if key in rat) for key in ("group", "sex"))
    text = f"The records are of {counted(len(rats), 'virtual rat' if data.simulated else animal)}"
    if sexes:
        text += f" ({joined(f'{n} {SEXES.get(sex, sex)}' for sex, n in sorted(sexes.items()))})"
    if len(sizes) > 1:
        groups = (f"{group} (n = {sizes[group]})" for group in data.groups if sizes[group])
        text += f", in the groups {joined(groups, 100)}"
    if not (excluded := data.excluded_rats):
        return f"{text}."
    names = joined((f"{animal} {rat}" for rat in excluded), len(excluded))
    return f"{text}. The analysis left out {counted(len(excluded), animal)}: {names}."


def virtual_model(study: Study) -> str:
    """The model that virtual rats learned by, such as ``the Rescorla–Wagner model``."""
    name = study.virtual_rats.model
    if name.lower().endswith(".py"):
        return f"the model in {name}"
    return f"the model “{load_model(name).title}”"


def _apparatus(report: ReportInput) -> Iterator[str]:
    data, settings = report.data, report.data.study.analysis
    if firmware := sorted({each.header.firmware for each in data.sessions if each.header.firmware}):
        boxes = "virtual boxes" if data.simulated else "boxes"
        yield (
            f"Sessions ran on {boxes} with Forewarn's firmware ({joined(firmware)}), which timed "
            "every event. All counts below are of the events delivered."
        )
        yield from lines_used(data.sessions)
    if imported := sum(session.imported for session in data.sessions):
        yield f"The records of {counted(imported, 'session')} came from other equipment's files."
    if note := timetable_note(data):
        yield note
    if data.study.simulated and firmware:
        yield f"No animal was used: the virtual rats learned by {virtual_model(data.study)}."
    if data.cues:
        cues = "The cues (CSs) were" if len(data.cues) > 1 else "The cue (CS) was"
        yield f"{cues} {joined(data.cues, 50)}."
    if any(len(log[settings.us]) for log in data.logs):
        yield f"The unconditioned stimulus (US) was {settings.us}."


def _phase(report: ReportInput, name: str, rats: pd.DataFrame) -> Iterator[str]:
    """The sentences on one phase. `rats` are its rows of `delivered_by_rat`."""
    data = report.data
    own = [n for n, log in enumerate(data.logs) if log.labels.get("phase", "") == name]
    sessions, found = [data.sessions[n] for n in own], [report.pairings[n] for n in own]
    yield from _who_and_when(data, name, rats)
    yield from _settings(report, sessions, rats)
    yield from typed_trials(data.study, sessions)
    typed = {session.log.subject for session in sessions if session.log.trials}
    if windowed := [n for n, each in enumerate(sessions) if each.log.subject not in typed]:
        plain_sessions, found = [sessions[n] for n in windowed], [found[n] for n in windowed]
        rats = rats[rats["rat"].isin([session.log.subject for session in plain_sessions])]
        yield from _stimuli(data, plain_sessions)
        if rats["cs_delivered"].any() or rats["us_delivered"].any():
            yield from _trials_given(plain_sessions, found, rats)
            yield from _paired_uss(plain_sessions, found)
    yield from _currents(report, sessions)
    yield from _mix_ups(sessions)


def _mix_ups(sessions: Sequence[RecordedSession]) -> Iterator[str]:
    for session in sessions:
        log, intended = session.log, session.attempt.intended_rat
        if got_another_groups_trials(session):
            yield (
                f"By mistake, rat {log.subject} had the trials of rat {intended} (group "
                f"{session.intended_group}) in session {log.session}."
            )


def _currents(report: ReportInput, sessions: Sequence[RecordedSession]) -> Iterator[str]:
    shocked = [each for each in sessions if len(each.log[report.data.study.analysis.us])]
    currents = defaultdict(list)
    for session in shocked:
        if session.current:
            currents[session.log.labels.get("group", NO_GROUP)].append(session.current)
    settings = {group: spread(own) for group, own in currents.items()}
    yield from by_group(settings, set(settings), "the shocker was set to {} mA")
    unknown = sum(not session.current for session in shocked)
    if unknown and report.words.us.endswith("shock"):
        some = f" of {counted(unknown, 'session')}" if currents else ""
        yield f"The records{some} do not give the shock's current."


def _who_and_when(data: Dataset, name: str, rats: pd.DataFrame) -> Iterator[str]:
    phase = next((phase for phase in data.study.phases if phase.name == name), None)
    if phase and (resting := [group for group in data.groups if not phase.for_group(group)]):
        yield f"The rats of {joined(resting, 100)} did not have this phase."
    waits = defaultdict(list)
    first: dict[str, Gap] = {}
    for gap in gaps(data):
        if gap.session.log.labels.get("phase") == name:
            first.setdefault(gap.session.log.subject, gap)
    if any(gap.is_wanted for gap in first.values()):
        for gap in first.values():
            waits[gap.session.log.labels.get("group", NO_GROUP)].append(gap.days)
        days = {g: counted_range(waits[g], "day") for g in rats["group"].unique() if g in waits}
        yield from by_group(days, set(days), "it began {} after each rat's last session")


def _settings(
    report: ReportInput, sessions: Sequence[RecordedSession], rats: pd.DataFrame
) -> Iterator[str]:
    """How many sessions, how long and where: by group, if their chambers or food differ."""
    by_place = defaultdict(list)
    for group in rats["group"].unique():
        own = [each for each in sessions if each.log.labels.get("group", NO_GROUP) == group]
        by_place[place(own, report)].append(group)
    texts: dict[str, str] = {}
    for where, groups in by_place.items():
        own_rats = rats[rats["group"].isin(groups)]
        names = set(own_rats["rat"])
        logs = [each.log for each in sessions if each.log.subject in names]
        text = counted_range(own_rats["sessions"], "session")
        if minutes := [round(log.length / MINUTE, 1) for log in logs if log.length]:
            text += f" of {spread(minutes)} min"
        texts |= dict.fromkeys(groups, text + where)
    yield from by_group(texts, set(texts), "each had {}")


def _stimuli(data: Dataset, sessions: Sequence[RecordedSession]) -> Iterator[str]:
    logs = [session.log for session in sessions]
    lasted = "was logged as lasting" if any(each.imported for each in sessions) else "lasted"
    timetabled = {name.casefold() for each in sessions for name in each.timetabled}
    stimuli = [("CS", cue) for cue in data.cues] + [("US", data.study.analysis.us)]
    for role, name in stimuli:
        if not any(len(log[name]) for log in logs):
            continue
        length = durations(logs, name)
        if name.casefold() in timetabled:
            text = f"was scheduled to last {length} s" if length else "has no known duration"
        else:
            text = f"{lasted} {length} s" if length else "was logged with no duration"
        roles = sorted({f"“{log.role_of(name)}”" for log in logs if name in log.roles.values()})
        as_role = f", as {' or '.join(roles)}" if roles else ""
        yield f"The {name} ({role}{as_role}) {text}."


def _paired_uss(sessions: Sequence[RecordedSession], found: Sequence[Pairings]) -> Iterator[str]:
    """When they began: in the CS, or after a trace interval."""
    paired = defaultdict(list)
    for session, own in zip(sessions, found, strict=True):
        if own.count:
            paired[session.log.labels.get("group", NO_GROUP)].append(own)
    timing = {group: _us_timing(own) for group, own in paired.items()}
    if len(set(timing.values())) > 1:
        for group, text in timing.items():
            yield f"In group {group}, a paired US began {text}."
    elif distinct_traces(found):
        yield f"A paired US began {next(iter(timing.values()))}."
    elif seconds := [round(at / SECOND, 1) for own in found for at in own.us_at.tolist()]:
        yield f"A paired US began {spread(seconds)} s after the CS's onset."
    if any(
        len(own.trace) and not each.log.planned for each, own in zip(sessions, found, strict=True)
    ):
        yield "The trace interval was inferred from the logged times."


def _us_timing(found: Sequence[Pairings]) -> str:
    """When the USs of these sessions' pairings began."""
    during = "during the CS or as it ended"
    if not (traces := distinct_traces(found)):
        return during
    seconds = " or ".join(plain(trace / SECOND) for trace in traces)
    after = f"{seconds} s after the CS ended (the trace interval)"
    return after if all(len(own.trace) == own.count for own in found) else f"{during}, or {after}"


def _trials_given(
    sessions: Sequence[RecordedSession],
    found: Sequence[Pairings],
    rats: pd.DataFrame,
) -> Iterator[str]:
    rows = [
        (session.log.subject, cue, us_count > 0)
        for session, own in zip(sessions, found, strict=True)
        for cue, us_count in zip(own.cue, own.us_count.tolist(), strict=True)
    ]
    had_us = pd.DataFrame(rows, columns=["rat", "cue", "had_us"]).groupby(["rat", "cue"])["had_us"]
    trials = had_us.agg(trials="size", with_us="sum").reset_index()
    groups = rats.groupby("group", sort=False)
    got = {str(group): _got(own, trials) for group, own in groups}
    days = groups["sessions"].agg(spread)
    if days.nunique() > 1:
        got = {group: f"{text}, over {days[group]} sessions" for group, text in got.items()}
    if len(set(got.values())) == 1:
        yield f"Each got {next(iter(got.values()))}."
    else:
        yield from (f"In group {group}, each got {events}." for group, events in got.items())


def _got(rats: pd.DataFrame, trials: pd.DataFrame) -> str:
    """`trials` has, for each rat and cue, how many there were and how many had a US."""
    parts = []
    for cue, own in trials[trials["rat"].isin(rats["rat"])].groupby("cue", sort=False):
        counts = own.set_index("rat")[["trials", "with_us"]].reindex(rats["rat"], fill_value=0)
        text = counted_range(counts["trials"], f"{cue} trial")
        if rats["us_delivered"].any():
            text += f" ({spread(counts['with_us'])} with a US)"
        parts.append(text)
    us = counted_range(rats["us_delivered"], "US")
    return joined(
        [*(parts or ["no CS"]), f"{us} in all" if rats["us_delivered"].any() else "no US"], 30
    )
