"""Other equipment's files, as logs or as a study."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from filelock import FileLock

from forewarn.analysis.behaviour.pairings import found_traces, pairings, window_reaching_us
from forewarn.analysis.dataset.arrangement import arrange
from forewarn.analysis.dataset.event_spelling import respelled
from forewarn.analysis.dataset.labels import other_groupings, rats_without_sessions
from forewarn.analysis.dataset.name_rules import check_name
from forewarn.analysis.importers import checks, roles, storing
from forewarn.analysis.importers.group_checks import contradictions
from forewarn.analysis.importers.profile import Profile, Roles, load_profile
from forewarn.analysis.importers.reading import Batch, ImportedSession, each_once, read_files
from forewarn.analysis.importers.study_draft import choice_lines, draft_study
from forewarn.core.errors import InputError
from forewarn.core.events import FREEZING, MARKS, SESSION, SessionEvents
from forewarn.core.files.drafts import draft_folder
from forewarn.core.files.yaml_file import quoted
from forewarn.core.folder import DATA, REHEARSAL, STUDY_FILE, find_records
from forewarn.core.processes import Cores
from forewarn.core.record import Header
from forewarn.core.record.ledger import (
    LEDGER_FILE,
    ListedFile,
    append_to_ledger,
    list_files,
    read_ledger,
)
from forewarn.core.record.stored_files import write_stored
from forewarn.core.study.load import load_study
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND, format_duration
from forewarn.core.words import first_few
from forewarn.lab.lab import Lab, open_lab
from forewarn.workflow.scoring import Video, add_scores, has_run_sessions

Files = Iterable[Path | str] | Path | str
Tell = Callable[[str], None]

_ASIDE = ".importing-"


def import_logs(
    files: Files,
    profile: Profile | Path | str | None = None,
    given: Roles | None = None,
    tell: Tell = print,
) -> list[SessionEvents]:
    """Read the sessions in other programs' files.

    They keep their equipment's own names, and nothing is written.
    `given` names the cues, the US and the response, where the profile does not. Notes and warnings
    go to `tell`.
    """
    batch = _read(files, profile, Cores(1))
    fresh = _new_sessions(batch, [], tell)
    logs = [session.log for session in fresh]
    chosen, responses = _roles(batch, logs, given, None)
    for text in checks.notes(batch, logs, chosen):
        tell(text)
    if traces := found_traces(logs, chosen.cs, chosen.us):
        tell(traces)
    for warning in [
        *checks.misnamed_codes(logs, chosen, responses),
        *checks.copies(fresh, [], responses),
        *checks.merged_subjects(batch),
    ]:
        tell(f"Warning: {warning}")
    return logs


def import_into(
    folder: Path | str,
    files: Files,
    profile: Profile | Path | str | None = None,
    given: Roles | None = None,
    labels: Path | None = None,
    accept: bool = False,
    tell: Tell = print,
    video: Video | None = None,
    who: str | None = None,
    cores: int = 1,
) -> list[Path]:
    """Add those sessions to a study, or start one.

    The paths of the new records are returned.
    Nothing is written if a file cannot be read. Nor is it after a warning about a code or a label,
    unless `accept`. `labels` is a table to copy into the study. The rest is as in `import_logs`.

    Scores of freezing for a study that Forewarn has run, or any with `video`, are added to its
    sessions instead, in the name of `who`. The files of scores are then returned.

    A long import is shared between `cores` processes. With more than one, a script must keep its
    work under ``if __name__ == "__main__":``.
    """
    folder = Path(folder)
    with Cores(cores) as sharing:
        batch = _read(files, profile, sharing)
        if lab := _lab_to_score(folder, batch, video):
            if labels or (given and given.model_dump(exclude_defaults=True)):
                remedy = f"Leave them out: {STUDY_FILE} has the groups and the cues."
                raise InputError("import", "labels and roles do not go with added scores", remedy)
            return add_scores(lab, batch, video or Video(), who, accept, tell)
        with _sole_use(folder):
            return _add(folder, batch, given, labels, accept, tell, sharing)


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    """Make the folder and keep other imports out. A refused import leaves no new folder."""
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = folder / ".import.lock"
    try:
        with FileLock(lock):
            yield
    except InputError:
        with suppress(OSError):
            if created:
                lock.unlink(missing_ok=True)
            for each in created:
                each.rmdir()
        raise


def _lab_to_score(folder: Path, batch: Batch, video: Video | None) -> Lab | None:
    """The study, if the batch is to be added to its sessions and not to be new ones."""
    if video:
        return open_lab(folder, video.virtual)
    is_study = (folder / STUDY_FILE).exists() or (folder.name == REHEARSAL and folder.is_dir())
    if is_study and any(FREEZING in session.log.events for session in batch.sessions):
        lab = open_lab(folder)
        return lab if not lab.is_simulated and has_run_sessions(lab) else None
    return None


def _add(
    folder: Path,
    batch: Batch,
    given: Roles | None,
    labels: Path | None,
    accept: bool,
    tell: Tell,
    cores: Cores,
) -> list[Path]:
    study = load_study(folder) if (folder / STUDY_FILE).exists() else None
    if study and study.simulated:
        raise InputError(folder, "this study is simulated", "Import into a new folder.")
    table, new_files = _labels_table(folder, study, labels)
    known, headers = storing.stored_sessions(folder / DATA, cores)
    fresh = _new_sessions(batch, known, tell)
    new = [storing.header_of(session, len(known) + n) for n, session in enumerate(fresh)]
    unarranged = [session.log for session in (*known, *fresh)]
    logs = list(arrange(unarranged, [*headers, *new], table).values())
    chosen, responses = _roles(batch, logs, given, study)
    logs = respelled(logs, [*chosen.cs, *filter(None, (chosen.us, chosen.response))])
    choices = []
    if not study:
        roles.check_settled(chosen, _event_names(batch, logs))
        choices = choice_lines(logs, chosen)
        name = next((path.name for path in new_files), None)
        title = folder.resolve().name
        new_files[folder / STUDY_FILE] = draft_study(title, choices, name).encode()
    for text in checks.notes(batch, [session.log for session in fresh], chosen):
        tell(text)
    _describe(logs, chosen, table, tell)
    if study and not study.phases:
        _check_reach(study, logs, chosen, tell)
    warnings = [
        *checks.misnamed_codes(logs, chosen, responses),
        *checks.unnamed_us(logs, chosen),
        *checks.copies(fresh, known, responses),
        *checks.split_subjects(batch),
        *checks.merged_subjects(batch),
        *contradictions(logs, chosen.cs, chosen.us),
    ]
    if warnings and fresh and not accept:
        remedy = "Nothing was imported. If the data are right as they stand, add --accept."
        raise InputError("import", " ".join(warnings[:6]).rstrip("."), remedy)
    for warning in warnings:
        tell(f"Warning: {warning}")
    paths = _write(folder, fresh, new, batch.profile, new_files, cores)
    if study and labels and not study.labels:
        _name_labels(folder, next(iter(new_files)).name)
    tell(f"Imported {len(fresh)} session(s) of {len({s.log.subject for s in fresh})} subject(s).")
    if not study:
        chose = "\n".join(f"  {line}" for line in choices)
        tell(f"Drafted {folder / STUDY_FILE}. Check its choices for the analysis:\n{chose}")
    return paths


def _read(files: Files, profile: Profile | Path | str | None, cores: Cores) -> Batch:
    loaded = load_profile(profile) if isinstance(profile, str | Path) else profile
    return read_files([files] if isinstance(files, str | Path) else files, loaded, cores)


def _new_sessions(
    batch: Batch, known: Sequence[ImportedSession], tell: Tell
) -> list[ImportedSession]:
    fresh = each_once(batch.sessions, known)
    if repeats := len(batch.sessions) - len(fresh):
        tell(f"Skipped {repeats} duplicate session(s), already imported: none is counted twice.")
    return fresh


def _event_names(batch: Batch, logs: Sequence[SessionEvents]) -> list[str]:
    declared = batch.profile.events if batch.profile else {}
    names = dict.fromkeys([*declared, *roles.events_and_cues(logs)])
    return [name for name in names if name.lower() not in (SESSION, *MARKS)]


def _roles(
    batch: Batch, logs: Sequence[SessionEvents], given: Roles | None, study: Study | None
) -> tuple[Roles, list[str]]:
    """The roles, and the names that could be the response."""
    names = _event_names(batch, logs)
    options = given.model_dump(exclude_defaults=True) if given else {}
    if study:
        planned = {key: getattr(study.analysis, key) for key in Roles.model_fields}
        for key, value in options.items():
            if str(value).casefold() != str(planned[key]).casefold():
                problem = f"{STUDY_FILE} already settles this"
                raise InputError(f"--{key}", problem, f"Change `analysis.{key}` there.")
        present = {name.casefold() for name in names}
        # By default a study has both tone and light, and needs only one of them.
        cs = [cue for cue in planned["cs"] if cue.casefold() in present] or planned["cs"]
        if study.analysis.measure == FREEZING:
            return Roles.model_validate(planned | {"cs": cs, "response": None}), []
        return Roles.model_validate(planned | {"cs": cs}), [study.analysis.response]
    for name in filter(None, (*options.get("cs", ()), options.get("us"), options.get("response"))):
        check_name(name, "the options")
    stated = batch.profile.analysis.model_dump(exclude_defaults=True) if batch.profile else {}
    stated = {"cs": [cue for cue in batch.cues if cue in names]} | stated
    counted = list(dict.fromkeys(trial.cue for log in logs for trial in log.counted))
    chosen = roles.complete(Roles(**stated | options), names, counted)
    return chosen, [chosen.response] if chosen.response else roles.candidates(names).response


def _labels_table(
    folder: Path, study: Study | None, given: Path | None
) -> tuple[Path | None, dict[Path, bytes]]:
    """The labels table to read, and the copy of it to make in the study, if any."""
    own = folder / study.labels if study and study.labels else None
    if not given:
        return own, {}
    content = given.read_bytes()
    copy = own or folder / f"labels{given.suffix.lower()}"
    if copy.exists() and copy.read_bytes() != content:
        problem = "the study already has a labels table, which differs"
        raise InputError(copy, problem, "Edit or replace that file, and leave out --labels.")
    return given, {copy: content}


def _name_labels(folder: Path, name: str) -> None:
    """Add the labels table's name to the study file."""
    path, line = folder / STUDY_FILE, f"labels: {quoted(name)}"
    before = path.read_bytes()
    with path.open("ab") as file:
        file.write(f"\n{line}\n".encode())
    try:
        load_study(folder)
    except InputError:
        path.write_bytes(before)
        problem = "the sessions are imported, but the labels could not be named here"
        raise InputError(path, problem, f"Add the setting `{line}`.") from None


def _describe(logs: Sequence[SessionEvents], chosen: Roles, table: Path | None, tell: Tell) -> None:
    """Tell of the trace intervals, false starts, phases and groups that the study now has."""
    if traces := found_traces(logs, chosen.cs, chosen.us):
        tell(traces)
    restarts = [f"{log.subject} session {log.session}" for log in logs if _restarted(log)]
    if restarts:
        listed = first_few(restarts)
        tell(f"A false start is kept as part 1, and the real run as part 2: {listed}.")
    unplaced = [f"{log.subject} session {log.session}" for log in logs if not log.label("phase")]
    if 0 < len(unplaced) < len(logs):
        tell(f"These have no phase, though others have: {first_few(unplaced)}.")
    groups = {log.subject: log.labels["group"] for log in logs if "group" in log.labels}
    if names := list(groups.values()):
        sizes = (f"{name} ({names.count(name)})" for name in dict.fromkeys(names))
        tell(f"Groups: {first_few(sizes)}.")
    subjects = list(dict.fromkeys(log.subject for log in logs))
    if table and (absent := rats_without_sessions(table, subjects)):
        tell(f"These are in the labels table, and have no session yet: {first_few(absent)}.")
    for column, others in (other_groupings(table, subjects) if table else {}).items():
        for warning in contradictions(logs, chosen.cs, chosen.us, others) if others else ():
            tell(f"Warning, of the column {column}, which is not used: {warning}")


def _check_reach(study: Study, logs: Sequence[SessionEvents], chosen: Roles, tell: Tell) -> None:
    """Warn if the windows were drafted before the first trace pairing, and end before its US."""
    reach = window_reaching_us(pairings(logs, chosen.cs, chosen.us))
    if reach and min(study.analysis.windows) < reach - SECOND:
        tell(
            f"Warning: a window of {format_duration(min(study.analysis.windows))} ends before the "
            f"US, and takes a trace pairing for a lone CS and a lone US. In {STUDY_FILE}, make "
            f"`analysis.windows` at least {format_duration(reach)}."
        )


def _restarted(log: SessionEvents) -> bool:
    """Whether it follows a false start. The remainder of an interrupted session has a state."""
    return log.labels.get("part") == "2" and "state" not in log.labels


def _write(
    folder: Path,
    sessions: Sequence[ImportedSession],
    headers: Sequence[Header],
    profile: Profile | None,
    files: dict[Path, bytes],
    cores: Cores,
) -> list[Path]:
    """Write the records and the study's other new `files`, and return the records' paths.

    All is written aside first, so that a full disk or a Ctrl-C leaves nothing behind. The ledger
    names the records before any is moved in. If the moves are cut short, the study is therefore
    refused for its missing records, until the same import is run again.
    """
    records = folder / DATA
    taken = {path.relative_to(records).as_posix().casefold() for path in find_records(records)}
    names = [storing.record_name(session, taken) for session in sessions]
    for left_by_a_crash in folder.glob(f"{_ASIDE}*"):
        shutil.rmtree(left_by_a_crash, ignore_errors=True)
    with draft_folder(folder, _ASIDE) as aside:
        drafts = aside / DATA
        new = [
            storing.NewRecord(drafts / name, session.log, header)
            for name, session, header in zip(names, sessions, headers, strict=True)
        ]
        seconds = len(new) * storing.SECONDS_A_RECORD
        cores.for_chunks(partial(storing.write_records, profile), new, seconds)
        others = {aside / path.name: path for path in files if not path.exists()}
        for draft, path in others.items():
            write_stored(draft, files[path])
        if new and not records.exists():
            ledger, moves = drafts / LEDGER_FILE, {drafts: records}
        else:
            ledger, moves = records / LEDGER_FILE, {drafts / name: records / name for name in names}
        append_to_ledger(ledger, (ListedFile(name.as_posix()) for name in names))
        for draft, path in (moves | others).items():  # the study file goes last
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(path)
    _list_in_full(records, cores)
    return [records / name for name in names]


def _list_in_full(records: Path, cores: Cores) -> None:
    """Give the ledger the hash of each record that an import, this or an earlier, only named."""
    ledger = records / LEDGER_FILE
    only_named = [
        file for file in read_ledger(ledger).files.values() if file == ListedFile(file.name)
    ]
    paths = [path for file in only_named if (path := records / file.name).exists()]
    seconds = len(paths) * storing.SECONDS_A_RECORD
    listed = cores.map_chunks(partial(list_files, records), paths, seconds)
    append_to_ledger(ledger, chain.from_iterable(listed))
