"""Damped Fisher scoring within bounds, from many starts at once.

Each step is Newton's, with the Fisher information in place of the curvature. It is damped more
after a step that fails, and less after one that goes as promised (Levenberg–Marquardt).

Starts, resamples or points on a profile are the rows of one batch, so that the learning rule runs
many parameter sets in each pass over the histories. scipy's optimisers take one problem at a time,
and cannot use the information matrix.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forewarn.analysis.fitting import steps
from forewarn.analysis.fitting.objective import Objective
from forewarn.core.arrays import Flags, Floats, Indices

TOLERANCE = 1e-4
MOST_STEPS = 100


@dataclass(frozen=True)
class Optima:
    """Each field has a row for each start."""

    points: Floats
    """Starts × parameters, in the unit cube."""
    log_likelihood: Floats
    by_rat: Floats
    """Each rat's log-likelihood: starts × rats."""

    def __getitem__(self, rows: Indices | Flags | slice) -> Self:
        return type(self)(self.points[rows], self.log_likelihood[rows], self.by_rat[rows])

    def ranked(self, *others: "Optima") -> Self:
        """These and any others, the best first."""
        parts: list[Optima] = [self, *others]
        every = type(self)(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.log_likelihood for part in parts]),
            np.concatenate([part.by_rat for part in parts]),
        )
        return every[np.argsort(-every.log_likelihood, kind="stable")]


def fisher_scoring(
    objective: Objective,
    starts: Floats,
    weights: Floats | None = None,
    held: Flags | None = None,
    *,
    tolerance: float = TOLERANCE,
    race: bool = False,
) -> Optima:
    """Climb from each row of `starts` (starts × parameters) to the nearest optimum.

    `weights` (starts × rats) says how often each rat counts, and `held` (starts × parameters)
    marks what must not move. A climb ends when its steps gain less log-likelihood than `tolerance`.
    In a `race`, only the best matters, so starts that cannot win are left where they are.
    """
    count, size = starts.shape
    weights = np.ones((count, objective.rats)) if weights is None else weights
    first = objective.evaluate(starts, weights)
    climbs = steps.Climbs(
        points=starts.copy(),
        height=first.log_likelihood,
        by_rat=first.by_rat,
        gradient=first.gradient,
        curvature=first.information,
        movable=objective.movable & ~(np.zeros(starts.shape, bool) if held is None else held),
        damping=np.full(count, 3.0),
        growth=np.full(count, 4.0),
        step=np.zeros(starts.shape),
        promised=np.zeros(count),
        going=np.isfinite(first.log_likelihood),
    )
    scratch = steps.WorkingSpace(np.zeros((size, size)), np.zeros(size), np.zeros(size, bool))
    for _ in range(MOST_STEPS):
        (rows,) = climbs.going.nonzero()
        if not len(rows):
            break
        steps.propose(climbs, rows, scratch)
        there = objective.evaluate((climbs.points + climbs.step)[rows], weights[rows])
        found = there.log_likelihood, there.gradient, there.information, there.by_rat
        steps.judge(climbs, rows, found, tolerance, race, scratch)
    return Optima(climbs.points, climbs.height, climbs.by_rat)
