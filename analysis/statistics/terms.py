"""The terms of a contrast, such as ``PW``, ``danger`` or ``F:danger``, and what they pick out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from forewarn.analysis.dataset.cue_names import spellings_of
from forewarn.analysis.dataset.factors import Factors
from forewarn.core.errors import InputError, choices
from forewarn.core.plan import THEN

WITHIN = ("cue", "stimulus", "phase", "chamber", "period")
"""The factors that vary within a rat. Each is a column of trials, but for freezing's ``period``."""
_COMPOUNDED = ("cue", "stimulus")

Levels = Mapping[str, Sequence[str]]
"""For each factor, the names of its levels. One given as ``factor=level`` must be written so."""


@dataclass(frozen=True)
class Term:
    """The mean of some rats, on some of their test trials. Each field gives factors' levels."""

    rats: Mapping[str, str]
    """Their group, sex or other columns. With none, the term takes every rat."""
    trials: Mapping[str, str]
    """Of the `WITHIN` factors."""

    def shares_no_rat_with(self, other: "Term") -> bool:
        return any(other.rats.get(factor, level) != level for factor, level in self.rats.items())

    def rows(self, trials: pd.DataFrame, factors: Factors) -> pd.DataFrame:
        """Its rows of a table of trials. `factors` are the rats' other columns."""
        for factor, level in {**self.rats, **self.trials}.items():
            if factor in _COMPOUNDED:
                trials = trials[trials[factor].isin(spellings_of(level, trials[factor].unique()))]
            elif factor in factors:
                trials = trials[trials["rat"].map(factors[factor]) == level]
            elif factor != "period":
                trials = trials[trials[factor] == level]
        return trials


@dataclass(frozen=True)
class TermReader:
    """Finds terms in a contrast's text. A name may hold any character."""

    levels: Levels

    @cached_property
    def _factors_of(self) -> dict[str, list[tuple[str, str]]]:
        """For each way of writing a level, each factor and level that it could mean."""
        meanings: dict[str, list[tuple[str, str]]] = {}
        for factor, levels in self.levels.items():
            for given in dict.fromkeys(levels):
                level = given.removeprefix(f"{factor}=")
                for spelling in dict.fromkeys((given, f"{factor}={level}")):
                    meanings.setdefault(spelling, []).append((factor, level))
        return meanings

    @cached_property
    def _name(self) -> str:
        def any_of(names: Sequence[str]) -> str:
            return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"

        cue = any_of([name for factor in _COMPOUNDED for name in self.levels.get(factor, ())])
        other = any_of(list(self._factors_of))
        return rf"(?:(?:{cue})(?:(?:\+|\s*{THEN}\s*)(?:{cue}))+|{other})(?![\w.=])"

    @property
    def pattern(self) -> str:
        """A regular expression for one term: names joined by colons."""
        return rf"{self._name}(?:\s*:\s*{self._name})*(?!\s*:)"

    def unknown(self, text: str, where: str) -> InputError:
        """The error for `text`, which is not a term."""
        parts = text.split(":")
        name = next((part for part in parts if not re.fullmatch(self._name, part)), text)
        known = [level for levels in self.levels.values() for level in levels]
        problem = f"there is no group {name or text}, nor a cue, role, phase or level of that name"
        remedy = "A trial type is not a term: name its cue, or a compound like tone+light."
        return InputError(where, problem, f"{choices(name, dict.fromkeys(known))} {remedy}")

    def read(self, text: str, where: str) -> Term:
        """The term in `text`, which matches `pattern`."""
        found: dict[str, str] = {}
        for name in re.findall(self._name, text):
            factor, level = self._meaning(name, where)
            if factor in found:
                problem = f"{text} names a {factor} twice"
                raise InputError(where, problem, "Join only different kinds of name with a colon.")
            found[factor] = level
        return Term(
            rats={factor: level for factor, level in found.items() if factor not in WITHIN},
            trials={factor: level for factor, level in found.items() if factor in WITHIN},
        )

    def _meaning(self, name: str, where: str) -> tuple[str, str]:
        if name not in self._factors_of:  # a compound
            steps = [sorted(step.strip().split("+")) for step in name.split(THEN)]
            by_role = set().union(*steps) <= set(self.levels.get("cue", ()))
            return "cue" if by_role else "stimulus", THEN.join(map("+".join, steps))
        first, *others = meanings = self._factors_of[name]
        if others:
            kinds = " or the ".join(factor for factor, _ in meanings)
            spellings = " or ".join(f"{factor}={level}" for factor, level in meanings)
            raise InputError(where, f"{name} could be the {kinds}", f"Write {spellings}.")
        return first
