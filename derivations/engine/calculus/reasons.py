"""Put the rules that one step used into words."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.calculus.rules import CHAIN_RULE, DEFINITION, LINEARITY
from derivations.engine.calculus.sweep import Moment


def reason(moments: Sequence[Moment], if_linear: str = LINEARITY) -> str:
    """Linearity is named only if nothing else happened."""
    rules = [rule for moment in moments for rule in moment.rules]
    subjects: dict[str, list[str]] = {}
    for rule in rules:
        if rule.reason != LINEARITY:
            listed = subjects.setdefault(rule.reason, [])
            listed += [rule.subject] * (rule.subject not in ("", *listed))
    phrases = [_phrase(name, listed) for name, listed in subjects.items()]
    phrases += [if_linear] * all(rule.is_linear for rule in rules)
    phrases += ["simplify"] * any(moment.was_simplified for moment in moments)
    return "; ".join(phrases)


def _phrase(name: str, subjects: Sequence[str]) -> str:
    if not subjects:
        return name
    *first, last = subjects
    listed = f"{', '.join(first)} and {last}" if first else last
    return {CHAIN_RULE: f"{name} for {listed}", DEFINITION: f"write out {listed}"}[name]
