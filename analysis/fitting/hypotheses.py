"""The models that a study's ``fits`` section names, each with its fixed and bounded parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from forewarn.analysis.fitting.parameter_space import (
    BASELINE,
    BASELINE_RANGE,
    COMMON_RANGES,
    SLOPE,
    ParameterRange,
)
from forewarn.analysis.models.catalogue import BUILT_IN, load_model, model_name
from forewarn.analysis.models.model import Model
from forewarn.core.errors import InputError, choices
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.fits import Fits
from forewarn.core.study.model import Study

T = TypeVar("T")

FLOOR, CEILING = "no_learning", "group_means"

_SETS = {
    "all": list(BUILT_IN),
    "trial_level": [name for name, m in BUILT_IN.items() if m.trial_level],
}


Method = Literal["full", "stepped", "grid", "link"]
METHODS = {
    "full": "global search, then polish",
    "stepped": "global search, then an evolutionary one",
    "grid": "coarse grid, with the link fitted at each point",
    "link": "link only",
}

_SLOPE_RANGE = 100
"""``link.slope`` may be this many times smaller or larger than the model's default."""


@dataclass(frozen=True)
class Hypothesis:
    """A model, with the values that are held and the bounds of those that are fitted."""

    model: Model
    fixed: Mapping[str, float] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def held(self) -> dict[str, float]:
        """The model's own parameters that the user holds."""
        return {key: value for key, value in self.fixed.items() if not _of_link(key)}

    @property
    def fitted(self) -> list[str]:
        """The model's own free parameters. A costly model has only those that the user bounds."""
        usual = () if self.model.costly else self.model.fitted
        asked = (key for key in self.bounds if not _of_link(key))
        return [key for key in dict.fromkeys([*usual, *asked]) if key not in self.fixed]

    @property
    def method(self) -> Method:
        """How the optimum is sought: a key of `METHODS`."""
        if not self.fitted:
            return "link"
        if self.model.costly or (self.model.jumps and not self.model.quick):
            return "grid"
        return "stepped" if self.model.jumps else "full"

    @property
    def link_bounds(self) -> dict[str, tuple[float, float]]:
        """The user's bounds on the response rule's parameters. One that is held has equal ends."""
        every = {**self.bounds, **{key: (value, value) for key, value in self.fixed.items()}}
        return {key: bounds for key, bounds in every.items() if _of_link(key)}

    @property
    def ranges(self) -> list[ParameterRange]:
        """Where to look for the model's fitted parameters, and for ``link.slope``."""
        ranges = []
        for key in self.fitted:
            low, high = self.bounds.get(key, self.model.parameter(key).search_range)
            on_log_scale = ParameterRange(key, low, high, self.model.default(key), "log")
            ranges.append(on_log_scale.within(low, high))
        usual = self.model.slope
        slope = ParameterRange(SLOPE, usual / _SLOPE_RANGE, usual * _SLOPE_RANGE, usual, "log")
        return [*ranges, slope.within(*self.link_bounds.get(SLOPE, (slope.low, slope.high)))]

    def check(self, stimuli: Sequence[str], *, freezing: bool) -> None:
        """Refuse unknown names, and values that the model or the response rule cannot take.

        `freezing` says whether that is the measure.
        """
        if both := self.fixed.keys() & self.bounds.keys():
            raise InputError(min(both), "it is both fixed and bounded", "Keep one of the two.")
        self.model.check(stimuli, self.held)
        for key in self.fitted:
            if self.model.parameter(key).whole:
                raise InputError(key, "a count or a switch cannot be fitted", "Fix it instead.")
            for end in self.bounds.get(key, ()):
                self.model.check(stimuli, {key: end})
        if BASELINE in self.link_bounds and not freezing:
            problem = "it is the level of freezing, and would change nothing in a fit to ratios"
            raise InputError(BASELINE, problem, "Remove it, or set analysis.measure to freezing.")
        ranges = (BASELINE_RANGE, *COMMON_RANGES)
        limits = {SLOPE: (0.0, 1e6)} | {each.name: (each.low, each.high) for each in ranges}
        for key, (low, high) in self.link_bounds.items():
            if key not in limits:
                problem = "the response rule has no such parameter"
                raise InputError(key, problem, choices(key, limits))
            least, most = limits[key]
            if low < min(least, 0) or high > most:
                remedy = f"Give values from {min(least, 0):g} to {most:g}."
                raise InputError(key, "it is out of bounds", remedy)


def _of_link(key: str) -> bool:
    return key.startswith("link.")


def sources(fits: Fits) -> dict[str, str]:
    """Each model's name, and the name or path that loads it. No user's file is run."""
    found: dict[str, str] = {}
    listed = [each for given in fits.models for each in _SETS.get(model_name(given), [given])]
    for source in listed:
        name = model_name(source)
        source = source if source.lower().endswith(".py") else name
        if name in (FLOOR, CEILING) or found.setdefault(name, source) != source:
            where = f"{STUDY_FILE}: fits.models"
            raise InputError(where, f"the name {name} is taken", "Rename the model's file.")
    return found


def settings_for(name: str, by_model: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
    """A model's own entries in ``fixed`` or ``bounds``, after those given for ``all``."""
    named = {model_name(given): entries for given, entries in by_model.items()}
    return {**named.get("all", {}), **named.get(name, {})}


def hypotheses_of(
    study: Study, folder: Path | None = None, stimuli: Sequence[str] | None = None
) -> dict[str, Hypothesis]:
    """Load and check each model of the ``fits`` section, by name.

    A user's file is looked for in `folder`. `stimuli` are the study's cues and contexts. Without
    them, a setting such as ``alpha.tone`` may name any cue.
    """
    fits, freezing = study.fits, study.analysis.measure == "freezing"
    named = sources(fits)
    for section, by_model in (("fixed", fits.fixed), ("bounds", fits.bounds)):
        where, names = f"{STUDY_FILE}: fits.{section}", list(map(model_name, by_model))
        for given, name in zip(by_model, names, strict=True):
            if name not in (*named, "all"):
                raise InputError(where, f"{given} is not among fits.models", choices(given, named))
            if names.count(name) > 1:
                raise InputError(where, f"{name} is named twice", "Put its values together.")
    found = {}
    for name, source in named.items():
        fixed, bounds = settings_for(name, fits.fixed), settings_for(name, fits.bounds)
        mentioned = [cue for key in (*fixed, *bounds) if (cue := key.partition(".")[2])]
        try:
            found[name] = Hypothesis(load_model(source, folder), fixed, bounds)
            found[name].check(mentioned if stimuli is None else stimuli, freezing=freezing)
        except InputError as error:
            place = "models" if name not in found else name
            where = f"{STUDY_FILE}: fits: {place}: {error.where}"
            raise InputError(where, error.problem, error.remedy) from None
    return found
