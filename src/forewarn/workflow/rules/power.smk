from forewarn.analysis.fitting.power.designs import CS_DIVISORS
from forewarn.workflow.power_options import PowerOptions, study_blocks

_POWER = PowerOptions.load(config["power"]) if "power" in config else PowerOptions()
_SIMULATION = [
    code_hash("forewarn.workflow.power"),
    settings(STUDY, exclude=("title", "blind", "simulated", "labels", "analysis", "fits")),
    settings(STUDY.analysis, "us", "response", "measure", "direction", "counting", "window_rules"),
    sorted(STUDY.analysis.window_rules.model_fields_set),
    settings(STUDY.fits, "models", "window", "grid", "windows", "fixed", "bounds", "magnitude"),
    file_hash(path for path in (STUDY.virtual_rats.model, *MODELS.values()) if ".py" in path.lower()),
]


rule power_of_contrasts:
    output:
        "results/power/curves.tsv",
    params:
        simulation=_SIMULATION,
        tests=settings(STUDY.analysis, "cs", "test", "contrasts"),
        studies=_POWER.studies,
        most_rats=_POWER.most_rats,
        spread=_POWER.spread,
    priority: 2
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    run:
        step(output, "power:save_curves", params.studies, params.most_rats, *output, *params.spread)


rule simulated_studies:
    output:
        "results/power/studies/{question,models|windows}-{first,[0-9]+}-{last,[0-9]+}.tsv",
    params:
        simulation=_SIMULATION,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    run:
        step(output, "power:save_studies", wildcards.question, wildcards.first, wildcards.last, *output)


rule candidate_groups:
    output:
        "results/power/candidates.tsv",
    params:
        simulation=_SIMULATION,
        specs=_POWER.candidates,
    priority: 1
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    run:
        step(output, "power:save_candidates", *output, *params.specs)


rule power:
    input:
        rules.power_of_contrasts.output,
        rules.candidate_groups.output,
        study_blocks("windows", _POWER.studies),
        study_blocks("models", _POWER.studies),
    output:
        [f"results/power/{name}.tsv" for name in ("contrasts", "models", "windows")],
        f"results/power/figures/{MARKER}",
    params:
        code=code_hash("forewarn.workflow.power_summary"),
        target=_POWER.target,
        studies=_POWER.studies,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    run:
        step(output, "power_summary:save", params.target, params.studies)


_SEARCHED = "results/power/search/{question,windows|models}"
_SEARCH = [
    code_hash("forewarn.workflow.power_search"),
    _SIMULATION,
    settings(STUDY, "blind", "simulated", "analysis", "fits"),  # which a design copies
]


rule search_one_length_of_cs:
    output:
        _SEARCHED + "/lengths/{part,[0-9]+}.json",
    params:
        search=_SEARCH,
        most_shocks=_POWER.most_shocks or "",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    run:
        step(output, "power_search:save_best_with_cs", wildcards.question, params.most_shocks, wildcards.part, *output)


rule best_design:
    input:
        [f"results/power/search/{{question}}/lengths/{part}.json" for part in range(len(CS_DIVISORS))],
    output:
        design=f"{_SEARCHED}/design.yaml",
        groups=f"{_SEARCHED}/groups.tsv",
    params:
        search=_SEARCH,
        folder=str(Path.cwd()),  # a design names a user's model by its full path
        most_shocks=_POWER.most_shocks or "",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    run:
        step(output, "power_search:save_design", wildcards.question, params.most_shocks, *output, *input)


rule studies_of_best_design:
    input:
        rules.best_design.output.design,
    output:
        _SEARCHED + "/studies/{first,[0-9]+}-{last,[0-9]+}.tsv",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    run:
        step(output, "power_search:save_studies", wildcards.question, *input, wildcards.first, wildcards.last, *output)


rule recovery_of_best_design:
    input:
        study_blocks("{question}", _POWER.studies, searched=True),
    output:
        f"{_SEARCHED}/recovery.tsv",
    params:
        studies=_POWER.studies,
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    run:
        step(output, "power_search:save_recovery", wildcards.question, *output, *input)
