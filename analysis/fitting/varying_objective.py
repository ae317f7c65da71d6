"""The likelihood of rats that learn at different speeds, with each rat's speed integrated out.

A rat's speed is the spread times z, which is standard normal (see `variation`). The learner runs at
evenly spaced values of z, and a rat's likelihood is their sum, weighted by the normal curve.
For a smooth bell, the error of that sum falls faster than any power of the spacing.
"""

from typing import NamedTuple

import numpy as np

from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.objective import Objective
from forewarn.analysis.fitting.observation.gains import Likelihood
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.analysis.fitting.parameter_space import LEARNING_SD, Bounds, ParameterRange
from forewarn.analysis.fitting.variation import VaryingLearner
from forewarn.core.arrays import Floats, Indices

SPREAD_RANGE = ParameterRange(LEARNING_SD, 0.01, 2, 0.4, "square")
FINEST = 0.06
"""The least spacing of z."""

_REACH = 4.2
"""The largest z."""


class RatEstimates(NamedTuple):
    """From each rat's posterior. A speed is the log of a factor on the model's learning rates."""

    gain: Floats
    speed: Floats
    speed_low: Floats
    """With `speed_high`, the central 95%."""
    speed_high: Floats


class VaryingObjective(Objective):
    """An `Objective` that also has the learner's ratios, and any spread of speeds."""

    learner: VaryingLearner

    def __init__(
        self, observations: Observations, learner: VaryingLearner, bounds: Bounds, spacing: float
    ) -> None:
        self.has_spread = learner.variation.spread and learner.shared.has_speed
        super().__init__(observations, learner, bounds, [SPREAD_RANGE] if self.has_spread else [])
        self.spacing, self._bounds = spacing, bounds
        steps = int(_REACH / spacing) if self.has_spread else 0
        self._z = spacing * np.arange(-steps, steps + 1.0)
        density = np.exp(-(self._z**2) / 2)
        self.prior = density / density.sum()

    def with_spacing(self, spacing: float) -> "VaryingObjective":
        """The same objective, with its values of z this far apart."""
        return VaryingObjective(self.observations, self.learner, self._bounds, spacing)

    def at_each_speed(self, point: Floats) -> Likelihood:
        """Each rat's likelihood at one point, times the prior, with a row for each speed."""
        return self._likelihood(self.space.values(point[None]), self.learned_by_speed(point))

    def rat_log_likelihoods(self, point: Floats) -> Floats:
        """The `by_rat` of `evaluate` at one point, for less work."""
        return np.asarray(self._posterior(self.at_each_speed(point))[0][0])

    def log_ratios_of_rats(self, point: Floats) -> tuple[Floats, Floats]:
        """Those of each rat's level, in gain and in learning rates."""
        of_gain, of_rates = self.learner.log_ratios(point[None, self.learner_columns])
        level = self.learner.variation.level
        return of_gain[0, level], of_rates[0, level]

    def rat_estimates(self, point: Floats) -> RatEstimates:
        """Each rat's gain and speed at one point, with the ratios of its level."""
        fine = self.with_spacing(min(self.spacing / 2, 0.2))
        likelihood = fine.at_each_speed(point)
        posterior = fine._posterior(likelihood)[1][0]
        speeds = fine._speeds(point[None])[0]
        below = posterior.cumsum(axis=0) - posterior / 2
        low, high = np.array([np.interp([0.025, 0.975], each, speeds) for each in below.T]).T
        of_gain, of_rates = self.log_ratios_of_rats(point)
        gain = (posterior * likelihood.gain).sum(axis=0) * np.exp(of_gain)
        return RatEstimates(gain, speeds @ posterior + of_rates, low + of_rates, high + of_rates)

    def _speeds(self, points: Floats) -> Floats:
        """Points × values of z."""
        if not self.has_spread:
            return np.zeros((len(points), 1))
        return np.outer(self.space.values(points)[:, self.space.column(LEARNING_SD)], self._z)

    def _learned(self, points: Floats) -> tuple[Learned, Floats, Indices]:
        rows = points[:, self.learner_columns].repeat(len(self._z), axis=0)
        learned = self.learner.at_speeds(rows, self._speeds(points).ravel())
        return learned, np.tile(self._z, len(points)), len(self._z) * np.arange(len(points) + 1)

    def _posterior(self, likelihood: Likelihood) -> tuple[Floats, Floats]:
        """Each rat's log-likelihood (points × rats), and its posterior (points × speeds × rats)."""
        joint = likelihood.log_likelihood.reshape(-1, len(self._z), self.rats)
        joint = np.where(np.isfinite(joint), joint, -np.inf)
        top = joint.max(axis=1, keepdims=True)
        share = np.exp(joint - np.where(np.isfinite(top), top, 0))
        total = np.maximum(share.sum(axis=1, keepdims=True), 1)
        return (top + np.log(total))[:, 0], share / total
