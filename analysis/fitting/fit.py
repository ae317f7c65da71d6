"""Fitting a learning model to a study's data, and the floor and ceiling that it is held to.

A fit maximises the likelihood in `objective`. `search` finds the best parameters for rats that
share their learning rates, and `varying_search` then lets the rats differ.

Models are compared by cross-validation: each rat's log-likelihood under a fit that leaves it out.
Each fold makes the whole search afresh. Starting from the fit to all the rats would be quicker, but
it flatters a model whose predictions jump.

The floor has only the response to novelty, and any baseline. The ceiling has a mean for each group,
cue, phase and block of trials. A good model can pass it, because it knows each rat's own trials.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np

from forewarn.analysis.fitting.ceiling import prior_parts, shrunk
from forewarn.analysis.fitting.cells import cell_labels, cells_of
from forewarn.analysis.fitting.evidence import Evidence
from forewarn.analysis.fitting.fisher_scoring import Optima, fisher_scoring
from forewarn.analysis.fitting.folds import fold_count
from forewarn.analysis.fitting.hypotheses import CEILING, FLOOR, Hypothesis
from forewarn.analysis.fitting.learners import CellMeans, Learner, ModelLearner
from forewarn.analysis.fitting.objective import Objective
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.analysis.fitting.parameter_space import GAIN_SD, LEARNING_SD, NOVELTY, Bounds
from forewarn.analysis.fitting.search import search
from forewarn.analysis.fitting.threads import Progress, for_each
from forewarn.analysis.fitting.variation import Variation, VaryingLearner
from forewarn.analysis.fitting.varying_objective import VaryingObjective
from forewarn.analysis.fitting.varying_search import for_wider_spreads, search_varying
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.models.model import Model
from forewarn.analysis.predictions.learner_input import Strength
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.core.arrays import Flags, Floats


@dataclass(frozen=True)
class Fit:
    """One model at its maximum likelihood."""

    name: str
    objective: Objective
    optima: Optima
    """Every optimum that the search reached, the best first."""
    of_rats: Callable[[Flags], "Fit"]
    """Makes the same fit afresh, to the rats that are flagged and with nothing of the others."""
    uncounted: int = 0
    """How many fewer parameters it is worth than are free: by shrinkage, or a spread of none."""

    @property
    def values(self) -> dict[str, float]:
        """The estimate of each parameter, by name."""
        return self.objective.space.named_values(self.optima.points[0])

    @property
    def log_likelihood(self) -> float:
        return float(self.optima.log_likelihood[0])

    @property
    def n_parameters(self) -> int:
        return int(self.objective.space.free.sum()) - self.uncounted

    @property
    def n_trials(self) -> int:
        """Those that say anything about the parameters."""
        return int(np.count_nonzero(self.objective.observations.informative))

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return log(self.n_trials) * self.n_parameters - 2 * self.log_likelihood

    @property
    def gains(self) -> Floats:
        """Each rat's gain, as the mean of its posterior."""
        if isinstance(self.objective, VaryingObjective):
            return self.objective.rat_estimates(self.optima.points[0]).gain
        return np.asarray(self.objective.evaluate(self.optima.points[:1]).gains[0])

    @cached_property
    def for_other_values(self) -> "Fit":
        """The same fit, with an objective that is also accurate well away from the estimates."""
        if not (isinstance(self.objective, VaryingObjective) and self.objective.has_spread):
            return self
        return self.judged_by(for_wider_spreads(self.objective, self.optima.points[0]))

    def judged_by(self, objective: Objective) -> "Fit":
        """The same estimates, with their likelihoods under another form of the objective."""
        there = objective.evaluate(self.optima.points)
        optima = Optima(self.optima.points, there.log_likelihood, there.by_rat)
        return replace(self, objective=objective, optima=optima)

    def refit(self, weights: Floats) -> Optima:
        """Fit again for each row of `weights` (refits × rats): how often each rat counts.

        Each refit starts from the known optimum that suits its rats best. Those were found with
        all the rats, so this serves for resampling and not for cross-validation.
        """
        sound = self.optima[np.isfinite(self.optima.log_likelihood)]
        starts = sound.points[(weights @ sound.by_rat.T).argmax(axis=1)]
        return fisher_scoring(self.for_other_values.objective, starts, weights, tolerance=1e-3)

    def left_out(self, progress: Progress = lambda done, total: None, cores: int = 1) -> Floats:
        """Each rat's log-likelihood under a fresh fit to the others. NaN for a rat that is alone.

        `progress` gets how many folds are done, of how many. They are shared among `cores`.
        """
        rats, space = self.objective.rats, self.objective.space
        by_rat = np.full(rats, np.nan)
        if rats < 2 or self.log_likelihood == -np.inf:
            return by_rat

        def score(fold: Flags) -> None:
            values = np.array(list(self.of_rats(~fold).values.values()))
            by_rat[fold] = self.objective.rat_log_likelihoods(space.point(values), fold)

        count = fold_count(rats)
        for_each(score, [np.arange(rats) % count == n for n in range(count)], cores, progress)
        return by_rat


def fit_model(
    evidence: Evidence,
    model: str | Model | Hypothesis,
    windowing: Windowing | None = None,
    effort: int = 1,
) -> Fit:
    """Fit a model to a study's counts or freezing, as `forewarn analyze` does.

    Each rat has its own gain and, unless the study file says not, its own speed of learning.
    `model` is a name, a file's path, a `Model`, or a `Hypothesis` that holds or bounds some
    parameters. `windowing` is by default the evidence's own. `effort` multiplies the search's work.
    """
    hypothesis = model if isinstance(model, Hypothesis) else Hypothesis(load_model(model))
    hypothesis.check(evidence.windowing.stimuli, freezing=evidence.freezing)
    strength = evidence.strength(hypothesis.model, windowing)
    return fit_observations(evidence.observations, hypothesis, strength, effort, evidence.variation)


def fit_observations(
    observations: Observations,
    hypothesis: Hypothesis,
    strength: Strength,
    effort: int = 1,
    variation: Variation | None = None,
) -> Fit:
    """Fit a model to any kind of observations. `strength` gives its predictions for their trials.

    One `strength` serves for many sets of observations, so the histories are laid out only once.
    With no `variation`, rats differ only in their gains.
    """
    fit = _fit_learner(observations, ModelLearner(hypothesis, strength), effort, variation)
    if isinstance(fit.objective, VaryingObjective):  # whose search takes rougher sums
        fit.optima.by_rat[0] = fit.objective.rat_log_likelihoods(fit.optima.points[0])
        fit.optima.log_likelihood[0] = fit.optima.by_rat[0].sum()
    return fit


def _fit_learner(
    observations: Observations, learner: ModelLearner, effort: int, variation: Variation | None
) -> Fit:
    def of_rats(kept: Flags) -> Fit:
        own = learner.of_trials(kept[observations.rat])
        theirs = variation.of_rats(kept) if variation else None
        return _fit_learner(observations.of_rats(kept), own, effort, theirs)

    name, bounds = learner.hypothesis.model.name, learner.hypothesis.link_bounds
    objective = _objective(observations, learner, bounds)
    optima = search(objective, learner, effort)
    if variation is None or optima.log_likelihood[0] == -np.inf:
        return Fit(name, objective, optima, of_rats)
    varying = VaryingObjective(
        observations, VaryingLearner(learner, variation, observations.rat), bounds, spacing=1.0
    )
    if len(varying.space) == len(objective.space):  # nothing of this model can differ
        return Fit(name, objective, optima, of_rats)
    varying, optima = search_varying(varying, objective.space, optima, effort)
    no_spread = varying.has_spread and optima.points[0, varying.space.column(LEARNING_SD)] == 0
    return Fit(name, varying, optima, of_rats, uncounted=int(no_spread))


def fit_floor(evidence: Evidence) -> Fit:
    """No learning: only the response to a novel cue."""
    nothing = CellMeans(np.zeros_like(evidence.observations.rat), reach=0)
    return _fit_means(FLOOR, evidence.observations, nothing, {GAIN_SD: (0, 0)})


def fit_ceiling(evidence: Evidence) -> Fit:
    """A mean for each group, cue, phase and block of trials, shrunk towards its neighbours."""
    trials = evidence.observations
    cells = cells_of(evidence.observed, trials.informative)
    newness = np.zeros(cells.max() + 1)
    newness[cells] = trials.newness
    # Where newness is the same throughout each cell, novelty cannot be told from the means.
    bounds = {NOVELTY: (0, 0)} if np.array_equal(newness[cells], trials.newness) else {}
    prior = prior_parts(cell_labels(evidence.observed, cells))
    return _fit_means(CEILING, trials, CellMeans(cells), bounds, prior)


def _fit_means(
    name: str,
    observations: Observations,
    means: CellMeans,
    bounds: Bounds,
    prior: Floats | None = None,
) -> Fit:
    def of_rats(kept: Flags) -> Fit:
        own = means.of_trials(kept[observations.rat])
        return _fit_means(name, observations.of_rats(kept), own, bounds, prior)

    objective = _objective(observations, means, bounds)
    free = fisher_scoring(objective, objective.space.start[None])
    if prior is None:
        return Fit(name, objective, free, of_rats)
    point, worth = shrunk(objective, free.points[0], prior)
    held = np.zeros((1, len(point)), bool)
    held[:, objective.learner_columns] = True
    optima = fisher_scoring(objective, point[None], held=held)
    return Fit(name, objective, optima, of_rats, uncounted=len(means.ranges) - round(worth))


def _objective(observations: Observations, learner: Learner, bounds: Bounds) -> Objective:
    if observations.rats == 1:  # its gain cannot be told from the slope
        bounds = {**bounds, GAIN_SD: (0, 0)}
    return Objective(observations, learner, bounds)
