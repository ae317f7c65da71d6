"""The versions and hashes by which a report can be made again."""

import hashlib
import platform
from importlib.metadata import version
from pathlib import Path

from forewarn import __version__
from forewarn.analysis.behaviour.wording import joined
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.report.inputs import ReportInput

_LIBRARIES = ("numpy", "pandas", "scipy", "matplotlib", "numba", "snakemake")


def versions(data: Dataset) -> dict[str, str]:
    """Of the programs that analysed the records, and of those that made them."""
    found = {"Forewarn": __version__, "Python": platform.python_version()}
    found |= {name: version(name) for name in _LIBRARIES}
    headers = [session.header for session in data.sessions]
    if software := sorted({header.software for header in headers}):
        found["records written by Forewarn"] = joined(software)
    if firmware := sorted({header.firmware for header in headers if header.firmware}):
        found["firmware"] = joined(firmware)
    return found


def hashes(report: ReportInput, results: Path) -> dict[str, str]:
    """The SHA-256 of the settings, of the records, and of each table that has rows."""
    record_hashes = sorted(session.sha256 for session in report.data.sessions)
    contents = {
        "The study's settings": report.data.study.model_dump_json().encode(),
        "The records' hashes, sorted": "".join(record_hashes).encode(),
        **{
            f"{name}.tsv": (results / f"{name}.tsv").read_bytes()
            for name, table in report.tables.items()
            if len(table)
        },
    }
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
