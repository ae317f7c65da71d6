"""The words for one study's animals and stimuli, for any text that is written about it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from forewarn.analysis.behaviour.wording import cue_name, joined
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.cue_names import is_compound, name_parts

_COUNTABLE = ("shock", "footshock", "pellet", "reward", "puff", "airpuff")
"""Names of a US that read as nouns, and make their plural with an s."""


@dataclass(frozen=True)
class Vocabulary:
    animal: str
    """``rat`` or, since other labs' files do not give the species, ``animal``."""
    us: str
    """Such as ``shock`` or ``pellet``, or ``US`` if its name would not read as a noun."""
    roles: Mapping[str, Sequence[str]]
    """The lines that each counterbalanced role may be played by."""
    target: Sequence[str] = ()
    """The cues during which a compound is measured."""

    @property
    def animals(self) -> str:
        return f"{self.animal}s"

    @property
    def uss(self) -> str:
        return f"{self.us}s"

    def cue(self, name: str) -> str:
        """As `cue_name`. A role with a line's name is ``the “tone” cue (tone or light)``."""
        lines = self.roles.get(name, ())
        if len(lines) > 1 and (name in lines or cue_name(name) == f"the {name}"):
            return f"the “{name}” cue ({' or '.join(lines)})"
        return cue_name(name)

    def measured(self, name: str) -> str:
        """As `cue`, but such as ``the tone of the light->tone compound`` if it has a target."""
        own = [cue for cue in self.target if cue.casefold() in name_parts(name)]
        if own and is_compound(name):
            return f"{joined(map(self.cue, own))} of {self.cue(name)}"
        return self.cue(name)

    def adapted(self, text: str) -> str:
        """A sentence of Forewarn's own that speaks of rats, with this study's word for them."""
        return re.sub(r"\brat(?=s?\b)", self.animal, text).replace(" a animal", " an animal")


def vocabulary(data: Dataset) -> Vocabulary:
    """The words for this study."""
    us = data.study.analysis.us
    is_imported = any(session.imported for session in data.sessions)
    is_given = any(len(log[us]) for log in data.logs) or bool(data.study.phases)
    return Vocabulary(
        animal="animal" if is_imported else "rat",
        us=us.lower() if is_given and us.lower() in _COUNTABLE else "US",
        roles=data.study.cue_roles,
        target=data.study.analysis.counting.target,
    )
