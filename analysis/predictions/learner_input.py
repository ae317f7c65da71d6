"""Rats' sessions cut into a learner's windows, with the places where each CS is predicted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from forewarn.analysis.behaviour.presentations import Presentations, presentations
from forewarn.analysis.models.history import Histories, Probes
from forewarn.analysis.models.model import Model
from forewarn.analysis.models.parameters import Values
from forewarn.analysis.predictions.link import newness
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.analysis.windows.sequence import WindowSequence
from forewarn.core.arrays import Flags, Floats, Indices
from forewarn.core.events import SessionEvents
from forewarn.core.study.analysis import JITTER

Strength = Callable[[Values], Floats]
"""From parameters' values to what each CS adds to the prediction: trials × parameter sets."""

Readout = Callable[[Floats, Floats], Floats]
"""From the predictions with a CS and without it, to what the rat responds to."""


def chambers_of(logs: Iterable[SessionEvents]) -> tuple[str, ...]:
    """The sessions' chambers or their roles, in order of first use. One with no name is ""."""
    return tuple(dict.fromkeys(log.role_of(log.labels.get("chamber", "")) for log in logs))


@dataclass(frozen=True)
class RatSessions:
    """What a `LearnerInput` was cut from. It is cut at the event times only if a model asks."""

    rats: Sequence[Sequence[SessionEvents]]
    windowing: Windowing
    target: Sequence[str] = ()
    """The cues during which a compound is measured, and so predicted."""

    def cut(self, timed: bool) -> "LearnerInput":
        return _joined([self._one_rat(logs, timed) for logs in self.rats])

    @cached_property
    def timed(self) -> "LearnerInput":
        return self.cut(timed=True)

    def _one_rat(self, logs: Sequence[SessionEvents], timed: bool) -> "LearnerInput":
        windowing, cues = self.windowing, self.windowing.cues
        logs = windowing.with_times(logs)
        windows = windowing.stretches(logs) if timed else windowing.windows(logs)
        history = windowing.history(logs, windows)

        trials = [presentations(log, cues) for log in logs]
        session = np.repeat(np.arange(len(logs)), [len(each) for each in trials])
        shown = windowing.contexts(logs)[session]
        shown[:, : len(cues)] = np.concatenate([each.present for each in trials])
        trial_onset = np.concatenate([each.onset for each in trials])
        trial, window, onset, weight = _parts(windows, session, trial_onset)
        asked = shown[trial]
        if self.target:
            measured = [presentations(log, cues, self.target) for log in logs]
            weight, begun = _during_target(trials, measured, trial, onset, weight)
            asked[:, : len(cues)] &= begun[trial]
        if timed:  # the cues of a serial compound each have their own parts
            asked[np.isin(trial, windows.trial)] = history.present[windows.window]
        return LearnerInput(
            history,
            rat=np.zeros(len(shown), np.int64),
            shown=shown,
            newness=newness(shown[:, : len(cues)]),
            number=np.arange(len(shown)),
            trial=trial,
            window=window,
            onset=onset,
            weight=weight,
            asked=asked,
            cue_count=len(cues),
            sessions=self,
        )


@dataclass(frozen=True)
class LearnerInput:
    """Every window of every rat, and where its trials fall among them.

    A CS may span several windows. The piece of it that falls in one window is a part.
    """

    histories: Histories
    """One for each rat."""
    rat: Indices
    """For each trial, the number of its history."""
    shown: Flags
    """Trials × stimuli: the trial's cues and its context."""
    newness: Floats
    """For each trial, from `link.newness`."""
    number: Indices
    """For each trial, its place among all those of the `sessions`."""
    trial: Indices
    """For each part, its trial. Every trial has at least one part."""
    window: Indices
    """For each part, its window within the rat's history."""
    onset: Indices
    """For each part, when that window starts in its session."""
    weight: Floats
    """For each part, its share of the CS."""
    asked: Flags
    """Parts × stimuli: those whose prediction it takes."""
    cue_count: int
    """How many of the stimuli are cues. The contexts follow them."""
    sessions: RatSessions

    def for_model(self, model: Model) -> "LearnerInput":
        """The same trials as this model gets them: a timed one's windows end at each event."""
        if not model.timed:
            return self
        every = self.sessions.timed
        return every.only(np.isin(every.number, self.number))

    def only(self, trials: Flags) -> Self:
        """To predict only the trials that are flagged. The learner still meets every window."""
        parts = trials[self.trial]
        return replace(
            self,
            rat=self.rat[trials],
            shown=self.shown[trials],
            newness=self.newness[trials],
            number=self.number[trials],
            trial=(np.cumsum(trials) - 1)[self.trial[parts]],
            window=self.window[parts],
            onset=self.onset[parts],
            weight=self.weight[parts],
            asked=self.asked[parts],
        )

    def strength_of_parts(self, model: Model, readout: Readout = np.subtract) -> Strength:
        """By default, the prediction with the CS less that without it: parts × parameter sets.

        A timed model needs the parts of `for_model`.
        """
        # Each part has two probes in a row: with its cues, and with its context alone.
        asked = np.repeat(self.asked, 2, axis=0)
        asked[1::2, : self.cue_count] = False
        probes = Probes(self.rat[self.trial].repeat(2), self.window.repeat(2), asked)
        predict = model.prober(self.histories, probes)

        def strength(values: Values) -> Floats:
            predictions = predict(values)
            with np.errstate(invalid="ignore", over="ignore"):  # where a rule diverges
                return readout(predictions[::2], predictions[1::2])

        return strength

    def strength(self, model: Model, readout: Readout = np.subtract) -> Strength:
        """The same for each trial, as the mean over its windows weighted by overlap."""
        met = self.for_model(model)
        of_parts = met.strength_of_parts(model, readout)
        if len(met.trial) == len(met.rat):
            return of_parts
        firsts = np.flatnonzero(np.diff(met.trial, prepend=-1))

        def strength(values: Values) -> Floats:
            with np.errstate(invalid="ignore", over="ignore"):
                return np.add.reduceat(of_parts(values) * met.weight[:, None], firsts)

        return strength


def learner_input_of(
    rats: Iterable[Sequence[SessionEvents]], windowing: Windowing, target: Sequence[str] = ()
) -> LearnerInput:
    """From each rat's sessions in the order run. Its trials are those of `trial_counts`."""
    return RatSessions(list(rats), windowing, target).cut(timed=False)


def _joined(inputs: Sequence[LearnerInput]) -> LearnerInput:
    """Several sets of rats as one, with their rats and trials numbered on."""
    rats, trials = [], []
    rats_before = trials_before = 0
    for each in inputs:
        rats.append(each.rat + rats_before)
        trials.append(each.trial + trials_before)
        rats_before += len(each.histories)
        trials_before += len(each.rat)
    return replace(
        inputs[0],
        histories=Histories.joined([each.histories for each in inputs]),
        number=np.arange(trials_before),
        rat=np.concatenate(rats),
        shown=np.concatenate([each.shown for each in inputs]),
        newness=np.concatenate([each.newness for each in inputs]),
        trial=np.concatenate(trials),
        window=np.concatenate([each.window for each in inputs]),
        onset=np.concatenate([each.onset for each in inputs]),
        weight=np.concatenate([each.weight for each in inputs]),
        asked=np.concatenate([each.asked for each in inputs]),
    )


def _parts(
    windows: WindowSequence, session: Indices, onset: Indices
) -> tuple[Indices, Indices, Indices, Floats]:
    """The trial, window, onset and weight of each part, given each trial's session and onset.

    A CS whose window was dropped is predicted where it fell, though nothing is learned from it, so
    that every window duration is judged on the same trials.
    """
    lost = np.flatnonzero(np.bincount(windows.trial, minlength=len(session)) == 0)
    first, stop = (windows.session.searchsorted(session[lost], side) for side in ("left", "right"))
    places = [
        a + windows.onset[a:b].searchsorted(time)
        for a, b, time in zip(first, stop, onset[lost], strict=True)
    ]
    trial = np.concatenate([windows.trial, lost])
    order = np.argsort(trial, kind="stable")
    return (
        trial[order],
        np.concatenate([windows.window, np.array(places, np.int64)])[order],
        np.concatenate([windows.onset[windows.window], onset[lost]])[order],
        np.concatenate([windows.weight, np.ones(len(lost))])[order],
    )


def _during_target(
    whole: Sequence[Presentations],
    measured: Sequence[Presentations],
    trial: Indices,
    onset: Indices,
    weight: Floats,
) -> tuple[Floats, Flags]:
    """Each part's share of what is measured, and the cues of each trial that begin by its end."""
    opens = np.concatenate([each.onset for each in measured])
    closes = np.concatenate([each.end for each in measured])
    is_whole = opens == np.concatenate([each.onset for each in whole])
    is_whole &= closes == np.concatenate([each.end for each in whole])
    closes = np.maximum(closes, opens + 2 * JITTER)  # for a cue with no known end
    is_last = np.diff(trial, append=-1) != 0
    end = np.where(is_last, closes[trial], np.minimum(np.roll(onset, -1), closes[trial]))
    overlap = np.maximum(end - np.maximum(onset, opens[trial]), 1)
    share = np.where(is_whole[trial], weight, overlap / np.bincount(trial, overlap)[trial])
    begun = np.concatenate([each.cue_onset for each in whole]) < closes[:, None] - JITTER
    return share, begun | is_whole[:, None]
