"""Each group's test values: as its virtual rats give them, and with any spread about their mean.

A value is a ratio, or a share of the time spent freezing, so it lies from 0 to 1. A rat has one for
each cell: a set of test trials that a contrast pools, such as those of one cue.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from forewarn.analysis.fitting.power.tested_periods import TestedPeriods
from forewarn.core.arrays import Floats, Indices

_BATCH = 1_000_000
"""Studies × periods at a time, which bounds the memory."""
_EDGE = 1e-6
"""A beta distribution's mean cannot be 0 or 1."""


@dataclass(frozen=True)
class GroupValues:
    """Of one pooled value for each rat and cell. The first three arrays are cells × groups."""

    means: Floats
    """NaN where a group has no trial in a cell."""
    sds: Floats
    undefined: Floats
    """The share of rats that have no value, as when a ratio is 0/0."""
    correlations: Floats
    """Between one rat's values: groups × cells × cells."""

    @property
    def largest_sd(self) -> float:
        return float(np.nan_to_num(self.sds).max(initial=0))

    def draw(self, rng: Generator, sd: float, studies: int, rats: int) -> Floats:
        """Values with these means and this SD: studies × cells × groups × rats, NaN if undefined.

        They have beta distributions, with at most half of the variance that the mean allows. In a
        group near 0 or 1, normal noise makes up the rest. Its values may then pass those limits,
        but a smaller SD than was asked for would promise too much power.
        """
        shape = (studies, *self.means.shape, rats)
        mean = np.clip(np.nan_to_num(self.means), _EDGE, 1 - _EDGE)[..., None]
        concentration = np.maximum(mean * (1 - mean) / max(sd, _EDGE) ** 2 - 1, 1)
        values = rng.beta(mean * concentration, (1 - mean) * concentration, shape)
        lacking = np.maximum(sd**2 - mean * (1 - mean) / 2, 0)
        values += np.sqrt(lacking) * rng.spawn(1)[0].standard_normal(shape)
        if len(self.means) > 1:
            for group, correlation in enumerate(self.correlations):
                values[:, :, group] = _correlated(values[:, :, group], correlation, rng)
        return np.where(rng.random(shape) < self.undefined[..., None], np.nan, values)


def _correlated(values: Floats, correlation: Floats, rng: Generator) -> Floats:
    """Studies × cells × rats, with each cell's values dealt out again to go with the others'.

    They take the ranks of correlated normal variables (Iman and Conover, 1982).
    """
    studies, cells, rats = values.shape
    normal = rng.multivariate_normal(np.zeros(cells), correlation, studies * rats).T
    dealt = np.empty((cells, studies * rats))
    in_order = np.sort(values.swapaxes(0, 1).reshape(cells, -1))
    np.put_along_axis(dealt, normal.argsort(), in_order, axis=1)
    return dealt.reshape(cells, studies, rats).swapaxes(0, 1)


def virtual_values(
    periods: TestedPeriods,
    cells: Sequence[Indices],
    groups: Sequence[str],
    rng: Generator,
    studies: int,
) -> GroupValues:
    """Over so many studies of virtual rats. Each of the `cells` lists its rows of `periods`."""
    values = _pooled(periods, cells, rng, studies)
    group_of = periods.table.drop_duplicates("rat")["group"].to_numpy()
    means, sds, undefined = np.full((3, len(cells), len(groups)), np.nan)
    correlations = []
    for number, group in enumerate(groups):
        own = pd.DataFrame(values[:, group_of == group].reshape(len(cells), -1).T)
        means[:, number], sds[:, number] = own.mean(), own.std()
        undefined[:, number] = 1 - own.count() / max(len(own), 1)
        # An undefined value is taken at the mean, so that the matrix is a possible one.
        correlation = own.fillna(own.mean()).corr().fillna(0).to_numpy(copy=True)
        np.fill_diagonal(correlation, 1)
        correlations.append(correlation)
    return GroupValues(means, sds, undefined, np.array(correlations))


def _pooled(
    periods: TestedPeriods, cells: Sequence[Indices], rng: Generator, studies: int
) -> Floats:
    """Cells × rats × studies, with the rats in the order of `periods`."""
    rat = pd.factorize(periods.table["rat"])[0]
    parts, wholes = np.zeros((2, len(cells), rat.max() + 1, studies))
    batch = max(_BATCH // periods.size, 1)
    for first in range(0, studies, batch):
        part, whole = periods.draw(rng, min(batch, studies - first))
        for cell, rows in enumerate(cells):
            np.add.at(parts[cell, :, first : first + batch], rat[rows], part[:, rows].T)
            np.add.at(wholes[cell, :, first : first + batch], rat[rows], whole[:, rows].T)
    with np.errstate(invalid="ignore"):
        return np.asarray(parts / wholes)
