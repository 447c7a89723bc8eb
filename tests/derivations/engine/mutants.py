"""The slips that authors make, applied to every place in a claim."""

from dataclasses import replace

from derivations.engine import REAL, substitute
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free


def slips(term):
    """Each (kind, term) that differs from `term` by one slip at its root."""
    if isinstance(term, t.Negation):
        yield "sign", term.operand
    if isinstance(term, t.Add):
        yield "sign", t.Add((*term.terms[:-1], -term.terms[-1]))
    if isinstance(term, t.Multiply):
        yield "factor", t.Multiply(term.factors[1:]) if term.factors[2:] else term.factors[1]
    if isinstance(term, t.Number):
        yield "factor", t.Number(term.value + 1)
    if isinstance(term, t.Transpose | t.Inverse):
        yield "transpose", term.operand
    if isinstance(term, t.MatrixProduct):
        yield "transpose", term.right @ term.left
    if isinstance(term, t.Subscript) and len(term.subscripts) == 2:
        yield "transpose", replace(term, subscripts=term.subscripts[::-1])
    if isinstance(term, t.Subscript) and isinstance(term.subscripts[0], t.Index):
        stray = replace(term.subscripts[0], name="stray")
        yield "index", replace(term, subscripts=(stray, *term.subscripts[1:]))


def slipped(term):
    """Each (kind, term) that differs from `term` by one slip anywhere outside a definition."""
    yield from slips(term)
    if isinstance(term, t.Named | t.Function | t.Variable | t.Index):
        return
    for place, child in enumerate(term.children):
        for kind, changed in slipped(child):
            children = iter([*term.children[:place], changed, *term.children[place + 1 :]])
            yield kind, term.map_children(lambda _, children=children: next(children))


def mutants(claim, assumptions):
    """Each (kind, claim, assumptions) that is one slip away."""
    yield "sign", replace(claim, right=-claim.right), assumptions
    yield "factor", replace(claim, right=2 * claim.right), assumptions
    if claim.kind != "=":
        yield "sign", replace(claim, left=claim.right, right=claim.left), assumptions
    for kind, right in slipped(claim.right):
        yield kind, replace(claim, right=right), assumptions
    for dropped in assumptions:
        yield "assumption", claim, tuple(kept for kept in assumptions if kept is not dropped)
    for variable in free(claim):
        if isinstance(variable, t.Variable) and (loose := loosened(variable, claim)):
            changed = substitute(claim, {variable: loose})
            yield (
                "assumption",
                changed,
                tuple(substitute(a, {variable: loose}) for a in assumptions),
            )


def loosened(variable, claim):
    is_parameter = any(variable in getattr(node, "parameters", ()) for node in walk(claim))
    if is_parameter or (variable.domain.integer and not variable.domain.values):
        return None
    loose = replace(variable, domain=REAL, structure="general")
    return loose if loose != variable else None
