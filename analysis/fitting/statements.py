"""What the fits' tables say, in plain words: which model did best, and where it fails."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from forewarn.analysis.behaviour.measures import Measure
from forewarn.analysis.behaviour.vocabulary import Vocabulary
from forewarn.analysis.behaviour.wording import joined
from forewarn.analysis.fitting.confidence import IDENTIFIED, NOT_IDENTIFIED, ON_BOUND
from forewarn.analysis.fitting.hypotheses import CEILING, FLOOR
from forewarn.analysis.fitting.parameter_space import (
    GAIN_RATIO,
    GAIN_SD,
    LEARNING_RATIO,
    LEARNING_SD,
)
from forewarn.core.units import SECOND, format_duration

_MOST_PLACES = 3


def seconds_text(seconds: float) -> str:
    """Seconds as a duration with its unit, for a sentence or an axis: ``2 min``."""
    return re.sub("(?<=[0-9])(?=[a-z])", " ", format_duration(round(seconds * SECOND)))


@dataclass(frozen=True)
class Findings:
    """The tables of results/fits, and the words in which to speak of them."""

    comparison: pd.DataFrame
    differences: pd.DataFrame
    parameters: pd.DataFrame
    checks: pd.DataFrame
    titles: Mapping[str, str]
    words: Vocabulary
    measure: Measure

    @property
    def models(self) -> pd.DataFrame:
        """The comparison, without the floor and the ceiling."""
        return self.comparison[self.comparison["role"] == "model"]

    @property
    def best(self) -> str:
        """The best predictor of left-out rats or, for one rat, the model with the lowest AIC."""
        return str(self.models["model"].iloc[0])

    def headline(self) -> str:
        """Which model did best, and the worst place in which it fails."""
        if self._learned_nothing() and not self._own_checks["misfit"].any():
            return self._ranking()[0]
        return f"{self._ranking()[0]} {self._misfits(most=1)}"

    def conclusions(self) -> list[str]:
        """Sentences on which model did best, where it fails, and how the rats differ."""
        if self._learned_nothing():
            return [*self._ranking(), self._misfits(_MOST_PLACES)]
        said = [*self._ranking(), self._misfits(_MOST_PLACES), *self._against_group_means()]
        return [*said, *self._differences_between_rats(), *self._warnings()]

    @property
    def _against(self) -> pd.DataFrame:
        """The best model's lead over each other one."""
        return self.differences[self.differences["model_a"] == self.best].set_index("model_b")

    @property
    def _own_parameters(self) -> pd.DataFrame:
        return self.parameters[self.parameters["model"] == self.best]

    @property
    def _own_checks(self) -> pd.DataFrame:
        return self.checks[self.checks["model"] == self.best]

    def _learned_nothing(self) -> bool:
        return bool(self._against["cv_low"][FLOOR] <= 0)

    def _ranking(self) -> list[str]:
        models, title, animals = self.models, self.titles[self.best], self.words.animals
        if models["rats"].iloc[0] < 2:
            alone = f"The models cannot be cross-validated on one {self.words.animal}"
            return [f"{alone}, and {title} has the lowest AIC."]
        if self._learned_nothing():
            return [
                f"No model predicts these {animals} reliably better than assuming no learning, so "
                "the models' ranking and parameters mean little.",
                f"{title} comes closest.",
            ]
        if len(models) == 1:
            return [f"{title} predicts these {animals} reliably better than assuming no learning."]
        leads = self._against["cv_low"]
        close = [self.titles[name] for name in models["model"].iloc[1:] if not leads[name] > 0]
        said = [f"{title} predicts these {animals} reliably better than any other model fitted."]
        if close:
            rest = f"but not reliably better than {joined(close)}"
            said = [f"{title} predicts these {animals} best, {rest}."]
        by_aic = models["model"].iloc[models["aic"].argmin()]
        return said if by_aic == self.best else [*said, f"AIC prefers {self.titles[by_aic]}."]

    def _misfits(self, most: int) -> str:
        """Where the best model fails: the worst block of each of the `most` worst series."""
        own, title = self._own_checks, self.titles[self.best]
        missed = own[own["misfit"].astype(bool)]
        if missed.empty:
            return f"No block of trials departs from {title} by more than chance allows."
        missed = missed.assign(gap=abs(missed["observed"] - missed["predicted"]))
        worst = missed.sort_values("gap", ascending=False, kind="stable")
        worst = worst.drop_duplicates(["group", "phase", "cue"]).head(most)
        places = "; ".join(self._place(row, own) for row in worst.to_dict("records"))
        lead = "most of all in" if len(worst) < len(missed) else "namely in"
        return f"{title} fails in {len(missed)} of {len(own)} blocks of trials, {lead} {places}."

    def _place(self, block: Mapping[Hashable, Any], checks: pd.DataFrame) -> str:
        """Such as ``trials 1 to 4 of test in group A (ratio 0.80 observed, 0.50 predicted)``."""
        first, last = block["first_trial"], block["last_trial"]
        text = f"trial {first}" if first == last else f"trials {first} to {last}"
        if checks["cue"].nunique() > 1:
            text = f"{block['cue']} {text}"
        if isinstance(block["phase"], str):
            text += f" of {block['phase']}"
        if checks["group"].nunique() > 1:
            text += f" in group {block['group']}"
        pattern = "{:.0f}%" if self.measure.ceiling == 100 else "{:.2f}"
        observed, predicted = (pattern.format(block[name]) for name in ("observed", "predicted"))
        return f"{text} ({self.measure.noun} {observed} observed, {predicted} predicted)"

    def _against_group_means(self) -> list[str]:
        if not self._against["cv_high"][CEILING] < 0:
            return []
        title = self.titles[self.best]
        return [f"The groups' own means predict reliably better, so {title} misses something."]

    def _differences_between_rats(self) -> list[str]:
        said, animals = [], self.words.animals
        for row in self._own_parameters.to_dict("records"):
            interval = f"{row['ci_low']:.2f} to {row['ci_high']:.2f}"
            numbers = f"{row['estimate']:.2f} (95% interval {interval})"
            if row["parameter"] == LEARNING_SD and row["status"] == IDENTIFIED:
                said.append(
                    f"The {animals} differ in how fast they learn: the SD of the log of their "
                    f"learning rates is {numbers}."
                )
            elif row["parameter"].startswith((GAIN_RATIO, LEARNING_RATIO)):
                known = numbers if row["status"] == IDENTIFIED else f"uncertain: {row['note']}"
                said.append(f"The {row['meaning']}, is {known}.")
        return said

    def _warnings(self) -> list[str]:
        """On parameters that sit on a bound, or that the data do not identify."""
        own, title = self._own_parameters, self.titles[self.best]
        no_spread = own["parameter"].isin([GAIN_SD, LEARNING_SD]) & (
            own["status"] == ON_BOUND["lower"]
        )
        own = own[~no_spread & ~own["parameter"].str.startswith((GAIN_RATIO, LEARNING_RATIO))]
        said = []
        if len(bounded := own[own["status"].isin(ON_BOUND.values())]):
            listed = "; ".join("the " + bounded["meaning"] + " is " + bounded["status"])
            said.append(
                f"The fit of {title} stops at the edge of the range that was searched: {listed}. "
                "Such a value is a limit, not an estimate, and the model may be imitating another."
            )
        if len(unknown := own[own["status"] == NOT_IDENTIFIED]):
            said.append(f"The data do not settle {joined('the ' + unknown['meaning'])}.")
        return said
