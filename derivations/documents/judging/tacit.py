"""Conditions that authors leave unsaid. A claim that needs one is unchecked, and not refuted."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.relations import Link

_PROBABILITIES = (*"ytpq", r"\pi")
_ONE, _ZERO = s.Number("1"), s.Number("0")


def tacit_conditions(glossary: Glossary, claim: Link) -> Iterator[Link]:
    """That labels or probabilities sum to 1, and that data is centred, if the prose has said so."""
    entries = {
        (symbol.name, len(symbol.marks)): symbol
        for symbol in sorted(glossary.closure(claim.left, claim.right), key=str)
        if symbol.marks
        and all(str(mark) in glossary.usage.index_letters for mark in symbol.marks)
        and glossary.definition_of(symbol) is None
    }
    for symbol in entries.values():
        if names.letter(symbol.name).lower() in _PROBABILITIES:
            yield Link(_summed(symbol, symbol.marks[-1]), "=", _ONE)
        if "centred" in glossary.topics:
            yield Link(_summed(symbol, symbol.marks[0]), "=", _ZERO)


def _summed(symbol: s.Symbol, index: s.Syntax) -> s.Syntax:
    return s.Product((s.Operator(r"\sum", index), symbol))
