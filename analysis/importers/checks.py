"""What would fake a result, and what else the user should hear of an import."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise, product

import numpy as np

from forewarn.analysis.behaviour.pairings import pairings
from forewarn.analysis.dataset.arrangement import FALSE_START
from forewarn.analysis.dataset.event_spelling import names_in
from forewarn.analysis.importers.meanings import codes_of
from forewarn.analysis.importers.profile import Roles
from forewarn.analysis.importers.reading import Batch, ImportedSession
from forewarn.analysis.importers.recording import BY_LAST_EVENT
from forewarn.analysis.importers.roles import candidates, is_spelt_like_a_us
from forewarn.analysis.importers.session_bounds import BY_HEADER
from forewarn.core.events import FREEZING, NO_END, UNRECORDED, Events, SessionEvents, Times
from forewarn.core.study.analysis import JITTER
from forewarn.core.units import MINUTE
from forewarn.core.words import first_few

_TOO_MANY_FOR_CHANCE = 5
_TOO_MANY_FOR_ONE_CUE = 20
_ALIKE_BY_CHANCE = 12
"""Two rats may well have the same counts in fewer trials than this."""
_SHOWN = 12
_MOST_UNREAD = 60


def _counts(counts: Mapping[str, int]) -> str:
    return first_few(
        f"{name} ({count:,})" for name, count in Counter(counts).most_common() if count
    )


def notes(batch: Batch, logs: Sequence[SessionEvents], roles: Roles) -> Iterator[str]:
    """Sentences on what an import skipped, guessed or left out. None of them stops it."""
    report = batch.code_report
    if batch.empty:
        yield f"Skipped as empty: {first_few(batch.empty)}."
    if batch.other_files:
        yield f"Skipped as another kind of file: {first_few(batch.other_files)}."
    if batch.ignored:
        yield f"Ignored, as the profile says: {first_few(batch.ignored)}."
    if batch.unread:
        yield f"Not read: {first_few(batch.unread, most=_MOST_UNREAD)}."
    remarks = list(batch.remarks)
    yield from remarks[:_SHOWN]
    if len(remarks) > _SHOWN:
        yield f"There are {len(remarks) - _SHOWN} more such notes."
    yield from _lengths(batch.sessions)
    if batch.named_by_file:
        subject, file = next(iter(batch.named_by_file.items()))
        yield (
            f"Subjects are named after their files: {file} is {subject}. "
            "The profile's `file_names` can say otherwise."
        )
    if report.left_out:
        left_out = ", ".join(f"{code} ({n:,})" for code, n in report.left_out.most_common(100))
        yield f"Codes that the profile leaves out: {left_out}."
    if absent := [f"{code} ({name})" for name, code in _absent(batch)]:
        yield f"Codes in the profile that never occur: {first_few(absent)}."
    if lone := _counts(report.lone_starts):
        yield f"Starts with no end, kept with the duration n/a: {lone}."
    if lone := _counts(report.lone_ends):
        yield f"Ends with no start, left out: {lone}."
    if arrays := _counts(report.at_zero):
        yield (
            f"Arrays that start with 0, read as an unwritten slot and not an event: {arrays}. "
            "If it is an event, list the array under `at_zero` in the profile."
        )
    pressing = [log for log in logs if FREEZING not in log.events]
    unseen = [(log, sum(_unseen_before(log, cue) for cue in roles.cs)) for log in pressing]
    if places := [f"{log.subject} session {log.session} ({n})" for log, n in unseen if n]:
        yield (
            f"The pre-CS period of {sum(n for _, n in unseen):,} trial(s) lies partly in "
            f"unrecorded time, and is flagged in the ratios: {first_few(places)}."
        )


def _lengths(sessions: Sequence[ImportedSession]) -> Iterator[str]:
    """Sentences on how long the sessions are taken to be, and why."""
    by_reason = defaultdict(list)
    for session in sessions:
        if session.bounds and not session.log.counted:
            by_reason[session.bounds.reason].append(session.bounds)
    for reason, own in by_reason.items():
        lengths = [(each.end - each.start) / MINUTE for each in own]
        minutes = " to ".join(dict.fromkeys(f"{end(lengths):,.1f}" for end in (min, max)))
        text = f"{len(own):,} session(s) last {minutes} min, by {reason}."
        if quiet := max(each.end - each.logged_end for each in own):
            text += f" That is up to {quiet / MINUTE:,.1f} min after the last event."
        if reason in (BY_HEADER, BY_LAST_EVENT):
            text += " A profile can say otherwise, with `events: {session: {duration: 1h}}`."
        yield text


def _absent(batch: Batch) -> list[tuple[str, str]]:
    """The name and code of each of the profile's codes that never occurred."""
    meanings = batch.profile.events.items() if batch.profile else ()
    named = [(name, code) for name, each in meanings for side in codes_of(each) for code in side]
    return [(name, code) for name, code in named if code not in batch.code_report.found]


def _unseen_before(log: SessionEvents, cue: str) -> int:
    """How many of a cue's pre-CS periods lie partly before the session, or in a gap."""
    cs, gaps = log[cue], log[UNRECORDED]
    if not len(cs):
        return 0
    opens = cs.onset - np.maximum(cs.duration, 0)
    if not len(gaps):
        return int(np.count_nonzero(opens < log.start - JITTER))
    reach = np.append(log.start, np.maximum.accumulate(gaps.end))
    return int((opens < reach[gaps.onset.searchsorted(cs.onset)] - JITTER).sum())


def unnamed_us(logs: Sequence[SessionEvents], roles: Roles) -> Iterator[str]:
    """With no US chosen, each event that has no role, and is named or timed like a US."""
    if roles.us or not roles.cs:
        return
    names = [name for name in names_in(logs) if name not in (*roles.cs, roles.response, FREEZING)]
    responses = candidates(names).response
    for name in (name for name in names if name not in responses):
        paired = sum(int(each.us_count.sum()) for each in pairings(logs, roles.cs, name))
        if is_spelt_like_a_us(name) or 2 * paired > sum(len(log[name]) for log in logs):
            yield (
                f"No event is taken as the US, but {name} may be it. Correct that name in the "
                f"profile, or add --us {name}."
            )


def misnamed_codes(
    logs: Sequence[SessionEvents], roles: Roles, responses: Sequence[str]
) -> Iterator[str]:
    """Signs that the profile misnames a code. `responses` are all that might be the response."""
    for cue in roles.cs:
        kinds = [log[cue] for log in logs if len(log[cue])]
        if not kinds and not any(trial.cue == cue for log in logs for trial in log.counted):
            yield f"The CS {cue} never occurs. Check its code, unless no trial has been run yet."
        elif kinds and all((events.duration == NO_END).all() for events in kinds):
            yield (
                f"The CS {cue} never ends, so it has no period to count in. Give its `end` code or "
                "its `duration` in the profile."
            )
    if any(log.counted for log in logs):
        return
    for response in responses:
        if not any(len(log[response]) for log in logs):
            yield f"The response {response} never occurs. Check its code in the profile."
        elif problem := _silent(logs, roles.cs, response):
            yield problem


def _silent(logs: Sequence[SessionEvents], cues: Sequence[str], response: str) -> str | None:
    """A warning if the response comes just before CSs, and never in any or in one cue's."""
    before, during = Counter[str](), Counter[str]()
    for log, cue in product(logs, cues):
        if not during[cue] and len(cs := log[cue]):
            before[cue] += _between(log[response], 2 * cs.onset - cs.end, cs.onset)
            # A response stamped with the CS's own tick may have been logged just before it.
            during[cue] += _between(log[response], cs.onset + 1, cs.end)
    silent = [cue for cue in cues if not during[cue] and before[cue] >= _TOO_MANY_FOR_ONE_CUE]
    if not during.total() and before.total() >= _TOO_MANY_FOR_CHANCE:
        which, count = "CS", before.total()
    elif silent:
        which, count = silent[0], before[silent[0]]
    else:
        return None
    return (
        f"The response {response} never occurs during any {which}, though it occurs {count:,} "
        "times just before one: that looks like complete suppression. Many programs log responses "
        f"during a CS under another code; if so, list them all, like `{response}: [10, 11, 16]`."
    )


def _between(events: Events, start: Times, end: Times) -> int:
    return int((events.onset.searchsorted(end) - events.onset.searchsorted(start)).clip(0).sum())


def split_subjects(batch: Batch) -> Iterator[str]:
    """A warning if files such as R1_a and R1_b are taken for two rats, and may be of one."""
    sessions = Counter(session.log.subject for session in batch.sessions)
    first: dict[str, str] = {}
    for subject, file in batch.named_by_file.items():
        match = re.fullmatch(r"(.*?\d)[ _.-].+", subject)
        if match and sessions[subject] == 1 and first.setdefault(match[1], file) != file:
            yield (
                f"{first[match[1]]} and {file} are taken for two rats, but may be two sessions of "
                f'{match[1]}. Say which in the profile, with `file_names: "{{subject}}"` or the '
                'like of "{subject}_{session}".'
            )
            return


def merged_subjects(batch: Batch) -> Iterator[str]:
    """A warning for each unnamed rat that ran twice in a day, or in two boxes, and may be two."""
    runs = defaultdict(list)
    for session in batch.sessions:
        if session.log.subject in batch.named_by_file and "header Box" in session.source:
            runs[session.log.subject].append(session)
    for subject, own in runs.items():
        own.sort(key=lambda session: session.started or datetime.min)
        # A file's name that has no letter or digit left, like MED-PC's !2025-03-04, names no rat.
        boxes = {session.source["header Box"] for session in own}
        if len(boxes) > 1 and not any(map(str.isalnum, subject)):
            problem = f"ran in {len(boxes)} boxes"
        elif any(_are_two_whole_runs_in_a_day(*pair) for pair in pairwise(own)):
            problem = "ran two whole sessions in one day"
        else:
            continue
        yield (
            f"The unnamed rat taken as {subject} {problem}, so it may be two rats "
            f"({own[0].place}). Type each rat's name on its `Subject:` line."
        )


def _are_two_whole_runs_in_a_day(first: ImportedSession, second: ImportedSession) -> bool:
    if not first.started or not second.started or first.started == second.started:
        return False
    one, other = (each.bounds.logged_end if each.bounds else 0 for each in (first, second))
    is_whole = one >= FALSE_START * other
    return is_whole and first.started.date() == second.started.date()


def copies(
    fresh: Sequence[ImportedSession], known: Sequence[ImportedSession], responses: Sequence[str]
) -> Iterator[str]:
    """A warning for each `fresh` session that is a copy of another, under a different name.

    Only responses show that, since yoked rats get the same stimuli.
    """
    seen = {session.source.get("events"): session for session in known}
    for session in fresh:
        first, log = seen.setdefault(session.source["events"], session), session.log
        responded = sum(len(log[name]) for name in responses) >= _TOO_MANY_FOR_CHANCE
        varied = len({(t.pre_count, t.cs_count) for t in log.counted}) >= _ALIKE_BY_CHANCE
        freezing = log[FREEZING]
        scores = freezing.duration if freezing.value is None else freezing.value
        froze = len(np.unique(scores)) >= _TOO_MANY_FOR_CHANCE
        if first is not session and (responded or varied or froze):
            yield (
                f"A session is imported twice: {log.subject}'s {log.session} ({session.place}) has "
                f"just the same events as {first.log.subject}'s {first.log.session} "
                f"({first.place}). Leave one out."
            )
