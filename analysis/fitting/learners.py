"""What a rat of median gain has learned by each trial, by a learning model or by free means."""

from collections.abc import Mapping, Sequence
from copy import copy
from threading import Lock
from typing import Protocol, Self

import numpy as np

from forewarn.analysis.fitting.hypotheses import Hypothesis
from forewarn.analysis.fitting.learned import Learned
from forewarn.analysis.fitting.observation.compiled import kernel
from forewarn.analysis.fitting.parameter_space import SLOPE, ParameterRange, ParameterSpace
from forewarn.analysis.models.model import Model
from forewarn.analysis.models.parameters import Value
from forewarn.analysis.predictions.learner_input import Strength
from forewarn.core.arrays import Flags, Floats, Indices

DIVERGED = 1e6
"""A strength beyond this shows that a rule has run away."""

_STEP = 1e-7
"""For finite differences, in the unit cube."""
_MOST_REMEMBERED = 10_000_000
"""Parameter sets × trials."""


class Learner(Protocol):
    """The part of a fit that knows about learning, and nothing about how it is measured."""

    @property
    def ranges(self) -> Sequence[ParameterRange]:
        """Its parameters."""

    @property
    def smooth(self) -> Flags:
        """For each parameter, whether an optimiser can follow the slopes in it."""

    def learned(self, points: Floats) -> Learned:
        """From points × its parameters."""


class ModelLearner:
    """A `Learner` whose parameters are a model's fitted ones and ``link.slope``."""

    def __init__(self, hypothesis: Hypothesis, strength: Strength) -> None:
        self.hypothesis, self._strength = hypothesis, strength
        self.ranges = hypothesis.ranges
        self._method = hypothesis.method
        model = hypothesis.model
        self.has_speed = bool(model.rates) and model.quick and not model.jumps
        """Whether its learning rates can differ between rats."""
        space = ParameterSpace(self.ranges)
        self.smooth: Flags = np.array([self._method == "full" or n == SLOPE for n in space.names])
        self.model_space = ParameterSpace([space[name] for name in hypothesis.fitted])
        """Of the model's own parameters alone."""
        self._slope_space = ParameterSpace([space[SLOPE]])
        self._model_columns = space.columns(self.model_space.names)
        self._slope_column = space.columns([SLOPE])
        self._remembered: dict[bytes, Floats] = {}
        self._lock = Lock()
        self._trials: Indices | None = None
        """Its trials among those of `strength`, if not all."""

    def of_trials(self, kept: Flags) -> Self:
        """The learner for some of the study's trials.

        The two share what they have worked out, since predictions do not depend on the responses.
        """
        learner = copy(self)
        learner._trials = np.flatnonzero(kept) if self._trials is None else self._trials[kept]
        return learner

    def strengths(self, points: Floats, speeds: Floats | None = None) -> Floats:
        """What the CS adds to the model's prediction: points (in `model_space`) × trials.

        `speeds` has, for each point, the log of a factor on the model's learning rates.
        """
        every = self._of_every_trial(points) if speeds is None else self._run(points, speeds)
        return every if self._trials is None else every.take(self._trials, axis=1)

    def _of_every_trial(self, points: Floats) -> Floats:
        """The strengths in the whole study. A large screen is not remembered: it comes once."""
        if self._method == "full" or (self._method == "stepped" and len(points) > 100):
            return self._run(points)
        # Without slopes, a climb moves only the response rule, and asks about one point many times.
        with self._lock:  # folds on other threads share what is remembered
            return self._recalled(points)

    def _recalled(self, points: Floats) -> Floats:
        trials = len(next(iter(self._remembered.values()), ()))
        if len(self._remembered) * trials > _MOST_REMEMBERED:
            self._remembered.clear()
        keys = [point.tobytes() for point in points]
        new_rows = {key: row for row, key in enumerate(keys) if key not in self._remembered}
        if new_rows:
            strengths = self._run(points[list(new_rows.values())])
            self._remembered.update(zip(new_rows, strengths, strict=True))
        return np.array([self._remembered[key] for key in keys])

    def learned(
        self, points: Floats, speeds: Floats | None = None, *, slopes: bool = True
    ) -> Learned:
        """`speeds` are as for `strengths`. Without `slopes`, only the `effect` is worked out."""
        link_slope = self._slope_space.values(points[:, self._slope_column])
        own = points[:, self._model_columns]
        if slopes:
            strengths, step = self._with_neighbours(own, speeds)
        else:
            strengths, step = self.strengths(own, speeds)[:, None], np.empty((len(own), 0))
        rows, _, trials = strengths.shape
        learned = Learned(
            effect=np.empty((rows, trials)),
            slopes=np.zeros((rows, points.shape[1], trials)),
            first_column=np.zeros(trials, np.int64),
            by_speed=np.zeros((rows, trials)),
        )
        by_point = self._slope_space.derivatives(link_slope)
        _fill_learned(strengths, step, speeds is not None, link_slope, by_point, learned)
        return learned

    def _with_neighbours(self, points: Floats, speeds: Floats | None) -> tuple[Floats, Floats]:
        """The strengths at each point, and then a step away in each smooth parameter and any speed.

        Gives points × (1 + steps) × trials, and the parameters' steps, away from the nearer bound.
        """
        count = len(self.model_space) if self._method == "full" else 0
        step = np.where(points[:, :count] > 0.5, -_STEP, _STEP)
        runs = 1 + count + (speeds is not None)
        shifted = np.repeat(points[:, None], runs, axis=1)
        shifted[:, 1 : 1 + count, :count] += step[:, :, None] * np.eye(count)
        if speeds is not None:
            speeds = (speeds[:, None] + _STEP * np.eye(runs)[-1]).ravel()
        strengths = self.strengths(shifted.reshape(len(points) * runs, -1), speeds)
        return strengths.reshape(len(points), runs, -1), step

    def _run(self, points: Floats, speeds: Floats | None = None) -> Floats:
        fitted = zip(self.model_space.names, self.model_space.values(points).T, strict=True)
        values: dict[str, Value] = {**self.hypothesis.held, **dict(fitted)}
        if speeds is not None:
            values |= _faster(self.hypothesis.model, values, np.exp(speeds))
        return np.ascontiguousarray(self._strength(values).T)


@kernel
def _fill_learned(
    strengths: Floats,
    step: Floats,
    with_speed: bool,
    link_slope: Floats,
    by_point: Floats,
    learned: Learned,
) -> None:
    """Apply the response rule to what `_with_neighbours` gives, and take the differences.

    `by_point` is how fast each `link_slope` changes in the unit cube. It is the last parameter.
    """
    rows, runs, trials = strengths.shape
    for row in range(rows):
        # A rule that diverges is refused, even where the response rule would hide it below zero.
        diverged = 0
        for run in range(runs):
            for t in range(trials):
                diverged += not abs(strengths[row, run, t]) < DIVERGED
        strength, slope = strengths[row, 0], link_slope[row, 0]
        for t in range(trials):
            excited = 0.0 if diverged else max(strength[t], 0.0)
            learned.effect[row, t] = np.inf if diverged else slope * excited
            learned.slopes[row, -1, t] = excited * by_point[row, 0]
        for run in range(1, 0 if diverged else runs):
            is_speed = with_speed and run == runs - 1
            change = learned.by_speed[row] if is_speed else learned.slopes[row, run - 1]
            scale = slope / (_STEP if is_speed else step[row, run - 1])
            for t in range(trials):
                change[t] = (strengths[row, run, t] - strength[t]) * scale * (strength[t] > 0)


def _faster(model: Model, values: Mapping[str, Value], factor: Floats) -> dict[str, Value]:
    """The model's learning rates, with any for single cues, times `factor` and within bounds."""
    rates: dict[str, Value] = {key: model.default(key) for key in model.rates}
    rates |= {k: v for k, v in values.items() if k in rates or k.partition(".")[0] in rates}
    return {
        key: (rate * factor).clip(model.parameter(key).low, model.parameter(key).high)
        for key, rate in rates.items()
    }


class CellMeans:
    """A `Learner` with a free effect, within ±`reach`, for each cell. `cells` is each trial's."""

    def __init__(self, cells: Indices, reach: float = 6.0) -> None:
        count, self._reach = int(cells.max()) + 1, reach
        self.cells = cells
        self.ranges = [ParameterRange(f"cell {n}", -reach, reach, 0) for n in range(count)]
        self.smooth: Flags = np.ones(count, bool)

    def of_trials(self, kept: Flags) -> Self:
        """The learner for some of its trials. A cell that is left with none stays at no effect."""
        learner = copy(self)
        learner.cells = self.cells[kept]
        return learner

    def learned(self, points: Floats) -> Learned:
        effect = (self._reach * (2 * points - 1)).take(self.cells, axis=1)
        slopes = np.full((len(points), 1, len(self.cells)), 2.0 * self._reach)
        return Learned(effect, slopes, self.cells, np.zeros(effect.shape))
