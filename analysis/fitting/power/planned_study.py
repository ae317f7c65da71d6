"""A study as it is planned, ready to be run many times over on virtual rats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.random import Generator

from forewarn.analysis.fitting.evidence import Evidence, gather
from forewarn.analysis.fitting.hypotheses import Hypothesis, hypotheses_of
from forewarn.analysis.fitting.observation.counts import ResponseCounts
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.analysis.models.model import Model
from forewarn.analysis.virtual_rats.population import Population, population_of
from forewarn.analysis.virtual_rats.simulated_counts import CountSource, count_source, planned_logs
from forewarn.core.errors import InputError
from forewarn.core.events import FREEZING, Events, SessionEvents
from forewarn.core.folder import STUDY_FILE
from forewarn.core.plan import SHOCK
from forewarn.core.study.model import Study
from forewarn.schedules.plans import plan_study

_SCORED = Events(np.zeros(1, np.int64), np.zeros(1, np.int64))
"""A bout of no length, which marks a session as one whose freezing is scored."""


@dataclass(frozen=True)
class PlannedStudy:
    """A study, with its rats' sessions as they would be delivered."""

    study: Study
    folder: Path | None
    """Where a user's models are looked for."""
    rats: Sequence[Sequence[SessionEvents]]
    """Each rat's sessions, even if none of them has a CS."""
    evidence: Evidence
    """Of the planned sessions, with no presses."""

    @cached_property
    def population(self) -> Population:
        return population_of(self.study, self.folder)

    @cached_property
    def hypotheses(self) -> dict[str, Hypothesis]:
        return hypotheses_of(self.study, self.folder, self.evidence.windowing.stimuli)

    @cached_property
    def rivals(self) -> dict[str, Hypothesis]:
        """The models that are quick enough to be fitted hundreds of times."""
        every = self.hypotheses.items()
        return {name: h for name, h in every if h.model.quick}

    @property
    def own_hypothesis(self) -> Hypothesis:
        """The virtual rats' model, as the study would fit it."""
        model = self.population.model
        return self.hypotheses.get(model.name, Hypothesis(model))

    def source(self, model: Model | None = None, window: int | None = None) -> CountSource:
        """The study's virtual rats, or rats like them that use another model or window.

        Another model has its default slope and parameters, but for those that the fits hold.
        """
        rats = self.population
        if model is not None and model.name != rats.model.name:
            held = self.hypotheses[model.name].held if model.name in self.hypotheses else {}
            settings = rats.settings.model_copy(update={"parameters": held, "slope": None})
            rats = replace(rats, model=model, settings=settings)
        if window is not None:
            rats = replace(rats, windowing=replace(rats.windowing, window=window))
        return count_source(rats, self.evidence.rats, self.evidence.observed, self.evidence.target)

    def simulate(self, source: CountSource, rng: Generator) -> Observations:
        """The counts or the freezing of one study of these virtual rats."""
        planned = self.evidence.observations
        if isinstance(planned, ResponseCounts):
            pre, cs = source.draw(rng)
            return planned.with_presses(pre[0], cs[0])
        return planned.with_shares(source.draw_freezing(rng)[0])

    def with_rats(self, more: Sequence[Sequence[SessionEvents]]) -> "PlannedStudy":
        """With the sessions of further rats."""
        return planned_study(self.study, self.folder, [*self.rats, *more])


def planned_rats(study: Study) -> list[list[SessionEvents]]:
    """Each rat's sessions, as a faultless box would log them, with no presses."""
    return [planned_logs(plan) for plan in plan_study(study)]


def planned_study(
    study: Study, folder: Path | None = None, rats: Sequence[Sequence[SessionEvents]] | None = None
) -> PlannedStudy:
    """Plan a study for simulation. `rats` gives each rat's sessions, if not those planned."""
    analysis = study.analysis
    if (analysis.us, analysis.response, analysis.direction) != (SHOCK, "lever", "aversive"):
        raise InputError(
            f"{STUDY_FILE}: analysis",
            "virtual rats know only how a shock causes freezing and suppresses responding",
            "Leave `us`, `response` and `direction` at their defaults.",
        )
    rats = planned_rats(study) if rats is None else rats
    if analysis.measure == "freezing":
        rats = [
            [replace(log, events={**log.events, FREEZING: _SCORED}) for log in logs]
            for logs in rats
        ]
    cues = [cue for cue in study.rig.cues if any(len(log[cue]) for logs in rats for log in logs)]
    evidence = gather(rats, study, cues, planned=True)
    if evidence is None:
        where, needs = " where a rat has a lever", "food and trials"
        if analysis.measure == "freezing":
            where, needs = "", "trials"
        raise InputError(
            f"{STUDY_FILE}: phases",
            f"no CS is planned{where}, so nothing would be measured",
            f"Add a test phase, with {needs}.",
        )
    return PlannedStudy(study, folder, rats, evidence)
