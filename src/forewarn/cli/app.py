"""The application that every command joins, and the arguments that several share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from forewarn import __version__
from forewarn.cli.bad_values import as_input_error
from forewarn.core.folder import STUDY_FILE


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            raise as_input_error(error) from None


app = typer.Typer(
    cls=_Commands,
    help="Plan, run and analyse conditioned-suppression experiments. Start with: forewarn demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # specs have square brackets, which rich would take for markup
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"Forewarn {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Those that come before any command."""


def _folder_of(path: Path) -> Path:
    """A study file stands for its folder."""
    return path.parent if path.name == STUDY_FILE and path.is_file() else path


StudyFolder = Annotated[
    Path, typer.Argument(metavar="STUDY", callback=_folder_of, help="The folder with study.yaml.")
]

PASS_TO_SNAKEMAKE = {"allow_extra_args": True, "ignore_unknown_options": True}
"""Context settings for a command that hands the options it does not know to Snakemake."""
