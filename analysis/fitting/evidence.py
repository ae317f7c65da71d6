"""What a fit needs of a study: each rat's sessions, and its counts or freezing at each CS."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forewarn.analysis.behaviour.freezing import trial_freezing
from forewarn.analysis.behaviour.pairings import pairings, window_reaching_us
from forewarn.analysis.behaviour.ratios import suppression_ratio, trial_counts
from forewarn.analysis.dataset import Dataset, group_order
from forewarn.analysis.dataset.factors import rat_factors
from forewarn.analysis.fitting.observation.counts import ResponseCounts, observed
from forewarn.analysis.fitting.observation.freezing import FreezingShares, scored
from forewarn.analysis.fitting.variation import LEAST_RATS, Variation
from forewarn.analysis.models.model import Model
from forewarn.analysis.predictions.learner_input import (
    LearnerInput,
    Readout,
    Strength,
    chambers_of,
    learner_input_of,
)
from forewarn.analysis.predictions.link import SIGNS, fear
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.analysis.windows.defaults import planned_window, window_rules
from forewarn.analysis.windows.roles import cue_roles
from forewarn.core.arrays import Flags
from forewarn.core.errors import InputError, choices
from forewarn.core.events import SessionEvents
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.analysis import SHORTEST_WINDOW
from forewarn.core.study.model import Study
from forewarn.core.units import MILLISECOND, SECOND

LABELS = ("rat", "group", "phase", "session")
MOST_LEVELS = 8


@dataclass(frozen=True)
class Evidence:
    """The data of one study, as every model is fitted to them."""

    rats: Sequence[Sequence[SessionEvents]]
    """Each rat's sessions, in the order run."""
    trials: pd.DataFrame
    """Every CS of those rats, whether or not responses could be seen in it."""
    windowing: Windowing
    """The one at which models are compared."""
    sign: float
    """−1 if learning suppresses the response, and +1 if it raises it."""
    freezing: bool = False
    """Whether `trials` has each one's per cent of freezing, in place of its counts."""
    rats_differ: bool = True
    """Whether each rat may learn at a speed of its own."""
    levels: Mapping[str, str] = field(default_factory=dict)
    """Each rat's level of ``fits.differ_by``, if that is set. The rats of the first come first."""
    target: Sequence[str] = ()
    """The cues during which a compound was measured."""
    _inputs: dict[Windowing, LearnerInput] = field(default_factory=dict, repr=False)

    @cached_property
    def observed(self) -> pd.DataFrame:
        """The rows of `trials` that are fitted."""
        return scored(self.trials) if self.freezing else observed(self.trials)

    @cached_property
    def is_observed(self) -> Flags:
        """For each row of `trials`, whether it is among the `observed`."""
        return self.trials.index.isin(self.observed.index)

    @property
    def timed(self) -> bool:
        """False if a lab kept only each trial's counts. Each trial is then one window."""
        return not all(log.counted for logs in self.rats for log in logs)

    @cached_property
    def observations(self) -> ResponseCounts | FreezingShares:
        """Of the observed trials."""
        newness = self.learner_input().newness[self.is_observed]
        if self.freezing:
            return FreezingShares.of(self.observed, newness)
        return ResponseCounts.of(self.observed, newness, self.sign)

    @property
    def variation(self) -> Variation:
        """How these rats may differ."""
        rats = self.observed["rat"].unique()
        spread = self.rats_differ and len(rats) >= LEAST_RATS
        if not self.levels or len(rats) < 2:
            return Variation(spread, np.zeros(len(rats), np.int64))
        names = tuple(dict.fromkeys(self.levels.values()))
        return Variation(spread, np.array([names.index(self.levels[rat]) for rat in rats]), names)

    @property
    def readout(self) -> Readout:
        """What the measure follows: all that a rat fears, or only what the CS adds."""
        return fear if self.freezing else np.subtract

    def learner_input(self, windowing: Windowing | None = None) -> LearnerInput:
        """The sessions cut into windows, by default as models are compared, with every trial."""
        if windowing is not None and windowing != self.windowing:
            return learner_input_of(self.rats, windowing, self.target)
        if self.windowing not in self._inputs:
            self._inputs[self.windowing] = learner_input_of(self.rats, self.windowing, self.target)
        return self._inputs[self.windowing]

    def strength(self, model: Model, windowing: Windowing | None = None) -> Strength:
        """The model's predictions for the observed trials, as a function of its parameters."""
        return self.learner_input(windowing).only(self.is_observed).strength(model, self.readout)

    def with_presses(self, pre: ArrayLike, cs: ArrayLike) -> Self:
        """The same sessions, with other counts in the observed trials."""
        trials = self.trials.copy()
        trials.loc[self.observed.index, ["pre_count", "cs_count"]] = np.column_stack([pre, cs])
        parts = ("pre_count", "cs_count", "pre_seconds", "cs_seconds")
        trials["ratio"] = suppression_ratio(*(trials[name] for name in parts))
        return replace(self, trials=trials)

    def each_rat(self) -> list[Self]:
        """The evidence of each rat alone."""
        own = (trials for _, trials in self.trials.groupby("rat", sort=False))
        return [
            replace(self, rats=[logs], trials=trials.reset_index(drop=True), _inputs={})
            for logs, trials in zip(self.rats, own, strict=True)
        ]


def evidence_of(dataset: Dataset) -> Evidence | None:
    """The trials and histories to which models are fitted.

    Excluded rats are left out. An excluded session still teaches the learner, but its responses are
    not fitted. The result is None if no trial has a measure, or no US was given.
    """
    dataset = dataset.without_exclusions()
    return gather(list(dataset.by_rat().values()), dataset.study, dataset.cues)


def gather(
    rats: Sequence[Sequence[SessionEvents]],
    study: Study,
    cues: Sequence[str],
    *,
    planned: bool = False,
) -> Evidence | None:
    """The evidence in each rat's sessions, or None if there is none.

    A rat that never responded says nothing, and is left out. With `planned`, the sessions have not
    been run yet, so every rat is kept that could respond.
    """
    analysis = study.analysis
    logs = [log for own in rats for log in own]
    if not logs or not cues:
        return None
    if not planned and not any(len(log[analysis.us]) or log.counted for log in logs):
        return None  # every model would predict no learning, and seem to fail
    roles = cue_roles(logs, cues)
    cues = list(dict.fromkeys([*cues, *(log.roles.get(r, r) for log in logs for r in roles)]))
    if freezing := analysis.measure == "freezing":
        # A table of counts has no times, so no score can be laid on its trials.
        rats = [timed for own in rats if (timed := [log for log in own if not log.counted])]
        trials = trial_freezing(logs, cues, analysis.counting, by=LABELS, study=study)
        usable = scored(trials)
    else:
        trials = trial_counts(
            logs, cues, analysis.response, analysis.counting, by=LABELS, study=study
        )
        usable = observed(trials)
        if not planned:
            usable = usable[usable["pre_count"] + usable["cs_count"] > 0]
    if usable.empty:
        return None
    chambers = np.array([log.role_of(log.labels.get("chamber", "")) for log in logs], object)
    trials["chamber"] = chambers[trials["log"]]
    names = set(usable["rat"])
    rats = [own for own in rats if own[0].subject in names]
    trials = trials[trials["rat"].isin(names)].reset_index(drop=True)
    trials["presentation"] = trials.groupby(["rat", "cue"]).cumcount() + 1

    window, rules = planned_window(study), window_rules(study)
    # Without planned windows, the CSs fall on no grid, unless the user says that they do.
    irregular = window is None and not {"grid", "shift"} & rules.model_fields_set
    grid = study.fits.grid or ("anchored" if irregular else rules.grid)
    if window is None:
        found = pairings(logs, cues, analysis.us, analysis.counting.cs_duration)
        window = window_reaching_us(found) or _usual_cs(usable)
    window = study.fits.window or window
    windowing = Windowing(
        tuple(roles), analysis.us, window, rules, chambers_of(logs), magnitude=study.fits.magnitude
    )
    sign = 1.0 if freezing else SIGNS[analysis.direction]
    levels = {} if planned else _levels(study, logs, trials)
    windowing = windowing.at(window, grid)
    differ, target = study.fits.rats_differ, analysis.counting.target
    return Evidence(rats, trials, windowing, sign, freezing, differ, levels, target)


def _levels(study: Study, logs: Sequence[SessionEvents], trials: pd.DataFrame) -> dict[str, str]:
    """`Evidence.levels`. Groups come in the study's order, and other levels alphabetically."""
    factor, where = study.fits.differ_by, f"{STUDY_FILE}: fits.differ_by"
    if factor is None:
        return {}
    groups = dict(zip(trials["rat"], trials["group"], strict=True))
    factors = {"group": groups, **rat_factors(study, logs)}
    if factor not in factors:
        raise InputError(where, f"no rat has a {factor}", choices(factor, factors))
    if missing := [rat for rat in groups if rat not in factors[factor]]:
        remedy = "Give every rat one, or remove this setting."
        raise InputError(where, f"{missing[0]} has no {factor}", remedy)
    level_of = {rat: factors[factor][rat] for rat in groups}
    found = sorted(set(level_of.values()))
    if len(found) > MOST_LEVELS:
        problem = f"{factor} has {len(found)} levels, and at most {MOST_LEVELS} can be compared"
        raise InputError(where, problem, "Name another column, or remove this setting.")
    order = list(group_order(study, found)) if factor == "group" else found
    return dict(sorted(level_of.items(), key=lambda pair: order.index(pair[1])))


def _usual_cs(trials: pd.DataFrame) -> int:
    """The longest CS within 5% of the median: a window that holds a CS despite a clock's jitter."""
    seconds = trials["cs_seconds"]
    longest = seconds[seconds <= 1.05 * seconds.median()].max()
    return max(round(longest * SECOND / MILLISECOND) * MILLISECOND, SHORTEST_WINDOW)
