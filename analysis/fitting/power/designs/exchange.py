"""The search itself: change one setting of one group at a time, for as long as that helps.

Each possible mistake, such as taking 2 min for 4 min, has a separation, which `shortfalls`
estimates without fitting. A design's score is the harmonic mean of its separations, so the hardest
mistakes count most. Shocks have a price: twice as many must raise the score by 19%. There are three
starts for each number of groups and length of CS, and `space` lists the choices.

The result is the best design that was reached, for the study's virtual rats, and may not be the
best there is. The study's seed fixes it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from math import inf, log

import numpy as np

from forewarn.analysis.fitting.power.designs.settings import settings_of
from forewarn.analysis.fitting.power.designs.shortfalls import Table, shortfalls
from forewarn.analysis.fitting.power.designs.space import (
    PAIRINGS,
    DesignSpace,
    Regimen,
    TrainingDesign,
)
from forewarn.analysis.fitting.power.planned_study import planned_rats, planned_study
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.arrays import Floats
from forewarn.core.errors import InputError
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.model import Study
from forewarn.core.units import format_duration

_PRICE_OF_SHOCKS = 0.25
"""Twice the shocks must give 2 to this power, or 1.19, times the separation."""
_PRICE_OF_A_REPEAT = 10
"""For a group that is treated just as another is. It outweighs any gain."""
_STARTS = 3
"""For each length of CS and number of groups."""
_RATS = 4
"""Whose trial orders stand for a group's."""
_LEAST_SEPARATION = 0.1
"""Added to each, so that a design with one hopeless mistake can still gain on the others."""


Rated = tuple[float, TrainingDesign]
"""A design, after its `Judge.merit`."""


def best_with_cs(
    space: DesignSpace, cs_duration: int, progress: Callable[[str], None] = lambda _: None
) -> Rated:
    """The design with the most separation for its shocks, of those reached with this length of CS.

    The searches for different lengths share nothing, so they can be made side by side.
    """
    _check_room(space)
    judge, found = Judge(space, cs_duration), []
    for groups in space.group_counts:
        for start in range(_STARTS):
            design = _climb(judge, _first_design(judge, groups, start))
            found.append((judge.merit(design), design))
            starts = len(space.group_counts) * _STARTS
            progress(f"CS of {format_duration(cs_duration)}, start {len(found)} of {starts}")
    return best_of(found)


def best_of(found: Iterable[Rated]) -> Rated:
    """In a tie, the first."""
    return max(found, key=lambda each: each[0])


def _check_room(space: DesignSpace) -> None:
    """Refuse a study that has no room for even the smallest design, with the reason."""
    cs_duration = space.cs_durations[-1]
    least = Regimen(space.shock_times(cs_duration)[0], PAIRINGS[0], 0, 0)
    rats = len(space.study.roster)
    shocks = min(
        space.shocks(TrainingDesign(cs_duration, (least,) * groups, rats // groups))
        for groups in space.group_counts
    )
    if shocks > space.most_shocks:
        problem = f"the smallest design has {shocks:,} shocks, which is over {space.most_shocks:,}"
        raise InputError("--most-shocks", problem, "Plan fewer rats or sessions of conditioning.")
    try:
        planned_rats(_one_group(space, cs_duration, least))
    except InputError as error:
        problem = f"with only {PAIRINGS[0]} pairings a session, {error.problem}"
        raise InputError(STUDY_FILE, problem, error.remedy) from None


def _one_group(space: DesignSpace, cs_duration: int, regimen: Regimen) -> Study:
    # The design that is written keeps the study's seed, so the search never sees its orders.
    seed = int(generator(space.study.seed, "design search").integers(2**31))
    settings = settings_of(space, TrainingDesign(cs_duration, (regimen,), _RATS))
    return Study.model_validate(settings | {"seed": seed})


class Judge:
    """Scores the designs that have one length of CS."""

    def __init__(self, space: DesignSpace, cs_duration: int) -> None:
        self.space, self.cs_duration = space, cs_duration
        self._table = cache(self._work_out)

    def separations(self, design: TrainingDesign) -> Floats | None:
        """For each mistake. None if a group would pass a limit, or overfill its sessions."""
        tables = [table for each in design.regimens if (table := self._table(each)) is not None]
        if len(tables) < len(design.regimens):
            return None
        return np.asarray(design.rats_per_group * np.sum(tables, axis=0).min(axis=(1, 2)), float)

    def merit(self, design: TrainingDesign) -> float:
        """The log of the harmonic mean separation, which the worst mistakes rule, less prices."""
        shocks = self.space.shocks(design)
        if shocks > self.space.most_shocks or (separations := self.separations(design)) is None:
            return -inf
        mean = 1 / np.mean(1 / (separations + _LEAST_SEPARATION))
        repeats = len(design.regimens) - len(set(design.regimens))
        return log(mean) - _PRICE_OF_SHOCKS * log(shocks) - _PRICE_OF_A_REPEAT * repeats

    def _work_out(self, regimen: Regimen) -> Table | None:
        try:
            study = _one_group(self.space, self.cs_duration, regimen)
            rats = planned_rats(study)
        except InputError:
            return None
        return shortfalls(planned_study(study, rats=rats), self.space.question)


def _first_design(judge: Judge, groups: int, start: int) -> TrainingDesign:
    """One with the fewest shocks. They come at random times, but at the earliest in one start."""
    space = judge.space
    rng = generator(space.study.seed, "design search", judge.cs_duration, groups, start)
    times = space.shock_times(judge.cs_duration)
    chosen = np.resize(rng.permutation(times), groups) if start else [times[0]] * groups
    regimens = tuple(Regimen(int(time), PAIRINGS[0], 0, 0) for time in chosen)
    return TrainingDesign(judge.cs_duration, regimens, len(space.study.roster) // groups)


def _climb(judge: Judge, design: TrainingDesign) -> TrainingDesign:
    """Give each group in turn the best variant of its regimen, until none has a better one."""
    merit, improved = judge.merit(design), True
    while improved:
        improved = False
        for group in range(len(design.regimens)):
            before, own, after = (
                design.regimens[:group],
                design.regimens[group],
                design.regimens[group + 1 :],
            )
            for variant in judge.space.variants(own, judge.cs_duration):
                changed = replace(design, regimens=(*before, variant, *after))
                if (its_merit := judge.merit(changed)) > merit:
                    design, merit, improved = changed, its_merit, True
    return replace(design, regimens=tuple(sorted(design.regimens)))
