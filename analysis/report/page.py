"""Filling the report's template. Every name and note is escaped as it goes in."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from forewarn.analysis.behaviour import wording
from forewarn.analysis.figures.page import PAGE_FILES
from forewarn.analysis.figures.palette import COLOURS
from forewarn.analysis.report import flips, provenance
from forewarn.analysis.report.answer import answer, main_figure, measure_explained
from forewarn.analysis.report.arrive import arrive_items
from forewarn.analysis.report.cells import cells
from forewarn.analysis.report.claims import claim, notation
from forewarn.analysis.report.delivery import delivered_by_group, delivered_by_rat
from forewarn.analysis.report.design import design_summary
from forewarn.analysis.report.explorer import explorer_data
from forewarn.analysis.report.findings import findings, titled
from forewarn.analysis.report.inline_figures import has_rows, inline_figure
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.report.means import baseline_means, phase_means
from forewarn.analysis.report.methods import methods, virtual_model
from forewarn.analysis.report.procedure import counterbalancing, timetable_note
from forewarn.analysis.report.quality import quality_flags
from forewarn.analysis.report.rats import rat_table, rat_views, remarks
from forewarn.analysis.windows.defaults import window_rules
from forewarn.core.fingerprint import file_hash
from forewarn.core.words import counted

TABLES = (
    *("sessions", "ratios", "session_ratios", "phase_ratios", "acquisition", "rats", "groups"),
    *("contrasts", "rats_all", "contrasts_all", "likeness", "baseline_test", "anova"),
    *("trial_model", "windows", "flips"),
    *("freezing", "session_freezing", "phase_freezing", "context_freezing"),
)
_HERE = Path(__file__).parent


def render_report(report: ReportInput, results: Path) -> str:
    """The report's HTML. Its input has the `TABLES`, and the folder `results` the figures."""
    data, opening = report.data, answer(report)
    context: dict[str, Any] = {
        "answer": opening,
        "versions": provenance.versions(data),
        "hashes": provenance.hashes(report, results),
    }
    if data.logs:
        context |= _sections(report)
        context["main_figure"] = main_figure(report, opening)
    return _environment(report, results).get_template("report.html.j2").render(context)


def _environment(report: ReportInput, results: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_HERE / "templates", _HERE.parent, PAGE_FILES]),
        # Jinja notices a changed template, but not a change to these settings.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"forewarn-{file_hash([__file__])}-%s"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "number": wording.number,
        "p_value": wording.p_value,
        "p_is": wording.p_is,
        "counted": counted,
        "capitalised": wording.capitalised,
    }
    environment.tests["missing"] = pd.isna
    environment.globals |= {
        "report": report,
        "data": report.data,
        "tables": report.tables,
        "fits": report.fits,
        "words": report.words,
        "has_figure": partial(has_rows, results),
        "inline_figure": partial(inline_figure, results),
        "cells": cells,
        "titled": lambda table: titled(table, report),
    }
    return environment


def _sections(report: ReportInput) -> dict[str, Any]:
    """What the templates need for a study that has records."""
    data, study = report.data, report.data.study
    flags, explorer = quality_flags(report), explorer_data(report)
    found = findings(report.tables["contrasts"], report)
    rats, rat_headings = rat_table(report, flags)
    return {
        "measure_explained": measure_explained(report),
        "virtual_model": virtual_model(study) if study.simulated and study.phases else None,
        "flags": flags,
        "counterbalancing": counterbalancing(data),
        "timetable_note": timetable_note(data),
        "design": design_summary(report),
        "rats": rats,
        "rat_headings": rat_headings,
        "claims": [claim(each, report) for each in found if each.is_tested],
        "notation": notation(report),
        "baselines": baseline_means(report),
        "ratio_phases": phase_means(report, "phase_ratios", "ratio"),
        "freezing_phases": phase_means(report, "phase_freezing", "cs_percent"),
        "explorer": explorer,
        "window_grid": window_rules(study).grid,
        "group_flips": flips.group_flips(report) if explorer else None,
        "rat_flips": flips.rat_flips(report) if explorer else None,
        "least_delta_p": flips.LEAST_DELTA_P,
        "delivered": delivered_by_group(delivered_by_rat(data, report.tables["sessions"])),
        "amendments": pd.DataFrame([asdict(amendment) for amendment in data.amendments]),
        "notes": remarks(data),
        "methods": methods(report),
        "arrive": arrive_items(report),
        "page_data": {
            **rat_views(report, flags),
            "explorer": explorer,
            "groups": list(dict.fromkeys([*data.groups, *rats["group"]])),
            "colours": COLOURS,
            "words": {"animal": report.words.animal, "us": report.words.us},
            "simulated": data.simulated,
        },
    }
