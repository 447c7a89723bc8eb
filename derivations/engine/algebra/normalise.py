"""From a term to its normal form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from derivations.engine.algebra.expansion import expand
from derivations.engine.algebra.lowering import Scope
from derivations.engine.algebra.polynomial import Polynomial, Position, memoised
from derivations.engine.algebra.rewriting import Rule, rewrite
from derivations.engine.algebra.side_conditions import SideConditions
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import Index, Relation, Term


@dataclass(frozen=True)
class Normalised:
    """A general entry of a term, at general values of its free indices."""

    form: Polynomial
    positions: dict[Any, Index | int]  # what each stands for: an index, the row (0) or column (1)
    conditions: SideConditions

    @property
    def fixed(self) -> frozenset[Position]:
        return frozenset(index for index in self.positions if isinstance(index, Position))

    def rewritten(self, rules: tuple[Rule, ...]) -> Polynomial:
        """The form, after those of the rules that are safe to use on it."""
        # A rule such as t x = y would take the guard t away from t x / y.
        safe = tuple(rule for rule in rules if not any(atom.values for atom, _ in rule.pattern))
        is_risky = safe != rules and self.conditions.guards_a_denominator
        return rewrite(self.form, safe if is_risky else rules)


def normal_form(term: Term) -> Polynomial:
    """The normal form of a general entry of the term, at general values of its free indices."""
    return normalised(term).form


def normal_form_with_positions(term: Term) -> tuple[Polynomial, dict[Any, Index | int]]:
    """The normal form, and what its positions stand for: an index, the row (0) or column (1)."""
    normal = normalised(term)
    return normal.form, normal.positions


@memoised
def normalised(term: Term, facts: tuple[Relation, ...] = ()) -> Normalised:
    """The normal form, once the side conditions of its rules are met. The facts may meet them."""
    has_signs = any(isinstance(node, t.Apply) and node.name == "sign" for node in walk(term))
    scope = Scope(has_signs=has_signs)
    positions: dict[Any, Index | int] = {}
    for index in free_indices(term):
        scope, slot = scope.over(index)
        positions[expand(slot).atom] = index
    scope, place = scope.slots(*term.shape)
    positions.update((expand(slot).atom, axis) for axis, slot in enumerate(place))
    entry = scope.entry(term, *place)
    form = expand(entry)
    free = frozenset(position for position in positions if isinstance(position, Position))
    assumed = (normal_form(part) for fact in facts for part in _nonzero_by(fact))
    conditions = SideConditions(entry, scope.notes, free, assumed)
    conditions.check()
    return Normalised(form, positions, conditions)


def _nonzero_by(fact: Relation) -> list[Term]:
    """What an assumption keeps from zero: the gap in a > b, and a itself in a ≥ 1."""
    kept = [fact.left - fact.right] if fact.kind in "<>≠" else []
    is_above_zero = isinstance(fact.right, t.Number) and fact.right.value > 0
    return kept + [fact.left] * (is_above_zero and fact.kind in "=≥>")
