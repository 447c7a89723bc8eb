"""Names that the document never introduces: the usual constants, and real scalars."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading import variables
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Declaration, Meaning, labels_of
from derivations.documents.reading.subscripts import could_index, read_subscript, subscripted
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import POSITIVE, REAL, SIZE
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import differentiated

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

ONES = (r"\mathbf{1}", r"\mathbb{1}")
INDICATORS = (*ONES, "I", r"\mathbf{I}", r"\mathbb{I}", r"\delta", r"\chi", r"\mathrm{Ind}")
_USUALLY_POSITIVE = (r"\sigma", r"\lambda", r"\tau", r"\epsilon", r"\varepsilon", *"nNmMdDKs")


def read_undeclared(reader: Reader, symbol: s.Symbol) -> t.Term:
    if symbol.name in (r"\infty", r"\top", r"\dagger") or symbol.name.startswith(r"\mathbb{R}"):
        raise UnreadableError(f"{symbol} is not a number")
    if reader.knows("size", symbol):
        return t.Variable(str(symbol), domain=SIZE)
    if (usual := _usual(reader, symbol)) is not None:
        return usual
    if looks_like_array(reader, symbol):
        return _array(reader, symbol)
    indices = [mark for mark in symbol.marks if _is_index(reader, symbol, mark)]
    pairs = zip(symbol.marks, labels_of(symbol), strict=True)
    pattern = tuple(None if mark in indices else label for mark, label in pairs)
    if inputs := _inputs(reader, symbol):
        reader.doubt(f"{symbol} has no definition", f"define {symbol} = …", firm=False)
        value: t.Term = t.Named(symbol.name, t.Unknown(symbol.name, inputs))
    elif indices:
        value = _entry(reader, symbol, Meaning(symbol.name, pattern), indices)
    else:
        remedy = f"{symbol} > 0"
        is_positive = symbol.name in _USUALLY_POSITIVE and reader.takes(
            Alternative(f"{symbol} is positive", remedy)
        )
        name = variables.shown_name(reader, symbol.name, pattern)
        value = t.Variable(name, domain=POSITIVE if is_positive else REAL)
    if not symbol.marks and reader.knows("entries", symbol.name):
        reason = f"{symbol} is undeclared, and is used both with and without a subscript"
        reader.doubt(reason, rf"{symbol} \in \mathbb{{R}}^n", firm=False)
    if value.is_scalar:
        reader.undeclared[symbol] = value
    return value


def _inputs(reader: Reader, symbol: s.Symbol) -> tuple[t.Term, ...]:
    """What the name is differentiated by. If y is made from x, it depends on x through y alone."""
    written = [fact[1] for kind, fact in reader.facts if kind == "depends" and fact[0] == symbol]
    if written and symbol in reader.depending:
        raise UnreadableError(f"{symbol} has no definition")
    reader.depending.append(symbol)
    with reader.binding({}):
        inputs = dict.fromkeys(
            differentiated(reader.read(by))[0] for by in sorted(written, key=str)
        )
    reader.depending.pop()
    return tuple(x for x in inputs if not any(x in walk(other)[:-1] for other in inputs))


def looks_like_array(reader: Reader, symbol: s.Symbol) -> bool:
    key = (symbol.name, len(symbol.marks))
    is_bold = names.is_bold(symbol.name) and len(symbol.marks) < 2
    return is_bold or key in reader.glossary.usage.arrays or reader.knows("array", key)


def _usual(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    letter, marks = names.light(symbol.name), symbol.marks
    if symbol.name in INDICATORS and len(marks) >= 1 and isinstance(marks[0], s.Chain | s.Group):
        return reader.read(s.Group("", marks, "", (",",) * (len(marks) - 1)))
    if symbol.name in (r"\pi", "e") and not marks:
        return t.Constant("e" if letter == "e" else "pi")
    if (
        letter in (r"\delta", "I")
        and len(marks) == 2
        and all(could_index(reader, m) for m in marks)
    ):
        for mark in marks:
            read_subscript(reader, mark)
        return reader.read(s.Chain(marks, ("=",)))
    is_identity = letter in ("I", r"\mathbb{I}", r"\mathrm{Id}")
    if is_identity or symbol.name in ONES:
        stated = [f for mark in marks for f in s.factors_of(mark) if not isinstance(f, s.Times)]
        stated = stated or list(reader.glossary.constant_sizes.get(symbol.name, ()))
        sizes = [reader.size(size) for size in stated] or [reader.unknown_size(id(symbol))]
        return t.Identity(sizes[0]) if is_identity else t.Ones((sizes[0], [*sizes, t.ONE][1]))
    if letter == "e" and len(marks) == 1 and could_index(reader, marks[0]):
        if looks_like_array(reader, symbol):
            reader.doubt(f"{symbol} is taken to be a column of the identity", firm=False)
            return subscripted(reader, t.Identity(reader.unknown_size("basis")), marks)
    return None


def _is_index(reader: Reader, symbol: s.Symbol, mark: s.Syntax) -> bool:
    if isinstance(mark, s.Number):
        is_numbered = reader.knows("entries", symbol.name) and could_index(reader, mark)
        return is_numbered or reader.knows("sequence", (symbol.name, (None,)))
    if mark in reader.indices or isinstance(mark, s.Sum):
        return could_index(reader, mark)
    if reader.knows("size", mark) or reader.glossary.is_size(str(mark)):
        return reader.knows("entries", symbol.name)
    is_usual = str(mark).rstrip("'") in reader.glossary.usage.index_letters
    is_label = isinstance(mark, s.Symbol) and (mark.marks or reader.glossary.knows(mark.name))
    return could_index(reader, mark) and bool(
        is_usual or is_label or reader.knows("entries", symbol.name)
    )


def _entry(reader: Reader, symbol: s.Symbol, family: Meaning, indices: list[s.Syntax]) -> t.Term:
    """An undeclared `a_i` is an entry of a vector. It has the domain of a scalar a, if any."""
    if s.Symbol(symbol.name) in reader.parameters and not symbol.tags:
        reader.doubt(f"{symbol.name} is a scalar argument, but is used with a subscript")
    reader.learn("entries", symbol.name)
    scalar = reader.glossary.exact(symbol.name)
    declaration = scalar.declaration if scalar and scalar.declaration else Declaration()
    if scalar and (scalar.definition or scalar.sizes):
        reader.doubt(f"{symbol} is read as unrelated to {symbol.name}")
    family = replace(family, declaration=replace(declaration, sizes=()))
    return variables.member(reader, family, indices)


def _array(reader: Reader, symbol: s.Symbol) -> t.Term:
    """A guess at the shape, which serves only to suggest a declaration."""
    rows = reader.unknown_size((symbol.name, len(symbol.marks), "rows"))
    columns = reader.unknown_size((symbol.name, len(symbol.marks), "columns"))
    shape = (rows, columns if names.is_capital(symbol.name) else t.ONE)
    reader.undeclared[symbol] = t.Variable(str(symbol), shape)
    return reader.undeclared[symbol]
