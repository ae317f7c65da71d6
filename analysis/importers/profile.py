"""A profile: what another lab's codes and clock ticks mean, since its files do not say."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from forewarn import ROOT
from forewarn.analysis.importers.timetable import Timed
from forewarn.core.errors import InputError, choices
from forewarn.core.events import FREEZING, MARKS, SESSION
from forewarn.core.files.yaml_file import load_yaml
from forewarn.core.study.analysis import Direction, Period
from forewarn.core.study.fields import Duration, Name, OneOrMore, Section, shorthand
from forewarn.core.units import SECOND

if TYPE_CHECKING:
    from forewarn.analysis.importers.formats import Reader

TIME_DOT_CODE = "time.code"
CODE_PLUS_TIME = "code+time"
NAME_FIELDS = ("subject", "session", "group", "phase")


def _formats() -> "dict[str, Reader]":
    from forewarn.analysis.importers.formats import FORMATS  # its readers import this module

    return FORMATS


def _format_name(text: object) -> str:
    """The format's own name, from a spelling such as MED-PC or Graphic State."""

    def simplified(name: object) -> str:
        return re.sub(r"[\s_-]", "", str(name).lower())

    for reader in _formats().values():
        if simplified(text) in map(simplified, (reader.name, *reader.aliases)):
            return reader.name
    *others, last = map(repr, _formats())
    raise ValueError(f"it should be {', '.join(others)} or {last}")


def _packing(text: str) -> str:
    packing = re.sub(r"\s", "", text.lower())
    if not re.fullmatch(r"time\.code|code\+time|time\*10{1,9}\+code", packing):
        raise ValueError("write time.code, code+time or the like of time*10000+code")
    return packing


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("name an encoding, such as cp1252, mac-roman or utf-16") from None
    return name


def _file_pattern(text: str) -> str:
    fields = re.findall(r"\{([^{}]*)\}", text)
    if not fields or len(set(fields)) < len(fields) or not set(fields) <= set(NAME_FIELDS):
        raise ValueError("use each of {subject}, {session}, {group} and {phase} at most once")
    if len(fields) + text.count("*") > 5:
        raise ValueError("use at most five fields and stars in all")
    return text


Letter = Annotated[str, Field(pattern=r"^[A-Za-z]$"), AfterValidator(str.upper)]
Codes = OneOrMore[Annotated[str, Field(min_length=1, max_length=200)]]


class Meaning(Section):
    """Each event's name, with its codes. A bare code, or a list, is a ``start``. In a code, ``*``
    stands for any text. The name ``session`` gives the session's bounds.

    With no ``events``, each code is its own name.
    """

    start: Codes = ()
    """The codes that start it."""
    end: Codes = ()
    """The codes that end it.

    A code that is both a start and an end switches the event on and off by turns.
    """
    state: Codes = ()
    """States of the program. It lasts from entry to exit."""
    duration: Period | None = None
    """Its length, if no end is logged."""

    _bare_code = model_validator(mode="before")(shorthand("start"))

    @model_validator(mode="after")
    def _one_form(self) -> "Meaning":
        if not self.start and not self.state and not self.duration:
            raise InputError("start", "no code starts this event", "Give `start` or `state`.")
        if self.end and self.duration:
            raise InputError("duration", "`end` is given too", "Keep one of the two.")
        if set(self.start) & set(self.end) and self.start != self.end:
            raise InputError("end", "only some codes both start and end it", "Check the codes.")
        return self


class Columns(Section):
    """Your table's name for each column, if it has another. A ``table`` needs `time` and `code`,
    ``counts`` needs `pre_count` and `cs_count`, and ``percent`` needs `trial` and `cs_percent`.
    """

    time: str | None = None
    code: str | None = None
    duration: str | None = None
    end: str | None = None
    """Each event's end, in place of ``duration``."""
    edge: str | None = None
    """Says whether a row turns its code on or off. ``no`` uses none.

    By default, such a column is looked for.
    """
    subject: str | None = None
    session: str | None = None
    group: str | None = None
    phase: str | None = None
    trial: str | None = None
    cue: str | None = None
    pre_count: str | None = None
    cs_count: str | None = None
    us: str | None = None
    pre_percent: str | None = None
    cs_percent: str | None = None
    sync: str | None = None
    """The sync light's brightness in each frame."""


class FreezingRule(Section):
    """What counts as a bout of freezing in a motion trace."""

    threshold: float
    """The most motion."""
    shortest: Duration
    """The least time."""


class Roles(Section):
    """The ``analysis`` keys of the study that the import drafts."""

    cs: OneOrMore[Name] = ()
    us: Name | None = None
    response: Name | None = None
    direction: Direction | None = None


class Profile(Section):
    """A profile says what another program's files mean."""

    format: Annotated[str, BeforeValidator(_format_name)]
    """One of the formats below."""
    tick: Period = SECOND
    """The unit of time. MED-PC, Graphic State and ``table`` need it."""
    array: Letter | None = None
    """The MED-PC array of times or packed events. With none, each array is a kind of event."""
    codes: Letter | None = None
    """The array that holds the code of each of those times."""
    packing: Annotated[str, AfterValidator(_packing)] | None = None
    """In place of ``codes``: ``time*10000+code`` (456701011.0), ``time.code`` (160.610) or
    ``code+time`` (30013.710).

    The first may have another power of ten.
    """
    code_step: int = Field(default=10_000, ge=10, le=10**9)
    """In ``code+time``, every code is a multiple of this."""
    relative: bool = False
    """Whether each time counts from the event before."""
    at_zero: OneOrMore[Letter] = ()
    """The MED-PC arrays whose first 0 is an event.

    In any other it is taken for an unwritten slot, unless its end is logged.
    """
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """For a table that is not UTF-8, such as ``cp1252``."""
    dates: Literal["month-first", "day-first"] = "month-first"
    """How to read 3/4/2025."""
    columns: Columns = Columns()
    file_names: Annotated[str, AfterValidator(_file_pattern)] | None = None
    """How a file's name gives subject, session, group and phase, such as
    ``{subject}_day{session}*``.

    Leave out the extension.
    """
    events: dict[Name, Meaning] = Field(default={}, max_length=500)
    timetable: dict[Name, Timed] = {}
    phase_timetables: dict[Name, dict[Name, Timed]] = {}
    """A timetable for each phase. ``{}`` has no events."""
    freezing: FreezingRule | None = None
    fps: float | None = Field(default=None, ge=1, le=1000)
    """The video's frames a second."""
    out_of: int | None = Field(default=None, ge=1)
    """The highest score: 100 for per cent, 1 for proportions."""
    ignore_subjects: OneOrMore[Name] = ()
    """Names to leave out, such as an empty box's."""
    analysis: Roles = Roles()

    def as_stored(self) -> dict[str, Any]:
        """The settings that its file gives, as a study keeps them."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)

    def timetable_of(self, phase: str | None, place: str) -> list[tuple[str, Timed]]:
        """The names and times in a phase's timetable. `place` is the session's, for a message."""
        by_phase = {name.casefold(): own for name, own in self.phase_timetables.items()}
        if by_phase and not self.timetable and (phase or "").casefold() not in by_phase:
            raise InputError(
                place,
                f"the profile has no timetable for {f'the phase {phase}' if phase else 'this'}",
                "List each phase under `phase_timetables`, one with no events as `{}`. A session "
                "gets its phase from `file_names` or from a column.",
            )
        return list(by_phase.get((phase or "").casefold(), self.timetable).items())

    @property
    def session_length(self) -> int | None:
        """The length of every session, if `events` has the like of ``session: {duration: 1h}``."""
        lengths = (each.duration for name, each in self.events.items() if name.lower() == SESSION)
        return next(lengths, None)

    @property
    def names_events(self) -> bool:
        """Whether `events` gives any code. If not, each code is its own name."""
        return any(each.start or each.state for each in self.events.values())

    @model_validator(mode="after")
    def _suits_format(self) -> "Profile":
        reader = _formats()[self.format]
        for_some_formats = {key for each in _formats().values() for key in each.settings}
        if misplaced := (self.model_fields_set & for_some_formats) - set(reader.settings):
            key = min(misplaced)
            raise InputError(key, f"`{key}` does not apply to {self.format}", "Remove it.")
        if reader.needs_tick and "tick" not in self.model_fields_set:
            raise InputError(
                "tick", "the time unit, `tick`, is missing", "Write it like 10ms or 1s."
            )
        if "freezing" in reader.settings and not self.freezing:
            remedy = "Give your lab's, like `freezing: {threshold: 10, shortest: 1s}`."
            raise InputError("freezing", "the rule for a bout of freezing is missing", remedy)
        timed = [name for own in (self.timetable, *self.phase_timetables.values()) for name in own]
        if reserved := [name for name in timed if name.lower() in (SESSION, FREEZING, *MARKS)]:
            remedy = "List only cues and shocks. A session's length goes under `events`."
            raise InputError("timetable", f"{reserved[0]} cannot be in a timetable", remedy)
        layouts = [layout for layout in (self.codes, self.packing) if layout]
        if len(layouts) != (1 if self.array else 0):
            remedy = "Give `array` with `packing` or with `codes`, or none of the three."
            raise InputError("array", "this does not say how events are stored", remedy)
        if self.format == "medpc" and not self.array and not self.names_events:
            remedy = "Give `array` and `packing`, or name arrays under `events`, like `lever: F`."
            raise InputError("events", "nothing says which arrays hold events", remedy)
        startless = [name for name, each in self.events.items() if not (each.start or each.state)]
        if wrong := [name for name in startless if name.lower() != SESSION]:
            raise InputError("events", f"no code starts {wrong[0]}", "Give `start` or `state`.")
        if self.columns.duration and self.columns.end:
            raise InputError("columns", "both `duration` and `end` are given", "Keep one.")
        if len({name.casefold() for name in self.events}) < len(self.events):
            raise InputError("events", "two names differ only in letter case", "Rename one.")
        return self


def load_profile(name_or_file: str | Path) -> Profile:
    """The profile in a file, or the one of that name in config/profiles."""
    shipped = {path.stem: path for path in sorted((ROOT / "config" / "profiles").glob("*.yaml"))}
    path = Path(name_or_file)
    if not path.is_file():
        path = shipped.get(str(path).lower(), path)
    if not path.is_file():
        nearby = map(str, sorted(path.parent.glob("*.y*ml*")))  # Notepad may add .txt
        known = choices(str(name_or_file), [*nearby, *shipped])
        remedy = f"{known} Or draft one: forewarn import FILE --draft"
        raise InputError(name_or_file, "there is no such profile", remedy)
    return load_yaml(path, Profile)
