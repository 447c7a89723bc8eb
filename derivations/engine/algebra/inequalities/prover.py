"""From an inequality and its assumptions to the searches that may prove it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, starmap

from derivations.engine.algebra.assumptions import apart, can_stand_for, instances_of
from derivations.engine.algebra.equations import rule_sets
from derivations.engine.algebra.grounds import BY_ALGEBRA, Ground, Proof, each, first
from derivations.engine.algebra.inequalities.convexity import Prover, by_a_tangent, tangent_bounds
from derivations.engine.algebra.inequalities.facts import Fact, Known
from derivations.engine.algebra.inequalities.search import Search
from derivations.engine.algebra.inequalities.summands import shares_of
from derivations.engine.algebra.inequalities.visible import VisibleSigns, surplus
from derivations.engine.algebra.inverses import by_the_lemma, reparametrised
from derivations.engine.algebra.normalise import normal_form, normalised
from derivations.engine.algebra.rewriting import Rule
from derivations.engine.algebra.subterms import replaced, subterms
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, Relation, Term
from derivations.engine.notation.words import log

Lemma = tuple[Relation, Proof]
# How many bounds a search may use, and how many goals it may look at.
_GLANCES, _LOOKS, _LAST_LOOK = [(0, 5), (1, 10)], [(0, 60), (1, 60), (2, 100)], (3, 150)
_MAX_NORMS, _MOST_TANGENTS = 4, 2


def read_off(claim: Relation, facts: Sequence[Relation]) -> Proof | None:
    """The proof of an inequality that needs no search."""
    return first(VisibleSigns(facts, rules).show(claim) for rules in rule_sets(facts))


def searched(
    claim: Relation, facts: Sequence[Relation], tangents: int = _MOST_TANGENTS
) -> Proof | None:
    """A proof of an inequality, in which convexity is argued at most so many levels deep."""
    if claim.kind == "≠":
        return first(searched(Relation(k, claim.left, claim.right), facts) for k in ("<", ">"))
    with suppress(UnsupportedError):
        return first(_attempts(claim, tuple(facts), tangents))
    return None


def _attempts(
    claim: Relation, facts: tuple[Relation, ...], tangents: int
) -> Iterator[Proof | None]:
    """The cheap attempts come first, and searches that combine several bounds last."""
    yield read_off(claim, facts)
    if not normalised(surplus(claim), facts).conditions.is_unconditional:
        return
    deeper = partial(searched, tangents=tangents - 1)
    by_convexity = partial(by_a_tangent, surplus(claim), claim.kind in "<>", facts, deeper)
    if tangents:
        yield by_convexity(at_named_points=True)
    searches = []
    for problem in _problems(claim, facts, partial(searched, tangents=0) if tangents else None):
        for search in _searches(*problem):
            searches.append(search)
            yield first(starmap(search, _GLANCES))
    for other, grounds in _equivalents(claim, facts) if tangents else ():
        yield each([deeper(other, facts), grounds])
    is_outermost = tangents == _MOST_TANGENTS
    yield first(search(*effort) for effort in _LOOKS[: 2 + is_outermost] for search in searches)
    if tangents:
        yield by_convexity(at_named_points=False)
    yield first(search(*_LAST_LOOK) for search in searches if is_outermost)


def _equivalents(claim: Relation, facts: tuple[Relation, ...]) -> Iterator[Lemma]:
    """Other ways to say the same: by logarithms, or with inverses expanded."""
    sides = claim.left, claim.right
    is_multiplicative = any(
        getattr(part, "name", "") == "exp" or isinstance(part, t.Power) for part in sides
    )
    if is_multiplicative and all(read_off(side > 0, facts) is not None for side in sides):
        yield Relation(claim.kind, *map(log, sides)), BY_ALGEBRA
    for other in by_the_lemma(surplus(claim), facts):
        yield _as_strict(claim, other), frozenset({Ground.UPDATE})


def _as_strict(claim: Relation, term: Term) -> Relation:
    return term > 0 if claim.kind in "<>" else term >= 0


def _problems(
    claim: Relation, facts: tuple[Relation, ...], prove: Prover | None
) -> Iterator[tuple[Relation, tuple[Relation, ...], list[Lemma]]]:
    """The claim and its facts, with each set of lemmas that may help."""
    general = [(instance, frozenset({Ground.FOR_ALL})) for instance in instances_of(claim, facts)]
    for other in reparametrised(surplus(claim), facts):
        yield _as_strict(claim, other), facts, general
    whole, *whole_facts = _with_whole_norms(claim, facts)
    if not general and whole != claim:
        yield whole, tuple(whole_facts), []
    yield claim, facts, general
    if prove and (bounds := list(tangent_bounds(claim, facts, prove))):
        yield claim, facts, bounds
        yield from [(claim, facts, bounds + general)] * bool(general)


def _searches(
    claim: Relation, facts: tuple[Relation, ...], lemmas: list[Lemma]
) -> Iterator[Callable[[int, int], Proof | None]]:
    """For each way to use the equations, the search that may use so many bounds."""
    given = [(fact, BY_ALGEBRA) for fact in facts if not isinstance(fact, t.ForAll)] + lemmas
    given += _cauchy_schwarz(claim, *(relation for relation, _ in given))
    goal = normalised(surplus(claim), facts)
    for rules in reversed(dict.fromkeys(rule_sets([relation for relation, _ in given]))):
        with suppress(UnsupportedError, RecursionError):
            usable = dict.fromkeys(f for lemma in given for f in _as_facts(*lemma, facts, rules))
            shares = (share for share in shares_of(rules) if share.bounds.is_nonnegative)
            at_most_one = (Fact(-share + 1, False, share.indices) for share in shares)
            known = Known((*usable, *at_most_one), goal.fixed)
            yield partial(Search(rules).run, goal.rewritten(rules), claim.kind in "<>", known)


def _as_facts(
    relation: Relation, grounds: Proof, facts: tuple[Relation, ...], rules: tuple[Rule, ...]
) -> Iterator[Fact]:
    with suppress(UnsupportedError, RecursionError):
        normal = normalised(surplus(relation), facts)
        form = normal.rewritten(rules)
        if not normal.conditions.is_unconditional:
            return
        if relation.kind == "≠":
            yield Fact(form**2, True, form.indices, grounds)
        for sign in {"=": (1, -1), "≠": ()}.get(relation.kind, (1,)):
            fact = Fact(form * sign, relation.kind in "<>", form.indices, grounds)
            if not (
                fact.form.bounds.is_positive if fact.is_strict else fact.form.bounds.is_nonnegative
            ):
                yield fact


def _cauchy_schwarz(*relations: Relation) -> Iterator[Lemma]:
    """|uᵀ v| ≤ ‖u‖ ‖v‖, for the vectors and matrices whose norms are taken."""
    vectors: dict[object, Term] = {}
    for part in subterms(*relations):
        match part:
            case t.Norm(vector, 2) if can_stand_for(t.Variable("u", vector.shape), vector, ()):
                vectors.setdefault(normal_form(part), vector)
    chosen = list(vectors.values())[:_MAX_NORMS]
    # Rows of one matrix are many vectors.
    chosen += [vector for vector in chosen if free_indices(vector)][:1]
    for u, v in map(apart, combinations(chosen, 2)):
        if u.shape == v.shape:
            inner = u.T @ v if u.shape[1] == ONE else t.Trace(u.T @ v)
            for side in inner, -inner:
                yield side <= t.Norm(u) * t.Norm(v), frozenset({Ground.CAUCHY_SCHWARZ})


def _with_whole_norms(claim: Relation, facts: tuple[Relation, ...]) -> tuple[Relation, ...]:
    """A more general problem, with a new variable for each formula whose norm is taken.

    That keeps the norm from being multiplied out.
    """
    inside = {part.operand for part in walk(claim) if isinstance(part, t.Norm)}
    whole = [part for part in walk(claim) if part in inside and not free_indices(part)]
    new: dict[Node, Term] = {
        part: t.Variable(f"norm {place}", part.shape)
        for place, part in enumerate(whole)
        if isinstance(part, Term) and not isinstance(part, t.Variable)
    }
    return tuple(replaced(relation, new) for relation in (claim, *facts))
