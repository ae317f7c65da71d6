import forewarn.analysis
from forewarn.analysis.windows.defaults import window_rules
from forewarn.workflow.start import parse_records

_ANALYSIS = Path(forewarn.analysis.__file__).parent
_COUNTING = ("cs", "us", "response", "measure", "counting")
_PHASES = settings(STUDY, "groups", "counterbalance", "trial_types", "phases")


def _tables(*names):
    return [f"results/{name}.tsv" for name in names]


def _figures(*names):
    return [f"results/figures/{name}.{kind}" for name in names for kind in ("svg", "pdf", "tsv")]


def _code(step, *extras):
    return code_hash(f"forewarn.workflow.results.{step}", *extras)


# The later steps read the events that this one parses, so each takes its table as an input.
rule sessions:
    input:
        RECORDS,
    output:
        "results/sessions.tsv",
    params:
        code=_code("sessions"),
        records=RECORDS_HASH,
        rats=settings(STUDY, "groups", "rats", "labels", "simulated"),
        names=settings(STUDY.analysis, *_COUNTING),
    run:
        # The other jobs wait for this one, so on this computer their cores are free.
        parse_records(STUDY, workflow.cores if workflow.is_main_process else 1)
        step(output, "results.sessions:save")


# Large, and so made only when it is named as a target.
rule events:
    input:
        rules.sessions.output,
    output:
        "results/events.tsv",
    params:
        code=_code("events"),
        records=RECORDS_HASH,
    run:
        step(output, "results.events:save")


rule ratios:
    input:
        rules.sessions.output,
    output:
        _tables("ratios", "session_ratios", "phase_ratios", "acquisition"),
        _tables("freezing", "session_freezing", "phase_freezing", "context_freezing"),
    params:
        code=_code("ratios"),
        records=RECORDS_HASH,
        settings=settings(STUDY.analysis, *_COUNTING, "direction", "acquisition"),
        rats=settings(STUDY, "rats"),
        phases=_PHASES,
    priority: 2
    run:
        step(output, "results.ratios:save")


rule statistics:
    input:
        _tables("sessions", "ratios"),
    output:
        _tables("rats", "groups", "contrasts", "rats_all", "contrasts_all"),
        _tables("likeness", "baseline_test", "anova", "trial_model"),
    params:
        code=_code("statistics"),
        records=RECORDS_HASH,
        settings=settings(STUDY.analysis, *_COUNTING, "direction", "test", "contrasts", "equivalence"),
        rats=settings(STUDY, "rats", "rats_per_group"),
        phases=_PHASES,
    priority: 2
    run:
        step(output, "results.statistics:save")


rule windows:
    input:
        rules.sessions.output,
    output:
        _tables("windows", "flips"),
        _figures("delta_p", "contingency_space"),
    params:
        code=_code("windows"),
        records=RECORDS_HASH,
        settings=settings(STUDY.analysis, "cs", "us", "windows"),
        rules=settings(window_rules(STUDY)),
    run:
        step(output, "results.windows:save")


rule behaviour_figures:
    input:
        rules.sessions.output,
    output:
        _figures("course", "latency", "raster", "cumulative", "baseline"),
    params:
        code=_code("behaviour_figures"),
        records=RECORDS_HASH,
        settings=settings(STUDY.analysis, *_COUNTING, "test"),
        phases=_PHASES,
    priority: 1
    run:
        step(output, "results.behaviour_figures:save")


rule ratio_figures:
    input:
        rules.ratios.output,
        rules.statistics.output,
    output:
        _figures("rats", "contrasts", "phases", "trials", "sessions"),
        _figures("acquisition", "freezing", "context"),
        [f"results/figures/{name}_narrow.svg" for name in ("rats", "phases")],
    params:
        code=_code("ratio_figures"),
        records=RECORDS_HASH,
        settings=settings(STUDY.analysis, *_COUNTING, "test", "contrasts", "equivalence"),
        phases=_PHASES,
    priority: 2
    run:
        step(output, "results.ratio_figures:save")


rule report:
    input:
        rules.sessions.output,
        rules.ratios.output,
        rules.statistics.output,
        rules.windows.output,
        rules.behaviour_figures.output,
        rules.ratio_figures.output,
        FITS,
    output:
        "results/report.html",
    params:
        code=_code("report", _ANALYSIS / "report" / "templates", _ANALYSIS / "figures" / "page", _ANALYSIS / "fitting" / "report.html.j2"),
        records=RECORDS_HASH,
        study=settings(STUDY),
    run:
        step(output, "results.report:save")
