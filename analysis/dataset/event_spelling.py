"""Matching the names that a user gives to events with their spelling in the logs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from forewarn.core.errors import InputError
from forewarn.core.events import FREEZING, MARKS, UNRECORDED, UNSCORED, SessionEvents
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.analysis import Analysis


def names_in(logs: Iterable[SessionEvents]) -> list[str]:
    """The names of the events that occur in any of the logs, sorted."""
    found = {name for log in logs for name, events in log.events.items() if len(events)}
    return sorted(found - set(MARKS))


def refuse_misspelt_events(logs: Sequence[SessionEvents], settings: Analysis) -> None:
    """Refuse a name that no event has, if it is close to one that the `settings` leave unused.

    Any other missing event may simply not have happened yet, and the report flags it.
    """
    found = names_in(logs)
    named = {"cs": settings.cs, "us": [settings.us], "response": [settings.response]}
    used = {name for names in named.values() for name in names}
    unused = {name.casefold(): name for name in found if name not in used}
    for key, names in named.items():
        for name in names:
            close = get_close_matches(name.casefold(), unused, n=1, cutoff=0.75)
            if close and key in settings.model_fields_set and name not in found:
                remedy = f"Did you mean {unused[close[0]]}? If not, take {name} out."
                raise InputError(
                    f"{STUDY_FILE}, analysis.{key}", f"no event is named {name}", remedy
                )


def respelled(logs: Sequence[SessionEvents], names: Iterable[str]) -> list[SessionEvents]:
    """The logs, with any event name that differs only in letter case spelled as in `names`."""
    wanted = {name.casefold(): name for name in (FREEZING, *names, UNRECORDED, UNSCORED)}

    def spelling(name: str, log: SessionEvents) -> str:
        given = wanted.get(name.casefold(), name)
        return name if given in log.events else given

    return [
        replace(log, events={spelling(name, log): each for name, each in log.events.items()})
        if any(spelling(name, log) != name for name in log.events)
        else log
        for log in logs
    ]
