"""The command that brings a study's results up to date."""

import typer

from forewarn.cli.app import PASS_TO_SNAKEMAKE, StudyFolder, app
from forewarn.cli.dialogue import Virtual
from forewarn.cli.output import note, show_result


@app.command(context_settings=PASS_TO_SNAKEMAKE)
def analyze(
    context: typer.Context,
    folder: StudyFolder,
    virtual: Virtual = False,
) -> None:
    """Bring a study's tables, figures and report up to date. Other options go to Snakemake.

    Name a target to make only that: schedules writes each rat's trial lists, and results/events.tsv
    every event.
    """
    from forewarn.workflow import project

    show_result(project.analyze(folder, context.args, virtual))
    if not virtual and project.is_only_rehearsed(folder):
        note("No real session has been run. To analyse the rehearsal, add --virtual.")
