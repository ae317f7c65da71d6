"""Forewarn's workflow. It only wires: each step is a function in forewarn.workflow.

In a study's folder it builds that study, and elsewhere the one that config/config.yaml names.
Nothing under data/ may ever be a rule's output: Snakemake deletes outputs before it reruns a job.
"""

from pathlib import Path

import forewarn.workflow
from forewarn.core.fingerprint import code_hash, file_hash
from forewarn.workflow.fingerprints import plans_hash, records_hash, settings
from forewarn.workflow.launch import reporting_mistakes
from forewarn.workflow.start import end_run
from forewarn.workflow.tidying import note_recipes, require_outputs_closed, tidy_results
from forewarn.workflow.workers import start_pool, step

RULES = Path(forewarn.workflow.__file__).parent / "rules"
start_pool()

if config.get("paper"):

    include: RULES / "paper.smk"

else:
    from forewarn.workflow.chosen_study import choose_study
    from forewarn.workflow.seals import MARKER

    with reporting_mistakes():
        FOLDER, STUDY = choose_study(config)

    if FOLDER != Path():

        workdir: str(FOLDER)

    with reporting_mistakes():
        RECORDS_HASH = records_hash(STUDY)

    rule all:
        default_target: True
        localrule: True
        input:
            "results/report.html",
            ["schedules"] if STUDY.phases else [],

    include: RULES / "schedules.smk"
    include: RULES / "simulation.smk"
    include: RULES / "fits.smk"
    include: RULES / "analysis.smk"
    include: RULES / "power.smk"

    with reporting_mistakes():
        tidy_results(workflow)


onstart:
    with reporting_mistakes():
        require_outputs_closed(workflow)
    note_recipes(workflow)


onsuccess:
    end_run()


onerror:
    end_run()
