"""The ranges of the predictive `checks`, and the columns of their table."""

import numpy as np

from forewarn.core.arrays import Floats

COLUMNS = (
    *("group", "phase", "cue", "block", "observed", "predicted", "low", "high", "misfit"),
    *("first_trial", "last_trial", "rats"),
)
STUDIES = 1000

_LEAST_MARGIN = 0.01
"""Of the measure's whole range, for a block in which nearly every simulated study is at one end."""


def envelope(simulated: Floats) -> tuple[Floats, Floats, Floats]:
    """From studies × blocks, each from 0 to 1: the means, and limits that 95% of studies keep to.

    Each block's own 95% range is stretched about its mean, all by the same factor.
    """
    mean = simulated.mean(axis=0)
    below, above = np.maximum(abs(np.quantile(simulated, [0.025, 0.975], 0) - mean), _LEAST_MARGIN)
    farthest = np.maximum((mean - simulated) / below, (simulated - mean) / above).max(axis=1)
    stretch = max(np.quantile(farthest, 0.95), 1)
    return mean, np.maximum(mean - stretch * below, 0), np.minimum(mean + stretch * above, 1)
