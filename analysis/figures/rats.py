"""Rats drawn by group, as points or as lines. A group looks the same in every figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from forewarn.analysis.dataset.recorded_session import ONE_GROUP
from forewarn.analysis.figures.panels import panels_across, short
from forewarn.analysis.figures.rat_names import name_marks
from forewarn.analysis.figures.style import series
from forewarn.analysis.statistics.means import group_means

_LETTERS_IN_AN_INCH = 10.3


def each_group(
    table: pd.DataFrame, groups: Sequence[str]
) -> Iterator[tuple[int, str, pd.DataFrame]]:
    """The number, name and rows of each group that has rows. The number fixes its look."""
    for number, group in enumerate(groups):
        if len(own := table[table["group"] == group]):
            yield number, group, own


def group_legend(figure: Figure, table: pd.DataFrame, groups: Sequence[str]) -> None:
    """A legend above the figure, if the table has more than one group."""
    shown = [(number, short(group)) for number, group, _ in each_group(table, groups)]
    if len(shown) > 1:
        handles = [Line2D([], [], **series(number)) for number, _ in shown]
        names = [name for _, name in shown]
        entry_letters = max(map(len, names)) + 8  # the line and its marker take as much as eight
        letters = int(_LETTERS_IN_AN_INCH * figure.get_figwidth())
        columns = max(min(len(names), letters // entry_letters), 1)
        figure.legend(handles, names, loc="outside upper center", ncols=columns, handlelength=3)


def rat_points(axes: Axes, table: pd.DataFrame, value: str, groups: Sequence[str]) -> None:
    """A point for each rat, hollow if it is excluded, beside the mean and 95% interval."""
    excluded = table["excluded"].notna() if "excluded" in table else pd.Series(False, table.index)
    means = group_means(table[~excluded], ["group"], value, groups).set_index("group")
    labels = []
    for place, (number, group, own) in enumerate(each_group(table, groups)):
        # Steps of the golden ratio spread the points evenly, and the same way every time.
        jitter = (np.arange(len(own)) * 0.618 + 0.5) % 1 - 0.5
        dots = own.assign(place=place - 0.1 + 0.26 * jitter)
        look, hollow = series(number), excluded[own.index].to_numpy()
        colour, shape = look["color"], {"marker": look["marker"], "s": 28}
        _dots(axes, dots[~hollow], "place", value, color=colour, alpha=0.8, linewidths=0, **shape)
        _dots(axes, dots[hollow], "place", value, facecolors="white", edgecolors=colour, **shape)
        if group in means.index:
            low, mean, high = means.loc[group, ["ci_low", "mean", "ci_high"]].to_numpy(float)
            axes.plot([place + 0.2] * 2, [low, high], color="black", linewidth=1.1)
            axes.plot([place + 0.12, place + 0.28], [mean] * 2, color="black", linewidth=2)
        name = "" if group == ONE_GROUP and len(groups) == 1 else f"{short(group)}\n"
        labels.append(f"{name}n = {own[value][~hollow].count()}")
    # By all the groups, so that every panel's labels lie the same way.
    longest = max(len(short(group)) for group in groups)
    inches = axes.figure.bbox.width / axes.figure.dpi / panels_across(axes)
    crowded = len(groups) * longest > _LETTERS_IN_AN_INCH * inches
    axes.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0)
    axes.set_xlim(-0.6, len(labels) - 0.4)


def rat_lines(axes: Axes, table: pd.DataFrame, x: str, y: str, groups: Sequence[str]) -> None:
    """A faint line for each rat, under the mean of its group, or of the rows ``in_mean``."""
    for number, _, own in each_group(table, groups):
        look = series(number)
        counted = own[y].where(own["in_mean"]) if "in_mean" in own else own[y]
        mean = counted.groupby(own[x]).mean()
        if len(mean) == 1:
            _dots(axes, own, x, y, color=look["color"], s=7, alpha=0.35, linewidths=0)
        else:
            named_lines(axes, own, x, y, colors=look["color"], linewidths=0.5, alpha=0.25, zorder=1)
        axes.plot(mean.index, mean, markevery=max(len(mean) // 15, 1), zorder=3, **look)


def named_lines(axes: Axes, table: pd.DataFrame, x: str, y: str, **look: Any) -> None:
    """A line for each rat, which names it. They are one collection, which is far quicker."""
    points = table.sort_values(["rat", x], kind="stable")
    rats = points["rat"].to_numpy()
    starts = np.flatnonzero(np.append(True, rats[1:] != rats[:-1]))
    lines = LineCollection(np.split(points[[x, y]].to_numpy(float), starts[1:]), **look)
    name_marks(lines, rats[starts])
    axes.add_collection(lines)


def _dots(axes: Axes, table: pd.DataFrame, x: str, y: str, **look: Any) -> None:
    if len(known := table.dropna(subset=y)):
        name_marks(axes.scatter(known[x], known[y], **look), known.get("rat", known["group"]))
