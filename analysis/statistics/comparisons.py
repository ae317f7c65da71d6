"""A study's contrasts, and the rats' values that each one compares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.analysis.behaviour.compounds import type_names
from forewarn.analysis.behaviour.measures import FREEZING, Measure, measure_of
from forewarn.analysis.behaviour.selection import EVERY_CUE, chosen_test, compared_cues
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.cue_names import name_parts, spellings_of
from forewarn.analysis.dataset.factors import Factors, rat_factors, role_factors
from forewarn.analysis.statistics.planned import Contrast, planned_contrasts
from forewarn.analysis.statistics.terms import Levels, Term
from forewarn.core.arrays import Floats
from forewarn.core.errors import InputError
from forewarn.core.plan import THEN
from forewarn.core.study.model import Study


def study_contrasts(study: Study, data: Dataset | None = None) -> list[Contrast]:
    """The study's contrasts, or its default ones. Give the `data` of a study that is imported."""
    groups = data.groups if data else study.groups
    # One group that had only context tests has nothing to be set against.
    is_context_only = data and not study.phases and not data.cues and measure_of(study) is FREEZING
    if not groups or (is_context_only and len(groups) == 1 and study.analysis.contrasts is None):
        return []
    ceiling = measure_of(study).ceiling
    return planned_contrasts(study.analysis.contrasts, groups, _levels(study, data), ceiling)


def _levels(study: Study, data: Dataset | None) -> Levels:
    """All that a term can name besides a group."""
    factors = data.factors if data else rat_factors(study)
    roles = study.cue_roles
    counterbalanced = {line for over in roles.values() for line in over}
    lines = data.cues if data and not study.phases else study.analysis.cs
    recorded = [log.labels["phase"] for log in data.logs if "phase" in log.labels] if data else []
    levels = {
        "cue": [*roles, *(line for line in lines if line not in counterbalanced)],
        "stimulus": [line for line in lines if line in counterbalanced and line not in roles],
        "phase": [*(phase.name for phase in study.phases), *recorded],
        "chamber": list(study.chamber_roles),
        **{name: list(own.values()) for name, own in factors.items()},
    }
    for name, role in role_factors(study).items():
        levels[name] = [f"{name}={player}" for player in study.roles[role]]
    if measure_of(study) is FREEZING:
        levels["cue"].append(NO_CUE)
        levels["period"] = ["cs", "pre"]
    return levels


def check_tested(contrasts: Sequence[Contrast], study: Study, trials: pd.DataFrame) -> None:
    """Refuse a contrast of trials that ``analysis.test`` leaves out or pools."""
    test, known = chosen_test(study, trials), _known_cues(study, trials)
    if test.cue:
        _check_order(test.cue, known, "study.yaml, analysis.test.cue")
    for contrast in contrasts:
        where = f"analysis.contrasts, {contrast.name[:80]!r}"
        for cue in contrast.named("cue"):
            _check_order(cue, known, where)
        if untested := [name for name in contrast.named("phase") if name not in test.phases]:
            wanted = ", ".join([*test.phases, *untested])
            remedy = f"Write `phase: [{wanted}]` under analysis.test."
            raise InputError(where, f"{untested[0]} is not a tested phase", remedy)
        if contrast.named("cue") and str(test.cue).casefold() == EVERY_CUE:
            problem = f"it names a cue, and `cue: {EVERY_CUE}` pools them"
            raise InputError(where, problem, "Take `cue` out of analysis.test.")


def _known_cues(study: Study, trials: pd.DataFrame) -> list[str]:
    """The names of the trials, and of any in the study's types that are still to come."""
    return list(dict.fromkeys([*trials["cue"].unique(), *type_names(study).values()]))


def _check_order(cue: str, known: Sequence[str], where: str) -> None:
    """Refuse a compound that the results name otherwise, with its order or without it."""
    alike = sorted(name for name in known if name_parts(name) == name_parts(cue))
    if alike and not spellings_of(cue, alike):
        remedy = f"Write {' or '.join(alike)}."
        if not any(THEN in name for name in alike):
            remedy += " A name gives the order only if a study has several orders of those cues."
        raise InputError(where, f"no trial is called {cue}", remedy)


@dataclass(frozen=True)
class Comparison:
    """A contrast on one cue and phase. Either is None if the contrast's own terms choose it."""

    contrast: Contrast
    cue: str | None
    phase: str | None
    """Also None if only one phase is tested."""

    @classmethod
    def on(cls, contrast: Contrast, cue: str, phase: str | None) -> "Comparison":
        """The contrast on this cue and phase, but for either that its own terms choose."""
        own_cue = None if contrast.named("cue") or contrast.named("stimulus") else cue
        own_phase = None if contrast.named("phase") or contrast.named("chamber") else phase
        return cls(contrast, own_cue, own_phase)

    @property
    def labels(self) -> dict[str, str | None]:
        """Its ``cue`` and ``phase`` in a table of contrasts."""
        cues = self.contrast.named("cue") or self.contrast.named("stimulus")
        phases = self.contrast.named("phase")
        return {
            "cue": self.cue or ", ".join(cues),
            "phase": self.phase or ", ".join(phases) or None,
        }

    def trials(self, tested: pd.DataFrame) -> pd.DataFrame:
        """The rows of the test trials that are of its cue and phase."""
        scope = {"cue": self.cue, "phase": self.phase}
        return Term({}, {name: own for name, own in scope.items() if own}).rows(tested, {})

    def values(
        self, tested: pd.DataFrame, measure: Measure, factors: Factors
    ) -> Mapping[str, Floats]:
        """For each term, its rats' values. Terms that have the same rats list them alike."""
        trials = self.trials(tested)
        values: dict[str, Floats] = {}
        for sample in self.contrast.samples:
            own = {
                name: _by_rat(self.contrast.term(name), trials, measure, factors) for name in sample
            }
            aligned = pd.DataFrame(own)
            values |= {name: aligned[name].to_numpy(float) for name in sample}
        return values


def _by_rat(
    term: Term, trials: pd.DataFrame, measure: Measure, factors: Factors
) -> "pd.Series[float]":
    column = "pre_percent" if term.trials.get("period") == "pre" else measure.column
    return measure.pool(term.rows(trials, factors), ["rat"]).set_index("rat")[column]


def comparisons(
    contrasts: Sequence[Contrast], tested: pd.DataFrame, study: Study
) -> list[Comparison]:
    """The tests of a Holm family. A contrast that names no cue, or no phase, is made on each apart.

    `tested` is from `select_test`.
    """
    several = study.analysis.test.phases if len(study.analysis.test.phases) > 1 else ()
    phases = chosen_test(study).phases if several and study.phases else tested["phase"].unique()
    cues = compared_cues(tested, study)
    found: dict[tuple[str, str | None, str | None], Comparison] = {}
    for phase in phases if several else [None]:
        given = set(tested.loc[tested["phase"] == phase, "cue"] if phase else tested["cue"])
        for cue, contrast in ((cue, each) for cue in cues if cue in given for each in contrasts):
            comparison = Comparison.on(contrast, cue, phase)
            if _can_be_made(comparison, tested):
                found.setdefault((contrast.name, comparison.cue, comparison.phase), comparison)
    return list(found.values())


def _can_be_made(comparison: Comparison, tested: pd.DataFrame) -> bool:
    """False on a cue or phase that lacks a term's trials, such as a context test for ``tone``.

    A contrast that is made only once is always kept, so that its row says why it was not tested.
    """
    contrast, trials = comparison.contrast, comparison.trials(tested)
    if len(trials) == len(tested):
        return True
    if comparison.cue == NO_CUE and contrast.named("period"):
        return False
    return all(len(Term({}, term.trials).rows(trials, {})) for term in contrast.terms.values())
