"""Names that the document never introduces: the usual constants, and real scalars."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.vocabulary import commands
from derivations.documents.reading import families
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Declaration, Meaning, labels_of
from derivations.documents.reading.subscripts import could_index, read_subscript, subscripted
from derivations.documents.reading.variables import shown_name
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import BINARY, POSITIVE, REAL, SIGN, Domain
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import differentiated

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_ONES = (r"\mathbf{1}", r"\mathbb{1}")
INDICATORS = (*_ONES, "I", r"\mathbf{I}", r"\mathbb{I}", r"\delta", r"\chi", r"\mathrm{Ind}")
_POSITIVE_LETTERS = (*commands("sigma lambda tau epsilon varepsilon"), *"nNmMdDKs")
_USUAL_DOMAINS = {letter: {"> 0": POSITIVE} for letter in _POSITIVE_LETTERS} | {
    letter: {r"\in \{0, 1\}": BINARY, r"\in \{-1, 1\}": SIGN} for letter in "yYt"
}


def read_undeclared(reader: Reader, symbol: s.Symbol) -> t.Term:
    if symbol.name in (r"\infty", r"\top", r"\dagger") or symbol.name.startswith(s.REALS.name):
        raise UnreadableError(f"{symbol} is not a number")
    if (usual := _usual(reader, symbol)) is not None:
        return usual
    if looks_like_array(reader, symbol):
        value = _array(reader, symbol)
    else:
        value = _opaque(reader, symbol) or _scalar(reader, symbol)
    _ = value.shape
    reader.undeclared[symbol] = value
    return value


def looks_like_array(reader: Reader, symbol: s.Symbol) -> bool:
    key = (symbol.name, len(symbol.marks))
    return reader.glossary.usage.is_array(*key) or reader.knows("array", key)


def _array(reader: Reader, symbol: s.Symbol) -> t.Term:
    """A guess at the shape, which serves only to suggest a declaration."""
    rows, columns = (reader.unknown_size((symbol.name, len(symbol.marks), axis)) for axis in (0, 1))
    return t.Variable(str(symbol), (rows, columns if names.is_capital(symbol.name) else t.ONE))


def _usual(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """π, e, an indicator, Kronecker's delta, the identity, ones, or a unit vector."""
    letter, marks = names.light(symbol.name), symbol.marks
    has_indices = all(could_index(reader, mark) for mark in marks)
    if symbol.name in INDICATORS and marks and isinstance(marks[0], s.Chain | s.Group):
        return reader.read(s.Group("", marks, "", (",",) * (len(marks) - 1)))
    if symbol.name in (r"\pi", "e") and not marks:
        return t.Constant("e" if letter == "e" else "pi")
    if letter in (r"\delta", "I") and len(marks) == 2 and has_indices:
        for mark in marks:
            read_subscript(reader, mark)
        return reader.read(s.Chain(marks, ("=",)))
    if letter in ("I", r"\mathbb{I}", r"\mathrm{Id}"):
        return t.Identity(_sizes_of_constant(reader, symbol)[0])
    if symbol.name in _ONES:
        rows, columns, *_ = *_sizes_of_constant(reader, symbol), t.ONE
        return t.Ones((rows, columns))
    if letter == "e" and len(marks) == 1 and has_indices and looks_like_array(reader, symbol):
        reader.doubt(f"{symbol} is taken to be a column of the identity", firm=False)
        return subscripted(reader, t.Identity(reader.unknown_size("basis")), marks)
    return None


def _sizes_of_constant(reader: Reader, symbol: s.Symbol) -> list[t.Term]:
    written = [f for mark in symbol.marks for f in s.factors_of(mark) if not isinstance(f, s.Times)]
    stated = written or reader.glossary.constant_sizes.get(symbol.name, ())
    return list(map(reader.size, stated)) or [reader.own_size()]


def _opaque(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """A loss with no definition is any function of what it is differentiated by.

    If it is differentiated by y and by x, and y is made from x, it depends on x through y alone.
    """
    written = [fact[1] for kind, fact in reader.facts if kind == "depends" and fact[0] == symbol]
    if not written:
        return None
    if symbol in reader.depending:
        raise UnreadableError(f"{symbol} has no definition")
    reader.depending.append(symbol)
    with reader.binding({}):
        varied = {differentiated(reader.read(by))[0]: None for by in sorted(written, key=str)}
    reader.depending.pop()
    inputs = tuple(x for x in varied if not any(x in walk(other)[:-1] for other in varied))
    if len(inputs) > 1 or len(varied) == 1:
        reader.doubt(f"{symbol} has no definition", f"define {symbol} = …", firm=len(inputs) > 1)
    return t.Named(symbol.name, t.Unknown(symbol.name, inputs))


def _scalar(reader: Reader, symbol: s.Symbol) -> t.Term:
    indices = [mark for mark in symbol.marks if _is_index(reader, symbol, mark)]
    labelled = zip(symbol.marks, labels_of(symbol), strict=True)
    pattern = tuple(None if mark in indices else label for mark, label in labelled)
    if indices:
        return _entry(reader, symbol, Meaning(symbol.name, pattern), indices)
    if not symbol.marks and reader.knows("entries", symbol.name):
        reason = f"{symbol} is undeclared, and is used both with and without a subscript"
        reader.doubt(reason, rf"declare {symbol} \in \mathbb{{R}}^n", firm=False)
    return t.Variable(shown_name(reader, symbol.name, pattern), domain=_domain(reader, symbol))


def _domain(reader: Reader, symbol: s.Symbol) -> Domain:
    """Any real number; but the author may take the usual domain of the letter for granted."""
    for written, domain in _USUAL_DOMAINS.get(symbol.name, {}).items():
        if reader.takes(Alternative(f"{symbol} {written}", f"declare {symbol} {written}")):
            return domain
    return REAL


def _is_index(reader: Reader, symbol: s.Symbol, mark: s.Syntax) -> bool:
    """Whether a script is an index, and not a label: `x_1` is an entry only beside some `x_i`."""
    glossary, has_entries = reader.glossary, reader.knows("entries", symbol.name)
    if isinstance(mark, s.Number) and reader.knows("sequence", (symbol.name, (None,))):
        return True
    if not could_index(reader, mark):
        return False
    if mark in reader.indices or isinstance(mark, s.Sum):
        return True
    if not isinstance(mark, s.Symbol) or reader.knows("size", mark) or glossary.is_size(str(mark)):
        return has_entries
    is_class = bool(mark.marks) or glossary.knows(mark.name)
    return has_entries or is_class or mark.name.rstrip("'") in glossary.usage.index_letters


def _entry(reader: Reader, symbol: s.Symbol, family: Meaning, indices: list[s.Syntax]) -> t.Term:
    """An undeclared `a_i` is an entry of a vector. It has the domain of a scalar a, if any."""
    if s.Symbol(symbol.name) in reader.parameters and not symbol.tags:
        reader.doubt(f"{symbol.name} is a scalar argument, but is used with a subscript")
    reader.learn("entries", symbol.name)
    scalar = reader.glossary.exact(symbol.name) or Meaning(symbol.name, ())
    if scalar.definition or scalar.sizes:
        reader.doubt(f"{symbol} is read as unrelated to {symbol.name}")
    each = s.Symbol(symbol.name, (), tuple(map(s.Symbol, "ijk"[: len(indices)])))
    declaration = replace(scalar.declaration or Declaration(domain=_domain(reader, each)), sizes=())
    return families.member(reader, replace(family, declaration=declaration), indices)
