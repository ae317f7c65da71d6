"""The table of the sessions."""

from pathlib import Path

from forewarn.analysis.behaviour.sessions import session_table
from forewarn.workflow.results.files import dataset, save_tables


def save(folder: Path) -> None:
    save_tables(folder, {"sessions": session_table(dataset(folder))})
