"""From the best fit with shared learning rates, to the best in which rats differ.

The global search gives all rats the same rates. Their spread is then freed, and every parameter
climbs again. The speeds that are summed over must lie closer together the more that one rat's data
say. So the spacing is guessed, and then narrowed until a finer one changes no rat's log-likelihood
at the optimum by 0.01, or until it nears `FINEST`. The likelihoods that are reported are
worked out more precisely, by `VaryingObjective.rat_log_likelihoods`.
"""

from math import sqrt

import numpy as np

from forewarn.analysis.fitting.fisher_scoring import Optima, fisher_scoring
from forewarn.analysis.fitting.parameter_space import LEARNING_SD, ParameterSpace
from forewarn.analysis.fitting.varying_objective import FINEST, SPREAD_RANGE, VaryingObjective
from forewarn.core.arrays import Floats

_MOST_ERROR = 0.01
"""In any rat's log-likelihood, from the spacing of the speeds."""
_MOST_ERROR_AT_LIMIT = 0.05
"""In the sum over rats. It moves the end of an interval by about 1% of its reach."""
_WIDER = 1.5
"""How many times the estimate a spread may be, near the end of its interval."""
_FINER = 0.7
_SDS_APART = 1.5
"""A sum over a normal curve, at points this many SDs apart, is within 0.0003 of its integral."""
_TOLERANCE = 1e-3


def search_varying(
    objective: VaryingObjective, shared_space: ParameterSpace, shared: Optima, effort: int
) -> tuple[VaryingObjective, Optima]:
    """Climb from the `shared` optima. Gives the objective with a spacing that is fine enough."""
    space = objective.space
    known = shared.points[:1] if effort <= 1 else shared.points[: 2 * effort]
    starts = np.tile(space.start, (len(known), 1))
    starts[:, [space.column(name) for name in shared_space.names]] = known
    if not objective.has_spread:
        return objective, fisher_scoring(objective, starts).ranked()

    objective = _likely_fine_enough(objective, starts[0])
    found = fisher_scoring(objective, starts, tolerance=_TOLERANCE, race=True).ranked()
    if found.log_likelihood[0] < shared.log_likelihood[0] - _MOST_ERROR:
        starts[:, space.column(LEARNING_SD)] = 0
        found = found.ranked(fisher_scoring(objective, starts[:1], tolerance=_TOLERANCE))
    while (finer := _fine_enough(objective, found.points[0], found.by_rat[0])) is not objective:
        objective, found = finer, fisher_scoring(finer, found.points[:1], tolerance=_TOLERANCE)
    return objective, found


def for_wider_spreads(objective: VaryingObjective, point: Floats) -> VaryingObjective:
    """With a spacing that also serves the wider spreads that intervals and refits may try."""
    wider = _widened(objective, point)
    return _fine_enough(objective, wider, objective.rough_log_likelihoods(wider))


def for_limits(objective: VaryingObjective, points: Floats, heights: Floats) -> VaryingObjective:
    """With half the spacing, if that changes the log-likelihoods (`heights`) at these points."""
    finer = objective.with_spacing(objective.spacing / 2)
    if finer.spacing < FINEST:
        return objective
    closer = [finer.rough_log_likelihoods(point).sum() for point in points]
    return objective if np.allclose(closer, heights, rtol=0, atol=_MOST_ERROR_AT_LIMIT) else finer


def _likely_fine_enough(objective: VaryingObjective, start: Floats) -> VaryingObjective:
    """With a first guess at the spacing, from the rat whose posterior has the sharpest peak."""
    joint = objective.at_each_speed(_widened(objective, start)).log_likelihood
    peak, rats = joint[1:-1].argmax(axis=0) + 1, np.arange(objective.rats)
    with np.errstate(invalid="ignore"):  # where a rule runs away
        bend = 2 * joint[peak, rats] - joint[peak - 1, rats] - joint[peak + 1, rats]
    # Over a normal curve, the log's second difference is (the spacing / the SD)².
    now_apart = sqrt(bend.max(where=np.isfinite(bend), initial=_SDS_APART**2))
    return objective.with_spacing(max(objective.spacing * _SDS_APART / now_apart, FINEST))


def _fine_enough(objective: VaryingObjective, point: Floats, by_rat: Floats) -> VaryingObjective:
    """With the speeds so close that a finer spacing changes no rat's likelihood at `point`.

    `by_rat` has their log-likelihoods there, at the present spacing.
    """
    while objective.spacing * _FINER >= FINEST:
        finer = objective.with_spacing(objective.spacing * _FINER)
        by_rat, before = finer.rough_log_likelihoods(point), by_rat
        if np.allclose(by_rat, before, rtol=0, atol=_MOST_ERROR):
            break
        objective = finer
    return objective


def _widened(objective: VaryingObjective, point: Floats) -> Floats:
    """The point with a wider spread, which is no narrower than where a search starts."""
    values, spread = objective.space.values(point), objective.space.column(LEARNING_SD)
    values[spread] = max(_WIDER * values[spread], SPREAD_RANGE.start)
    return objective.space.point(values)
