"""What a rat is to get: trials, sessions and its whole plan. Times are microseconds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

from forewarn.core.errors import InputError
from forewarn.core.units import parse_duration

Kind = Literal["pair", "cs_alone", "us_alone", "empty"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MOST_WINDOWS = 100_000
MOST_SESSIONS = 365

SHOCK = "shock"
CUES = ("tone", "light")
"""The cues that a box has by default. A study may name others."""
THEN = "->"
"""Joins the cues of a serial compound, as in ``light->tone``."""

Named = Literal["rat", "group", "phase"]
"""The things whose names tie a study file to its records."""
NAMED: tuple[Named, ...] = get_args(Named)

Placement = Literal["anywhere", "end"] | int
"""Where a shock goes: anywhere in the CS, ending with it, or at this delay from its onset."""


def parse_placement(text: object) -> Placement:
    match str(text).strip().lower():
        case "anywhere":
            return "anywhere"
        case "end":
            return "end"
        case delay if delay[:1].isalpha():
            raise InputError(
                "placement",
                f"{delay!r} is not a place for a shock",
                "Write anywhere, end, or a delay from the CS's onset such as 10s.",
            )
        case delay:
            return parse_duration(delay, "placement")


def compound(text: str) -> str:
    """The standard spelling of a cue or a compound: tone and light first, and then by name."""
    parts = {part.strip() for part in text.lower().split("+")}
    return "+".join([*(cue for cue in CUES if cue in parts), *sorted(parts - set(CUES))])


@dataclass(frozen=True, slots=True)
class Stimulus:
    """One stretch for which an output is on. Its onset counts from the start of the session."""

    line: str
    onset: int
    duration: int
    is_cue: bool = True
    """False for a shock, and for a signal that the rat is not meant to sense."""

    @property
    def end(self) -> int:
        return self.onset + self.duration


@dataclass(frozen=True, slots=True)
class Trial:
    """A window of the paper's notation, or a trial of a named type. `stimuli` gives either whole.

    Times count from the start of the session. A window has at most one CS and one shock, so its
    fields say all. For a trial of a type they sum up `timed`: it runs from its first edge to its
    last, its CS from the first cue's onset to the last one's end, and its US is its first shock.
    """

    session: int
    trial: int
    onset: int
    duration: int
    kind: Kind
    cues: tuple[str, ...] = ()
    """The lines, whatever their roles."""
    cs_onset: int | None = None
    cs_duration: int | None = None
    us_onset: int | None = None
    us_duration: int | None = None
    type: str | None = None
    timed: tuple[Stimulus, ...] = ()

    @classmethod
    def of_type(cls, session: int, trial: int, name: str, stimuli: Iterable[Stimulus]) -> "Trial":
        """The nth trial of a session, made of at least one stimulus."""
        timed = tuple(sorted(stimuli, key=lambda stimulus: stimulus.onset))
        cues = [stimulus for stimulus in timed if stimulus.is_cue]
        shocks = [stimulus for stimulus in timed if stimulus.line == SHOCK]
        kind: Kind = "us_alone" if shocks else "empty"
        if cues:
            kind = "pair" if shocks else "cs_alone"
        return cls(
            session=session,
            trial=trial,
            onset=timed[0].onset,
            duration=max(stimulus.end for stimulus in timed) - timed[0].onset,
            kind=kind,
            cues=tuple(dict.fromkeys(cue.line for cue in cues)),
            cs_onset=cues[0].onset if cues else None,
            cs_duration=max(cue.end for cue in cues) - cues[0].onset if cues else None,
            us_onset=shocks[0].onset if shocks else None,
            us_duration=shocks[0].duration if shocks else None,
            type=name,
            timed=timed,
        )

    @property
    def stimuli(self) -> tuple[Stimulus, ...]:
        """All that the box does in this trial."""
        if self.timed:
            return self.timed
        stimuli = []
        if self.cs_onset is not None and self.cs_duration:
            stimuli += [Stimulus(cue, self.cs_onset, self.cs_duration) for cue in self.cues]
        if self.us_onset is not None and self.us_duration is not None:
            stimuli.append(Stimulus(SHOCK, self.us_onset, self.us_duration, is_cue=False))
        return tuple(stimuli)

    def shifted(self, by: int) -> "Trial":
        """The same trial, that much later in its session."""
        return replace(
            self,
            onset=self.onset + by,
            cs_onset=None if self.cs_onset is None else self.cs_onset + by,
            us_onset=None if self.us_onset is None else self.us_onset + by,
            timed=tuple(replace(stimulus, onset=stimulus.onset + by) for stimulus in self.timed),
        )


@dataclass(frozen=True, slots=True)
class Food:
    """A reinforcement schedule, which the board runs.

    Under ``FR``, every `ratio`-th press earns a pellet. Under ``VI``, the first press after an
    interval does. Under ``VT``, a pellet comes at the end of each interval, whatever the rat
    does. The `intervals` are used in order, over and over, each timed from the last pellet.
    """

    kind: Literal["none", "FR", "VI", "VT"] = "none"
    ratio: int = 0
    intervals: tuple[int, ...] = ()


@dataclass(frozen=True)
class SessionPlan:
    day: int
    """The session's place in the rat's whole plan, from 1."""
    phase: str
    session: int
    """Its place in the phase, from 1."""
    chamber: str
    duration: int
    lever: bool
    food: Food = Food()
    trials: tuple[Trial, ...] = ()
    current: float | None = None
    """The shocker's setting in mA, if the session has shocks and the study gives one."""
    rest_days: int = 0
    """The days that the rat spends at home before this session, while other groups are run."""
    after: int = 0
    """The least time since the rat's last session, or since the end of its rest."""

    @property
    def stimuli(self) -> list[Stimulus]:
        """Those of all its trials."""
        return [stimulus for trial in self.trials for stimulus in trial.stimuli]

    @cached_property
    def shocks(self) -> list[tuple[int, int]]:
        """The onset and duration of each planned shock, in order."""
        shocked = (trial for trial in self.trials if trial.us_onset is not None)
        stimuli = (stimulus for trial in shocked for stimulus in trial.stimuli)
        return sorted((s.onset, s.duration) for s in stimuli if s.line == SHOCK)


@dataclass(frozen=True, slots=True)
class Allocation:
    rat: str
    group: str
    sex: str | None
    squad: int
    """Rats of one squad run at the same time."""
    boxes: dict[str, int]
    """The id of the rat's box in each chamber."""
    partner: str | None = None
    """The rat that this one is yoked to."""
    roles: dict[str, str] = field(default_factory=dict)
    """The line or chamber that plays each counterbalanced role for this rat."""


@dataclass(frozen=True, slots=True)
class RatPlan:
    allocation: Allocation
    sessions: tuple[SessionPlan, ...]
    design: str | None = None
    """A hash of the settings from which the sessions were made."""
    has_currents: bool = True
    """False for a plan stored in format 1, until its sessions have been given their currents."""
