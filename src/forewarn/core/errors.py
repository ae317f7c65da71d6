"""The exceptions that end a command with one message."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message says where it is, what is wrong and how to mend it."""

    def __init__(self, where: object, problem: str, remedy: str) -> None:
        super().__init__(str(where), problem, remedy)
        self.where, self.problem, self.remedy = str(where), problem, remedy

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}. {self.remedy}"


class WorkflowError(RuntimeError):
    """Snakemake failed for another reason than bad input, and its log has been shown."""


def choices(given: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    names = list(known)
    by_plain = {_plain(name): name for name in names}
    close = get_close_matches(_plain(given), by_plain, n=1)
    guess = f"Did you mean {by_plain[close[0]]}? " if close else ""
    return f"{guess}Choose from: {', '.join(names)}." if names else "There are none to choose from."


def _plain(name: str) -> str:
    """In lower case and with no leading zeros, so that r3 is nearer to R03 than to R32."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", name.lower())
