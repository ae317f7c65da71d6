"""What each group got, from the events that were delivered."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from forewarn.analysis.behaviour.pairings import Pairings
from forewarn.analysis.behaviour.wording import capitalised, counted_range, joined, spread
from forewarn.analysis.dataset.recorded_session import RecordedSession
from forewarn.analysis.report.delivery import NO_GROUP
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.procedure import place, trial_types
from forewarn.core.plan import SHOCK
from forewarn.core.study.model import Study

_PAPERS_NAMES = {
    "PR": "partial reinforcement",
    "PW": "partial warning",
    "PW_yoked": "partial warning, yoked to C",
    "C": "composite",
    "N": "null",
}


class _Kind(NamedTuple):
    """Something that a rat gets a number of. Its name is the noun and then the rest."""

    noun: str
    rest: str = ""


_SESSION = _Kind("session")


@dataclass(frozen=True)
class _Treatment:
    """What some rats got in one phase."""

    counts: Sequence[Counter[_Kind]]
    """One for each rat."""
    setting: str
    """Where the sessions were."""
    current: str
    """The shocker's settings in mA, or empty if none is known."""
    nothing: str
    """What is said if they got no trial."""

    def range_of(self, kind: _Kind) -> tuple[int, int]:
        return min(own[kind] for own in self.counts), max(own[kind] for own in self.counts)

    @property
    def kinds(self) -> list[_Kind]:
        return sorted({kind for own in self.counts for kind in +own}, key=_in_order)

    @property
    def sessions(self) -> str:
        return f"{counted_range(self.range_of(_SESSION), 'session')}{self.setting}."

    @property
    def trials(self) -> str:
        kinds = [kind for kind in self.kinds if kind != _SESSION]
        text = joined((counted_range(self.range_of(k), k.noun) + k.rest for k in kinds), 30)
        return f"{text} (shocker at {self.current} mA)" if self.current else text or self.nothing

    def __str__(self) -> str:
        has_trials = self.kinds != [_SESSION]
        trials = f"In all, {self.trials}" if has_trials else capitalised(self.nothing)
        return f"{self.sessions} {trials}."


@dataclass(frozen=True)
class DesignSummary:
    groups: pd.DataFrame
    """Each ``group``, its ``rats``, and its ``treatment`` in the phases in which groups differ."""
    phases: pd.DataFrame
    """Each ``phase``, and its ``treatment``."""
    trial_types: list[str]
    groups_differ: bool


def design_summary(report: ReportInput) -> DesignSummary:
    """The groups and phases, in words."""
    data = report.data
    sizes = Counter(logs[0].labels.get("group", NO_GROUP) for logs in data.by_rat().values())
    groups = [group for group in (*data.groups, NO_GROUP) if sizes[group]]
    apart: dict[str, list[str]] = {group: [] for group in groups}
    phases = []
    for phase, by_group in _sessions_by_phase(report).items():
        given = {group: _treatment(own, report) for group, own in by_group.items()}
        resting = _resting(phase, groups, report)
        if not resting and not _differ(list(given.values())):
            everyone = _treatment([each for own in by_group.values() for each in own], report)
            phases.append((phase, str(everyone)))
            continue
        texts = {group: str(own) for group, own in given.items()}
        if not resting and len(shared := {own.sessions for own in given.values()}) == 1:
            phases.append((phase, f"{min(shared)} The trials differed by group, as above."))
            texts = {group: f"{own.trials}." for group, own in given.items()}
        else:
            phases.append((phase, "It differed by group, as above."))
        for group, text in (texts | dict.fromkeys(resting, "no session.")).items():
            apart[group].append(f"In {phase}: {text}" if phase else capitalised(text))
    rows = [(_group_name(g, report), sizes[g], "\n".join(apart[g])) for g in groups]
    return DesignSummary(
        groups=pd.DataFrame(rows, columns=["group", "rats", "treatment"]),
        phases=pd.DataFrame(phases, columns=["phase", "treatment"]),
        trial_types=list(trial_types(data.study, data.logs)),
        groups_differ=any(apart.values()),
    )


_Paired = tuple[RecordedSession, Pairings]


def _sessions_by_phase(report: ReportInput) -> Mapping[str, Mapping[str, list[_Paired]]]:
    found: dict[str, dict[str, list[_Paired]]] = {
        phase.name: {} for phase in report.data.study.phases
    }
    for session, paired in zip(report.data.sessions, report.pairings, strict=True):
        labels = session.log.labels
        by_group = found.setdefault(labels.get("phase", ""), {})
        by_group.setdefault(labels.get("group", NO_GROUP), []).append((session, paired))
    return {phase: own for phase, own in found.items() if own}


def _resting(name: str, groups: Sequence[str], report: ReportInput) -> list[str]:
    """The groups that are not to have this phase or, with no plan, that did not."""
    data = report.data
    if phase := next((phase for phase in data.study.phases if phase.name == name), None):
        return [g for g in groups if g in data.study.groups and not phase.for_group(g)]
    logs = (log for log in data.logs if log.labels.get("phase", "") == name)
    had_it = {log.labels.get("group", NO_GROUP) for log in logs}
    return [group for group in groups if group not in had_it]


def _treatment(sessions: Sequence[_Paired], report: ReportInput) -> _Treatment:
    counts: dict[str, Counter[_Kind]] = defaultdict(Counter)
    for session, paired in sessions:
        counts[session.log.subject].update(_kinds_in(session, paired, report))
    own = [session for session, _ in sessions]
    for rat, _ in {(each.log.subject, each.log.session) for each in own}:
        counts[rat][_SESSION] += 1
    us = report.data.study.analysis.us
    currents = [each.current for each in own if each.current and len(each.log[us])]
    current, nothing = spread(currents) if currents else "", f"no cue and no {report.words.us}"
    return _Treatment(list(counts.values()), place(own, report), current, nothing)


def _kinds_in(session: RecordedSession, paired: Pairings, report: ReportInput) -> Iterator[_Kind]:
    log, us = session.log, report.words.us
    if not all(_is_plain(trial.type, report.data.study) for trial in log.trials):
        yield from (_Kind(f"“{trial.type}” trial") for trial in log.trials)
        return
    # A table of counts need not say whether a trial had a US.
    is_known = not log.counted or any(trial.us is not None for trial in log.counted)
    for name, us_count in zip(paired.cue, paired.us_count.tolist(), strict=True):
        outcome = f" with a {us}" if us_count else f" with no {us}"
        name = name if report.words.cue(name) == f"the {name}" else f"“{name}”"
        yield _Kind(f"{name} trial", outcome if is_known else "")
    lone = len(log[report.data.study.analysis.us]) - int(paired.us_count.sum())
    yield from [_Kind(us, " with no cue")] * lone


def _is_plain(name: str, study: Study) -> bool:
    """Whether a trial type is one cue, a shock or both, and the only type with those stimuli."""
    lines = set(study.trial_types.get(name, ()))
    alike = sum(set(other) == lines for other in study.trial_types.values())
    cues = lines - {SHOCK}
    return alike == 1 and len(cues) < 2 and cues <= {*study.rig.cues, *study.cue_roles}


def _in_order(kind: _Kind) -> tuple[bool, _Kind]:
    """Trials come before lone USs."""
    return not kind.noun.endswith("trial"), kind


def _differ(treatments: Sequence[_Treatment]) -> bool:
    """Whether they differ in place or current, or all of one's rats got more than another's."""
    for kind in {kind for each in treatments for kind in each.kinds}:
        least, most = zip(*(each.range_of(kind) for each in treatments), strict=True)
        if max(least) > min(most):
            return True
    currents = {each.current for each in treatments if each.current}
    return len(currents) > 1 or len({each.setting for each in treatments}) > 1


def _group_name(group: str, report: ReportInput) -> str:
    is_papers = report.has_papers_groups and group in _PAPERS_NAMES
    return f"{group} ({_PAPERS_NAMES[group]})" if is_papers else group
