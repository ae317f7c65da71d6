"""The check that the study file still names each cue and signal that its boxes gave."""

from collections.abc import Sequence
from pathlib import Path

from forewarn.analysis.dataset.recorded_session import RecordedSession
from forewarn.core.errors import InputError
from forewarn.core.files.yaml_file import locate
from forewarn.core.plan import CUES
from forewarn.core.study.load import study_file
from forewarn.core.study.model import Study


def check_lines_known(sessions: Sequence[RecordedSession], folder: Path, study: Study) -> None:
    """Refuse a line that has been renamed or taken out. Its trials would pass for other ones."""
    known = set(study.rig.stimulus_lines)
    if set(study.rig.cues) <= set(CUES):
        known |= set(CUES)  # such a study analyses these two, whether or not they have pins
    for session in sessions:
        if missing := [line for line in session.lines if line.name not in known]:
            name, pin = missing[0].name, missing[0].pin
            raise InputError(
                locate(study_file(folder), ("rig", "pins")),
                f"it has no {name}, which the box gave on {pin} in {session.attempt.record}",
                f"Put {name} back. A cue or signal keeps its name once a rat has had it.",
            )
