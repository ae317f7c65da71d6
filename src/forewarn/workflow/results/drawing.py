"""Saving one of a study's figures."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from forewarn.analysis.dataset import Dataset
from forewarn.analysis.figures.panels import NARROW, nothing_to_show
from forewarn.analysis.figures.saving import mark_simulated, save_figure, save_with_table
from forewarn.analysis.figures.style import styled
from forewarn.core.folder import RESULTS

Drawer = Callable[[pd.DataFrame, Sequence[str]], Figure]


@styled()
def draw(folder: Path, data: Dataset, name: str, drawer: Drawer, table: pd.DataFrame) -> None:
    """Draw the table's rows that have a group, and save it as results/figures/`name`.

    A workflow must know its outputs beforehand, so an empty table still gets its files.
    """
    table = _with_groups(table)
    figure = drawer(table, data.groups) if len(table) else nothing_to_show()
    save_with_table(figure, table, folder / RESULTS / "figures" / name, simulated=data.simulated)


@styled()
def draw_main(
    folder: Path, data: Dataset, name: str, drawer: Callable[..., Figure], table: pd.DataFrame
) -> None:
    """`draw` a figure that may open the report, and again for a phone. `drawer` takes a `width`."""
    draw(folder, data, name, drawer, table)
    table = _with_groups(table)
    figure = drawer(table, data.groups, width=NARROW) if len(table) else nothing_to_show()
    if data.simulated:
        mark_simulated(figure)
    save_figure(figure, folder / RESULTS / "figures" / f"{name}_narrow.svg")


def _with_groups(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["group"].notna()] if "group" in table else table
