"""The command that corrects a study's records without editing them."""

import sys
from typing import Annotated

import typer

from forewarn.cli.app import StudyFolder, app
from forewarn.cli.dialogue import Virtual, Who, ask, dialogue
from forewarn.cli.output import note, show_table


@app.command()
def amend(
    folder: StudyFolder,
    what: Annotated[
        str | None, typer.Argument(metavar="WHAT", help="The kind of amendment.")
    ] = None,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="The names that it takes.")
    ] = None,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="The reason.")] = None,
    who: Who = None,
    day: Annotated[
        int | None,
        typer.Option(metavar="N", help="The number in the record's name. By default, the last."),
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="FILE", help="One record, in place of --day.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="TIME", help="When the lever died, such as 40min."),
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="TIME", help="When it worked again, if it did.")
    ] = None,
    phase: Annotated[str | None, typer.Option(metavar="NAME", help="For skip.")] = None,
    squad: Annotated[int | None, typer.Option(metavar="N", min=1, help="For move.")] = None,
    box: Annotated[int | None, typer.Option(metavar="N", help="For move and move-box.")] = None,
    chamber: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For move. By default, every chamber with that box."),
    ] = None,
    virtual: Virtual = False,
) -> None:
    """Correct a record or a stored plan. With no WHAT, list the amendments.

    \b
    wrong-rat MEANT ACTUAL     another rat was in MEANT's box
    swap RAT RAT               two rats were in each other's boxes
    dead-lever RAT --from T    presses from then on are unknown
    exclude RAT                stop running a rat, and leave it out of the analysis
    exclude RAT --day N        leave out one session's responses
    absent RAT                 leave a rat out today; its session stays due
    remainder RAT              finish an interrupted session
    go-on RAT                  drop the rest of it
    repeat RAT                 add a session of the last phase, if it has no shocks
    skip RAT [--phase NAME]    drop the session that is due, or the rest of a phase
    move RAT --box N --squad N give a rat another place
    move-box BOX [--box N]     move all the rats of a dead box
    rename OLD NEW             a rat, group or phase has a new name
    replan [RAT]               apply study.yaml, as it is now, to sessions not yet begun
    lost RECORD                go on without a damaged or missing record
    reconcile                  take in what a restore or a sync left out
    withdraw NUMBER            undo an amendment

    An amendment that gives any rat more or stronger shocks must be confirmed by typing yes.

    After wrong-rat or swap, the session and its shocks count for the rat that had them, which stays
    in its own group. An excluded or lost session's shocks still count. To undo a rename, rename
    back.
    """
    from forewarn.core.record.study_history import load_history
    from forewarn.lab.amending import amend_study
    from forewarn.lab.amendment_checker import Details
    from forewarn.lab.lab import open_lab, operator_name
    from forewarn.workflow.project import is_only_rehearsed

    lab = open_lab(folder, virtual)
    if what is None:
        show_table(
            ("number", "when", "who", "standing", "what", "why"),
            (
                (a.number, a.when, a.who, "no" if a.withdrawn else "yes", str(a.change), a.why)
                for a in load_history(lab.records, thorough=False).amendments
            ),
        )
        return

    def reason() -> str:
        return why or (ask("Why? ") if sys.stdin.isatty() else "")

    details = Details(day, record, start, end, phase, squad, box, chamber)
    made, notes = amend_study(
        lab, what, names or [], details, operator_name(who), reason, dialogue()
    )
    for line in [f"Amendment {a.number}: {a.change}." for a in made] + notes:
        note(line)
    if made and not lab.virtual and is_only_rehearsed(lab.folder):
        undo = lab.command("amend", f"withdraw {made[0].number}")
        note(f"This amended the real study. If you meant its rehearsal (--virtual), run: {undo}")
