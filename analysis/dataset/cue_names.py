"""Reading the name of a cue or compound, such as ``tone``, ``tone+light`` or ``light->tone``."""

import re
from collections.abc import Iterable

from forewarn.core.plan import THEN

CueOrder = tuple[frozenset[str], ...]
"""A trial's cues in the order in which they first start. Those that start together share a set."""


def name_order(name: str) -> CueOrder:
    """What a name such as ``Light -> tone+noise`` means, alike for any case and spacing."""
    steps = name.casefold().split(THEN)
    return tuple(frozenset(part.strip() for part in step.split("+")) for step in steps)


def cues_of(order: CueOrder) -> frozenset[str]:
    """All its cues."""
    return frozenset().union(*order)


def name_parts(name: str) -> frozenset[str]:
    """The cues in a name, in lower case, whatever their order."""
    return cues_of(name_order(name))


def spellings_of(cue: str, names: Iterable[str]) -> list[str]:
    """Those of the `names` that mean this cue or compound.

    If a lab's table has both ``A+B`` and ``B+A``, each means only itself.
    """
    alike = [name for name in names if name_order(name) == name_order(cue)]
    return [cue] if cue in alike else alike


def is_compound(name: str) -> bool:
    """Whether a name joins several cues. ``CS+`` does not."""
    return bool(re.search(rf".(\+|{THEN}).", name))
