"""Figures of what the rats did. Every rat is a point or a thin line."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from forewarn.analysis.behaviour.measures import FREEZING, RATIO
from forewarn.analysis.behaviour.phase_course import session_places
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.figures.panels import (
    WIDTH,
    Panel,
    Part,
    panel_grid,
    panels_across,
    parts_by_name,
    short,
)
from forewarn.analysis.figures.rats import (
    each_group,
    group_legend,
    named_lines,
    rat_lines,
    rat_points,
)
from forewarn.analysis.figures.style import GREY, series, styled
from forewarn.analysis.statistics.planned import printed

Groups = Sequence[str]
"""The groups to show, in order. A group's place in it fixes its colour and marker."""

_SHADE = "#EDEDED"
_GROUP_WIDTH = 0.45
"""Inches that a group's points and mean need."""


def _panels_of_points(
    table: pd.DataFrame, groups: Groups, height: float, width: float = WIDTH
) -> tuple[Figure, list[Panel]]:
    """A panel for each cue, with as many to a row as leave room for every group."""
    fitting = int(width / max(_GROUP_WIDTH * len(groups), 1.2))
    columns = min(max(fitting, 1), 4)
    return panel_grid(parts_by_name(table, "cue"), most_columns=columns, height=height, width=width)


def _measure_in(table: pd.DataFrame) -> str:
    """The column to draw: that of freezing if the table has it, and otherwise the ratio."""
    return FREEZING.column if FREEZING.column in table else RATIO.column


def _measure_axis(axes: Axes, column: str) -> None:
    if column == RATIO.column:
        axes.axhline(0.5, color=GREY, linewidth=0.7, linestyle=":", zorder=0)
        axes.set(ylim=(-0.04, 1.04), ylabel="Ratio, CS / (CS + pre-CS)")
    else:
        axes.set(ylim=(-4, 104), ylabel="Freezing (%)")


@styled()
def rat_ratios(
    table: pd.DataFrame, groups: Groups, split_by: Sequence[str] = (), *, width: float = WIDTH
) -> Figure:
    """Each rat's test value beside its group's mean, from `group cue` and `ratio` or `cs_percent`.

    Each group is split by the columns `split_by`, such as sex, and each ``phase`` has its panels.
    """
    value = _measure_in(table)
    if "phase" in table:
        table = table.assign(cue=table["phase"] + ": " + table["cue"].replace(NO_CUE, "no cue"))
    if split_by:
        columns = [*(["group"] if len(groups) > 1 else []), *split_by]
        table = table.sort_values(list(split_by), kind="stable")
        table = pd.concat(own for _, _, own in each_group(table, groups))
        table = table.assign(group=table[columns].astype(str).agg(":".join, axis=1))
        groups = table["group"].unique().tolist()
    figure, cues = _panels_of_points(table, groups, height=3.1, width=width)
    for axes, own in cues:
        rat_points(axes, own, value, groups)
        _measure_axis(axes, value)
        if value == RATIO.column and not table[value].max() > 0.75:
            axes.set_ylim(top=0.79)
    return figure


@styled()
def contrast_intervals(table: pd.DataFrame, margin: float) -> Figure:
    """Each row of the contrasts table with its interval, over a band of ± `margin`.

    A margin of 1 or more is in percentage points of freezing.
    """
    names = _contrast_names(table)
    lines = max((name.count("\n") + 1 for name in names), default=1)
    figure = Figure(figsize=(WIDTH, 1.1 + 0.16 * (lines + 1) * len(table)))
    axes = figure.subplots()
    rows = np.arange(len(table))
    axes.axvspan(-margin, margin, color=_SHADE, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.7)
    axes.hlines(rows, table["ci_low"], table["ci_high"], color="black")
    axes.plot(table["estimate"].where(table["p"].notna()), rows, "o", color="black")
    for row in rows[table["p"].isna()]:
        axes.text(0, row, " not tested", va="center", color=GREY)
    axes.set_yticks(rows, names)
    measure = "ratio" if margin < 1 else "per cent freezing"
    axes.set(
        ylim=(len(table) - 0.4, -0.6), xlabel=f"Difference in {measure}, with its 95% interval"
    )
    return figure


def _contrast_names(table: pd.DataFrame) -> list[str]:
    """Each with any cue or phase that tells its rows apart, on up to three lines."""
    names = table["contrast"].map(printed)
    for column in table.columns.intersection(["cue", "phase"]):
        apart = table.groupby("contrast")[column].transform("nunique") > 1
        scope = table[column].fillna("").astype(str).map(printed).map(short)
        names += (", " + scope).where(apart, "")
    return [fill(short(name, 120), 44, break_on_hyphens=False) for name in names]


@styled()
def trial_ratios(table: pd.DataFrame, groups: Groups) -> Figure:
    """Each test trial, from `rat group cue test_trial`, and `ratio` or `cs_percent`.

    With several phases, each has its own panels.
    """
    parts = parts_by_name(table, "cue")
    if "phase" in table and table["phase"].nunique() > 1:
        phases = parts_by_name(table, "phase", table["phase"].unique().tolist())
        parts = [
            (f"{phase}: {cue}", rows)
            for phase, own in phases
            for cue, rows in parts_by_name(own, "cue")
        ]
    return _lines(parts, "test_trial", _measure_in(table), "Test trial", groups)


def _lines(parts: Sequence[Part], step: str, value: str, label: str, groups: Groups) -> Figure:
    """A panel for each part, of each rat's `value` against a whole-numbered `step`."""
    figure, panels = panel_grid(parts)
    for axes, own in panels:
        rat_lines(axes, own, step, value, groups)
        _measure_axis(axes, value)
        axes.set_xlabel(label)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    group_legend(figure, pd.concat(own for _, own in parts), groups)
    return figure


@styled()
def session_ratios(table: pd.DataFrame, groups: Groups) -> Figure:
    """Each session, from `rat group phase session cue`, and `ratio` or `cs_percent`."""
    figure, cues = panel_grid(parts_by_name(table, "cue"))
    for axes, own in cues:
        _by_session(axes, own, _measure_in(table), groups)
        _measure_axis(axes, _measure_in(table))
    group_legend(figure, table, groups)
    return figure


@styled()
def course_through_phases(table: pd.DataFrame, groups: Groups, *, width: float = WIDTH) -> Figure:
    """A panel for each phase of a `phase_course`, with its test trials shaded.

    The lines are the groups, and each cue has its own panels. With one group, they are the cues.
    """
    table = table[table["excluded"].isna()] if table["excluded"].isna().any() else table
    table = table.assign(cue=table["cue"].replace(NO_CUE, "no cue"), title=table["phase"])
    cues = table["cue"].unique().tolist()
    if len(groups) == 1:
        groups = sorted(cues)
        table = table.assign(group=table["cue"])
    elif len(cues) > 1:
        table = table.assign(title=(table["phase"] + "\n" + table["cue"]).str.strip())
    parts = [
        ("\n".join(map(short, str(title).split("\n"))), own)
        for title, own in table.groupby("title", sort=False)
    ]
    figure, panels = panel_grid(parts, most_columns=int(width / 1.6), height=3, width=width)
    for axes, own in panels:
        for step in own.loc[own["tested"], "step"].unique():
            axes.axvspan(step - 0.5, step + 0.5, color=_SHADE, linewidth=0.5, zorder=-1)
        rat_lines(axes, own, "step", _measure_in(table), groups)
        _measure_axis(axes, _measure_in(table))
        axes.set(xlabel=own["unit"].iloc[0], xlim=(0.5, own["step"].max() + 0.5))
        ticks = int(2.4 * width / panels_across(axes))
        axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, min_n_ticks=1))
    group_legend(figure, table, groups)
    return figure


@styled()
def context_minutes(table: pd.DataFrame, groups: Groups) -> Figure:
    """Freezing in each minute of the context tests, from `rat group phase minute percent`.

    A rat's sessions of one phase are averaged.
    """
    table = table.assign(phase=table["phase"].fillna(""))
    keys = ["phase", "group", "rat", "minute"]
    means = table.groupby(keys, sort=False)["percent"].mean().reset_index()
    phases = parts_by_name(means, "phase", means["phase"].unique().tolist())
    return _lines(phases, "minute", "percent", "Minute", groups)


@styled()
def baseline_rates(table: pd.DataFrame, groups: Groups) -> Figure:
    """The baseline rate in each session, from `rat group phase session baseline_rate`."""
    figure = Figure(figsize=(WIDTH, 3))
    axes = figure.subplots()
    _by_session(axes, table, "baseline_rate", groups)
    axes.set(ylim=(0, None), ylabel="Responses a minute")
    group_legend(figure, table, groups)
    return figure


def _by_session(axes: Axes, table: pd.DataFrame, value: str, groups: Groups) -> None:
    """Sessions in order, counted afresh in each phase, with a gap between phases."""
    table = table.assign(phase=table["phase"].fillna(""))
    start, ticks, middles = 0, dict[int, str](), {}
    for phase, own in table.groupby("phase", sort=False):
        place = session_places(own)
        count = int(place.max())
        rat_lines(axes, own.assign(place=start + place), "place", value, groups)
        shown = [n for n in range(1, count + 1) if count < 12 or n == 1 or n % 5 == 0]
        ticks |= {start + n: str(n) for n in shown}
        middles[start + (count + 1) / 2] = short(str(phase), 14)
        if start:
            axes.axvline(start, color="#CCCCCC", linewidth=0.7, zorder=0)
        start += count + 1
    axes.set_xticks(list(ticks), ticks.values())
    axes.set(xlim=(0.3, start - 0.3), xlabel="Session")
    if any(middles.values()):
        # The names turn upright if, at the closest spacing, they would not fit across the figure.
        closest = np.diff([-start, *middles]).min()
        letters = max(map(len, middles.values())) * start * panels_across(axes) / closest
        axes.xaxis.remove_overlapping_locs = False
        axes.set_xticks(
            list(middles), middles.values(), minor=True, rotation=90 if letters > 90 else 0
        )
        axes.tick_params(axis="x", which="minor", length=0, pad=17, labelsize=8)


@styled()
def course_in_cs(table: pd.DataFrame, groups: Groups) -> Figure:
    """The ratio in each tenth of the CS, from `rat group cue tenth ratio`."""
    figure, cues = panel_grid(parts_by_name(table, "cue"))
    for axes, own in cues:
        rat_lines(axes, own, "tenth", "ratio", groups)
        _measure_axis(axes, "ratio")
        axes.set(xlabel="Tenth of the CS", xticks=range(1, 11))
    group_legend(figure, table, groups)
    return figure


@styled()
def latencies(table: pd.DataFrame, groups: Groups) -> Figure:
    """Each rat's latency to respond in the CS, from `group cue median_latency`."""
    return _points(table, "median_latency", "Median latency (s)", groups)


@styled()
def acquisition_trials(table: pd.DataFrame, groups: Groups) -> Figure:
    """The trial on which each rat acquired, from `group phase cue acquisition_trial`."""
    table = table.assign(cue=(table["phase"] + ": ").fillna("") + table["cue"])
    return _points(table, "acquisition_trial", "Trials to acquisition", groups)


def _points(table: pd.DataFrame, value: str, label: str, groups: Groups) -> Figure:
    figure, cues = _panels_of_points(table, groups, height=2.8)
    for axes, own in cues:
        rat_points(axes, own, value, groups)
        axes.set_ylabel(label)
    figure.axes[0].set_ylim(bottom=0)
    return figure


@styled()
def raster(table: pd.DataFrame, groups: Groups) -> Figure:
    """A tick for each response of the raster table, in a row for each trial. The CS is grey."""
    parts = parts_by_name(table, "group", groups)
    if table["cue"].nunique() > 1:
        parts = [
            (f"{group}: {cue}" if len(groups) > 1 else cue, rows)
            for group, own in parts
            for cue, rows in parts_by_name(own, "cue")
        ]
    figure, panels = panel_grid(parts, share_y=False)
    for axes, own in panels:
        row = own.groupby(["rat", "phase", "session", "trial"], sort=False, dropna=False).ngroup()
        lengths, rats = own.groupby(row)["cs_seconds"].first(), row.groupby(own["rat"], sort=False)
        edges = np.arange(len(lengths) + 1) - 0.5
        axes.stairs(lengths, edges, orientation="horizontal", fill=True, color="#E0E0E0")
        # One path for all the ticks keeps the file small.
        x = np.column_stack([own["time"], own["time"], np.full(len(own), np.nan)]).ravel()
        y = np.column_stack([row - 0.4, row + 0.4, row]).ravel()
        axes.plot(x, y, color="black", linewidth=0.5, solid_capstyle="butt")
        step = ceil(rats.ngroups / 12)  # at most twelve rats are named
        middles = ((rats.min() + rats.max()) / 2)[::step]
        axes.set_yticks(middles, [short(str(rat), 12) for rat in middles.index], size=8)
        axes.tick_params(axis="y", length=0)
        axes.set(ylim=(len(lengths) - 0.5, -0.5), xlabel="Seconds from CS onset")
        axes.set_xlim(-own["pre_seconds"].max(), own["cs_seconds"].max())
    return figure


@styled()
def cumulative_records(table: pd.DataFrame, groups: Groups) -> Figure:
    """Each rat's responses so far, from `rat group minute responses cs_on`. CSs are black."""
    figure, parts = panel_grid(parts_by_name(table, "group", groups), height=2.4)
    for axes, own in parts:
        number, _, _ = next(each_group(own, groups))
        colour = series(number)["color"]
        named_lines(axes, own, "minute", "responses", colors=colour, linewidths=0.6)
        on = own["cs_on"].astype(bool)
        during = own[["minute", "responses"]].where(on | on.shift(fill_value=False))
        during[own["rat"] != own["rat"].shift()] = np.nan
        axes.plot(during["minute"], during["responses"], color="black", linewidth=2)
        axes.set(xlabel="Minutes", ylabel="Responses so far")
    return figure
