"""The table of all rats, and the data from which the page draws the view of each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from forewarn.analysis.behaviour.selection import EVERY_CUE
from forewarn.analysis.behaviour.wording import capitalised, number, plain
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.factors import role_factors
from forewarn.analysis.report.delivery import NO_GROUP
from forewarn.analysis.report.flag import Flag, session_name
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.statistics.planned import printed
from forewarn.analysis.windows.roles import by_role
from forewarn.core.events import SessionEvents, Times
from forewarn.core.plan import THEN
from forewarn.core.units import MINUTE, SECOND

_MOST_EVENTS = 150_000
"""In the timelines. It keeps them to about a megabyte."""
_MOST_COLUMNS = 4
"""Of test values. More are listed in one cell."""


def rat_table(report: ReportInput, flags: Sequence[Flag]) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row for each rat that is recorded or planned, and the headings of its columns."""
    data = report.data
    recorded = data.by_rat()
    groups = {rat.id: rat.group for rat in data.study.roster}
    groups |= {rat: logs[0].labels.get("group") for rat, logs in recorded.items()}
    table = pd.DataFrame({"rat": list(groups), "group": list(groups.values())}).fillna(NO_GROUP)
    headings = {"rat": capitalised(report.words.animal)}
    if len(set(table["group"])) > 1:
        headings["group"] = "Group"
    if "sex" in data.factors:
        table["sex"], headings["sex"] = table["rat"].map(data.factors["sex"]).fillna(""), "Sex"
    for place, (heading, values) in enumerate(_test_values(report).items()):
        table[f"test {place}"], headings[f"test {place}"] = table["rat"].map(values), heading
    topics: dict[str, dict[str, None]] = defaultdict(dict)
    for rat in data.excluded_rats:
        topics[rat]["excluded"] = None
    for rat, topic in (
        *((log.subject, "session excluded") for log in data.logs if log.excluded),
        *((rat, flag.topic) for flag in flags for rat in flag.rats),
        *((rat, "amended") for each in data.amendments for rat in each.rats),
    ):
        if topic != "session excluded" or rat not in data.excluded_rats:
            topics[rat][topic] = None
    table["sessions"] = [len(set(map(session_name, recorded.get(rat, ())))) for rat in groups]
    table["flags"] = [", ".join(topics[rat]) or "none" for rat in groups]
    return table, headings | {"sessions": "Sessions recorded", "flags": "Flags"}


def _test_values(report: ReportInput) -> dict[str, "pd.Series[Any]"]:
    """Each rat's test value, by the heading of its cue and phase. An excluded rat keeps its own."""
    kept, every, measure = report.tables["rats"], report.tables["rats_all"], report.measure
    rats = pd.concat([kept, every[every["rat"].isin(report.data.excluded_rats)]])
    rats = _blanked(rats.reindex(columns=["rat", "phase", "cue", measure.column]), "phase")
    noun = "Test ratio" if report.of_ratios else "Test freezing (%)"
    found = {}
    for (phase, cue), own in rats.groupby(["phase", "cue"], sort=False):
        names = (str(name) for name in (phase, cue) if name not in ("", EVERY_CUE))
        scope = printed(": ".join(names)).replace(THEN, "→")  # a heading would wrap inside ->
        found[scope] = own.set_index("rat")[measure.column].map(lambda v: number(v, measure.digits))
    if len(found) > _MOST_COLUMNS:
        texts = pd.DataFrame({scope: f"{scope} " + own for scope, own in found.items()})
        return {noun: texts.apply(lambda row: ", ".join(row.dropna()), axis=1)}
    return {f"{noun}, {scope}" if len(found) > 1 else noun: own for scope, own in found.items()}


def rat_views(report: ReportInput, flags: Sequence[Flag]) -> dict[str, Any]:
    """What rat_view.js and timeline.js read, as JSON values."""
    data, measure = report.data, report.measure
    course = report.course.round(measure.digits)
    panel = course.groupby(["phase", "cue", "unit"], sort=False).ngroup()
    course = course.assign(panel=panel).dropna(subset=measure.column)
    kept = course[course["in_mean"].astype(bool)].fillna({"group": NO_GROUP})
    means = kept.groupby(["group", "panel", "step"])[measure.column].mean().round(measure.digits)

    def curves(table: pd.DataFrame, key: str) -> dict[Any, Any]:
        points = table[["panel", "step", measure.column]].astype(object).to_numpy()
        return {name: points[rows].tolist() for name, rows in table.groupby(key).indices.items()}

    own_curves, with_events = curves(course, "rat"), _with_events(report)
    rats: dict[str, dict[str, Any]] = {}
    for session, cells in zip(data.sessions, _session_cells(report), strict=True):
        name, log = session.log.subject, by_role(session.log)
        if name not in rats:
            rats[name] = _about(name, session.log, data)
            rats[name] |= {"curve": own_curves.get(name, []), "isCutShort": name not in with_events}
        events = _events(log, report) if name in with_events else None
        rats[name]["sessions"].append({"cells": cells, "events": events})
    for rat, where, minute, kind, text in remarks(data).to_numpy():
        rats[rat]["notes"].append(f"{capitalised(where)}, minute {minute} ({kind}): {text}")
    panels = report.course.groupby(["phase", "cue", "unit"], sort=False)["step"].max()
    return {
        "rats": list(rats.values()),
        "cues": report.cues,
        "ceiling": measure.ceiling,
        "panels": [
            {"phase": phase, "cue": printed(cue), "unit": unit, "steps": steps}
            for phase, cue, unit, steps in panels.reset_index().astype(object).to_numpy().tolist()
        ],
        "means": [[group, own] for group, own in curves(means.reset_index(), "group").items()],
        "flags": [{"text": flag.text, "rats": list(flag.rats.items())} for flag in flags],
        "amendments": [
            {
                "rats": each.rats,
                "text": f"No. {each.number}, by {each.who} on {each.when[:10]}"
                f"{' (withdrawn)' if each.withdrawn else ''}: {each.change}. Why: {each.why}",
            }
            for each in data.amendments
        ],
    }


def _about(name: str, log: SessionEvents, data: Dataset) -> dict[str, Any]:
    roles = role_factors(data.study)
    factors = {factor: own for factor, own in data.factors.items() if factor not in roles}
    facts = [f"{factor}: {own[name]}" for factor, own in factors.items() if name in own]
    facts += [f"“{role}” was {line}" for role, line in log.roles.items()]
    return {
        "name": name,
        "group": log.labels.get("group", NO_GROUP),
        "facts": facts,
        "excluded": name in data.excluded_rats,
        "sessions": [],
        "notes": [],
    }


def remarks(data: Dataset) -> pd.DataFrame:
    """A row of text for each note or fault in the records."""
    rows = [
        (
            each.log.subject,
            session_name(each.log),
            plain(remark.time / MINUTE),
            f"{remark.kind}: {remark.name}",
            remark.wording,
        )
        for each in data.sessions
        for remark in each.remarks
    ]
    return pd.DataFrame(rows, columns=["rat", "session", "minute", "kind", "text"])


def _session_cells(report: ReportInput) -> list[list[str]]:
    """For each session: its phase, name, date, minutes, CSs, USs, baseline, measure and state."""
    measure = report.measure
    pooled = _blanked(measure.pool(report.trials, ["rat", "phase", "session", "cue"]), "phase")
    values, several_cues = defaultdict(list), pooled["cue"].nunique() > 1
    for row in pooled.to_dict("records"):
        value = number(row[measure.column], measure.digits)
        text = f"{printed(row['cue'])}\N{NO-BREAK SPACE}{value}" if several_cues else value
        values[row["rat"], row["phase"], row["session"]].append(text)
    found = []
    for row in _blanked(report.tables["sessions"], "phase", "date").to_dict("records"):
        state = [row["state"], *(["excluded"] if pd.notna(row["excluded"]) else [])]
        has_baseline = pd.notna(row["baseline_rate"])
        found.append(
            [
                row["phase"],
                row["session"] + ("" if str(row["part"]) == "1" else f", part {row['part']}"),
                row["date"],
                plain(round(row["minutes"], 1)) if row["minutes"] else "",
                str(row["cs_delivered"]),
                str(row["us_delivered"]),
                number(row["baseline_rate"], 1) if has_baseline else "",
                ", ".join(sorted(values[row["rat"], row["phase"], row["session"]])),
                ", ".join(state),
            ]
        )
    return found


def _blanked(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """With empty text for what is missing in these columns."""
    return table.astype(dict.fromkeys(columns, object)).fillna(dict.fromkeys(columns, ""))


def _events(log: SessionEvents, report: ReportInput) -> dict[str, Any] | None:
    """A session's length, each cue's onsets and ends in turn, and its USs' onsets, in seconds."""

    def seconds(times: Times) -> list[float]:
        rounded = ((times - log.start) / SECOND).round(1).tolist()
        return [int(time) if time.is_integer() else time for time in rounded]

    us = log[report.data.study.analysis.us]
    if not len(us) and not any(len(log[cue]) for cue in report.cues):
        return None
    edges = [np.column_stack([log[cue].onset, log[cue].end]).ravel() for cue in report.cues]
    return {"length": log.length / SECOND, "cs": [*map(seconds, edges)], "us": seconds(us.onset)}


def _with_events(report: ReportInput) -> set[str]:
    data = report.data
    names = [data.study.analysis.us, *data.cues, *data.cues]  # a CS has two edges
    costs = [sum(len(log[name]) for name in names) for log in data.logs]
    return rats_within(data.logs, costs, _MOST_EVENTS)


def rats_within(logs: Sequence[SessionEvents], costs: Sequence[int], budget: int) -> set[str]:
    """As many rats as the `budget` allows, from each group in turn. Each log has a cost."""
    cost: dict[str, int] = defaultdict(int)
    groups: dict[str | None, dict[str, None]] = defaultdict(dict)
    for log, own in zip(logs, costs, strict=True):
        cost[log.subject] += own
        groups[log.label("group")][log.subject] = None
    rats = [rat for turn in zip_longest(*groups.values()) for rat in turn if rat is not None]
    fitting = np.cumsum([cost[rat] for rat in rats]).searchsorted(budget, "right")
    return set(rats[: max(int(fitting), 1)])
