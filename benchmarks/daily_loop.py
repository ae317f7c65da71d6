"""The waits that a user meets most often, beside the time that the libraries take to import.

    python -m benchmarks.daily_loop [--runs 5] [--only NAME ...] [--earlier PYTHON] [--folder DIR]

Prints a Markdown table of medians and ranges. Each run is a new process, and the models are
compiled beforehand. With --earlier, version 0.1.0 takes turns with this one.
On a busy machine, go by the CPU seconds. Needs Linux.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .timing import NO_FITS, forewarn, print_heading, print_row, python, usual_study, with_range

LIBRARIES = "import pandas, matplotlib.figure, scipy.special, numba"
MOST_RUNS = 9

MODELS = """
contingency contiguity two_process rescorla_wagner strengthen_weaken ls_ln ls_ln_error_driven kalman
product_of_experts additive_mixture added_elements pearce_configural latent_cause
latent_cause_sequential mackintosh pearce_kaye_hall gibbon threshold_network sutton_barto sop
hawkins_kandel
"""
EFFECTS = """
contingency blocking blocked_cue_slow downward_unblocking overshadowing conditioned_inhibition
latent_inhibition learned_irrelevance siegel_domjan_order tracking xor summation sublinear_summation
redhead_pearce yin dickinson_1976 rescorla_1970 holland_1984 wagner_1967 kamin_1961
"""
"""All that version 0.1.0 has, so that the time can be compared as the catalogue grows."""


class Installed(NamedTuple):
    """One version of Forewarn, and the folder that it works in."""

    executable: str
    folder: Path

    def run(self, command):
        return forewarn(command, self.folder, self.executable)

    def remove(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)


# Each case gets ready, and then times one run whenever it is asked for its next.


def libraries(installed):
    """Importing pandas, matplotlib, SciPy and numba"""
    python(["-c", LIBRARIES], installed.folder)
    while True:
        yield python(["-c", LIBRARIES], installed.folder)


def analysis(installed):
    """The demo's analysis from its records, with its fits"""
    installed.run("demo demo")
    while True:
        installed.remove("demo/results")
        yield installed.run("analyze demo")


def session(installed):
    """One new test session to the report, 32 rats, no fits"""
    installed.remove("daily")
    add_session = usual_study(installed.folder / "daily", 32, NO_FITS, lacking=MOST_RUNS)
    installed.run("analyze daily")
    while True:
        add_session()
        yield installed.run("analyze daily")


def demo(installed):
    """`demo`"""
    installed.run("demo demo")
    while True:
        installed.remove("demo")
        yield installed.run("demo demo")


def phenomena(installed):
    """`phenomena`, 21 models and 20 effects"""
    command = " --effect ".join([f"phenomena {MODELS}", *EFFECTS.split()])
    if installed.executable != sys.executable:
        command = "phenomena"
    installed.run(command)
    while True:
        yield installed.run(command)


def importing(installed):
    """`import --into` of 320 rats × 15 sessions, as BIDS"""
    shared = installed.folder.parent
    if not (shared / "bids").exists():
        usual_study(shared / "large", 320, NO_FITS)
        forewarn("export large --format bids --out bids", shared)
    while True:
        installed.remove("imported")
        yield installed.run("import ../bids --into imported")


def export(installed):
    """Their `export`"""
    if not (installed.folder / "imported").exists():
        next(importing(installed))
    installed.run("analyze imported results/sessions.tsv")
    while True:
        installed.remove("exported")
        yield installed.run("export imported --format bids --out exported")


CASES = {
    "analysis": analysis,
    "session": session,
    "demo": demo,
    "phenomena": phenomena,
    "import": importing,
    "export": export,
}
WITHOUT_EARLIER = (libraries, session)
"""The second writes its records in this version's format."""


def print_case(case, this, earlier, runs):
    """Each ratio is of two runs that follow one another, since a machine's speed can change."""
    turns = [case(this), libraries(this)]
    if earlier and case not in WITHOUT_EARLIER:
        turns.append(case(earlier))
    rounds = [[next(turn) for turn in turns] for _ in range(runs)]
    seconds = np.array([[cost.seconds for cost in costs] for costs in rounds]).T
    cpu_seconds = [costs[0].cpu_seconds for costs in rounds]
    cells = [with_range(seconds[0]), with_range(cpu_seconds), with_range(seconds[0] / seconds[1])]
    for before in seconds[2:]:
        cells += [with_range(before), with_range(before / seconds[0])]
    print_row(case.__doc__, *cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, choices=range(1, MOST_RUNS + 1), default=5)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--earlier", metavar="PYTHON", help="one that has Forewarn 0.1.0")
    parser.add_argument("--folder", type=Path, help="keep the studies here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).absolute()
        for name in ("this", "earlier"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        this = Installed(sys.executable, folder / "this")
        earlier = options.earlier and Installed(options.earlier, folder / "earlier")
        more = ["0.1.0", "Times as fast"] if earlier else []
        print_heading("", "Seconds", "CPU seconds", "Times the import", *more)
        for case in (libraries, *(CASES[name] for name in options.only)):
            print_case(case, this, earlier, options.runs)


if __name__ == "__main__":
    main()
