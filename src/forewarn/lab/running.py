"""`forewarn run`: from what is due, through the operator's confirmation, to the summary."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from forewarn.core.errors import InputError
from forewarn.core.record.amendments import AfterInterruption, new_amendment
from forewarn.core.record.ledger import note_clock
from forewarn.core.record.study_history import Attempt, StudyHistory
from forewarn.lab import briefing, rehearsal
from forewarn.lab.approval import approve_newcomers
from forewarn.lab.boards import real_boards
from forewarn.lab.bookkeeping import (
    amend_now,
    fix_plans,
    opening_history,
    settled_history,
    start_study,
)
from forewarn.lab.box_checks import review_checks
from forewarn.lab.dialogue import Dialogue
from forewarn.lab.differences import differences
from forewarn.lab.lab import Lab
from forewarn.lab.stable_names import refuse_changed_names
from forewarn.lab.status import interruption, what_next, when_text
from forewarn.lab.upgrading import currents_to_fix
from forewarn.rig.board import Board
from forewarn.rig.day import lineup
from forewarn.rig.day.awake import awake
from forewarn.rig.day.lineup import Slot, Wanted
from forewarn.rig.day.messages import Operator
from forewarn.rig.day.operators import Terminal, open_console
from forewarn.rig.day.progress import Progress, date_of
from forewarn.rig.day.remainder import remainder_of
from forewarn.rig.day.runner import POLL_EVERY, run_boxes
from forewarn.rig.day.start import Start, start_box
from forewarn.rig.day.terminal_modes import clicks_ignored
from forewarn.rig.day.today import Today


@dataclass(frozen=True)
class RunOptions:
    who: str
    wanted: Wanted
    console: bool = True
    ports: Sequence[str] = ()
    yes: bool = False
    speed: float | None = 1.0
    """Of virtual boxes; None is as fast as the computer goes."""
    to_the_end: bool = False
    cores: int = 1
    """For a long rehearsal that nobody is watching."""


class RunResult(NamedTuple):
    made: list[Attempt]
    advice: list[str]
    whole: bool
    """Whether every session that was tried ran to its end."""


def run(lab: Lab, options: RunOptions, talk: Dialogue) -> RunResult:
    """Run the next squad or, in a rehearsal, perhaps all that is left."""
    with lab.in_charge():
        history = opening_history(lab, talk)
        _refuse_rehearsed(lab, history)
        refuse_changed_names(lab, history)
        history = amend_now(lab, history, currents_to_fix(lab, history, options.who))
        known = {attempt.record for attempt in history.attempts}
        history = _settle_interruptions(lab, history, options, talk)
        everyone = lab.everyone(history)
        if lines := differences(lab, history):
            talk.say("Warning: " + "\n".join(lines))
        with _pool(lab, everyone, options) as pool:
            while True:
                slots, today = _next_slots(lab, history, everyone, options.wanted)
                whole, alarms = _run_squad(
                    lab, history, everyone, slots, today, options, talk, pool
                )
                if not (whole and options.to_the_end):
                    break
                history, everyone = rehearsal.after_squad(history, everyone, slots)
                if not any(map(lineup.can_run, lineup.candidates(everyone, options.wanted))):
                    break
        history = settled_history(lab)
        everyone = lab.everyone(history)
        made = [attempt for attempt in history.attempts if attempt.record not in known]
        advice = [f"ALARM {alarm}" for alarm in alarms]
        advice += lab.summarise(history, map(date_of, made))
        if made:
            advice.append(f"Summary: {lab.summaries / f'{date_of(made[-1])}.html'}")
        advice.append(what_next(lab, everyone, lab.today(history, everyone)))
        return RunResult(made, advice, whole)


def _refuse_rehearsed(lab: Lab, history: StudyHistory) -> None:
    """A real rat would miss the sessions that a virtual one had had in its name."""
    if not lab.virtual and (stray := [a.record for a in history.attempts if a.facts.simulated]):
        remedy = "Take whatever was copied from a rehearsal out of the study's records."
        raise InputError(lab.records / stray[0], "this record is of a virtual rat", remedy)


def _pool(
    lab: Lab, everyone: Sequence[Progress], options: RunOptions
) -> AbstractContextManager[Executor | None]:
    unwatched = lab.virtual and options.to_the_end and not (options.console or options.speed)
    work = sum(session.duration for rat in everyone for session in rat.to_come)
    if unwatched and options.cores > 1 and work >= rehearsal.WORTH_SHARING:
        return rehearsal.workers(options.cores)
    return nullcontext()


def _settle_interruptions(
    lab: Lab, history: StudyHistory, options: RunOptions, talk: Dialogue
) -> StudyHistory:
    """Ask what is to follow each interrupted session, and return the history with the answers."""
    for rat in lineup.candidates(lab.everyone(history), options.wanted):
        if not (rat.due and rat.begun):
            continue
        is_over = remainder_of(rat.due, lab.records, rat.begun) is None
        if not (rat.undecided or is_over):
            continue
        talk.say(interruption(lab, rat))
        if is_over:
            talk.say("No trial of it is left to run, so the rat goes on to its next session.")
            answer, why = "go on", "nothing was left to run"
        elif options.yes:
            continue
        else:
            question = (
                "Run the remainder of that session (no shock is repeated), go on to the next "
                "session, or decide later?"
            )
            answer, why = talk.choose(question, "remainder", "go on", "later"), "chosen at `run`"
        if answer != "later":
            choice = AfterInterruption(rat.begun[-1].record, answer == "remainder")
            history = amend_now(lab, history, [new_amendment(choice, options.who, why)])
    return history


def _next_slots(
    lab: Lab, history: StudyHistory, everyone: Sequence[Progress], wanted: Wanted
) -> tuple[list[Slot], Today]:
    rats = lineup.candidates(everyone, wanted)
    today = lab.today(history, rats, wanted.again)
    set_back = today.clock.is_set_back(today.time) and not lab.virtual
    if set_back:
        note_clock(lab.records, today.time.isoformat(timespec="milliseconds"))
    if squad := lineup.next_squad(rats, today, wanted.again):
        return lineup.line_up(lab.study, lab.records, squad, everyone, today), today
    whom = ", ".join(wanted.rats) or (f"squad {wanted.squad}" if wanted.squad else lab.folder)
    if waiting := " ".join(rat.rat for rat in rats if rat.undecided):
        command = lab.command("amend", f"remainder {waiting}")
        remedy = f"To run the rest of them: `{command}`. To drop it, write go-on for remainder."
        raise InputError(whom, "the sessions that are due were interrupted", remedy)
    due = [rat for rat in rats if rat.due]
    if not due:
        remedy = f"See `{lab.command('status')}`, or go on to `{lab.command('analyze')}`."
        problem = "every session has already been run or excluded"
        raise InputError(whom, problem, lab.or_rehearse_again(remedy))
    if all(today.is_absent(rat.rat) for rat in due):
        remedy = "Come back tomorrow, or undo that with `forewarn amend STUDY withdraw NUMBER`."
        raise InputError(whom, "every rat that is due was marked absent today", remedy)
    waits = [today.waits_until(rat) for rat in due if not today.has_run(rat) or wanted.again]
    if first := min(filter(None, waits), default=None):
        raise InputError(
            whom,
            f"no rat is ready: the first rest or retention interval ends on {when_text(first)}",
            f"Come back then. `{lab.command('status')}` gives each rat's date.",
        )
    if set_back:
        raise InputError(
            whom,
            f"the computer's clock, at {today.time:%Y-%m-%d %H:%M}, has been set back, so the last "
            "sessions may only just have been run",
            "Put the clock right. If it is right now, wait for 12 hours, or add --again.",
        )
    raise InputError(
        whom,
        "today's sessions have already been run, or the last ones ended under 12 hours ago",
        "Come back tomorrow. If your protocol has two sessions a day, add --again.",
    )


def _run_squad(
    lab: Lab,
    history: StudyHistory,
    everyone: Sequence[Progress],
    slots: Sequence[Slot],
    today: Today,
    options: RunOptions,
    talk: Dialogue,
    pool: Executor | None,
) -> tuple[bool, list[str]]:
    """Whether every session ran to its end, and what the operator should be reminded of."""
    heading = briefing.heading(lab, slots, today.time.date())
    lineup.check_disk(lab.records, slots)
    measured, warnings = review_checks(lab, slots, today.time.date())
    with ExitStack() as stack:
        if not lab.virtual:
            boards: Mapping[int, Board] = stack.enter_context(
                real_boards([slot.box for slot in slots], options.ports)
            )
            warnings += stack.enter_context(awake())
        talk.say(heading)
        if not (options.to_the_end and options.yes):
            briefing.show_lineup(lab, slots, warnings, talk)
        approve_newcomers(lab, history, [slot.progress for slot in slots], talk, not options.yes)
        weights = {} if options.yes else briefing.weigh(slots, talk)
        if not lab.virtual:
            briefing.check_switches(lab, slots, boards, talk)
        if not options.yes:
            briefing.confirm(talk)
        journal = start_study(lab, history, everyone)
        if any(slot.rat not in history.plans for slot in slots):
            fix_plans(lab, history, (slot.progress.plan for slot in slots))
            history = settled_history(lab)
        when = today.time if lab.virtual else lab.today(history, []).time
        starts = [
            Start(slot, when, options.who, weights.get(slot.rat), measured[slot.box], journal)
            for slot in slots
        ]
        if pool:
            return rehearsal.run_apart(pool, lab, starts)
        if lab.virtual:
            boards = {s.box: rehearsal.virtual_board(lab, s, options.speed) for s in slots}
        flat_out = lab.virtual and options.speed is None
        boxes = [start_box(lab.study, s, boards[s.slot.box], flat_out) for s in starts]
        with clicks_ignored(), _operator(heading, options, talk) as operator:
            whole = run_boxes(boxes, operator, 0 if flat_out else POLL_EVERY)
    # The console's alarms left the screen when it closed, so they are repeated.
    return whole, [alarm for box in boxes for alarm in box.alarms_raised if options.console]


@contextmanager
def _operator(heading: str, options: RunOptions, talk: Dialogue) -> Iterator[Operator]:
    terminal = Terminal(talk.say)
    try:
        if options.console:
            with open_console(heading, terminal) as console:
                yield console
        else:
            yield terminal
    finally:
        terminal.close()
