"""95% intervals for a fit's parameters, and a plain statement of what the data say about each.

An interval holds the values at which the log-likelihood, with all else refitted, is within
`allowed_drop` of its best. A bootstrap over rats may widen it, and never narrows it. Where
predictions jump, and on a grid, a model's own parameters are not refitted along the profile. The
interval then spans the points that the search found, and may be too narrow.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr, ndtri, stdtrit

from forewarn.analysis.fitting.confidence import IDENTIFIED, NOT_IDENTIFIED, ON_BOUND, allowed_drop
from forewarn.analysis.fitting.fisher_scoring import fisher_scoring
from forewarn.analysis.fitting.fit import Fit
from forewarn.analysis.fitting.parameter_space import DISPERSION
from forewarn.analysis.fitting.threads import for_each
from forewarn.analysis.fitting.varying_objective import VaryingObjective
from forewarn.analysis.fitting.varying_search import for_limits
from forewarn.core.arrays import Floats, Indices

COLUMNS = ("parameter", "estimate", "ci_low", "ci_high", "status", "note")

_ROUNDS = 14
_TOGETHER = 100_000
"""Searches × speeds × trials in one batch."""
_ON_BOUND = 1e-6


def _allowed_drops(fit: Fit) -> Floats:
    """The `allowed_drop` of each parameter.

    The rat is the unit. Where rats differ in learning, each of the learner's parameters costs a
    degree of freedom, up to half the rats, since each rat's own trials also tell of them. Only the
    dispersion is judged by the number of trials, because it is the noise within a rat.
    """
    objective, means = fit.objective, 1
    if isinstance(objective, VaryingObjective):
        free = int(objective.space.free[objective.learner_columns].sum())
        means = max(min(free, objective.rats // 2), 1)
    drops = np.full(len(objective.space), allowed_drop(objective.rats, means))
    drops[objective.space.column(DISPERSION)] = allowed_drop(fit.n_trials)
    return drops


class _Ends(NamedTuple):
    """What the searches for the ends of intervals found. Each field has a row for each search."""

    limit: Floats
    """Of its own parameter."""
    inner: Floats
    """Its farthest point inside the interval."""
    fallen: Floats
    """How far the log-likelihood has dropped there."""


def profile_limits(fit: Fit, cores: int = 1) -> Floats:
    """The profile-likelihood interval of each parameter: (lower, upper) × parameters, as points.

    There is one search for each end of each free parameter. They are shared among `cores`.
    """
    fit, drops, best = fit.for_other_values, _allowed_drops(fit), fit.optima.points[0]
    end, column = np.nonzero(np.tile(fit.objective.space.free, (2, 1)))  # an end is 0 or 1
    while True:
        found, objective = _ends(fit, end, column, drops[column], cores), fit.objective
        if not (isinstance(objective, VaryingObjective) and objective.has_spread):
            break
        finer = for_limits(objective, found.inner, fit.log_likelihood - found.fallen)
        if finer is objective:
            break
        fit = fit.judged_by(finer)

    limits = np.tile(best, (2, 1))
    limits[end, column] = found.limit
    # One parameter's search may have found another hill, which then widens the others' intervals.
    every = np.vstack([limits, np.where(found.fallen[:, None] <= drops, found.inner, best)])
    return np.stack([every.min(axis=0), every.max(axis=0)])


def _ends(fit: Fit, end: Indices, column: Indices, drop: Floats, cores: int) -> _Ends:
    """Make the searches: together in a small study, and in a large one a few at a time."""
    objective = fit.objective
    covariance = objective.covariance(fit.optima.points[0])
    size = max(_TOGETHER // (len(objective.observations.rat) * len(objective.prior)), 1)
    parts = [slice(first, first + size) for first in range(0, max(len(column), 1), size)]
    found = for_each(lambda n: _search(fit, covariance, end[n], column[n], drop[n]), parts, cores)
    return _Ends(*map(np.concatenate, zip(*found, strict=True)))


def _search(fit: Fit, covariance: Floats, end: Indices, column: Indices, drop: Floats) -> _Ends:
    """For each `column`, where the log-likelihood has fallen by `drop` on the way to its `end`.

    Each search keeps its farthest point inside the interval, and the nearest place known to be
    outside. It works in the root of the drop, which is nearly linear, and is 1 at the limit.
    """
    objective, optima = fit.objective, fit.optima
    direction, searches = 2.0 * end - 1, np.arange(len(column))

    def root(log_likelihood: Floats, allowed: Floats) -> Floats:
        return np.sqrt(np.clip((fit.log_likelihood - log_likelihood) / allowed, 0, 100))

    known_inside = root(optima.log_likelihood[:, None], drop) <= 1
    outwards = np.where(known_inside, optima.points[:, column] * direction, -np.inf)
    farthest = optima[outwards.argmax(axis=0)]
    inner, inner_root = farthest.points, root(farthest.log_likelihood, drop)
    inner_height = farthest.log_likelihood
    outer, outer_root = np.full(len(column), np.nan), np.full(len(column), np.nan)
    # The curvature at the optimum says how far to go at first, and how the other parameters follow.
    variance = covariance[column, column]
    stride = np.where(objective.movable[column], np.sqrt(2 * drop * variance), 0.05)
    heading = covariance[column] / variance[:, None]
    live = searches
    for _ in range(_ROUNDS):
        # Stride outwards until the limit is bracketed, and then take secant steps.
        here = inner[searches, column]
        share = (1 - inner_root) / (outer_root - inner_root)
        between = here + np.clip(share, 0.1, 0.9) * (outer - here)
        target = np.where(np.isnan(outer), np.clip(here + direction * stride, 0, 1), between)
        close = (inner_root > 0.99) | (abs(outer - here) < 1e-6) | (outer_root < 1.01)
        live = live[~close[live] & (here != end)[live]]
        if not len(live):
            break

        # Starting along the last stretch of the ridge saves most of the climb back onto it.
        starts = np.clip(inner[live] + heading[live] * (target - here)[live, None], 0, 1)
        held = np.arange(inner.shape[1]) == column[live, None]
        starts[held] = target[live]
        found = fisher_scoring(objective, starts, held=held, tolerance=1e-3)
        roots = root(found.log_likelihood, drop[live])

        outside = live[roots >= 1]
        outer[outside], outer_root[outside] = target[outside], roots[roots >= 1]
        inside, reached, reached_root = live[roots < 1], found.points[roots < 1], roots[roots < 1]
        moved = (target - here)[inside]
        gained = np.maximum(reached_root - inner_root[inside], 1e-9)
        stride[inside] = abs(moved) * np.clip(1.1 * (1 - reached_root) / gained, 0.1, 4)
        heading[inside] = (reached - inner[inside]) / moved[:, None]
        inner[inside], inner_root[inside] = reached, reached_root
        inner_height[inside] = found.log_likelihood[roots < 1]

    here = inner[searches, column]
    share = (1 - inner_root) / (outer_root - inner_root)
    limit = np.where(np.isnan(outer), here, here + share * (outer - here))
    return _Ends(limit, inner, fit.log_likelihood - inner_height)


def bootstrap_limits(fit: Fit, groups: Indices, resamples: int, rng: Generator) -> Floats:
    """Bias-corrected percentiles over refits to rats drawn with replacement from their own groups.

    `groups` is each rat's, and the result is like that of `profile_limits`. Drawing one rat fewer
    than a group has, and weighting up, undoes the bootstrap's narrowness in small groups (Rao and
    Wu, 1988), and so does taking the percentiles at t in place of 1.96.
    """
    weights = np.ones((resamples, len(groups)))
    for group in np.unique(groups):
        if (size := int((groups == group).sum())) > 1:
            drawn = rng.multinomial(size - 1, np.full(size, 1 / size), resamples)
            weights[:, groups == group] = drawn * size / (size - 1)
    points, estimate = fit.refit(weights).points, fit.optima.points[0]
    below = (points < estimate).mean(axis=0) + (points == estimate).mean(axis=0) / 2
    bias = ndtri(np.clip(below, 1 / resamples, 1 - 1 / resamples))
    t = stdtrit(max(len(groups) - len(np.unique(groups)), 1), 0.975)
    shares = ndtr(2 * bias[:, None] + [-t, t])
    return np.column_stack([np.quantile(*each) for each in zip(points.T, shares, strict=True)])


def parameter_table(fit: Fit, resampled: Floats | None = None, cores: int = 1) -> pd.DataFrame:
    """Each parameter's estimate and 95% interval.

    The table has the `COLUMNS`. The limits are the profile's, widened to any `resampled` ones.
    The work is shared among `cores`.

    Only a profile can show that a parameter is not identified: a refit does not move along a flat
    ridge, so resampling would call it precise. Nor can resampling show how much more rats may
    differ than these few do, so it never narrows an interval.
    """
    space, best = fit.objective.space, fit.optima.points[0]
    limits = profile_limits(fit, cores)
    lower, upper = limits
    open_below, open_above = lower <= _ON_BOUND, upper >= 1 - _ON_BOUND
    if resampled is not None:
        wider = np.stack([np.minimum(lower, resampled[0]), np.maximum(upper, resampled[1])])
        limits = np.where(open_below | open_above | ~fit.objective.movable, limits, wider)
    estimates, (lows, highs) = space.values(best), space.values(limits)
    rows = []
    for n, name in enumerate(space.names):
        if space[name].free:
            on_bound = not _ON_BOUND < best[n] < 1 - _ON_BOUND
            status, note = _statement(lows[n], highs[n], open_below[n], open_above[n], on_bound)
            rows.append((name, estimates[n], lows[n], highs[n], status, note))
        else:
            rows.append((name, estimates[n], np.nan, np.nan, "fixed", None))
    return pd.DataFrame(rows, columns=list(COLUMNS))


def _statement(
    low: float, high: float, open_below: bool, open_above: bool, on_bound: bool
) -> tuple[str, str | None]:
    """A status and a note. An interval is open on a side where it reaches the search's bound."""
    if open_below and open_above:
        return NOT_IDENTIFIED, f"any value from {low:.3g} to {high:.3g} fits about as well"
    if open_below:
        side, known = "lower", f"below {high:.3g}"
    elif open_above:
        side, known = "upper", f"above {low:.3g}"
    else:
        return IDENTIFIED, None
    status = ON_BOUND[side] if on_bound else f"no {side} limit"
    return status, f"the data say only that it is {known}"
