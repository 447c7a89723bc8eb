r"""Statements that say what a name is: `x \in \mathbb{R}^n`, `\lambda > 0` or `Q \succ 0`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Declaration, Glossary
from derivations.documents.reading.sets import members_of, numbers_in
from derivations.documents.reading.usage import is_transposed
from derivations.engine.notation.domains import REAL, Domain

_FLIPPED = {"<": ">", r"\le": r"\ge", ">": "<", r"\ge": r"\le"}


def declare(glossary: Glossary, sides: Sequence[s.Syntax], relations: Sequence[str]) -> bool:
    """Record what the statement declares, and say whether that is all that it does."""
    if s.UNREADABLE in sides:
        return False
    if _declare_range(glossary, sides, relations):
        return True
    subjects = subjects_of(sides[0])
    match list(relations), sides[1:]:
        case [r"\in"], [members] if subjects:
            declaration = members_of(members)
        case [":", r"\to"], [inputs, outputs] if subjects:
            takes_scalars = members_of(inputs).sizes == ()
            declaration = replace(
                members_of(outputs), is_function=True, takes_scalars=takes_scalars
            )
        case [r"\succ" | r"\succeq" as kind], [s.Number("0")] if _are_variables(glossary, subjects):
            declaration = Declaration(structure="definite" if kind == r"\succ" else "semidefinite")
        case [r"\ne"], [s.Number("0")] if str(sides[0]) not in glossary.usage.index_letters:
            return _are_variables(glossary, subjects)  # a division by zero is passed over anyway
        case ["="], [other]:
            return _declare_symmetry(glossary, *sides) or _declare_entries(
                glossary, sides[0], other
            )
        case _:
            return _declare_bounds(glossary, sides, relations)
    for written, subject in zip(s.items_of(sides[0]), subjects, strict=False):
        if isinstance(written, s.Power) and subject.tags == (written.exponent,):
            glossary.superscripts.add(str(written.exponent))
        record(glossary, subject, declaration)
    return True


def record(glossary: Glossary, subject: s.Symbol, declaration: Declaration) -> None:
    for size in (*(declaration.sizes or ()), *filter(None, [declaration.classes])):
        for symbol in s.plain_symbols(size):
            glossary.declare_size(symbol)
    if subject.name in (r"\mathbf{1}", r"\mathbb{1}") or names.light(subject.name) == "I":
        glossary.constant_sizes[subject.name] = declaration.sizes or ()
    else:
        glossary.declare(subject, declaration)


def subjects_of(side: s.Syntax) -> list[s.Symbol]:
    """The names in a list such as `x, y` or `x_1, …, x_n`; none if it holds anything else."""
    items = s.items_of(side)
    if s.DOTS in items and isinstance(last := items[-1], s.Symbol):
        index = (s.Symbol("i"),)
        return [s.Symbol(last.name, tags=index) if last.tags else s.Symbol(last.name, (), index)]
    subjects = [subject for item in items if (subject := _subject(item))]
    return subjects if len(subjects) == len(items) else []


def _subject(syntax: s.Syntax) -> s.Symbol | None:
    match syntax:
        case s.Power(s.Symbol(r"\sigma" | "s") as base, s.Number("2")):
            return base
        case s.Power(s.Symbol() as base, label) if base.name != "e" and not is_transposed(syntax):
            is_label = isinstance(label, s.Symbol) or str(label)[0] != "-"
            return replace(base, tags=(label,)) if is_label else None  # as in W^Q
    return syntax if isinstance(syntax, s.Symbol) else None


def _are_variables(glossary: Glossary, subjects: Sequence[s.Symbol]) -> bool:
    meanings = (meaning for subject in subjects for meaning in glossary.matches(subject))
    return bool(subjects) and not any(meaning.definition for meaning in meanings)


def index_range(
    sides: Sequence[s.Syntax], relations: Sequence[str]
) -> tuple[s.Symbol, s.Syntax, s.Syntax] | None:
    r"""The index and its limits, in `i = 1, …, n`, `i \in [n]` or `1 \le i \le n`."""
    match list(sides), list(relations):
        case [s.Symbol() as index, s.Group(_, (s.Number() as first, *rest, last))], ["=" | r"\in"]:
            return (index, first, last) if s.DOTS in rest else None
        case [s.Symbol() as index, s.Group("[", (last,))], [r"\in"]:
            return index, s.Number("1"), last
        case [s.Number("1") as first, s.Symbol() as index, last], [r"\le", r"\le"]:
            return index, first, last
    return None


def _declare_range(glossary: Glossary, sides: Sequence[s.Syntax], relations: Sequence[str]) -> bool:
    letters = s.items_of(sides[0])
    found = index_range([letters[-1], *sides[1:]], relations)
    if found is None or (relations[0] != "=" and str(found[0]) not in glossary.usage.index_letters):
        return False
    glossary.ranges |= dict.fromkeys(map(str, (*letters[:-1], found[0])), found[1:])
    return True


def _declare_bounds(
    glossary: Glossary, sides: Sequence[s.Syntax], relations: Sequence[str]
) -> bool:
    if not set(relations) <= set(_FLIPPED) or len(sides) > 3:
        return False
    place = 1 if numbers_in(sides[0]) else 0
    subjects = subjects_of(sides[place])
    bounds = [(_FLIPPED[relations[0]], sides[0])] if place else []
    bounds += list(zip(relations[place:], sides[place + 1 :], strict=True))[:1]
    numeric = [(relation, values[0]) for relation, end in bounds if (values := numbers_in(end))]
    is_power = any(isinstance(item, s.Power) for item in s.items_of(sides[place]))
    if not (numeric and _are_variables(glossary, subjects)) or (is_power and subjects[0].tags):
        return False
    for subject in subjects:
        meaning = glossary.get(subject.name, glossary.pattern_of(subject))
        domain = meaning.declaration.domain if meaning and meaning.declaration else REAL
        if domain.integer or domain.values:  # `n > 0` adds nothing; any other bound is a condition
            return all(kind in (">", r"\ge") and end in (0, 1) for kind, end in numeric)
        for relation, end in numeric:
            domain = _bounded(domain, relation, end)
        name = meaning.name if meaning else subject.name
        glossary.declare(replace(subject, name=name), Declaration(domain=domain))
    return len(numeric) == len(relations)


def _bounded(domain: Domain, relation: str, end: Fraction) -> Domain:
    """`x < 1` adds to `x > 0`, but `x < 0` replaces it."""
    if relation in (">", r"\ge"):
        kept = domain if domain.upper is None or end < domain.upper else REAL
        return replace(kept, lower=end, open_below=relation == ">")
    kept = domain if domain.lower is None or domain.lower < end else REAL
    return replace(kept, upper=end, open_above=relation == "<")


def _declare_symmetry(glossary: Glossary, *sides: s.Syntax) -> bool:
    for name, other in (sides, sides[::-1]):
        is_own_transpose = is_transposed(other) and other.parts[0] == name
        if is_own_transpose and isinstance(name, s.Symbol) and _are_variables(glossary, [name]):
            glossary.declare(name, Declaration(structure="symmetric"))
            return True
    return False


def _declare_entries(glossary: Glossary, name: s.Syntax, value: s.Syntax) -> bool:
    """`x = (x_1, …, x_n)` names the entries of x, and defines nothing."""
    listed = [x.parts[0] if is_transposed(x) else x for x in _listed(s.core(value))]
    entries = [entry for entry in listed if isinstance(entry, s.Symbol) and entry.marks]
    if not isinstance(name, s.Symbol) or not entries or {*listed} - {*entries, s.DOTS}:
        return False
    stems = {names.light(entry.name) for entry in entries}
    if stems == {names.light(names.other_case(name.name))} and names.is_capital(name.name):
        return any(meaning.sizes for meaning in glossary.matches(name))  # its shape says the rest
    if stems != {names.light(name.name)}:
        return False
    if any(meaning.definition for meaning in glossary.matches(entries[-1])):
        return True
    if s.Number("0") in entries[0].marks:
        glossary.declare(name, Declaration(caveat="has entries that are not numbered from 1"))
    elif not any(meaning.pattern and meaning.sizes for meaning in glossary.matches(entries[-1])):
        size = entries[-1].marks[-1] if s.DOTS in listed else s.Number(str(len(entries)))
        record(glossary, name, Declaration((size,)))
    return True


def _listed(syntax: s.Syntax) -> Sequence[s.Syntax]:
    """The entries of a row or a column, however it is written."""
    match syntax:
        case s.Series("row" | "column", body, index, first, last):
            return s.replaced(body, index, first), s.DOTS, s.replaced(body, index, last)
        case s.Matrix(rows) if 1 in (len(rows), len(rows[0])):
            return sum(rows, ())
        case s.Group(_, items) if len(items) > 1:
            return items
    return ()
