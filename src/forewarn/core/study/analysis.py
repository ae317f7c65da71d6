"""The study file's ``analysis`` section: what is measured and compared."""

import re
from collections.abc import Callable, Iterable
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from forewarn.core.errors import InputError
from forewarn.core.study.fields import Duration, Name, OneOrMore, Section, as_list
from forewarn.core.units import MILLISECOND, MINUTE, format_duration, parse_run

Grid = Literal["fixed", "anchored"]
Direction = Literal["aversive", "appetitive"]

JITTER = 5 * MILLISECOND
"""Two edges that are closer together than this count as simultaneous."""
SHORTEST_WINDOW = 2 * JITTER
LAG = 100 * MILLISECOND
MOST_DURATIONS = 1_000


def check_window(window: int) -> int:
    if window < SHORTEST_WINDOW:
        raise InputError(
            "window",
            f"{format_duration(window)} is too short for a trial window",
            f"Use {format_duration(SHORTEST_WINDOW)} or more.",
        )
    return window


def parse_windows(texts: Iterable[object]) -> list[int]:
    """Distinct durations, in the order given. ``1min..5min/10s`` is a run, ends included."""
    windows: dict[int, None] = {}
    for text in map(str, texts):
        run = parse_run(text, "window")
        check_window(run.start)
        windows |= dict.fromkeys(run[: MOST_DURATIONS + 1])
        if len(windows) > MOST_DURATIONS:
            raise InputError("window", f"that is over {MOST_DURATIONS} durations", "Try fewer.")
    return list(windows)


def _spelled_out(texts: object) -> object:
    return [format_duration(window) for window in parse_windows(as_list(texts))]


def _some_time(time: int) -> int:
    if time == 0:
        raise InputError("period", "nothing can be counted in no time", "Give a longer period.")
    return time


def _iti_or_period(given: object, as_period: Callable[[object], object]) -> object:
    return "iti" if str(given).strip().lower() == "iti" else as_period(given)


Window = Annotated[Duration, AfterValidator(check_window)]
Windows = Annotated[OneOrMore[Window], BeforeValidator(_spelled_out)]
"""Trial windows, among which there may be runs such as ``1min..5min/10s``."""
Period = Annotated[Duration, AfterValidator(_some_time)]


def _places(given: object) -> object:
    """Places as numbers, from numbers and runs such as ``1..2``."""
    if given is None:
        return None
    places: set[int] = set()
    for text in map(str, as_list(given)):
        run = re.fullmatch(r"\s*([0-9]{1,4})\s*(?:\.\.\s*([0-9]{1,4})\s*)?", text)
        if not run or not 1 <= int(run[1]) <= int(run[2] or run[1]):
            remedy = "Count from 1, and write one place, a run such as 1..2, or a list."
            raise InputError("trials", f"{text} is not a place among the trials", remedy)
        places.update(range(int(run[1]), int(run[2] or run[1]) + 1))
    return sorted(places)


Places = Annotated[
    tuple[int, ...] | None,
    BeforeValidator(_places, json_schema_input_type=int | str | list[int | str]),
]


class Selection(Section):
    """The trials that are pooled into each rat's value."""

    phase: Name | tuple[Name, ...] | None = None
    """One or several. By default, the phase named test.

    Failing that, it is the last with test in its name, or else the last session of the last phase
    that has pairings. Phases are never pooled.
    """
    sessions: OneOrMore[Name] | None = None
    """Their numbers, or ``last``. By default, all."""
    trials: Places = None
    """Places among a cue's trials in a session, such as ``1..2``."""
    cue: Name | None = None
    """A cue or compound, or ``all`` to pool them. By default, each is tested apart."""

    @property
    def phases(self) -> tuple[str, ...]:
        """`phase`, as a tuple of any length."""
        return (self.phase,) if isinstance(self.phase, str) else self.phase or ()

    def in_phases(self, phases: Iterable[str]) -> "Selection":
        """A copy that selects from these phases."""
        names = tuple(dict.fromkeys(phases))
        return self.model_copy(update={"phase": names[0] if len(names) == 1 else names or None})


class Counting(Section):
    """How responses are counted."""

    pre: Annotated[Period | Literal["iti"] | None, WrapValidator(_iti_or_period)] = None
    """The pre-CS period. By default, as long as the CS. ``iti`` is all the time since the last
    trial.
    """
    cs_duration: Period | None = None
    """The length of a CS whose end was not logged."""
    target: OneOrMore[Name] = ()
    """Cues or roles. A compound that has one is measured only during it."""
    gap: Duration | None = None
    """In imported files, the longest gap between the cues of a serial compound."""
    under_way: Literal["ignore", "count", "count_if_it_ends"] = "ignore"
    """What to do with a response that began before a period and lasts into it.

    ``count_if_it_ends`` counts it only if it ends within the period.
    """


class WindowRules(Section):
    """How events are sorted into trial windows."""

    grid: Grid = "fixed"
    """Whether windows start with each session, or afresh with each CS.

    In a study with trial types, the default is ``anchored``.
    """
    shift: Duration = 0
    """How long after the session's start a fixed grid starts."""
    marking: Literal["overlap", "onset"] = "overlap"
    """Whether a CS marks every window that it overlaps, or only its first."""
    pairing: Literal["forward", "any"] = "forward"
    """Whether a pairing's US must follow the CS's onset.

    With ``any``, it may come anywhere in the window.
    """
    lag: Duration = LAG
    """A US this soon after a CS belongs to the CS's last window."""

    @model_validator(mode="after")
    def _one_origin(self) -> "WindowRules":
        if self.shift and self.grid == "anchored":
            raise InputError("shift", "an anchored grid starts with each CS", "Drop the shift.")
        return self


class Acquisition(Section):
    """When a rat has acquired the response."""

    margin: int = Field(default=20, ge=0)
    """How far its running sum of CS less pre-CS responses must move from its last extreme."""


class Analysis(Section):
    """What is measured and compared."""

    cs: OneOrMore[Name] = Field(default=("tone", "light"), min_length=1, max_length=50)
    """The events that are cues.

    In a study with phases, they are the rig's cues by default.
    """
    us: Name = "shock"
    """The event that is the US."""
    response: Name = "lever"
    """The event that is counted."""
    measure: Literal["ratio", "freezing"] = "ratio"
    """What is tested and fitted: the suppression ratio, or per cent freezing."""
    direction: Direction = "aversive"
    """Whether a learned CS lowers responding or raises it."""
    counting: Counting = Counting()
    test: Selection = Selection()
    contrasts: OneOrMore[str] | None = Field(default=None, max_length=100)
    """Such as ``PW - C`` or ``F:danger - M:danger``. The first is the main question.

    A term is a group, cue, role, phase or level of a factor, or several joined by a colon. The
    contrasts are one Holm family. By default they are the paper's three if the groups include PR,
    PW and C. Otherwise one group is set against no suppression, two to four are compared in pairs,
    and more are each set against the first.
    """
    equivalence: float = Field(
        default_factory=lambda given: 10.0 if given.get("measure") == "freezing" else 0.10, gt=0
    )
    """Means closer than this are equivalent. For freezing the default is 10 points."""
    acquisition: Acquisition = Acquisition()
    windows: Windows = Field(default=(1 * MINUTE, 2 * MINUTE, 3 * MINUTE, 4 * MINUTE), min_length=1)
    """The windows under which events are counted. A run is written ``1min..5min/10s``.

    There may be 1,000, and none under 10ms.
    """
    window_rules: WindowRules = WindowRules()

    @field_validator("equivalence")
    @classmethod
    def _in_the_measures_units(cls, margin: float, known: ValidationInfo) -> float:
        if known.data.get("measure") == "freezing":
            if not 1 <= margin < 100:
                remedy = "Give percentage points from 1 to 99, such as 10."
                raise InputError("equivalence", f"{margin:g} is no margin for freezing", remedy)
        elif margin >= 1:
            remedy = "Give a difference under 1, such as 0.1."
            raise InputError("equivalence", f"{margin:g} is no margin for a ratio", remedy)
        return margin
