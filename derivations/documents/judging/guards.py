"""Reasons to think that an equation which fails as an identity was never meant as one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derivations.documents.judging import prose
from derivations.documents.judging.claims import Attempt, Link
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.derivatives import takes_derivative
from derivations.documents.reading.reader import Doubt
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free

_SOLUTION = re.compile(r"\\hat|\*|ML|MAP|opt|LS|ridge")


def _condition(because: str, *, firm: bool = True) -> Doubt:
    return Doubt(f"it looks like a condition, since {because}", "claim", firm, is_condition=True)


def from_prose(setting: prose.Setting, link: Link, *, restates: bool = False) -> Iterator[Doubt]:
    """A derivative or a defined name on the left is being worked out, whatever leads up to it."""
    is_worked_out = restates or takes_derivative(s.factors_of(link.left)[0])
    if any(map(setting.says, (prose.RESTRICTS, prose.ASSUMES, prose.IMPOSES))):
        yield _condition("the words beside it say so", firm=not is_worked_out)
    elif setting.says(prose.MAY_RESTRICT) and not is_worked_out:
        yield _condition("of the words before it", firm=False)
    if setting.says(prose.APPROXIMATES):
        yield Doubt("the words before it suggest that it is not exact", firm=False)


def from_form(attempt: Attempt, restates: bool = False) -> Iterator[Doubt]:
    """The doubts that the formula itself gives."""
    yield from _from_definitions(attempt)
    if attempt.error is not None:
        if attempt.reader.undeclared:
            symbol = next(iter(attempt.reader.undeclared))
            yield Doubt(
                f"{attempt.error}; but {symbol} is undeclared", f"declare {symbol} \\in …", False
            )
        for name in attempt.reader.distant:
            yield Doubt(f"{attempt.error}; but {name} was declared long before", firm=False)
        if "the subscript" in str(attempt.error):
            yield Doubt(f"{attempt.error}; it may mean only some entries", firm=False)
        if not attempt.relations:
            return
    claim = attempt.relations[0]
    if restates:
        yield from _from_restatement(claim, attempt.link.left)
    yield from _from_variables(claim)
    yield from _from_functions(claim)
    if claim.kind != "=":
        yield _condition("it is not an equation", firm=claim.kind == "≠")
    numbers = [
        part for part in walk(attempt.link.left, attempt.link.right) if isinstance(part, s.Number)
    ]
    if any(re.search(r"\.\d\d|\.[1-46-9]", number.digits) for number in numbers):
        yield Doubt("its decimals may be rounded", "skip", firm=restates or not free(claim))
    if not free(claim) and any(isinstance(p, t.Apply) and p.name == "log" for p in walk(claim)):
        yield Doubt("its logarithm may have another base", firm=False)


def unknowns(term: t.Term) -> set[t.Variable]:
    return {part for part in free(term) if isinstance(part, t.Variable) and part.domain != SIZE}


def listed(variables: set[t.Variable]) -> str:
    return ", ".join(sorted(map(str, variables)))


def _is_worked_out(side: t.Term) -> bool:
    """Whether a side is something to be computed: a derivative, or a quantity with a definition."""
    return any(isinstance(part, t.Derivative | t.Named | t.Call) for part in walk(side))


def _written(term: Node) -> set[Node]:
    """The parts that stand in the open: not in a definition, and not under a derivative."""
    if isinstance(term, t.Named | t.Derivative | t.Call):
        return set()
    return {term}.union(*map(_written, term.children))


def _from_restatement(claim: t.Relation, name: s.Syntax) -> Iterator[Doubt]:
    left, right = unknowns(claim.left), unknowns(claim.right)
    if left != right and right:
        reason = f"it is taken to define {name} anew, since it is over other variables"
        yield Doubt(reason, "define", firm=bool(right - left))
    elif not left and not right:
        yield Doubt(f"it is taken to give {name} a new value", "define")


def _from_variables(claim: t.Relation) -> Iterator[Doubt]:
    left, right = unknowns(claim.left), unknowns(claim.right)
    is_derived = _is_worked_out(claim.left) or _is_worked_out(claim.right)
    if bool(left) != bool(right):
        named = (part for part in walk(claim) if isinstance(part, t.Named))
        is_derivative = any(isinstance(side, t.Derivative) for side in (claim.left, claim.right))
        if not any(_SOLUTION.search(part.name) for part in named) or is_derivative:
            yield _condition("one side is a constant", firm=False)
    elif right - left and (left - right or _is_worked_out(claim.left)):
        strangers = listed(right - left)
        yield _condition(
            f"only the right side has {strangers}", firm=not _is_derivative(claim.left)
        )
    elif strangers := listed((left ^ right) & (_written(claim.left) | _written(claim.right))):
        yield _condition(f"only one side has {strangers}", firm=False)
    elif (
        not is_derived
        and len(left) == 1
        and not any(isinstance(p, t.Apply | t.Reduce) for p in walk(claim))
    ):
        yield _condition(f"it can be solved for {listed(left)}", firm=False)
    if any(isinstance(side, t.Variable) for side in (claim.left, claim.right)):
        yield _condition("one side is just a variable", firm=not _is_derivative(claim.left))
    elif not is_derived and _only_reorders(claim):
        yield _condition("it says that matrices commute or are symmetric", firm=False)


def _is_derivative(side: t.Term) -> bool:
    return isinstance(side.function.body if isinstance(side, t.Call) else side, t.Derivative)


def _only_reorders(claim: t.Relation) -> bool:
    plain = t.Variable | t.Transpose | t.Subscript | t.Index | t.Number | t.Relation
    return all(isinstance(part, plain) for part in walk(claim))


def _from_functions(claim: t.Relation) -> Iterator[Doubt]:
    """An undefined function may have a meaning that only the prose gives."""
    left, right = (
        {p.name for p in walk(side) if isinstance(p, t.Unknown)} for side in claim.children
    )
    if left != right:
        name = min(left ^ right)
        yield Doubt(f"{name} has no definition", f"define {name}(…) = …")
    elif left and not any(isinstance(part, t.Named) for part in walk(claim)):
        is_rule = _is_derivative(claim.left) and not isinstance(claim.left, t.Call)
        yield Doubt(
            f"it may be a property of {min(left)}, which has no definition", firm=not is_rule
        )


def _from_definitions(attempt: Attempt) -> Iterator[Doubt]:
    glossary = attempt.reader.glossary
    for definition in attempt.reader.used:
        if not definition.is_standard and glossary.is_distant(definition.section):
            reason = f"it fails if {definition.head} is still what line {definition.line} says"
            yield Doubt(reason, firm=False)
