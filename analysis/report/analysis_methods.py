"""Methods' paragraphs on the measure, the tests, the trial windows and the fits."""

from collections.abc import Iterator

from forewarn import __version__
from forewarn.analysis.behaviour.freezing import is_scored
from forewarn.analysis.behaviour.selection import EVERY_CUE
from forewarn.analysis.behaviour.wording import joined, plain, spread
from forewarn.analysis.dataset.cue_names import is_compound, name_parts
from forewarn.analysis.report.claims import notation
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.statistics.planned import printed
from forewarn.analysis.statistics.verdicts import TOLERANCE, tested_groups, yoked_groups
from forewarn.analysis.windows.defaults import window_rules
from forewarn.core.events import PLANNED_TRIAL
from forewarn.core.plan import THEN
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND, parse_duration

_UNDER_WAY = {
    "ignore": "A response counted in the period in which it began.",
    "count": "A response already under way when a period opened counted in that period too.",
    "count_if_it_ends": "A response already under way when a period opened counted in that period "
    "too, if it ended there.",
}


def analysis_methods(report: ReportInput) -> list[tuple[str, str]]:
    """The heading and text of each paragraph. One that does not apply has no text."""
    return [
        ("Measure", " ".join([*_measures(report), *_compounds(report)])),
        ("Statistics", " ".join(_statistics(report))),
        ("The verdict", _verdict_rule(report)),
        ("Trial windows", _windows(report.data.study) if report.has_windows else ""),
        ("Model fitting", report.fits.get("methods_text", "") if report.fits else ""),
        ("Software", f"The analysis used Forewarn {__version__}."),
    ]


def _measures(report: ReportInput) -> Iterator[str]:
    """The study's measure, and then the other if the sessions have that too."""
    data, tables, animal = report.data, report.tables, report.words.animal
    pre, tested = data.study.analysis.counting.pre, report.tested
    is_pooled = str(data.study.analysis.test.cue).casefold() == EVERY_CUE
    of_cues = ""
    if tables["rats_all"]["cue"].nunique() > 1 or (is_pooled and len(report.cues) > 1):
        of_cues = " of all the cues together" if is_pooled else " for each cue"
    period = "an equal period"
    if pre:
        period = "the whole interval" if pre == "iti" else f"the {plain(pre / SECOND)} s"
    ratio = (
        f"the ratio CS / (CS + pre), of {data.study.analysis.response} responses during the CS and "
        f"in {period} just before it"
    )
    freezing = f"the per cent of time spent freezing, during the CS and in {period} just before it"
    if report.of_ratios:
        learned = "below" if data.study.analysis.direction == "aversive" else "above"
        yield f"The measure was {ratio}; learning takes it {learned} 0.5."
        yield "Periods of unequal length were compared as rates."
        if not all(log.counted for log in data.logs):
            yield _UNDER_WAY[data.study.analysis.counting.under_way]
        yield f"Each {animal}'s counts were summed over {tested} to give one ratio{of_cues}."
        yield "No trial was dropped for a low count, and no value was put in for 0/0."
        if any(map(is_scored, data.logs)):
            yield f"The report also shows {freezing}."
        return
    if data.cues:
        yield f"The measure was {freezing}."
    else:
        yield "The measure was the per cent of time spent freezing."
    for threshold, shortest in sorted({each.bout_rule for each in data.sessions if each.bout_rule}):
        seconds = plain(parse_duration(shortest, "shortest") / SECOND)
        yield (
            f"Freezing was scored from a motion trace, as motion of at most {threshold:g} for at "
            f"least {seconds} s."
        )
    if len(tables["context_freezing"]):
        yield "A session with no cue was scored whole, and by minute."
    yield "Time with no score was left out."
    yield f"Each {animal}'s score{of_cues} was the per cent of its scored time, over {tested}."
    if len(tables["ratios"]):
        yield f"The report also shows {ratio}."


def _compounds(report: ReportInput) -> Iterator[str]:
    """How trials with several cues were found, timed and named."""
    counting, trials = report.data.study.analysis.counting, report.trials
    if any(PLANNED_TRIAL in log.events and not log.planned for log in report.data.logs):
        gap = f"within {plain(counting.gap / SECOND)} s after" if counting.gap else "soon after"
        yield f"A cue that began during another, or {gap} its end, was part of the same trial."
    names = [name for name in trials["cue"].unique() if is_compound(name)]
    targets = {name.casefold() for name in counting.target}
    if targeted := [name for name in names if name_parts(name) & targets]:
        cues = " or ".join(map(report.words.cue, counting.target))
        yield (
            f"In {joined(targeted)} trials, the CS was {cues} alone, and the pre-CS period came "
            "just before the trial's first cue."
        )
    marked = [n for n, log in enumerate(report.data.logs) if PLANNED_TRIAL in log.events]
    whole = trials[trials["cue"].isin(set(names) - set(targeted))]
    if (whole["type"].notna() | whole["log"].isin(marked)).any():
        which = "Any other trial" if targeted else "A trial"
        yield f"{which} with several cues had one CS, from the first cue's onset to the last's end."
    if serial := [name for name in names if THEN in name]:
        yield (
            f"Different orders of the same cues were kept apart: a name such as {serial[0]} gives "
            "the order in which they began."
        )


def _statistics(report: ReportInput) -> Iterator[str]:
    table, animal, contrasts = report.tables["contrasts"], report.words.animal, report.contrasts
    if table.empty:
        return
    names = joined(map(printed, table["contrast"]), 100)
    origin = "default" if report.data.study.analysis.contrasts is None else "planned"
    verb = "contrasts were" if table["contrast"].nunique() > 1 else "contrast was"
    yield f"The {animal} was the unit of analysis. The {origin} {verb} {names}."
    yield from notation(report)
    between = [each for each in contrasts if len(each.samples) > 1]
    alone = [each for each in contrasts if len(each.samples) == 1]
    if any(not each.is_within_rats for each in alone):
        yield "A mean was set against a fixed value by a one-sample t test."
    if any(each.is_within_rats for each in alone):
        yield f"A difference within {animal}s was tested by a paired t test."
    if between:
        yield (
            f"A difference between {animal}s was tested by Welch's method, with Satterthwaite's "
            "degrees of freedom."
        )
    if any(each.is_within_rats for each in between):
        yield f"Where a contrast had several values of one {animal}, they were combined first."
    holm = f", with Holm's correction for {len(table)} comparisons" if len(table) > 1 else ""
    yield f"Tests were two-sided, at the 5% level{holm}. Intervals are 95% and unadjusted."
    yield f"Equivalence was tested by two one-sided tests, with a margin of {report.margin}."
    if not all(each.is_within_rats for each in contrasts):
        skew = "ratios near 0 or 1" if report.of_ratios else "scores near 0 or 100"
        scope = f", except within {animal}s" if any(c.is_within_rats for c in contrasts) else ""
        yield f"Their errors were widened for the skew of {skew}{scope}."


def _verdict_rule(report: ReportInput) -> str:
    yoked = yoked_groups(report.data.study, report.data.groups)
    if report.tables["contrasts"].empty or not tested_groups(report.contrasts, yoked):
        return ""
    same_rule = f" The same rule held for {joined(yoked)}." if yoked else ""
    return (
        "The partial-warning prediction (Granger and Schlimmer, 1986, §2.2) was judged by a fixed "
        "rule, which needed the positive control: PR had to learn reliably more than C. The "
        "prediction was then supported if PW learned reliably more than C, and had at most "
        f"{TOLERANCE:.0%} more pairings. It was contradicted if PW learned reliably less than C, "
        f"or was equivalent to it, and had at most {TOLERANCE:.0%} fewer pairings. Any other "
        f"result was inconclusive, as was one from before every {report.words.animal} had finished "
        f"its test or been excluded.{same_rule}"
    )


def _windows(study: Study) -> str:
    settings = study.analysis
    rules, seconds = window_rules(study), [w / SECOND for w in sorted(settings.windows)]
    sizes = joined(f"{s:g}" for s in seconds) if len(seconds) < 9 else spread(seconds)
    start = f"{rules.shift / SECOND:g} s into" if rules.shift else "with"
    grid = "afresh with each CS" if rules.grid == "anchored" else f"{start} each session"
    marks = (
        "every window that it overlapped" if rules.marking == "overlap" else "its onset's window"
    )
    pair = "started in it at or after the CS's onset" if rules.pairing == "forward" else "was in it"
    return (
        f"Contingencies were counted within each phase, in windows of {sizes} s on a grid that "
        f"started {grid}. A CS marked {marks}. A window with a CS was a pair if a US {pair}, and a "
        f"US within {rules.lag / SECOND:g} s after a CS belonged to that CS's last window."
    )
