import re

from forewarn.analysis.fitting.hypotheses import settings_for, sources
from forewarn.core.folder import file_name
from forewarn.workflow.fitting_cores import useful_cores

with reporting_mistakes():
    MODELS = sources(STUDY.fits)

_MODEL_FOLDERS = {file_name(name): name for name in MODELS}
_BASELINES = "results/fits/baselines"
_FITTED = [*(f"results/fits/models/{name}" for name in _MODEL_FOLDERS), _BASELINES]
_FIT_TABLES = [
    *("models", "comparison", "differences", "checks", "parameters", "rats", "per_rat"),
    *("windows", "window_estimates"),
]
_EVIDENCE = [
    RECORDS_HASH,
    code_hash("forewarn.workflow.fitting"),
    settings(STUDY, "groups", "shock", "rig", "counterbalance", "trial_types", "phases"),
    settings(STUDY.analysis, "cs", "us", "response", "measure", "direction"),
    settings(STUDY.analysis, "counting", "window_rules"),
    sorted(STUDY.analysis.window_rules.model_fields_set),
    settings(STUDY.fits, "window", "grid", "magnitude"),
    settings(STUDY, "rats") if STUDY.fits.differ_by else None,
]


def _own_settings(wildcards):
    """What concerns this model alone, so that changing it refits no other."""
    name = _MODEL_FOLDERS[wildcards.model]
    own = (settings_for(name, STUDY.fits.fixed), settings_for(name, STUDY.fits.bounds))
    users_file = None if MODELS[name] == name else MODELS[name]
    return repr((own, file_hash([users_file])))


def _cores(wildcards, input):
    """Snakemake gives no more than it has. A cluster's job asks for one, unless told otherwise."""
    if workflow.non_local_exec or not workflow.is_main_process:
        return 1
    return useful_cores(Path(input[0]), STUDY.analysis.measure)


rule fit_model:
    input:
        "results/sessions.tsv",
    output:
        "results/fits/models/{model}/" + MARKER,
    params:
        name=lambda wildcards: _MODEL_FOLDERS[wildcards.model],
        into="results/fits/models/{model}",
        evidence=_EVIDENCE,
        settings=settings(STUDY.fits, exclude=("models", "fixed", "bounds")),
        own=_own_settings,
        seed=STUDY.seed,
    wildcard_constraints:
        model="|".join(map(re.escape, _MODEL_FOLDERS)) or "(?!)",
    priority: 4
    threads: _cores
    resources:
        mem_mb=1000,
        runtime=30 * STUDY.fits.effort,
    run:
        step(output, "fitting:save_model", params.name, params.into, threads)


rule fit_floor_and_ceiling:
    input:
        "results/sessions.tsv",
    output:
        f"{_BASELINES}/{MARKER}",
    params:
        into=_BASELINES,
        wanted=bool(MODELS),
        evidence=_EVIDENCE,
    priority: 3
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    run:
        step(output, "fitting:save_baselines", params.into)


rule compare_models:
    input:
        [f"{folder}/{MARKER}" for folder in _FITTED],
    output:
        [f"results/fits/{name}.tsv" for name in _FIT_TABLES],
        f"results/fits/figures/{MARKER}",
    params:
        folders=_FITTED,
        code=code_hash("forewarn.workflow.comparing"),
        settings=settings(STUDY.fits),
    priority: 3
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    run:
        step(output, "comparing:save", *params.folders)


FITS = list(rules.compare_models.output) if MODELS else []
