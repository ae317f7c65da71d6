"""The flags on how sessions ran and were recorded."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from forewarn.analysis.behaviour.ratios import can_respond
from forewarn.analysis.behaviour.wording import counted_range, joined
from forewarn.analysis.dataset.event_spelling import names_in
from forewarn.analysis.dataset.recorded_session import RecordedSession
from forewarn.analysis.report.flag import Flag, by_rat, in_sessions, session_name
from forewarn.analysis.report.gaps import gaps
from forewarn.analysis.report.inputs import ReportInput
from forewarn.core.drift import describe_drift, is_out_of_line
from forewarn.core.events import FREEZING, UNRECORDED
from forewarn.core.record.reasons import in_words
from forewarn.core.words import counted


def session_flags(report: ReportInput) -> Iterator[Flag]:
    """Each such flag that the study earns."""
    for find in (_name_flags, _outcome_flags, _fault_flags, _delivery_flags, _gap_flags):
        yield from find(report)
    yield from _clock_flags(report)


def _name_flags(report: ReportInput) -> Iterator[Flag]:
    data = report.data
    settings, found = data.study.analysis, names_in(data.logs)
    if counts_only := [log for log in data.logs if log.counted]:
        yield Flag(
            "counts only",
            f"For {counted(len(counts_only), 'session')}, only each trial's counts were kept. Such "
            "a session has no times, and so no trial windows, latencies or raster.",
            {log.subject: "" for log in counts_only},
        )
        return
    sought = []
    # A planned study may rightly have had no CS or US so far.
    if not any(session.plan for session in data.sessions):
        # By default a study has both tone and light, and needs only one of them.
        only_context = settings.measure == "freezing" and set(found) <= {FREEZING, settings.us}
        if "cs" in settings.model_fields_set or not (data.cues or only_context):
            sought += [("cs", cue) for cue in settings.cs]
        if "us" in settings.model_fields_set or not only_context:
            sought.append(("us", settings.us))
    if report.of_ratios and any(can_respond(log, settings.response) for log in data.logs):
        sought.append(("response", settings.response))
    for key, name in sought:
        if name not in found:
            text = (
                f"No event is named {name}, which is analysis.{key} in the study file. The records "
                f"have {joined(found, 30) or 'no events'}."
            )
            yield Flag("missing event", text, {}, serious=key != "us")


def _outcome_flags(report: ReportInput) -> Iterator[Flag]:
    sessions = report.data.sessions
    for outcome, words in (("interrupted", "interrupted"), ("running", "still running")):
        if own := [each for each in sessions if each.attempt.outcome == outcome]:
            yield Flag(
                words,
                f"{counted(len(own), 'session')} {'was' if len(own) == 1 else 'were'} {words}.",
                by_rat((each.log.subject, _with_reason(each)) for each in own),
                serious=outcome == "running",
            )
    if unseen := in_sessions(each.log for each in sessions if len(each.log[UNRECORDED])):
        what = "Responses could not be seen" if report.of_ratios else "Nothing was scored"
        text = f"{what} for part of a session. That time is left out."
        yield Flag("unrecorded time", text, unseen)
    if unread := report.data.unreadable_records:
        text = "A record is lost or empty, and so is not analysed."
        rats = by_rat((rat, record) for record, rat in unread.items())
        yield Flag("lost record", text, rats, serious=True)


def _with_reason(session: RecordedSession) -> str:
    name, reason = session_name(session.log), session.attempt.reason
    return f"{name}: {in_words(reason)}" if reason else name


def _fault_flags(report: ReportInput) -> Iterator[Flag]:
    logged = defaultdict(list)
    for session in report.data.sessions:
        for remark in session.remarks:
            if remark.is_fault:
                logged[remark.kind, remark.name].append(session.log)
    for (kind, name), logs in sorted(logged.items()):
        text = f"The boxes logged “{kind}: {name}” {counted(len(logs), 'time')}."
        yield Flag("fault in the box", text, in_sessions(logs))


def _clock_flags(report: ReportInput) -> Iterator[Flag]:
    """A board's drift is the same every day, so there is one flag for each box."""
    by_box = defaultdict(list)
    for session in report.data.sessions:
        if session.drift is not None and "box" in session.log.labels:
            by_box[session.log.labels["box"]].append((session.log.subject, session.drift))
    for box, own in by_box.items():
        if is_out_of_line(drift := median(each for _, each in own)):
            text = (
                f"The clock of box {box} {describe_drift(drift)}. Its times and rates are off by "
                f"that share, but a {report.measure.noun} is not."
            )
            yield Flag("box's clock", text, {rat: "" for rat, _ in own})


def _delivery_flags(report: ReportInput) -> Iterator[Flag]:
    sessions, words = report.data.sessions, report.words
    if astray := in_sessions(each.log for each in sessions if got_another_groups_trials(each)):
        yield Flag(
            "another group's trials",
            "A rat got the trials of another group. It is still compared as one of its own group.",
            astray,
            serious=True,
        )
    if unconfirmed := [session for session in sessions if session.attempt.possible_shocks]:
        shocks = sum(session.attempt.possible_shocks for session in unconfirmed)
        yield Flag(
            "unconfirmed shocks",
            f"{counted(shocks, 'shock')} may have been delivered without the box confirming it. No "
            "count of pairings or windows includes such a shock.",
            in_sessions(session.log for session in unconfirmed),
            serious=True,
        )
    planned = report.tables["sessions"].dropna(subset="cs_planned").groupby("rat", sort=False)
    sums = planned[["cs_planned", "cs_delivered", "us_planned", "us_delivered"]].sum().astype(int)
    details = [
        (str(rat), f"{row[f'{kind}_delivered']} {noun} of {row[f'{kind}_planned']} planned")
        for rat, row in sums.to_dict("index").items()
        for kind, noun in (("cs", "cues"), ("us", words.uss))
        if row[f"{kind}_delivered"] != row[f"{kind}_planned"]
    ]
    if details:
        text = f"The numbers of cues or {words.uss} that were delivered differ from the plan."
        yield Flag("differs from the plan", text, by_rat(details))


def got_another_groups_trials(session: RecordedSession) -> bool:
    """Whether a session that is analysed had trials that were planned for another group."""
    plan, log = session.plan, session.log
    if log.excluded or plan is None or not (plan.cs_count or plan.us_count):
        return False
    return session.intended_group not in (None, log.labels.get("group"))


def _gap_flags(report: ReportInput) -> Iterator[Flag]:
    """Waits between sessions that the plans did not ask for, and those that were too short."""
    odd = defaultdict(list)
    for gap in gaps(report.data):
        if gap.is_short or gap.days > gap.planned_days:
            log = gap.session.log
            odd[log.labels.get("phase"), log.session, gap.is_short, gap.planned_days].append(gap)
    for (phase, session, is_short, planned), own in odd.items():
        days = counted_range((gap.days for gap in own), "day")
        rats = {gap.session.log.subject: "" for gap in own}
        text = f"Session {session} of the {phase} phase came {days} after the one before."
        if is_short:
            text += " That gap is shorter than the plan asked for."
            yield Flag("short gap", text, rats, serious=True)
        else:
            text += f" The plan asked for a gap of only {counted(planned, 'day')}."
            yield Flag("long gap", text, rats)
