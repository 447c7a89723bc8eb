r"""Statements that say what a name is: `X \in \mathbb{R}^{n \times p}`, `\lambda > 0`, `Q \succ 0`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.ellipses import DOTS
from derivations.documents.reading.glossary import Declaration, Glossary
from derivations.documents.reading.usage import is_transposed
from derivations.engine.notation import domains
from derivations.engine.notation.domains import Domain

_FLIPPED = {"<": ">", r"\le": r"\ge", ">": "<", r"\ge": r"\le"}
_SIGNS = {"": "", "+": "≥", r"\ge0": "≥", "++": ">", ">0": ">"}
_SETS = {
    "R": {"": domains.REAL, "≥": domains.NONNEGATIVE, ">": domains.POSITIVE},
    "N": {"": domains.SIZE, "≥": domains.SIZE, ">": domains.SIZE},
    "Z": {"": Domain(integer=True), "≥": domains.COUNT, ">": domains.SIZE},
}


def declare(glossary: Glossary, sides: Sequence[s.Syntax], relations: Sequence[str]) -> bool:
    """Record what the statement declares, and say whether that is all that it does."""
    if found := index_range([s.items_of(sides[0])[-1], *sides[1:]], relations):
        letters = [*s.items_of(sides[0])[:-1], found[0]]
        if relations[0] == "=" or str(found[0]) in glossary.usage.index_letters:
            glossary.ranges |= dict.fromkeys(map(str, letters), found[1:])
            return True
    if list(relations) == ["="] and is_transposed(sides[0]) and sides[0].parts[0] == sides[1]:
        sides = sides[::-1]
    subjects = subjects_of(sides[0])
    match list(relations), sides[1:]:
        case [r"\in"], [members] if subjects:
            declaration = _members(members)
        case [":", r"\to"], [inputs, outputs] if subjects:
            takes_scalars = _members(inputs).sizes == ()
            declaration = replace(_members(outputs), is_function=True, takes_scalars=takes_scalars)
        case [r"\succ" | r"\succeq" as kind], [s.Number("0")] if _are_variables(glossary, subjects):
            declaration = Declaration(structure="definite" if kind == r"\succ" else "semidefinite")
        case ["="], [other] if _are_variables(glossary, subjects):
            return _declare_by_equation(glossary, subjects[0], other)
        case _:
            return _declare_bounds(glossary, sides, relations)
    for subject in subjects:
        record(glossary, subject, declaration)
    return True


def record(glossary: Glossary, subject: s.Symbol, declaration: Declaration) -> None:
    for size in (*(declaration.sizes or ()), *filter(None, [declaration.classes])):
        for _, term in s.terms_of(size.items[0] if isinstance(size, s.Group) else size):
            for factor in s.factors_of(term):
                if isinstance(factor, s.Symbol):
                    glossary.declare_size(factor)
    if subject.name in (r"\mathbf{1}", r"\mathbb{1}") or names.light(subject.name) == "I":
        glossary.constant_sizes[subject.name] = declaration.sizes or ()
    else:
        glossary.declare(subject, declaration)


def index_range(
    sides: Sequence[s.Syntax], relations: Sequence[str]
) -> tuple[s.Symbol, s.Syntax, s.Syntax] | None:
    r"""The index and limits of `i = 1, …, n`, `i \in \{1, …, n\}`, `i \in [n]` or `1 \le i \le n`."""
    match list(sides), list(relations):
        case [s.Symbol() as index, s.Group(_, (first, *between, last))], ["=" | r"\in"] if (
            DOTS in between and isinstance(first, s.Number)
        ):
            return index, first, last
        case [s.Symbol() as index, s.Group("[", (last,))], [r"\in"]:
            return index, s.Number("1"), last
        case [s.Number("1") as first, s.Symbol() as index, last], [r"\le", r"\le"]:
            return index, first, last
    return None


def subjects_of(side: s.Syntax) -> list[s.Symbol]:
    """The names in a list such as `x, y` or `x_1, …, x_n`; none if it holds anything else."""
    items = s.items_of(side)
    if DOTS in items and isinstance(last := items[-1], s.Symbol):
        index = (s.Symbol("i"),)
        return [s.Symbol(last.name, index if last.tags else (), () if last.tags else index)]
    subjects = list(map(_subject, items))
    return [subject for subject in subjects if subject] if all(subjects) else []


def _subject(syntax: s.Syntax) -> s.Symbol | None:
    match syntax:
        case s.Power(s.Symbol() as base, s.Symbol() | s.Sum() as label) if not is_transposed(
            syntax
        ):
            return replace(base, name=f"{base.name}^{{{label}}}")  # a label, as in W^Q
        case s.Power(s.Symbol(r"\sigma" | "s") as base, s.Number("2")):
            return base
    return syntax if isinstance(syntax, s.Symbol) else None


def _are_variables(glossary: Glossary, subjects: Sequence[s.Symbol]) -> bool:
    meanings = (meaning for subject in subjects for meaning in glossary.matches(subject))
    return bool(subjects) and not any(meaning.definition for meaning in meanings)


def _members(syntax: s.Syntax) -> Declaration:
    """What it means to belong to a set."""
    match syntax:
        case s.Power(base, exponent):
            each = _members(base)
            sizes = _sizes(exponent)
            return replace(
                each, sizes=sizes * 2 if each.structure != "general" and len(sizes) == 1 else sizes
            )
        case s.Symbol(name, tags, subscripts) if names.letter(name) in (*_SETS, "S"):
            each = _standard_set(name, subscripts)
            if each is not None:
                return replace(each, sizes=_sizes(s.product(*tags)) if tags else ())
        case s.Group(r"\{", (s.Number("1"), *between, last)) if DOTS in between:
            return Declaration(
                (), domains.SIZE if isinstance(last, s.Dots) else domains.COUNT, last
            )
        case s.Group("[", (s.Symbol() as last,)):
            return Declaration((), domains.COUNT, last)
        case s.Group(r"\{", items) if all(values := [_numbers(item) for item in items]):
            return Declaration(
                (), domains.finite(*(value for listed in values for value in listed))
            )
        case s.Group("(" | "[" as opening, (low, high), closing):
            lower, upper = (next(iter(_numbers(end)), None) for end in (low, high))
            domain = Domain(lower, upper, opening == "(", closing == ")")
            is_known = all(_numbers(end) or r"\infty" in str(end) for end in (low, high))
            return Declaration((), domain, caveat="" if is_known else f"lies in {syntax}")
    return Declaration(caveat=f"belongs to {syntax}, a set that is not known")


def _standard_set(name: str, subscripts: Sequence[s.Syntax]) -> Declaration | None:
    marks = name.partition("^")[2].strip("{}") + "".join(
        str(x)[len(r"\mathrm{") : -1] for x in subscripts
    )
    letter, sign = names.letter(name), _SIGNS.get(marks)
    if letter == "N" and list(map(str, subscripts)) == ["0"]:
        return Declaration((), domains.COUNT)
    if sign is None or (letter != "R" and not name.startswith(r"\mathb")):
        return None
    if letter == "S":
        return Declaration(
            (), structure="definite" if sign == ">" else "semidefinite" if sign else "symmetric"
        )
    return Declaration((), _SETS[letter][sign])


def _sizes(exponent: s.Syntax) -> tuple[s.Syntax, ...]:
    sizes: list[list[s.Syntax]] = [[]]
    for factor in s.factors_of(exponent) if len(s.items_of(exponent)) == 1 else ():
        if isinstance(factor, s.Times):
            sizes.append([])
        else:
            sizes[-1].append(factor)
    listed = [s.product(*size) for size in sizes if size] or list(s.items_of(exponent))
    plain = tuple(size.items[0] if isinstance(size, s.Group) else size for size in listed)
    return plain[:1] if plain[1:] == (s.Number("1"),) else plain


def _numbers(syntax: s.Syntax) -> list[Fraction]:
    """The values of a plain number: two if it has ±, and none if it is anything else."""
    match syntax:
        case s.Number(digits):
            return [Fraction(digits)]
        case s.Sum(((sign, term),)):
            signs = {"+": [1], "-": [-1]}.get(sign, [1, -1])
            return [factor * value for factor in signs for value in _numbers(term)]
        case s.Fraction(above, below) | s.Product((above, s.Times("/"), below)):
            return [a / b for a in _numbers(above) for b in _numbers(below) if b]
    return []


def _declare_bounds(
    glossary: Glossary, sides: Sequence[s.Syntax], relations: Sequence[str]
) -> bool:
    if not set(relations) <= set(_FLIPPED) or len(sides) > 3:
        return False
    place = 1 if _numbers(sides[0]) else 0
    subjects, domain, understood = subjects_of(sides[place]), Domain(), 0
    if not _are_variables(glossary, subjects):
        return False
    bounds = [(_FLIPPED[relations[0]], sides[0])] if place else []
    bounds += list(zip(relations[place:], sides[place + 1 :], strict=True))[:1]
    for relation, bound in bounds:
        for value in _numbers(bound):
            understood += 1
            if relation in (">", r"\ge"):
                domain = replace(domain, lower=value, open_below=relation == ">")
            else:
                domain = replace(domain, upper=value, open_above=relation == "<")
    if domain.lower is not None and domain.upper is not None and domain.lower >= domain.upper:
        return False
    for subject in subjects if understood else ():
        meaning = glossary.get(subject.name, glossary.pattern_of(subject))
        earlier = meaning.declaration.domain if meaning and meaning.declaration else Domain()
        if not earlier.integer and not earlier.values:
            subject = replace(subject, name=meaning.name) if meaning else subject
            glossary.declare(subject, Declaration(domain=_narrowed(earlier, domain)))
        elif domain.lower not in (0, 1) or domain.upper is not None:
            return False
    return understood == len(relations)


def _narrowed(earlier: Domain, later: Domain) -> Domain:
    """`x < 1` adds to `x > 0`, but `x < 0` replaces it."""
    if later.lower is None and earlier.lower is not None and earlier.lower < (later.upper or 0):
        return replace(later, lower=earlier.lower, open_below=earlier.open_below)
    if later.upper is None and earlier.upper is not None and (later.lower or 0) < earlier.upper:
        return replace(later, upper=earlier.upper, open_above=earlier.open_above)
    return later


def _declare_by_equation(glossary: Glossary, subject: s.Symbol, other: s.Syntax) -> bool:
    r"""`A = A^\top`, and `x = (x_1, …, x_n)`, which names the entries and defines nothing."""
    if is_transposed(other) and other.parts[0] == subject:
        glossary.declare(subject, Declaration(structure="symmetric"))
        return True
    listed = s.core(other)
    if isinstance(listed, s.Series) and listed.kind in ("row", "column"):
        entries: Sequence[s.Syntax] = (listed.body,)
    elif isinstance(listed, s.Matrix) and 1 in (len(listed.rows), len(listed.rows[0])):
        entries = sum(listed.rows, ())
    else:
        entries = listed.items if isinstance(listed, s.Group) and len(listed.items) > 1 else ()
    own = [
        e
        for e in entries
        if isinstance(e, s.Symbol) and names.light(e.name) == names.light(subject.name)
    ]
    if not own or len(own) != len([entry for entry in entries if entry != DOTS]):
        return False
    is_open = isinstance(listed, s.Series) or DOTS in entries
    last = listed.last if isinstance(listed, s.Series) else own[-1].marks[-1:] or (s.Number("1"),)
    size = (last if isinstance(last, s.Syntax) else last[0]) if is_open else s.Number(str(len(own)))
    if "0" in map(str, own[0].marks) or not all(entry.marks for entry in own):
        glossary.declare(subject, Declaration(caveat="has entries that are not numbered from 1"))
    elif not any(m.pattern and (m.definition or m.sizes) for m in glossary.matches(own[-1])):
        record(glossary, subject, Declaration((size,)))
    return True
