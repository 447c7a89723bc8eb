r"""What it means to belong to a set such as `\mathbb{R}^{n \times p}`, `\{-1, 1\}` or `(0, 1]`."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Declaration
from derivations.engine.notation import domains
from derivations.engine.notation.domains import Domain

_SIGNS = {"": "any", "+": "≥", r"\ge0": "≥", "++": ">", ">0": ">", "0": "from 0"}
_STANDARD_SETS = {
    ("R", "any"): Declaration((), domains.REAL),
    ("R", "≥"): Declaration((), domains.NONNEGATIVE),
    ("R", ">"): Declaration((), domains.POSITIVE),
    ("Z", "any"): Declaration((), Domain(integer=True)),
    ("S", "any"): Declaration((), structure="symmetric"),
    ("S", "≥"): Declaration((), structure="semidefinite"),
    ("S", ">"): Declaration((), structure="definite"),
    **dict.fromkeys([("Z", "≥"), ("N", "from 0")], Declaration((), domains.COUNT)),
    **dict.fromkeys(
        [("Z", ">"), ("N", "any"), ("N", "≥"), ("N", ">")], Declaration((), domains.SIZE)
    ),
}


def members_of(syntax: s.Syntax) -> Declaration:
    match syntax:
        case s.Power(base, exponent):
            each, sizes = members_of(base), _sizes(exponent)
            is_square = each.structure != "general" and len(sizes) == 1
            return replace(each, sizes=sizes * 2 if is_square else sizes)
        case s.Symbol(_, tags) if (standard := _standard_set(syntax)) is not None:
            return replace(standard, sizes=_sizes(s.product(*tags)) if tags else ())
        case s.Group(r"\{", (s.Number("1"), *_, s.Dots())):
            return Declaration((), domains.SIZE)
        case s.Group(r"\{", (s.Number("1"), *between, last)) if s.DOTS in between:
            return Declaration((), domains.COUNT, classes=last)
        case s.Group("[", (s.Symbol() as last,)):
            return Declaration((), domains.COUNT, classes=last)
        case s.Group(r"\{", items) if all(map(numbers_in, items)):
            return Declaration((), domains.finite(*(x for item in items for x in numbers_in(item))))
        case s.Group("(" | "[" as opening, (low, high), closing):
            lower, upper = (next(iter(numbers_in(end)), None) for end in (low, high))
            is_known = all(numbers_in(end) or r"\infty" in str(end) for end in (low, high))
            if is_known and (lower is None or upper is None or lower < upper):
                return Declaration((), Domain(lower, upper, opening == "(", closing == ")"))
            return Declaration((), caveat=f"lies in {syntax}, which cannot be put to use")
    return Declaration(caveat=f"belongs to {syntax}, a set that is not known")


def _standard_set(symbol: s.Symbol) -> Declaration | None:
    letter = names.letter(symbol.name)
    if letter != "R" and not symbol.name.startswith((r"\mathbb", r"\mathbf")):
        return None
    below = "".join(names.word_in(str(mark)) for mark in symbol.subscripts)
    sign = _SIGNS.get(symbol.name.partition("^")[2].strip("{}") + below, "")
    return _STANDARD_SETS.get((letter, sign))


def _sizes(exponent: s.Syntax) -> tuple[s.Syntax, ...]:
    runs: list[list[s.Syntax]] = []
    for item in s.items_of(exponent):
        runs.append([])
        for factor in s.factors_of(item):
            if isinstance(factor, s.Times):
                runs.append([])
            else:
                runs[-1].append(factor)
    sizes = tuple(s.unbracketed(s.product(*run)) for run in runs)
    return sizes[:1] if sizes[1:] == (s.Number("1"),) else sizes


def numbers_in(syntax: s.Syntax) -> list[Fraction]:
    """The values of a plain number: two if it has ±, and none if it is anything else."""
    match syntax:
        case s.Number(digits):
            return [Fraction(digits)]
        case s.Sum(((sign, term),)):
            signs = {"+": [1], "-": [-1]}.get(sign, [1, -1])
            return [factor * value for factor in signs for value in numbers_in(term)]
        case s.Fraction(above, below) | s.Product((above, s.Times("/"), below)):
            return [a / b for a in numbers_in(above) for b in numbers_in(below) if b]
    return []
