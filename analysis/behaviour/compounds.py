"""The names of trials in the results: ``tone``, ``tone+light`` and ``light->tone``.

A compound is named by its order only where a study gives the same cues in more than one order.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from forewarn.analysis.behaviour.presentations import presentations
from forewarn.analysis.dataset.counted import counted_trials
from forewarn.analysis.dataset.cue_names import CueOrder, cues_of, name_order
from forewarn.core.errors import InputError, choices
from forewarn.core.events import SessionEvents
from forewarn.core.folder import STUDY_FILE
from forewarn.core.plan import THEN
from forewarn.core.study.analysis import JITTER, LAG
from forewarn.core.study.model import Study
from forewarn.schedules.phases import layout_of
from forewarn.schedules.stimuli import stimuli_of


def order_of(onsets: Iterable[tuple[int, str]], together: int = JITTER) -> CueOrder:
    """The order of one trial, from the onset and name of each of its cues."""
    steps: list[set[str]] = []
    latest = 0
    for onset, cue in sorted(onsets):
        if any(cue in step for step in steps):
            continue
        if not steps or onset - latest >= together:
            steps.append(set())
        steps[-1].add(cue)
        latest = onset
    return tuple(map(frozenset, steps))


def order_of_type(study: Study, name: str) -> CueOrder:
    """The order of a trial type, by role. It is empty if the type has no cue."""
    stimuli = stimuli_of(study, name, study.shock.duration)
    return order_of((each.onset, each.line) for each in stimuli if each.is_cue)


def planned_orders(study: Study) -> set[CueOrder]:
    """The order of each kind of trial that the study file gives, by role."""
    orders, types = set(), set()
    for group, phase in study.group_phases:
        given = phase.each_session or ()
        types |= {name for name in given if not isinstance(given, dict) or given[name]}
        if layout := layout_of(study, phase, group):
            counts = (*layout.mix.pairs.items(), *layout.mix.cs_alone.items())
            orders |= {name_order(name) for name, count in counts if count}
    return orders | {order_of_type(study, name) for name in types}


class TrialNames(NamedTuple):
    """The names of a session's trials."""

    cue: list[str]
    """By role, so that a compound has one name for all rats."""
    stimulus: list[str]
    """By line."""


@dataclass(frozen=True)
class CueNamer:
    """Names the trials of one study."""

    cues: Sequence[str]
    """The lines, in the order in which a name lists those that start together."""
    reordered: frozenset[frozenset[str]]
    """The compounds that come in several orders, as their roles in lower case."""

    @classmethod
    def of(cls, cues: Sequence[str], orders: Iterable[CueOrder]) -> "CueNamer":
        """For a study whose trials have these `orders`, by role."""
        distinct = {name_order(THEN.join(map("+".join, order))) for order in set(orders)}
        counts = Counter(map(cues_of, distinct))
        return cls(cues, frozenset(parts for parts, count in counts.items() if count > 1))

    def names(self, order: CueOrder, roles: Mapping[str, str]) -> tuple[str, str]:
        """By role and by line, for this order of lines. `roles` gives the rat's line for each."""
        with_roles = order_of_roles(order, roles)
        in_order = frozenset(map(str.casefold, cues_of(with_roles))) in self.reordered
        listed = [*self.cues, *roles]
        return _spelled(with_roles, listed, in_order), _spelled(order, listed, in_order)


def trial_names(
    logs: Sequence[SessionEvents], cues: Sequence[str], study: Study | None = None
) -> list[TrialNames]:
    """The names of each session's trials. Give all of a study's sessions together.

    With the `study`, a planned compound has its final name before every order has been given.
    """
    orders = [_delivered_orders(log, cues) for log in logs]
    planned = planned_orders(study) if study and study.trial_types else set()
    namer = CueNamer.of(cues, planned | _by_roles(orders, logs))
    found = []
    for log, own in zip(logs, orders, strict=True):
        names = {order: namer.names(order, log.roles) for order in set(own)}
        roles, lines = [names[order][0] for order in own], [names[order][1] for order in own]
        counted = [trial.cue for trial in counted_trials(log, cues)]
        found.append(TrialNames(counted or roles, counted or lines))
    return found


def type_names(study: Study) -> dict[str, str]:
    """The results' name for each trial type that has cues and that some phase gives."""
    planned = planned_orders(study) if study.trial_types else set()
    namer = CueNamer.of([*study.analysis.cs, *study.rig.cues, *study.cue_roles], planned)
    orders = {name: order_of_type(study, name) for name in study.trial_types}
    return {name: namer.names(o, {})[0] for name, o in orders.items() if o and o in planned}


def check_target(
    target: Sequence[str], logs: Sequence[SessionEvents], cues: Sequence[str], study: Study | None
) -> None:
    """Refuse a target that is in no compound, planned or delivered. It would change nothing."""
    if not target:
        return
    orders = _by_roles([_delivered_orders(log, cues) for log in logs], logs)
    orders |= planned_orders(study) if study else set()
    known = sorted({cue for own in map(cues_of, orders) if len(own) > 1 for cue in own})
    for name in target:
        if name.casefold() not in map(str.casefold, known):
            remedy = choices(name, known) if known else "Take it out."
            if not all(log.planned for log in logs):
                remedy += " If time passes between a compound's cues, give that `gap`."
            where = f"{STUDY_FILE}, analysis.counting.target" if study else "target"
            raise InputError(where, f"no timed compound has {name}", remedy)


def _delivered_orders(log: SessionEvents, cues: Sequence[str]) -> list[CueOrder]:
    """The order of lines in each of a session's timed trials."""
    trials = presentations(log, cues)
    alone = [(frozenset([cue]),) for cue in cues]
    orders: list[CueOrder] = [alone[cue] for cue in trials.present.nonzero()[1].tolist()]
    if len(orders) == len(trials):
        return orders
    # Other equipment may take a few ticks of its clock to start cues that are meant as one.
    together = JITTER if log.planned else LAG
    return [
        order_of(compress(zip(onsets, cues, strict=True), present), together)
        for onsets, present in zip(trials.cue_onset.tolist(), trials.present.tolist(), strict=True)
    ]


def order_of_roles(order: CueOrder, roles: Mapping[str, str]) -> CueOrder:
    """An order of lines, with each one's role in its place. `roles` gives the line for each."""
    role_of = {line.casefold(): role for role, line in roles.items()}
    return tuple(frozenset(role_of.get(line.casefold(), line) for line in step) for step in order)


def _by_roles(orders: Sequence[Sequence[CueOrder]], logs: Sequence[SessionEvents]) -> set[CueOrder]:
    """The distinct orders by role, from each session's orders of lines."""
    sessions = zip(logs, orders, strict=True)
    return {order_of_roles(order, log.roles) for log, own in sessions for order in set(own)}


def _spelled(order: CueOrder, listed: Sequence[str], with_order: bool) -> str:
    steps = order if with_order else (cues_of(order),)
    return THEN.join("+".join(sorted(step, key=listed.index)) for step in steps)
