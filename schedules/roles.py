"""Counterbalancing: which cue or chamber plays each role for each rat."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product
from math import perm, prod

from forewarn.core.errors import choices
from forewarn.core.plan import SHOCK, THEN, Allocation
from forewarn.core.study.model import Study
from forewarn.schedules.order import shuffled, stream
from forewarn.schedules.phases import PlanError

MOST_ASSIGNMENTS = 1_000

Assignment = tuple[tuple[str, str], ...]
"""Each role, and what plays it."""


def check_counterbalance(study: Study) -> None:
    """Refuse roles that no line or chamber can play, or whose names mean something else."""
    for number, each in enumerate(study.counterbalance):
        over = study.roles[each.roles[0]]
        of_chambers = each.roles[0] in study.chamber_roles
        if not of_chambers and (unknown := [name for name in over if name not in study.rig.cues]):
            known = [*study.rig.cues, *study.boxes]
            name = next((name for name in unknown if name not in study.boxes), unknown[0])
            raise PlanError(
                ("counterbalance", number, "over"),
                f"{name} is not a cue with a pin, and not all of these are chambers",
                f"List cues from `rig.pins`, or chambers from `boxes`. {choices(name, known)}",
            )
        # A role may be named after one of its own lines, so that a design need not be rewritten.
        names = (*study.rig.lines, *study.boxes, *study.groups, *(p.name for p in study.phases))
        taken = {name.lower() for name in (*names, SHOCK)} - {name.lower() for name in over}
        clashing = [r for r in each.roles if r.lower() in taken or "+" in r or THEN in r]
        if clashing:
            raise PlanError(
                ("counterbalance", number, "roles"),
                f"{clashing[0]} has + or {THEN} in it, or is the name of a line, chamber, group or "
                "phase",
                "Give the role a name of its own.",
            )
    if assignment_count(study) > MOST_ASSIGNMENTS:
        problem = f"its roles can be filled in over {MOST_ASSIGNMENTS:,} ways"
        raise PlanError(("counterbalance",), problem, "Counterbalance fewer of them.")
    for group, phase in study.group_phases:
        if phase.chamber in study.cue_roles and phase.chamber not in study.boxes:
            problem = f"{group}'s chamber in {phase.name}, {phase.chamber}, is the role of a cue"
            raise PlanError(("phases",), problem, "Name a chamber, or a role over chambers.")


def assignment_count(study: Study) -> int:
    """In how many ways the roles can be filled."""
    return prod(perm(len(each.over), len(each.roles)) for each in study.counterbalance)


def assign_roles(
    study: Study, rats: Sequence[Allocation], started: Mapping[str, Allocation]
) -> list[Allocation]:
    """The rats with their roles. Those that have `started` keep theirs.

    Sex by sex, each takes the assignment that its group has used least. Among those it takes the
    one whose parts its group has used least, then its sex in that group, then the whole study.
    """
    if not study.counterbalance:
        return list(rats)
    uses: Counter[tuple[object, ...]] = Counter()

    def tallies(rat: Allocation, assignment: Assignment) -> list[list[tuple[object, ...]]]:
        return [
            [(rat.group, assignment)],
            [(rat.group, part) for part in assignment],
            [(rat.group, rat.sex, part) for part in assignment],
            [(rat.group, rat.sex, assignment)],
            [(part,) for part in assignment],
        ]

    def take(rat: Allocation, assignment: Assignment) -> None:
        uses.update(key for keys in tallies(rat, assignment) for key in keys)

    for rat in started.values():
        take(rat, tuple(rat.roles.items()))
    every, roles = _assignments(study), {}
    for rat in sorted((r for r in rats if r.rat not in started), key=lambda r: r.sex or ""):
        crowding = {
            assignment: [sum(uses[key] for key in keys) for keys in tallies(rat, assignment)]
            for assignment in shuffled(every, stream(study.seed, "roles", rat.rat))
        }
        roles[rat.rat] = min(crowding, key=crowding.__getitem__)
        take(rat, roles[rat.rat])
    return [replace(rat, roles=dict(roles[rat.rat])) if rat.rat in roles else rat for rat in rats]


def _assignments(study: Study) -> list[Assignment]:
    ways = [
        [
            tuple(zip(each.roles, players, strict=True))
            for players in permutations(study.roles[each.roles[0]], len(each.roles))
        ]
        for each in study.counterbalance
    ]
    return [tuple(part for way in chosen for part in way) for chosen in product(*ways)]


def played_by(study: Study, rat: Allocation, name: str) -> str:
    """The line or chamber that plays a role for a rat. Any other name stands for itself."""
    for role, players in study.roles.items():
        if role.lower() == name.lower():
            if rat.roles.get(role) not in players:
                raise PlanError(
                    ("counterbalance",),
                    f"a rat has started without the role {role}, or with it played by another",
                    "A started rat keeps its roles, so put `counterbalance` back as it was.",
                )
            return rat.roles[role]
    return name
