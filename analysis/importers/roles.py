"""Which events are the cues, the US and the response, where nobody has said."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from forewarn.analysis.importers.profile import Roles
from forewarn.core.errors import InputError, choices
from forewarn.core.events import MARKS, SessionEvents
from forewarn.core.study.analysis import Direction

_RESPONSES = "lever press magazine mag poke nosepoke lick entry entries response port bar chain"
_AVERSIVE = "shock footshock airpuff puff"
_APPETITIVE = "pellet food reward dipper sucrose feeder water milk"
_CUES = (
    "tone light noise click clicker siren buzzer cue cs csplus csminus sound stimulus odor odour"
)
_NEITHER = "house ir pre iti out off end offset timer trig available delay inactive"


@lru_cache(maxsize=4000)
def _words(name: str) -> set[str]:
    words = re.findall(r"[A-Z]+(?![a-z])s?|[A-Z]?[a-z]+", name)
    plain = {word.lower() for word in (*words, *re.findall(r"[A-Za-z]+", name))}
    return plain | {word.removesuffix("s") for word in plain}


def _among(names: Iterable[str], words: str) -> list[str]:
    wanted = words.split()
    return [name for name in names if not _words(name).isdisjoint(wanted)]


def events_and_cues(logs: Iterable[SessionEvents]) -> list[str]:
    """The names of the logs' events and of their counted trials' cues, in the order found."""
    found = (name for log in logs for name in (*log.events, *(t.cue for t in log.counted)))
    return [name for name in dict.fromkeys(found) if name not in MARKS]


class RoleCandidates(NamedTuple):
    cs: list[str]
    us: list[str]
    response: list[str]


def candidates(names: Sequence[str]) -> RoleCandidates:
    """The names that look like cues, USs and responses."""
    neither = _among(names, _NEITHER)
    left = [name for name in names if name not in neither]
    responses = _among(left, _RESPONSES)
    left = [name for name in left if name not in responses]
    # A food light or a shock cue is a cue, whatever else its name says.
    lights = _among(left, "light tone cue cs")
    left = [name for name in left if name not in lights]
    shocks, foods = _among(left, _AVERSIVE), _among(left, f"{_APPETITIVE} us")
    likely = {*lights, *_among(left, _CUES)}
    cues = [name for name in names if name in likely]
    if shocks:
        responses = _among(responses, "lever press bar lick") or responses
    cues = [cue for cue in cues if cue not in (*shocks, *foods)]
    return RoleCandidates(cs=cues, us=shocks or foods, response=responses)


def is_spelt_like_a_us(name: str) -> bool:
    """Such as ``shok``."""
    known = f"{_AVERSIVE} {_APPETITIVE}".split()
    return bool(get_close_matches(name.casefold(), known, cutoff=0.8))


def complete(given: Roles, names: Sequence[str], counted: Sequence[str] = ()) -> Roles:
    """The `given` roles, with each missing one filled in if only one of `names` looks like it.

    `counted` are the cues of tables of counts, which have no events for a US or a response.
    """
    spelling = {name.casefold(): name for name in names}

    def spelled(role: str, name: str) -> str:
        if name.casefold() not in spelling:
            raise InputError(role, f"no event is named {name}", choices(name, names))
        return spelling[name.casefold()]

    cs = [spelled("cs", name) for name in given.cs]
    us = spelled("us", given.us) if given.us and not counted else given.us
    response = spelled("response", given.response) if given.response and not counted else None
    likely = candidates([name for name in names if name not in (*cs, us, response)])
    us = us or _the_only(likely.us)
    response = response or given.response or _the_only(likely.response)
    return Roles(
        cs=tuple(cs or counted or likely.cs),
        us=us,
        response=response,
        direction=given.direction or _direction(us),
    )


def _the_only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _direction(us: str | None) -> Direction | None:
    if us and _among([us], _AVERSIVE):
        return "aversive"
    return "appetitive" if us and _among([us], _APPETITIVE) else None


def check_settled(roles: Roles, names: Sequence[str]) -> None:
    """Refuse to choose between two names that could each be the US, or the response."""
    likely = candidates([name for name in names if name not in roles.cs])
    for role, found in (("response", likely.response), ("us", likely.us)):
        if roles.cs and not getattr(roles, role) and len(found) > 1:
            raise InputError(
                f"--{role}",
                f"any of {', '.join(found)} could be the {role.replace('us', 'US')}",
                f"Say which with --{role} NAME, or give their codes one name in the profile.",
            )
