"""The command that runs the next squad."""

import os
import sys
from typing import Annotated

import typer

from forewarn.cli.app import StudyFolder, app
from forewarn.cli.dialogue import Ports, Virtual, Who, dialogue
from forewarn.cli.output import note, show_table
from forewarn.core.errors import InputError

WATCHED_SPEED = 60.0
FASTEST_PACED = 10_000
"""A higher --speed means as fast as possible, since keeping time would only slow it down."""


@app.command()
def run(
    folder: StudyFolder,
    squad: Annotated[int | None, typer.Option(metavar="N", help="This squad, out of turn.")] = None,
    rat: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this rat. May be repeated.")
    ] = None,
    again: Annotated[
        bool,
        typer.Option("--again", help="Allow a second session on one date, or within 12 hours."),
    ] = False,
    who: Who = None,
    port: Ports = None,
    no_console: Annotated[
        bool,
        typer.Option("--no-console", help="Print plain lines. Ctrl-C is then the only control."),
    ] = False,
    virtual: Virtual = False,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help=f"Rehearse at N times real time. By default {WATCHED_SPEED:g}, "
            "or as fast as possible with no console.",
        ),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Rehearse with no weights and no confirmation.")
    ] = False,
    to_the_end: Annotated[
        bool, typer.Option("--all", help="Rehearse every squad and day that is left.")
    ] = False,
) -> None:
    """Run the next squad that is due. Exits with 1 if any session does not complete."""
    from forewarn.lab import briefing, running
    from forewarn.lab.first_check import check_if_unstarted
    from forewarn.lab.lab import open_lab, operator_name
    from forewarn.rig.day.lineup import Wanted

    lab = open_lab(folder, virtual)
    for option, given in (("--yes", yes), ("--speed", speed is not None), ("--all", to_the_end)):
        if given and not lab.virtual:
            raise InputError(option, "it is for virtual boxes alone", "Drop it, or add --virtual.")
    if speed is not None and not speed > 0:
        raise InputError("--speed", f"{speed:g} is not a speed", "1 is real time; try 60.")
    terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    if not (terminal or no_console or lab.virtual):
        raise InputError("run", "the console needs a terminal", "Use one, or add --no-console.")
    console = terminal and not no_console
    if not lab.virtual:
        speed = 1.0
    elif speed is None and console:
        speed = WATCHED_SPEED
    options = running.RunOptions(
        operator_name(who),
        Wanted(squad, rat or (), again),
        console,
        port or (),
        yes,
        speed if speed and speed <= FASTEST_PACED else None,
        to_the_end,
        os.cpu_count() or 1,
    )
    if not yes:
        for warning in check_if_unstarted(lab):
            note(f"Warning: {warning}")
    made, advice, all_complete = running.run(lab, options, dialogue())
    if made and not (to_the_end and terminal):
        show_table(*briefing.results(lab, made))
    for line in advice:
        note(line)
    raise typer.Exit(0 if all_complete else 1)
