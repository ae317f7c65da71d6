"""What a study's virtual rats have in common, and how they differ. With or without the rig."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.models.model import Model
from forewarn.analysis.predictions.link import excitation, freezing_level, log_rate_ratio
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.analysis.windows.defaults import has_trial_types, planned_window
from forewarn.core.arrays import Floats
from forewarn.core.errors import InputError
from forewarn.core.folder import STUDY_FILE
from forewarn.core.plan import SHOCK
from forewarn.core.study.analysis import WindowRules
from forewarn.core.study.model import Study
from forewarn.core.study.simulation import VirtualRats
from forewarn.core.units import MINUTE
from forewarn.schedules.order import stream


def generator(seed: int, *names: object) -> Generator:
    """Random numbers for one purpose, whatever else is drawn and in whichever process."""
    return np.random.default_rng(int(stream(seed, *names).random() * 2**53))


@dataclass(frozen=True)
class Population:
    """The model by which virtual rats learn, and the distributions that they are drawn from."""

    settings: VirtualRats
    model: Model
    windowing: Windowing
    freezes: bool
    """Whether the study measures freezing."""

    @property
    def slope(self) -> float:
        """The response rule's slope: the study file's, or else the model's default."""
        return self.model.slope if self.settings.slope is None else self.settings.slope

    def draw_rats(self, rng: Generator, shape: tuple[int, ...] = ()) -> tuple[Floats, Floats]:
        """Each rat's baseline, in presses a second, and its gain."""
        settings = self.settings
        baseline = settings.presses_per_minute / 60 * rng.lognormal(0, settings.rate_sd, shape)
        return baseline, rng.lognormal(0, settings.gain_sd, shape)

    def draw_rate_noise(self, rng: Generator, shape: tuple[int, ...] = ()) -> Floats:
        """Gamma noise with mean 1, which multiplies a period's rate and so overdisperses counts."""
        dispersion = self.settings.dispersion
        return rng.gamma(1 / dispersion, dispersion, shape) if dispersion else np.ones(shape)

    def rate_ratio(self, strength: Floats, newness: ArrayLike, gain: ArrayLike) -> Floats:
        """The rate during a CS over the rate without it."""
        novel = np.multiply(self.settings.novelty, newness)
        return np.exp(log_rate_ratio(self._learned(strength), gain, novel))

    def freezing_level(self, fear: Floats, newness: ArrayLike, gain: ArrayLike) -> Floats:
        """The share of a period spent freezing, before noise and the cut at 0 and 1."""
        novel = np.multiply(self.settings.novelty, newness)
        return freezing_level(self._learned(fear), gain, novel, self.settings.freezing_baseline)

    def draw_freezing(
        self, rng: Generator, fear: Floats, newness: ArrayLike, gain: ArrayLike
    ) -> Floats:
        """The share of each period that is spent freezing."""
        level = self.freezing_level(fear, newness, gain)
        return np.clip(rng.normal(level, self.settings.freezing_sd), 0, 1)

    def _learned(self, strength: Floats) -> Floats:
        if not np.isfinite(strength).all():
            raise InputError(
                f"{STUDY_FILE}: virtual_rats.parameters",
                f"the predictions of {self.model.name} grow without limit",
                "Lower its learning rates.",
            )
        return self.slope * excitation(strength)


def population_of(study: Study, folder: Path | None = None) -> Population:
    """The rats that `virtual_rats` describes. A user's model is looked for in `folder`.

    They know a cue or a chamber by its role, where it has one.
    """
    settings, freezes = study.virtual_rats, study.analysis.measure == "freezing"
    for key in ("freezing_baseline", "freezing_sd"):
        if not freezes and getattr(settings, key) != getattr(VirtualRats(), key):
            problem = "virtual rats freeze only in a study that measures freezing"
            remedy = "Remove it, or set analysis.measure to freezing."
            raise InputError(f"{STUDY_FILE}: virtual_rats.{key}", problem, remedy)
    counterbalanced = {line for lines in study.cue_roles.values() for line in lines}
    chambers = (phase.chamber for _, phase in study.group_phases)
    grid = settings.grid or ("anchored" if has_trial_types(study) else "fixed")
    windowing = Windowing(
        (*study.cue_roles, *(cue for cue in study.rig.cues if cue not in counterbalanced)),
        SHOCK,
        settings.window or planned_window(study) or 2 * MINUTE,
        WindowRules(grid=grid),
        tuple(dict.fromkeys([*chambers, *study.chamber_roles])),
        settings.magnitude,
    )
    try:
        model = load_model(settings.model, folder)
        model.check(windowing.stimuli, settings.parameters)
    except InputError as error:
        where = f"{STUDY_FILE}: virtual_rats: {error.where}"
        raise InputError(where, error.problem, error.remedy) from None
    return Population(settings, model, windowing, freezes)
