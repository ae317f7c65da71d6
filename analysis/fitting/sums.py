"""From each trial's likelihood to a fit's gradient and Fisher information, in compiled loops."""

from math import exp, inf, isfinite, log
from typing import NamedTuple

import numpy as np

from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.observation.compiled import compilable, kernel
from forewarn.analysis.fitting.observation.gains import Likelihood
from forewarn.core.arrays import Floats, Indices


class Means(NamedTuple):
    """The means over each rat's posterior of speeds and gains. Every field has a row for a point.

    The first four fields have a column for each rat, and the others end with the trials.
    """

    log_likelihood: Floats
    """Summed over the speeds, and so not a mean."""
    gain: Floats
    by_gain_variance: Floats
    by_dispersion: Floats
    score: Floats
    """The log-likelihood's slope in the logit."""
    precision: Floats
    """The information on the logit."""
    scores: Floats
    """Its slopes in the learner's parameters, and last in the SD of speeds, but for their sign."""
    slopes: Floats
    """The effect's, in the learner's parameters, then in the rat's log gain and in its speed."""


class SumsLayout(NamedTuple):
    """What is the same at every point."""

    starts: Indices
    """Where each rat's trials start, and last of all where they end."""
    sign: float
    covariates: Floats
    """Covariates × trials."""
    first_covariate: int
    """The column of its parameter. Those of the learner come before, and the SDs' after."""
    spreads: int
    """How many SDs there are: that of the gain, and then any of the speed."""


def means_over_speeds(
    learned: Learned, likelihood: Likelihood, z: Floats, starts: Indices
) -> Means:
    """Each point has a row for each of `z`, which are its speeds in SDs."""
    rows, slopes, trials = learned.slopes.shape
    points = rows // len(z)
    scores, of_effect = (
        np.zeros((points, slopes + 1, trials)),
        np.zeros((points, slopes + 2, trials)),
    )
    by_rat, by_trial = np.zeros((4, points, len(starts) - 1)), np.zeros((2, points, trials))
    means = Means._make([*by_rat, *by_trial, scores, of_effect])
    _fill_means(learned, likelihood, z, starts, means)
    return means


@kernel
def _fill_means(
    learned: Learned,
    likelihood: Likelihood,
    z: Floats,
    starts: Indices,
    means: Means,
) -> None:
    count = learned.slopes.shape[1]
    for point in range(len(means.gain)):
        rows = range(point * len(z), (point + 1) * len(z))
        for rat in range(len(starts) - 1):
            top, total = -inf, 0.0
            for row in rows:
                if isfinite(likelihood.log_likelihood[row, rat]):
                    top = max(top, likelihood.log_likelihood[row, rat])
            for row in rows:
                if isfinite(likelihood.log_likelihood[row, rat]):
                    total += exp(likelihood.log_likelihood[row, rat] - top)
            whole = means.log_likelihood[point, rat] = top + log(total)

            own = range(np.uint64(starts[rat]), np.uint64(starts[rat + 1]))
            for row in rows:
                if not isfinite(likelihood.log_likelihood[row, rat]):
                    continue
                share = exp(likelihood.log_likelihood[row, rat] - whole)
                gain, by_effect = share * likelihood.gain[row, rat], likelihood.by_effect[row]
                means.gain[point, rat] += gain
                means.by_gain_variance[point, rat] += share * likelihood.by_gain_variance[row, rat]
                means.by_dispersion[point, rat] += share * likelihood.by_dispersion[row, rat]
                _add(means.score[point], share, likelihood.by_base[row], own)
                _add(means.precision[point], share, likelihood.precision[row], own)
                scores, slopes = means.scores[point], means.slopes[point]
                for i in range(count):
                    _add_product(scores[i], share, by_effect, learned.slopes[row, i], own)
                    _add(slopes[i], gain, learned.slopes[row, i], own)
                weight = share * z[row % len(z)]
                _add_product(scores[count], weight, by_effect, learned.by_speed[row], own)
                _add(slopes[count], gain, learned.effect[row], own)
                _add(slopes[count + 1], gain, learned.by_speed[row], own)


@kernel
def fill_sums(
    means: Means,
    first_column: Indices,
    layout: SumsLayout,
    weights: Floats,
    values: Floats,
    gradient: Floats,
    information: Floats,
    shared: Floats,
) -> None:
    """Add up the `gradient` and `information` of each point, but for the dispersion's information.

    They are in the variance for each SD, and in the unit cube for the learner's parameters.
    `weights` is points × rats, and `shared` is working space, of spreads × parameters.
    """
    starts, first_spread = layout.starts, layout.first_covariate + len(layout.covariates)
    for point in range(len(values)):
        by_speed = means.scores[point, -1]
        for rat in range(len(starts) - 1):
            weight = weights[point, rat]
            if weight == 0:
                continue
            for spread in range(layout.spreads):
                for column in range(shared.shape[1]):
                    shared[spread, column] = 0.0
            # Trials in a row that depend on the same parameters are summed together.
            first = starts[rat]
            for stop in range(first + 1, starts[rat + 1] + 1):
                if stop == starts[rat + 1] or first_column[stop] != first_column[first]:
                    run = range(np.uint64(first), np.uint64(stop))
                    sums = gradient[point], information[point], shared
                    _add_trials(means, point, layout, run, first_column[first], weight, sums)
                    first = stop
            _absorb(shared, first_spread, values[point], weight, information[point])

            gradient[point, first_spread] += weight * means.by_gain_variance[point, rat]
            gradient[point, -1] += weight * means.by_dispersion[point, rat]
            if layout.spreads > 1:
                by_sd = 0.0
                for t in range(starts[rat], starts[rat + 1]):
                    by_sd += layout.sign * by_speed[t]
                column = first_spread + 1
                gradient[point, column] += weight * by_sd / (2 * values[point, column])


@compilable
def _add_trials(
    means: Means,
    point: int,
    layout: SumsLayout,
    trials: range,
    first_column: int,
    weight: float,
    sums: tuple[Floats, Floats, Floats],
) -> None:
    """Add some of a rat's trials to the `sums`, as if its own gain and speed were known.

    What they say about those, alone and with each parameter, goes in the last of the `sums`.
    """
    gradient, information, shared = sums
    own, first_spread = means.scores.shape[1] - 1, layout.first_covariate + len(layout.covariates)
    fixed = own + len(layout.covariates)
    for i in range(fixed + layout.spreads):
        a, column = _term(means, point, layout, first_column, i)
        if i < fixed:
            slope = 0.0
            for t in trials:
                slope += means.scores[point, i, t] if i < own else means.score[point, t] * a[t]
            gradient[column] += weight * layout.sign * slope
        for j in range(i + 1):
            b, other = _term(means, point, layout, first_column, j)
            total = 0.0
            for t in trials:
                total += means.precision[point, t] * a[t] * b[t]
            if i < fixed:
                information[column, other] += weight * total
                information[other, column] = information[column, other]
            else:
                shared[column - first_spread, other] += total
                if fixed <= j < i:
                    shared[other - first_spread, column] += total


@compilable
def _term(
    means: Means, point: int, layout: SumsLayout, first_column: int, number: int
) -> tuple[Floats, int]:
    """The effect's slope at each trial in a parameter, and that parameter's column.

    The learner's parameters are numbered first, then the covariates', and then the SDs.
    """
    own, covariates = means.scores.shape[1] - 1, len(layout.covariates)
    if number < own:
        return means.slopes[point, number], first_column + number
    column = layout.first_covariate + number - own
    if number < own + covariates:
        return layout.covariates[number - own], column
    return means.slopes[point, number - covariates], column


@compilable
def _absorb(
    shared: Floats, first_spread: int, values: Floats, weight: float, information: Floats
) -> None:
    """Take from the `information` what a rat's own gain and speed absorb, and add that on the SDs.

    This gives the information of a linear mixed model. The rat's terms are eliminated in turn.
    """
    for spread in range(len(shared)):
        own, variance = shared[spread], values[first_spread + spread] ** 2
        kept = 1 / (1 + variance * own[first_spread + spread])
        for i in range(first_spread):
            absorbed = weight * variance * kept * own[i]
            if absorbed != 0:
                for j in range(first_spread):
                    information[i, j] -= absorbed * own[j]
        for other in range(len(shared)):
            if other != spread:
                absorbed = variance * kept * own[first_spread + other]
                for j in range(len(own)):
                    shared[other, j] -= absorbed * own[j]
        for j in range(len(own)):
            own[j] *= kept
    for spread in range(len(shared)):
        for column in range(first_spread, first_spread + len(shared)):
            information[first_spread + spread, column] += weight * shared[spread, column] ** 2 / 2


@compilable
def _add(total: Floats, factor: float, values: Floats, trials: range) -> None:
    for t in trials:
        total[t] += factor * values[t]


@compilable
def _add_product(total: Floats, factor: float, a: Floats, b: Floats, trials: range) -> None:
    for t in trials:
        total[t] += factor * a[t] * b[t]
