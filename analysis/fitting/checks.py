"""Predictive checks: could the fitted model have given what each group did in each block?

The study is simulated many times from the fit, each time with new rats that have the real rats'
histories. The ranges hold for all blocks together: 95% of the simulated studies stay inside every
one. So a block outside its range is a misfit, however many blocks there are. A true model is
flagged less often than 5%, since its fit has already seen the data.
"""

import numpy as np
import pandas as pd
from numpy.random import Generator

from forewarn.analysis.fitting.cells import cell_labels, cells_of
from forewarn.analysis.fitting.envelope import COLUMNS, STUDIES, envelope
from forewarn.analysis.fitting.fit import Fit
from forewarn.analysis.fitting.learners import DIVERGED
from forewarn.analysis.fitting.objective import MOST_VALUES
from forewarn.analysis.fitting.observation.freezing import FreezingShares
from forewarn.analysis.fitting.parameter_space import DISPERSION, GAIN_SD
from forewarn.core.arrays import Floats, Indices


def predictive_checks(observed_trials: pd.DataFrame, fit: Fit, rng: Generator) -> pd.DataFrame:
    """The `COLUMNS` for each group, phase, cue and block of trials, as ratios or per cent freezing.

    A block's value is the mean over rats of each rat's mean. `observed_trials` labels the fit's
    trials, as `Evidence.observed` does.
    """
    trials = fit.objective.observations
    cells = cells_of(observed_trials, trials.informative)
    used = trials.informative
    blocks = _BlockMeans(cells[used], trials.rat[used])
    observed = blocks.of(trials.measure[None, used])[0]

    point, values = fit.optima.points[0], fit.values
    learned = fit.objective.learned_by_speed(point)
    batch, simulated = max(MOST_VALUES // len(used), 1), []
    for done in range(0, STUDIES, batch):
        effects = _of_new_rats(fit, learned, min(batch, STUDIES - done), rng)
        drawn = trials.draw(trials.offset + effects, values[DISPERSION], rng)
        simulated.append(blocks.of(drawn[:, used]))
    predicted, low, high = envelope(np.vstack(simulated))

    scale = 100 if isinstance(trials, FreezingShares) else 1
    table = cell_labels(observed_trials, cells).iloc[blocks.cells]
    table = table.assign(
        observed=scale * observed,
        predicted=scale * predicted,
        low=scale * low,
        high=scale * high,
        misfit=(observed < low) | (observed > high),
        rats=blocks.rats,
    )
    return table[list(COLUMNS)].reset_index(drop=True)


def _of_new_rats(fit: Fit, learned: Floats, studies: int, rng: Generator) -> Floats:
    """The effect on each logit (studies × trials), for rats of new gains and speeds."""
    objective, rat = fit.objective, fit.objective.observations.rat
    # At a speed where a rule runs away, it gives no responses to compare.
    shares = objective.prior * (abs(learned) < DIVERGED).all(axis=1)
    speeds = rng.choice(len(shares), (studies, objective.rats), p=shares / shares.sum())
    gains = rng.lognormal(0, fit.values[GAIN_SD], speeds.shape)
    own = learned[speeds[:, rat], np.arange(len(rat))]
    return objective.effects(fit.optima.points[0], gains, own)


class _BlockMeans:
    """Means over rats of each rat's mean, given each trial's cell and rat."""

    def __init__(self, cell: Indices, rat: Indices) -> None:
        self.cells, self._block = np.unique(cell, return_inverse=True)
        pairs, pair, trials = np.unique(
            np.column_stack([self._block, rat]), axis=0, return_inverse=True, return_counts=True
        )
        self.rats = np.bincount(pairs[:, 0])
        self._weight = 1 / (trials[pair] * self.rats[self._block])

    def of(self, values: Floats) -> Floats:
        """From studies × trials to studies × blocks."""
        return np.array([np.bincount(self._block, self._weight * study) for study in values])
