"""The tests that a study's report will make, ready to be run on many simulated studies at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.analysis.dataset.factors import rat_factors
from forewarn.analysis.statistics.comparisons import (
    Comparison,
    check_tested,
    comparisons,
    study_contrasts,
)
from forewarn.analysis.statistics.contrasts import ALPHA, Estimate, estimate_contrast, holm
from forewarn.analysis.statistics.terms import Term
from forewarn.analysis.statistics.verdicts import yoked_contrasts, yoked_groups
from forewarn.core.arrays import Flags, Floats, Indices
from forewarn.core.study.model import Study
from forewarn.schedules.allocation import allocate


@dataclass(frozen=True)
class PlannedTest:
    """A comparison, and where its terms are in an array of … × cells × groups × rats."""

    comparison: Comparison
    cells: dict[str, int]
    members: dict[str, Flags]
    """For each term, whether it takes each rat: groups × rats."""

    def estimate(self, values: Floats, size: int) -> Estimate:
        """The report's test, on the first `size` rats of each group."""
        own = {
            name: values[..., cell, :, :size][..., self.members[name][:, :size]]
            for name, cell in self.cells.items()
        }
        return estimate_contrast(own, self.comparison.contrast)


@dataclass(frozen=True)
class PlannedTests:
    tests: list[PlannedTest]
    planned: int
    """The first so many are a Holm family of their own. Any others are corrected with them."""
    cells: list[Indices]
    """Each lists the rows of the tested periods that some term pools."""

    def reliable(self, p: Floats) -> Flags:
        """Which of … × tests pass Holm's correction, as the report makes it."""
        adjusted = [holm(p[..., : self.planned]), holm(p)[..., self.planned :]]
        return np.concatenate(adjusted, axis=-1) < ALPHA


def planned_tests(study: Study, periods: pd.DataFrame, most_rats: int) -> PlannedTests:
    """The study's tests, on the table of its `TestedPeriods`, for up to `most_rats` a group."""
    contrasts, tested = study_contrasts(study), periods[periods["period"] == "cs"]
    check_tested(contrasts, study, tested)
    planned = comparisons(contrasts, tested, study)
    added = comparisons(
        yoked_contrasts(contrasts, yoked_groups(study, study.groups)), tested, study
    )
    cells: dict[tuple[int, ...], int] = {}
    tests = []
    factors = {factor for each in contrasts for term in each.terms.values() for factor in term.rats}
    rats = _enlarged_groups(study, sorted(factors - {"group"}), most_rats)
    for comparison in [*planned, *added]:
        own_cells, members = {}, {}
        for name in comparison.contrast.weights:
            term = comparison.contrast.term(name)
            rows = Term({}, term.trials).rows(comparison.trials(periods), {})
            rows = rows[rows["period"] == term.trials.get("period", "cs")]
            own_cells[name] = cells.setdefault(tuple(rows.index), len(cells))
            is_member = rats.index.isin(Term(term.rats, {}).rows(rats, {}).index)
            members[name] = is_member.reshape(len(study.groups), most_rats)
        tests.append(PlannedTest(comparison, own_cells, members))
    return PlannedTests(tests, len(planned), [np.array(rows, np.int64) for rows in cells])


def _enlarged_groups(study: Study, factors: Sequence[str], size: int) -> pd.DataFrame:
    """`size` rats for each group in turn, with their levels of the `factors`.

    The first rats of a group, however many, have the levels in about the planned proportions.
    """
    allocations = allocate(study)
    levels_of = rat_factors(study, allocations=allocations)
    rows = []
    for group in study.groups:
        planned = Counter(
            tuple(levels_of[factor].get(each.rat) for factor in factors)
            for each in allocations
            if each.group == group
        ) or Counter([(None,) * len(factors)])
        turns = [((n + 0.5) / planned[levels], levels) for levels in planned for n in range(size)]
        turns.sort(key=lambda turn: turn[0])
        rows += [(group, *levels) for _, levels in turns[:size]]
    return pd.DataFrame(rows, columns=["group", *factors])
