"""In words, the short reasons that boards give and that records store."""

_DISARMED = "disarmed: "

REASONS = {
    "stop": "the session was stopped",
    "host": "the computer stopped the shocks",
    "console_lost": "the console was closed or froze",
    "host_lost": "the board heard nothing from the computer for 2 s, and halted",
    "board_lost": "the board stopped answering",
    "board_reset": "the board was reset",
    "buffer_full": "the board's events came faster than they could be stored",
    "arm_switch": "the arm switch was opened",
    "late": "the command reached the board too late",
    "early": "the command reached the board too early",
    "disk": "the disk was too slow to record it beforehand",
    "cs_failed": "its CS had not come on",
    "not_armed": "the shocks had been stopped",
    "duration": "its length was outside the limits",
    "gap": "it was too soon after the last shock",
    "number": "it was one more than the limit allows",
    "mismatch": "the command was meant for another box or session",
    "caps": "the study's limits are higher than a board allows",
    "pins": "the board cannot use one of the pins",
    "invalid": "the board could not carry out the command",
}


def in_words(reason: str) -> str:
    """A reason such as ``cs_failed`` or ``disarmed: arm_switch``. Any other text is kept."""
    if reason.startswith(_DISARMED):
        return f"the shocks were stopped early, because {in_words(reason.removeprefix(_DISARMED))}"
    return REASONS.get(reason, reason)


def reason_for_skip(detail: str) -> str:
    """The reason in a ``skipped`` entry, where it follows the planned onset."""
    return detail.partition(" ")[2]
