"""A study's records as the day's commands see them: real, or a rehearsal's."""

import getpass
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from forewarn.core.errors import InputError
from forewarn.core.files.file_errors import explain
from forewarn.core.folder import DATA, REHEARSAL, SUMMARIES
from forewarn.core.record.computer_journal import StudyJournal, rehearsal_journal, study_journal
from forewarn.core.record.enrolment import read_enrolment
from forewarn.core.record.ledger import RUNNER_LOCK
from forewarn.core.record.study_history import StudyHistory
from forewarn.core.study.load import load_study, study_file
from forewarn.core.study.model import Study
from forewarn.lab.planning import located
from forewarn.rig.day.progress import Progress, progress_of
from forewarn.rig.day.rehearsal_clock import rehearsal_today
from forewarn.rig.day.today import StudyClock, Today
from forewarn.rig.day.welfare_log import WELFARE_FILE, save_welfare_log
from forewarn.schedules.plans import outline_study, plan_study


def read_clock() -> datetime:
    """The computer's time, with its offset from UTC."""
    return datetime.now().astimezone()


@dataclass(frozen=True)
class Lab:
    folder: Path
    study: Study
    virtual: bool

    @property
    def records(self) -> Path:
        return self.folder / (REHEARSAL if self.virtual else self.study.records)

    @property
    def summaries(self) -> Path:
        return (self.records if self.virtual else self.folder) / SUMMARIES

    @property
    def is_simulated(self) -> bool:
        """Whether the records are made by `forewarn analyze`, and not by any operator."""
        return self.study.simulated and not self.virtual

    def journal(self) -> StudyJournal | None:
        """The computer's journal of this study, once the study has an id."""
        enrolment = read_enrolment(self.records)
        if enrolment is None:
            return None
        if self.virtual:
            return rehearsal_journal(enrolment.id, self.records)
        return study_journal(enrolment.id)

    def command(self, name: str, rest: str = "") -> str:
        """A command that the operator can paste."""
        folder = str(self.folder)
        words = ["forewarn", name, f'"{folder}"' if " " in folder else folder]
        if rest:
            words.append(rest)
        if self.virtual:
            words.append("--virtual")
        return " ".join(words)

    def or_rehearse_again(self, advice: str) -> str:
        """`advice` for real rats, and for virtual ones also the simpler way out."""
        if not self.virtual:
            return advice
        return f"{advice} To rehearse from the start, delete the folder {self.records}."

    def everyone(self, history: StudyHistory) -> list[Progress]:
        """Each rat that is listed or has started: with whole plans if the history has them."""
        roster, started = [rat.id for rat in self.study.roster], history.plans
        if roster and started.keys() >= set(roster):  # nothing is left to allocate
            return progress_of(
                (started[rat] for rat in dict.fromkeys([*roster, *started])), history
            )
        with located(self.folder):
            if history.trials:
                plans = plan_study(self.study, started, history.names.first)
            else:
                plans = outline_study(self.study, started)
        return progress_of(plans, history)

    def today(self, history: StudyHistory, rats: list[Progress], again: bool = False) -> Today:
        """Now or, in a rehearsal, the next time at which one of these rats can be run."""
        if self.virtual:
            return rehearsal_today(history, rats, again)
        return Today(StudyClock(history), read_clock())

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Keep out every other command that would write to these records, or to a copy of them."""
        if self.is_simulated:
            raise InputError(
                study_file(self.folder),
                f"this study is simulated, so it has no real boxes and no {DATA}/",
                "Use `forewarn analyze` to simulate it, or --virtual to rehearse it.",
            )
        with ExitStack() as locks:
            locks.enter_context(self._locked(self.records))
            if journal := self.journal():
                locks.enter_context(self._locked(journal.folder))
            yield

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        from filelock import FileLock, Timeout

        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / RUNNER_LOCK)
        try:
            lock.acquire(timeout=1)  # `status` may hold it for a moment
        except Timeout:
            raise InputError(
                self.records,
                "another `forewarn run`, `boxes`, `bench` or `amend` is already at work on "
                "this study",
                "Wait for it to end, or stop it in its own window.",
            ) from None
        try:
            for log in folder.glob("*.log"):  # one that Excel holds must not fail us half way
                log.open("ab").close()
            yield
        finally:
            lock.release()

    def summarise(self, history: StudyHistory, days: Iterable[date | None]) -> list[str]:
        """Write these days' pages and the welfare log. Returns what could not be written."""
        from forewarn.rig.day.summary import save_day  # `status` has no use for Jinja

        problems: list[str] = []
        for day in sorted({day for day in days if day}):
            with _noting_failure(self.summaries / f"{day}.html", problems) as path:
                save_day(path, self.study, history, day)
        with _noting_failure(self.summaries / WELFARE_FILE, problems) as path:
            save_welfare_log(path, history)
        return problems


@contextmanager
def _noting_failure(path: Path, problems: list[str]) -> Iterator[Path]:
    """A spreadsheet that has a summary open must not stop the day's work."""
    try:
        yield path
    except OSError as error:
        problem = explain(error).problem
        problems.append(f"{path} is out of date: {problem}. The next run writes it afresh.")


def open_lab(folder: Path, virtual: bool = False) -> Lab:
    """The study in a folder. A study's rehearsal/ stands for the study with `virtual`."""
    parent = study_file(folder).parent
    return Lab(parent, load_study(parent), virtual or parent != folder)


def operator_name(given: str | None) -> str:
    try:
        return (given or "").strip() or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("--who", "your name is not known", "Give it with --who.") from None
