"""Writing a figure to disk, with no date in the file, so that a rebuild gives the same bytes."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from forewarn.analysis.dataset.frames import save_frame
from forewarn.analysis.figures.pdf_font import pdf_font
from forewarn.analysis.figures.rat_names import with_titles
from forewarn.analysis.figures.style import styled
from forewarn.core.errors import InputError

SIMULATED = "SIMULATED: virtual rats, not data"

_METADATA: dict[str, dict[str, Any]] = {
    ".svg": {"Date": None, "Creator": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}


def check_figure_path(path: Path) -> None:
    """Raise InputError unless a figure can be saved under this name."""
    if path.suffix.lower() not in _METADATA:
        raise InputError(path, "a plot cannot be saved as this", "End it with .svg, .pdf or .png.")
    if not path.parent.is_dir():
        raise InputError(path, "its folder does not exist", "Make the folder, or check the path.")


@styled()
def save_figure(figure: Figure, path: Path) -> None:
    """Write this one file, in the format of its suffix."""
    check_figure_path(path)
    suffix = path.suffix.lower()
    # Or `savefig` would give the figure a new layout engine as it ends.
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        _lay_out(figure)
        if suffix == ".pdf":
            mpl.rcParams["font.sans-serif"] = [pdf_font()]
        figure.savefig(path, metadata=_METADATA[suffix])
    if suffix == ".svg":
        path.write_bytes(with_titles(path.read_bytes().decode()).encode())


def _lay_out(figure: Figure) -> None:
    """Once and for all: a figure that still has a layout engine is drawn twice for each file."""
    if figure.axes and (engine := figure.get_layout_engine()):
        for axes in figure.axes:
            axes.spines[:].set_in_layout(False)  # slow to measure, and never outermost
        with mpl.rc_context({"savefig.format": "svg"}):
            engine.execute(figure)
        figure.set_layout_engine(None)


@styled()
def mark_simulated(figure: Figure) -> None:
    """Say on the figure itself that it is of virtual rats."""
    figure.supxlabel(SIMULATED, x=0.99, ha="right", size=9, color="#B00020")


@styled()
def save_with_table(
    figure: Figure, table: pd.DataFrame, stem: Path, *, simulated: bool = False
) -> None:
    """Write the figure as `stem`.svg and .pdf, and its table as .tsv. Mark it if `simulated`."""
    save_frame(stem.with_name(f"{stem.name}.tsv"), table)
    if simulated:
        mark_simulated(figure)
    save_figure(figure, stem.with_name(f"{stem.name}.svg"))
    save_figure(figure, stem.with_name(f"{stem.name}.pdf"))
