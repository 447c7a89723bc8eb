"""The variables for declared names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Declaration, Meaning
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, labels

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def shown_name(reader: Reader, name: str, pattern: Sequence[str | None] = ()) -> str:
    """The name of a term. It is bold only where that tells it from another."""
    if reader.glossary.exact(names.light(name), tuple(pattern)) is None:
        name = names.light(name)
    tags = [label for label in pattern if label and label.startswith("(")]
    below = ",".join(label for label in pattern if label and label not in tags)
    name += f"^{{{''.join(tags)}}}" if tags else ""
    return name + (f"_{below}" if len(below) == 1 else f"_{{{below}}}" if below else "")


def variable(reader: Reader, meaning: Meaning, leading: Sequence[t.Term] = ()) -> t.Variable:
    """The variable for a declaration. `leading` are sizes to put before the declared ones."""
    declaration = _with_entries(reader, meaning)
    with reader.binding({}):
        sizes = [*leading, *map(reader.size, meaning.sizes), t.ONE, t.ONE]
        classes = declaration.classes
        domain = labels(reader.size(classes)) if classes else declaration.domain
    if len(sizes) > 4:
        raise UnreadableError(f"{meaning.name} has more than two subscripts")
    name = shown_name(reader, meaning.name, meaning.pattern)
    if declaration.caveat:
        reader.doubt(f"{name} {declaration.caveat}", "assume …")
    if meaning.sizes and reader.glossary.is_distant(declaration.section):
        reader.distant.append(name)
    is_square = sizes[0] == sizes[1] != t.ONE
    structure = declaration.structure if is_square else "general"
    if is_square and structure == "general" and names.letter(meaning.name) == r"\Sigma":
        remedy = rf"declare {meaning.name} \succ 0"
        if reader.takes(Alternative(f"{name} is a covariance matrix", remedy)):
            structure = "definite"
    return t.Variable(name, (sizes[0], sizes[1]), domain, structure)


def _with_entries(reader: Reader, meaning: Meaning) -> Declaration:
    r"""An array's declaration, with what was said of its entries, as in `y_i \in \{0, 1\}`."""
    declaration = meaning.declaration or Declaration()
    if not meaning.sizes or meaning.pattern:
        return declaration
    for name in (meaning.name, names.other_case(meaning.name)):
        family = reader.glossary.get(name, (None,) * len(meaning.sizes))
        if family and family.declaration and not family.sizes and declaration.domain == REAL:
            entries = family.declaration
            return replace(declaration, domain=entries.domain, classes=entries.classes)
    return declaration
