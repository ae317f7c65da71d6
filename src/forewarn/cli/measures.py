"""`ratios`, `freezing` and `windows`: quick answers from an event table."""

from typing import Annotated, Any, Literal

import typer

from forewarn.cli.app import app
from forewarn.cli.output import note, show_frame
from forewarn.core.errors import InputError

EventsFile = Annotated[
    str, typer.Argument(metavar="EVENTS", help="An event table, or - for standard input.")
]
Cues = Annotated[list[str], typer.Option(metavar="NAME", help="A cue. May be repeated.")]


def _time(text: str) -> Any:
    return typer.Option(metavar="TIME", help=text)


Pre = Annotated[
    str | None,
    _time("The pre-CS period, or iti for all since the last trial. By default, as long as its CS."),
]
CsDuration = Annotated[str | None, _time("The length of a CS with no end in the log.")]
Target = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Measure compounds only during this cue.")
]
Gap = Annotated[str | None, _time("The longest gap within a serial compound.")]
Pool = Annotated[
    str | None,
    typer.Option(metavar="COLUMNS", help="Pool the rows by these columns, such as subject,phase."),
]


def _columns(pool: str | None) -> list[str] | None:
    return None if pool is None else [name.strip() for name in pool.split(",")]


@app.command()
def ratios(
    events: EventsFile,
    cs: Cues,
    response: Annotated[str, typer.Option(metavar="NAME", help="The response to count.")],
    pre: Pre = None,
    us: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The US, to count and flag. By default, shock."),
    ] = None,
    cs_duration: CsDuration = None,
    under_way: Annotated[
        Literal["ignore", "count", "count_if_it_ends"],
        typer.Option(help="For a response that began before a period and lasts into it."),
    ] = "ignore",
    target: Target = None,
    gap: Gap = None,
    pool: Pool = None,
) -> None:
    """Give the suppression ratio, cs / (cs + pre), of each CS in an event table."""
    from forewarn.analysis.behaviour import event_ratios

    table = event_ratios.ratios(
        events,
        cs,
        response,
        us=us,
        by=_columns(pool),
        tell=note,
        pre=pre,
        cs_duration=cs_duration,
        under_way=under_way,
        target=target,
        gap=gap,
    )
    show_frame(table)


@app.command()
def freezing(
    events: EventsFile,
    cs: Cues,
    pre: Pre = None,
    cs_duration: CsDuration = None,
    target: Target = None,
    gap: Gap = None,
    pool: Pool = None,
) -> None:
    """Give the per cent of time spent freezing, before and during each CS."""
    from forewarn.analysis.behaviour import event_freezing

    table = event_freezing.freezing(
        events,
        cs,
        pre=pre,
        cs_duration=cs_duration,
        target=target,
        gap=gap,
        by=_columns(pool),
        tell=note,
    )
    show_frame(table)


@app.command()
def windows(
    events: EventsFile,
    cs: Cues,
    us: Annotated[str, typer.Option(metavar="NAME", help="The US.")],
    window: Annotated[
        list[str] | None,
        _time("A trial window, or a run such as 1min..5min/10s. May be repeated."),
    ] = None,
    anchored: Annotated[
        bool, typer.Option("--anchored", help="Start the grid afresh with each CS.")
    ] = False,
    shift: Annotated[str, _time("Start the grid this long after the session.")] = "0s",
    all_shifts: Annotated[
        bool, typer.Option("--all-shifts", help="Add the range over every shift of the grid.")
    ] = False,
    marking: Annotated[
        Literal["overlap", "onset"], typer.Option(help="Which windows a CS marks.")
    ] = "overlap",
    pairing: Annotated[
        Literal["forward", "any"],
        typer.Option(help="Whether a pairing's US must follow the CS's onset."),
    ] = "forward",
    lag: Annotated[str, _time("A US this soon after a CS belongs to its last window.")] = "0.1s",
    pool: Pool = None,
    flips: Annotated[
        bool,
        typer.Option("--flips", help="List instead where Δp changes sign, or cues change order."),
    ] = False,
) -> None:
    """Count pairings, lone CSs, lone USs and empty windows under each trial window."""
    from forewarn.analysis.windows import event_windows

    if not window:
        raise InputError("--window", "no duration is given", "Add one, such as --window 2min.")
    table = event_windows.windows(
        events,
        cs,
        us,
        window,
        by=_columns(pool),
        all_shifts=all_shifts,
        flips=flips,
        tell=note,
        grid="anchored" if anchored else "fixed",
        shift=shift,
        marking=marking,
        pairing=pairing,
        lag=lag,
    )
    show_frame(table)
