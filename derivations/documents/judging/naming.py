"""Whether a side names something, and so could be the left of a definition."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derivations.documents.judging.claims import Attempt, Link
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.calls import function_head
from derivations.documents.reading.glossary import Definition, Glossary, Meaning, Pattern
from derivations.documents.reading.usage import is_transposed, symbols_in

_EXP = s.Operator(r"\exp")


@dataclass(frozen=True)
class Head:
    r"""A name with its parameters. It may stand under a logarithm or a square, as in `\sigma^2`."""

    symbol: s.Symbol
    parameters: s.Group | None = None
    under: str = ""

    def pattern(self, glossary: Glossary, body: s.Syntax | None) -> Pattern:
        """A letter is an index if the body has it as one too."""
        marks = {mark for symbol in symbols_in(body or s.Dots()) for mark in symbol.marks}
        letters = frozenset(
            str(m)
            for m in marks
            if isinstance(m, s.Symbol)
            and len(m.name) == 1
            and m.name.islower()
            and not glossary.knows(m.name)
        )
        return glossary.pattern_of(self.symbol, letters)

    def definition(self, glossary: Glossary, body: s.Syntax | None, line: int) -> Definition:
        slots = zip(self.symbol.marks, self.pattern(glossary, body), strict=True)
        indices = tuple(mark for mark, label in slots if label is None)
        if body is not None and self.under:
            inverses = {
                "log": s.Product((_EXP, s.bracketed(body))),
                "square": s.Root(s.Number("2"), body),
            }
            body = inverses[self.under]
        return Definition(self.symbol, indices, self.parameters, body, line, glossary.section)

    def meaning(self, glossary: Glossary, body: s.Syntax | None) -> Meaning | None:
        """What the name means so far, if it has been declared or defined."""
        pattern = self.pattern(glossary, body)
        exact = glossary.exact(self.symbol.name, pattern)
        other = glossary.get(self.symbol.name, pattern)
        return exact or (other if other and other.definition and self.parameters else None)

    def is_part_of(self, glossary: Glossary) -> bool:
        """Whether it is an entry of something that is defined, or a given entry of an array."""
        symbol = self.symbol
        capital = replace(symbol, name=names.other_case(symbol.name))
        wholes = [
            *glossary.matches(symbol),
            *(glossary.matches(capital) if len(symbol.marks) == 2 else ()),
        ]
        is_numbered = any(
            isinstance(mark, s.Number) and mark.digits != "0" for mark in symbol.subscripts
        )
        is_general = None in glossary.pattern_of(symbol)
        for meaning in wholes:
            is_shorter = len(meaning.pattern) < len(symbol.marks)
            if (
                None in meaning.pattern
                and meaning.definition
                and (is_shorter or meaning.pattern != glossary.pattern_of(symbol))
            ):
                return is_general or is_numbered
            if is_shorter and (
                (is_numbered and meaning.sizes)
                or (is_general and meaning.definition and _is_array(glossary, meaning))
            ):
                return True
        return False

    def recurs_in(self, glossary: Glossary, body: s.Syntax) -> bool:
        """Whether the body needs the name itself, or its value at an earlier step."""
        symbol = self.symbol
        steps = [mark for mark in symbol.marks if not isinstance(mark, s.Number)]
        for other in glossary.closure(body):
            if other == symbol:
                return True
            if names.light(other.name) == names.light(symbol.name) and other in symbols_in(body):
                if steps and any(isinstance(mark, s.Sum) for mark in (*symbol.marks, *other.marks)):
                    return True
                if other.marks and glossary.pattern_of(other) == glossary.pattern_of(symbol):
                    return True
        return False


def _is_array(glossary: Glossary, meaning: Meaning) -> bool:
    """Whether a defined name is built of declared arrays and is not summed up into a scalar."""
    name = s.Symbol(meaning.name)
    attempt = Attempt(Link(name, "=", name), glossary)
    return not attempt.relations or not attempt.relations[0].left.is_scalar


def head_of(side: s.Syntax, glossary: Glossary) -> Head | None:
    match side:
        case s.Symbol(name) if name not in (r"\infty", r"\mathbf{1}"):
            return Head(side)
        case s.Power(
            s.Symbol(r"\sigma" | r"\hat{\sigma}" | r"\mathbf{\sigma}" | "s") as base, s.Number("2")
        ):
            return Head(base, under="square")
        case s.Power(s.Symbol() as base, label) if _is_label(glossary, side, label):
            return Head(replace(base, name=f"{base.name}^{{{label}}}"))
        case s.Product((s.Operator(r"\log", None, None), *rest)):
            inner = head_of(s.product(*rest), glossary)
            return (
                replace(inner, under="log")
                if inner and inner.parameters and not inner.under
                else None
            )
        case s.Product((s.Symbol() as symbol, s.Entry(s.Group() as listed, marks))):
            return head_of(
                s.Product((replace(symbol, subscripts=symbol.subscripts + marks), listed)), glossary
            )
        case s.Product((s.Symbol() as symbol, s.Group("(" | "[") as listed)) if _are_parameters(
            listed, symbol
        ):
            meaning = glossary.exact(symbol.name)
            declared = meaning.declaration if meaning and not meaning.definition else None
            if declared and declared.sizes and not declared.is_function:
                return None
            return Head(function_head(symbol, listed), listed)
    return None


def _is_label(glossary: Glossary, power: s.Power, label: s.Syntax) -> bool:
    r"""In `z^l`, l is a label if some declared name has it, as `W^l` might."""
    return not is_transposed(power) and glossary.has_superscript(str(label))


def _are_parameters(listed: s.Group, symbol: s.Symbol) -> bool:
    def is_parameter(item: s.Syntax) -> bool:
        if isinstance(item, s.Chain):
            return function_head(symbol, listed) != symbol
        return isinstance(
            item.base if isinstance(item, s.Power) and str(item.exponent) == "2" else item, s.Symbol
        )

    return all(map(is_parameter, listed.items)) and len(set(listed.items)) == len(listed.items)
