"""The periods that a planned study's report will test, and virtual rats' behaviour in them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from forewarn.analysis.behaviour.selection import compared_cues, select_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.fitting.evidence import LABELS
from forewarn.analysis.fitting.power.planned_study import PlannedStudy
from forewarn.analysis.models.model import Model
from forewarn.analysis.predictions.learner_input import learner_input_of
from forewarn.analysis.predictions.link import excitation
from forewarn.analysis.virtual_rats.freezing import fear_of_chamber, stretches
from forewarn.analysis.virtual_rats.simulated_counts import CountSource
from forewarn.analysis.windows.roles import by_role
from forewarn.core.arrays import Floats
from forewarn.core.errors import InputError
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND


@dataclass(frozen=True)
class TestedPeriods:
    """A rat's value over some periods is the sum of their parts over the sum of their wholes."""

    table: pd.DataFrame
    """Labelled like test trials, and indexed from 0. ``period`` is ``cs`` or freezing's ``pre``."""
    draw: Callable[[Generator, int], tuple[Floats, Floats]]
    """Gives each period's part and whole in that many studies: studies × periods."""
    size: int
    """How many periods are simulated for each study, tested or not."""


def periods_of(design: PlannedStudy, model: Model) -> TestedPeriods:
    """For rats that learn by `model`."""
    source = design.source(model)
    return _freezing(design, source) if design.evidence.freezing else _counts(design, source)


def _selected(trials: pd.DataFrame, study: Study) -> pd.DataFrame:
    tested = select_test(trials, study)
    if not compared_cues(tested, study):
        problem = "it selects no trial at which the measure can be taken"
        raise InputError(f"{STUDY_FILE}: analysis.test", problem, "Name a phase that has some.")
    return tested.assign(period="cs")


def _counts(design: PlannedStudy, source: CountSource) -> TestedPeriods:
    observed = design.evidence.observed
    tested = _selected(observed, design.study)
    columns = observed.index.get_indexer(tested.index)
    # Where the two periods differ in length, both counts are scaled to the shorter.
    shorter = np.minimum(source.pre_seconds, source.cs_seconds)
    pre_scale, cs_scale = shorter / source.pre_seconds, shorter / source.cs_seconds

    def draw(rng: Generator, studies: int) -> tuple[Floats, Floats]:
        pre, cs = source.draw(rng, studies)
        matched_pre, matched_cs = (pre * pre_scale)[:, columns], (cs * cs_scale)[:, columns]
        return matched_cs, matched_pre + matched_cs

    return TestedPeriods(tested.reset_index(drop=True), draw, len(observed))


def _freezing(design: PlannedStudy, source: CountSource) -> TestedPeriods:
    population, evidence = source.population, design.evidence
    met = learner_input_of(evidence.rats, population.windowing, evidence.target)
    met = met.only(evidence.is_observed)
    before = met.strength(population.model, lambda _, context: excitation(context))
    trials = evidence.observed.assign(
        fear=source.strength,
        fear_before=before(population.settings.parameters)[:, 0],
        newness=source.newness,
        seconds=source.cs_seconds,
    )
    every = pd.concat([trials, *_context_tests(design, source)], ignore_index=True)
    during = _selected(every, design.study)
    cued = during[during["pre_seconds"] > 0]
    pre = cued.assign(
        period="pre", fear=cued["fear_before"], newness=0.0, seconds=cued["pre_seconds"]
    )
    table = pd.concat([during, pre], ignore_index=True)
    fear, newness, seconds = table[["fear", "newness", "seconds"]].to_numpy(float).T
    rat = pd.factorize(table["rat"])[0]

    def draw(rng: Generator, studies: int) -> tuple[Floats, Floats]:
        _, gain = population.draw_rats(rng, (studies, rat.max() + 1))
        shares = population.draw_freezing(rng, fear, newness, gain[:, rat])
        return shares * seconds, np.broadcast_to(seconds, shares.shape)

    return TestedPeriods(table, draw, len(table))


def _context_tests(design: PlannedStudy, source: CountSource) -> list[pd.DataFrame]:
    """For each session with no cue, a row for each of its stretches."""
    population, tables = source.population, []
    for logs in design.rats:
        for number, log in enumerate(map(by_role, logs), 1):
            if any(len(log[cue]) for cue in population.windowing.cues):
                continue
            onset, end = stretches(np.array([log.start]), np.array([log.end]))
            columns = {
                **{name: log.label(name) for name in (*LABELS, "chamber")},
                "cue": NO_CUE,
                "stimulus": NO_CUE,
                "fear": fear_of_chamber(population, logs[:number], onset),
                "newness": 0.0,
                "seconds": (end - onset) / SECOND,
            }
            tables.append(pd.DataFrame(columns))
    return tables
