"""Terms, declarations and definitions as HTML."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from derivations.engine import Derivation
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, SIZE
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX, latex_terms, unambiguous
from derivations.engine.printing.context import Defined, context, declaration, sides_of

from .markup import mathml, prose, tag, unsearched, wrapping


def pieces(node: Node) -> list[str]:
    """The LaTeX of a term, or of a name with its definition, cut where a line may break."""
    if isinstance(node, Defined):
        return related(*sides_of(node), r"\coloneqq")
    (node,) = unambiguous(node)
    if isinstance(node, t.ForAll):
        scope = LATEX.form("for all", "", ", ".join(map(LATEX.show, node.variables)))
        return [*related(node.left, node.right, LATEX.forms[node.kind]), scope.strip()]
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


def labelled(lines: Iterable[tuple[str, list[str]]]) -> str:
    """Formulas in pieces, each after its label. Neighbours with one label share it."""
    rows = (
        tag("div", tag("dt", prose(label), " "), tag("dd", *(wrapping(line) for _, line in group)))
        for label, group in groupby(lines, lambda line: line[0])
    )
    return tag("dl.posed", *rows)


def setting(subject: Derivation | Sequence[Node], known: dict[str, Node]) -> str:
    """What a reader must be told first: new symbols, and what is assumed.

    The subject is a chain, or formulas that are displayed, in which case a name defines itself.
    """
    if isinstance(subject, Derivation):
        new, assumed = context(subject.terms, known), subject.assumptions
        defined = new.defined
    else:
        new, assumed = context(subject, known), ()
        defined = [node for node in new.defined if node not in subject]
    declared = [node for node in new.declared if not _goes_without_saying(node)]
    rows = {
        "for": [mathml(line) for node in declared for line in declaration(LATEX, node)],
        "where": [wrapping(pieces(node)) for node in defined],
        "assuming": [wrapping(pieces(relation), r"\textstyle") for relation in assumed],
    }
    listed = [
        tag("div", tag("dt", label), tag("dd", *formulas))
        for label, formulas in rows.items()
        if formulas
    ]
    return unsearched("dl.setting", *listed) if listed else ""


def _goes_without_saying(node: Node) -> bool:
    """The page on notation says once that a letter is any real number, and a size any size."""
    return isinstance(node, t.Variable) and node.is_scalar and node.domain in (REAL, SIZE)
