"""`import` and `export`: to and from other programs."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from forewarn.cli.app import StudyFolder, app
from forewarn.cli.dialogue import Virtual, Who
from forewarn.cli.output import note, show_table
from forewarn.core.errors import InputError
from forewarn.core.folder import REHEARSAL


class DirectionOption(StrEnum):
    aversive = "aversive"
    appetitive = "appetitive"


def _option(metavar: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=text)
    return option


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders.")],
    profile: Annotated[
        str | None, _option("NAME_OR_FILE", "What the files' codes and ticks mean.")
    ] = None,
    into: Annotated[
        Path | None, _option("STUDY", "Add the sessions to this study, or start one there.")
    ] = None,
    labels: Annotated[
        Path | None, _option("TABLE", "Each rat's group and each session's phase, with --into.")
    ] = None,
    cs: Annotated[list[str] | None, _option("NAME", "A cue. May be repeated.")] = None,
    us: Annotated[str | None, _option("NAME", "The event that is the US.")] = None,
    response: Annotated[str | None, _option("NAME", "The event that is counted.")] = None,
    direction: Annotated[
        DirectionOption | None,
        typer.Option(case_sensitive=False, help="Whether learning lowers the rate or raises it."),
    ] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Print a profile to fill in.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="Import in spite of warnings.")] = False,
    rat: Annotated[str | None, _option("NAME", "For scores of freezing: the rat.")] = None,
    day: Annotated[int | None, _option("N", "The number in its record's name.")] = None,
    record: Annotated[str | None, _option("FILE", "Its record, in place of --day.")] = None,
    offset: Annotated[
        str | None, _option("TIME", "When the session starts in the video, such as 12.4s.")
    ] = None,
    who: Who = None,
    virtual: Virtual = False,
) -> None:
    """Print the events in other programs' files, or add them to a study.

    It reads MED-PC, Graphic State, pyControl, Bpod, BIDS and NWB files, tables, and scores of
    freezing. If the files need a profile and none is given, it prints a draft of one. Scores of
    freezing for a study that Forewarn ran are added to its sessions.
    """
    from forewarn.analysis.dataset.event_table import logs_table
    from forewarn.analysis.importers import drafting, reading
    from forewarn.analysis.importers.profile import Roles
    from forewarn.workflow.importing import import_into, import_logs
    from forewarn.workflow.scoring import Video

    if draft and (into or profile):
        raise InputError("--draft", "it goes with neither --into nor --profile", "Give it alone.")
    if labels and not into:
        raise InputError("--labels", "labels are kept in a study", "Add --into STUDY.")
    options = Video(rat, day, record, offset, virtual)
    video = None if options == Video() else options
    if video and not into:
        problem = "--rat, --day, --record, --offset and --virtual say where scores belong"
        raise InputError("import", problem, "Add --into STUDY.")
    given = Roles.model_construct(
        cs=tuple(cs or ()), us=us, response=response, direction=direction and direction.value
    )
    if into:
        import_into(
            into, files, profile, given, labels, accept, note, video, who, os.cpu_count() or 1
        )
        analysed = into / REHEARSAL if virtual and into.name != REHEARSAL else into
        note(f'Next: forewarn analyze "{analysed}"')
        return
    try:
        if not draft:
            show_table(*logs_table(import_logs(files, profile, given, note)))
            return
    except reading.NeedsProfile as need:
        files = [Path(need.where), *files]
    print(drafting.draft_profile(list(dict.fromkeys(reading.files_in(files)))), end="")
    note("Keep this draft in a file, fill it in, and give that file's name with --profile.")


class FormatOption(StrEnum):
    nwb = "nwb"
    bids = "bids"
    medpc_schedule = "medpc-schedule"


class ClockOption(StrEnum):
    board = "board"
    computer = "computer"


@app.command()
def export(
    study: StudyFolder,
    format: Annotated[FormatOption, typer.Option(case_sensitive=False, help="What to write.")],
    out: Annotated[Path | None, _option("DIR", "By default STUDY/exports/FORMAT.")] = None,
    species: Annotated[str | None, _option("NAME", "Such as 'Mus musculus'.")] = None,
    age: Annotated[str | None, _option("AGE", "For NWB, such as P90D or P10W/P14W.")] = None,
    clock: Annotated[
        ClockOption,
        typer.Option(
            case_sensitive=False, help="With computer, times are corrected for each board's drift."
        ),
    ] = ClockOption.board,
    virtual: Virtual = False,
) -> None:
    """Write a study's sessions as NWB or BIDS, or its trial lists as MED-PC LIST lines."""
    from forewarn.analysis.exporters.medpc_schedule import CAUTION
    from forewarn.workflow.exporting import export_study
    from forewarn.workflow.project import rehearsal_of

    if virtual:
        study = rehearsal_of(study)

    def progress(done: int, total: int) -> None:
        if done % 25 == 0:
            note(f"Written {done} of {total} sessions.")

    print(
        export_study(
            study, format.value, out, species, age, progress, clock.value, os.cpu_count() or 1
        )
    )
    if format is FormatOption.medpc_schedule:
        note(CAUTION)
    elif format is FormatOption.nwb and not age:
        note("The age is recorded as unknown. Give it with --age before you archive these files.")
