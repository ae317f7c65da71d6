"""The names of started rats, and of their groups and phases, must stay in the study file.

A rat's history hangs on them: under another name it would get all its shocks again.
"""

from forewarn.core.errors import InputError, choices
from forewarn.core.files.yaml_file import locate
from forewarn.core.plan import NAMED, Named
from forewarn.core.record.amendments import Rename
from forewarn.core.record.enrolment import read_enrolment
from forewarn.core.record.study_history import StudyHistory
from forewarn.core.study.design import Rat
from forewarn.core.study.load import study_file
from forewarn.core.study.model import Study
from forewarn.lab.lab import Lab


def listed_names(study: Study, what: Named) -> list[str]:
    """The study file's rats, groups or phases."""
    if what == "rat":
        return [rat.id for rat in study.roster]
    if what == "group":
        return list(study.groups)
    return [phase.name for phase in study.phases]


def stored_names(history: StudyHistory, what: Named, excluded: bool = True) -> list[str]:
    """Those in the stored plans and the records: of every rat, or of all but the `excluded`."""
    left_out = frozenset() if excluded else history.excluded_rats
    plans = [plan for rat, plan in history.plans.items() if rat not in left_out]
    attempts = [a for a in history.attempts if a.facts.box and a.rat not in left_out]
    if what == "rat":
        names = [*(plan.allocation.rat for plan in plans), *(a.rat for a in attempts)]
    elif what == "group":
        names = [plan.allocation.group for plan in plans]
    else:
        names = [session.phase for plan in plans for session in plan.sessions]
        names += [attempt.facts.phase for attempt in attempts if attempt.facts.phase]
    return list(dict.fromkeys(names))


def refuse_changed_names(lab: Lab, history: StudyHistory, replanning: bool = False) -> None:
    """Raise an `InputError` if the study file has lost, reused or regrouped a stored name.

    When `replanning`, it may leave out a phase that no rat has begun.
    """
    for what in NAMED:
        missing = _missing(lab, history, what)
        if what == "phase" and replanning:
            missing = [phase for phase in missing if _was_begun(history, phase)]
        if missing:
            raise _missing_error(lab, history, what, missing)
        _refuse_reuse(lab, history, what)
    for rat in lab.study.roster:
        plan = history.plans.get(rat.id)
        regrouped = plan and rat.group not in (None, plan.allocation.group)
        if plan and regrouped and rat.id not in history.excluded_rats:
            started = "another group" if lab.study.blind else f"the group {plan.allocation.group}"
            raise InputError(
                _place(lab, "rat"),
                f"{rat.id} started in {started}, and a started rat cannot change its group",
                "Put its group back, or exclude the rat: "
                + lab.command("amend", f"exclude {rat.id}"),
            )


def _missing(lab: Lab, history: StudyHistory, what: Named) -> list[str]:
    listed = set(listed_names(lab.study, what))
    return [name for name in stored_names(history, what, excluded=False) if name not in listed]


def _was_begun(history: StudyHistory, phase: str) -> bool:
    return any(attempt.facts.phase == phase for attempt in history.attempts)


def _place(lab: Lab, what: Named) -> str:
    return locate(study_file(lab.folder), [f"{what}s"])


def _missing_error(lab: Lab, history: StudyHistory, what: Named, missing: list[str]) -> InputError:
    stored = set(stored_names(history, what))
    new = [name for name in listed_names(lab.study, what) if name not in stored]
    pairs = " ".join(f"{_quoted(old)} {_quoted(_likely(old, new))}" for old in missing)
    remedy = (
        "Nothing runs until the name is put back, or the change is recorded: "
        f"`{lab.command('amend', f'rename {pairs}')}`."
    )
    if what == "rat":
        remedy += " For a rat that has left the study, use exclude in place of rename."
    elif what == "phase" and not any(_was_begun(history, phase) for phase in missing):
        remedy += " To drop a phase that has not begun, use replan in place of rename."
    remedy = lab.or_rehearse_again(remedy)
    if len(missing) == 1:
        problem = f"the {what} {missing[0]} is in the study's records, but is no longer listed"
    else:
        names = ", ".join(missing)
        problem = f"the {what}s {names} are in the study's records, but are no longer listed"
    return InputError(_place(lab, what), problem, remedy)


def plain_name(name: str) -> str:
    """A name without what a spreadsheet or the shift key changes: leading zeros and letter case."""
    return name.casefold().lstrip("0")


def _likely(old: str, new: list[str]) -> str:
    same = [name for name in new if plain_name(name) == plain_name(old)]
    return same[0] if len(same) == 1 else "NEW"


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name else name


def _refuse_reuse(lab: Lab, history: StudyHistory, what: Named) -> None:
    """Refuse a name that another has given up, or that is only another spelling of a known one."""
    listed = listed_names(lab.study, what)
    owners = _owners(lab, history, what)
    unlisted = {plain_name(name): owner for name, owner in owners.items() if name not in listed}
    for name in listed:
        owner = owners.get(name) or unlisted.get(plain_name(name), name)
        if owner != name:
            raise InputError(
                _place(lab, what),
                f"{name} is, or once was, the name of the {what} {owner}",
                f"Give each {what} a name that no other has had. If it is the same {what}, use: "
                + lab.command("amend", f"rename {_quoted(owner)} {_quoted(name)}"),
            )


def _owners(lab: Lab, history: StudyHistory, what: Named) -> dict[str, str]:
    """Every name that the study's files have used, and today's name of its owner."""
    names = stored_names(history, what)
    if what == "rat":
        enrolment = read_enrolment(lab.records)
        names += [*(enrolment.doses if enrolment else ()), *sorted(history.excluded_rats)]
    used = [*history.names.former(what), *names]
    return {name: history.names.today(what, name) for name in used}


def renaming(lab: Lab, history: StudyHistory, old: str, new: str) -> list[Rename]:
    """The amendments that say that `old` is now called `new`.

    That is one, unless for instance a rat and a group had the same name and both were changed.
    """
    known = {what: dict.fromkeys(_owners(lab, history, what).values()) for what in NAMED}
    kinds = [what for what in NAMED if old in known[what]]
    if not kinds:
        everything = [name for names in known.values() for name in names]
        problem = "no rat, group or phase in the study's records has this name"
        raise InputError(old, problem, choices(old, everything))
    edited = [what for what in kinds if old not in listed_names(lab.study, what)]
    if not edited and len(kinds) > 1:
        problem = f"both a {kinds[0]} and a {kinds[1]} have this name"
        raise InputError(old, problem, "Change the one that you mean in study.yaml first.")
    for what in edited or kinds:
        _check_new_name(lab, history, what, old, new)
    return [Rename(what, old, new) for what in edited or kinds]


def _check_new_name(lab: Lab, history: StudyHistory, what: Named, old: str, new: str) -> None:
    listed = listed_names(lab.study, what)
    # Names become file names, in which Windows and macOS ignore letter case.
    owners = {name.casefold(): owner for name, owner in _owners(lab, history, what).items()}
    owner = owners.get(new.casefold(), old)
    if new == old:
        raise InputError(new, "that is its name already", "Write: rename OLD NEW")
    if owner != old or (old in listed and new in listed):
        remedy = f"Put {old} back in study.yaml, or choose a name that no {what} has had."
        raise InputError(new, f"another {what} has, or once had, this name", remedy)
    if old not in listed and new not in listed:
        raise InputError(new, f"study.yaml lists no {what} of this name", choices(new, listed))
    try:
        Rat(id=new)
    except ValueError:
        remedy = "Use 1 to 60 characters on one line."
        raise InputError(repr(new[:80]), "this cannot be a name", remedy) from None
