"""Which side of an equation, if either, is a name that the other side gives a value to."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

from derivations.documents.judging import prose
from derivations.documents.judging.claims import Attempt, UndeclaredError, within_limits
from derivations.documents.judging.heads import Head, head_of
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.leibniz import takes_derivative
from derivations.documents.parsing.statements import Side
from derivations.documents.reading.callees import is_moment
from derivations.documents.reading.glossary import Definition, Glossary
from derivations.documents.reading.relations import Link
from derivations.documents.reading.sets import numbers_in
from derivations.documents.reading.usage import symbols_in


@dataclass(frozen=True)
class Equation:
    """A link with `=` or `:=`, and its place in its chain."""

    left: Side
    right: Side
    setting: prose.Setting
    is_explicit: bool  # it has `:=`, or a comment says that it defines
    is_assumed: bool
    is_first: bool
    is_in_chain: bool


@dataclass
class Naming:
    glossary: Glossary
    seen: set[s.Symbol] = field(default_factory=set)  # in the statements so far

    def named_side(self, equation: Equation) -> tuple[Head, Side, Side] | None:
        """The name, the side that it is, and the side that gives its value."""
        left, right, is_explicit = equation.left, equation.right, equation.is_explicit
        head = self._head(left, is_explicit)
        if head and (equation.is_first or is_explicit or self._is_new_in_chain(head, right.parsed)):
            return head, left, right
        head = self._head(right, is_explicit)
        if head and (is_explicit or self._names_result(head, equation)):
            return head, right, left
        return None

    def _head(self, side: Side, is_explicit: bool) -> Head | None:
        """`f'(x) = …` and `Var[x] = …` are claims, unless they are written with `:=`."""
        head = head_of(side.parsed, self.glossary)
        match side.parsed:
            case s.Product((s.Symbol() as name, s.Group() as listed)) if is_moment(name, listed):
                return head if is_explicit else None
        if head and head.symbol.name.endswith("'") and not is_explicit:
            plain = replace(head.symbol, name=head.symbol.name.rstrip("'"))
            is_transpose = any(len(known.sizes) == 2 for known in self.glossary.matches(plain))
            if head.parameters or is_transpose or self.glossary.definition_of(plain):
                return None
        return head

    def is_known(self, symbol: s.Symbol) -> bool:
        is_entry = bool(symbol.marks) and self.glossary.knows(names.other_case(symbol.name))
        return is_entry or self.glossary.knows(symbol.name)

    def _is_new_in_chain(self, head: Head, value: s.Syntax) -> bool:
        """Whether a link further along defines a name, as in `y = f(x) = x^2`."""
        is_standard = names.is_word(head.symbol.name) or head.symbol.name == r"\mathcal{N}"
        is_in_use = self.is_known(head.symbol) or (head.symbol in self.seen and not head.parameters)
        return not (is_standard or is_in_use) and bool(symbols_in(value))

    def _names_result(self, head: Head, equation: Equation) -> bool:
        """Whether a new name on the right names a derivative, a mean or the end of a chain."""
        symbol, value = head.symbol, equation.left.parsed
        if head.parameters:
            return False
        is_used = any(part.name == symbol.name for part in self.glossary.closure(value))
        if is_used or self.is_known(symbol) or names.light(symbol.name) in ("I", r"\delta"):
            return False
        is_result = equation.is_in_chain or takes_derivative(s.factors_of(value)[0])
        return r"\bar" in symbol.name or (is_result and symbol not in self.seen)

    def is_part(self, symbol: s.Symbol) -> bool:
        """Whether it is an entry of an array that has a definition, or one numbered entry."""
        pattern = self.glossary.pattern_of(symbol)
        is_numbered = any(str(mark).isdigit() and str(mark) != "0" for mark in symbol.subscripts)
        if s.Number("0") in symbol.marks or not (is_numbered or None in pattern):
            return False
        capital = replace(symbol, name=names.other_case(symbol.name))
        wholes = [symbol, capital] if len(symbol.marks) == 2 else [symbol]
        for whole in (meaning for name in wholes for meaning in self.glossary.matches(name)):
            if whole.definition and None in whole.pattern and whole.pattern != pattern:
                return True
            if len(whole.pattern) < len(pattern) and whole.definition:
                return within_limits(partial(self._may_be_array, whole.definition)) is True
            if len(whole.pattern) < len(pattern) and whole.sizes and is_numbered:
                return True
        return False

    def _may_be_array(self, definition: Definition) -> bool:
        attempt = Attempt(Link(definition.head, "=", definition.head), self.glossary)
        if attempt.error:
            return isinstance(attempt.error, UndeclaredError)
        return not attempt.relations[0].left.is_scalar

    def is_case(self, head: Head, body: s.Syntax, setting: prose.Setting) -> bool:
        """Whether it gives one value of something in use, as "when y = 1" does."""
        if head.parameters or not numbers_in(body):
            return False
        if setting.says(prose.RESTRICTS):
            return True
        is_index = str(head.symbol) in self.glossary.usage.index_letters
        return is_index or head.symbol in self.seen or bool(head.meaning(self.glossary, body))
