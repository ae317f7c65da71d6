"""The log-likelihood of many parameter sets at once, with its gradient and Fisher information.

A learner runs over each rat's whole delivered history, test trials included, since they extinguish.
The response rule, whose parameters are named ``link.*``, joins it to an observation model:

    logit = offset + sign · (the rat's gain · learned + novelty · newness)

An observation model may add terms like the last, such as a baseline. Rats are independent, and each
one's lognormal gain is integrated out (`observation.gains`).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.learners import Learner
from forewarn.analysis.fitting.observation.gains import Likelihood, integrate_gains
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.analysis.fitting.parameter_space import (
    COMMON_RANGES,
    DISPERSION,
    GAIN_SD,
    Bounds,
    ParameterRange,
    ParameterSpace,
    narrowed,
)
from forewarn.analysis.fitting.sums import Means, SumsLayout, fill_sums, means_over_speeds
from forewarn.analysis.predictions.link import log_rate_ratio
from forewarn.core.arrays import Flags, Floats, Indices

MOST_VALUES = 2_000_000
"""Points × trials × parameters at a time, which bounds the memory."""

_INFORMATION_OF_BOUNDS = 30
"""Keeps a parameter that the data say nothing about to a standard error of 0.18 of its range."""


class Evaluation(NamedTuple):
    """Each field has a row for each point. Slopes are taken in the unit cube."""

    log_likelihood: Floats
    gradient: Floats
    """Points × parameters."""
    information: Floats
    """Points × parameters × parameters."""
    by_rat: Floats
    """Each rat's log-likelihood, whatever its weight: points × rats."""
    gains: Floats
    """Points × rats."""
    score: Floats
    """The slope in each trial's logit: points × trials."""
    precision: Floats
    """The information on each trial's logit: points × trials."""


class Objective:
    """What a fit maximises, over the learner's parameters and the common ones within `bounds`."""

    def __init__(
        self,
        observations: Observations,
        learner: Learner,
        bounds: Bounds,
        spreads: Sequence[ParameterRange] = (),
    ) -> None:
        """`spreads` are any SDs between rats besides that of the gain."""
        self.observations, self.learner = observations, learner
        self.rats = observations.rats
        novelty, gain_sd, dispersion = COMMON_RANGES
        widest = [*observations.own_ranges, novelty, gain_sd, *spreads, dispersion]
        common = narrowed(widest, bounds)
        self.space = ParameterSpace([*learner.ranges, *common])
        learner_names = [each.name for each in learner.ranges]
        self.learner_columns = self.space.columns(learner_names)
        covariates = observations.covariates
        self._covariates = np.array(list(covariates.values()))
        self._covariate_columns = self.space.columns(list(covariates))
        self._layout = SumsLayout(
            observations.starts,
            observations.sign,
            self._covariates,
            len(learner_names),
            1 + len(spreads),
        )
        self.movable = self.space.free.copy()
        """The parameters that are free and smooth."""
        self.movable[self.learner_columns] &= learner.smooth
        self.prior: Floats = np.ones(1)
        """The share of rats that learn at each speed. Here there is only one."""
        self._z = np.zeros(1)
        """Those speeds, in SDs from the median."""

    def evaluate(self, points: Floats, weights: Floats | None = None) -> Evaluation:
        """At points × parameters. `weights` (points × rats) says how often each rat counts."""
        if weights is None:
            weights = np.ones((len(points), self.rats))
        for_each_point = len(self.observations.rat) * len(self.prior) * min(len(self.space), 10)
        size = max(MOST_VALUES // for_each_point, 1)
        if len(points) <= size:
            return self._evaluate(points, weights)
        batches = [
            self._evaluate(points[first : first + size], weights[first : first + size])
            for first in range(0, len(points), size)
        ]
        return Evaluation(*(np.concatenate(field) for field in zip(*batches, strict=True)))

    def rat_log_likelihoods(self, point: Floats, rats: Flags | None = None) -> Floats:
        """Each rat's at one point, as it is reported: for the flagged `rats`, or for all."""
        by_rat = self.evaluate(point[None]).by_rat[0]
        return np.asarray(by_rat if rats is None else by_rat[rats])

    def covariance(self, point: Floats) -> Floats:
        """Of the estimates at an optimum (parameters × parameters), in the unit cube."""
        information = self.evaluate(point[None]).information[0]
        information = information * np.outer(self.movable, self.movable)
        information = information + _INFORMATION_OF_BOUNDS * np.eye(len(point))
        return np.asarray(np.linalg.inv(information), np.float64)

    def learned_by_speed(self, point: Floats) -> Floats:
        """What a rat of median gain has learned, at one point: speeds of `prior` × trials."""
        return self._learned(point[None]).effect

    def effects(self, point: Floats, gains: Floats, learned: Floats) -> Floats:
        """Each trial's logit less its offset, from … × rats' `gains` and … × trials' `learned`."""
        trials, unlearned = self.observations, self._unlearned(self.space.values(point))
        return log_rate_ratio(learned, gains[..., trials.rat], unlearned, trials.sign)

    def _unlearned(self, values: Floats) -> Floats:
        """The effect of novelty and any baseline: from … × parameters to … × trials."""
        return np.asarray(values[..., self._covariate_columns] @ self._covariates)

    def _learned(self, points: Floats) -> Learned:
        """With a row for each speed of each point."""
        return self.learner.learned(points[:, self.learner_columns])

    def _likelihood(
        self,
        values: Floats,
        effect: Floats,
        log_prior: Floats,
        rats: Flags | None = None,
        nodes: int | None = None,
    ) -> Likelihood:
        """Of the flagged `rats`, or of all. The other arguments are as for `integrate_gains`."""
        trials, column = self.observations, self.space.column
        base = trials.offset + trials.sign * self._unlearned(values)
        if rats is not None:
            kept = rats[trials.rat]
            trials, base, effect = trials.of_rats(rats), base[:, kept], effect[:, kept]
        gain_sd, dispersion = values[:, column(GAIN_SD)], values[:, column(DISPERSION)]
        effect = trials.sign * effect
        return integrate_gains(trials, base, effect, gain_sd, dispersion, log_prior, nodes)

    def _means(self, points: Floats, values: Floats) -> tuple[Means, Indices]:
        """With the learner's `first_column`."""
        # Resamples start from one point, and differ only in their weights.
        if len(points) > 1 and (points == points[0]).all():
            once, first_column = self._means(points[:1], values[:1])
            return Means(*(field.repeat(len(points), axis=0) for field in once)), first_column
        learned = self._learned(points)
        likelihood = self._likelihood(values, learned.effect, np.log(self.prior))
        means = means_over_speeds(learned, likelihood, self._z, self.observations.starts)
        return means, learned.first_column

    def _evaluate(self, points: Floats, weights: Floats) -> Evaluation:
        trials, values = self.observations, self.space.values(points)
        means, first_column = self._means(points, values)
        count, size = points.shape
        gradient, information = np.zeros((count, size)), np.zeros((count, size, size))
        shared = np.zeros((self._layout.spreads, size))
        fill_sums(means, first_column, self._layout, weights, values, gradient, information, shared)
        about_dispersion = trials.dispersion_information(means.precision, weights[:, trials.rat])
        information[:, -1, -1] = about_dispersion.sum(axis=1)

        # The chain rule. The learner's slopes are in the unit cube already.
        derivatives = self.space.derivatives(values)
        derivatives[:, self.learner_columns] = 1
        gradient *= derivatives
        information *= derivatives[:, :, None] * derivatives[:, None]
        return Evaluation(
            log_likelihood=_total(means.log_likelihood, weights),
            gradient=gradient,
            information=information,
            by_rat=means.log_likelihood,
            gains=means.gain,
            score=means.score,
            precision=means.precision,
        )


def _total(by_rat: Floats, weights: Floats) -> Floats:
    """Each point's log-likelihood. Where one rat's has failed, all of `by_rat` becomes −∞."""
    if np.isfinite(by_rat).all():
        return np.asarray(np.vecdot(by_rat, weights))
    failed = np.asarray(~np.isfinite(by_rat).all(axis=1))
    by_rat[failed] = -np.inf
    return np.where(failed, -np.inf, np.vecdot(np.where(failed[:, None], 0, by_rat), weights))
