"""Reasons to think that an equation which fails as an identity was never meant as one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeGuard

from derivations.documents.judging import prose
from derivations.documents.judging.claims import Attempt
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.leibniz import takes_derivative
from derivations.documents.parsing.vocabulary import commands
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.relations import Link
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free

_USUAL_SCALARS = commands("lambda eta gamma epsilon varepsilon sigma tau rho nu") | set("bnmNC")
_MARK_OF_A_SOLUTION = re.compile(r"\\hat|\*|ML|MAP|opt|LS|ridge")
_BEYOND_ARITHMETIC = (t.Derivative, t.Named, t.Call, t.Apply, t.Reduce)
_INEXACT_DECIMAL = re.compile(r"\.\d\d|\.[1-46-9]")


def _condition(because: str, *, firm: bool) -> Doubt:
    return Doubt(f"it looks like a condition, since {because}", "assume", firm, is_condition=True)


def defined_anew(name: s.Syntax, because: str, *, firm: bool) -> Doubt:
    return Doubt(f"it is taken to define {name} anew, since {because}", "define", firm)


def from_prose(setting: prose.Setting, link: Link, *, restates: bool = False) -> Iterator[Doubt]:
    """A derivative or a defined name on the left is being worked out, whatever leads up to it."""
    first = s.factors_of(link.left)[0]
    is_worked_out = restates or takes_derivative(first) or str(first).endswith("'")
    if setting.says(prose.RESTRICTS, prose.ASSUMES, prose.IMPOSES):
        yield _condition("the words beside it say so", firm=not is_worked_out)
    elif setting.says(prose.QUALIFIES, prose.MAY_RESTRICT) and not is_worked_out:
        yield _condition("the words beside it suggest so", firm=False)
    if setting.is_loose or setting.says(prose.APPROXIMATES):
        yield Doubt("the words beside it suggest that it is not exact", "skip", setting.is_loose)


def from_form(attempt: Attempt, *, restates: bool = False) -> Iterator[Doubt]:
    """The doubts that the formula itself gives."""
    yield from _from_names(attempt)
    if not attempt.relations:
        return
    claim, link = attempt.relations[0], attempt.link
    if restates:
        yield from _from_restatement(claim, link.left)
    yield from _from_variables(claim, link)
    yield from _from_functions(claim)
    if claim.kind != "=":
        yield _condition("it is not an equation", firm=claim.kind == "≠")
    if _INEXACT_DECIMAL.search(str(link)):
        yield Doubt("its decimals may be rounded", "skip", firm=restates or not free(claim))
    if not free(claim) and "log" in (getattr(part, "name", "") for part in walk(claim)):
        yield Doubt("its logarithm may have another base", "skip")


def _from_names(attempt: Attempt) -> Iterator[Doubt]:
    """A name may not mean what it was taken to mean."""
    reader, fault = attempt.reader, attempt.error
    for definition in reader.used:
        if not definition.is_standard and reader.glossary.is_distant(definition.section):
            reason = f"it fails if {definition.head} is still what line {definition.line} says"
            yield Doubt(reason, firm=False)
    for name in reader.undefined if reader.used else ():
        yield Doubt(f"it may rely on what {name} is", f"define {name}(…) = …", firm=False)
    if fault is None:
        return
    scalars = (x for x, value in reader.undeclared.items() if not isinstance(value, t.Named))
    for symbol in (x for x in scalars if x.name not in _USUAL_SCALARS):
        yield Doubt(f"{fault}; but {symbol} is undeclared", rf"declare {symbol} \in …", firm=False)
    for name in reader.distant:
        yield Doubt(f"{fault}; but {name} was declared long before", firm=False)
    if "the subscript" in str(fault):
        yield Doubt(f"{fault}; it may mean only some of the entries", firm=False)


def _from_restatement(claim: t.Relation, name: s.Syntax) -> Iterator[Doubt]:
    left, right = _unknowns(claim.left), _unknowns(claim.right)
    if right and left != right:
        yield defined_anew(name, "it is over other variables", firm=bool(right - left))
    elif not left and not right:
        yield defined_anew(name, "it gives another value", firm=True)


def _from_variables(claim: t.Relation, link: Link) -> Iterator[Doubt]:
    """An identity has the same variables on both sides, except those that cancel."""
    left, right = _unknowns(claim.left), _unknowns(claim.right)
    is_gradient = _is_derivative(claim.left)
    if bool(left) != bool(right):
        if not _verifies_a_solution(claim):
            yield _condition("one side is a constant", firm=False)
    elif right - left and (left - right or _has(claim.left, t.Derivative, t.Named, t.Call)):
        yield _condition(f"only the right side has {_listed(right - left)}", firm=not is_gradient)
    elif strangers := (left ^ right) & _in_the_open(claim):
        yield _condition(f"only one side has {_listed(strangers)}", firm=False)
    elif len(left) == 1 and not link.is_later and not _has(claim, *_BEYOND_ARITHMETIC):
        yield _condition(f"it can be solved for {_listed(left)}", firm=False)
    if any(isinstance(side, t.Variable) for side in claim.children) and not is_gradient:
        yield _condition("one side is just a variable", firm=not _has(claim, t.Named, t.Call))
    elif 0 < len(left) <= 2 and _is_about_symmetry(claim):
        yield _condition("it says that matrices commute or are symmetric", firm=False)


def _verifies_a_solution(claim: t.Relation) -> bool:
    r"""`\nabla L(\hat w) = 0` is a claim about a given ŵ, with nothing left to solve for."""
    named = (part for part in walk(claim) if isinstance(part, t.Named))
    is_general = any(isinstance(side, t.Derivative) for side in claim.children)
    return not is_general and any(_MARK_OF_A_SOLUTION.search(part.name) for part in named)


def _is_about_symmetry(claim: t.Relation) -> bool:
    kinds = t.Variable | t.Transpose | t.MatrixProduct | t.Subscript | t.Index | t.Number
    return all(isinstance(part, kinds) for part in walk(*claim.children))


def _from_functions(claim: t.Relation) -> Iterator[Doubt]:
    """An undefined function, or a sequence, may have a meaning that only the prose gives."""
    left, right = ({p for p in walk(side) if isinstance(p, t.Unknown)} for side in claim.children)
    sequences = set(filter(_is_sequence, left | right))
    before, after = ({part.name for part in side - sequences} for side in (left, right))
    if apart := sequences & (left ^ right):
        reason = f"it may be the rule that gives {min(map(str, apart))}"
        yield Doubt(reason, "skip", firm=not _has(claim, t.Reduce))
    elif after - before or (before - after and not _has(claim.left, t.Named)):
        name = min(before ^ after)
        yield Doubt(f"{name} has no definition", f"define {name}(…) = …")
    elif after and not _has(claim, t.Named) and not _is_rule_of_calculus(claim.left):
        is_general = _has(claim, t.Reduce, t.MatrixProduct) or isinstance(claim.left, t.Derivative)
        reason = f"it may be a property of {min(before)}, which has no definition"
        yield Doubt(reason, firm=not is_general)


def _is_rule_of_calculus(side: t.Term) -> bool:
    """Whether it differentiates a compound of functions. `f' = f` is an equation for f."""
    calls = [part for part in walk(side) if isinstance(part, t.Call)]
    return isinstance(side, t.Derivative) and (len(calls) > 1 or side.operand not in calls)


def _unknowns(term: t.Term) -> set[Node]:
    """Its variables, other than sizes. A sequence counts as one."""
    sequences = {t.Variable(part.name) for part in walk(term) if _is_sequence(part)}
    return sequences | {x for x in free(term) if isinstance(x, t.Variable) and x.domain != SIZE}


def _is_sequence(part: Node) -> TypeGuard[t.Unknown]:
    return isinstance(part, t.Unknown) and all(
        isinstance(x, t.Index) or x.domain.integer for x in free(part)
    )


def _listed(variables: set[Node]) -> str:
    return ", ".join(sorted(map(str, variables)))


def _has(term: t.Term, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in walk(term))


def _in_the_open(term: Node) -> set[Node]:
    """The parts that are not in a definition, and not under a derivative."""
    if isinstance(term, t.Named | t.Derivative | t.Call):
        return set()
    return {term}.union(*map(_in_the_open, term.children))


def _is_derivative(side: t.Term) -> bool:
    return isinstance(side.function.body if isinstance(side, t.Call) else side, t.Derivative)
