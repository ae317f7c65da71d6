"""From what an operator asks of `forewarn amend` to amendments that make sense."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from forewarn.core.errors import InputError, choices
from forewarn.core.folder import REHEARSAL
from forewarn.core.record import amendments as amend
from forewarn.core.record.amendments import Change
from forewarn.core.record.ledger import damage
from forewarn.core.record.stored_plans import Sessions
from forewarn.core.record.study_history import Attempt, StudyHistory
from forewarn.core.units import parse_duration
from forewarn.lab.lab import Lab
from forewarn.lab.moving import empty_box, move_rat
from forewarn.lab.replanning import changed_plans, fresh_sessions
from forewarn.lab.stable_names import refuse_changed_names, renaming
from forewarn.rig.day.lineup import find_rat
from forewarn.rig.day.progress import Progress, date_of, end_of, start_of
from forewarn.rig.day.remainder import remainder_of
from forewarn.rig.day.watch import clock
from forewarn.schedules.plans import design_hash


@dataclass(frozen=True)
class Details:
    """Each is the option of its name; `start` and `end` are --from and --to."""

    day: int | None = None
    record: str | None = None
    start: str | None = None
    end: str | None = None
    phase: str | None = None
    squad: int | None = None
    box: int | None = None
    chamber: str | None = None


class AmendmentChecker:
    """Checks one request against the study's history. Each public method is a kind of request,
    which takes the names typed and gives the changes to record. None writes anything."""

    def __init__(self, lab: Lab, history: StudyHistory, details: Details) -> None:
        self.lab, self.history, self.details = lab, history, details
        self.new_plans: dict[str, Sessions] = {}
        """What a replan is to store for each rat."""

    @cached_property
    def everyone(self) -> dict[str, Progress]:
        planned = self.lab.everyone(self.history) if self.lab.study.phases else []
        return {rat.rat: rat for rat in planned}

    def wrong_rat(self, meant: str, actual: str) -> list[Change]:
        attempt, rat = self._attempt(meant), self._rat(actual)
        if attempt.rat == rat:
            raise InputError(actual, "that is the same rat", "Name the rat that was in the box.")
        for own in self.history.by_rat.get(rat, []):
            if _overlap(own, attempt):
                raise InputError(
                    own.record,
                    f"{rat} is recorded in box {own.facts.box} at that time",
                    "If the two changed places, use swap. With more rats, swap a pair at a time.",
                )
        return [amend.WrongRat({attempt.record: rat})]

    def swap(self, one: str, other: str) -> list[Change]:
        first, second = self._attempt(one), self._attempt(other)
        if first.rat == second.rat:
            raise InputError(other, "that is the same rat", "Name the two that changed places.")
        if date_of(first) != date_of(second):
            problem = f"{first.record} and {second.record} were not run on one date"
            raise InputError("swap", problem, "Choose the day with --day, or use wrong-rat.")
        return [amend.WrongRat({first.record: second.rat, second.record: first.rat})]

    def dead_lever(self, rat: str) -> list[Change]:
        attempt, details = self._attempt(rat), self.details
        if details.start is None:
            remedy = "Say how far into the session the lever failed: --from 40min, or --from 0s."
            raise InputError("--from", "it is needed", remedy)
        start = parse_duration(details.start, "--from")
        end = None if details.end is None else parse_duration(details.end, "--to")
        if start >= attempt.state.length:
            problem = f"{attempt.record} lasted only {clock(attempt.state.length)}"
            raise InputError("--from", problem, "Check the time, or choose the day with --day.")
        if end is not None and end <= start:
            raise InputError(
                "--to", "it is not after --from", "Time both from the session's start."
            )
        return [amend.DeadLever(attempt.record, start, end)]

    def exclude(self, name: str) -> list[Change]:
        if self.details.day is not None or self.details.record is not None:
            return [amend.ExcludeSession([attempt.record for attempt in self._attempts(name)])]
        if (rat := self._rat(name)) in self.history.excluded_rats:
            raise InputError(rat, "it is already excluded", "There is nothing to do.")
        return [amend.ExcludeRat(rat)]

    def remainder(self, name: str) -> list[Change]:
        rat = self._planned(name)
        change = amend.AfterInterruption(self._interrupted(rat).record, remainder=True)
        if rat.due and not remainder_of(rat.due, self.lab.records, rat.begun):
            remedy = f"Go on to its next: {self.lab.command('amend', f'go-on {rat.rat}')}"
            raise InputError(rat.rat, "nothing is left of that session", remedy)
        return [change]

    def go_on(self, name: str) -> list[Change]:
        return [amend.AfterInterruption(self._interrupted(self._planned(name)).record, False)]

    def repeat(self, name: str) -> list[Change]:
        rat = self._planned(name)
        phase = self._attempt(name).facts.phase or ""
        own = [session for session in rat.plan.sessions if session.phase == phase]
        # To allow it for some groups and not for others would tell a blind operator which is which.
        plans = (
            [other.plan for other in self.everyone.values()] if self.lab.study.blind else [rat.plan]
        )
        if not own or any(s.shocks for plan in plans for s in plan.sessions if s.phase == phase):
            which = "has shocks" if own else "is not in its plan"
            problem = f"its last session was of {phase}, which {which}"
            raise InputError(rat.rat, problem, "Only a phase with no shocks can be repeated.")
        return [amend.Repeat(rat.rat, phase)]

    def skip(self, name: str) -> list[Change]:
        rat, phase = self._planned(name), self.details.phase
        left = [session for session in rat.to_come if session.phase == phase or phase is None]
        if not left:
            phases = dict.fromkeys(session.phase for session in rat.to_come)
            raise InputError(
                rat.rat, "it has no such session to come", choices(phase or "", phases)
            )
        if rat.begun and left[0] is rat.due:
            remedy = f"To drop the rest of it: {self.lab.command('amend', f'go-on {rat.rat}')}"
            raise InputError(rat.rat, "that session was begun", remedy)
        skipped = left if phase else left[:1]
        return [amend.Skip(rat.rat, left[0].phase, [session.session for session in skipped])]

    def absent(self, name: str) -> list[Change]:
        rat = self._planned(name)
        today = self.lab.today(self.history, list(self.everyone.values()))
        if not rat.due or today.is_absent(rat.rat):
            problem = "it is already absent" if rat.due else "it has no session to come"
            raise InputError(rat.rat, problem, "There is nothing to do.")
        return [amend.Absent(rat.rat, today.time.isoformat(timespec="seconds"))]

    def move(self, name: str) -> list[Change]:
        rat, to = self._planned(name).plan.allocation, self.details
        everyone = list(self.everyone.values())
        return [move_rat(self.lab.study, everyone, rat, to.squad, to.box, to.chamber)]

    def move_box(self, dead: str) -> list[Change]:
        if not dead.isdecimal():
            raise InputError(dead, "this is not a box's id", "Give its number, as in move-box 3.")
        everyone = list(self.everyone.values())
        return [*empty_box(self.lab.study, everyone, int(dead), self.details.box)]

    def rename(self, *names: str) -> list[Change]:
        changes: list[Change] = []
        for old, new in zip(names[::2], names[1::2], strict=True):
            earlier = [amend.new_amendment(change, "", "") for change in changes]
            changes += renaming(self.lab, self.history.with_amendments(earlier), old, new)
        return changes

    def replan(self, *names: str) -> list[Change]:
        refuse_changed_names(self.lab, self.history, replanning=True)
        named = {self._rat(name) for name in names}
        changed = changed_plans(self.history, fresh_sessions(self.lab, self.history))
        self.new_plans = {rat: new for rat, new in changed.items() if rat in named or not named}
        if not self.new_plans:
            problem = "the sessions not yet begun agree with study.yaml"
            raise InputError("replan", problem, "Edit study.yaml first.")
        # Two copies of a study must not give one name to different plans.
        file = f"replan{len(self.history.amendments) + 1}-{secrets.token_hex(2)}.jsonl"
        return [amend.Replan(list(self.new_plans), file, design_hash(self.lab.study))]

    def lost(self, record: str) -> list[Change]:
        listed = self.history.ledger.files.get(record)
        if not (listed and listed.info and damage(self.lab.records, listed, thorough=True)):
            raise InputError(
                record,
                "no damaged or missing record has this name",
                "Name it as `forewarn status` does. To leave out a sound record, use exclude.",
            )
        return [amend.Lost(record)]

    def withdraw(self, number: str) -> list[Change]:
        standing = {
            str(amendment.number): amendment
            for amendment in self.history.amendments
            if not amendment.withdrawn and not isinstance(amendment.change, amend.Withdraw)
        }
        if number not in standing:
            remedy = f"List them with: {self.lab.command('amend')}"
            raise InputError(number, "no amendment that can be withdrawn has this number", remedy)
        change, names = standing[number].change, self.history.names
        if isinstance(change, amend.Rename):
            problem = "records may since have been made under the new name"
            remedy = (
                f"Rename it back: {self.lab.command('amend', f'rename {change.new} {change.old}')}"
            )
            raise InputError(number, problem, remedy)
        if isinstance(change, amend.ExcludeRat) and self.lab.study.phases:
            rat = names.today("rat", change.rat)
            if rat not in self.everyone and rat not in self.history.by_rat:
                problem = f"{rat} is no longer listed, so its shocks cannot be shown"
                raise InputError(number, problem, "Put it back in the list of rats first.")
        if isinstance(change, amend.FixCurrents):
            problem = "it gave the stored plans their currents, which every plan must have"
            raise InputError(number, problem, "To change a current, edit study.yaml and replan.")
        if isinstance(change, amend.Repeat | amend.Skip):
            for later in (a for a in standing.values() if a.number > int(number)):
                replanned = later.change.rats if isinstance(later.change, amend.Replan) else []
                if names.today("rat", change.rat) in (names.today("rat", r) for r in replanned):
                    problem = f"amendment {later.number}, a replan, was built on it"
                    raise InputError(number, problem, "Withdraw that one first.")
        return [amend.Withdraw(int(number))]

    def _rat(self, name: str) -> str:
        return find_rat(name, list({**self.everyone, **self.history.by_rat}))

    def _planned(self, name: str) -> Progress:
        return self.everyone[find_rat(name, list(self.everyone))]

    def _interrupted(self, rat: Progress) -> Attempt:
        if not rat.begun:
            remedy = f"See `{self.lab.command('status')}`."
            raise InputError(rat.rat, "it has no interrupted session", remedy)
        return rat.begun[-1]

    def _attempts(self, name: str) -> list[Attempt]:
        """Those that --day and --record choose; by default, the last."""
        rat, day, record = self._rat(name), self.details.day, self.details.record
        own = self.history.by_rat.get(rat, [])
        chosen = [
            attempt
            for attempt in own
            if day in (None, attempt.facts.day)
            and (record is None or _ends_with(attempt.record, record))
        ]
        if not own:
            remedy = "Check the rat's name."
            if not self.lab.virtual and (self.lab.folder / REHEARSAL).is_dir():
                remedy += " To amend the rehearsal, add --virtual."
            raise InputError(rat, "it has had no session yet", remedy)
        days = sorted({attempt.facts.day for attempt in own if attempt.facts.day})
        if not chosen and record is None and days:
            remedy = f"Choose from: {', '.join(map(str, days))}."
            raise InputError(rat, f"it has no record of day {day}", remedy)
        if not chosen and record is None:
            remedy = f"Use --record, with one of: {', '.join(a.record for a in own)}."
            raise InputError(rat, "its records have no day numbers", remedy)
        if not chosen:
            names = [attempt.record for attempt in own]
            raise InputError(rat, "it has no such record", choices(record or "", names))
        return chosen[-1:] if day is None and record is None else chosen

    def _attempt(self, name: str) -> Attempt:
        attempt, *others = self._attempts(name)
        if others:
            names = ", ".join(a.record for a in (attempt, *others))
            raise InputError(name, f"it has several records: {names}", "Choose with --record.")
        return attempt


def _ends_with(record: str, typed: str) -> bool:
    own, given = PurePath(record).parts, PurePath(typed).parts
    return bool(given) and own[-len(given) :] == given[-len(own) :]


def _overlap(one: Attempt, other: Attempt) -> bool:
    start, end, from_, until = start_of(one), end_of(one), start_of(other), end_of(other)
    return bool(start and end and from_ and until and start < until and from_ < end)
