"""A first study.yaml for imported sessions, with each choice in plain sight."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from forewarn.analysis.behaviour.default_test import default_test
from forewarn.analysis.behaviour.pairings import Pairings, pairings, window_reaching_us
from forewarn.analysis.importers.profile import Roles
from forewarn.core.events import FREEZING, SessionEvents
from forewarn.core.files.yaml_file import quoted
from forewarn.core.study.analysis import SHORTEST_WINDOW
from forewarn.core.units import MILLISECOND, format_duration

_TRAINED_ALIKE = 0.1
"""Cues whose shares of reinforced trials differ by less than this are pooled."""


def draft_study(title: str, choices: Sequence[str], labels: str | None) -> str:
    """The study file's text, with its `choice_lines` and the name of any `labels` table."""
    lines = [
        "# Drafted by `forewarn import`. After an edit, run `forewarn analyze` again.",
        f"title: {quoted(title)}",
        "# A table with the columns rat and group, and perhaps session, phase and exclude.",
        f"labels: {quoted(labels)}" if labels else "# labels: labels.csv",
        *choices,
        "  # contrasts: [A - B]  # your planned comparisons, by your own groups' names",
    ]
    return "\n".join(lines) + "\n"


def choice_lines(logs: Sequence[SessionEvents], roles: Roles) -> list[str]:
    """The lines of the study file that say how to analyse the sessions."""
    found = pairings(logs, roles.cs, roles.us)
    return ["analysis:", *(f"  {line}" for line in _analysis(logs, roles, found))]


def measures_freezing(logs: Sequence[SessionEvents], roles: Roles) -> bool:
    """Whether the sessions have scores of freezing, and no other response to count."""
    return roles.response in (None, FREEZING) and any(FREEZING in log.events for log in logs)


def _analysis(logs: Sequence[SessionEvents], roles: Roles, found: Sequence[Pairings]) -> list[str]:
    """The lines of the study file's `analysis` section, not indented."""
    cues = f"[{', '.join(map(quoted, roles.cs))}]" if roles.cs else None
    us, response = (name and quoted(name) for name in (roles.us, roles.response))
    if any(log.counted for log in logs):
        us, response = us or "US", response or "response"
    named = {"cs": cues, "us": us}
    named |= {"measure": FREEZING} if measures_freezing(logs, roles) else {"response": response}
    lines = [
        f"{key}: {value}" if value else f"# {key}: NAME  # not found among the events"
        for key, value in named.items()
    ]
    if "response" in named:
        assumed = "  # assumed: write appetitive if learning raises the rate"
        lines.append(f"direction: {roles.direction or f'aversive{assumed}'}")
    lines += ["test:  # the trials on which groups are compared"]
    lines += [f"  {line}" for line in _test(logs, roles, found)]
    return lines + _windows(logs, roles, found)


def _windows(logs: Sequence[SessionEvents], roles: Roles, found: Sequence[Pairings]) -> list[str]:
    durations = np.concatenate([[0], *(log[cue].duration for log in logs for cue in roles.cs)])
    if reach := window_reaching_us(found):
        shortest, reason = reach, "a window that holds a CS and its US"
    elif (durations > 0).any():
        median = round(float(np.median(durations[durations > 0])) / MILLISECOND) * MILLISECOND
        shortest, reason = max(median, SHORTEST_WINDOW), "the median CS"
    else:
        return []
    windows = ", ".join(format_duration(shortest * n) for n in (1, 2, 4))
    return [
        f"windows: [{windows}]  # 1, 2 and 4 times {reason}",
        "window_rules: {grid: anchored}  # a window opens with each CS",
    ]


def _trials_with(cue: str, session: Pairings) -> NDArray[np.bool_]:
    """Which of a session's trials have the cue, alone or in a compound."""
    return np.array([f"+{cue}+" in f"+{name}+" for name in session.cue], bool)


def _test(logs: Sequence[SessionEvents], roles: Roles, found: Sequence[Pairings]) -> list[str]:
    """The lines that choose the test trials: a phase named test, or else the end of training."""
    us_counts = [[own.us_count[_trials_with(cue, own)] for cue in roles.cs] for own in found]
    total = np.array([[len(each) for each in own] for own in us_counts])
    paired = np.array([[np.count_nonzero(each) for each in own] for own in us_counts])
    phases = [log.labels.get("phase") for log in logs]
    with_cs = [phase for phase, own in zip(phases, total, strict=True) if own.any()]
    trained = [phase for phase, own in zip(phases, paired, strict=True) if own.any()]
    test = default_test(with_cs, trained, measures_freezing(logs, roles))
    lines = [f"phase: {quoted(phase)}" for phase in test.phases]
    if test.sessions:
        lines.append("sessions: last")
    paired, total = paired.sum(axis=0), total.sum(axis=0)
    shares = paired[total > 0] / total[total > 0]
    if len(shares) > 1 and shares.min() > 0 and np.ptp(shares) < _TRAINED_ALIKE:
        lines.append("cue: all  # pooled, since all were reinforced alike")
    return lines
