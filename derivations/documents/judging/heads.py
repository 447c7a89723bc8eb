"""Whether a side names something, and so could be the left of a definition."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import Statement
from derivations.documents.reading.callees import function_head
from derivations.documents.reading.declarations import subjects_of
from derivations.documents.reading.glossary import Definition, Glossary, Meaning, Pattern, labels_of
from derivations.documents.reading.gradients import named_derivative
from derivations.documents.reading.sets import numbers_in
from derivations.documents.reading.usage import symbols_in

_VALUE = s.Symbol("#")  # the place of the right side in `Head.solved`
_ONE, _TWO = s.Number("1"), s.Number("2")
_KNOWN_BY_SQUARE = (r"\sigma", *"srRd")


@dataclass(frozen=True)
class Head:
    r"""A name with its parameters. For `\log L = …` or `\sigma^2 = …`, `solved` gives the name."""

    symbol: s.Symbol
    parameters: s.Group | None = None
    solved: s.Syntax = _VALUE

    def under(self, inverse: s.Syntax) -> Head:
        return replace(self, solved=s.replaced(self.solved, _VALUE, s.bracketed(inverse)))

    def pattern(self, glossary: Glossary, body: s.Syntax) -> Pattern:
        """A letter is an index if the body has it as one too. In a recurrence, it is a label."""
        in_step = (x for x in symbols_in(body) if x.marks and x.marks == self.symbol.marks)
        if self.earlier_steps(glossary, body) or any(map(glossary.is_label, in_step)):
            return labels_of(self.symbol)
        marks = {str(mark) for symbol in symbols_in(body) for mark in symbol.marks}
        letters = (mark for mark in marks if names.is_index_letter(mark))
        return glossary.pattern_of(self.symbol, {x for x in letters if not glossary.knows(x)})

    def definition(self, glossary: Glossary, body: s.Syntax, line: int) -> Definition:
        slots = zip(self.symbol.marks, self.pattern(glossary, body), strict=True)
        indices = tuple(mark for mark, label in slots if label is None)
        if self.solved != _VALUE:
            body = s.replaced(self.solved, _VALUE, s.bracketed(body))
        return Definition(self.symbol, indices, self.parameters, body, line, glossary.section)

    def meaning(self, glossary: Glossary, body: s.Syntax) -> Meaning | None:
        """What the name means so far. Only a function is the same in either weight."""
        key = self.symbol.name, self.pattern(glossary, body)
        other = glossary.get(*key) if self.parameters else None
        return glossary.exact(*key) or (other if other and other.definition else None)

    def needs_itself(self, glossary: Glossary, body: s.Syntax) -> bool:
        own = self.parameters.items if self.parameters else ()
        return self.symbol in glossary.closure(*(x for x in symbols_in(body) if x not in own))

    def earlier_steps(self, glossary: Glossary, body: s.Syntax) -> list[s.Symbol]:
        """The name's values at other steps, such as `x_{t-1}`, that the body uses."""
        own, pattern = self.symbol, glossary.pattern_of(self.symbol)

        def is_step(other: s.Symbol) -> bool:
            is_shifted = any(isinstance(mark, s.Sum) for mark in (*own.marks, *other.marks))
            return is_shifted or (None in pattern and pattern == glossary.pattern_of(other))

        namesakes = (x for x in symbols_in(body) if names.light(x.name) == names.light(own.name))
        return [other for other in namesakes if own.marks and other.marks and is_step(other)]


def head_of(side: s.Syntax, glossary: Glossary) -> Head | None:
    side = objective_in(side)
    if named_derivative(glossary, s.factors_of(side)) is not None:
        return None
    match side:
        case s.Symbol(name) if name not in (r"\infty", r"\mathbf{1}"):
            return Head(side)
        case s.Power(s.Symbol() as base, label) if _is_label(glossary, base, label):
            return Head(replace(base, tags=(label,)))
        case s.Product((s.Symbol() as symbol, s.Entry(s.Group() as listed, marks))):
            entry = replace(symbol, subscripts=symbol.subscripts + marks)
            return head_of(s.Product((entry, listed)), glossary)
        case s.Product((s.Symbol() as symbol, s.Group("(" | "[") as listed)):
            is_function = _are_parameters(listed, symbol) and not _is_array(glossary, symbol)
            return Head(function_head(symbol, listed), listed) if is_function else None
    return _wrapped_head(side, glossary)


def objective_in(side: s.Syntax) -> s.Syntax:
    r"""`\min_w J(w) = …` is a usual way to define J."""
    match side:
        case s.Product((s.Operator(r"\min" | r"\max"), s.Symbol() as name, s.Group() as listed)):
            return s.Product((name, listed))
    return side


def release_names(glossary: Glossary, statement: Statement) -> None:
    """Free the names that the statement introduces from their meanings in earlier sections."""
    sides, relations = statement.parsed, statement.relations
    if relations[:1] in (["="], [":="]):
        head = head_of(sides[0], Glossary())
        if head and symbols_in(sides[1]) and not head.symbol.name.endswith("'"):
            glossary.release(head.symbol.name, as_function=head.parameters is not None)
    elif relations and any(map(numbers_in, sides)):
        for subject in (subject for side in sides[:2] for subject in subjects_of(side)):
            is_entry = subject.marks and any(m.sizes for m in glossary.matches(subject))
            if not is_entry and not glossary.is_size(subject.name):
                glossary.release(subject.name)


def _wrapped_head(side: s.Syntax, glossary: Glossary) -> Head | None:
    r"""The name in `\log p(x)`, `\sigma^2`, `1/\sigma^2` or `S^{-1}`."""
    inverse: s.Syntax
    match side:
        case s.Product((s.Operator(r"\log", None, None), *rest)):
            inner, inverse = s.product(*rest), s.Product((s.Operator(r"\exp"), _VALUE))
        case s.Power(s.Symbol() as inner, s.Number("2")) if _is_known_by_square(inner):
            inverse = s.Root(_TWO, _VALUE)
        case s.Power(s.Symbol() as inner, s.Sum((("-", s.Number("1")),)) as exponent):
            inverse = s.Power(_VALUE, exponent)
        case s.Fraction(s.Number("1"), s.Power() | s.Symbol() as inner):
            inverse = s.Fraction(_ONE, _VALUE)
        case _:
            return None
    head = head_of(inner, glossary)
    if head is None or _is_array(glossary, head.symbol):
        return None
    is_quantity = head.parameters or head.symbol.marks or names.is_capital(head.symbol.name)
    return head.under(inverse) if is_quantity or _is_known_by_square(head.symbol) else None


def _is_known_by_square(symbol: s.Symbol) -> bool:
    return names.letter(symbol.name) in _KNOWN_BY_SQUARE or names.is_word(symbol.name)


def _is_array(glossary: Glossary, symbol: s.Symbol) -> bool:
    meaning = next(glossary.matches(symbol), None)
    declared = meaning.declaration if meaning and not meaning.definition else None
    return bool(declared and declared.sizes and not declared.is_function)


def _is_label(glossary: Glossary, base: s.Symbol, exponent: s.Syntax) -> bool:
    r"""Nobody defines `z^l` or `\hat y_j^k` by a power, so the superscript is a label."""
    if str(exponent) in glossary.superscripts:
        return base.name != "e"
    is_new = not glossary.knows(base.name) and (bool(base.subscripts) or str(exponent) in "lL")
    return is_new and (names.is_index_letter(str(exponent)) or str(exponent) in ("L", "0"))


def _are_parameters(listed: s.Group, symbol: s.Symbol) -> bool:
    def is_parameter(item: s.Syntax) -> bool:
        if isinstance(item, s.Chain):
            return function_head(symbol, listed) != symbol
        return isinstance(s.unsquared(item), s.Symbol)

    return all(map(is_parameter, listed.items)) and len(set(listed.items)) == len(listed.items)
