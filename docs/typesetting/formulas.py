"""Terms, declarations and definitions as HTML."""

from collections.abc import Iterable, Sequence

from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX, latex_terms
from derivations.engine.printing.context import Defined, context, declaration, sides_of

from .markup import mathml, tag, wrapping


def pieces(node: Node) -> list[str]:
    """The LaTeX of a term, or of a name with its definition, cut where a line may break."""
    if isinstance(node, Defined):
        return related(*sides_of(node), r"\coloneqq")
    if isinstance(node, t.Relation):
        return related(node.left, node.right, LATEX.forms[node.kind])
    assert isinstance(node, t.Term)
    return latex_terms(node)


def related(left: t.Term, right: t.Term, sign: str) -> list[str]:
    first, *rest = latex_terms(right)
    return [*latex_terms(left), f"{sign} {first}", *rest]


def display(nodes: Iterable[Node]) -> str:
    """Formulas side by side, centred."""
    return tag("div.displayed", *(wrapping(pieces(node)) for node in nodes))


def setting(nodes: Iterable[Node], known: dict[str, Node], assumed: Sequence[t.Term] = ()) -> str:
    """What a reader must be told before these formulas: new symbols, and what is assumed."""
    nodes = list(nodes)
    new = context(nodes, known)
    rows = {
        "for": [mathml(line) for node in new.declared for line in declaration(LATEX, node)],
        "where": [wrapping(pieces(node)) for node in new.defined if node not in nodes],
        "assuming": [wrapping(pieces(relation)) for relation in assumed],
    }
    listed = [
        tag("div", tag("dt", label), tag("dd", *formulas, data_search_exclude=""))
        for label, formulas in rows.items()
        if formulas
    ]
    return tag("dl.setting", *listed) if listed else ""
