"""Virtual rats' counts, or their freezing, straight from their planned lists, without the rig."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from forewarn.analysis.dataset.planned_sessions import planned_log
from forewarn.analysis.predictions.learner_input import learner_input_of
from forewarn.analysis.predictions.link import fear
from forewarn.analysis.virtual_rats.population import Population
from forewarn.core.arrays import Floats, Indices
from forewarn.core.events import SessionEvents
from forewarn.core.plan import RatPlan


def planned_logs(plan: RatPlan) -> list[SessionEvents]:
    """The sessions as a faultless box would log them, with no presses."""
    return [planned_log(plan.allocation, session) for session in plan.sessions]


@dataclass(frozen=True)
class CountSource:
    """What the rats have learned by each trial, from which any number of studies can be drawn."""

    population: Population
    rat: Indices
    """The rat's number. This and the other arrays have a row for each trial."""
    strength: Floats
    """What the CS adds to the prediction or, for rats that freeze, their `fear`."""
    newness: Floats
    pre_seconds: Floats
    cs_seconds: Floats

    def draw(self, rng: Generator, studies: int = 1) -> tuple[Indices, Indices]:
        """Pre-CS and CS counts (studies × trials), with new rats in each study."""
        population = self.population
        baseline, gain = (
            each[:, self.rat] for each in population.draw_rats(rng, (studies, self.rat.max() + 1))
        )
        ratio = population.rate_ratio(self.strength, self.newness, gain)
        pre, cs = (
            rng.poisson(baseline * exposure * population.draw_rate_noise(rng, baseline.shape))
            for exposure in (self.pre_seconds, self.cs_seconds * ratio)
        )
        return pre, cs

    def draw_freezing(self, rng: Generator, studies: int = 1) -> Floats:
        """The share of each CS spent freezing (studies × trials), with new rats in each study."""
        _, gain = self.population.draw_rats(rng, (studies, self.rat.max() + 1))
        return self.population.draw_freezing(rng, self.strength, self.newness, gain[:, self.rat])

    def expected(self) -> tuple[Floats, Floats]:
        """The mean counts of the median rat."""
        rate = self.population.settings.presses_per_minute / 60
        ratio = self.population.rate_ratio(self.strength, self.newness, 1.0)
        return rate * self.pre_seconds, rate * self.cs_seconds * ratio


def count_source(
    population: Population,
    rats: Sequence[Sequence[SessionEvents]],
    trials: pd.DataFrame,
    target: Sequence[str] = (),
) -> CountSource:
    """The source of counts for some trials of `rats`, which are each rat's sessions in order.

    `trials` are those rows of `trial_counts` of all the logs, with the index that they have there.
    `target` is the one with which they were counted.
    """
    met = learner_input_of(rats, population.windowing, target)
    met = met.only(np.isin(np.arange(len(met.rat)), trials.index))
    readout = fear if population.freezes else np.subtract
    strength = met.strength(population.model, readout)(population.settings.parameters)[:, 0]
    seconds = (trials[name].to_numpy(float) for name in ("pre_seconds", "cs_seconds"))
    return CountSource(population, met.rat, strength, met.newness, *seconds)
