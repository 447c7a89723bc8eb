"""Sorts out what a script is: part of a name, a tag, a subscript, a transpose or a power."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.sources.tokens import require_shallow

_TOP, _T = s.Symbol(r"\top"), s.Symbol("T")
_MINUS_ONE = s.Sum((("-", s.Number("1")),))


def with_scripts(base: s.Syntax, scripts: Sequence[tuple[str, Any]]) -> s.Syntax:
    require_shallow(len(scripts))
    if isinstance(base, s.Operator):
        given = dict(scripts)
        primes = sum(mark == "'" for mark, _ in scripts)
        return s.Operator(base.name, given.get("_"), given.get("^"), primes)
    if isinstance(base, s.Symbol):  # `x^2_i` is `x_i^2`
        scripts = sorted(scripts, key=lambda script: script[0] != "_")
    for mark, script in scripts:
        if mark == "_":
            base = _subscripted(base, script)
        elif mark == "^":
            base = _raised(base, script)
        elif mark == "!":
            base = s.Factorial(base)
        else:
            base = (
                replace(base, name=base.name + "'")
                if isinstance(base, s.Symbol)
                else s.Primed(base)
            )
    return base


def _subscripted(base: s.Syntax, script: s.Syntax) -> s.Syntax:
    parts = s.items_of(script)
    if len(parts) == 1 and all(isinstance(f, s.Symbol | s.Number) for f in s.factors_of(script)):
        parts = s.factors_of(script)
    if isinstance(base, s.Symbol):
        return replace(base, subscripts=base.subscripts + parts)
    return s.Entry(base, parts)


def _raised(base: s.Syntax, script: s.Syntax) -> s.Syntax:
    first, *rest = s.factors_of(script)
    if isinstance(base, s.Symbol) and base.name != "e":
        marked = None
        if _is_tag(first) and isinstance(first, s.Group) and rest in ([], [_T], [_TOP]):
            marked = replace(base, tags=base.tags + first.items)
        elif isinstance(first, s.Symbol) and names.is_word(first.name) and not rest:
            marked = replace(base, name=f"{base.name}^{{{names.word_in(first.name)}}}")
        if marked is not None:
            return s.Transposed(marked) if rest else marked
    if script == _TOP:
        return s.Transposed(base)
    if script == s.Sum((("-", _TOP),)):
        return s.Transposed(s.Power(base, _MINUS_ONE))
    return s.Power(base, script)


def _is_tag(script: s.Syntax) -> bool:
    """Whether a bracketed superscript numbers something: `(i)`, `[2]` and `(t + 1)` do."""
    match script:
        case s.Group("(" | "[" | r"\langle", (s.Symbol() | s.Number(), *_)):
            return True
        case s.Group("(" | "[" | r"\langle", (s.Sum((("+", s.Symbol()), (_, s.Number()))),)):
            return True
    return False
