"""A study, written out for an archive or for other equipment."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, get_args

from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.exporters import bids, medpc_schedule, nwb
from forewarn.analysis.exporters.clocks import Clock
from forewarn.core.errors import InputError, choices
from forewarn.core.files.drafts import draft_folder
from forewarn.core.files.file_errors import require_closed
from forewarn.core.folder import REHEARSAL
from forewarn.core.study.load import load_study, study_file
from forewarn.lab.planning import load_planned

Format = Literal["nwb", "bids", "medpc-schedule"]

EXPORTS = "exports"
_MARK = ".forewarn-export"


def export_study(
    folder: Path | str,
    format: Format,
    out: Path | None = None,
    species: str | None = None,
    age: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    clock: Clock = "board",
    cores: int = 1,
) -> Path:
    """Write a study as NWB, BIDS or MED-PC lists.

    It goes to `out`, or to exports/FORMAT in the study's `folder`, and that folder is returned.
    An earlier export is replaced only if nobody has changed it. `species` and `age` describe the
    animals. `progress` is told how many NWB files are written, and of how many. With the `clock`
    ``computer``, each session's times are corrected for its board's drift. `cores` is as in
    `import_into`.
    """
    if clock not in get_args(Clock):
        raise InputError("clock", f"there is no clock {clock!r}", choices(clock, get_args(Clock)))
    folder = Path(folder)
    study = load_study(folder)
    out = (out or _default_out(folder, format)).absolute()
    if out.resolve().is_relative_to((folder / study.records).resolve()):
        raise InputError(out, "this is among the study's records", "Give another --out.")
    if out.exists() and any(out.iterdir()) and not _is_unchanged_export(out):
        problem = "this folder holds files that were not exported, or have been changed since"
        raise InputError(out, problem, "Move it away, or give another --out.")
    if format == "medpc-schedule":
        _, plans = load_planned(folder)
        if not any(session.trials for plan in plans for session in plan.sessions):
            raise InputError(folder, "this study plans no trials", "Add rats and phases to it.")
        _replace(out, lambda draft: medpc_schedule.write_schedules(plans, draft))
        return out
    data = load_dataset(folder, study, cores)
    if not data.logs:
        remedy = "Run `forewarn analyze` first." if study.simulated else "Run or import some."
        raise InputError(folder, "this study has no sessions yet", remedy)
    if format == "bids":
        _replace(out, lambda draft: bids.write_bids(data, draft, species, clock, cores))
    else:
        _replace(
            out, lambda draft: nwb.write_nwb(data, draft, species, age, progress, clock, cores)
        )
    return out


def _default_out(folder: Path, format: Format) -> Path:
    """A rehearsal's folder is all records, so its exports go with the study's, by another name."""
    study = study_file(folder).parent
    return study / EXPORTS / (format if study == folder else f"{REHEARSAL}-{format}")


def _replace(out: Path, write: Callable[[Path], None]) -> None:
    """Call `write` on an empty folder, and only then put its files in place of those in `out`."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with draft_folder(out.parent, ".exporting-") as aside:
        draft = aside / "new"
        draft.mkdir()
        write(draft)
        (draft / _MARK).write_text(_digest(draft), encoding="ascii")
        # The folder itself stays, since it may be a link, or somebody's working directory.
        out.mkdir(exist_ok=True)
        require_closed([out])
        for old in list(out.iterdir()):
            shutil.move(old, aside / f"old-{old.name}")
        for new in list(draft.iterdir()):
            shutil.move(new, out / new.name)


def _is_unchanged_export(out: Path) -> bool:
    return (out / _MARK).is_file() and (out / _MARK).read_bytes() == _digest(out).encode()


def _digest(folder: Path) -> str:
    """A hash of the names and contents of all the files in a folder."""
    digest = hashlib.sha256()
    for name in _file_names(str(folder)):
        own = hashlib.sha256()
        with open(f"{folder}/{name}", "rb", buffering=0) as stream:  # noqa: PTH123 (a Path is slow)
            while part := stream.read(2**16):
                own.update(part)
        digest.update(f"{name!a} {own.hexdigest()}\n".encode())
    return digest.hexdigest()


def _file_names(folder: str) -> Iterator[str]:
    """Each file's path from `folder`, in the order in which paths sort."""
    for entry in sorted(os.scandir(folder), key=lambda entry: os.path.normcase(entry.name)):
        if entry.is_dir(follow_symlinks=False):
            yield from (f"{entry.name}/{name}" for name in _file_names(entry.path))
        elif entry.is_file() and entry.name != _MARK:
            yield entry.name
