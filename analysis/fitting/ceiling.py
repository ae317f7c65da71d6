"""The ceiling's means, shrunk so that it does not follow the noise of a few rats.

The means have a normal prior. Within a cue and phase, they share a level and a random walk over
blocks, and each group adds a level and a walk of its own. The four variances are those under which
the free means are likeliest (empirical Bayes). The ceiling's count of parameters is the number of
free means that the shrunk ones are worth: the trace of the smoother.
"""

from itertools import product

import numpy as np
import pandas as pd

from forewarn.analysis.fitting.objective import Objective
from forewarn.core.arrays import Floats

_VARIANCES = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
"""In logits², the choices for each part of the prior."""
_OF_GRAND_MEAN = 10
_SWEEPS = 2


def prior_parts(cells: pd.DataFrame) -> Floats:
    """The covariance of each part of the prior at unit variance: parts × cells × cells.

    `cells` is from `cells.cell_labels`.
    """
    blocks = cells.groupby(["group", "phase", "cue"], dropna=False)["block"].transform("max")
    way_through = ((cells["block"] - 0.5) / blocks).to_numpy(float)
    walk, parts = np.minimum.outer(way_through, way_through), []
    for keys in (["phase", "cue"], ["group", "phase", "cue"]):
        series = cells.groupby(keys, dropna=False).ngroup().to_numpy()
        together = series[:, None] == series
        parts += [together, together * walk]
    return np.array(parts, float)


def shrunk(objective: Objective, point: Floats, parts: Floats) -> tuple[Floats, float]:
    """The `point` of free means with those means shrunk, and how many free ones they are worth."""
    cells, space = objective.learner_columns, objective.space
    values = space.values(point)
    means, information = values[cells], _information_on_means(objective, point)
    identity = np.eye(len(means))

    def prior(variances: Floats) -> Floats:
        return np.asarray(_OF_GRAND_MEAN + np.tensordot(variances, parts, 1))

    def log_evidence(tried: Floats) -> Floats:
        """For each row of variances, up to a constant."""
        systems = identity + information @ prior(tried)
        misfit = np.linalg.solve(systems, information @ means) @ means
        return np.asarray(-(np.linalg.slogdet(systems)[1] + misfit) / 2)

    variances = np.ones(len(parts))
    for _, part in product(range(_SWEEPS), range(len(parts))):
        tried = np.tile(variances, (len(_VARIANCES), 1))
        tried[:, part] = _VARIANCES
        variances = tried[log_evidence(tried).argmax()]
    from_data = prior(variances) @ information
    smoother = np.linalg.solve(identity + from_data, from_data)
    values[cells] = smoother @ means
    return space.point(values), float(smoother.trace())


def _information_on_means(objective: Objective, point: Floats) -> Floats:
    """In logits. It is lowered where rats differ in a cell by more than their trials explain."""
    cells = objective.learner_columns
    there = objective.evaluate(point[None])
    information = there.information[0, cells, cells]
    learned, rat = objective.learner.learned(point[None, cells]), objective.observations.rat
    scores = np.zeros((len(information), objective.rats))
    by_mean = there.score[0] * there.gains[0, rat] * learned.slopes[0, 0]
    np.add.at(scores, (learned.first_column, rat), by_mean)
    rats_in_cell = np.count_nonzero(scores, axis=1)
    expected = information.diagonal() @ (1 - 1 / np.maximum(rats_in_cell, 1))
    excess = max((scores**2).sum() / expected, 1) if expected > 0 else 1
    span = objective.space.derivatives(objective.space.values(point))[cells]
    return np.asarray(information / np.outer(span, span) / excess)
