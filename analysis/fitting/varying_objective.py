"""The likelihood of rats that learn at different speeds, with each rat's speed integrated out.

A rat's speed is the spread times z, which is standard normal (see `variation`). The learner runs at
evenly spaced values of z, and a rat's likelihood is their sum, weighted by the normal curve.
For a smooth bell, the error of that sum falls faster than any power of the spacing.
"""

from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.objective import Objective
from forewarn.analysis.fitting.observation.gains import Likelihood
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.analysis.fitting.parameter_space import LEARNING_SD, Bounds, ParameterRange
from forewarn.analysis.fitting.variation import VaryingLearner
from forewarn.core.arrays import Flags, Floats

SPREAD_RANGE = ParameterRange(LEARNING_SD, 0.01, 2, 0.4, "square")
FINEST = 0.03
"""The least spacing of z in a search."""

_REACH = 4.2
"""The largest z in a search."""
_PRECISE_REACHES = (6, 12, 24, 48)
_MOST_AT_EDGE = 1e-4
"""The density of a rat's posterior at the largest z."""
_PRECISE_NODES = 15
"""Of the gain, at each speed."""
_SETTLED = 5e-4
_MOST_GRIDS = 64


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

    def learned_by_speed(self, point: Floats) -> Floats:
        return self._effects(point, self._z)

    def at_each_speed(self, point: Floats) -> Likelihood:
        """Each rat's likelihood at one point, times the prior, with a row for each speed."""
        values = self.space.values(point[None])
        return self._likelihood(values, self.learned_by_speed(point), np.log(self.prior))

    def rough_log_likelihoods(self, point: Floats) -> Floats:
        """The `by_rat` of `evaluate` at one point, for less work."""
        return _summed(self.at_each_speed(point).log_likelihood)

    def rat_log_likelihoods(self, point: Floats, rats: Flags | None = None) -> Floats:
        """Each rat's at one point, to about 0.001, which is closer than a search needs.

        A corner, as where a rate reaches its limit, makes the sum's error fall only with the square
        of the spacing. So speeds are put between the earlier ones until the sums settle.
        """
        if not self.has_spread:
            return super().rat_log_likelihoods(point, rats)
        values, spacing = self.space.values(point[None]), self.spacing / 2

        def on_grid(reach: float, shift: float) -> Floats:
            z = spacing * (np.arange(-int(reach / spacing), int(reach / spacing) + 1) + shift)
            log_prior, effects = log(spacing / sqrt(2 * pi)) - z**2 / 2, self._effects(point, z)
            return self._likelihood(values, effects, log_prior, rats, _PRECISE_NODES).log_likelihood

        # A rat that was left out of the fit may lie far beyond the others.
        for reach in _PRECISE_REACHES:
            joint = on_grid(reach, 0)
            by_rat = _summed(joint)
            if not (joint[[0, -1]] > by_rat + log(_MOST_AT_EDGE * spacing)).any():
                break
        grids = [by_rat]
        while len(grids) < _MOST_GRIDS:
            grids += [_summed(on_grid(reach, (n + 0.5) / len(grids))) for n in range(len(grids))]
            by_rat, before = _summed(np.array(grids)) - log(len(grids)), by_rat
            if np.allclose(by_rat, before, rtol=0, atol=_SETTLED):
                break
        return by_rat

    def log_ratios_of_rats(self, point: Floats) -> tuple[Floats, Floats]:
        """Those of each rat's level, in gain and in learning rates."""
        of_gain, of_rates = self.learner.log_ratios(point[None, self.learner_columns])
        level = self.learner.variation.level
        return of_gain[0, level], of_rates[0, level]

    def rat_estimates(self, point: Floats) -> RatEstimates:
        """Each rat's gain and speed at one point, with the ratios of its level."""
        fine = self.with_spacing(min(self.spacing / 2, 0.2))
        likelihood = fine.at_each_speed(point)
        joint = likelihood.log_likelihood
        posterior = np.where(np.isfinite(joint), np.exp(joint - _summed(joint)), 0)
        speeds = fine._speeds(point[None], fine._z)[0]
        below = posterior.cumsum(axis=0) - posterior / 2
        low, high = np.array([np.interp([0.025, 0.975], each, speeds) for each in below.T]).T
        of_gain, of_rates = self.log_ratios_of_rats(point)
        gain = (posterior * likelihood.gain).sum(axis=0) * np.exp(of_gain)
        return RatEstimates(gain, speeds @ posterior + of_rates, low + of_rates, high + of_rates)

    def _speeds(self, points: Floats, z: Floats) -> Floats:
        """Points × values of z."""
        if not self.has_spread:
            return np.zeros((len(points), 1))
        return np.outer(self.space.values(points)[:, self.space.column(LEARNING_SD)], z)

    def _learned(self, points: Floats) -> Learned:
        rows = points[:, self.learner_columns].repeat(len(self._z), axis=0)
        return self.learner.at_speeds(rows, self._speeds(points, self._z).ravel())

    def _effects(self, point: Floats, z: Floats) -> Floats:
        """What is learned at one point: values of z × trials."""
        rows = point[None, self.learner_columns].repeat(len(z), axis=0)
        return self.learner.at_speeds(rows, self._speeds(point[None], z)[0], slopes=False).effect


def _summed(logs: Floats) -> Floats:
    """The log of the sum of each column's likelihoods. One that has failed adds nothing."""
    return np.asarray(np.logaddexp.reduce(np.where(np.isfinite(logs), logs, -np.inf)))
