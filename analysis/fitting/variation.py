"""How rats may differ beyond their gains: in how fast they learn, and by group or sex.

A rat's speed is the log of one factor on all of its model's learning rates:

    speed = log(its level's learning ratio) + learning_sd · z,   with z standard normal

A level is a group, a sex or the like. The first level's ratios are 1. A rate that would pass the
model's limit stops there. The model's other parameters are the same in every rat.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.learners import ModelLearner
from forewarn.analysis.fitting.parameter_space import (
    GAIN_RATIO,
    LEARNING_RATIO,
    ParameterRange,
    ParameterSpace,
)
from forewarn.core.arrays import Flags, Floats, Indices

LEAST_RATS = 6
"""With fewer, no spread of learning rates is estimated."""

_LARGEST_RATIO = 30


@dataclass(frozen=True)
class Variation:
    """Which differences between rats a fit allows for."""

    spread: bool
    """Whether each rat has a speed of its own."""
    level: Indices
    """For each rat, the number of its level."""
    levels: tuple[str, ...] = ("",)

    def of_rats(self, kept: Flags) -> Self:
        """For the rats that are flagged. A level that is left with none keeps its parameters."""
        return replace(self, level=self.level[kept])


class VaryingLearner:
    """A `Learner` with a model's parameters, and then the ratios of each level but the first.

    `rat` is each trial's.
    """

    def __init__(self, shared: ModelLearner, variation: Variation, rat: Indices) -> None:
        self.shared, self.variation = shared, variation
        self._level = variation.level[rat]
        kinds = [GAIN_RATIO, LEARNING_RATIO] if shared.has_speed else [GAIN_RATIO]
        ratios = [
            ParameterRange(f"{kind}.{level}", 1 / _LARGEST_RATIO, _LARGEST_RATIO, 1, "log")
            for kind in kinds
            for level in variation.levels[1:]
        ]
        self.ranges = [*shared.ranges, *ratios]
        self.smooth: Flags = np.append(shared.smooth, np.ones(len(ratios), bool))
        self._ratio_space = ParameterSpace(ratios)

    def log_ratios(self, points: Floats) -> tuple[Floats, Floats]:
        """Those of the gain and of the learning rates: each is points × levels."""
        others = len(self.variation.levels) - 1
        fitted = np.log(self._ratio_space.values(points[:, len(self.shared.ranges) :]))
        of_gain, of_rates = np.zeros((2, len(points), 1 + others))
        of_gain[:, 1:] = fitted[:, :others]
        if self.shared.has_speed:
            of_rates[:, 1:] = fitted[:, others:]
        return of_gain, of_rates

    def learned(self, points: Floats) -> Learned:
        """For the median rat of each level."""
        return self.at_speeds(points, np.zeros(len(points)))

    def at_speeds(self, points: Floats, speeds: Floats, *, slopes: bool = True) -> Learned:
        """`learned`, for rats that are faster than their level's median by each point's speed.

        Without `slopes`, only the `effect` is worked out.
        """
        own, others = len(self.shared.ranges), len(self.variation.levels) - 1
        learned = self._of_level(points[:, :own], speeds, slopes)
        if not others:
            return learned

        of_gain, of_rates = self.log_ratios(points)
        effect, by_own, _, by_speed = learned
        by_ratio = np.zeros((len(points), len(self._ratio_space), len(self._level)))
        span = 2 * np.log(_LARGEST_RATIO)
        for level in range(1, 1 + others):
            trials, gain = self._level == level, np.exp(of_gain[:, level, None])
            theirs = self._of_level(points[:, :own], speeds + of_rates[:, level], slopes)
            effect[:, trials] = gain * theirs.effect[:, trials]
            by_own[:, :, trials] = gain[:, None] * theirs.slopes[:, :, trials]
            by_speed[:, trials] = gain * theirs.by_speed[:, trials]
            by_ratio[:, level - 1, trials] = span * np.nan_to_num(effect[:, trials], posinf=0)
            if self.shared.has_speed:
                by_ratio[:, others + level - 1, trials] = span * by_speed[:, trials]
        return learned._replace(slopes=np.concatenate([by_own, by_ratio], axis=1))

    def _of_level(self, points: Floats, speeds: Floats, slopes: bool) -> Learned:
        return self.shared.learned(points, speeds if self.shared.has_speed else None, slopes=slopes)
