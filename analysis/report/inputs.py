"""What the report is written from, and the facts that several of its parts need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from forewarn.analysis.behaviour.compounds import trial_names
from forewarn.analysis.behaviour.default_test import LAST
from forewarn.analysis.behaviour.measures import RATIO, Measure, measure_of
from forewarn.analysis.behaviour.pairings import Pairings, pairings
from forewarn.analysis.behaviour.phase_course import phase_course
from forewarn.analysis.behaviour.selection import chosen_test, select_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.study_ratios import included
from forewarn.analysis.behaviour.vocabulary import Vocabulary, vocabulary
from forewarn.analysis.behaviour.wording import joined
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.statistics.comparisons import study_contrasts
from forewarn.analysis.statistics.planned import Contrast
from forewarn.analysis.windows.roles import cue_roles


@dataclass(frozen=True)
class ReportInput:
    data: Dataset
    tables: Mapping[str, pd.DataFrame]
    """Those of results/, by name."""
    fits: Mapping[str, Any] | None = None
    """What the section on learning models shows, or None if no model was fitted."""

    @cached_property
    def words(self) -> Vocabulary:
        return vocabulary(self.data)

    @property
    def measure(self) -> Measure:
        return measure_of(self.data.study)

    @property
    def of_ratios(self) -> bool:
        """Whether the measure is the ratio, and not freezing."""
        return self.measure is RATIO

    @property
    def unit(self) -> str:
        """What follows a difference in the measure."""
        return "" if self.of_ratios else " percentage points"

    @property
    def margin(self) -> str:
        """The margin of equivalence, such as ``±0.1``."""
        return f"±{self.data.study.analysis.equivalence:g}{self.unit}"

    @cached_property
    def cues(self) -> list[str]:
        """The cues that occur, each by its role if it has one."""
        return cue_roles(self.data.logs, self.data.cues)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return study_contrasts(self.data.study, self.data)

    @cached_property
    def has_papers_groups(self) -> bool:
        """Whether the groups are those of Granger and Schlimmer's test, so that their terms fit."""
        groups = set(self.data.groups)
        return "C" in groups and bool(groups & {"PW", "PW_yoked", "PR"})

    @cached_property
    def has_windows(self) -> bool:
        """Whether there are contingencies to count, which needs timed cues and USs."""
        return bool(self.tables["windows"]["us_count"].any())

    @cached_property
    def pairings(self) -> list[Pairings]:
        """Those of each of the dataset's sessions, with cues named as in the tables."""
        data, settings = self.data, self.data.study.analysis
        found = pairings(data.logs, data.cues, settings.us, settings.counting.cs_duration)
        names = trial_names(data.logs, data.cues, data.study)
        return [replace(each, cue=own.cue) for each, own in zip(found, names, strict=True)]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every trial at which the measure could be taken."""
        return self.measure.trials(self.data)

    @property
    def cue_trials(self) -> int:
        """How many were measured. A session with no cue has a row of `trials` too."""
        return int((self.trials["cue"] != NO_CUE).sum())

    @cached_property
    def course(self) -> pd.DataFrame:
        return phase_course(self.trials, self.data.study)

    @cached_property
    def test_trials(self) -> pd.DataFrame:
        """Less those that are excluded."""
        return included(select_test(self.trials, self.data.study))

    @cached_property
    def tested(self) -> str:
        """Which trials are pooled, in words."""
        test = chosen_test(self.data.study, self.trials)
        sessions = test.sessions or ()
        named = [session for session in sessions if session != LAST]
        parts = []
        if named:
            parts.append(f"{'sessions' if len(named) > 1 else 'session'} {joined(named)}")
        if LAST in sessions:
            parts.append("its last session")
        text = " and ".join(parts)
        if len(test.phases) > 1:
            phases = f"the {joined(test.phases)} phases (each apart)"
        else:
            phases = f"the {test.phase} phase" if test.phase else ""
        text = " of ".join(filter(None, [text, phases])) or "every session"
        if test.trials:
            each_cue = " of each cue" if len(self.cues) > 1 else ""
            tested = self.trials[self.trials["phase"].isin(test.phases)]
            several = tested.groupby("phase")["session"].nunique().max() > 1
            each_session = "each session of " if several and not parts else ""
            text = f"{_places(test.trials)}{each_cue} in {each_session}{text}"
        return text


def _places(places: Sequence[int]) -> str:
    if len(places) == 1:
        return f"trial {places[0]}"
    is_run = len(places) > 2 and places[-1] - places[0] == len(places) - 1
    return f"trials {places[0]} to {places[-1]}" if is_run else f"trials {joined(places, 100)}"
