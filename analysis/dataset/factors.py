"""The rats' other columns, such as sex and cohort, which tables and contrasts take as factors."""

from collections.abc import Sequence

from forewarn.core.events import SessionEvents
from forewarn.core.plan import Allocation
from forewarn.core.study.model import Study

Factors = dict[str, dict[str, str]]
"""For each factor, the level of each rat that has one."""

_TAKEN = {
    *("rat", "group", "sex", "phase", "session", "trial", "trials", "cue", "stimulus", "chamber"),
    *("period", "excluded", "ratio", "difference_ratio", "zero_trials", "pre_count", "cs_count"),
    *("pre_seconds", "cs_seconds", "pre_percent", "cs_percent"),
}


def rat_factors(
    study: Study, logs: Sequence[SessionEvents] = (), allocations: Sequence[Allocation] = ()
) -> Factors:
    """The factors in today's study file, and any sex that only the `logs` give.

    Each counterbalanced role is one too: what plays it, by the `logs` or the `allocations`.
    A factor with the name of another column, such as ``cue``, becomes ``rat_cue``.
    """
    factors: Factors = {"sex": {log.subject: sex for log in logs if (sex := log.labels.get("sex"))}}
    for rat in study.rats:
        if rat.sex:
            factors["sex"][rat.id] = rat.sex
        for name, level in rat.factors.items():
            if level:
                factors.setdefault(_column(name), {})[rat.id] = level
    factors = {name: levels for name, levels in factors.items() if levels}
    roles_of = {log.subject: log.roles for log in logs}
    roles_of |= {each.rat: each.roles for each in allocations}
    for name, role in role_factors(study).items():
        factors[name] = {rat: own[role] for rat, own in roles_of.items() if role in own}
    return factors


def role_factors(study: Study) -> dict[str, str]:
    """Each counterbalanced role, by its name as a factor. A rat's own column keeps its name."""
    own = {name for rat in study.rats for name in rat.factors}
    return {_column(role): role for role in study.roles if role not in own}


def _column(name: str) -> str:
    return f"rat_{name}" if name in _TAKEN else name
