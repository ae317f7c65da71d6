"""A study's records as sessions: checked, amended, labelled, and in the order that each rat ran."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from forewarn.analysis.dataset.arrangement import arrange
from forewarn.analysis.dataset.counted import counted_trials
from forewarn.analysis.dataset.event_spelling import respelled
from forewarn.analysis.dataset.factors import Factors, rat_factors
from forewarn.analysis.dataset.history_summary import AmendmentSummary
from forewarn.analysis.dataset.known_lines import check_lines_known
from forewarn.analysis.dataset.ordering import group_order, natural_order
from forewarn.analysis.dataset.record_cache import parse_folder
from forewarn.analysis.dataset.recorded_session import (
    ONE_GROUP,
    RecordedSession,
    recorded_sessions,
    with_gaps,
)
from forewarn.analysis.dataset.serial_trials import with_serial_trials
from forewarn.core.events import SessionEvents
from forewarn.core.folder import RESULTS
from forewarn.core.study.model import Study

__all__ = ["CACHE", "Dataset", "group_order", "load_dataset"]

CACHE = Path(RESULTS, ".cache", "records.npz")


@dataclass(frozen=True, eq=False)
class Dataset:
    """All that the analysis knows of a study."""

    study: Study
    sessions: Sequence[RecordedSession]
    """One for each readable record: rat by rat, and each rat's in the order run."""
    excluded_rats: Sequence[str]
    amendments: Sequence[AmendmentSummary]
    unreadable_records: Mapping[str, str]
    """The rat of each that is lost or empty, by its path from the records folder."""
    sessions_planned: Mapping[str, int]
    """How many sessions each rat's stored plan has. An imported rat has no plan."""

    @cached_property
    def logs(self) -> list[SessionEvents]:
        """The events of each of the `sessions`."""
        return [session.log for session in self.sessions]

    @cached_property
    def groups(self) -> list[str]:
        """The study file's groups, and then any others that the sessions have."""
        return group_order(self.study, (log.labels.get("group") for log in self.logs))

    @cached_property
    def cues(self) -> list[str]:
        """Those of the study's cues that occur."""
        return [
            cue
            for cue in dict.fromkeys(self.study.analysis.cs)
            if any(len(log[cue]) or counted_trials(log, [cue]) for log in self.logs)
        ]

    @cached_property
    def factors(self) -> Factors:
        """The rats' sex and other columns, as the study file has them today."""
        return rat_factors(self.study, self.logs)

    @property
    def simulated(self) -> bool:
        """Whether any session is a virtual rat's."""
        return self.study.simulated or any(session.header.simulated for session in self.sessions)

    def by_rat(self) -> dict[str, list[SessionEvents]]:
        """Each rat's logs, in the order run."""
        rats: dict[str, list[SessionEvents]] = {}
        for log in self.logs:
            rats.setdefault(log.subject, []).append(log)
        return rats

    def without_exclusions(self) -> "Dataset":
        """The dataset without the excluded rats, and with excluded sessions marked as unrecorded.

        Such a session stays, since its cues and shocks are part of the rat's history.
        """
        excluded_rats = set(self.excluded_rats)
        kept = []
        for session in self.sessions:
            log = session.log
            if log.subject in excluded_rats:
                continue
            if log.excluded:
                log = log.with_unrecorded([(log.start, log.end)])
            kept.append(replace(session, log=log))
        return replace(self, sessions=kept)


def load_dataset(folder: Path, study: Study, cores: int = 1) -> Dataset:
    """A study's sessions, with its amendments applied.

    `study` is the settings of the study in `folder`. Raises an `InputError` if a record has been
    changed or removed. What is parsed is cached in the study's results.

    A script that shares the parsing between `cores` must guard itself, as `Cores` describes.
    """
    parsed = parse_folder(folder / study.records, folder / CACHE, cores)
    history = parsed.history
    sessions = with_gaps(_as_analysed(recorded_sessions(parsed, study), folder, study))
    check_lines_known(sessions, folder, study)
    excluded_rats = {*history.excluded_rats, *_excluded_by_labels(sessions)}
    return Dataset(
        study=study,
        sessions=sessions,
        excluded_rats=sorted(excluded_rats, key=natural_order),
        amendments=history.amendments,
        unreadable_records={
            each.record: each.rat for each in history.attempts if not each.readable
        },
        sessions_planned={name: rat.sessions for name, rat in history.rats.items()},
    )


def _as_analysed(
    sessions: Sequence[RecordedSession], folder: Path, study: Study
) -> list[RecordedSession]:
    """The sessions in order, with the labels table's labels and the study's names for events."""
    arranged = arrange(
        [session.log for session in sessions],
        [session.header for session in sessions],
        folder / study.labels if study.labels else None,
    )
    roles = study.analysis
    logs = respelled(list(arranged.values()), [*roles.cs, roles.us, roles.response])
    logs = with_serial_trials(logs, list(dict.fromkeys(roles.cs)), roles.counting)
    if not study.groups and not any("group" in log.labels for log in logs):
        logs = [log.with_labels({"group": ONE_GROUP}) for log in logs]
    if roles.measure == "freezing" and not any(len(log[roles.response]) for log in logs):
        logs = [replace(log, has_lever=bool(log.has_lever)) for log in logs]
    return [replace(sessions[index], log=log) for index, log in zip(arranged, logs, strict=True)]


def _excluded_by_labels(sessions: Sequence[RecordedSession]) -> set[str]:
    """A labels table excludes an imported rat by excluding each of its sessions."""
    imported = {session.log.subject for session in sessions if session.imported}
    analysed = {session.log.subject for session in sessions if not session.log.excluded}
    return imported - analysed
